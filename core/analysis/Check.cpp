#include "core/analysis/Check.h"

#include "core/analysis/Deadline.h"
#include "core/analysis/Repetition.h"
#include "core/ipc/SharedMemory.h"
#include "core/ipc/System.h"
#include "core/model/Refuse.h"
#include "core/model/Text.h"
#include "core/runner/Simulator.h"

#include <algorithm>
#include <utility>

namespace kernlathe {
namespace {

constexpr double wholeSeconds = 4;
constexpr uint64_t fewRepeats = 3;
/// What Oclgrind keeps for each byte of data, most of it to find races.
constexpr uint64_t shadowBytes = 80;
constexpr uint64_t raceBytes = 4 * limits::MiB;

/// Returns whether any step repeats.
bool shortenRepeats(std::vector<Step>& steps)
{
    bool repeats = false;
    for (Step& step : steps) {
        repeats = shortenRepeats(step.steps) || step.repeat || repeats;
        step.until.reset();
        if (step.repeat)
            step.repeat = Formula::apply(Formula::Op::Min, {*step.repeat, Formula::ofSize(fewRepeats)});
    }
    return repeats;
}

/// The kernels' accesses beyond what is left are then invalid, and do no harm.
Plan withStartsOfData(Plan plan)
{
    // Data that is cut must keep equal lengths, so all that is large shrinks by the same share.
    const uint64_t share = bytesOf(plan) / raceBytes + 1;
    for (Data& data : plan.data) {
        Extent& extent = data.shape.extent;
        if (data.shape.bytes() <= raceBytes / 64)
            continue;
        extent.back() = std::max<uint64_t>(extent.back() / share, 1);
        if (const MemoryPtr whole = std::exchange(data.initial, allocateShared(data.shape.bytes())))
            std::copy_n(whole->data(), std::min(whole->size(), data.initial->size()), data.initial->data());
    }
    return plan;
}

/// Too large for the simplest kernel to be checked whole in time.
bool hasLargeRange(const Plan& plan)
{
    constexpr uint64_t largest = 200'000;
    bool found = false;
    forEachLaunch(plan.steps, [&](const Launch& launch) {
        Extent sides;
        for (const Formula& side : launch.global)
            sides.push_back(side.usesVariables() ? 1 : side.evaluate().asCount().value_or(1));
        found = found || countOf(sides) > largest;
    });
    return found;
}

bool usesImages(const Plan& plan)
{
    bool found = false;
    forEachLaunch(plan.steps, [&](const Launch& launch) {
        found = found || std::ranges::count(launch.arguments, Argument::Kind::Image, &Argument::kind) > 0;
    });
    return found;
}

class Checker {
public:
    Checker(Device simulator, Device like, Control control, Check& result)
        : m_simulator(std::move(simulator)), m_like(std::move(like)), m_control(std::move(control)), m_result(result)
    {
    }

    void run(const Job& job, bool isFull)
    {
        Plan plan = inOnePiece(job.plan, m_like);
        if (plan.code.text.empty())
            plan.code = binaryOf(*job.program);
        // Left to itself, Oclgrind makes groups of one, in which nothing can race or diverge.
        changeLaunches(plan.steps, [](Launch& launch) {
            launch.largestGroup = std::max<uint64_t>(countOf(launch.tunedLocal), 64);
        });
        if (isFull) {
            const bool hasRoom = bytesOf(plan) <= physicalMemory().count / 2 / shadowBytes;
            pass(plan, {.races = hasRoom}, m_control);
            if (!hasRoom)
                findEarlyRaces(std::move(plan));
            return;
        }
        if (bytesOf(plan) <= raceBytes && !hasLargeRange(plan)) {
            const Deadline deadline(wholeSeconds, m_control.stop);
            Control hurried = m_control;
            hurried.stop = deadline.token();
            if (pass(plan, {}, hurried))
                return;
        }
        checkEnds(std::move(plan));
    }

private:
    Code binaryOf(const Program& program) const
    {
        for (const Binary& binary : program.binaries) {
            if (whyUnfit(binary, m_simulator).empty())
                return binary.code;
        }
        refuse({}, "a check needs the sources, or a binary of 64-bit SPIR.");
    }

    void checkEnds(Plan plan)
    {
        leaveOut(fmt::format("Only the first and the last work-group of each launch were checked{}.",
                             shortenRepeats(plan.steps) ? fmt::format(", in the first {} repeats", fewRepeats) : ""));
        m_result.isPartial = true;
        const bool isSmall = bytesOf(plan) <= raceBytes;
        pass(plan, {isSmall, true, true}, m_control);
        if (!isSmall)
            findEarlyRaces(std::move(plan));
    }

    void findEarlyRaces(Plan plan)
    {
        shortenRepeats(plan.steps);
        leaveOut("Races were looked for at the start of the data only.");
        const Plan shortened = withStartsOfData(std::move(plan));
        const Simulated simulated = simulate(shortened, m_simulator, m_like, {true, false, true}, m_control);
        throwIfStopped(m_control.stop);
        mergeFaults(m_result.faults, faultsIn(simulated.log, shortened, true));
        if (!simulated.report.finished())
            leaveOut("That search did not get to its end.");
    }

    /// Returns false if it was stopped by a deadline. Throws an Error if the run fails.
    bool pass(const Plan& plan, Scrutiny scrutiny, const Control& control)
    {
        if (scrutiny.uninitialised && usesImages(plan)) {
            leaveOut("Uninitialised values were not looked for, since Oclgrind raises false alarms on images.");
            scrutiny.uninitialised = false;
        }
        const Simulated simulated = simulate(plan, m_simulator, m_like, scrutiny, control);
        throwIfStopped(m_control.stop);
        const Report& report = simulated.report;
        const bool gaveUp = simulated.log.find("OCLGRIND FATAL ERROR") != npos;
        if (scrutiny.uninitialised && (gaveUp || report.status == Status::Crashed)) {
            leaveOut("Oclgrind cannot follow uninitialised values through this program.");
            scrutiny.uninitialised = false;
            return pass(plan, scrutiny, control);
        }
        mergeFaults(m_result.faults, faultsIn(simulated.log, plan));
        if (simulated.log.find("suppressing further errors") != npos)
            leaveOut(fmt::format("Oclgrind stopped reporting after {} times.", mostSimulatorReports));
        if (report.status == Status::Cancelled)
            return false;
        if (!report.finished()) {
            m_result.report.status = report.status;
            merge(m_result.report.diagnostics, report.diagnostics);
            throw Error(report.status, "the run failed.");
        }
        if (gaveUp) {
            std::string_view rest = std::string_view(simulated.log).substr(simulated.log.find("OCLGRIND FATAL ERROR"));
            takeLine(rest);
            throw Error(Status::DeviceError, fmt::format("Oclgrind cannot run this program: {}.", takeLine(rest)));
        }
        return true;
    }

    void leaveOut(const std::string& sentence)
    {
        std::string& all = m_result.leftOut;
        if (all.find(sentence) == std::string::npos)
            all += (all.empty() ? "" : " ") + sentence;
    }

    Device m_simulator;
    Device m_like;
    Control m_control;
    Check& m_result;
};

} // namespace

Check check(const Project& project, const Device& device, bool isFull, Runner& runner, const Control& control)
{
    Check result;
    Report& report = result.report;
    reporting(report, [&] {
        const Device simulator = findSimulator(control);
        Project unexpecting = project;
        unexpecting.root.erase({"expect"});
        Control planning = control;
        planning.switches.set(idOf(Workaround::StructLayout), Switch::Off);
        const std::optional<Job> job = runner.plan(unexpecting, device, {}, report, planning);
        if (!job)
            return;
        merge(report.diagnostics, job->warnings);
        report.tuned = job->tuned;
        Checker(simulator, device, control, result).run(*job, isFull);
    });
    for (const Fault& fault : result.faults)
        append(report.diagnostics, diagnosticsOf(fault));
    // A fault is the likely cause of a crash or a hang after it.
    if (!result.faults.empty() && report.status != Status::Cancelled)
        report.status = Status::Mismatch;
    return result;
}

std::string summaryOf(const Check& check)
{
    const std::string found = check.faults.empty() ? "No faults were found."
                                                   : fmt::format("Found {}.", counted(check.faults.size(), "fault"));
    return check.leftOut.empty() ? found : found + " " + check.leftOut;
}

} // namespace kernlathe

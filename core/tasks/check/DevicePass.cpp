#include "core/tasks/check/DevicePass.h"

#include "core/base/Text.h"
#include "core/compat/Recovery.h"
#include "core/tasks/instrumented/DeviceFaults.h"

namespace kernlathe {

namespace {

std::string capitalised(std::string sentence)
{
    if (sentence[0] >= 'a' && sentence[0] <= 'z')
        sentence[0] = static_cast<char>(sentence[0] - 'a' + 'A');
    return sentence;
}

void addNotInstrumented(const Diagnostics& gaps, std::vector<Gap>& to)
{
    constexpr size_t mostNamed = 10;
    for (const Diagnostic& each : std::span(gaps).first(std::min(gaps.size(), mostNamed))) {
        const std::string sentence = capitalised(each.message.substr(0, each.message.size() - 1));
        to.push_back({Gap::Reason::NotInstrumented,
                      fmt::format("{} ({}:{}).", sentence, each.place.file, each.place.line), each.place});
    }
    if (gaps.size() > mostNamed)
        to.push_back({Gap::Reason::NotInstrumented,
                      fmt::format("Further places that are not instrumented: {}.", gaps.size() - mostNamed)});
}

/// The device has seen every work-item, so its report of a line takes the place of Oclgrind's.
void addFaults(const std::vector<Fault>& ofDevice, std::vector<Fault>& faults)
{
    std::erase_if(faults, [&](const Fault& simulated) {
        return std::ranges::any_of(ofDevice, [&](const Fault& each) {
            return each.kind == simulated.kind && each.place.file == simulated.place.file &&
                   each.place.line == simulated.place.line;
        });
    });
    faults.insert(faults.begin(), ofDevice.begin(), ofDevice.end());
}

void runPass(const Job& plain, const Device& device, const TaskContext& context, CheckResult& check)
{
    context.onStage("instrumenting the program");
    InstrumentedJob job(plain, Instruments::Bounds, device, context);
    if (job.program()->kernels.empty() && !job.program()->gaps.empty())
        throw Error(Status::BadInput, job.program()->gaps.back().message, job.program()->gaps.back().place);
    context.onStage("checking every access on " + device.name);
    const Report& report = job.run({});
    check.report.printed = report.printed;
    if (!report.finished()) {
        const Diagnostic* error = firstError(report.diagnostics);
        throw Error(
            report.status,
            fmt::format("the instrumented program {}: {}",
                        report.status == Status::BuildFailed ? "does not build" : "failed",
                        error ? error->message.substr(0, error->message.find(" Run check")) : symptomOf(report)),
            error ? error->place : Place{});
    }
    check.report.workarounds = report.workarounds;
    check.deviceLaunches = report.wholeLaunches;
    DeviceFaults found = faultsOf(job);
    if (!found.faults.empty()) {
        context.onStage("finding the first work-item of each fault");
        // A fault that depends on a race may not come again.
        DeviceFaults refined = job.run({.refinesFaults = true}).finished() ? faultsOf(job) : DeviceFaults{};
        if (refined.faults.size() >= found.faults.size())
            found = std::move(refined);
    }
    addFaults(found.faults, check.faults);

    Diagnostics gaps = job.program()->gaps;
    for (const Place& place : found.unchecked)
        merge(gaps, {{place, Severity::Warning, "a pointer that was kept in memory or in an integer has no bounds."}});
    addNotInstrumented(gaps, check.gaps);
    if (!check.faults.empty())
        return;
    context.onStage("comparing with a plain run");
    if (const std::string difference = job.differenceFromPlain(); !difference.empty())
        check.gaps.push_back({Gap::Reason::Differs, difference});
}

} // namespace

void checkOnDevice(const Job& job, const Device& device, const TaskContext& context, CheckResult& check)
{
    const auto giveUp = [&](const std::string& why, const Place& place) {
        check.deviceLaunches.reset();
        check.gaps.push_back({Gap::Reason::DeviceFailed, "Nothing was checked on the device, because " + why, place});
    };
    if (std::ranges::count(check.faults, Fault::Kind::Divergence, &Fault::kind) > 0) {
        giveUp("a divergent barrier could hang it.", {});
        return;
    }
    try {
        runPass(job, device, context, check);
    } catch (const Error& error) {
        throwIfStopped(context.options.stop);
        const std::string why = error.what();
        giveUp(why.ends_with('.') ? why : why + ".", error.place());
    }
}

} // namespace kernlathe

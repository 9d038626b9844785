#include "core/tasks/instrumented/InstrumentedJob.h"

#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/compat/PatchedPlan.h"
#include "core/compat/Recovery.h"
#include "core/model/Programs.h"
#include "core/tasks/ReferenceOutputs.h"
#include "core/tasks/Repetition.h"

#include <fmt/ranges.h>

#include <cstring>

namespace kernlathe {

namespace {

Argument valueOfSize(uint64_t bytes)
{
    return {.name = "of the instruments", .value = {std::vector<std::byte>(bytes)}};
}

/// The driver's remarks would be about code that the user has not written.
std::string withoutWarnings(const std::string& options)
{
    std::vector<std::string> words;
    for (const std::string_view word : split(options)) {
        if (word != "-Werror")
            words.emplace_back(word);
    }
    words.emplace_back("-w");
    return joined(words, " ");
}

} // namespace

std::string toString(const WorkItem& item)
{
    const std::string id = fmt::format("{}", fmt::join(item.id, ", "));
    return fmt::format("work-item {}{}", item.id.size() == 1 ? id : "(" + id + ")",
                       item.piece == 0 ? "" : fmt::format(" of piece {}", item.piece));
}

InstrumentedJob::InstrumentedJob(Job plain, Instruments instruments, const Device& device, const TaskContext& context)
    : m_device(device), m_context(context), m_plain(std::move(plain))
{
    if (!hasSource(m_plain.plan.code))
        refuse({}, "the project has only binaries, and no source to instrument.");
    if (m_plain.plan.data.size() >= record::noId - record::firstDataId)
        refuse({}, "the project has too much data to number.");
    m_plain.plan = inOnePiece(m_plain.plan, device);
    m_plain.expectations.clear();
    m_plain.warnings.clear();
    if (!m_plain.program->binaries.empty() || !m_plain.program->further.empty()) {
        Program ofSources = *m_plain.program;
        for (Program* part : partsOf(ofSources)) {
            if (!part->code.text.empty())
                part->binaries.clear();
        }
        m_plain.program = std::make_shared<const Program>(std::move(ofSources));
    }
    std::vector<std::string> kernels;
    for (const Kernel* kernel : launchedKernels(m_plain.plan, *m_plain.program))
        kernels.push_back(kernel->name);
    m_program = context.runner().instrument(m_plain.plan.code, m_plain.program->sources, device, instruments, kernels,
                                            context.options);

    m_job = m_plain;
    Plan& plan = m_job.plan;
    plan.code = m_program->code;
    for (Code* code : partsOf(plan.code))
        code->options = withoutWarnings(code->options);
    const Shape shape{scalarType(Scalar::ULong),
                      {instruments == Instruments::Profile
                           ? record::ProfileLayout(*m_program).partOf(m_program->kernels.size())
                           : record::Layout(*m_program).end}};
    const MemoryPtr memory = context.runner().allocator()(shape.bytes());
    m_record = {.name = "(the record)", .shape = shape, .initial = memory, .result = memory};
    changeLaunches(plan.steps, [this](Launch& launch) { addArguments(launch); });
    plan.data.push_back(m_record);
}

void InstrumentedJob::addArguments(Launch& launch) const
{
    if (std::ranges::count(m_program->kernels, launch.kernel) == 0)
        return;
    std::vector<Argument>& arguments = launch.arguments;
    const auto bounded = std::ssize(arguments) - std::ranges::count(arguments, Argument::Kind::Value, &Argument::kind);
    arguments.push_back({.name = m_record.name, .kind = Argument::Kind::Buffer, .data = m_plain.plan.data.size()});
    arguments.push_back(valueOfSize(32));
    if (m_program->usesLocalSink)
        arguments.push_back({.name = "of the instruments",
                             .kind = Argument::Kind::Local,
                             .localBytes = Formula::ofSize(2 * m_program->sinkBytes)});
    arguments.insert(arguments.end(), bounded, valueOfSize(16));
}

void InstrumentedJob::startProfile(uint64_t kernel, const Question::Sampling& sampling) const
{
    using namespace record;
    const ProfileLayout layout(*m_program);
    std::byte* part = m_record.initial->data() + layout.partOf(kernel) * sizeof(uint64_t);
    std::memset(part, 0, layout.lanes * sizeof(uint64_t));
    for (uint64_t lane = layout.lanes; lane < layout.words; lane += LaneWords + layout.steps)
        std::memset(part + lane * sizeof(uint64_t), 0, LaneWords * sizeof(uint64_t));
    std::array<uint64_t, ProfileWords> header{};
    header[CountsEvery] = sampling.countsEvery;
    header[FirstSite] = sampling.firstSite;
    std::memcpy(part, header.data(), sizeof header);
}

const Report& InstrumentedJob::run(const Question& question)
{
    using namespace record;
    const Layout layout(*m_program);
    std::array<uint64_t, HeaderWords> header{};
    if (question.recorded)
        std::ranges::copy(question.recorded->id, header.begin() + ChosenItem);
    header[WantedRead] = question.wantedRead;
    header[WantedWrite] = question.wantedWrite;
    header[EntryOfWrite] = UINT64_MAX;

    Memory& memory = *m_record.initial;
    if (!question.refinesFaults)
        std::memset(memory.data(), 0, layout.entries * sizeof(uint64_t));
    for (uint64_t at = layout.faults; question.refinesFaults && at < layout.entries; at += FaultWords) {
        // Only the lowest work-item can pass a key that is one less than its own, and only the first time.
        const std::array<uint64_t, 2> words{0, word(at + Keys) - (uint64_t{1} << 32)};
        if (word(at + Keys) != 0)
            std::memcpy(memory.data() + at * sizeof(uint64_t), words.data(), sizeof words);
    }
    std::memcpy(memory.data(), header.data(), sizeof header);
    memory.touch();

    Plan& plan = m_job.plan;
    plan.observation = {plan.data.size() - 1, {}, 0, question.watch};
    for (const auto& [kernel, sampling] : question.samplings) {
        startProfile(plan.observation->pieces.size(), sampling);
        plan.observation->pieces[kernel] = sampling.pieces;
    }
    plan.lastLaunch = question.lastLaunch;
    if (question.recorded) {
        plan.observation->launch = question.recorded->launch;
        plan.lastLaunch = question.lastLaunch.value_or(question.recorded->launch);
        plan.observation->piece = question.recorded->piece;
    }
    // A failure of the instrumented program must teach nothing about the driver.
    RunOptions options = m_context.options;
    options.recovers = false;
    m_lastRun = m_context.runner().execute(m_job, m_device, options);
    // The need for some workarounds shows only when the plain program fails to build.
    if (failedCompiling(m_lastRun) && !std::exchange(m_hasBuiltPlain, true) &&
        !m_context.runner()
             .execute({{m_plain.plan.code}, m_plain.program, m_plain.switches}, m_device, m_context.options)
             .overcome.empty())
        m_lastRun = m_context.runner().execute(m_job, m_device, options);
    // The vectoriser of Intel's CPU runtime 2026.2 crashes on some instrumented kernels.
    constexpr std::string_view scalar = " -DKLI_NO_VECTORISING";
    if (m_lastRun.status == Status::Crashed && failedCompiling(m_lastRun) && !plan.code.options.ends_with(scalar)) {
        for (Code* code : partsOf(plan.code))
            code->options += scalar;
        m_lastRun = m_context.runner().execute(m_job, m_device, options);
    }
    throwIfStopped(options.stop);
    return m_lastRun;
}

uint64_t InstrumentedJob::word(uint64_t index) const
{
    return load(Scalar::ULong, m_record.result->bytes().subspan(index * sizeof(uint64_t)).data()).bits;
}

const LaunchForm& InstrumentedJob::formAt(uint64_t index) const
{
    const std::vector<LaunchForm>& forms = m_lastRun.observed.forms;
    const auto form = static_cast<uint32_t>(word(index + 1));
    if (form >= forms.size())
        throw Error(Status::DeviceError, "the record of the instrumented run is damaged.");
    return forms[form];
}

WorkItem InstrumentedJob::workItemAt(uint64_t index, std::optional<uint64_t> linearId) const
{
    const LaunchForm& form = formAt(index);
    WorkItem item{{}, word(index + 1) >> 32, form.piece};
    uint64_t rest = linearId.value_or(word(index));
    for (size_t i = 0; i < form.global.size(); ++i) {
        item.id.push_back(form.offset[i] + rest % form.global[i]);
        rest /= form.global[i];
    }
    return item;
}

std::string InstrumentedJob::firstDifference(const std::vector<Expectation>& expectations) const
{
    for (const Expectation& each : expectations) {
        const Memory& actual = *m_plain.outputs.at(each.data).memory;
        if (std::memcmp(actual.data(), each.wanted.memory->data(), actual.size()) == 0)
            continue;
        if (const Difference found = differenceOf(each, actual, m_context.options.stop); found.elements > 0)
            return fmt::format("{} of '{}', first at {} and by up to {:g}", counted(found.elements, "element"),
                               each.data, coordinatesOf(each.wanted.shape, found.first), found.worstError);
    }
    return "";
}

std::string InstrumentedJob::differenceFromPlain()
{
    m_plain.plan.lastLaunch = m_job.plan.lastLaunch;
    const auto runPlain = [&] {
        const Report report = m_context.runner().execute(m_plain, m_device, m_context.options);
        throwIfStopped(m_context.options.stop);
        return report;
    };
    const std::vector<Expectation> instrumented = expectationsFrom(m_plain, {});
    if (const Report plain = runPlain(); !plain.finished())
        return "The instrumented program ran to its end, but the plain one failed: " + symptomOf(plain);
    const std::string where = firstDifference(instrumented);
    if (where.empty())
        return "";
    const std::vector<Expectation> first = expectationsFrom(m_plain, {});
    const bool varies = runPlain().finished() && !firstDifference(first).empty();
    return fmt::format("The instrumented run differs from a plain one in {}. {}", where,
                       varies ? "Two plain runs differ too, so the result depends on the order of the work-items."
                              : "The cause may be rounding, a race, an uninitialised value or a fault of the driver.");
}

} // namespace kernlathe

#include "core/tasks/trace/Trace.h"

#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/tasks/ReportJson.h"
#include "core/tasks/instrumented/DeviceFaults.h"

#include <fmt/ranges.h>

namespace kernlathe {

namespace {

uint64_t indexOf(const WriterOfElement& element, const Shape& shape)
{
    const Extent sides =
        element.at.size() == 1 ? Extent{shape.count()} : Extent{shape.width(), shape.height(), shape.depth()};
    uint64_t index = 0;
    for (size_t i = element.at.size(); i-- > 0;) {
        if (i >= sides.size() || element.at[i] >= sides[i])
            refuse({}, "'{}' is {}, so it has no element {}.", element.data, toString(shape),
                   fmt::format("{}", fmt::join(element.at, ",")));
        index = index * sides[i] + element.at[i];
    }
    return index;
}

bool overlap(const Watch& one, const Watch& other)
{
    return one.isLocal == other.isLocal && one.owner == other.owner && one.offset < other.offset + other.size &&
           other.offset < one.offset + one.size;
}

/// The runs of one trace on one device.
class Tracer {
public:
    Tracer(const TraceRequest& request, const Device& device, const TaskContext& context, TraceResult& result)
        : m_context(context), m_result(result), m_job(instrumented(request, device))
    {
    }

    void operator()(const WorkItem& item)
    {
        record({item});
        focusOn([](const Event& event) { return !event.problems.empty(); });
    }

    void operator()(const WriterOfElement& element)
    {
        const std::vector<Data>& all = m_job.plan().data;
        const Data* data = findNamed(all, element.data);
        if (!data)
            refuse({}, "there is no data '{}'. {}", element.data, suggestion(element.data, namesOf(all)));
        const auto position = static_cast<size_t>(data - all.data());
        const uint64_t index = indexOf(element, data->shape);
        Question question{.lastLaunch = element.lastLaunch,
                          .watch = Watch{false, position, data->shape.offsetOf(index), data->shape.element.size}};
        m_context.onStage("finding the work-item");
        // Only a run tells whose memory the data has in the end, after all swaps.
        if (const size_t owner = run(question).observed.owners.at(position); owner != position) {
            question.watch->owner = owner;
            run(question);
        }
        recordWriter(record::Writer, *question.watch, false, fmt::format("{}[{}]", element.data, index));
    }

    void operator()(const WriterOfRead& source)
    {
        if (!source.read.watch)
            refuse({}, "no kernel can have written {}.", source.read.element);
        m_context.onStage("finding the work-item");
        run({.recorded = source.reader, .watch = source.read.watch, .wantedRead = source.read.entry});
        recordWriter(record::WriterOfRead, *source.read.watch, true, source.read.element);
    }

    void operator()(const FirstNan& /*target*/)
    {
        m_context.onStage("looking for the first NaN");
        run({});
        const std::optional<WorkItem> item = firstNonFiniteOf(m_job);
        if (!item) {
            m_result.remark = fmt::format(
                "No arithmetic{} made a NaN or an infinity from finite numbers. Not tested are ++ and --, sums across "
                "a group, and the rounding of vstore_half and write_imagef. One in the results may also come from the "
                "inputs, from a constant, or from bits that are read as a float.",
                m_job.program()->gaps.empty() ? "" : " of the instrumented code");
            return;
        }
        record({item});
        // A line that calls a function starts before the function's lines, and ends after them.
        const std::vector<Event>& events = m_result.trace.events;
        const auto first = std::ranges::min_element(events, {}, &Event::firstNonFinite);
        const bool isThere = first != events.end() && first->firstNonFinite != UINT64_MAX;
        m_result.focus = isThere ? static_cast<size_t>(first - events.begin()) : 0;
        const std::optional<size_t> gap = m_result.trace.resumesAt;
        if (!isThere)
            m_result.remark = "The first NaN or infinity is not in this record.";
        else if (gap && m_result.focus >= *gap)
            m_result.remark = "A NaN or an infinity is made here. The first may be in the part that is missing.";
        else
            m_result.remark = "The first NaN or infinity is made here.";
    }

    /// Says all that casts doubt on the result.
    void addWarnings()
    {
        Diagnostics& diagnostics = m_result.report.diagnostics;
        append(diagnostics, m_job.program()->gaps);
        const std::vector<Fault> faults = faultsOf(m_job).faults;
        for (Fault fault : faults) {
            fault.sentence += " That was left out.";
            append(diagnostics, diagnosticsOf(fault, Severity::Warning));
        }
        if (m_result.trace.resumesAt)
            diagnostics.push_back(
                {{}, Severity::Warning, "The record is too long, so only its start and its end are kept."});
        m_context.onStage("comparing with a plain run");
        if (const std::string difference = faults.empty() ? m_job.differenceFromPlain() : ""; !difference.empty())
            diagnostics.push_back({{}, Severity::Warning, difference});
    }

private:
    InstrumentedJob instrumented(const TraceRequest& request, const Device& device) const
    {
        Project project = request.project;
        project.root.erase({key::expect});
        Frame frame(std::move(project), device, {.allWritten = true}, request.start, true, m_context, m_result.report);
        const Job job = frame.jobFromCopies();
        merge(m_result.report.diagnostics, job.warnings);
        m_result.report.tuned = job.tuned;
        const bool findsNan = std::holds_alternative<FirstNan>(request.target);
        m_context.onStage("instrumenting the program");
        return withErrorPlace({}, "Nothing can be traced", [&] {
            return InstrumentedJob(job, findsNan ? Instruments::FirstNan : Instruments::Trace, device, m_context);
        });
    }

    const Report& run(const Question& question)
    {
        const Report& report = m_job.run(question);
        Report& all = m_result.report;
        all.printed = report.printed;
        all.workarounds = report.workarounds;
        all.timings.buildMs += report.timings.buildMs;
        if (const Diagnostic* error = report.finished() ? nullptr : firstError(report.diagnostics))
            throw Error(report.status, "the instrumented program failed: " + error->message, error->place);
        if (!report.finished())
            throw Error(report.status, "the instrumented program failed.");
        if (const std::optional<uint64_t> last = question.recorded ? question.recorded->launch : question.lastLaunch;
            last && *last >= report.wholeLaunches)
            refuse({}, "there is no launch {}. The steps make {}, and the first is launch 0.", *last,
                   report.wholeLaunches);
        return report;
    }

    void record(const Question& question)
    {
        WorkItem item = question.recorded.value();
        m_context.onStage("recording " + toString(item));
        const Observed& observed = run(question).observed;
        if (!observed.recorded)
            refuse({}, "launch {} has no piece {}.", item.launch, item.piece);
        const LaunchForm& form = observed.forms[*observed.recorded];
        Extent last;
        bool isInside = true;
        for (size_t i = form.global.size(); i < item.id.size(); ++i)
            isInside = isInside && item.id[i] == 0;
        item.id.resize(form.global.size());
        for (size_t i = 0; i < form.global.size(); ++i) {
            last.push_back(form.offset[i] + form.global[i] - 1);
            isInside = isInside && item.id[i] - form.offset[i] < form.global[i];
        }
        if (!isInside)
            refuse({}, "launch {} of kernel '{}' has no {}. Its ids go from ({}) to ({}).", item.launch, form.kernel,
                   toString(*question.recorded), fmt::join(form.offset, ", "), fmt::join(last, ", "));
        if (std::ranges::count(m_job.program()->kernels, form.kernel) == 0) {
            append(m_result.report.diagnostics, m_job.program()->gaps);
            refuse({}, "kernel '{}' cannot be traced.", form.kernel);
        }
        m_result.trace = traceOf(m_job, item);
    }

    void focusOn(const std::function<bool(const Event&)>& matches)
    {
        const std::vector<Event>& events = m_result.trace.events;
        if (const auto found = std::ranges::find_if(events, matches); found != events.end())
            m_result.focus = static_cast<size_t>(found - events.begin());
    }

    /// `words` is where the last run's record has the write.
    void recordWriter(uint64_t words, const Watch& watch, bool isOfRead, const std::string& element)
    {
        const auto number = static_cast<uint32_t>(m_job.word(words));
        if (number == 0 || m_job.workItemAt(words + 1).launch < m_job.lastRun().observed.lastReset) {
            m_result.remark = fmt::format(
                "No work-item{} wrote {}{}, so it {}.",
                m_job.program()->gaps.empty() ? "" : " of the instrumented code", element,
                isOfRead ? " before it was read" : "",
                watch.isLocal ? "is uninitialised" : "still has the data's first contents, or what a step has set");
            return;
        }
        record(
            {.recorded = m_job.workItemAt(words + 1), .watch = watch, .wantedWrite = isOfRead ? number : UINT64_MAX});
        // Where atomics decide the order, the write may have another number in this run.
        const uint64_t wanted = m_job.word(record::EntryOfWrite);
        const std::vector<Event>& events = m_result.trace.events;
        uint64_t latest = 0;
        for (size_t i = 0; i < events.size(); ++i) {
            for (const TracedAccess& write : events[i].writes) {
                const bool matches = write.entry == wanted || (write.watch && overlap(*write.watch, watch));
                if (matches && write.entry <= wanted && write.entry >= latest) {
                    latest = write.entry;
                    m_result.focus = i;
                }
            }
        }
        m_result.remark = latest == 0 ? fmt::format("Its write to {} is not in this record.", element)
                                      : fmt::format("{} is written here.", element);
    }

    const TaskContext& m_context;
    TraceResult& m_result;
    InstrumentedJob m_job;
};

void compareWithOtherDevice(const TraceRequest& request, const TaskContext& context, TraceResult& result)
{
    const Device& device = request.otherDevice.value();
    TraceResult other;
    Tracer tracer(request, device, context, other);
    withErrorPlace({}, "On " + device.name, [&] { tracer(result.trace.item); });
    tracer.addWarnings();
    for (Diagnostic each : other.report.diagnostics) {
        const bool isKnown = std::ranges::count(result.report.diagnostics, each.message, &Diagnostic::message) > 0;
        each.message = fmt::format("On {}: {}", device.name, each.message);
        if (!isKnown)
            result.report.diagnostics.push_back(each);
    }
    result.otherDevice = device.name;
    result.parting = partingOf(result.trace, request.device.name, other.trace, device.name);
    result.remark = result.parting ? "The devices part here: " + result.parting->sentence
                                   : fmt::format("This work-item has the same values on {}{}.", device.name,
                                                 result.trace.resumesAt ? ", in the start of its record" : "");
    result.focus = result.parting ? result.parting->event : result.focus;
}

Json accessesAsJson(const std::vector<TracedAccess>& accesses)
{
    Json list = Json::array();
    for (const TracedAccess& each : accesses)
        list.push_back({{"data", each.data},
                        {"index", each.index ? Json(*each.index) : Json()},
                        {"value", each.value},
                        {"element", each.element},
                        {"left_out", each.isLeftOut}});
    return list;
}

} // namespace

TraceResult runTask(const TraceRequest& request, const TaskContext& given)
{
    const TaskContext context = given.withoutRewrites();
    TraceResult result{{.device = request.device.name, .host = request.device.host}};
    reporting(result.report, [&] {
        Tracer tracer(request, request.device, context, result);
        std::visit(tracer, request.target);
        tracer.addWarnings();
        if (request.otherDevice && !result.trace.events.empty())
            compareWithOtherDevice(request, context, result);
    });
    return result;
}

Json toJson(const TraceResult& result)
{
    const Trace& trace = result.trace;
    const auto ifTraced = [&](const Json& value) { return trace.events.empty() ? Json() : value; };
    Json json{{"kernel", ifTraced(trace.kernel)},
              {"launch", ifTraced(trace.item.launch)},
              {"piece", ifTraced(trace.item.piece)},
              {"work_item", ifTraced(trace.item.id)},
              {"truncated", trace.resumesAt.has_value()},
              {"resumes_at", trace.resumesAt ? Json(*trace.resumesAt) : Json()},
              {"focus", ifTraced(result.focus)},
              {"remark", result.remark},
              {"parts", result.otherDevice.empty() ? Json() : Json(result.parting.has_value())},
              {"printed", result.report.printed},
              {"events", Json::array()}};
    for (const Event& event : trace.events)
        json["events"].push_back({{"file", event.place.file},
                                  {"line", event.place.line},
                                  {"function", event.function},
                                  {"depth", event.depth},
                                  {"values", event.values},
                                  {"reads", accessesAsJson(event.reads)},
                                  {"writes", accessesAsJson(event.writes)},
                                  {"problems", event.problems}});
    return taskJson(result.report, deviceJson(result.report, json));
}

std::string titleOf(const Trace& trace)
{
    return fmt::format("{} of kernel '{}', in launch {}", toString(trace.item), trace.kernel, trace.item.launch);
}

} // namespace kernlathe

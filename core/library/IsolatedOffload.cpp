#include "core/base/Files.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/compat/DeviceChoice.h"
#include "core/library/Calls.h"
#include "core/tasks/ReportJson.h"
#include "core/tasks/bench/Benchmark.h"
#include "core/tasks/check/Check.h"
#include "core/tasks/compare/Comparison.h"
#include "core/tasks/profile/Profile.h"
#include "core/tasks/trace/Trace.h"
#include "core/tasks/tune/Tuner.h"

#include <kernlathe/IsolatedOffload.h>

#include <algorithm>

namespace kernlathe {
namespace {

/// The array takes the place of the data's contents, and of the size that those gave it.
void makeRoomFor(const NamedArray& given, Project& project)
{
    const Value before = dataNamed(project, given.name);
    if (given.array.kind != Operand::Kind::Array)
        refuse({}, "'{}' takes an array, such as a vector or a span.", given.name);
    const Path table{"data", given.name};
    eraseContents(project, table);
    if (given.size.empty()) {
        if (!before.find("size") && !before.find("count") && !before.find("like"))
            refuse({}, "the project takes the size of '{}' from its contents, so give a size with its array.",
                   given.name);
        return;
    }
    project.root.erase(extended(table, "count"));
    project.root.set(extended(table, "size"), Value::ofSizes(given.size));
}

void checkSeconds(double seconds)
{
    if (!(seconds > 0))
        refuse({}, "a time limit is a number of seconds above 0, not {}.", seconds);
}

Project projectWithRoom(const ProjectCall& call)
{
    Project project = loadProject(call.path);
    project.root.erase({"expect"});
    for (const auto& [name, value] : call.parameters)
        setParameter(project, name, Value::typed(value));
    for (const NamedArray& given : call.arrays) {
        if (findNamed(call.arrays, given.name) != &given)
            refuse({}, "two arrays are given for '{}'.", given.name);
        makeRoomFor(given, project);
    }
    return project;
}

void checkFits(const Operand& array, const Data& data)
{
    const uint64_t packed = data.shape.rowBytes() * data.shape.rows();
    if (array.bytes.size() != packed && array.bytes.size() != data.shape.bytes())
        refuse({}, "'{}' is {}, which takes {}, and its array has {}.", data.name, toString(data.shape),
               counted(packed, "byte"), array.bytes.size());
    if (array.bytes.size() == packed)
        checkElements(array, data.shape.element, data.name);
}

} // namespace

struct IsolatedOffload::State {
    Job plan(const Project& project, Report& report)
    {
        Job job;
        reporting(report, [&] { job = projects.plan(project, device, {}, report, runOptions); });
        completedFrom(report);
        return job;
    }

    /// For a task, which only reads the arrays.
    Project projectOf(const ProjectCall& call)
    {
        if (call.arrays.empty() && call.parameters.empty())
            return loadProject(call.path);
        Project project = projectWithRoom(call);
        Report report;
        const Job job = plan(project, report);
        for (const Data& data : job.plan.data) {
            const NamedArray* given = findNamed(call.arrays, data.name);
            if (!given)
                continue;
            checkFits(given->array, data);
            const Type& element = data.shape.element;
            // As one item each, the elements need no axes of their own.
            project.arrays[data.name] = std::make_shared<CallerArray>(
                CallerArray{arrayType(element, 1), {data.shape.count()}, given->array.bytes});
        }
        return project;
    }

    template <typename Request>
    TaskResult answer(const Request& request)
    {
        const ResultOf<Request> result = runTask(request, {projects, runOptions});
        if (!result.report.finished())
            completedFrom(result.report);
        return {result.report.status, jsonText(toJson(result))};
    }

    /// Runs a job in which some data is borrowed. The worker gets shared memory in its place.
    Completed execute(Job& job, const Report& preparation)
    {
        const std::vector<Usage> usage = usageOf(job.plan);
        std::set<const std::byte*> written;
        for (const Data& data : job.plan.data)
            written.insert(data.result ? data.result->data() : nullptr);
        Relay relay(device, runner.allocator());
        std::vector<std::pair<const Data*, MemoryPtr>> toCopyBack;
        for (size_t i = 0; i < usage.size(); ++i) {
            Data& data = job.plan.data[i];
            if (!data.isBorrowed())
                continue;
            const MemoryPtr callers = data.initial;
            const MemoryPtr own = callers->size() == data.shape.bytes() ? allocations.find(callers->bytes()) : nullptr;
            if (data.result) {
                data.result = own ? own : staging.result("result " + data.name, data.shape.bytes());
                if (!own)
                    toCopyBack.emplace_back(&data, callers);
            }
            // A run may be tried again with a workaround, so what it starts from is never what it writes.
            if (usage[i].overwritten) {
                data.initial = nullptr;
            } else if (own && !written.contains(own->data())) {
                data.initial = own;
            } else {
                data.initial = staging.result("initial " + data.name, data.shape.bytes());
                relay.copyIn(data.shape, callers->bytes(), data.initial);
                data.initial->touch();
            }
        }
        staging.dropUnused();
        Report report = runner.execute(job, device, runOptions);
        merge(report.diagnostics, preparation.diagnostics);
        Completed completed = completedFrom(report);
        for (const auto& [data, callers] : toCopyBack)
            relay.copyOut(data->shape, data->result, callers->bytes());
        return completed;
    }

    Runner runner;
    ProjectRunner projects{runner};
    Device device;
    RunOptions runOptions;
    Allocations allocations{runner.allocator()};
    DataCache staging{runner.allocator()};
};

std::vector<Device> IsolatedOffload::devices()
{
    return Runner().listDevices().devices;
}

IsolatedOffload::IsolatedOffload(std::string_view wanted) : IsolatedOffload(wanted, {}) {}

IsolatedOffload::IsolatedOffload(std::string_view wanted, const std::vector<std::string>& hosts)
    : m_state(std::make_unique<State>())
{
    m_state->runOptions.hosts = hosts;
    m_state->device = m_state->runner.openDevice([&](const DeviceList& list) { return chooseDevice(list, wanted); },
                                                 m_state->runOptions);
}

IsolatedOffload::~IsolatedOffload() = default;

void IsolatedOffload::setTimeoutSeconds(double seconds)
{
    checkSeconds(seconds);
    m_state->runOptions.timeoutSeconds = seconds;
}

void IsolatedOffload::setStopToken(std::stop_token stop)
{
    m_state->runOptions.stop = std::move(stop);
}

const Device& IsolatedOffload::device() const
{
    return m_state->device;
}

Completed IsolatedOffload::runWith(const Source& source, std::string_view kernel, const Grid& grid,
                                   const std::vector<Operand>& arguments)
{
    Sources sources = sourcesOf(source);
    sources.unsaved[canonicalPath(source.name)] = source.text;
    Report report;
    std::shared_ptr<const Program> program;
    reporting(report, [&] { program = m_state->runner.compile(sources, device(), report, m_state->runOptions); });
    completedFrom(report);
    Job job{planCall(program->kernelNamed(kernel, {}), grid, arguments), program};
    job.plan.code = program->code;
    return m_state->execute(job, report);
}

Completed IsolatedOffload::runProject(const std::string& path, const std::vector<NamedArray>& arrays,
                                      const std::map<std::string, std::string>& parameters)
{
    Report report;
    Job job = m_state->plan(projectWithRoom({path, arrays, parameters}), report);
    const std::vector<Usage> usage = usageOf(job.plan);
    for (size_t i = 0; i < usage.size(); ++i) {
        Data& data = job.plan.data[i];
        const NamedArray* given = findNamed(arrays, data.name);
        if (!given)
            continue;
        const Operand& array = given->array;
        checkFits(array, data);
        data.isOverwritten = data.isOverwritten || array.isOverwritten;
        data.initial = borrow(array.bytes);
        data.result = writes(usage[i].access) && !array.isConst ? data.initial : nullptr;
    }
    return m_state->execute(job, report);
}

TaskResult IsolatedOffload::check(const ProjectCall& call)
{
    return m_state->answer(CheckRequest{m_state->projectOf(call), device()});
}

TaskResult IsolatedOffload::trace(const ProjectCall& call, const std::vector<uint64_t>& item, uint64_t launch)
{
    return m_state->answer(TraceRequest{m_state->projectOf(call), device(), WorkItem{item, launch}});
}

TaskResult IsolatedOffload::bench(const ProjectCall& call)
{
    return m_state->answer(BenchmarkRequest{m_state->projectOf(call), device()});
}

TaskResult IsolatedOffload::profile(const ProjectCall& call)
{
    return m_state->answer(ProfileRequest{m_state->projectOf(call), device()});
}

TaskResult IsolatedOffload::tune(const ProjectCall& call, double seconds)
{
    checkSeconds(seconds);
    return m_state->answer(TuneRequest{m_state->projectOf(call), device(), seconds});
}

TaskResult IsolatedOffload::compare(const ProjectCall& call, const std::vector<std::string>& wanted)
{
    return m_state->answer(CompareRequest{m_state->projectOf(call),
                                          devicesToCompare(m_state->runner.listDevices(m_state->runOptions), wanted)});
}

std::shared_ptr<std::byte> IsolatedOffload::allocateElements(size_t count, size_t size)
{
    return m_state->allocations.add(count, size);
}

} // namespace kernlathe

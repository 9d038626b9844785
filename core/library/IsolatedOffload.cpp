#include "core/base/Files.h"
#include "core/base/Parallel.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/compat/DeviceChoice.h"
#include "core/library/Calls.h"
#include "core/runner/ProjectRunner.h"

#include <kernlathe/IsolatedOffload.h>

#include <algorithm>

namespace kernlathe {
namespace {

/// Each side's rows are packed or padded, as its size tells.
void copyRows(const Shape& shape, const Memory& from, const Memory& to)
{
    constexpr uint64_t block = 4 * limits::MiB;
    if (from.size() == to.size()) {
        forBlocks(from.size(), block, [&](uint64_t begin, uint64_t end) {
            std::copy(from.data() + begin, from.data() + end, to.data() + begin);
        });
        return;
    }
    const uint64_t rows = shape.rows();
    forBlocks(rows, block / shape.pitch() + 1, [&](uint64_t begin, uint64_t end) {
        for (uint64_t row = begin; row < end; ++row)
            std::copy_n(from.data() + row * (from.size() / rows), shape.rowBytes(),
                        to.data() + row * (to.size() / rows));
    });
}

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

} // namespace

struct IsolatedOffload::State {
    /// Runs a job in which some data is borrowed. The worker gets shared memory in its place.
    Completed execute(Job& job, const Report& preparation)
    {
        const std::vector<Usage> usage = usageOf(job.plan);
        std::set<const std::byte*> written;
        for (const Data& data : job.plan.data)
            written.insert(data.result ? data.result->data() : nullptr);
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
                copyRows(data.shape, *callers, *data.initial);
                data.initial->touch();
            }
        }
        staging.dropUnused();
        Report report = runner.execute(job, device, runOptions);
        merge(report.diagnostics, preparation.diagnostics);
        Completed completed = completedFrom(report);
        for (const auto& [data, callers] : toCopyBack)
            copyRows(data->shape, *data->result, *callers);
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

IsolatedOffload::IsolatedOffload(std::string_view wanted) : m_state(std::make_unique<State>())
{
    m_state->device = m_state->runner.openDevice([&](const DeviceList& list) { return chooseDevice(list, wanted); });
}

IsolatedOffload::~IsolatedOffload() = default;

void IsolatedOffload::setTimeoutSeconds(double seconds)
{
    if (!(seconds > 0))
        refuse({}, "a time limit is a number of seconds above 0, not {}.", seconds);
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
    Project project = loadProject(path);
    project.root.erase({"expect"});
    for (const auto& [name, value] : parameters)
        setParameter(project, name, Value::typed(value));
    for (const NamedArray& given : arrays) {
        if (findNamed(arrays, given.name) != &given)
            refuse({}, "two arrays are given for '{}'.", given.name);
        makeRoomFor(given, project);
    }

    Report report;
    Job job;
    reporting(report, [&] { job = m_state->projects.plan(project, device(), {}, report, m_state->runOptions); });
    completedFrom(report);
    const std::vector<Usage> usage = usageOf(job.plan);
    for (size_t i = 0; i < usage.size(); ++i) {
        Data& data = job.plan.data[i];
        const NamedArray* given = findNamed(arrays, data.name);
        if (!given)
            continue;
        const Operand& array = given->array;
        const uint64_t packed = data.shape.rowBytes() * data.shape.rows();
        if (array.bytes.size() != packed && array.bytes.size() != data.shape.bytes())
            refuse({}, "'{}' is {}, which takes {}, and its array has {}.", data.name, toString(data.shape),
                   counted(packed, "byte"), array.bytes.size());
        if (array.bytes.size() == packed)
            checkElements(array, data.shape.element, data.name);
        data.isOverwritten = data.isOverwritten || array.isOverwritten;
        data.initial = borrow(array.bytes);
        data.result = writes(usage[i].access) && !array.isConst ? data.initial : nullptr;
    }
    return m_state->execute(job, report);
}

std::shared_ptr<std::byte> IsolatedOffload::allocateElements(size_t count, size_t size)
{
    return m_state->allocations.add(count, size);
}

} // namespace kernlathe

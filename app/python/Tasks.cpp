#include "app/python/Tasks.h"

#include "core/base/Limits.h"
#include "core/base/Refuse.h"
#include "core/compat/DeviceChoice.h"
#include "core/tasks/ReportJson.h"
#include "core/tasks/bench/Benchmark.h"
#include "core/tasks/check/Check.h"
#include "core/tasks/compare/Comparison.h"
#include "core/tasks/export/ProjectCopy.h"
#include "core/tasks/profile/Profile.h"
#include "core/tasks/run/Run.h"
#include "core/tasks/trace/Trace.h"
#include "core/tasks/tune/Tuner.h"

#include <fmt/format.h>
#include <pybind11/stl.h>

namespace kernlathe::python {
namespace {

[[noreturn]] void raiseFailure(const Json& json)
{
    setFailure(json);
    throw py::error_already_set();
}

/// `mayMismatch` is for a task that looks for faults, and has not failed if it finds one.
template <typename Request>
ResultOf<Request> resultOf(Workplace& workplace, const Request& request, bool mayMismatch = false)
{
    ResultOf<Request> result = workplace.within([&](const TaskContext& context) { return runTask(request, context); });
    if (mayMismatch ? !result.report.finished() : result.report.status != Status::Ok)
        raiseFailure(toJson(result));
    return result;
}

template <typename Result>
std::string withSummary(const Result& result, const std::string& summary)
{
    Json json = toJson(result);
    json["summary"] = summary;
    return jsonText(json);
}

std::shared_ptr<Program> compileProgram(Workplace& workplace, const Call& call)
{
    Report report;
    std::shared_ptr<Program> program;
    workplace.within([&](const TaskContext& context) {
        reporting(report, [&] {
            program = std::make_shared<Program>(
                *context.projects.compile(call.project, workplace.device(), report, context.options));
        });
    });
    if (!program)
        raiseFailure(taskJson(report, deviceJson(report, {{"build_log", report.buildLog}})));
    return program;
}

std::span<std::byte> bytesToWrite(const py::buffer& array)
{
    const std::span<const std::byte> bytes = callerArrayOf(array).bytes;
    return {const_cast<std::byte*>(bytes.data()), bytes.size()};
}

/// The targets whose old contents the run does not take. A failure loses nothing in those.
Relay::Targets unreadTargets(const Project& project, const py::dict& targets)
{
    Relay::Targets unread;
    for (const auto& [name, target] : targets) {
        const std::span<std::byte> bytes = bytesToWrite(target.cast<py::buffer>());
        const auto isOverlapped = [&](const auto& given) {
            const std::span<const std::byte> input = given.second->bytes;
            return std::less<const std::byte*>()(input.data(), std::to_address(bytes.end())) &&
                   std::less<const std::byte*>()(bytes.data(), std::to_address(input.end()));
        };
        if (std::ranges::none_of(project.arrays, isOverlapped))
            unread[py::str(name)] = bytes;
    }
    return unread;
}

/// `targets` are the caller's arrays that are to take results.
py::tuple runProject(Workplace& workplace, const Call& call, const std::optional<std::set<std::string>>& outputs,
                     const py::dict& targets, uint64_t frames)
{
    RunRequest request{call.project, workplace.device(), {outputs.value_or(std::set<std::string>()), !outputs}};
    for (const auto& [name, target] : targets)
        request.wanted.names.insert(py::str(name));
    request.frames = frames;
    Relay relay(workplace.device(), workplace.allocator(), unreadTargets(call.project, targets));
    request.project.relay = &relay;
    const RunResult result = resultOf(workplace, request);
    py::dict arrays;
    for (const auto& [name, data] : result.report.outputs) {
        const py::str key(name);
        const py::handle model = call.modelFor(name, data.shape);
        py::buffer array;
        if (targets.contains(key))
            array = targets[key];
        else
            array = model ? py::module_::import("numpy").attr("empty")(model.attr("shape"), model.attr("dtype"))
                          : emptyArrayFor(data.shape);
        const std::span<std::byte> bytes = bytesToWrite(array);
        arrays[key] = array;
        const Array& from = data;
        withoutGil([&] { relay.copyOut(from.shape, from.memory, bytes); });
    }
    return py::make_tuple(jsonText(toJson(result)), arrays);
}

/// From an index into NumPy's array of that data, which may leave out the last axes.
WriterOfElement writerAt(Workplace& workplace, const Call& call, const std::string& name, const Extent& index)
{
    dataNamed(call.project, name);
    Project project = call.project;
    const Outline outline = workplace.within([&](const TaskContext& context) {
        return context.projects.outline(project, {workplace.device(), true}, context.options);
    });
    if (!outline.shapes.contains(name))
        raiseFailure(taskJson(outline.report, Json::object()));
    const Shape& shape = outline.shapes.at(name);
    const py::handle model = call.modelFor(name, shape);
    const Extent axes = model ? model.attr("shape").cast<Extent>() : numpyAxesOf(shape);
    uint64_t number = 0;
    uint64_t named = 1;
    for (size_t axis = 0; axis < index.size(); ++axis) {
        if (axis >= axes.size() || index[axis] >= axes[axis])
            refuse({}, "({}) is not an index of '{}', whose shape is ({}).", fmt::join(index, ", "), name,
                   fmt::join(axes, ", "));
        number = number * axes[axis] + index[axis];
        named *= axes[axis];
    }
    if (named < shape.count())
        refuse({}, "({}) is more than one element of '{}', whose shape is ({}).", fmt::join(index, ", "), name,
               fmt::join(axes, ", "));
    return {name, {number / (named / shape.count())}};
}

std::string traceProject(Workplace& workplace, const Call& call, const std::optional<Extent>& item,
                         const std::optional<std::pair<std::string, Extent>>& element, std::optional<uint64_t> launch)
{
    TraceRequest request{call.project, workplace.device(), FirstNan{}};
    if (item) {
        request.target = WorkItem{*item, launch.value_or(0)};
    } else if (element) {
        WriterOfElement writer = writerAt(workplace, call, element->first, element->second);
        writer.lastLaunch = launch;
        request.target = writer;
    }
    const TraceResult result = resultOf(workplace, request, true);
    return withSummary(result,
                       result.remark.empty() ? fmt::format("Recorded {}.", titleOf(result.trace)) : result.remark);
}

std::string checkProject(Workplace& workplace, const Call& call, bool isFull)
{
    const CheckResult result = resultOf(workplace, CheckRequest{call.project, workplace.device(), isFull}, true);
    return withSummary(result, summaryOf(result));
}

std::string benchProject(Workplace& workplace, const Call& call, std::optional<int64_t> runs, bool isQuick)
{
    if (runs && (*runs < 1 || std::cmp_greater(*runs, limits::repetitions)))
        refuse({}, "runs takes a number from 1 to {}, not {}.", limits::repetitions, *runs);
    BenchmarkRequest request{call.project, workplace.device()};
    request.repetitions = static_cast<uint64_t>(runs.value_or(0));
    request.measuresDevice = !isQuick;
    return jsonText(toJson(resultOf(workplace, request)));
}

std::string profileProject(Workplace& workplace, const Call& call)
{
    return jsonText(toJson(resultOf(workplace, ProfileRequest{call.project, workplace.device()})));
}

std::string tuneProject(Workplace& workplace, const Call& call, double budget, bool rewrites, bool restarts,
                        bool forgets)
{
    if (!(budget > 0))
        refuse({}, "budget takes a number of seconds above 0, not {}.", budget);
    TuneRequest request{call.project, workplace.device(), budget, forgets};
    request.rewrites = rewrites;
    request.restarts = restarts;
    const TuneResult result = resultOf(workplace, request);
    return withSummary(result, result.winner ? summaryOf(result) : "Later runs use the project as it is written.");
}

std::string compareProject(Workplace& workplace, const Call& call, const std::vector<std::string>& wanted,
                           const std::optional<std::tuple<double, double, uint64_t>>& tolerance)
{
    CompareRequest request{call.project, workplace.within([&](const TaskContext& context) {
                               return devicesToCompare(context.runner().listDevices(context.options), wanted);
                           })};
    if (tolerance)
        request.tolerance = std::make_from_tuple<Tolerance>(*tolerance);
    return jsonText(toJson(resultOf(workplace, request, true)));
}

py::bytes saveProject(Workplace& workplace, const Call& call, const std::string& folder)
{
    return workplace.within([&](const TaskContext& context) {
        return copyProject(call.project, call.savedText, folder, context.projects);
    });
}

} // namespace

void setFailure(const Json& json)
{
    const py::object kind = py::module_::import("kernlathe").attr("Error");
    PyErr_SetObject(kind.ptr(), kind(py::module_::import("json").attr("loads")(jsonText(json))).ptr());
}

void addTasks(py::class_<Workplace>& workplace)
{
    workplace.def("compile", compileProgram)
        .def("run", runProject)
        .def("check", checkProject)
        .def("trace", traceProject)
        .def("bench", benchProject)
        .def("profile", profileProject)
        .def("tune", tuneProject)
        .def("compare", compareProject)
        .def("save", saveProject);
}

} // namespace kernlathe::python

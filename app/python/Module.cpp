// kernlathe.lib._core, which only the package around it uses. lib/_core.pyi has its types.

#include "app/python/Tasks.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/base/Version.h"
#include "core/platform/System.h"
#include "core/tasks/ReportJson.h"
#include "core/tasks/devices/Devices.h"

#include <pybind11/stl.h>

#include <ranges>

namespace kernlathe::python {
namespace {

void translateError(std::exception_ptr thrown)
{
    try {
        if (thrown)
            std::rethrow_exception(std::move(thrown));
    } catch (const Error& error) {
        setFailure(taskJson({error.status(), {error.diagnostic()}}, Json::object()));
    }
}

std::string devicesAsJson(const std::vector<std::string>& hosts)
{
    return interruptibly([&](const std::stop_token& stop) {
        Runner runner;
        ProjectRunner projects(runner);
        return jsonText(
            toJson(runTask(DevicesRequest{}, {projects, {.stop = stop, .hosts = hosts, .skipsFailedHosts = true}})));
    });
}

Kernel kernelIn(const Program& program, const std::optional<std::string>& name)
{
    if (name)
        return program.kernelNamed(*name, {});
    if (program.kernels.empty())
        refuse({}, "{}", program.whyNoKernels());
    if (program.kernels.size() > 1)
        refuse({}, "the source has several kernels: {}. Name one after the source.", joined(namesOf(program.kernels)));
    return program.kernels[0];
}

py::object dtypeNamed(const Program& program, const std::string& name)
{
    const std::optional<Type> type = program.typeNamed(name);
    if (!type) {
        std::vector<std::string> known;
        std::ranges::copy(std::views::keys(program.types), std::back_inserter(known));
        refuse({}, "unknown type '{}'. {}", excerpt(name), suggestion(name, known));
    }
    return dtypeOf(*type);
}

void define(py::module_& module)
{
    py::register_local_exception_translator(translateError);
    module.attr("version") = productVersion();
    module.def("devices", devicesAsJson);
    module.def("window_path", [] { return py::bytes(installedPath("bin/kernlathe")); });
    module.def("state_folder", [] { return py::bytes(stateFolder()); });

    py::class_<Kernel>(module, "Signature")
        .def_readonly("name", &Kernel::name)
        .def_property_readonly("parameters", [](const Kernel& kernel) { return namesOf(kernel.parameters); });
    py::class_<Program, std::shared_ptr<Program>>(module, "Program").def("kernel", kernelIn).def("dtype", dtypeNamed);
    py::class_<Call>(module, "Call")
        .def_static("of_file", &Call::ofFile)
        .def_static("of_source", &Call::ofSource)
        .def("with_data", &Call::withData)
        .def("with_arguments", &Call::withArguments)
        .def_readonly("inferred", &Call::inferred);
    py::class_<Connection, std::shared_ptr<Connection>>(module, "Connection").def(py::init(&connect));
    py::class_<Workplace> workplace(module, "Workplace");
    workplace.def(py::init<std::shared_ptr<Connection>, double, const std::map<std::string, std::string>&>())
        .def_property_readonly("device",
                               [](const Workplace& own) { return deviceAtHost(own.device().name, own.device().host); });
    addTasks(workplace);
}

} // namespace
} // namespace kernlathe::python

PYBIND11_MODULE(_core, module)
{
    kernlathe::python::define(module);
}

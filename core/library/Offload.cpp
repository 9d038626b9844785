#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/compat/DeviceChoice.h"
#include "core/compat/ProbePlans.h"
#include "core/library/Calls.h"
#include "core/library/ConstScreen.h"
#include "core/model/BuildOptions.h"
#include "core/offload/Executor.h"

#include <kernlathe/Offload.h>

#include <algorithm>
#include <list>

namespace kernlathe {
namespace {

/// Includes are left to the driver.
Code codeOf(const Source& source, const Device& device)
{
    Sources sources = sourcesOf(source);
    for (const std::string& folder : sources.includeFolders) {
        if (folder.find_first_of(whitespace) != npos)
            refuse({}, "drivers do not take the space in -I '{}'. IsolatedOffload does.", folder);
        sources.options.push_back("-I" + folder);
    }
    if (device.version >= 120)
        sources.options.emplace_back("-cl-kernel-arg-info");
    Code code{.options = driverOptions(sources, device)};
    int line = 1;
    for (const Define& define : sources.defines) {
        code.lines.add(line++, {"-D " + define.name});
        code.text += fmt::format("#define {} {}\n", define.name, define.value);
    }
    // Logs then count the source's own lines. Few sources need it, and some drivers' logs ignore it.
    if (source.text.find("__LINE__") != npos || source.text.find("__FILE__") != npos) {
        code.text += fmt::format("#line 1 {}\n", cStringLiteral(source.name));
        code.lines = {};
        line = 1;
    }
    code.lines.add(line, {source.name, 1});
    code.text.append(withoutByteOrderMark(source.text)).append("\n");
    return code;
}

/// An OpenCL 1.1 driver cannot tell a kernel's parameters, so each operand is taken for what it seems.
Kernel kernelTaking(std::string_view name, const std::vector<Operand>& operands)
{
    Kernel kernel{std::string(name)};
    for (const Operand& operand : operands) {
        const std::string position = fmt::format("argument {}", kernel.parameters.size() + 1);
        if (operand.kind == Operand::Kind::Local)
            refuse({}, "an OpenCL 1.1 driver cannot tell how large the elements of {} are. IsolatedOffload can.",
                   position);
        Parameter& parameter = kernel.parameters.emplace_back(
            parameterSpelled(position, operand.kind == Operand::Kind::Value ? "value" : "void*"));
        parameter.space = AddressSpace::Global;
    }
    return kernel;
}

bool isUnmeasured(const Parameter& parameter)
{
    return (parameter.kind == Parameter::Kind::Value || parameter.kind == Parameter::Kind::Pointer) &&
           parameter.type.size == 0 && parameter.type.name != "void";
}

} // namespace

struct Offload::State {
    /// A source that has been built, with the driver's account of its kernels.
    struct Known {
        Code code;
        Program program;
    };

    explicit State(Device chosen) : device(std::move(chosen)), executor(device.position) {}

    Program& programOf(const Code& code, double& buildMs)
    {
        const auto found = std::ranges::find(known, code, &Known::code);
        if (found != known.end()) {
            known.splice(known.begin(), known, found);
            return found->program;
        }
        Program program;
        const Report built = executor.run({code}, &program.kernels);
        buildMs = completedFrom(built).timings.buildMs;
        const bool keepsConst = certainlyKeepsConst(code.text, code.options, built.buildLog);
        for (Kernel& kernel : program.kernels) {
            for (Parameter& parameter : kernel.parameters)
                parameter.isAccessProven = keepsConst;
        }
        constexpr size_t kept = 8;
        known.resize(std::min(known.size(), kept - 1));
        return known.emplace_front(Known{code, std::move(program)}).program;
    }

    /// The driver gives only the names of the program's own types, and may take a struct of any size for one.
    void measureTypes(Program& program, const Code& code)
    {
        std::vector<Type*> types;
        std::string body;
        for (Kernel& kernel : program.kernels) {
            for (Parameter& parameter : kernel.parameters) {
                if (!isUnmeasured(parameter))
                    continue;
                body += fmt::format("    kernlathe_words[{}] = sizeof({});\n", types.size(), parameter.type.name);
                types.push_back(&parameter.type);
            }
        }
        const ProbeHost host{device, allocateOnHeap,
                             [this](const Plan& plan, const auto&) { return executor.run(plan); }};
        ProbePlan probe(host, "", "kernlathe_sizes", types.size());
        probe.plan.code = code;
        probe.plan.code.text +=
            fmt::format("__kernel void kernlathe_sizes(__global uint* kernlathe_words)\n{{\n{}}}\n", body);
        withErrorPlace({}, "the device could not measure the parameters' types", [&] { completedFrom(probe.run()); });
        for (size_t i = 0; i < types.size(); ++i)
            types[i]->size = probe.output()[i];
    }

    void refuseStructsByValue(const Kernel& kernel, const std::vector<Operand>& operands) const
    {
        const Decision* decision = ifNeeded(decisions, Workaround::StructByBuffer);
        for (size_t i = 0; decision && i < std::min(operands.size(), kernel.parameters.size()); ++i) {
            const Parameter& parameter = kernel.parameters[i];
            if (parameter.kind == Parameter::Kind::Value && parameter.type.kind == Type::Kind::Opaque &&
                operands[i].holds == Operand::Holds::Other)
                refuse({},
                       "'{}' is a struct by value, and {} Make it a pointer to constant memory, or use "
                       "IsolatedOffload, which rewrites the kernel.",
                       parameter.name, decision->reason);
        }
    }

    Device device;
    Decisions decisions = decisionsByRules(builtInRules(), device);
    Executor executor;
    Allocations allocations{allocateOnHeap};
    std::list<Known> known; ///< The latest first.
};

std::vector<Device> Offload::devices()
{
    std::vector<Device> all = listDevices();
    rankDevices(all, builtInRules());
    return all;
}

Offload::Offload(std::string_view wanted) : m_state(std::make_unique<State>(chooseDevice({devices()}, wanted))) {}

Offload::~Offload() = default;

const Device& Offload::device() const
{
    return m_state->device;
}

Completed Offload::runWith(const Source& source, std::string_view kernel, const Grid& grid,
                           const std::vector<Operand>& arguments)
{
    Code code = codeOf(source, device());
    double buildMs = 0;
    Plan plan;
    if (device().version < 120) {
        plan = planCall(kernelTaking(kernel, arguments), grid, arguments);
    } else {
        Program& program = m_state->programOf(code, buildMs);
        const Kernel& called = program.kernelNamed(kernel, {});
        m_state->refuseStructsByValue(called, arguments);
        if (std::ranges::any_of(called.parameters, isUnmeasured))
            m_state->measureTypes(program, code);
        plan = planCall(called, grid, arguments);
    }
    plan.code = std::move(code);
    for (Data& data : plan.data) {
        if (const MemoryPtr own = m_state->allocations.find(data.initial->bytes())) {
            data.initial = own;
            data.result = data.result ? own : nullptr;
        }
    }
    Completed completed = completedFrom(m_state->executor.run(plan));
    completed.timings.buildMs += buildMs;
    return completed;
}

std::shared_ptr<std::byte> Offload::allocateElements(size_t count, size_t size)
{
    return m_state->allocations.add(count, size);
}

} // namespace kernlathe

#include "core/offload/Programs.h"

#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/compat/BuildLog.h"
#include "core/model/BuildOptions.h"
#include "core/model/Programs.h"

#include <algorithm>
#include <atomic>

namespace kernlathe {
namespace {

cl::Program createFromSpirv(const Session& session, const std::string& binary)
{
    clCreateProgramWithILKHR_fn create = clCreateProgramWithIL;
    if (session.facts.version < 210)
        create = reinterpret_cast<clCreateProgramWithILKHR_fn>(clGetExtensionFunctionAddressForPlatform(
            session.device.getInfo<CL_DEVICE_PLATFORM>(), "clCreateProgramWithILKHR"));
    cl_int problem = CL_INVALID_OPERATION;
    cl::Program program(create ? create(session.context(), binary.data(), binary.size(), &problem) : nullptr);
    if (problem != CL_SUCCESS)
        throw cl::Error(problem, "clCreateProgramWithIL");
    return program;
}

cl::Program create(const Session& session, const Code& code)
{
    switch (code.form) {
    case Code::Form::Spir: return {session.context, {session.device}, {{code.text.begin(), code.text.end()}}};
    case Code::Form::Spirv: return createFromSpirv(session, code.text);
    default: return {session.context, code.text};
    }
}

cl_int build(const Session& session, const cl::Program& program, const std::string& options)
{
    cl_device_id device = session.device();
    return clBuildProgram(program(), 1, &device, options.c_str(), nullptr, nullptr);
}

/// Whether the source has variables that its device does not support, and that its compiler takes as OpenCL C 2.0.
bool hasUnsupportedVariables(const Session& session, const Code& code)
{
    constexpr std::string_view two = "-cl-std=CL2.0";
    const size_t at = code.options.find(two);
    if (at == std::string::npos || hasProgramScopeVariables(session.facts))
        return false;
    if (code.needs)
        return code.needs->freshVariables;
    // Such a driver reports no variables, but refuses them as OpenCL C 3.0.
    return build(session, create(session, code), std::string(code.options).replace(at, two.size(), "-cl-std=CL3.0")) !=
           CL_SUCCESS;
}

bool hasVariables(const Session& session, const BuiltProgram& built)
{
    const Code& code = built.code;
    if (code.needs)
        return code.needs->freshVariables;
    if (session.facts.version < 200 || (code.form == Code::Form::Source && !asksForNewerLanguage(code.options)))
        return false;
    size_t bytes = 0;
    return clGetProgramBuildInfo(built.program(), session.device(), CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE,
                                 sizeof bytes, &bytes, nullptr) == CL_SUCCESS &&
           bytes > 0;
}

Parameter describeParameter(const cl::Kernel& kernel, cl_uint index)
{
    Parameter parameter = parameterSpelled(kernel.getArgInfo<CL_KERNEL_ARG_NAME>(index),
                                           kernel.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(index));
    switch (kernel.getArgInfo<CL_KERNEL_ARG_ADDRESS_QUALIFIER>(index)) {
    case CL_KERNEL_ARG_ADDRESS_GLOBAL: parameter.space = AddressSpace::Global; break;
    case CL_KERNEL_ARG_ADDRESS_CONSTANT: parameter.space = AddressSpace::Constant; break;
    case CL_KERNEL_ARG_ADDRESS_LOCAL: parameter.space = AddressSpace::Local; break;
    default: break;
    }
    const cl_kernel_arg_access_qualifier access = kernel.getArgInfo<CL_KERNEL_ARG_ACCESS_QUALIFIER>(index);
    const bool isConst = (kernel.getArgInfo<CL_KERNEL_ARG_TYPE_QUALIFIER>(index) & CL_KERNEL_ARG_TYPE_CONST) != 0;
    if (access == CL_KERNEL_ARG_ACCESS_WRITE_ONLY)
        parameter.access = Access::Write;
    else if (access == CL_KERNEL_ARG_ACCESS_READ_ONLY || isConst || parameter.space == AddressSpace::Constant)
        parameter.access = Access::Read;
    return parameter;
}

bool isSameBuild(const Code& one, const Code& other)
{
    return one.form == other.form && one.options == other.options && one.text == other.text && one.name == other.name &&
           std::ranges::equal(one.further, other.further, isSameBuild);
}

BuiltProgram buildPart(const Session& session, const Code& code)
{
    BuiltProgram built{code};
    built.program = create(session, code);
    // PoCL 3.1 keeps such variables in code that stays loaded, and that a new build of the same program gets again.
    static std::atomic<uint64_t> builds = 0;
    built.hasVariables = hasUnsupportedVariables(session, code);
    const cl_int result =
        build(session, built.program,
              built.hasVariables ? fmt::format("{} -DKERNLATHE_BUILD={}", code.options, ++builds) : code.options);
    built.log = built.program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(session.device);
    built.log.resize(std::min(built.log.size(), built.log.find('\0')));
    built.succeeded = result == CL_SUCCESS;
    if (!built.succeeded) {
        if (result != CL_BUILD_PROGRAM_FAILURE)
            built.log += fmt::format("\nerror: the driver answered {} to a build with the options '{}'.\n",
                                     errorName(result), code.options);
        return built;
    }
    built.hasVariables = built.hasVariables || hasVariables(session, built);
    cl_uint count = 0;
    std::vector<cl::Kernel> kernels;
    if (clCreateKernelsInProgram(built.program(), 0, nullptr, &count) == CL_SUCCESS && count > 0)
        built.program.createKernels(&kernels);
    for (const cl::Kernel& kernel : kernels) {
        const std::string name = qualifiedName(code.name, kernel.getInfo<CL_KERNEL_FUNCTION_NAME>());
        built.kernels[name] = kernel;
        // Asked before any argument is set, or the answer would include the `local` ones.
        built.limits[name] = {kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(session.device),
                              kernel.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(session.device),
                              kernel.getInfo<CL_KERNEL_NUM_ARGS>(),
                              kernel.getWorkGroupInfo<CL_KERNEL_PRIVATE_MEM_SIZE>(session.device),
                              kernel.getWorkGroupInfo<CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE>(session.device)};
    }
    return built;
}

} // namespace

BuiltProgram buildProgram(const Session& session, const Code& code)
{
    BuiltProgram built = buildPart(session, code);
    built.logs = {{built.log, built.succeeded}};
    for (const Code& each : code.further) {
        if (!built.succeeded)
            break;
        BuiltProgram part = buildPart(session, each);
        built.succeeded = part.succeeded;
        built.hasVariables = built.hasVariables || part.hasVariables;
        built.kernels.merge(part.kernels);
        built.limits.merge(part.limits);
        built.logs.emplace_back(part.log, part.succeeded);
    }
    return built;
}

void reportBuild(const BuiltProgram& built, const Code& code, Report& report)
{
    for (size_t i = 0; i < built.logs.size(); ++i) {
        const auto& [log, succeeded] = built.logs[i];
        const Code& part = *partsOf(code).at(i);
        if (i > 0 && !log.empty())
            report.buildLog += fmt::format("\nProgram {}:\n", part.name);
        const auto linesBefore = static_cast<int>(std::ranges::count(report.buildLog, '\n'));
        report.buildLog += log;
        for (Diagnostic each : parseBuildLog(log, part.lines, !succeeded)) {
            each.logLine += each.logLine != 0 ? linesBefore : 0;
            report.diagnostics.push_back(std::move(each));
        }
    }
}

std::vector<Kernel> describeKernels(const Session& session, const BuiltProgram& built)
{
    if (session.facts.version < 120)
        throw Error(Status::BuildFailed, "the driver accepts the source, but Clang does not, and an OpenCL 1.1 driver "
                                         "cannot tell a kernel's parameters.");
    std::vector<Kernel> kernels;
    for (const auto& [name, handle] : built.kernels) {
        Kernel& kernel = kernels.emplace_back();
        kernel.name = name;
        kernel.dimensions = 0;
        for (cl_uint i = 0; i < built.limits.at(name).parameters; ++i)
            kernel.parameters.push_back(describeParameter(handle, i));
        const auto group = handle.getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(session.device);
        if (group[0] != 0)
            kernel.requiredGroup.assign(group.begin(), group.end());
    }
    return kernels;
}

std::string assemblyOf(const Session& session, const BuiltProgram& built)
{
    // NVIDIA's binaries are PTX. Others' are not text, and PoCL would compile every kernel to make them.
    if (!session.facts.has("cl_nv_compiler_options"))
        return "";
    const std::vector<unsigned char> binary = built.program.getInfo<CL_PROGRAM_BINARIES>().at(0);
    return {binary.begin(), std::ranges::find(binary, 0)};
}

BuiltProgram* ProgramCache::find(const Code& code)
{
    const auto found =
        std::ranges::find_if(m_programs, [&](const BuiltProgram& built) { return isSameBuild(built.code, code); });
    if (found == m_programs.end())
        return nullptr;
    if (found->hasVariables && !found->launched.empty()) {
        m_programs.erase(found);
        return nullptr;
    }
    m_programs.splice(m_programs.begin(), m_programs, found);
    return &m_programs.front();
}

BuiltProgram& ProgramCache::add(BuiltProgram built)
{
    constexpr size_t kept = 8;
    if (m_programs.size() >= kept)
        m_programs.pop_back();
    return m_programs.emplace_front(std::move(built));
}

} // namespace kernlathe

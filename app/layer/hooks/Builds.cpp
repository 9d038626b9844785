// Programs and kernels, from their making to their release.

#include "app/layer/Hooks.h"

#include <algorithm>
#include <cstring>

namespace kernlathe::layer {
namespace {

using Form = spool::Program::Form;
using BuildCallback = void(CL_CALLBACK*)(cl_program, void*);

Programs& programs()
{
    return Process::get().programs;
}

template <typename Handle>
Handle failed(cl_int code, cl_int* error)
{
    if (error)
        *error = code;
    return nullptr;
}

cl_program CL_API_CALL createWithSource(cl_context context, cl_uint count, const char** strings, const size_t* lengths,
                                        cl_int* error)
{
    cl_program program = below(context).clCreateProgramWithSource(context, count, strings, lengths, error);
    if (!program)
        return nullptr;
    std::string text;
    // Some programs count the zero at a string's end.
    for (cl_uint i = 0; i < count; ++i)
        text.append(strings[i], lengths && lengths[i] != 0 ? strnlen(strings[i], lengths[i]) : std::strlen(strings[i]));
    programs().add(program, Form::Source, std::move(text));
    return program;
}

cl_program CL_API_CALL createWithIl(cl_context context, const void* bytes, size_t size, cl_int* error)
{
    cl_program program = below(context).clCreateProgramWithIL(context, bytes, size, error);
    if (program)
        programs().add(program, Form::Spirv, {static_cast<const char*>(bytes), size});
    return program;
}

cl_program CL_API_CALL createWithBinary(cl_context context, cl_uint count, const cl_device_id* devices,
                                        const size_t* sizes, const unsigned char** binaries, cl_int* statuses,
                                        cl_int* error)
{
    const bool isGiven = count > 0 && sizes && binaries && binaries[0];
    const std::string_view binary(isGiven ? reinterpret_cast<const char*>(binaries[0]) : "", isGiven ? sizes[0] : 0);
    std::optional<spool::Program> origin = programs().originOf(binary);
    const bool isSpir = !origin && binary.starts_with("BC\xc0\xde");
    if (isGiven && !origin && !isSpir && Process::get().settings.refusesBinaries) {
        std::fill_n(statuses, statuses ? count : 0, CL_INVALID_BINARY);
        return failed<cl_program>(CL_INVALID_BINARY, error);
    }
    cl_program program =
        below(context).clCreateProgramWithBinary(context, count, devices, sizes, binaries, statuses, error);
    if (program && isSpir)
        programs().add(program, Form::Spir, std::string(binary));
    else if (program)
        programs().addBinary(program, std::move(origin));
    return program;
}

cl_int CL_API_CALL setSpecializationConstant(cl_program program, cl_uint id, size_t size, const void* value)
{
    const cl_int result = below(program).clSetProgramSpecializationConstant(program, id, size, value);
    if (result == CL_SUCCESS)
        programs().noteObstacle(program, "its SPIR-V has specialization constants, which a project cannot set.");
    return result;
}

cl_int CL_API_CALL buildProgram(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                                BuildCallback callback, void* data)
{
    programs().noteBuild(program, options, {}, nullptr);
    return below(program).clBuildProgram(program, count, devices, options, callback, data);
}

cl_int CL_API_CALL compileProgram(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                                  cl_uint headerCount, const cl_program* headers, const char** names,
                                  BuildCallback callback, void* data)
{
    programs().noteBuild(program, options, {headers, headers ? headerCount : 0}, names);
    return below(program).clCompileProgram(program, count, devices, options, headerCount, headers, names, callback,
                                           data);
}

cl_program CL_API_CALL linkProgram(cl_context context, cl_uint count, const cl_device_id* devices, const char* options,
                                   cl_uint partCount, const cl_program* parts, BuildCallback callback, void* data,
                                   cl_int* error)
{
    cl_program program =
        below(context).clLinkProgram(context, count, devices, options, partCount, parts, callback, data, error);
    if (program)
        programs().addLinked(program, options, {parts, partCount});
    return program;
}

cl_int CL_API_CALL getProgramInfo(cl_program program, cl_program_info what, size_t room, void* answer, size_t* size)
{
    const cl_int result = below(program).clGetProgramInfo(program, what, room, answer, size);
    if (result == CL_SUCCESS && what == CL_PROGRAM_BINARIES && answer)
        programs().rememberBinaries(program, static_cast<const unsigned char* const*>(answer));
    return result;
}

cl_kernel CL_API_CALL createKernel(cl_program program, const char* name, cl_int* error)
{
    cl_program source = programs().sourceOfKernels(program);
    if (program && !source)
        return failed<cl_kernel>(CL_INVALID_PROGRAM_EXECUTABLE, error);
    const cl_icd_dispatch& driver = below(program);
    cl_kernel kernel = driver.clCreateKernel(source, name, error);
    if (cl_kernel own = !kernel && source != program ? driver.clCreateKernel(program, name, nullptr) : nullptr) {
        driver.clReleaseKernel(own);
        Process::get().folder.add(spool::Failure{"the edited source has no kernel '" + std::string(name) + "'."});
    }
    if (!kernel || programs().addKernel(kernel, program))
        return kernel;
    driver.clReleaseKernel(kernel);
    return failed<cl_kernel>(CL_INVALID_KERNEL_DEFINITION, error);
}

cl_int CL_API_CALL createAllKernels(cl_program program, cl_uint room, cl_kernel* kernels, cl_uint* count)
{
    cl_uint made = 0;
    const cl_int result = below(program).clCreateKernelsInProgram(program, room, kernels, &made);
    if (result != CL_SUCCESS)
        return result;
    if (count)
        *count = made;
    // The program expects its own kernels in their order, whatever the edited source has.
    const bool isReplaced = kernels && programs().sourceOfKernels(program) != program;
    cl_int error = CL_SUCCESS;
    for (cl_kernel& kernel : std::span(kernels, kernels ? made : 0)) {
        if (!isReplaced) {
            programs().addKernel(kernel, program);
            continue;
        }
        const auto name = ask<std::string>(&cl_icd_dispatch::clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME);
        below(kernel).clReleaseKernel(kernel);
        kernel = error == CL_SUCCESS ? createKernel(program, name.c_str(), &error) : nullptr;
    }
    return error;
}

cl_kernel CL_API_CALL cloneKernel(cl_kernel original, cl_int* error)
{
    cl_kernel kernel = below(original).clCloneKernel(original, error);
    if (kernel)
        programs().addClone(kernel, original);
    return kernel;
}

template <auto Retain, auto Release>
void hookReferences(Hooks& hooks)
{
    hooks.set(Retain, [](auto handle) {
        programs().retain(handle);
        return (below(handle).*Retain)(handle);
    });
    hooks.set(Release, [](auto handle) {
        programs().release(handle);
        return (below(handle).*Release)(handle);
    });
}

} // namespace

void hookPrograms(Hooks& hooks)
{
    using Table = cl_icd_dispatch;
    hooks.set(&Table::clCreateProgramWithSource, createWithSource);
    hooks.set(&Table::clCreateProgramWithIL, createWithIl);
    hooks.set(&Table::clCreateProgramWithBinary, createWithBinary);
    hooks.set(&Table::clSetProgramSpecializationConstant, setSpecializationConstant);
    hooks.set(&Table::clBuildProgram, buildProgram);
    hooks.set(&Table::clCompileProgram, compileProgram);
    hooks.set(&Table::clLinkProgram, linkProgram);
    hooks.set(&Table::clGetProgramInfo, getProgramInfo);
    hooks.set(&Table::clCreateKernel, createKernel);
    hooks.set(&Table::clCreateKernelsInProgram, createAllKernels);
    hooks.set(&Table::clCloneKernel, cloneKernel);
    hookReferences<&Table::clRetainProgram, &Table::clReleaseProgram>(hooks);
    hookReferences<&Table::clRetainKernel, &Table::clReleaseKernel>(hooks);
}

} // namespace kernlathe::layer

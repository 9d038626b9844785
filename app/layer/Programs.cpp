#include "app/layer/Programs.h"

#include "app/layer/Includes.h"

#include <algorithm>
#include <filesystem>

namespace kernlathe::layer {
namespace {

constexpr const char* unknownBinary =
    "the program built it from a binary, whose source is not known. Delete the program's cache of kernels and capture "
    "again, or try --refuse-binaries.";

std::string currentFolder()
{
    std::error_code ignored;
    return std::filesystem::current_path(ignored).string();
}

std::string buildLogOf(cl_program program, cl_device_id device)
{
    constexpr size_t longest = 16'000;
    size_t size = 0;
    below(program).clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size);
    std::string log(size, '\0');
    below(program).clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log.data(), nullptr);
    return log.substr(0, std::min(log.find('\0'), longest));
}

} // namespace

Programs::Entry Programs::entryOf(const void* handle) const
{
    const std::scoped_lock lock(m_mutex);
    const auto found = m_entries.find(handle);
    return found != m_entries.end() ? found->second : Entry{};
}

void Programs::setProgram(cl_program handle, spool::Program program, bool isFromBinary)
{
    const auto build = std::make_shared<Build>();
    build->id = hashOf(spool::encoded(program));
    build->program = std::move(program);
    const std::scoped_lock lock(m_mutex);
    Entry& entry = m_entries[handle];
    entry.build = build;
    entry.isFromBinary = isFromBinary;
    entry.replacement.reset();
}

void Programs::add(cl_program handle, spool::Program::Form form, std::string text)
{
    setProgram(handle, {form, {{std::move(text)}}});
}

std::optional<spool::Program> Programs::originOf(std::string_view binary) const
{
    try {
        if (const auto bytes = contentsOf(m_settings.knownBinaries + "/" + std::to_string(hashOf(binary))))
            return spool::decoded<spool::Program>(*bytes);
    } catch (const spool::Damaged&) {
        return std::nullopt;
    }
    return std::nullopt;
}

void Programs::addBinary(cl_program handle, std::optional<spool::Program> origin)
{
    setProgram(handle, std::move(origin).value_or(spool::Program{.obstacle = unknownBinary}), true);
}

void Programs::rememberBinaries(cl_program handle, const unsigned char* const* binaries)
{
    const Entry entry = entryOf(handle);
    if (!entry.build || !entry.build->program.obstacle.empty())
        return;
    std::vector<size_t> sizes(ask<cl_uint>(&cl_icd_dispatch::clGetProgramInfo, handle, CL_PROGRAM_NUM_DEVICES));
    below(handle).clGetProgramInfo(handle, CL_PROGRAM_BINARY_SIZES, sizes.size() * sizeof(size_t), sizes.data(),
                                   nullptr);
    for (size_t i = 0; i < sizes.size(); ++i) {
        if (!binaries[i] || sizes[i] == 0)
            continue;
        const uint64_t id = hashOf({reinterpret_cast<const char*>(binaries[i]), sizes[i]});
        try {
            std::filesystem::create_directories(m_settings.knownBinaries);
            saveFile(m_settings.knownBinaries + "/" + std::to_string(id), spool::encoded(entry.build->program));
        } catch (const std::system_error&) {
            return; // A later capture then says that it does not know the binary.
        }
    }
}

void Programs::noteObstacle(cl_program handle, const std::string& obstacle)
{
    setProgram(handle, {.obstacle = obstacle}, true);
}

void Programs::noteBuild(cl_program handle, const char* options, std::span<const cl_program> headers,
                         const char* const* names)
{
    const Entry entry = entryOf(handle);
    // A binary has been compiled with the options of its source.
    if (!entry.build || entry.isFromBinary)
        return;
    spool::Program program{entry.build->program.form,
                           {{entry.build->program.units.at(0).text, options ? options : ""}}};
    program.folder = currentFolder();
    for (size_t i = 0; names && i < headers.size(); ++i) {
        if (const Entry header = entryOf(headers[i]); names[i] && header.build && !header.build->program.units.empty())
            program.units[0].headers.push_back({names[i], header.build->program.units[0].text});
    }
    if (program.form == spool::Program::Form::Source)
        addIncludes(program.units[0], program);
    setProgram(handle, std::move(program));
}

void Programs::addLinked(cl_program handle, const char* options, std::span<const cl_program> parts)
{
    spool::Program linked{.linkOptions = options ? options : "", .folder = currentFolder()};
    for (cl_program part : parts) {
        const Entry entry = entryOf(part);
        const spool::Program own = entry.build ? entry.build->program : spool::Program{.obstacle = unknownBinary};
        linked.form = own.form;
        linked.units.insert(linked.units.end(), own.units.begin(), own.units.end());
        linked.includes.insert(linked.includes.end(), own.includes.begin(), own.includes.end());
        if (!own.obstacle.empty())
            linked.obstacle = own.obstacle;
        else if (own.form != spool::Program::Form::Source && parts.size() > 1)
            linked.obstacle = "its program is linked from several parts, not all of which are source.";
    }
    setProgram(handle, std::move(linked), true);
}

cl_program Programs::buildReplacement(cl_program handle, const spool::Program& own,
                                      const spool::Replacement& replacement)
{
    const cl_icd_dispatch& driver = below(handle);
    const bool isSameBuild = replacement.optionsId == own.optionsId();
    const char* text = (isSameBuild ? replacement.text : replacement.textWithoutDefines).c_str();
    const std::string& options = isSameBuild ? replacement.options : own.units.at(0).options;
    std::vector<cl_device_id> devices(ask<cl_uint>(&cl_icd_dispatch::clGetProgramInfo, handle, CL_PROGRAM_NUM_DEVICES));
    driver.clGetProgramInfo(handle, CL_PROGRAM_DEVICES, devices.size() * sizeof(cl_device_id),
                            static_cast<void*>(devices.data()), nullptr);
    std::erase_if(devices, [&](cl_device_id device) {
        cl_build_status status = CL_BUILD_NONE;
        driver.clGetProgramBuildInfo(handle, device, CL_PROGRAM_BUILD_STATUS, sizeof status, &status, nullptr);
        return status != CL_BUILD_SUCCESS;
    });
    if (devices.empty())
        return handle;
    cl_program built = driver.clCreateProgramWithSource(
        ask<cl_context>(&cl_icd_dispatch::clGetProgramInfo, handle, CL_PROGRAM_CONTEXT), 1, &text, nullptr, nullptr);
    if (built && driver.clBuildProgram(built, static_cast<cl_uint>(devices.size()), devices.data(), options.c_str(),
                                       nullptr, nullptr) == CL_SUCCESS)
        return built;
    m_folder.add(spool::Failure{"the program's driver does not build the edited source:\n" +
                                (built ? buildLogOf(built, devices[0]) : "")});
    if (built)
        driver.clReleaseProgram(built);
    return nullptr;
}

cl_program Programs::sourceOfKernels(cl_program handle)
{
    if (m_settings.replacements.empty())
        return handle;
    // The program's own stays as it is, so that its cache of binaries never gets the edited one.
    const std::scoped_lock once(m_replacing);
    const Entry entry = entryOf(handle);
    if (!entry.build || entry.replacement)
        return entry.replacement.value_or(handle);
    const spool::Program& own = entry.build->program;
    const spool::Replacement* best = nullptr;
    for (const spool::Replacement& each : m_settings.replacements) {
        if (each.sourceId == own.sourceId() && (!best || each.optionsId == own.optionsId()))
            best = &each;
    }
    cl_program built = best ? buildReplacement(handle, own, *best) : handle;
    const std::scoped_lock lock(m_mutex);
    if (built != handle)
        m_entries[handle].replacement = built;
    return built;
}

bool Programs::addKernel(cl_kernel handle, cl_program ownProgram)
{
    const Entry program = entryOf(ownProgram);
    const auto countOf = [](cl_kernel each) {
        return ask<cl_uint>(&cl_icd_dispatch::clGetKernelInfo, each, CL_KERNEL_NUM_ARGS);
    };
    Kernel kernel{ask<std::string>(&cl_icd_dispatch::clGetKernelInfo, handle, CL_KERNEL_FUNCTION_NAME), program.build,
                  program.replacement.has_value()};
    kernel.arguments.resize(countOf(handle));
    if (cl_kernel own =
            kernel.isReplaced ? below(handle).clCreateKernel(ownProgram, kernel.name.c_str(), nullptr) : nullptr) {
        const cl_uint wanted = countOf(own);
        below(own).clReleaseKernel(own);
        if (wanted != kernel.arguments.size()) {
            m_folder.add(spool::Failure{"the edited kernel '" + kernel.name + "' has " +
                                        std::to_string(kernel.arguments.size()) +
                                        " parameters, and the program gives it " + std::to_string(wanted) + "."});
            return false;
        }
    }
    const std::scoped_lock lock(m_mutex);
    m_entries[handle] = {.kernel = std::make_shared<Kernel>(std::move(kernel))};
    return true;
}

void Programs::addClone(cl_kernel handle, cl_kernel original)
{
    const std::shared_ptr<Kernel> kernel = kernelOf(original);
    const std::scoped_lock lock(m_mutex);
    m_entries[handle] = {.kernel = kernel ? std::make_shared<Kernel>(*kernel) : nullptr};
}

std::shared_ptr<Kernel> Programs::kernelOf(cl_kernel handle) const
{
    return entryOf(handle).kernel;
}

void Programs::retain(const void* handle)
{
    const std::scoped_lock lock(m_mutex);
    if (const auto found = m_entries.find(handle); found != m_entries.end())
        ++found->second.references;
}

void Programs::release(const void* handle)
{
    std::unique_lock lock(m_mutex);
    const auto found = m_entries.find(handle);
    if (found == m_entries.end() || --found->second.references > 0)
        return;
    cl_program replacement = found->second.replacement.value_or(nullptr);
    m_entries.erase(found);
    lock.unlock();
    if (replacement)
        below(replacement).clReleaseProgram(replacement);
}

} // namespace kernlathe::layer

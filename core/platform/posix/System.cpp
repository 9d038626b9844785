#include "core/platform/System.h"

#include "core/base/Files.h"
#include "core/base/Text.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <link.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <thread>

namespace kernlathe {
namespace {

namespace fs = std::filesystem;

std::string environment(const char* name, const std::string& otherwise = "")
{
    const char* value = std::getenv(name);
    return value && *value != '\0' ? value : otherwise;
}

/// The XDG Base Directory Specification calls a relative path invalid, and has it ignored.
std::string ownFolder(const char* variable, std::string_view usualInHome)
{
    const std::string base = environment(variable);
    return base.starts_with('/') ? base + "/kernlathe"
                                 : fmt::format("{}/{}/kernlathe", environment("HOME"), usualInHome);
}

std::string libraryNamedIn(const fs::path& icdFile)
{
    std::string line;
    std::getline(std::ifstream(icdFile), line);
    return std::string(trimmed(line));
}

} // namespace

std::string ownFile()
{
    Dl_info info{};
    link_map* module = nullptr;
    ::dladdr1(reinterpret_cast<void*>(&ownFile), &info, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP);
    std::error_code ignored; // Starting a helper then says what is missing.
    return fs::canonical(module && *module->l_name != '\0' ? module->l_name : "/proc/self/exe", ignored);
}

std::string makeTemporaryFolder()
{
    std::string path = environment("TMPDIR", "/tmp") + "/kernlathe-XXXXXX";
    if (!::mkdtemp(path.data()))
        throwSystemError("make a temporary folder");
    return path;
}

bool canShareMemory()
{
    return true;
}

Bytes physicalMemory()
{
    return {static_cast<uint64_t>(::sysconf(_SC_PHYS_PAGES)) * static_cast<uint64_t>(::sysconf(_SC_PAGESIZE))};
}

std::string installedPath(std::string_view part)
{
    static const fs::path above = fs::path(ownFile()).parent_path().parent_path();
    return ((above.filename() == "libexec" ? above.parent_path() : above) / part).string();
}

std::string helperPath(std::string_view name)
{
    return installedPath(fmt::format("libexec/kernlathe/{}", name));
}

std::string cacheFolder()
{
    return ownFolder("XDG_CACHE_HOME", ".cache");
}

std::string configFolder()
{
    return ownFolder("XDG_CONFIG_HOME", ".config");
}

std::string stateFolder()
{
    return ownFolder("XDG_STATE_HOME", ".local/state");
}

std::string logFilePath(std::string_view program)
{
    return fmt::format("{}/{}.log", stateFolder(), program);
}

std::vector<std::string> installedDrivers()
{
    std::vector<std::string> libraries;
    const auto add = [&](std::string_view library) {
        if (!library.empty() && std::ranges::count(libraries, library) == 0)
            libraries.emplace_back(library);
    };
    const std::string listed = environment("OCL_ICD_FILENAMES");
    std::ranges::for_each(split(listed, ":"), add);

    // ocl-icd takes a folder, one .icd file or one library.
    const std::string standardFolder = environment("OPENCL_VENDOR_PATH", "/etc/OpenCL/vendors");
    const std::string vendors = environment("OCL_ICD_VENDORS", standardFolder);
    std::error_code ignored;
    if (fs::is_directory(vendors, ignored)) {
        std::vector<fs::path> files(fs::directory_iterator(vendors, ignored), fs::directory_iterator());
        std::ranges::sort(files);
        for (const fs::path& file : files) {
            if (file.extension() == ".icd")
                add(libraryNamedIn(file));
        }
    } else if (vendors.ends_with(".icd")) {
        const std::string standard = pathFrom(standardFolder, vendors);
        add(libraryNamedIn(fs::exists(standard, ignored) ? standard : vendors));
    } else if (vendors.find(".so") != std::string::npos) {
        add(vendors);
    }
    return libraries;
}

std::string bundledDriver()
{
    const std::string library = installedPath("lib/pocl/libpocl.so.2");
    std::error_code ignored;
    return fs::exists(library, ignored) ? library : "";
}

std::string simulatorDriver()
{
    if (const std::string named = environment("KERNLATHE_OCLGRIND"); !named.empty())
        return named;
    constexpr std::string_view name = "liboclgrind-rt-icd.so";
    for (const std::string& library : installedDrivers()) {
        if (library.ends_with(name))
            return library;
    }
    for (const char* folder : {"/usr/lib/oclgrind", "/usr/lib64", "/usr/lib", "/usr/local/lib"}) {
        if (std::error_code ignored; fs::exists(fs::path(folder) / name, ignored))
            return (fs::path(folder) / name).string();
    }
    return "";
}

std::vector<std::string> environmentForDriver(const std::string& library)
{
    // To the Khronos loader the second names a folder that does not exist, which hides the other drivers.
    std::vector<std::string> entries{"OCL_ICD_FILENAMES=" + library, "OCL_ICD_VENDORS=" + library};
    // PoCL has Clang link each kernel, and these tell Clang where the linker and the libraries are.
    if (library == bundledDriver()) {
        for (const char* name : {"COMPILER_PATH", "LIBRARY_PATH"})
            entries.push_back(fmt::format("{}={}", name, installedPath("libexec/kernlathe/linker")));
    }
    return entries;
}

std::vector<std::string> environmentForLayer(const std::string& library, const std::string& vendors)
{
    // The last layer of the list is the first to get a call.
    const auto withLibrary = [&](const char* name) {
        const std::string before = environment(name);
        return fmt::format("{}={}{}{}", name, before, before.empty() ? "" : ":", library);
    };
    if (!vendors.empty())
        return {"OCL_ICD_VENDORS=" + vendors, withLibrary("OCL_ICD_FILENAMES")};
    return {withLibrary("OPENCL_LAYERS"), withLibrary("OCL_ICD_FILENAMES")};
}

std::string whyDriverDoesNotLoad(const std::string& library)
{
    void* handle = ::dlopen(library.c_str(), RTLD_LAZY);
    if (!handle)
        return ::dlerror();
    return ::dlsym(handle, "clGetExtensionFunctionAddress") ? "" : "it is not an OpenCL driver";
}

Descriptor lockFile(const std::string& path)
{
    Descriptor file(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
    return file && ::flock(file.number(), LOCK_EX) == 0 ? std::move(file) : Descriptor();
}

bool isLocked(const std::string& path)
{
    const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    return file && ::flock(file.number(), LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

bool errorsGoToTerminal()
{
    return ::isatty(STDERR_FILENO) != 0;
}

void prepareProgram()
{
    std::ignore = std::signal(SIGXFSZ, SIG_IGN);
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        if (::fcntl(stream, F_GETFD) < 0)
            ::open("/dev/null", O_RDONLY);
    }
    for (const char* variable : {"XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"}) {
        if (!environment(variable).starts_with('/'))
            ::unsetenv(variable);
    }
}

std::stop_token stopOnInterrupt()
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    const std::stop_source source;
    std::thread([signals, source] {
        int signal = 0;
        sigwait(&signals, &signal);
        source.request_stop();
        sigwait(&signals, &signal);
        std::_Exit(128 + signal);
    }).detach();
    return source.get_token();
}

} // namespace kernlathe

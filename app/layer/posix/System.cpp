#include "app/layer/System.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <system_error>
#include <thread>
#include <utility>

namespace kernlathe::layer {

Mapping::Mapping(const std::string& path, uint64_t offset, uint64_t size)
{
    // Past this limit, the system would end the program with a signal.
    if (rlimit limit{}; ::getrlimit(RLIMIT_FSIZE, &limit) == 0 && offset + size > limit.rlim_cur)
        throw std::system_error(EFBIG, std::generic_category());
    const int file = ::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    int problem = file < 0 ? errno : EINTR;
    while (problem == EINTR)
        problem = ::posix_fallocate(file, static_cast<off_t>(offset), static_cast<off_t>(size));
    if (problem == 0) {
        void* start = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, static_cast<off_t>(offset));
        problem = start == MAP_FAILED ? errno : 0;
        m_data = problem == 0 ? static_cast<char*>(start) : nullptr;
    }
    if (file >= 0)
        ::close(file);
    if (problem != 0)
        throw std::system_error(problem, std::generic_category());
    m_size = size;
}

Mapping::~Mapping()
{
    if (m_data)
        ::munmap(m_data, m_size);
}

bool claim(const std::string& path)
{
    const int file = ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0)
        return errno != EEXIST;
    ::close(file);
    return true;
}

bool matchesPattern(const std::string& pattern, const std::string& name)
{
    return ::fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

uint64_t processId()
{
    return static_cast<uint64_t>(::getpid());
}

void startThread(std::function<void()> work)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const std::shared_ptr<void> restore(nullptr, [&](void*) { pthread_sigmask(SIG_SETMASK, &before, nullptr); });
    std::thread(std::move(work)).detach();
}

void callInForkedChild(void (*work)())
{
    ::pthread_atfork(nullptr, nullptr, work);
}

void* functionIn(const std::string& library, const char* name)
{
    void* handle = ::dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL);
    return handle ? ::dlsym(handle, name) : nullptr;
}

std::string libraryAt(const void* address)
{
    Dl_info info{};
    return ::dladdr(address, &info) != 0 && info.dli_fname ? info.dli_fname : "";
}

bool makeWritable(void* start, size_t size)
{
    const size_t intoPage = reinterpret_cast<uintptr_t>(start) % static_cast<size_t>(::sysconf(_SC_PAGESIZE));
    return ::mprotect(static_cast<char*>(start) - intoPage, size + intoPage, PROT_READ | PROT_WRITE) == 0;
}

} // namespace kernlathe::layer

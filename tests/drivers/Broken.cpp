// A simulated driver that fails as soon as a loader asks it for its platforms.

#include <unistd.h>

#include <csignal>
#include <cstdlib>

extern "C" void* clGetExtensionFunctionAddress(const char* /*name*/)
{
    while (std::getenv("BROKEN_DRIVER_HANGS"))
        ::pause();
    std::raise(SIGSEGV);
    return nullptr;
}

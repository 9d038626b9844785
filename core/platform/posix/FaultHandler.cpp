#include "core/platform/CrashNote.h"

#include <unistd.h>

#include <csignal>

namespace kernlathe {
namespace {

std::atomic_flag noting;

void onFault(int signal, siginfo_t* info, void* /*context*/)
{
    // Other threads of the same kernel wait for the first to finish its line and end the process.
    while (noting.test_and_set())
        ::pause();
    noteFaultAt(reinterpret_cast<uintptr_t>(info->si_addr));
    std::signal(signal, SIG_DFL);
    std::raise(signal);
}

} // namespace

void installCrashNote()
{
    struct sigaction action{};
    action.sa_sigaction = onFault;
    action.sa_flags = SA_SIGINFO;
    ::sigaction(SIGSEGV, &action, nullptr);
}

} // namespace kernlathe

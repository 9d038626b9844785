#include "app/layer/Process.h"

namespace kernlathe::layer {
namespace {

Process* current = nullptr;

bool makeProcess()
{
    // A forked child may have lost the variable.
    static const std::string* path = nullptr;
    if (const char* named = std::getenv(spool::folderVariable); named && !path)
        path = new std::string(named);
    if (!path)
        return false;
    try {
        current = new Process(*path);
        return true;
    } catch (const std::exception&) {
        return false;
    }
}

} // namespace

Process::Process(const std::string& path)
    : settings(spool::decoded<spool::Settings>(contentsOf(path + "/settings").value())), folder(path)
{
}

bool Process::start()
{
    if (!current && makeProcess())
        callInForkedChild([] { makeProcess(); });
    return current != nullptr;
}

Process& Process::get()
{
    return *current;
}

} // namespace kernlathe::layer

#include "app/layer/Process.h"

namespace kernlathe::layer {
namespace {

Process* current = nullptr;

bool makeProcess()
{
    static const auto* const path = new std::string(std::getenv(spool::folderVariable));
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
    if (!current && std::getenv(spool::folderVariable) && makeProcess())
        callInForkedChild([] { makeProcess(); });
    return current != nullptr;
}

Process& Process::get()
{
    return *current;
}

} // namespace kernlathe::layer

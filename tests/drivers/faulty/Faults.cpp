#include "tests/drivers/faulty/Faults.h"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <sstream>
#include <thread>

namespace layer {

std::string setting(const std::string& key)
{
    const char* all = std::getenv("FAULTS");
    std::istringstream entries(all ? all : "");
    const std::string start = key + "=";
    std::string value;
    for (std::string entry; std::getline(entries, entry, ';');)
        value = entry.starts_with(start) ? entry.substr(key.size() + 1) : value;
    return value;
}

uint64_t number(const std::string& key, uint64_t otherwise)
{
    return setting(key).empty() ? otherwise : std::stoull(setting(key));
}

void trace(const char* line)
{
    if (const std::string path = setting("trace"); !path.empty())
        std::ofstream(path, std::ios::app) << line << '\n';
}

uint64_t timesTraced(const std::string& line)
{
    std::ifstream file(setting("trace"));
    return static_cast<uint64_t>(std::count(std::istream_iterator<std::string>(file), {}, line));
}

void hang()
{
    trace("hang");
    while (true)
        std::this_thread::sleep_for(std::chrono::seconds(1));
}

bool isOld()
{
    return setting("old") == "1";
}

Counts& counts()
{
    static Counts all;
    return all;
}

void intercept(cl_icd_dispatch& calls)
{
    changeIdentity(calls);
    limitMemory(calls);
    limitImages(calls);
    limitPrograms(calls);
    if (isOld())
        refuseNewerCalls(calls);
}

} // namespace layer

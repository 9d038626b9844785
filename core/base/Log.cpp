#include "core/base/Log.h"

#include "core/base/Limits.h"
#include "core/base/Refuse.h"

#include <spdlog/sinks/dist_sink.h>
#include <spdlog/sinks/rotating_file_sink.h>

#include <atomic>

namespace kernlathe {
namespace {

const std::shared_ptr<spdlog::sinks::dist_sink_mt>& allSinks()
{
    static const auto sinks = std::make_shared<spdlog::sinks::dist_sink_mt>();
    return sinks;
}

} // namespace

spdlog::logger& log()
{
    static spdlog::logger logger = [] {
        spdlog::logger made("kernlathe", allSinks());
        made.flush_on(spdlog::level::info);
        // spdlog would print each failure to standard error. The other sinks hear of the first.
        made.set_error_handler([](const std::string& failure) {
            if (static std::atomic_flag isSaid; !isSaid.test_and_set())
                log().warn("The log file is incomplete: {}", failure);
        });
        return made;
    }();
    return logger;
}

void addLogSink(const spdlog::sink_ptr& sink)
{
    allSinks()->add_sink(sink);
}

void removeLogSink(const spdlog::sink_ptr& sink)
{
    allSinks()->remove_sink(sink);
}

void logToFile(const std::string& path)
{
    try {
        addLogSink(std::make_shared<spdlog::sinks::rotating_file_sink_mt>(path, limits::MiB, 3));
    } catch (const spdlog::spdlog_ex& failure) {
        refuse({}, "no log file is kept: {}.", failure.what());
    }
}

} // namespace kernlathe

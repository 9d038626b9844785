#include "core/tasks/batch/ShardReports.h"

#include "core/base/Refuse.h"

#include <nlohmann/json.hpp>

namespace kernlathe {
namespace {

template <typename Enum>
Enum enumeratorNamed(const std::string& name, Enum last, std::string_view (*spell)(Enum))
{
    for (int i = 0; i < static_cast<int>(last); ++i) {
        if (spell(static_cast<Enum>(i)) == name)
            return static_cast<Enum>(i);
    }
    return last;
}

Status statusIn(const Json& json)
{
    return enumeratorNamed(json.at("status"), Status::Cancelled, statusName);
}

void addShard(const Json& shard, BatchResult& whole)
{
    Report& report = whole.report;
    report.status = std::max(report.status, statusIn(shard));
    for (const Json& each : shard.at("diagnostics"))
        merge(report.diagnostics, {{{each.at("file"), each.at("line"), each.at("column")},
                                    enumeratorNamed(each.at("severity"), Severity::Error, severityName),
                                    each.at("message")}});
    // A shard that refused its flags has no more than that.
    if (!shard.contains("done"))
        return;
    whole.done += shard.at("done").get<uint64_t>();
    whole.resumed += shard.at("resumed").get<uint64_t>();
    report.printed += shard.at("printed").get<std::string>().substr(0, limits::printedBytes - report.printed.size());
    for (const Json& each : shard.at("failed"))
        whole.failures.push_back({each.at("file"), statusIn(each), each.at("message")});
    for (const Json& each : shard.at("devices"))
        whole.shares.push_back({each.at("device"), "", each.at("done")});
    for (const Json& each : shard.at("workarounds")) {
        for (const Workaround workaround : allWorkarounds()) {
            if (idOf(workaround) == each.at("id").get<std::string>())
                report.use(workaround, each.at("reason"));
        }
    }
    if (report.device.empty())
        report.device = shard.at("device");
}

} // namespace

bool addShardReport(std::string_view text, BatchResult& whole)
{
    try {
        BatchResult sum = whole;
        addShard(Json::parse(text), sum);
        whole = std::move(sum);
        return true;
    } catch (const Json::exception&) {
        return false;
    }
}

} // namespace kernlathe

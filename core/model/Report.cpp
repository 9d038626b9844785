#include "core/model/Report.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernlathe {

void Report::use(Workaround workaround, const std::string& reason)
{
    if (std::ranges::count(workarounds, workaround, &WorkaroundUse::which) == 0)
        workarounds.push_back({workaround, reason});
}

std::string toString(const Progress& progress)
{
    switch (progress.phase) {
    case Progress::Phase::Building: return "building the program";
    case Progress::Phase::Allocating: return fmt::format("allocating '{}'", progress.subject);
    case Progress::Phase::Uploading: return fmt::format("uploading '{}'", progress.subject);
    case Progress::Phase::Running: return fmt::format("running kernel '{}'", progress.subject);
    case Progress::Phase::Downloading: return fmt::format("downloading '{}'", progress.subject);
    default: return progress.subject.empty() ? "starting" : fmt::format("probing the driver ({})", progress.subject);
    }
}

} // namespace kernlathe

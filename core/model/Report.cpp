#include "core/model/Report.h"

#include <fmt/core.h>

namespace kernlathe {

std::string toString(const Progress& progress)
{
    switch (progress.phase) {
    case Progress::Phase::Building: return "building the program";
    case Progress::Phase::Uploading: return fmt::format("uploading '{}'", progress.subject);
    case Progress::Phase::Running: return fmt::format("running kernel '{}'", progress.subject);
    case Progress::Phase::Downloading: return fmt::format("downloading '{}'", progress.subject);
    default: return "starting";
    }
}

} // namespace kernlathe

#include "core/supervision/SpareCache.h"

#include "core/base/Files.h"
#include "core/model/Report.h"
#include "core/platform/System.h"

#include <fmt/core.h>

#include <filesystem>

namespace kernlathe {

SpareCache::SpareCache(std::string_view fault)
    : m_warning{
          {},
          Severity::Warning,
          fmt::format("PoCL's cache '{}' {}, so a temporary one is used and builds are slow. Delete that folder, make "
                      "room for it, or name another in POCL_CACHE_DIR.",
                      poclCacheFolder(), fault)}
{
    Report ignored; // Without the folder, PoCL fails as it did before.
    reporting(ignored, [&] { m_folder = makeTemporaryFolder(); });
}

SpareCache::~SpareCache()
{
    std::error_code ignored;
    std::filesystem::remove_all(m_folder, ignored);
}

std::string SpareCache::setting() const
{
    return "POCL_CACHE_DIR=" + m_folder;
}

bool isPocl(const std::string& library)
{
    return std::filesystem::path(library).filename().string().starts_with("libpocl");
}

std::string poclCacheFolder()
{
    const char* named = std::getenv("POCL_CACHE_DIR");
    return named && *named != '\0' ? named : pathFrom(folderOf(cacheFolder()), "pocl/kcache");
}

} // namespace kernlathe

#include "core/runner/connection/SpareCache.h"

#include "core/base/Files.h"
#include "core/platform/System.h"

#include <QFile>
#include <QTemporaryDir>

#include <fmt/core.h>

#include <filesystem>

namespace kernlathe {

SpareCache::SpareCache(std::string_view fault)
    : m_folder(std::make_unique<QTemporaryDir>()),
      m_warning{
          {},
          Severity::Warning,
          fmt::format("PoCL's cache '{}' {}, so a temporary one is used and builds are slow. Delete that folder, make "
                      "room for it, or name another in POCL_CACHE_DIR.",
                      poclCacheFolder(), fault)}
{
}

SpareCache::~SpareCache() = default;

std::string SpareCache::setting() const
{
    return "POCL_CACHE_DIR=" + QFile::encodeName(m_folder->path()).toStdString();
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

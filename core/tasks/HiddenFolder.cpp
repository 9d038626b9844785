#include "core/tasks/HiddenFolder.h"

#include "core/base/FileWriter.h"
#include "core/base/Files.h"

#include <fmt/core.h>

#include <filesystem>
#include <random>

namespace kernlathe {

HiddenFolder::HiddenFolder(const std::string& parent) : m_parent(parent)
{
    std::error_code problem;
    std::filesystem::create_directories(parent, problem);
    while (!problem && m_path.empty()) {
        const std::string path = fmt::format("{}/.kernlathe-{:08x}", canonicalPath(parent), std::random_device()());
        m_path = std::filesystem::create_directory(path, problem) ? path : "";
    }
    if (problem)
        throw WriteError(parent, problem);
    std::filesystem::permissions(m_path, std::filesystem::perms::owner_all, problem);
}

HiddenFolder::~HiddenFolder()
{
    if (std::error_code ignored; !m_path.empty())
        std::filesystem::remove_all(m_path, ignored);
}

std::string HiddenFolder::keepAs(const std::string& name)
{
    std::error_code problem;
    std::string path = pathFrom(m_parent, name);
    for (int number = 2; !std::filesystem::create_directory(path, problem); ++number) {
        if (problem && problem != std::errc::file_exists)
            throw WriteError(path, problem);
        path = pathFrom(m_parent, fmt::format("{}-{}", name, number));
    }
    std::filesystem::permissions(m_path, std::filesystem::status(path, problem).permissions(), problem);
    std::filesystem::rename(m_path, path, problem);
    if (problem)
        throw WriteError(path, problem);
    m_path.clear();
    return path;
}

} // namespace kernlathe

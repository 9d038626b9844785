#pragma once

#include <string>

namespace kernlathe {

/// A new folder that only its owner may read. It is removed with all that it holds, unless it is kept.
class HiddenFolder {
public:
    /// Throws an Error if the folder cannot be made. `parent` is made too, if it is missing.
    explicit HiddenFolder(const std::string& parent);
    ~HiddenFolder();
    HiddenFolder(const HiddenFolder&) = delete;
    HiddenFolder& operator=(const HiddenFolder&) = delete;

    /// Absolute.
    const std::string& path() const { return m_path; }
    std::string pathOf(std::string_view name) const { return m_path + "/" + std::string(name); }

    /// Gives it that name in its parent, with a number after it if the name is taken. Returns its new path.
    std::string keepAs(const std::string& name);

private:
    std::string m_parent;
    std::string m_path;
};

} // namespace kernlathe

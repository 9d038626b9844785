#pragma once

#include <map>
#include <string>

namespace kernlathe {

/// Equal for all paths that lead to one file, through links of both kinds, `..` or other mounts, even if that file
/// does not exist yet.
std::string fileIdentity(const std::string& path);

/// Sees to it that no file that a command writes is one that it reads, or one that it also writes for another purpose.
class OutputCheck {
public:
    /// `role` is what the file is to the user: "the project file". An input that holds `data` may be replaced by the
    /// new contents of that same data.
    void addInput(const std::string& path, const std::string& role, const std::string& data = "");

    /// Throws an Error if it is an input or an earlier output.
    void addOutput(const std::string& path, const std::string& data = "");

private:
    struct Input {
        std::string path;
        std::string role;
        std::string data;
    };

    std::multimap<std::string, Input> m_inputs;
    std::map<std::string, std::string> m_outputs;
};

} // namespace kernlathe

#pragma once

#include "core/tasks/Task.h"
#include "core/tasks/capture/CapturedLaunch.h"

namespace kernlathe {

/// Writes captured programs into a project's folder, with all that they include.
class CapturedSources {
public:
    struct Written {
        Value table; ///< For [program].
        std::shared_ptr<const Program> program;
    };

    CapturedSources(std::string folder, const TaskContext& context) : m_folder(std::move(folder)), m_context(context) {}

    /// The files are named after `name`, which is an identifier. The device, if there is one, gives its macros. Throws
    /// an Error if the program cannot be read again from those files.
    Written add(const spool::Program& program, const std::string& name, const std::optional<Device>& device);

private:
    Sources writeUnits(const spool::Program& program, const std::string& name);
    std::vector<std::string> writeIncludes(const spool::Program& program, const Sources& sources,
                                           const std::string& name, const std::optional<Device>& device);
    std::shared_ptr<const Program> read(Sources& sources, const std::optional<Device>& device) const;
    /// Programs that have the same text share its file. Returns its path.
    std::string writeText(const std::string& name, const std::string& ending, const std::string& text,
                          const spool::Program& program);

    std::string m_folder;
    const TaskContext& m_context;
    std::map<std::string, std::string> m_paths; ///< By text.
};

/// The value of a program's `captured`, by which --replace finds it again.
struct CapturedIds {
    uint64_t source = 0;
    uint64_t options = 0;

    std::string text() const;
    /// Throws an Error if that is no such value.
    static CapturedIds from(const Value& value);
};

} // namespace kernlathe

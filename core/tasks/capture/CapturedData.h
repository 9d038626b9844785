#pragma once

#include "core/model/Program.h"
#include "core/model/Shape.h"
#include "core/tasks/capture/CapturedLaunch.h"
#include "core/toml/Value.h"

#include <set>

namespace kernlathe {

/// The [data] and [expect] of a captured project, and their files. It follows each memory from launch to launch.
class CapturedData {
public:
    CapturedData(std::string folder, Value& root) : m_folder(std::move(folder)), m_root(root) {}

    /// Call it for every argument that is memory, of every launch, before the other functions. `isKnownType` says
    /// whether the project can name the parameter's type.
    void noteUse(const spool::Launch& launch, const spool::Argument& argument, const Parameter& parameter,
                 bool isKnownType);

    Value argumentFor(const spool::Launch& launch, const spool::Argument& argument) const;

    /// Takes the contents from before and after the launch. Returns the `set` of a step for all that the program has
    /// changed since the launch before; it may be empty.
    Value follow(const CapturedLaunch& captured);

    /// Expects the last contents of all that was written.
    void addExpectations();

private:
    struct Followed {
        std::string name;
        Shape shape;
        std::optional<bool> normalized;
        bool isWritten = false;
        MemoryPtr contents; ///< The latest that is known.
        bool isStarted = false;
        bool isChanged = false;
    };

    std::string freshName(const std::string& wanted);
    void addTable(const std::string& name, const Followed& like, const MemoryPtr& contents);
    std::string writeContents(const std::string& stem, const Array& array) const;
    bool addElementWrites(const Followed& data, const Memory& now, Value& writes) const;

    std::string m_folder;
    Value& m_root;
    std::map<uint64_t, Followed> m_followed;
    std::vector<uint64_t> m_order;
    std::set<std::string> m_names; ///< In lower case, since some file systems ignore it.
};

} // namespace kernlathe

#pragma once

#include "core/formats/CallerArray.h"
#include "core/formats/DataFile.h"
#include "core/formats/Relay.h"
#include "core/project/plan/Pack.h"

#include <map>
#include <set>

namespace kernlathe {

/// All that decides some data's contents. Equal rules give equal bytes.
struct ContentsRule {
    enum class Kind : uint8_t { File, Values, Formula, Random, Caller };

    Kind kind = Kind::Formula;
    Shape shape; ///< For a file, what was asked for: the element may be Opaque, and the extent empty.
    std::string file;
    std::string stamp;
    Packed packed;   ///< Values: all elements. Formula: one. Random: the least of each number.
    Packed greatest; ///< Random only.
    uint64_t seed = 0;
    bool expectsRounding = false;             ///< File only; see ReadRequest.
    std::shared_ptr<const CallerArray> array; ///< Caller only.

    bool operator==(const ContentsRule&) const = default;
};

/// From the one of `values`, `fill`, `formula` and `random` that the table has; nothing if it has none.
/// `names` are those of a formula.
std::optional<ContentsRule> contentsRuleOf(const Value& table, const Shape& shape, const Names& names);

/// Keeps contents and result memory from run to run, so that what did not change is not made, pinned or uploaded again.
class DataCache {
public:
    struct Entry {
        ContentsRule rule;
        Array array;
        Warnings warnings;
        uint64_t revision = 0;
    };

    explicit DataCache(Allocator allocate) : m_allocate(std::move(allocate)) {}

    const Entry& contents(const std::string& key, const ContentsRule& rule, const std::stop_token& stop,
                          Relay* relay = nullptr);
    /// Memory of that size, with any contents. It is that of the last call, unless someone still holds it.
    MemoryPtr result(const std::string& key, uint64_t size);

    /// Lets go of all that has not been asked for since the last call.
    void dropUnused();

private:
    Allocator m_allocate;
    std::map<std::string, Entry> m_contents;
    std::map<std::string, MemoryPtr> m_results;
    std::set<std::string> m_used;
};

} // namespace kernlathe

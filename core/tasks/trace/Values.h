#pragma once

#include "core/tasks/trace/Events.h"

namespace kernlathe {

/// A number, an array for a vector or an array, an object for a struct, or "nan", "inf" or "-inf". A number is null if
/// its bytes are missing, or are not among those that `isKnown` has.
Json valueAsJson(const Type& type, std::span<const std::byte> bytes, uint64_t offset = 0,
                 const std::vector<bool>* isKnown = nullptr);

/// "0.5", "(1, 2, ?)", "{mass = 2, at = (0, 0)}". It ends with "…" after about that many characters.
std::string toText(const Json& value, size_t longest = 200);

/// What the private variables hold, as far as the changes so far tell. There is no recursion, so each exists once.
class VariableValues {
public:
    explicit VariableValues(const Instrumented& program) : m_program(&program) {}

    void apply(const Change& change);
    /// The name and the value to show for a change that has just been applied. Of an array, that is the element.
    std::pair<std::string, Json> describe(const Change& change) const;
    Json valueOf(size_t variable) const;

private:
    struct Contents {
        std::vector<std::byte> bytes;
        std::vector<bool> isKnown;
        std::string pointer;
    };

    const Instrumented* m_program;
    std::map<size_t, Contents> m_contents;
};

/// All that an event did, in one line: "x = 3, dst[7] = 0.5, read src[7] = 1".
std::string summaryOf(const Event& event, size_t longest = 200);

} // namespace kernlathe

#include "core/platform/Spawning.h"

#include "core/base/Text.h"

#include <unistd.h>

#include <algorithm>

namespace kernlathe {

std::vector<std::string> environmentWith(const std::vector<std::string>& changes)
{
    std::vector<std::string> entries = changes;
    const auto isRemoval = [](const std::string& change) { return change.find('=') == npos; };
    std::erase_if(entries, isRemoval);
    for (char** each = environ; *each; ++each) {
        const std::string_view entry(*each);
        const std::string_view name = entry.substr(0, entry.find('=') + 1);
        const auto takesAway = [&](const std::string& change) {
            return isRemoval(change) ? name.starts_with(change) : change.starts_with(name);
        };
        if (std::ranges::none_of(changes, takesAway))
            entries.emplace_back(entry);
    }
    return entries;
}

std::vector<char*> nullTerminated(std::vector<std::string>& words)
{
    std::vector<char*> pointers;
    pointers.reserve(words.size() + 1);
    for (std::string& word : words)
        pointers.push_back(word.data());
    pointers.push_back(nullptr);
    return pointers;
}

} // namespace kernlathe

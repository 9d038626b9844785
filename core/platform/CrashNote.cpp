#include "core/platform/CrashNote.h"

#include "core/base/Text.h"
#include "core/platform/SharedMemory.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <string>
#include <vector>

namespace kernlathe {
namespace {

struct Watched {
    std::string name;
    uintptr_t begin = 0;
    uintptr_t end = 0;
};

// A signal handler can reach nothing but globals.
std::vector<Watched> watched;

void say(std::string_view text)
{
    if (::write(STDERR_FILENO, text.data(), text.size()) < 0)
        return;
}

void say(uint64_t number)
{
    std::array<char, 24> digits{};
    say({digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr});
}

void explain(const Watched& data, uintptr_t address)
{
    say("\n");
    say(crashNotePrefix);
    if (address >= data.begin && address < data.end) {
        say("The kernel wrote to '");
        say(data.name);
        say("', which counts as read-only. Give it access = \"read-write\".\n");
        return;
    }
    say("The kernel reached ");
    const uintptr_t distance = address < data.begin ? data.begin - address : address - data.end + 1;
    say(distance);
    say(distance == 1 ? " byte" : " bytes");
    say(address < data.begin ? " before the start of '" : " past the end of '");
    say(data.name);
    say("'. Check its indices against the global size.\n");
}

bool namesAFailure(std::string_view line)
{
    const std::string lower = lowered(line);
    return std::ranges::any_of(split("error|assert|fatal|panic|terminate|what()|cannot|undefined|unsupported", "|"),
                               [&](std::string_view word) { return lower.find(word) != npos; });
}

} // namespace

std::string crashOutputIn(std::string_view errors)
{
    constexpr size_t mostLines = 4;
    constexpr size_t lookBack = 100;
    std::vector<std::string> lines;
    while (!errors.empty()) {
        const std::string_view line = trimmed(takeLine(errors));
        if (line.starts_with(crashNotePrefix))
            return std::string(line.substr(crashNotePrefix.size()));
        // LLVM's stack frames start with their number.
        if (!line.empty() && !line.starts_with('#') && (lines.empty() || lines.back() != line))
            lines.emplace_back(line.substr(0, 300));
    }
    // The first complaint near the end is usually the cause, and the lines after it give its details.
    const auto last = [&](size_t count) {
        return lines.end() - static_cast<std::ptrdiff_t>(std::min(count, lines.size()));
    };
    const auto first = std::min(std::find_if(last(lookBack), lines.end(), namesAFailure), last(mostLines));
    std::vector<std::string> shown(first, lines.end());
    if (shown.size() > mostLines)
        shown.erase(shown.begin() + mostLines - 1, shown.end() - 1);
    if (shown.empty())
        return "";
    return "Its last output: " + joined(shown, " | ") + (shown.back().ends_with('.') ? "" : ".");
}

void noteFaultAt(uintptr_t address)
{
    for (const Watched& data : watched) {
        if (address >= data.begin - SharedMemory::guardBytes && address < data.end + SharedMemory::guardBytes) {
            explain(data, address);
            break;
        }
    }
}

void watchMemory(std::string_view name, const Memory& memory)
{
    const auto begin = reinterpret_cast<uintptr_t>(memory.data());
    watched.push_back({std::string(name), begin, begin + memory.size()});
}

void forgetWatchedMemory()
{
    watched.clear();
}

} // namespace kernlathe

#include "core/language/optimise/Listing.h"

#include "core/base/Text.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernlathe::optimise {
namespace {

/// In turns: plain lines, the head of a full loop, and its body.
std::vector<Listing> sectionsOf(Listing item)
{
    std::vector<Listing> sections(1);
    for (Line& line : item) {
        const bool isInLoop = sections.size() % 3 == 0;
        if (line.depth == 0 && (isInLoop || line.opensFullLoop)) {
            if (!isInLoop)
                sections.push_back({std::move(line)});
            sections.emplace_back();
        } else {
            sections.back().push_back(std::move(line));
        }
    }
    return sections;
}

bool haveSameLoops(const std::vector<Listing>& one, const std::vector<Listing>& other)
{
    for (size_t head = 1; one.size() == other.size() && head < one.size(); head += 3) {
        if (one[head][0].text != other[head][0].text)
            return false;
    }
    return one.size() == other.size();
}

} // namespace

void add(Listing& listing, Listing lines, int deeper)
{
    for (Line& line : lines) {
        line.depth += deeper;
        listing.push_back(std::move(line));
    }
}

Listing interleaved(std::vector<Listing> items)
{
    std::vector<std::vector<Listing>> sections;
    std::ranges::transform(items, std::back_inserter(sections), sectionsOf);
    Listing all;
    if (!std::ranges::all_of(sections, [&](const auto& each) { return haveSameLoops(each, sections[0]); })) {
        for (Listing& item : items)
            add(all, std::move(item));
        return all;
    }
    for (size_t i = 0; i < sections.at(0).size(); ++i) {
        for (size_t item = 0; item < (i % 3 == 1 ? 1 : sections.size()); ++item)
            add(all, std::move(sections[item][i]));
        if (i % 3 == 2)
            all.push_back({"}"});
    }
    return all;
}

std::set<std::string> wordsOf(std::string_view text)
{
    std::set<std::string> words;
    for (auto at = text.begin(); (at = std::find_if(at, text.end(), isWordCharacter)) != text.end();) {
        const auto end = std::find_if_not(at, text.end(), isWordCharacter);
        words.emplace(at, end);
        at = end;
    }
    return words;
}

std::string textOf(const Listing& listing, int depth)
{
    std::map<std::string, std::vector<const Line*>> waiting;
    for (const Line& line : listing)
        waiting[line.variable].push_back(&line);
    for (std::vector<std::string> read{""}; !read.empty();) {
        const auto lines = waiting.extract(read.back());
        read.pop_back();
        for (size_t i = 0; lines && i < lines.mapped().size(); ++i)
            std::ranges::copy(wordsOf(lines.mapped()[i]->text), std::back_inserter(read));
    }
    std::string text;
    for (const Line& line : listing) {
        if (!waiting.contains(line.variable))
            text += std::string(4 * static_cast<size_t>(depth + line.depth), ' ') + line.text + '\n';
    }
    return text;
}

std::string Names::fresh(const std::string& stem)
{
    while (true) {
        std::string name = fmt::format("{}_{}", stem, ++m_counts[stem]);
        if (m_context.Idents.find(name) == m_context.Idents.end())
            return name;
    }
}

} // namespace kernlathe::optimise

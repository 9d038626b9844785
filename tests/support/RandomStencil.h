#pragma once

#include "core/model/Recipe.h"

#include <random>

namespace kernlathe::test {

/// A seeded kernel `k` such as a newcomer writes, with its project. Each work-item writes its own elements of `dst`,
/// from neighbours that it reaches through clamps, tests, remainders, tables, loops and functions.
class RandomStencil {
public:
    explicit RandomStencil(unsigned seed);

    const std::string& source() const { return m_source; }
    /// What follows `[program] sources`.
    const std::string& project() const { return m_project; }

    /// Each rewrite is on or off by chance. The tiles may be too large for the range.
    Recipe recipe();

private:
    unsigned below(unsigned count) { return static_cast<unsigned>(m_chance() % count); }
    std::string oneOf(const std::vector<std::string>& texts)
    {
        return texts.at(below(static_cast<unsigned>(texts.size())));
    }
    std::string step();
    std::string coordinate(const std::string& id, const std::string& size);
    std::string load();
    std::string value(int depth);
    std::string condition(int depth);
    std::string statement(int depth, bool isInLoop);
    std::string ending();

    std::mt19937 m_chance;
    bool m_hasDepth = false;
    unsigned m_channels = 1;
    std::vector<std::string> m_counters;
    std::string m_source;
    std::string m_project;
};

} // namespace kernlathe::test

#pragma once

#include <clang/AST/ASTContext.h>

#include <map>
#include <set>

namespace kernlathe::optimise {

/// A statement of the new code, or the start or the end of a block.
struct Line {
    std::string text;
    int depth = 0;
    std::string variable;       ///< All that the line does is to declare or to set this one.
    bool opensFullLoop = false; ///< Every work-item makes all rounds of this loop.
};

using Listing = std::vector<Line>;

/// Appends the lines, so many levels deeper.
void add(Listing& listing, Listing lines, int deeper = 0);

/// One listing for work-items that are independent of each other. If all have the same full loops, they share those,
/// so that what one loads in a round serves the others too.
Listing interleaved(std::vector<Listing> items);

/// Leaves out the variables that nothing reads.
std::string textOf(const Listing& listing, int depth);

/// The words of some code.
std::set<std::string> wordsOf(std::string_view text);

/// Makes names that the source does not have.
class Names {
public:
    explicit Names(const clang::ASTContext& context) : m_context(context) {}

    /// "sum_1", "sum_2" and so on.
    std::string fresh(const std::string& stem);

private:
    const clang::ASTContext& m_context;
    std::map<std::string, int> m_counts;
};

} // namespace kernlathe::optimise

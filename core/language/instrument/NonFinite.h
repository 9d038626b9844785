#pragma once

#include "core/language/instrument/FunctionEdits.h"

namespace kernlathe {

/// Has the program report where finite operands give a NaN or an infinity. A chain of operators is tested as a whole,
/// since a test between two of them would keep the compiler from fusing them, and so change the result.
class NonFiniteTests {
public:
    explicit NonFiniteTests(FunctionEdits& edits) : m_edits(edits) {}

    void add(const clang::Stmt& statement);

private:
    /// Returns false if an operand is a constant that is not finite.
    bool findOperands(const clang::Expr& part, std::vector<const clang::Expr*>& operands);
    void test(const clang::Expr& result, const std::vector<const clang::Expr*>& operands, std::string areFinite);

    FunctionEdits& m_edits;
    std::set<const clang::Expr*> m_inChains;
};

} // namespace kernlathe

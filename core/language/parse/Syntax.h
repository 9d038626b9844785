#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/Expr.h>
#include <clang/AST/RecordLayout.h>

#include <optional>

namespace kernlathe {

/// The functions that the source defines, in order.
std::vector<const clang::FunctionDecl*> functionsOf(const clang::ASTContext& context);

/// What a function does when it runs: not the operands of sizeof, nor constant expressions.
class Body {
public:
    explicit Body(const clang::Stmt* root) { add(root, Parts::Running); }

    /// Each comes after all that it contains.
    const std::vector<const clang::Stmt*>& statements() const { return m_statements; }
    const clang::Stmt* parentOf(const clang::Stmt* child) const { return m_parents.lookup(child); }

    /// Whether all that is done with the variable named here is to read it, or a part of it.
    bool isOnlyRead(const clang::Stmt* use) const;
    /// Whether it stands within an if, a switch or a ?:.
    bool isConditional(const clang::Stmt* statement) const;

protected:
    enum class Parts : uint8_t { Running, All };

    /// Appends the statements under another root.
    void add(const clang::Stmt* root, Parts parts);

private:
    std::vector<const clang::Stmt*> m_statements;
    llvm::DenseMap<const clang::Stmt*, const clang::Stmt*> m_parents;
};

/// The variable that the expression is just the name of, or null.
const clang::ValueDecl* namedBy(const clang::Expr* expression);

/// Empty unless the statement calls a function that the source does not define.
std::string builtInCalledBy(const clang::Stmt* statement);

/// The values that an integer expression can have.
struct Bounds {
    __int128 low = 0;
    __int128 high = 0;

    bool within(const Bounds& other) const { return low >= other.low && high <= other.high; }
    __int128 count() const { return high - low + 1; }
    /// The values of either.
    Bounds join(const Bounds& other) const { return {std::min(low, other.low), std::max(high, other.high)}; }
    /// The values of both. If there are none, no work-item has such a value, and any bounds will do.
    Bounds meet(const Bounds& other) const
    {
        const Bounds both{std::max(low, other.low), std::min(high, other.high)};
        return both.low <= both.high ? both : other;
    }
};

Bounds boundsOfType(clang::QualType integer, const clang::ASTContext& context);
Bounds boundsOf(const clang::Expr& integer, const clang::ASTContext& context);

/// Whether the +, - or * of integers certainly stays within its type.
bool cannotOverflow(const clang::BinaryOperator& operation, const clang::ASTContext& context);

/// Unset unless it is a constant integer of at most 64 bits.
std::optional<__int128> constantOf(const clang::Expr& expression, const clang::ASTContext& context);

/// "__global", "__private" and so on, with "volatile" where the type has it.
std::string qualifiersOf(clang::QualType type);

/// What the struct or union is called at file scope; empty if it has no name there.
std::string nameAtFileScope(clang::QualType record);

/// "__global struct Body" gives "global_struct_Body".
std::string asIdentifier(std::string_view text);

/// The type itself, unless it is a vector.
clang::QualType laneTypeOf(clang::QualType type);

} // namespace kernlathe

#pragma once

#include "core/language/optimise/Affine.h"

#include <cmath>
#include <set>

namespace kernlathe::optimise {

/// What is known of a number or a pointer.
struct Known {
    static constexpr int ownMemory = -1; ///< Private or local memory, a table of the program, or null.
    static constexpr int anyMemory = -2;

    /// Of an integer, its value. Of a pointer into an argument's data, its offset in bytes.
    std::optional<Affine> exact;
    Bounds bounds{-(Wide{1} << 100), Wide{1} << 100};
    uint64_t arguments = 0;      ///< A bit for each integer argument whose value went into those two.
    int memory = anyMemory;      ///< The parameter whose data a pointer points into, or one of the two above.
    double magnitude = HUGE_VAL; ///< If it is finite, a float is no NaN and at most so large.

    static Known of(Wide constant) { return {Affine{constant}, {constant, constant}}; }
    std::optional<Wide> constant() const
    {
        return exact && exact->isConstant() ? std::optional(exact->constant) : std::nullopt;
    }
};

/// How tightly an expression binds, as C ranks its operators.
enum class Rank : uint8_t {
    Postfix,
    Prefix,
    Product,
    Sum,
    Shift,
    Relation,
    Equality,
    BitAnd,
    BitXor,
    BitOr,
    And,
    Or,
    Choice
};

/// An expression of the new code. It has no side effects, and exactly the type of the one that it stands for.
struct Value {
    std::string text;
    Rank rank = Rank::Postfix;
    Known known;

    /// In brackets, unless it binds at least as tightly as that.
    std::string as(Rank loosest) const { return rank <= loosest ? text : "(" + text + ")"; }
};

/// A read or a write of an argument's data.
struct MemoryAccess {
    size_t parameter = 0;
    Known offset;
    Box box;
    Wide size = 0;
    std::string type; ///< Empty unless it is a number or a vector that a variable could stand for.
    std::string text;
    bool isWrite = false;
    bool isCertain = false; ///< Every work-item makes it.
    clang::SourceLocation location;
};

/// What is known at one point of a kernel.
struct State {
    bool isReachable = true;
    std::map<const clang::VarDecl*, Known> variables;
    Box box;
    std::set<std::pair<size_t, Affine>> written; ///< The elements that have been stored on all paths.
};

/// What holds whichever of the two does.
State either(const State& one, const State& other, const Unknowns& unknowns);
Known either(const Known& one, const Known& other);

} // namespace kernlathe::optimise

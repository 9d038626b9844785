#pragma once

#include "core/model/Number.h"

#include <span>
#include <string>
#include <vector>

namespace kernlathe {

/// The indices of the variables that a Formula is evaluated with.
namespace variable {
constexpr size_t index = 0;
constexpr size_t x = 1;
constexpr size_t y = 2;
constexpr size_t z = 3;
constexpr size_t iteration = 4;
constexpr size_t chunkStart = 5;
constexpr size_t chunkLength = 6;
constexpr size_t firstNamedStep = 7; ///< The iterations of the named steps around a place, outermost first.
constexpr size_t namedSteps = 8;
constexpr size_t firstUntilRead = firstNamedStep + namedSteps; ///< The elements that `until` reads follow.
} // namespace variable

/// An expression whose names have been resolved: arithmetic with C's rules on constants and numbered variables.
/// Signed overflow and division by zero are errors; unsigned arithmetic wraps.
class Formula {
public:
    // clang-format off
    enum class Op : uint8_t {
        Constant, Variable,
        Negate, Not, Complement, Abs, Floor, Ceil, Sqrt, Exp, Log, Sin, Cos,
        Add, Subtract, Multiply, Divide, Remainder, ShiftLeft, ShiftRight, BitAnd, BitOr, BitXor,
        Less, LessEqual, Greater, GreaterEqual, Equal, NotEqual, And, Or, Min, Max, Pow, CeilDiv, RoundUp,
        Select
    };
    // clang-format on

    Formula() = default;
    static Formula constant(Number value);
    static Formula ofSize(uint64_t size) { return constant(Number::ofSize(size)); }
    static Formula ofVariable(size_t place, Number::Kind kind = Number::Kind::Signed);
    /// Folds what is constant. Throws an Error if the operands do not suit the operation, or past the limits.
    static Formula apply(Op op, std::vector<Formula> operands);
    static size_t arityOf(Op op);

    /// Throws an Error, without a place, where C's result would be undefined.
    Number evaluate(std::span<const Number> variables = {}) const;

    bool uses(size_t place) const;
    bool usesVariables() const;

    Op op() const { return m_op; }
    /// Its kind is that of the result. Its bits are a Constant's value, or a Variable's index.
    Number payload() const { return m_payload; }
    const std::vector<Formula>& operands() const { return m_operands; }

    bool operator==(const Formula&) const = default;

private:
    Number operand(size_t which, std::span<const Number> variables) const;

    Op m_op = Op::Constant;
    Number m_payload;
    int m_depth = 0; ///< Of operations.
    int m_terms = 1; ///< Numbers and names.
    std::vector<Formula> m_operands;
};

/// The value as a count of at least `least`. Otherwise throws an Error that starts with `what`.
uint64_t evaluateCount(const Formula& formula, std::span<const Number> variables, std::string_view what,
                       uint64_t least);

/// A number within packed bytes that is only known later, such as a field that depends on `iteration`.
struct Patch {
    uint64_t offset = 0;
    Scalar scalar = Scalar::Int;
    Formula value;
    std::string name;

    /// Throws an Error if the value does not fit.
    void applyTo(std::byte* bytes, std::span<const Number> variables) const;

    bool operator==(const Patch&) const = default;
};

/// A value in the device's layout.
struct Packed {
    std::vector<std::byte> bytes;
    std::vector<Patch> patches;

    void writeTo(std::byte* to, std::span<const Number> variables) const;

    bool operator==(const Packed&) const = default;
};

} // namespace kernlathe

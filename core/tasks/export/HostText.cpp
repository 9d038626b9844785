#include "core/tasks/export/HostText.h"

#include "core/base/Text.h"

#include <fmt/core.h>

#include <cmath>

namespace kernlathe {
namespace {

using Op = Formula::Op;
using Kind = Number::Kind;

const char* cppTypeOf(Kind kind)
{
    return kind == Kind::Real ? "double" : kind == Kind::Signed ? "int64_t" : "uint64_t";
}

std::string_view symbolOf(Op op)
{
    static const std::vector<std::string_view> symbols =
        split("- ! ~ abs floor ceil sqrt exp log sin cos + - * / % << >> & | ^ < <= > >= == != && || min max pow");
    return symbols.at(static_cast<size_t>(op) - static_cast<size_t>(Op::Negate));
}

std::string inCpp(Op op, Kind kind, const std::vector<std::string>& of)
{
    switch (op) {
    case Op::Select: return fmt::format("({} ? {} : {})", of[0], of[1], of[2]);
    case Op::CeilDiv:
    case Op::RoundUp:
        return fmt::format("{}<{}>({}, {})", op == Op::CeilDiv ? "ceilDiv" : "roundUp", cppTypeOf(kind), of[0], of[1]);
    case Op::Min:
    case Op::Max: return fmt::format("std::{}<{}>({}, {})", symbolOf(op), cppTypeOf(kind), of[0], of[1]);
    case Op::ShiftLeft:
    case Op::ShiftRight: return fmt::format("({}({}) {} {})", cppTypeOf(kind), of[0], symbolOf(op), of[1]);
    default: break;
    }
    if (op == Op::Pow || (op >= Op::Abs && op <= Op::Cos))
        return fmt::format("std::{}({})", symbolOf(op), joined(of));
    return of.size() == 1 ? fmt::format("({}{})", symbolOf(op), of[0])
                          : fmt::format("({} {} {})", of[0], symbolOf(op), of[1]);
}

std::string inPython(Op op, Kind kind, const std::vector<std::string>& of)
{
    const auto call = [&](std::string_view function) { return fmt::format("{}({})", function, joined(of)); };
    switch (op) {
    case Op::Select: return fmt::format("({} if {} else {})", of[1], of[0], of[2]);
    case Op::CeilDiv: return call("ceil_div");
    case Op::RoundUp: return call("round_up");
    case Op::Remainder: return call("remainder");
    case Op::Not: return fmt::format("(not {})", of[0]);
    case Op::And:
    case Op::Or: return fmt::format("bool({} {} {})", of[0], op == Op::And ? "and" : "or", of[1]);
    case Op::Abs:
    case Op::Min:
    case Op::Max: return call(symbolOf(op));
    default: break;
    }
    if (op == Op::Divide && kind != Kind::Real)
        return call("quotient");
    if (op == Op::Pow || (op >= Op::Floor && op <= Op::Cos))
        return fmt::format("float(math.{})", call(symbolOf(op)));
    return of.size() == 1 ? fmt::format("({}{})", symbolOf(op), of[0])
                          : fmt::format("({} {} {})", of[0], symbolOf(op), of[1]);
}

} // namespace

std::string Identifiers::fresh(std::string_view name, std::string_view suffix)
{
    constexpr size_t longest = 40;
    std::string stem;
    for (const char c : name.substr(0, longest)) {
        if (c != '_' && isWordCharacter(c))
            stem += c;
        else if (!stem.empty() && !stem.ends_with('_'))
            stem += '_';
    }
    stem = stem.substr(0, stem.find_last_not_of('_') + 1);
    if (stem.empty() || isDigit(stem[0]))
        stem.insert(0, "n");
    std::string identifier = stem + std::string(suffix);
    for (int number = 2; !m_taken.insert(lowered(identifier)).second; ++number)
        identifier = fmt::format("{}{}{}", stem, number, suffix);
    return identifier;
}

std::string HostText::quoted(std::string_view text) const
{
    // Octal escapes end after three digits in both languages. A question mark could start a trigraph.
    std::string literal = "\"";
    for (const char c : text) {
        if (c < ' ' || c > '~' || c == '"' || c == '\\' || (c == '?' && !isPython()))
            literal += fmt::format("\\{:03o}", static_cast<unsigned char>(c));
        else
            literal += c;
    }
    return literal + '"';
}

std::string HostText::comment(std::string_view text) const
{
    // A backslash, also as a trigraph, would continue a line of C++.
    std::string line = either("// ", "# ");
    for (const char c : text)
        line += c < ' ' || c > '~' || c == '\\' || c == '?' ? '_' : c;
    return line;
}

std::string HostText::typeOf(Scalar scalar) const
{
    const size_t bits = 8 * sizeOf(scalar);
    if (scalar == Scalar::Float || scalar == Scalar::Double)
        return isPython() ? fmt::format("np.float{}", bits) : std::string(nameOf(scalar));
    return fmt::format("{}{}int{}{}", either("", "np."), isSignedInteger(scalar) ? "" : "u", bits, either("_t", ""));
}

std::string HostText::literal(Number number) const
{
    if (number.kind == Kind::Unsigned)
        return toString(number) + either("ull", "");
    if (number.kind == Kind::Signed && number.asSigned() == INT64_MIN && !isPython())
        return "INT64_MIN";
    if (const double real = number.asReal(); !std::isfinite(real))
        return std::isnan(real) ? either("NAN", "math.nan") : (real < 0 ? "-" : "") + either("HUGE_VAL", "math.inf");
    return toLiteral(number);
}

std::string HostText::expression(const Formula& formula, const std::map<size_t, std::string>& variables) const
{
    const Op op = formula.op();
    const Kind kind = formula.payload().kind;
    if (op == Op::Constant) {
        const std::string text = literal(formula.payload());
        return text.starts_with('-') ? "(" + text + ")" : text;
    }
    if (op == Op::Variable)
        return variables.at(formula.payload().bits);

    // As in C, an unsigned operand makes the other one unsigned.
    const std::vector<Formula>& operands = formula.operands();
    const bool isBalanced = operands.size() == 2 && op != Op::ShiftLeft && op != Op::ShiftRight && op != Op::Pow;
    const Kind common = std::max(operands.front().payload().kind, operands.back().payload().kind);
    std::vector<std::string> texts;
    for (const Formula& operand : operands) {
        const std::string text = expression(operand, variables);
        const bool needsCast = isBalanced && common == Kind::Unsigned && operand.payload().kind == Kind::Signed;
        texts.push_back(needsCast ? fmt::format("{}({})", either("uint64_t", "unsigned"), text) : text);
    }
    if ((op == Op::Abs && kind == Kind::Unsigned) || ((op == Op::Floor || op == Op::Ceil) && kind != Kind::Real))
        return texts[0];
    if (!isPython())
        return inCpp(op, kind, texts);
    return kind == Kind::Unsigned ? fmt::format("unsigned({})", inPython(op, kind, texts)) : inPython(op, kind, texts);
}

std::string HostText::converted(const std::string& value, Scalar scalar) const
{
    return fmt::format("{}({})", typeOf(scalar), value);
}

} // namespace kernlathe

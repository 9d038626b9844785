#include "core/project/plan/Expression.h"

#include "core/base/Limits.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"

#include <algorithm>
#include <array>
#include <charconv>

namespace kernlathe {
namespace {

using Op = Formula::Op;

struct Operation {
    std::string_view name;
    Op op;
    int precedence = 0;
};

// Longer spellings come before their prefixes.
constexpr std::array<Operation, 18> operators{{{"||", Op::Or, 1},
                                               {"&&", Op::And, 2},
                                               {"|", Op::BitOr, 3},
                                               {"^", Op::BitXor, 4},
                                               {"&", Op::BitAnd, 5},
                                               {"==", Op::Equal, 6},
                                               {"!=", Op::NotEqual, 6},
                                               {"<<", Op::ShiftLeft, 8},
                                               {">>", Op::ShiftRight, 8},
                                               {"<=", Op::LessEqual, 7},
                                               {">=", Op::GreaterEqual, 7},
                                               {"<", Op::Less, 7},
                                               {">", Op::Greater, 7},
                                               {"+", Op::Add, 9},
                                               {"-", Op::Subtract, 9},
                                               {"*", Op::Multiply, 10},
                                               {"/", Op::Divide, 10},
                                               {"%", Op::Remainder, 10}}};

constexpr std::array<Operation, 13> functions{{{"min", Op::Min},
                                               {"max", Op::Max},
                                               {"abs", Op::Abs},
                                               {"floor", Op::Floor},
                                               {"ceil", Op::Ceil},
                                               {"sqrt", Op::Sqrt},
                                               {"pow", Op::Pow},
                                               {"exp", Op::Exp},
                                               {"log", Op::Log},
                                               {"sin", Op::Sin},
                                               {"cos", Op::Cos},
                                               {"ceil_div", Op::CeilDiv},
                                               {"round_up", Op::RoundUp}}};

template <typename... Operands>
Formula combine(Op op, Operands... operands)
{
    std::vector<Formula> list;
    (list.push_back(std::move(operands)), ...);
    return Formula::apply(op, std::move(list));
}

Number literal(std::string_view token)
{
    const std::string lower = lowered(token);
    const bool isHex = lower.starts_with("0x");
    const bool isReal =
        lower.find_first_of(isHex ? ".p" : ".e") != std::string::npos || (!isHex && lower.ends_with('f'));
    const std::string_view digits = std::string_view(lower).substr(0, lower.find_last_not_of(isReal ? "f" : "ul") + 1);
    if (isReal) {
        if (const std::optional<Number> real = parseNumber(digits))
            return Number::ofReal(real->asReal());
        refuse({}, "'{}' is not a number.", excerpt(token));
    }
    uint64_t value = 0;
    const char* end = digits.data() + digits.size();
    const int base = digits.starts_with('0') ? 8 : 10;
    const auto [stop, problem] = std::from_chars(digits.data() + (isHex ? 2 : 0), end, value, isHex ? 16 : base);
    if (problem == std::errc::result_out_of_range)
        refuse({}, "{} does not fit 64 bits.", excerpt(token));
    if (problem != std::errc{} || stop != end)
        refuse({}, "'{}' is not a number.", excerpt(token));
    const bool isUnsigned = lower.find('u', digits.size()) != std::string::npos || value > INT64_MAX;
    return isUnsigned ? Number::ofUnsigned(value) : Number::ofSize(value);
}

class Parser {
public:
    Parser(std::string_view text, const Names& names) : m_text(text), m_rest(text), m_names(names) {}

    Formula whole()
    {
        Formula formula = conditional();
        if (!rest().empty())
            unexpected("an operator");
        return formula;
    }

private:
    std::string_view rest() { return m_rest = trimmed(m_rest); }

    bool take(std::string_view token)
    {
        if (!rest().starts_with(token))
            return false;
        m_rest.remove_prefix(token.size());
        return true;
    }

    [[noreturn]] void unexpected(std::string_view wanted)
    {
        if (rest().empty())
            refuse({}, "'{}' ends where {} belongs.", excerpt(m_text), wanted);
        refuse({}, "in '{}', '{}' stands where {} belongs.", excerpt(m_text),
               excerpt(m_rest.substr(0, m_rest.find(' '))), wanted);
    }

    void expect(std::string_view token)
    {
        if (!take(token))
            unexpected(fmt::format("'{}'", token));
    }

    std::string_view takeWhile(const std::function<bool(size_t)>& belongs)
    {
        size_t length = 0;
        while (length < m_rest.size() && belongs(length))
            ++length;
        const std::string_view token = m_rest.substr(0, length);
        m_rest.remove_prefix(length);
        return token;
    }

    Formula nested(Formula (Parser::*rule)())
    {
        if (++m_depth > limits::expressionDepth)
            refuse({}, "the expression is nested more than {} deep, which is the limit.", limits::expressionDepth);
        Formula formula = (this->*rule)();
        --m_depth;
        return formula;
    }

    Formula conditional()
    {
        Formula condition = binary(1);
        if (!take("?"))
            return condition;
        Formula then = nested(&Parser::conditional);
        expect(":");
        return combine(Op::Select, std::move(condition), std::move(then), nested(&Parser::conditional));
    }

    Formula binary(int precedence)
    {
        Formula left = unary();
        while (true) {
            const auto* found =
                std::ranges::find_if(operators, [&](const Operation& each) { return rest().starts_with(each.name); });
            if (found == operators.end() || found->precedence < precedence)
                return left;
            take(found->name);
            left = combine(found->op, std::move(left), binary(found->precedence + 1));
        }
    }

    Formula unary()
    {
        if (take("-")) {
            // The lowest long cannot be written as the negation of a long.
            if (take("9223372036854775808"))
                return Formula::constant(Number::ofSigned(INT64_MIN));
            return combine(Op::Negate, nested(&Parser::unary));
        }
        if (take("!"))
            return combine(Op::Not, nested(&Parser::unary));
        if (take("~"))
            return combine(Op::Complement, nested(&Parser::unary));
        return take("+") ? nested(&Parser::unary) : primary();
    }

    Formula primary()
    {
        if (take("(")) {
            Formula inner = nested(&Parser::conditional);
            expect(")");
            return inner;
        }
        if (rest().empty() || !(isWordCharacter(m_rest[0]) || m_rest[0] == '.'))
            unexpected("a number or a name");
        if (isDigit(m_rest[0]) || m_rest[0] == '.')
            return number();
        const std::string_view name =
            takeWhile([&](size_t i) { return isWordCharacter(m_rest[i]) || m_rest[i] == '.'; });
        if (take("("))
            return name == "sizeof" ? sizeOf() : call(name);
        return take("[") ? element(name) : m_names.value(name);
    }

    Formula number()
    {
        const std::string_view exponents = lowered(m_rest.substr(0, 2)) == "0x" ? "pP" : "eE";
        return Formula::constant(literal(takeWhile([&](size_t i) {
            const char c = m_rest[i];
            return isWordCharacter(c) || c == '.' ||
                   ((c == '+' || c == '-') && exponents.find(m_rest[i - 1]) != std::string_view::npos);
        })));
    }

    Formula sizeOf()
    {
        const std::string_view type = takeWhile([&](size_t i) { return m_rest[i] != ')'; });
        expect(")");
        return Formula::ofSize(m_names.sizeOf(trimmed(type)));
    }

    Formula call(std::string_view name)
    {
        const Operation* function = findNamed(functions, name);
        if (!function)
            refuse({}, "unknown function '{}'. {}", excerpt(name), suggestion(name, namesOf(functions)));
        std::vector<Formula> arguments;
        arguments.push_back(nested(&Parser::conditional));
        while (take(","))
            arguments.push_back(nested(&Parser::conditional));
        expect(")");
        if (arguments.size() != Formula::arityOf(function->op))
            refuse({}, "{} takes {}, not {}.", name, counted(Formula::arityOf(function->op), "argument"),
                   arguments.size());
        return Formula::apply(function->op, std::move(arguments));
    }

    Formula element(std::string_view data)
    {
        if (!m_names.element)
            refuse({}, "'{}[...]' reads an element, which only an 'until' condition can do.", excerpt(data));
        Formula index = nested(&Parser::conditional);
        expect("]");
        take(".");
        int brackets = 0;
        const std::string_view member = takeWhile([&](size_t i) {
            const char c = m_rest[i];
            brackets += (c == '[' ? 1 : 0) - (c == ']' ? 1 : 0);
            return brackets >= 0 && (isWordCharacter(c) || c == '.' || c == '[' || c == ']');
        });
        return m_names.element(data, std::move(index), member);
    }

    std::string_view m_text;
    std::string_view m_rest;
    const Names& m_names;
    int m_depth = 0;
};

} // namespace

Formula parseExpression(std::string_view text, const Names& names)
{
    return Parser(text, names).whole();
}

bool isReservedName(std::string_view name)
{
    return findNamed(functions, name) || std::ranges::count(split("sizeof i x y z iteration chunk"), name) > 0;
}

} // namespace kernlathe

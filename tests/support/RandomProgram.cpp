#include "tests/support/RandomProgram.h"

#include <fmt/format.h>

#include <array>

namespace kernlathe::test {

struct RandomProgram::State {
    uint32_t id = 0;
    std::array<uint32_t, 3> v{};
    std::array<uint32_t, 4> a{};
    bool pointsToOther = false;
    uint32_t offset = 0; ///< Of `p`.
    Outcome outcome;

    /// Returns the line's position, since lines of a helper may follow before it has its values.
    size_t start(int line)
    {
        outcome.lines.push_back({line});
        return outcome.lines.size() - 1;
    }
    void note(size_t line, const std::string& name, uint32_t value) { outcome.lines[line].values[name] = value; }
    bool allows(bool isValid)
    {
        outcome.faults += isValid ? 0 : 1;
        return isValid;
    }
};

RandomProgram::RandomProgram(unsigned seed, bool hasFaults) : m_chance(seed), m_hasFaults(hasFaults)
{
    for (const char* line : {"#define TWICE(e) ((e) + (e))", "#define SET(to, e) do { to = (e); } while (0)",
                             "global const uint* past(global const uint* q, uint n) { return q + n; }",
                             "uint mixed(uint x, uint* into) {", "*into ^= x;", "return x + 7; }",
                             "kernel void k(global const uint* in, global const uint* other, global uint* out) {",
                             "uint id = get_global_id(0), v0 = id, v1 = 5, v2 = in[id], a[4] = {1, 2, 3, id};",
                             "global const uint* p = in;"})
        addLine(line);
    m_firstRandomLine = m_lines + 1;
    m_body = sequence(0, false, 10);
    addLine("end:; }");
}

RandomProgram::Outcome RandomProgram::interpret(uint32_t id) const
{
    State state{id, {id, 5, 3 * id + 1}, {1, 2, 3, id}};
    m_body(state);
    return state.outcome;
}

int RandomProgram::addLine(const std::string& text)
{
    m_source += text + "\n";
    return ++m_lines;
}

RandomProgram::Expression RandomProgram::index(uint32_t count, int depth)
{
    const Expression inner = expression(depth + 1);
    const uint32_t limit = count + (m_hasFaults ? below(3) : 0);
    return {fmt::format("({}) % {}u", inner.text, limit), [=](State& s) { return inner.value(s) % limit; }};
}

RandomProgram::Expression RandomProgram::access(int depth)
{
    const Expression at = index(4, depth);
    if (below(2) == 0)
        return {"a[" + at.text + "]", [=](State& s) {
                    const uint32_t i = at.value(s);
                    return s.allows(i < 4) ? s.a.at(i) : 0;
                }};
    return {below(2) == 0 ? "p[" + at.text + "]" : "*(p + " + at.text + ")", [=](State& s) -> uint32_t {
                const uint32_t i = s.offset + at.value(s);
                return !s.allows(i < 16) ? 0 : s.pointsToOther ? 100 + i : 3 * i + 1;
            }};
}

RandomProgram::Expression RandomProgram::expression(int depth)
{
    const uint32_t kind = below(depth > 2 ? 2 : 10);
    if (kind == 0) {
        const uint32_t number = below(9) + 1;
        return {fmt::format("{}u", number), [=](State&) { return number; }};
    }
    if (kind == 1) {
        const uint32_t which = below(3);
        return {fmt::format("v{}", which), [=](State& s) { return s.v.at(which); }};
    }
    if (kind <= 3)
        return access(depth);
    const Expression x = expression(depth + 1);
    const Expression y = expression(depth + 1);
    const uint32_t least = m_hasFaults ? 0 : 1;
    switch (kind) {
    case 4: return {fmt::format("({} * {})", x.text, y.text), [=](State& s) { return x.value(s) * y.value(s); }};
    case 5: return {fmt::format("({} - {})", x.text, y.text), [=](State& s) { return x.value(s) - y.value(s); }};
    case 6:
        return {fmt::format("({} / (({} & 3) + {}))", x.text, y.text, least), [=](State& s) {
                    const uint32_t divisor = (y.value(s) & 3) + least;
                    s.allows(divisor != 0);
                    return x.value(s) / std::max(divisor, 1U);
                }};
    case 7:
        return {fmt::format("(id & 1 ? {} : {})", x.text, y.text),
                [=](State& s) { return (s.id & 1) != 0 ? x.value(s) : y.value(s); }};
    case 8:
        return {fmt::format("(uint)({} & 2 && {})", x.text, y.text),
                [=](State& s) -> uint32_t { return (x.value(s) & 2) != 0 && y.value(s) != 0 ? 1 : 0; }};
    default: return {fmt::format("TWICE({})", x.text), [=](State& s) { return x.value(s) + x.value(s); }};
    }
}

RandomProgram::Statement RandomProgram::assignment()
{
    const Expression value = expression(0);
    const uint32_t which = below(3);
    const std::string name = fmt::format("v{}", which);
    const auto simple = [&](const std::string& text, const std::function<void(State&, size_t)>& act) -> Statement {
        return [line = addLine(text), act](State& s) {
            act(s, s.start(line));
            return Flow::On;
        };
    };
    const Expression at = index(4, 1);
    const uint32_t ahead = below(m_hasFaults ? 16 : 13);
    switch (below(6)) {
    case 0:
        return simple(fmt::format("{} += {};", name, value.text),
                      [=](State& s, size_t line) { s.note(line, name, s.v.at(which) += value.value(s)); });
    case 1:
        return simple(fmt::format("SET({}, {});", name, value.text),
                      [=](State& s, size_t line) { s.note(line, name, s.v.at(which) = value.value(s)); });
    case 2:
        return simple(fmt::format("a[{}] = {};", at.text, value.text), [=](State& s, size_t line) {
            const uint32_t i = at.value(s);
            if (const uint32_t number = value.value(s); s.allows(i < 4))
                s.note(line, fmt::format("a[{}]", i), s.a.at(i) = number);
        });
    case 3:
        return simple(fmt::format("out[4 * id + {}] = {};", which, value.text), [=](State& s, size_t line) {
            s.note(line, fmt::format("out[{}]", 4 * s.id + which), value.value(s));
        });
    case 4:
        return simple(fmt::format("p = {} & 1 ? past(other, {}) : in + {};", name, ahead, ahead),
                      [=](State& s, size_t) {
                          s.pointsToOther = (s.v.at(which) & 1) != 0;
                          s.offset = ahead;
                          if (s.pointsToOther)
                              s.note(s.start(3), "n", ahead);
                      });
    default:
        return simple(fmt::format("v2 = mixed({}, &v1);", value.text), [=](State& s, size_t line) {
            const uint32_t x = value.value(s);
            s.note(s.start(4), "x", x);
            s.note(s.start(5), "v1", s.v[1] ^= x);
            s.start(6);
            s.note(line, "v2", s.v[2] = x + 7);
        });
    }
}

RandomProgram::Statement RandomProgram::branch(int depth, bool isInLoop)
{
    const Expression test = expression(1);
    const bool isSwitch = below(3) == 0;
    const int line =
        addLine(fmt::format(fmt::runtime(isSwitch ? "switch ({} & 1) {{ case 1:" : "if ({} & 1)"), test.text));
    // The first has no braces. In a switch it falls through to the second.
    const Statement first = isSwitch || below(2) == 0 ? assignment() : statement(9, isInLoop);
    addLine(isSwitch ? "default:" : "else {");
    const Statement second = sequence(depth + 1, isInLoop && !isSwitch, 2);
    addLine("}");
    return [=](State& s) {
        s.start(line);
        if ((test.value(s) & 1) == 0)
            return second(s);
        const Flow flow = first(s);
        return isSwitch ? second(s) : flow;
    };
}

RandomProgram::Statement RandomProgram::loop(int depth)
{
    const uint32_t rounds = below(4);
    const std::string name = fmt::format("i{}", depth);
    const int line = addLine(fmt::format("for (uint {0} = 0; {0} < {1}; ++{0}) {{", name, rounds));
    const Statement body = sequence(depth + 1, true, 3);
    addLine("}");
    return [=](State& s) {
        for (uint32_t round = 0;; ++round) {
            s.note(s.start(line), name, round);
            const Flow flow = round < rounds ? body(s) : Flow::Break;
            if (flow == Flow::Break || flow == Flow::Leave)
                return flow == Flow::Break ? Flow::On : flow;
        }
    };
}

RandomProgram::Statement RandomProgram::statement(int depth, bool isInLoop)
{
    if (depth == 9) {
        const uint32_t kind = isInLoop ? below(4) : below(8) == 0 ? 2 + below(2) : 4;
        if (kind == 4)
            return assignment();
        const int line = addLine(std::array{"break;", "continue;", "return;", "goto end;"}.at(kind));
        return [=](State& s) {
            s.start(line);
            return std::array{Flow::Break, Flow::Continue, Flow::Leave, Flow::Leave}.at(kind);
        };
    }
    const uint32_t kind = below(depth < 2 ? 6 : 4);
    return kind == 5 ? loop(depth) : kind == 4 ? branch(depth, isInLoop) : assignment();
}

RandomProgram::Statement RandomProgram::sequence(int depth, bool isInLoop, uint32_t count)
{
    std::vector<Statement> statements(count);
    for (Statement& each : statements)
        each = statement(depth, isInLoop);
    return [=](State& s) {
        for (const Statement& each : statements) {
            if (const Flow flow = each(s); flow != Flow::On)
                return flow;
        }
        return Flow::On;
    };
}

} // namespace kernlathe::test

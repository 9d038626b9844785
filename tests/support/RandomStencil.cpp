#include "tests/support/RandomStencil.h"

#include <fmt/core.h>

namespace kernlathe::test {

// Each operand is drawn in a statement of its own, since C++ does not order a call's arguments.

std::string RandomStencil::step()
{
    if (!m_counters.empty() && below(2) == 0)
        return oneOf(m_counters);
    return below(5) == 0 ? fmt::format("steps[{}]", below(4)) : std::to_string(static_cast<int>(below(5)) - 2);
}

std::string RandomStencil::coordinate(const std::string& id, const std::string& size)
{
    const std::string moved = fmt::format("{} + {}", id, step());
    return fmt::format(fmt::runtime(oneOf({"{2}", "{2}", "clamp({0}, 0, {1} - 1)", "clamp({0}, 0, {1} - 1)",
                                           "min(max({0}, 0), {1} - 1)", "({0} + 4 * {1}) % {1}", "edge({0}, {1})",
                                           "((uint)({0}) < (uint){1} ? {0} : {2})", "(int)min(abs({0}), (uint){1} - 1)",
                                           "{1} - 1 - {2}", "{2} / 2", "({2} & ~1)", "({2} >> 2)"})),
                       moved, size, id);
}

std::string RandomStencil::load()
{
    const std::string x = coordinate("x", "width");
    const std::string y = coordinate("y", "height");
    const std::string z = m_hasDepth ? coordinate("z", "depth") : "0";
    const std::string form = oneOf({"(uint)src[((({2}) * height + ({1})) * width + ({0})) * {3} + {4}]",
                                    "(uint)*(src + {4} + ((size_t)(({2}) * height + ({1})) * width + ({0})) * {3})",
                                    "at(src + {4}, {0}, ({2}) * height + ({1}), width)"});
    return fmt::format(fmt::runtime(form), x, y, z, m_channels, below(m_channels));
}

std::string RandomStencil::value(int depth)
{
    if (depth == 0)
        return below(3) > 0 ? load()
                            : oneOf({"sum", "(uint)x", "(uint)(y - 3)", "(uint)gain", "7u", "(uint)get_global_size(0)",
                                     "(uint)get_global_size(1)", "(uint)(char)(x * 9)"});
    const std::string left = value(depth - 1);
    const std::string right = value(static_cast<int>(below(static_cast<unsigned>(depth))));
    if (below(8) == 0)
        return fmt::format("({} ? {} : {})", condition(0), left, right);
    return fmt::format(
        fmt::runtime(oneOf({"({} + {})", "({} - 3 * {})", "({} ^ {} << 3)", "min({}, {})", "({} % 7 + ({} >> 1))",
                            "(uint)convert_uchar_sat((int)({} % 512) - (int)({} & 255))",
                            "(uint)fmin(0.5f * ({} & 255) + ({} & 63), 99.0f)",
                            "(uint)clamp((float)({} & 255) - ({} & 127), 3.0f, 200.0f)"})),
        left, right);
}

std::string RandomStencil::condition(int depth)
{
    if (depth > 0) {
        const std::string left = condition(depth - 1);
        const std::string form = oneOf({"({} && {})", "({} || {})", "(!({}) || {})"});
        return fmt::format(fmt::runtime(form), left, condition(depth - 1));
    }
    const std::string by = step();
    if (below(3) == 0)
        return fmt::format("({} & 1)", load());
    return fmt::format(
        fmt::runtime(oneOf({"x + {} < width - 1", "y > {}", "x == {}", "x != width + {}", "(x + {}) % 2 == 0",
                            "y + {} >= height", "x + y > 20 + {}", "(uint)(x + {}) < 5u", "gain > {}", "x + {} > 0"})),
        by);
}

std::string RandomStencil::statement(int depth, bool isInLoop)
{
    const unsigned kind = below(depth == 0 ? 3 : 9);
    if (kind == 2 && isInLoop) {
        const std::string test = condition(0);
        return fmt::format("if ({}) {};\n", test, oneOf({"break", "continue", "continue"}));
    }
    if (kind < 3)
        return fmt::format("sum = sum * 3 + {};\n", value(static_cast<int>(below(3))));
    if (kind < 5) {
        const std::string test = condition(static_cast<int>(below(2)));
        const std::string yes = statement(depth - 1, isInLoop);
        return fmt::format("if ({}) {{\n{}}} else {{\n{}}}\n", test, yes, statement(depth - 1, isInLoop));
    }
    if (kind == 5) {
        const std::string first = statement(depth - 1, false);
        return fmt::format(
            "switch ((x + sum) & 3) {{\ncase 0: {{\n{}}}\ncase 1:\nsum += 5;\nbreak;\ndefault: {{\n{}}}\n}}\n", first,
            statement(0, false));
    }
    const std::string counter = fmt::format("i{}", depth);
    const std::string head =
        oneOf({"for (int {0} = -1; {0} <= 1; ++{0}) {{", "for (int {0} = 2; {0} > -2; {0} -= 2) {{",
               "for (int {0} = -radius; {0} < radius; {0}++) {{", "for (int {0} = 0; {0} < (x & 3); ++{0}) {{",
               "for (int n = x - 1; n <= min(x + 1, width - 1); ++n) {{\nconst int {0} = n - x;",
               "for (int {0} = 2; {0} != 0; {0} >>= 1) {{"});
    m_counters.push_back(counter);
    const std::string first = statement(depth - 1, true);
    const std::string second = statement(0, true);
    m_counters.pop_back();
    return fmt::format(fmt::runtime(head), counter) + "\n" + first + second + "}\n";
}

std::string RandomStencil::ending()
{
    const std::string test = condition(0);
    const std::string form =
        oneOf({"dst[{0}] = sum & 127;\n", "dst[{0}] = sum & 127;\n", "dst[{0}] += sum & 63;\n",
               "if ({1})\ndst[{0}] = sum & 127;\nelse\ndst[{0}] = 1;\n", "if ({1})\ndst[{0}] = sum & 127;\n",
               "dst[{0}] = 3;\nif ({1})\nreturn;\ndst[{0}] = dst[{0}] + (sum & 63);\n"});
    const std::string own =
        oneOf({"(z * height + y) * width + x", "(z * height + y) * width + x", "(z * width + x) * height + y",
               "(z * height + height - 1 - y) * width + width - 1 - x"});
    std::string text;
    for (unsigned channel = 0; channel < m_channels; ++channel)
        text += fmt::format(fmt::runtime(form), fmt::format("({}) * {} + {}", own, m_channels, channel), test) +
                "sum >>= 2;\n";
    return text;
}

RandomStencil::RandomStencil(unsigned seed) : m_chance(seed)
{
    const unsigned dimensions = std::array{1U, 2U, 2U, 2U, 3U}.at(below(5));
    m_hasDepth = dimensions == 3;
    m_channels = std::array{1U, 1U, 2U, 3U}.at(below(4));
    const unsigned width = std::array{64U, 96U, 48U, 61U, 37U, 50U}.at(below(6));
    const unsigned height = std::array{16U, 23U, 32U, 13U}.at(below(4));
    const unsigned depth = m_hasDepth ? 5 + below(4) : 1;
    const unsigned more = below(3) == 0 ? 1 + below(5) : 0;
    const unsigned offset = below(4) == 0 ? 3 : 0;
    const std::string in = oneOf({"uchar", "ushort", "int", "ulong"});
    const std::string out = oneOf({"uchar", "short", "float", "long"});
    m_source = fmt::format(R"(constant int steps[4] = {{1, -2, 0, -1}};
int edge(int i, int n)
{{
    if (i < 0)
        return -i;
    return i >= n ? 2 * n - 2 - i : i;
}}
uint at(global const {0}* p, int x, int y, int width) {{ p += y * width * {2}; return p[x * {2}]; }}
kernel void k(global const {0}* src, global {1}* dst, int width, int height, int depth, int radius, uchar gain)
{{
)",
                           in, out, m_channels);
    if (dimensions == 1)
        m_source += fmt::format("int i = get_global_id(0) - {};\nint x = i % width, y = i / width, z = 0;\n", offset);
    else
        m_source += fmt::format(
            "int x = get_global_id(0) - {}, y = get_global_id(1) - get_global_offset(1), z = get_global_id(2);\n",
            offset);
    m_source += more > 0 ? "if (x >= width || y >= height)\nreturn;\n" : "";
    m_source += "uint sum = 1;\n";
    for (unsigned left = 1 + below(3); left > 0; --left)
        m_source += statement(2, false);
    m_source += ending() + "}\n";

    const std::string last = m_hasDepth ? fmt::format(", {}", depth) : "";
    const std::string range = dimensions == 1
                                  ? fmt::format("global = {}\noffset = {}", width * height + more, offset)
                                  : fmt::format("global = [{}, {}{}]\noffset = [{}, {}{}]", width + more, height + more,
                                                last, offset, offset, m_hasDepth ? ", 0" : "");
    m_project = fmt::format(R"([data]
src = {{ type = "{0}", count = {2}, random = {{ seed = {3}, min = 0, max = 255 }} }}
dst = {{ type = "{1}", count = {2}, formula = "i % 50" }}
[[step]]
kernel = "k"
{4}
args = {{ src = "src", dst = "dst", width = {5}, height = {6}, depth = {7}, radius = 2, gain = 1 }}
)",
                            in, out, width * height * depth * m_channels, seed, range, width, height, depth);
}

Recipe RandomStencil::recipe()
{
    const auto chance = [this](unsigned inFour) { return below(4) < inFour; };
    Recipe recipe{.unroll = std::array{0U, 2U, 8U, 8U}.at(below(4)),
                  .restricts = chance(2),
                  .selects = chance(2),
                  .fixesAll = chance(2)};
    if (below(8) == 0)
        return recipe;
    recipe.isTiled = true;
    recipe.tile = {std::array{1U, 2U, 3U, 4U, 8U}.at(below(5)), 1 + below(2), m_hasDepth ? 1 + below(2) : 1};
    recipe.group = {1 + below(4), 1 + below(2), m_hasDepth ? 1 + below(2) : 1};
    recipe.isStrided = {chance(1), chance(1)};
    recipe.run = !recipe.isStrided[0] && chance(1) ? 2 + below(6) : 1;
    recipe.hasInterior = chance(3);
    recipe.isWide = chance(3);
    return recipe;
}

} // namespace kernlathe::test

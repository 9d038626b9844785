#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <random>
#include <string>
#include <vector>

namespace kernlathe::test {

/// A seeded kernel `k(in, other, out)`, together with an interpreter of it that knows nothing of Clang or of a driver.
/// `in` holds 3 * index + 1, `other` holds 100 + index, and each has 16 elements. `out` has 4 for each work-item.
class RandomProgram {
public:
    struct Line {
        int number = 0;
        std::map<std::string, uint32_t> values; ///< Of the numbers that it changes, and of `out[i]`.
    };
    struct Outcome {
        std::vector<Line> lines; ///< Those after the declarations, in the order in which they start.
        uint64_t faults = 0;
    };

    /// With `hasFaults`, some indices are too large and some divisors zero.
    RandomProgram(unsigned seed, bool hasFaults);

    const std::string& source() const { return m_source; }
    int firstRandomLine() const { return m_firstRandomLine; }
    Outcome interpret(uint32_t id) const;

private:
    struct State;
    enum class Flow : uint8_t { On, Break, Continue, Leave };
    struct Expression {
        std::string text;
        std::function<uint32_t(State&)> value;
    };
    using Statement = std::function<Flow(State&)>;

    uint32_t below(uint32_t count) { return static_cast<uint32_t>(m_chance() % count); }
    int addLine(const std::string& text);
    Expression index(uint32_t count, int depth);
    Expression access(int depth);
    Expression expression(int depth);
    Statement assignment();
    Statement branch(int depth, bool isInLoop);
    Statement loop(int depth);
    Statement statement(int depth, bool isInLoop);
    Statement sequence(int depth, bool isInLoop, uint32_t count);

    std::mt19937 m_chance;
    bool m_hasFaults;
    std::string m_source;
    int m_lines = 0;
    int m_firstRandomLine = 0;
    Statement m_body;
};

} // namespace kernlathe::test

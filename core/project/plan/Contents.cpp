#include "core/project/plan/Contents.h"

#include "core/base/Parallel.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace kernlathe {
namespace {

/// The nth output of SplitMix64, from 0. It needs no earlier one, so threads can share the work.
uint64_t splitMix64(uint64_t seed, uint64_t n)
{
    uint64_t z = seed + (n + 1) * 0x9E3779B97F4A7C15;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
    z = (z ^ z >> 27) * 0x94D049BB133111EB;
    return z ^ z >> 31;
}

Number drawn(uint64_t bits, Number least, Number greatest)
{
    if (least.kind == Number::Kind::Real)
        return Number::ofReal(least.asReal() +
                              static_cast<double>(bits >> 11) * 0x1p-53 * (greatest.asReal() - least.asReal()));
    __extension__ using Wide = unsigned __int128;
    return {least.kind, least.bits + static_cast<uint64_t>(Wide{bits} * (Wide{greatest.bits - least.bits} + 1) >> 64)};
}

Packed boundOf(const Value* given, bool isGreatest, const Type& element, const Names& names, const std::string& subject)
{
    if (given && (given->isTable() || given->isArray()))
        return pack(*given, element, names, subject);
    Packed packed{std::vector<std::byte>(element.size)};
    for (const Leaf& leaf : leavesOf(element)) {
        Number bound = isGreatest ? highestOf(leaf.scalar) : lowestOf(leaf.scalar);
        if (given)
            bound = numberOf(*given, names, subject);
        else if (isReal(leaf.scalar))
            bound = Number::ofReal(isGreatest ? 1 : 0);
        if (!store(bound, leaf.scalar, packed.bytes.data() + leaf.offset))
            refuse(given ? given->place() : Place{}, "{}: {}.", subject, doesNotFit(bound, leaf.scalar));
    }
    return packed;
}

ContentsRule randomRule(const Value& random, const Shape& shape, const Names& names, const std::string& name)
{
    ContentsRule rule{ContentsRule::Kind::Random, shape};
    if (const Value* seed = random.find(key::seed))
        rule.seed = countOf(*seed, names, "seed", 0);
    rule.packed = boundOf(random.find(key::min), false, shape.element, names, fmt::format("the min of {}", name));
    rule.greatest = boundOf(random.find(key::max), true, shape.element, names, fmt::format("the max of {}", name));
    for (const Leaf& leaf : leavesOf(shape.element)) {
        const Number least = load(leaf.scalar, rule.packed.bytes.data() + leaf.offset);
        const Number greatest = load(leaf.scalar, rule.greatest.bytes.data() + leaf.offset);
        if (!Formula::apply(Formula::Op::LessEqual, {Formula::constant(least), Formula::constant(greatest)})
                 .evaluate()
                 .isTrue() ||
            !std::isfinite(greatest.asReal() - least.asReal()))
            refuse(random.place(), "{} cannot be drawn from {} to {}.", name, toString(least, leaf.scalar),
                   toString(greatest, leaf.scalar));
    }
    return rule;
}

ContentsRule valuesRule(const Value& values, const Shape& shape, const Names& names, const std::string& name)
{
    if (!values.isArray())
        refuse(values.place(), "values takes an array, with one entry for each element.");
    if (values.items.size() != shape.count())
        refuse(values.place(), "values has {} entries, and '{}' has {}.", values.items.size(), name,
               counted(shape.count(), "element"));
    ContentsRule rule{ContentsRule::Kind::Values, shape};
    for (size_t i = 0; i < values.items.size(); ++i) {
        const Packed element = pack(values.items[i], shape.element, names, fmt::format("{}[{}]", name, i));
        rule.packed.bytes.insert(rule.packed.bytes.end(), element.bytes.begin(), element.bytes.end());
    }
    return rule;
}

/// Calls `make(element, variables)` for each element, with `i`, `x`, `y` and `z` set.
template <typename Make>
void forElements(const Array& array, const std::stop_token& stop, Make make)
{
    const Shape& shape = array.shape;
    const auto makeBlock = [&](uint64_t index, uint64_t end) {
        std::array<Number, 4> variables;
        try {
            while (index < end) {
                const uint64_t row = index / shape.width();
                variables[variable::y].bits = row % shape.height();
                variables[variable::z].bits = row / shape.height();
                variables[variable::x].bits = index % shape.width();
                std::byte* to = array.at(index);
                for (const uint64_t rowEnd = std::min(end, (row + 1) * shape.width()); index < rowEnd; ++index) {
                    variables[variable::index].bits = index;
                    make(to, variables);
                    to += shape.element.size;
                    ++variables[variable::x].bits;
                }
            }
        } catch (const Error& error) {
            refuse({}, "at {}, {}", coordinatesOf(shape, index), error.what());
        }
    };
    forBlocks(shape.count(), 1 + (1 << 18) / shape.element.size, makeBlock, stop);
}

void generate(const ContentsRule& rule, const Array& array, const std::stop_token& stop)
{
    using Variables = std::span<const Number>;
    const Packed& packed = rule.packed;
    const uint64_t size = array.shape.element.size;
    if (rule.kind == ContentsRule::Kind::Formula) {
        forElements(array, stop, [&](std::byte* to, Variables variables) { packed.writeTo(to, variables); });
        return;
    }
    if (rule.kind == ContentsRule::Kind::Values) {
        forElements(array, stop, [&](std::byte* to, Variables variables) {
            std::memcpy(to, packed.bytes.data() + variables[variable::index].bits * size, size);
        });
        return;
    }
    const std::vector<Leaf> leaves = leavesOf(array.shape.element);
    std::vector<std::pair<Number, Number>> ranges;
    ranges.reserve(leaves.size());
    for (const Leaf& leaf : leaves)
        ranges.emplace_back(load(leaf.scalar, packed.bytes.data() + leaf.offset),
                            load(leaf.scalar, rule.greatest.bytes.data() + leaf.offset));
    forElements(array, stop, [&](std::byte* to, Variables variables) {
        for (size_t i = 0; i < leaves.size(); ++i) {
            const uint64_t bits = splitMix64(rule.seed, variables[variable::index].bits * leaves.size() + i);
            std::ignore =
                store(drawn(bits, ranges[i].first, ranges[i].second), leaves[i].scalar, to + leaves[i].offset);
        }
    });
}

} // namespace

std::optional<ContentsRule> contentsRuleOf(const Value& table, const Shape& shape, const Names& names)
{
    Names constants = names;
    constants.value = [&](std::string_view name) {
        Formula formula = names.value(name);
        if (formula.usesVariables())
            refuse({}, "'{}' can only be used in a formula.", name);
        return formula;
    };
    if (const Value* values = table.find(key::values))
        return valuesRule(*values, shape, constants, table.name);
    if (const Value* random = table.find(key::random))
        return randomRule(*random, shape, constants, table.name);
    const Value* formula = table.find(key::formula);
    if (const Value* entry = formula ? formula : table.find(key::fill))
        return ContentsRule{ContentsRule::Kind::Formula, shape, "", "",
                            pack(*entry, shape.element, formula ? names : constants, table.name)};
    return std::nullopt;
}

const DataCache::Entry& DataCache::contents(const std::string& key, const ContentsRule& rule,
                                            const std::stop_token& stop, Relay* relay)
{
    m_used.insert(key);
    MemoryPtr spare;
    if (const auto known = m_contents.find(key); known != m_contents.end()) {
        if (known->second.rule == rule && known->second.revision == known->second.array.memory->contents())
            return known->second;
        spare = std::move(known->second.array.memory);
        m_contents.erase(known);
    }
    // The old memory is used again if possible, because it is already pinned.
    const Allocator allocate = [&](uint64_t size) {
        MemoryPtr memory = std::move(spare);
        if (memory.use_count() != 1 || memory->size() != size) {
            memory.reset();
            return m_allocate(size);
        }
        if (!rule.array || rule.array->bytes.size() != size)
            std::ranges::fill(memory->bytes(), std::byte{0});
        return memory;
    };

    Entry entry{rule};
    if (rule.kind == ContentsRule::Kind::File) {
        ReadRequest request{std::nullopt, std::nullopt, rule.shape.rowAlign, allocate, stop, rule.expectsRounding};
        if (rule.shape.element.kind != Type::Kind::Opaque)
            request.element = rule.shape.element;
        if (!rule.shape.extent.empty())
            request.extent = rule.shape.extent;
        entry.array = readData(rule.file, request, entry.warnings);
    } else if (rule.kind == ContentsRule::Kind::Caller) {
        entry.array = makeArray(rule.shape, allocate);
        if (relay)
            relay->copyIn(rule.shape, rule.array->bytes, entry.array.memory);
        else
            copyElements(rule.shape, rule.array->bytes, entry.array.memory->bytes());
    } else {
        entry.array = makeArray(rule.shape, allocate);
        generate(rule, entry.array, stop);
    }
    entry.array.memory->touch();
    entry.revision = entry.array.memory->contents();
    return m_contents[key] = std::move(entry);
}

MemoryPtr DataCache::result(const std::string& key, uint64_t size)
{
    m_used.insert(key);
    MemoryPtr& memory = m_results[key];
    if (memory.use_count() != 1 || memory->size() != size) {
        memory.reset();
        memory = m_allocate(size);
    }
    return memory;
}

void DataCache::dropUnused()
{
    const auto isUnused = [&](const auto& entry) { return !m_used.contains(entry.first); };
    std::erase_if(m_contents, isUnused);
    std::erase_if(m_results, isUnused);
    m_used.clear();
}

} // namespace kernlathe

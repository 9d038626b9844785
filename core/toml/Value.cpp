#include "core/toml/Value.h"

#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/toml/Toml.h"

#include <algorithm>
#include <array>

namespace kernlathe {
namespace {

[[noreturn]] void wrongKind(const Value& value, std::string_view wanted)
{
    static constexpr std::array kinds{"a table", "an array", "a number", "text", "true or false"};
    refuse(value.place(), "{} must be {}, not {}.", value.name.empty() ? "this" : fmt::format("'{}'", value.name),
           wanted, kinds.at(static_cast<size_t>(value.kind)));
}

template <typename Tree>
Tree* childOf(Tree& parent, std::string_view key)
{
    if (parent.isTable())
        return findNamed(parent.items, key);
    const uint64_t index = parseNumber(key).value_or(Number::ofSigned(-1)).bits;
    return index < parent.items.size() ? &parent.items[index] : nullptr;
}

} // namespace

Path extended(Path path, const std::string& key)
{
    path.push_back(key);
    return path;
}

Value Value::ofNumber(Number number)
{
    // TOML's integers are signed.
    if (number.kind == Number::Kind::Unsigned)
        return number.asSigned() < 0 ? ofText(toString(number)) : ofSize(number.bits);
    return {Kind::Number, number};
}

Value Value::ofSizes(const std::vector<uint64_t>& sizes)
{
    std::vector<Value> items;
    std::ranges::transform(sizes, std::back_inserter(items), ofSize);
    return ofArray(std::move(items));
}

Value Value::ofText(std::string text)
{
    return {Kind::Text, {}, std::move(text)};
}

Value Value::ofBoolean(bool truth)
{
    return {Kind::Boolean, Number::ofSigned(truth ? 1 : 0)};
}

Value Value::ofArray(std::vector<Value> items)
{
    return {Kind::Array, {}, {}, std::move(items)};
}

Value Value::typed(std::string_view text)
{
    text = trimmed(text);
    if (const std::optional<Number> number = parseNumber(text))
        return ofNumber(*number);
    if (text == "true" || text == "false")
        return ofBoolean(text == "true");
    if (text.starts_with('[') || text.starts_with('{')) {
        Value value = withErrorPlace({}, excerpt(text),
                                     [&] { return parseToml(fmt::format("value = {}", text), "").items.at(0); });
        value.name.clear();
        return value;
    }
    std::vector<Value> items;
    int depth = 0;
    size_t from = 0;
    for (size_t i = 0; i < text.size(); ++i) {
        depth += (text[i] == '(' ? 1 : 0) - (text[i] == ')' ? 1 : 0);
        if (text[i] != ',' || depth != 0)
            continue;
        items.push_back(typed(text.substr(from, i - from)));
        from = i + 1;
    }
    if (items.empty())
        return ofText(std::string(text));
    items.push_back(typed(text.substr(from)));
    return ofArray(std::move(items));
}

Place Value::place() const
{
    return file ? Place{*file, start.line, start.column} : Place{};
}

Place Value::keyPlace() const
{
    return file && keyStart.line != 0 ? Place{*file, keyStart.line, keyStart.column} : place();
}

const std::string& Value::asText() const
{
    if (!isText())
        wrongKind(*this, "text in quotes");
    return text;
}

bool Value::asBoolean() const
{
    if (kind != Kind::Boolean)
        wrongKind(*this, "true or false");
    return number.isTrue();
}

const std::vector<Value>& Value::asTable() const
{
    if (!isTable())
        wrongKind(*this, "a table");
    return items;
}

std::span<const Value> Value::asList() const
{
    return isArray() ? std::span(items) : std::span(this, 1);
}

size_t Value::asChoice(std::span<const std::string_view> choices) const
{
    const auto found = std::ranges::find(choices, lowered(asText()), lowered);
    if (found == choices.end())
        refuse(place(), "{} cannot be '{}'. The choices are {}.", name, excerpt(text),
               joined({choices.begin(), choices.end()}));
    return static_cast<size_t>(found - choices.begin());
}

void Value::allowKeys(const std::vector<std::string_view>& known) const
{
    for (const Value& member : asTable()) {
        if (std::ranges::count(known, member.name) == 0)
            refuse(member.keyPlace(), "unknown key '{}'. {}", excerpt(member.name),
                   suggestion(member.name, {known.begin(), known.end()}));
    }
}

const Value* Value::find(std::string_view key) const
{
    return childOf(*this, key);
}

const Value* Value::find(const Path& path) const
{
    const Value* value = this;
    for (auto key = path.begin(); value && key != path.end(); ++key)
        value = childOf(*value, *key);
    return value;
}

std::span<const Value> Value::membersOf(std::string_view key) const
{
    const Value* table = find(key);
    return table ? std::span(table->asTable()) : std::span<const Value>();
}

std::span<const Value> Value::listOf(std::string_view key) const
{
    const Value* list = find(key);
    return list ? list->asList() : std::span<const Value>();
}

void Value::set(const Path& path, Value value)
{
    Value* at = this;
    for (const std::string& key : path) {
        Value* child = childOf(*at, key);
        if (!child) {
            if (!at->isTable())
                *at = {Kind::Table, {}, {}, {}, at->name};
            child = &at->items.emplace_back(Value{Kind::Table, {}, {}, {}, key});
        }
        at = child;
    }
    value.name = at->name;
    *at = std::move(value);
}

void Value::erase(const Path& path)
{
    Value* parent = this;
    for (size_t i = 0; parent && i + 1 < path.size(); ++i)
        parent = childOf(*parent, path[i]);
    if (const Value* member = parent && !path.empty() ? childOf(*parent, path.back()) : nullptr)
        parent->items.erase(parent->items.begin() + (member - parent->items.data()));
}

bool Value::operator==(const Value& other) const
{
    if (kind != other.kind || number != other.number || text != other.text || items.size() != other.items.size())
        return false;
    if (!isTable())
        return items == other.items;
    return std::ranges::all_of(items, [&](const Value& member) {
        const Value* twin = other.find(member.name);
        return twin && member == *twin;
    });
}

} // namespace kernlathe

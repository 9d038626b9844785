#include "core/toml/Toml.h"

#include "core/base/Limits.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"

#include <toml++/toml.h>

#include <algorithm>

namespace kernlathe {
namespace {

/// toml++ limits the nesting of values, but follows dotted keys by recursion to any depth.
void checkDottedKeys(std::string_view text, const std::string& file)
{
    int dots = 0;
    for (size_t i = 0; i < text.size(); ++i) {
        const char c = text[i];
        if (c == '"' || c == '\'' || c == '#') {
            const bool isLong = c != '#' && text.substr(i, 3) == std::string(3, c);
            const std::string closing(isLong ? 3 : 1, c == '#' ? '\n' : c);
            for (i += closing.size(); i < text.size() && !text.substr(i).starts_with(closing);)
                i += c == '"' && text[i] == '\\' ? 2 : 1;
            // A long string may end in up to two more of its quotes.
            while (isLong && i + 1 < text.size() && text[i + 1] == c)
                ++i;
        }
        if (c == '\n' || c == '#' || c == ',' || c == '=')
            dots = 0;
        if (c == '.' && ++dots >= limits::projectDepth)
            refuse({file}, "a key has more than {} parts, which is the limit.", limits::projectDepth);
    }
}

Value::Position positionOf(const toml::source_position& position)
{
    return {static_cast<int>(position.line), static_cast<int>(position.column)};
}

Value valueOf(const toml::node& node, const std::shared_ptr<const std::string>& file, int depth)
{
    Value value;
    if (const auto* integer = node.as_integer())
        value = Value::ofNumber(Number::ofSigned(integer->get()));
    else if (const auto* real = node.as_floating_point())
        value = Value::ofNumber(Number::ofReal(real->get()));
    else if (const auto* text = node.as_string())
        value = Value::ofText(text->get());
    else if (const auto* truth = node.as_boolean())
        value = Value::ofBoolean(truth->get());
    value.file = file;
    value.start = positionOf(node.source().begin);
    value.end = positionOf(node.source().end);
    if (node.is_date() || node.is_time() || node.is_date_time())
        refuse(value.place(), "a project cannot hold a date or a time. If this is text, put it in quotes.");
    if (depth > limits::projectDepth)
        refuse(value.place(), "values are nested more than {} deep, which is the limit.", limits::projectDepth);

    if (const toml::array* array = node.as_array()) {
        value.kind = Value::Kind::Array;
        value.items.reserve(array->size());
        for (const toml::node& item : *array)
            value.items.push_back(valueOf(item, file, depth + 1));
    } else if (const toml::table* table = node.as_table()) {
        for (const auto& [key, item] : *table) {
            Value& member = value.items.emplace_back(valueOf(item, file, depth + 1));
            member.name = key.str();
            member.keyStart = positionOf(key.source().begin);
        }
        std::ranges::sort(value.items, {},
                          [](const Value& member) { return std::pair(member.keyStart.line, member.keyStart.column); });
    }
    return value;
}

std::string quotedText(std::string_view text)
{
    std::string result = "\"";
    for (const char c : text) {
        if (c == '"' || c == '\\')
            result += '\\';
        result +=
            (c >= 0 && c < ' ') || c == '\x7f' ? fmt::format("\\u{:04x}", static_cast<int>(c)) : std::string(1, c);
    }
    return result + '"';
}

} // namespace

Value parseToml(std::string_view text, const std::string& file)
{
    text = withoutByteOrderMark(text);
    checkDottedKeys(text, file);
    try {
        return valueOf(toml::parse(text), file.empty() ? nullptr : std::make_shared<const std::string>(file), 0);
    } catch (const toml::parse_error& error) {
        const Value::Position position = positionOf(error.source().begin);
        const std::string_view why = error.description();
        std::string_view advice;
        if (why.find("not representable") != std::string_view::npos)
            advice = " Write a large ulong as an expression, in quotes.";
        else if (why.find("escape sequence") != std::string_view::npos)
            advice = " Write a path with / or in 'single quotes'.";
        else if (why.find("utf-8") != std::string_view::npos)
            advice = " Save the file as UTF-8.";
        refuse({file, position.line, position.column}, "this is not valid TOML. {}.{}", why, advice);
    }
}

std::string formatKey(std::string_view key)
{
    const bool isBare = !key.empty() && std::ranges::all_of(key, [](char c) { return isWordCharacter(c) || c == '-'; });
    return isBare ? std::string(key) : quotedText(key);
}

std::string formatValue(const Value& value)
{
    std::vector<std::string> parts;
    parts.reserve(value.items.size());
    for (const Value& item : value.items)
        parts.push_back(value.isTable() ? fmt::format("{} = {}", formatKey(item.name), formatValue(item))
                                        : formatValue(item));
    switch (value.kind) {
    case Value::Kind::Table: return parts.empty() ? "{}" : fmt::format("{{ {} }}", joined(parts));
    case Value::Kind::Array: return fmt::format("[{}]", joined(parts));
    case Value::Kind::Text: return quotedText(value.text);
    case Value::Kind::Boolean: return value.number.isTrue() ? "true" : "false";
    default: return toLiteral(value.number);
    }
}

} // namespace kernlathe

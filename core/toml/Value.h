#pragma once

#include "core/base/Error.h"
#include "core/model/Number.h"

#include <memory>
#include <span>

namespace kernlathe {

/// Keys and array indices, from the root down.
using Path = std::vector<std::string>;

Path extended(Path path, const std::string& key);

/// A value of a project file, or a whole one. Its accessors throw an Error with its place if it is of another kind.
struct Value {
    enum class Kind : uint8_t { Table, Array, Number, Text, Boolean };

    /// Columns count code points.
    struct Position {
        int line = 0;
        int column = 0;
    };

    Kind kind = Kind::Table;
    Number number; ///< Of a Boolean too.
    std::string text;
    std::vector<Value> items; ///< A table's members are in the file's order.
    std::string name;         ///< Its key, if it is a table's member.

    std::shared_ptr<const std::string> file; ///< Null unless it was read from one.
    Position keyStart;
    Position start;
    Position end;

    static Value ofNumber(Number number);
    static Value ofSize(uint64_t size) { return ofNumber(Number::ofSize(size)); }
    static Value ofSizes(const std::vector<uint64_t>& sizes);
    static Value ofText(std::string text);
    static Value ofBoolean(bool truth);
    static Value ofArray(std::vector<Value> items);
    /// What a user typed into a field or after --set: a number, a TOML array or table, numbers with commas between
    /// them, or else an expression.
    static Value typed(std::string_view text);

    Place place() const;
    Place keyPlace() const;
    bool isTable() const { return kind == Kind::Table; }
    bool isArray() const { return kind == Kind::Array; }
    bool isText() const { return kind == Kind::Text; }

    const std::string& asText() const;
    bool asBoolean() const;
    const std::vector<Value>& asTable() const;
    /// An array's items; any other value stands for an array of itself.
    std::span<const Value> asList() const;
    /// The position of its text among `choices`, in any letter case.
    size_t asChoice(std::span<const std::string_view> choices) const;
    /// Throws if the table has a key that is not among these.
    void allowKeys(const std::vector<std::string_view>& known) const;

    const Value* find(std::string_view key) const;
    const Value* find(const Path& path) const;
    /// The members of the table under that key; none if it is missing.
    std::span<const Value> membersOf(std::string_view key) const;

    /// The items of the list under that key, as asList() has them; none if it is missing.
    std::span<const Value> listOf(std::string_view key) const;

    /// Makes the tables on the way, where there are none.
    void set(const Path& path, Value value);
    void erase(const Path& path);

    /// Places and the order of keys do not count.
    bool operator==(const Value& other) const;
};

} // namespace kernlathe

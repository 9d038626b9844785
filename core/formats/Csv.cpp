#include "core/formats/Csv.h"

#include "core/formats/CsvTable.h"
#include "core/model/Refuse.h"
#include "core/model/Text.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

namespace kernlathe {
namespace {

/// "At.X", "at_x" and "at x" are one name.
std::string looseName(std::string_view name)
{
    std::string loose = lowered(name);
    std::erase_if(loose, [](char c) { return !isWordCharacter(c) || c == '_'; });
    return loose;
}

/// For each number in a row of the data, its column in the file.
std::vector<size_t> columnsFor(const CsvTable& table, const Type& element, Warnings& warnings)
{
    std::vector<size_t> inOrder(table.columns());
    std::iota(inOrder.begin(), inOrder.end(), size_t{0});
    const std::vector<std::string>& header = table.header();
    if (header.empty() || element.kind == Type::Kind::Scalar)
        return inOrder;
    const std::vector<std::string> names = leafNamesOf(element);
    std::multimap<std::string, size_t> unused;
    for (size_t column = 0; column < header.size(); ++column)
        unused.emplace(looseName(header[column]), column);

    std::vector<size_t> byName;
    std::vector<std::string> missing;
    bool isMisplaced = false;
    for (size_t i = 0; i < names.size(); ++i) {
        const auto [first, last] = unused.equal_range(looseName(names[i]));
        auto found = std::find_if(first, last, [&](const auto& entry) { return header[entry.second] == names[i]; });
        found = found == last ? first : found;
        if (found == last) {
            missing.push_back(names[i]);
            continue;
        }
        isMisplaced = isMisplaced || found->second != i;
        byName.push_back(found->second);
        unused.erase(found);
    }
    if (missing.empty() && !unused.empty())
        warnings.push_back(fmt::format("'{}' has no place for {}, such as '{}'.", element.name,
                                       counted(unused.size(), "column"), excerpt(header[unused.begin()->second])));
    if (missing.empty())
        return byName;
    if (isMisplaced || (element.isRecord() && header.size() != names.size()))
        refuse({}, "its header has no column '{}', which '{}' needs. It has {}.", missing[0], element.name,
               excerpt(joined(header)));
    if (element.isRecord())
        warnings.push_back(fmt::format("its header has no column '{}', so the columns fill '{}' in their order.",
                                       missing[0], element.name));
    return inOrder;
}

Extent extentOf(uint64_t rows, uint64_t columns, uint64_t leaves, const ReadRequest& request)
{
    const std::string& element = request.element->name;
    if (request.extent) {
        const Extent& wanted = *request.extent;
        const bool keepsRows = wanted.size() == 1 || rows == 1 || columns <= leaves || columns == wanted[0] * leaves;
        if (countOf({countOf(wanted), leaves}) != rows * columns || !keepsRows)
            refuse({}, "it has {} of {}, which is not {} of {}.", counted(rows, "row"), counted(columns, "value"),
                   toString(wanted), element);
        return wanted;
    }
    if (columns % leaves != 0)
        refuse({}, "its rows have {}, and one '{}' takes {}.", counted(columns, "value"), element, leaves);
    if (columns == leaves || rows == 1)
        return {rows * columns / leaves};
    return {columns / leaves, rows};
}

} // namespace

Array readCsv(std::string_view text, const ReadRequest& request, Warnings& warnings)
{
    const Type& element = request.element.value();
    checkShape({element});
    const std::vector<Leaf> leaves = leavesOf(element);
    if (leaves.empty())
        refuse({}, "'{}' holds no numbers.", element.name);
    const CsvTable table(text, warnings, request.stop);
    const std::vector<size_t> columns = columnsFor(table, element, warnings);
    Array array = makeArray({element, extentOf(table.rows(), columns.size(), leaves.size(), request), request.rowAlign},
                            request.allocate);

    uint64_t index = 0;
    size_t next = 0;
    std::byte* to = nullptr;
    table.forEachRow([&](const CsvTable::Row& row) {
        for (const size_t column : columns) {
            if (next == 0)
                to = array.at(index++);
            const Leaf& leaf = leaves[next];
            const Number value = table.numberAt(row, column);
            if (!store(value, leaf.scalar, to + leaf.offset))
                refuse({}, "line {}: {}.", row.line, doesNotFit(value, leaf.scalar));
            next = next + 1 == leaves.size() ? 0 : next + 1;
        }
    });
    return array;
}

void writeCsv(const Array& array, char separator, QIODevice& device)
{
    const Shape& shape = array.shape;
    const std::vector<Leaf> leaves = leavesOf(shape.element);
    const uint64_t perLine = shape.extent.size() == 1 ? 1 : shape.width();
    std::string text;
    // The names are made of C identifiers, so none needs quotes, and none starts as a spreadsheet's formula does.
    if (shape.extent.size() == 1 && leaves.size() > 1)
        text = joined(leafNamesOf(shape.element), {&separator, 1}) + '\n';
    for (uint64_t index = 0; index < shape.count() && !leaves.empty(); ++index) {
        const std::byte* element = array.at(index);
        for (const Leaf& leaf : leaves)
            text.append(toString(load(leaf.scalar, element + leaf.offset), leaf.scalar)).push_back(separator);
        if ((index + 1) % perLine == 0)
            text.back() = '\n';
        if (text.size() > 1 << 16)
            writeBytes(std::exchange(text, {}), device);
    }
    writeBytes(text, device);
}

} // namespace kernlathe

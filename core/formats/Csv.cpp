#include "core/formats/Csv.h"

#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/formats/CsvTable.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

namespace kernlathe {
namespace {

/// Leaves out the named columns that hold only labels.
std::vector<size_t> columnsWithNumbers(const CsvTable& table, Warnings& warnings)
{
    std::vector<size_t> kept;
    std::vector<std::string> labels;
    for (size_t column = 0; column < table.columns(); ++column) {
        if (table.holdsLabels(column))
            labels.push_back(table.header()[column]);
        else
            kept.push_back(column);
    }
    if (!labels.empty())
        warnings.push_back(
            fmt::format("these columns hold no numbers, and are left out: {}.", excerpt(joined(labels))));
    return kept;
}

/// For each number in a row of the data, its column in the file.
std::vector<size_t> columnsFor(const CsvTable& table, const Type& element, Warnings& warnings)
{
    std::vector<size_t> inOrder(table.columns());
    std::iota(inOrder.begin(), inOrder.end(), size_t{0});
    const std::vector<std::string>& header = table.header();
    if (header.empty())
        return inOrder;
    if (element.kind == Type::Kind::Scalar)
        return columnsWithNumbers(table, warnings);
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
    if (columns == 1 && rows % leaves == 0)
        return {rows / leaves};
    if (columns % leaves != 0)
        refuse({}, "it has {} of {}, and one '{}' takes {}.", counted(rows, "row"), counted(columns, "value"), element,
               leaves);
    if (columns == leaves || rows == 1)
        return {rows * columns / leaves};
    return {columns / leaves, rows};
}

/// Two columns of whole numbers could be one column with a comma in each number, unless the data's size settles it.
void checkComma(const CsvRow& row, uint64_t rows, const ReadRequest& request, Warnings& warnings)
{
    const std::string_view text = trimmed(row.text);
    const bool wantsReals = isReal(request.element->scalar);
    if ((request.extent && countOf(*request.extent) != rows) || (!wantsReals && !couldBeGrouped(text)))
        return;
    const std::string doubt = fmt::format("line {}: '{}' could be one number or two", row.line, excerpt(text));
    const std::string_view advice = wantsReals ? decimalCommaAdvice : "If the comma marks thousands, leave it out.";
    if (request.extent || (row.cells[1].starts_with('0') && row.cells[1].size() > 1))
        refuse({}, "{}. {}", doubt, advice);
    warnings.push_back(
        fmt::format("{}, and is read as two. {} If the comma separates columns, start the file with the line 'sep=,'.",
                    doubt, advice));
}

/// pandas numbers the columns that have no names.
bool looksLikeColumnNumbers(const CsvRow& row)
{
    for (size_t column = 0; column < row.cells.size(); ++column) {
        if (row.cells[column] != std::to_string(column))
            return false;
    }
    const std::string_view below = row.rest.substr(0, row.rest.find_first_of("\r\n"));
    return !below.empty() && static_cast<size_t>(std::ranges::count(below, '.')) == row.cells.size() &&
           row.cells.size() > 1;
}

} // namespace

Array readCsv(const Input& input, const ReadRequest& request, Warnings& warnings)
{
    const Type& element = request.element.value();
    checkShape({element});
    const std::vector<Leaf> leaves = leavesOf(element);
    if (leaves.empty())
        refuse({}, "'{}' holds no numbers.", element.name);
    if (input.textAt(0, 4096).find('\0') != npos)
        refuse({}, "it is not CSV text: it has NUL bytes. If it is in UTF-16, save it as UTF-8.");
    const MemoryPtr bytes = input.whole().memory;
    const std::string_view text = withoutByteOrderMark({reinterpret_cast<const char*>(bytes->data()), bytes->size()});

    const bool isScalar = element.kind == Type::Kind::Scalar;
    CsvTable table(text, isScalar ? std::vector<std::string>() : leafNamesOf(element), warnings, request.stop);
    const std::vector<size_t> columns = columnsFor(table, element, warnings);
    if (columns.empty())
        refuse({}, "it has no column of numbers.");
    const uint64_t rows = table.measure(columns, warnings);
    if (isScalar && table.rowWithDoubtfulComma())
        checkComma(*table.rowWithDoubtfulComma(), rows, request, warnings);
    Array array = makeArray({element, extentOf(rows, columns.size(), leaves.size(), request), request.rowAlign},
                            request.allocate);

    int64_t roundedLine = 0;
    uint64_t index = 0;
    size_t next = 0;
    std::byte* to = nullptr;
    table.forEachRow([&](const CsvRow& row) {
        if (index == 0 && !request.extent && table.header().empty() && looksLikeColumnNumbers(row))
            warnings.push_back(
                fmt::format("line {} is read as numbers. If it only numbers the columns, delete it.", row.line));
        for (const size_t column : columns) {
            if (next == 0)
                to = array.at(index++);
            const Leaf& leaf = leaves[next];
            const Number value = table.numberAt(row, column);
            if (!store(value, leaf.scalar, to + leaf.offset))
                refuse({}, "line {}: {}.", row.line, doesNotFit(value, leaf.scalar));
            if (roundedLine == 0 && value.kind == Number::Kind::Real && !isReal(leaf.scalar) &&
                std::abs(value.asReal()) >= 0x1p53)
                roundedLine = row.line;
            next = next + 1 == leaves.size() ? 0 : next + 1;
        }
    });
    if (roundedLine > 0)
        warnings.push_back(fmt::format(
            "line {}: an integer this large is exact only without a point or an exponent, so it may have been rounded.",
            roundedLine));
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

#include "core/formats/CsvRows.h"

#include "core/base/Refuse.h"
#include "core/base/Text.h"

#include <algorithm>

namespace kernlathe {

size_t CsvRow::takeCells(std::string_view from, char separator)
{
    cells.clear();
    bool quoted = false;
    size_t start = 0;
    size_t at = 0;
    for (bool ended = false; !ended; ++at) {
        ended = at == from.size() || (!quoted && (from[at] == '\n' || from[at] == '\r'));
        if (!ended && from[at] == '"' &&
            (quoted || trimmed(from.substr(start, at - start)).empty() || from[at - 1] == '"'))
            quoted = !quoted;
        if (!ended && (quoted || (from[at] != separator && (separator != ' ' || from[at] != '\t'))))
            continue;
        std::string_view cell = trimmed(from.substr(start, at - start));
        const bool isGap = separator == ' ' && cell.empty();
        if (cell.size() >= 2 && cell.front() == '"' && cell.back() == '"')
            cell = trimmed(cell.substr(1, cell.size() - 2));
        if (!isGap)
            cells.push_back(cell);
        start = at + 1;
    }
    hasOpenQuote = quoted && !isComment;
    width = cells.size();
    while (!cells.empty() && cells.back().empty())
        cells.pop_back();
    return at - 1;
}

bool CsvRow::advance(char separator)
{
    if (rest.empty())
        return false;
    // A quoted cell can span lines.
    line += 1 + (text.find('"') == npos ? 0 : std::ranges::count(text, '\n'));
    const std::string_view start = rest.substr(std::min(rest.find_first_not_of(' '), rest.size()));
    isComment = start.starts_with('#') && !isMissingNumber(start.substr(0, start.find_first_of(",;|\t \r\n")));
    if (isComment) {
        text = rest.substr(0, rest.find_first_of("\r\n"));
        takeCells(trimmed(text.substr(std::min(text.find_first_not_of("# "), text.size()))), separator);
    } else {
        text = rest.substr(0, takeCells(rest, separator));
    }
    rest.remove_prefix(text.size());
    // Python's csv module ends lines so on Windows, unless it is told not to.
    rest.remove_prefix(rest.starts_with("\r\r\n") ? 1 : 0);
    takeLine(rest);
    return true;
}

bool CsvRow::isNumbers() const
{
    const auto first = std::ranges::find_if_not(cells, &std::string_view::empty);
    return first != cells.end() &&
           std::all_of(first, cells.end(), [](std::string_view cell) { return numberInCell(cell).has_value(); });
}

bool CsvRow::hasNumber() const
{
    return std::ranges::any_of(cells, [](std::string_view cell) { return numberInCell(cell).has_value(); });
}

Number CsvRow::numberAt(size_t column) const
{
    const std::string_view written = cell(column);
    if (const std::optional<Number> number = numberInCell(written))
        return *number;
    if (written.empty())
        refuse({}, "line {}, column {} is empty.", line, column + 1);
    refuse({}, "line {}, column {}: '{}' is not a number.", line, column + 1, excerpt(written));
}

void CsvRow::checkQuotes() const
{
    if (hasOpenQuote)
        refuse({}, "line {} opens a quote that is never closed.", line);
}

void NotedLines::add(int64_t line, uint64_t lines)
{
    first = count == 0 ? line : first;
    count += lines;
}

void NotedLines::warn(std::string_view what, Warnings& warnings) const
{
    if (count > 0)
        warnings.push_back(
            fmt::format("line {} {}{}", first, what,
                        count == 1 ? "" : fmt::format(" The same goes for {}.", counted(count - 1, "later line"))));
}

char separatorOf(std::string_view text, int rowsToTry)
{
    // A comma may be a decimal one, so it comes after the others.
    for (const char separator : {';', '\t', '|', ',', ' '}) {
        CsvRow row{.rest = text};
        for (int seen = 0; seen < rowsToTry && row.advance(separator);) {
            if (row.isComment || row.cells.empty())
                continue;
            if (row.cells.size() > 1 && row.isNumbers())
                return separator;
            ++seen;
        }
    }
    // There is one column, or no row is without a label or a slip. The last row with a number shows what was meant.
    char likeliest = ',';
    int64_t latest = 0;
    for (const char separator : {';', '\t', '|', ',', ' '}) {
        CsvRow row{.rest = text};
        for (int seen = 0; seen < rowsToTry && row.advance(separator); seen += row.cells.empty() ? 0 : 1) {
            const bool isCut = row.width > (separator == ' ' ? 2 : 1);
            const bool isProse = row.isComment && row.text.find("# ") != npos;
            if (row.line > latest && !isProse && row.hasNumber() && (isCut || (separator == ',' && !row.isComment))) {
                latest = row.line;
                likeliest = separator;
            }
        }
    }
    return likeliest;
}

std::optional<Number> numberInCell(std::string_view cell)
{
    if (const std::optional<Number> number = parseNumber(cell))
        return number;
    if (cell.size() > 400)
        return std::nullopt;
    std::string plain = lowered(cell);
    if (plain == "true" || plain == "false")
        return Number::ofSigned(plain == "true" ? 1 : 0);
    if (constexpr std::string_view minusSign = "\xE2\x88\x92"; plain.starts_with(minusSign))
        plain.replace(0, minusSign.size(), "-");
    std::ranges::replace(plain, ',', '.');
    return parseNumber(plain);
}

bool startsLikeNumber(std::string_view cell)
{
    const size_t digit = cell.find_first_not_of("+-.");
    return digit != npos && isDigit(cell[digit]);
}

bool isLikeNumber(std::string_view cell)
{
    if (startsLikeNumber(cell) && cell.find(' ') == npos)
        return true;
    return std::ranges::any_of(cell, isDigit) && cell.find_first_not_of("0123456789+-.,%()<>~' $€£¥") == npos;
}

bool isMissingNumber(std::string_view cell)
{
    static const std::vector<std::string_view> marks = split("na n/a n.a. #n/a <na> null none nil missing - -- ? .");
    const bool isSpreadsheetError = cell.starts_with('#') && cell.size() > 3 &&
                                    (cell.ends_with('!') || cell.ends_with('?')) &&
                                    std::ranges::none_of(cell, [](char c) { return c >= 'a' && c <= 'z'; });
    const bool isSodium = cell == "Na";
    return isSpreadsheetError || (!isSodium && std::ranges::count(marks, lowered(cell.substr(0, 16))) > 0);
}

std::string looseName(std::string_view name)
{
    // A bracket holds a unit, unless it holds an index.
    const size_t bracket = name.find_last_of("([");
    if (bracket != npos && bracket > 0 && name.find_first_not_of("0123456789)] ", bracket + 1) != npos)
        name = name.substr(0, bracket);
    std::string loose = lowered(name);
    std::erase_if(loose,
                  [](char c) { return static_cast<unsigned char>(c) < 128 && (!isWordCharacter(c) || c == '_'); });
    return loose;
}

} // namespace kernlathe

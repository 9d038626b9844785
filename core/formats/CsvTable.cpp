#include "core/formats/CsvTable.h"

#include "core/model/Refuse.h"
#include "core/model/Text.h"

#include <algorithm>

namespace kernlathe {
namespace {

constexpr int mostHeadings = 200;

/// "1,234" is a thousand and more to some, and little more than one to others.
bool couldBeGrouped(std::string_view cell)
{
    cell.remove_prefix(cell.starts_with('-') || cell.starts_with('+') ? 1 : 0);
    const size_t comma = cell.find(',');
    return comma >= 1 && comma <= 3 && cell.size() == comma + 4 && cell[0] != '0' &&
           std::ranges::all_of(cell.substr(comma + 1), isDigit);
}

bool startsLikeNumber(std::string_view cell)
{
    const size_t digit = cell.find_first_not_of("+-.");
    return digit != npos && isDigit(cell[digit]);
}

/// What spreadsheets and statistics programs write where a number is missing: "#DIV/0!", "#N/A", "n/a".
bool isMissingNumber(std::string_view cell)
{
    const std::string lower = lowered(cell.substr(0, 16));
    return lower == "n/a" || lower == "#n/a" || lower == "null" ||
           (cell.starts_with('#') && cell.size() > 2 && (cell.ends_with('!') || cell.ends_with('?')));
}

} // namespace

CsvTable::CsvTable(std::string_view text, Warnings& warnings, std::stop_token stop)
    : m_stop(std::move(stop)), m_body(withoutByteOrderMark(text))
{
    if (m_body.substr(0, 4096).find('\0') != npos)
        refuse({}, "it is not CSV text: it has NUL bytes. If it is in UTF-16, save it as UTF-8.");
    if (std::string_view rest = m_body; lowered(rest.substr(0, 4)) == "sep=" && rest.size() > 4) {
        m_separator = rest[4];
        takeLine(m_body);
        m_linesBeforeBody = 1;
    } else {
        chooseSeparator(m_body);
    }
    skipHeadings(warnings);
    measure();
}

bool CsvTable::takeRow(std::string_view& text, Row& row) const
{
    row.cells.clear();
    while (row.cells.empty() && !text.empty()) {
        ++row.line;
        if (text[0] == '#' && !isMissingNumber(text.substr(0, text.find_first_of(",;|\t \r\n")))) {
            takeLine(text);
            continue;
        }
        bool quoted = false;
        size_t start = 0;
        size_t at = 0;
        for (bool ended = false; !ended; ++at) {
            ended = at == text.size() || (!quoted && (text[at] == '\n' || text[at] == '\r'));
            if (!ended && text[at] == '"' &&
                (quoted || trimmed(text.substr(start, at - start)).empty() || text[at - 1] == '"'))
                quoted = !quoted;
            if (!ended && (quoted || text[at] != m_separator))
                continue;
            std::string_view cell = trimmed(text.substr(start, at - start));
            if (cell.size() >= 2 && cell.front() == '"' && cell.back() == '"')
                cell = trimmed(cell.substr(1, cell.size() - 2));
            if (m_separator != ' ' || !cell.empty())
                row.cells.push_back(cell);
            start = at + 1;
        }
        text.remove_prefix(at - 1);
        takeLine(text);
        while (!row.cells.empty() && row.cells.back().empty())
            row.cells.pop_back();
    }
    return !row.cells.empty();
}

std::optional<Number> CsvTable::numberIn(std::string_view cell) const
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

bool CsvTable::isNumbers(const Row& row) const
{
    const auto first = std::ranges::find_if_not(row.cells, &std::string_view::empty);
    return std::all_of(first, row.cells.end(), [&](std::string_view cell) { return numberIn(cell).has_value(); });
}

void CsvTable::chooseSeparator(std::string_view text)
{
    const std::string_view sample = text.substr(0, 1 << 22);
    // The first that cuts a row into numbers. A comma may be a decimal one, so it comes after the others.
    for (const char separator : {';', '\t', '|', ',', ' '}) {
        m_separator = separator;
        std::string_view rest = sample;
        Row row;
        for (int seen = 0; seen < 2 * mostHeadings && takeRow(rest, row); ++seen) {
            if (row.cells.size() > 1 && isNumbers(row))
                return;
        }
    }
    // One column, or no row without a slip. The last line shows what was meant.
    const std::string_view end = trimmed(sample);
    const std::string_view lastLine = end.substr(end.find_last_of("\r\n") + 1);
    const size_t found = lastLine.find_first_of(";\t|");
    m_separator = found == npos ? ',' : lastLine[found];
}

void CsvTable::skipHeadings(Warnings& warnings)
{
    std::vector<Row> headings;
    Row row{m_linesBeforeBody};
    // Under a header of its own width, a row may have labels beside its numbers.
    const auto isData = [&] {
        const auto isNumber = [&](std::string_view cell) { return numberIn(cell).has_value(); };
        return isNumbers(row) ||
               (!headings.empty() && headings.back().cells.size() == row.cells.size() &&
                std::ranges::none_of(headings.back().cells, isNumber) && std::ranges::any_of(row.cells, isNumber));
    };
    for (std::string_view rest = m_body; headings.size() <= mostHeadings && takeRow(rest, row) && !isData();
         m_body = rest) {
        m_linesBeforeBody = row.line;
        headings.push_back(row);
    }
    if (row.cells.empty() || headings.size() > mostHeadings) {
        // Most likely one cell spoils every row, so point at one.
        for (size_t column = 0; headings.size() > 1 && column < headings.back().cells.size(); ++column)
            numberAt(headings.back(), column);
        refuse({}, "it has no row of numbers.");
    }
    m_skippedColumns =
        static_cast<size_t>(std::ranges::find_if_not(row.cells, &std::string_view::empty) - row.cells.begin());
    // A row as wide as the data, with something like a number in it, is data with a slip in it.
    for (const Row& heading : headings) {
        const auto isNumeric = [&](std::string_view cell) {
            return isMissingNumber(cell) || (startsLikeNumber(cell) && (numberIn(cell) || cell.find(' ') == npos));
        };
        for (size_t column = 0;
             heading.cells.size() == row.cells.size() && std::ranges::any_of(heading.cells, isNumeric) &&
             column + m_skippedColumns < row.cells.size();
             ++column)
            numberAt(heading, column);
    }
    if (headings.empty())
        return;
    const Row& last = headings.back();
    if (last.cells.size() == 1 && row.cells.size() == 2 && m_separator == ',' && isIdentifier(last.cells[0]))
        refuse({},
               "line {} names one column, and line {} has two. If its comma is a decimal one, write a point, or start "
               "the file with the line sep=;",
               last.line, row.line);
    if (last.cells.size() != row.cells.size())
        return;
    // A column that has a name is not a margin, though its first cell be empty.
    while (m_skippedColumns > 0 && !last.cells[m_skippedColumns - 1].empty())
        --m_skippedColumns;
    if (last.cells.size() > 1 && last.cells[0].empty() && !row.cells[0].empty()) {
        m_skippedColumns = 1;
        warnings.emplace_back("its first column has no name, so it is taken for row numbers and left out.");
    }
    m_header.assign(last.cells.begin() + static_cast<std::ptrdiff_t>(m_skippedColumns), last.cells.end());
}

void CsvTable::measure()
{
    int64_t firstLine = 0;
    std::string doubt;
    forEachRow([&](const Row& row) {
        const size_t columns = row.cells.size() - std::min(m_skippedColumns, row.cells.size());
        if (m_rows++ == 0) {
            m_columns = columns;
            firstLine = row.line;
        }
        if (columns != m_columns)
            refuse({}, "line {} has {}, and line {} has {}.", row.line, counted(columns, "value"), firstLine,
                   m_columns);
        if (m_skippedColumns > 0 && m_header.empty() && !row.cells[0].empty())
            refuse({}, "line {}, column 1 is empty.", firstLine);
        for (const std::string_view cell : row.cells) {
            if (m_hasDecimalComma || cell.find(',') == npos)
                continue;
            m_hasDecimalComma = !couldBeGrouped(cell) && numberIn(cell);
            if (doubt.empty() && couldBeGrouped(cell))
                doubt = fmt::format("line {}: the comma in '{}' could mark decimals or thousands. Write a decimal "
                                    "point, and no separator of thousands.",
                                    row.line, cell);
        }
    });
    if (!doubt.empty() && !m_hasDecimalComma)
        refuse({}, "{}", doubt);
}

void CsvTable::forEachRow(const std::function<void(const Row&)>& visit) const
{
    Row row{m_linesBeforeBody};
    for (std::string_view rest = m_body; takeRow(rest, row);) {
        throwIfStopped(m_stop);
        visit(row);
    }
}

Number CsvTable::numberAt(const Row& row, size_t column) const
{
    column += m_skippedColumns;
    const std::string_view cell = row.cells.at(column);
    if (m_hasDecimalComma && cell.find('.') != npos)
        refuse({},
               "line {}, column {}: '{}' has a point, and other cells have a decimal comma. Use one mark, and no "
               "separator of thousands.",
               row.line, column + 1, excerpt(cell));
    if (const std::optional<Number> number = numberIn(cell))
        return *number;
    if (cell.empty())
        refuse({}, "line {}, column {} is empty.", row.line, column + 1);
    refuse({}, "line {}, column {}: '{}' is not a number.", row.line, column + 1, excerpt(cell));
}

} // namespace kernlathe

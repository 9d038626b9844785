#include "core/formats/CsvTable.h"

#include "core/base/Refuse.h"
#include "core/base/Text.h"

#include <algorithm>
#include <utility>

namespace kernlathe {
namespace {

bool statesSeparator(std::string_view text)
{
    return lowered(text.substr(0, 4)) == "sep=" && text.size() > 4;
}

/// What comes before the first row.
CsvRow startOf(std::string_view text)
{
    CsvRow start{.rest = text};
    if (statesSeparator(text)) {
        takeLine(start.rest);
        start.line = 1;
    }
    return start;
}

/// "-1,5" or "2,25e-3".
bool couldBeOneNumber(const CsvRow& row)
{
    const std::string_view text = trimmed(row.text);
    const size_t comma = text.find(',');
    return row.width == 2 && comma != npos && comma > 0 && comma + 1 < text.size() && isDigit(text[comma - 1]) &&
           isDigit(text[comma + 1]) && numberInCell(text);
}

/// "1,000.5" and "2 050" are more likely one number than two, of which only the second is padded with zeros.
bool cutsThousands(const CsvRow& row)
{
    const auto isCut = [](std::string_view left, std::string_view right) {
        return right.starts_with('0') && right.substr(0, right.find('.')).size() == 3 && isDigit(right[1]) &&
               !left.empty() && !left.starts_with('0') && left.size() <= 4 && left.find('.') == npos;
    };
    return std::ranges::adjacent_find(row.cells, isCut) != row.cells.end();
}

} // namespace

bool couldBeGrouped(std::string_view cell)
{
    cell.remove_prefix(cell.starts_with('-') || cell.starts_with('+') ? 1 : 0);
    const size_t comma = cell.find(',');
    return comma >= 1 && comma <= 3 && cell.size() == comma + 4 && cell[0] != '0' &&
           std::ranges::all_of(cell.substr(comma + 1), isDigit);
}

CsvTable::CsvTable(std::string_view text, const std::vector<std::string>& fields, Warnings& warnings,
                   std::stop_token stop)
    : m_stop(std::move(stop)), m_isSeparatorStated(statesSeparator(text)),
      m_separator(m_isSeparatorStated ? text[4] : separatorOf(text, 2 * mostCsvTitles)),
      m_headings(startOf(text), m_separator, fields, warnings), m_header(m_headings.header())
{
    const std::vector<std::string_view>& first = m_headings.firstRow().cells;
    // A column that has a name is not a margin, though its first cell be empty.
    while (first[m_skippedColumns].empty() && (m_header.empty() || m_header[m_skippedColumns].empty()))
        ++m_skippedColumns;
    m_hasRowNumbers = m_header.size() > 1 && m_header[0].empty() && !first[0].empty();
    if (m_hasRowNumbers) {
        m_skippedColumns = 1;
        warnings.emplace_back("its first column has no name, so it is taken for row numbers and left out.");
    }
    m_columns = std::max(first.size(), m_header.size()) - m_skippedColumns;
    if (!m_header.empty())
        m_header.erase(m_header.begin(), m_header.begin() + static_cast<std::ptrdiff_t>(m_skippedColumns));
}

bool CsvTable::holdsLabels(size_t column) const
{
    bool hasLabel = false;
    bool hasMissingNumber = false;
    for (CsvRow row = m_headings.last(); row.advance(m_separator);) {
        throwIfStopped(m_stop);
        const std::string_view cell = isRow(row) ? row.cell(m_skippedColumns + column) : "";
        if (std::ranges::any_of(split(cell), isLikeNumber) || numberInCell(cell))
            return false;
        hasLabel = hasLabel || (!cell.empty() && !isMissingNumber(cell));
        hasMissingNumber = hasMissingNumber || isMissingNumber(cell);
    }
    return hasLabel || !hasMissingNumber;
}

bool CsvTable::isRow(const CsvRow& row) const
{
    if (row.isComment)
        return m_headings.isLabelledRow(row);
    // Programs write "" for a row whose one value is missing, so that it is not taken for an empty line.
    return !row.cells.empty() || (m_columns + m_skippedColumns == 1 && row.width == 1 && row.text.find('"') != npos);
}

void CsvTable::checkRow(const CsvRow& row) const
{
    row.checkQuotes();
    const CsvRow& first = m_headings.firstRow();
    if (!row.fits(m_skippedColumns + m_columns) && row.cells.size() != first.cells.size()) {
        const bool mayBeDecimal = m_separator == ',' && std::min(row.width, first.width) == 1 &&
                                  (couldBeOneNumber(row) || couldBeOneNumber(first));
        refuse({}, "line {} has {}, and line {} has {}.{}{}", row.line,
               counted(row.cells.size() - std::min(m_skippedColumns, row.cells.size()), "value"), first.line, m_columns,
               mayBeDecimal ? " " : "", mayBeDecimal ? decimalCommaAdvice : "");
    }
    for (size_t column = m_hasRowNumbers ? 1 : 0; column < m_skippedColumns; ++column) {
        if (!row.cell(column).empty())
            refuse({}, "line {}, column {} is empty.", first.line, column + 1);
    }
}

void CsvTable::noteCommas(const CsvRow& row, const std::vector<size_t>& used, bool isFirst)
{
    if (m_separator == ',' && !m_isSeparatorStated && m_header.empty() && (isFirst || m_doubtfulComma)) {
        if (!couldBeOneNumber(row))
            m_doubtfulComma.reset();
        else if (isFirst || (row.cells[1].starts_with('0') && row.cells[1].size() > 1))
            m_doubtfulComma = row;
    }
    for (const size_t column : used) {
        const std::string_view cell = row.cell(m_skippedColumns + column);
        if (m_hasDecimalComma || cell.find(',') == npos)
            continue;
        m_hasDecimalComma = !couldBeGrouped(cell) && numberInCell(cell);
        if (m_groupingDoubt.empty() && couldBeGrouped(cell))
            m_groupingDoubt =
                fmt::format("line {}: the comma in '{}' could mark decimals or thousands. Write a decimal "
                            "point, and no thousands separator.",
                            row.line, cell);
    }
}

uint64_t CsvTable::measure(const std::vector<size_t>& used, Warnings& warnings)
{
    const size_t width = m_skippedColumns + m_columns;
    uint64_t rows = 0;
    NotedLines empty;
    NotedLines pendingBlanks; // Those after the last row are no part of the table.
    NotedLines commented;
    NotedLines labelled;
    NotedLines cut;
    const bool mayCutNumbers = !m_isSeparatorStated && m_header.empty() && (m_separator == ',' || m_separator == ' ');
    for (CsvRow row = m_headings.last(); row.advance(m_separator);) {
        throwIfStopped(m_stop);
        if (isRow(row)) {
            checkRow(row);
            noteCommas(row, used, rows++ == 0);
            empty.add(pendingBlanks.first, std::exchange(pendingBlanks.count, 0));
            if (row.isComment)
                labelled.add(row.line);
            if (mayCutNumbers && !m_doubtfulComma && cutsThousands(row))
                cut.add(row.line);
        } else if (row.isComment) {
            const bool isOneWord = width == 1 && rows > 0 && trimmed(row.text).size() > 1 && row.text.find(' ') == npos;
            if (isOneWord || (row.fits(width) && row.hasNumber() && (m_separator != ' ' || row.isNumbers())))
                commented.add(row.line);
        } else if (row.width > 1 || row.text.find('"') != npos) {
            empty.add(row.line);
        } else if (width == 1 && (rows > 0 || !m_header.empty())) {
            pendingBlanks.add(row.line);
        }
    }
    if (!m_groupingDoubt.empty() && !m_hasDecimalComma)
        refuse({}, "{}", m_groupingDoubt);
    if (const CsvRow& title = m_headings.last();
        m_doubtfulComma && title.cells.size() == 1 && isIdentifier(title.cells[0]))
        refuse({}, "line {} names one column, and line {} has two. {}", title.line, m_headings.firstRow().line,
               decimalCommaAdvice);
    empty.warn("has no values and is left out, so any later rows move up.", warnings);
    commented.warn("looks like a row, but starts with #, so it is left out as a comment.", warnings);
    labelled.warn("starts with #, but has the header's columns, so it is read as a row.", warnings);
    cut.warn("seems to have a thousands separator, which is read as a column separator.", warnings);
    return rows;
}

void CsvTable::forEachRow(const std::function<void(const CsvRow&)>& visit) const
{
    for (CsvRow row = m_headings.last(); row.advance(m_separator);) {
        throwIfStopped(m_stop);
        if (isRow(row))
            visit(row);
    }
}

Number CsvTable::numberAt(const CsvRow& row, size_t column) const
{
    column += m_skippedColumns;
    if (m_hasDecimalComma && row.cell(column).find('.') != npos)
        refuse({},
               "line {}, column {}: '{}' has a point, and other cells have a decimal comma. Use one mark, and no "
               "thousands separator.",
               row.line, column + 1, excerpt(row.cell(column)));
    return row.numberAt(column);
}

} // namespace kernlathe

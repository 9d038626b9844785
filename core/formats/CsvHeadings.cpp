#include "core/formats/CsvHeadings.h"

#include "core/base/Refuse.h"
#include "core/base/Text.h"

#include <algorithm>

namespace kernlathe {
namespace {

void checkCells(const CsvRow& row, size_t first)
{
    for (size_t column = first; column < row.cells.size(); ++column)
        row.numberAt(column);
}

} // namespace

CsvHeadings::CsvHeadings(const CsvRow& start, char separator, const std::vector<std::string>& fields,
                         Warnings& warnings)
    : m_last(start), m_firstRow(start)
{
    for (const std::string& field : fields)
        m_fields.insert(looseName(field));
    for (CsvRow& row = m_firstRow;;) {
        if (!row.advance(separator))
            refuseTable(false);
        row.checkQuotes();
        if (row.cells.empty())
            continue;
        if (isData(row))
            break;
        noteNames(row, separator);
        m_hasCommentedNumbers = m_hasCommentedNumbers || (row.isComment && row.hasNumber());
        if (row.isComment)
            continue;
        if (m_titles.size() == mostCsvTitles)
            refuseTable(true);
        m_titles.push_back(row);
        m_last = row;
    }
    checkTitles(chooseHeader(separator, warnings), warnings);
}

bool CsvHeadings::isLabelledRow(const CsvRow& row) const
{
    return m_labelledColumns > 0 && row.fits(m_labelledColumns) && row.hasNumber() &&
           !trimmed(row.text).starts_with("# ");
}

bool CsvHeadings::isData(const CsvRow& row) const
{
    if (row.isComment)
        return isLabelledRow(row);
    // Under a header of its own width, a row may have labels beside its numbers.
    const auto isHeader = [&](const CsvRow& above) { return row.fits(above.cells.size()) && !above.hasNumber(); };
    return row.isNumbers() ||
           (row.hasNumber() && ((!m_titles.empty() && isHeader(m_titles.back())) ||
                                bestNaming([&](const Naming& naming) { return row.fits(naming.row.cells.size()); })));
}

void CsvHeadings::noteNames(const CsvRow& row, char separator)
{
    Naming naming{row, 0, row.isComment || row.cells.size() == 1 || separator == ' '};
    std::vector<std::string_view>& names = naming.row.cells;
    // NumPy writes the header that it is given after a #, whatever the separator. People write "# columns: a b".
    if (row.isComment && names[0].find(':') != npos) {
        names[0] = trimmed(names[0].substr(names[0].find(':') + 1));
        names.erase(names.begin(), names.begin() + (names[0].empty() ? 1 : 0));
        naming.row.width = names.size();
    }
    if (names.size() == 1) {
        names = split(names[0], " \t,;|");
        naming.row.width = names.size();
    }
    std::set<std::string> named;
    for (const std::string_view name : names) {
        if (std::string loose = looseName(name); m_fields.contains(loose))
            named.insert(std::move(loose));
    }
    naming.fields = named.size();
    if (named.empty())
        return;
    if (named.size() == m_fields.size())
        m_labelledColumns = m_fields.contains(looseName(names[0])) ? 0 : names.size();
    if (m_namings.size() > mostCsvTitles)
        m_namings.erase(std::ranges::min_element(m_namings, {}, &Naming::fields));
    m_namings.push_back(std::move(naming));
}

/// The last of those that name the most fields.
const CsvHeadings::Naming* CsvHeadings::bestNaming(const std::function<bool(const Naming&)>& isEligible) const
{
    const Naming* best = nullptr;
    for (const Naming& naming : m_namings) {
        if (isEligible(naming) && (!best || naming.fields >= best->fields))
            best = &naming;
    }
    return best;
}

/// Returns its line, or 0.
int64_t CsvHeadings::chooseHeader(char separator, Warnings& warnings)
{
    const auto columnsUnder = [&](const CsvRow& row) { return std::max(row.cells.size(), m_firstRow.cells.size()); };
    const Naming* named = bestNaming([&](const Naming& naming) {
        return naming.row.fits(columnsUnder(naming.row)) && m_firstRow.fits(columnsUnder(naming.row));
    });
    const Naming* unfit = named ? nullptr : bestNaming([](const Naming& naming) { return naming.fields > 1; });
    const CsvRow* header = named ? &named->row : nullptr;
    if (!header && !m_titles.empty() && m_firstRow.fits(m_titles.back().cells.size()))
        header = &m_titles.back();
    if (unfit && !unfit->isProse)
        refuse({}, "line {} names {}, and line {} has {}.", unfit->row.line, counted(unfit->row.cells.size(), "column"),
               m_firstRow.line, m_firstRow.cells.size());
    if (unfit)
        warnings.push_back(fmt::format(
            "line {} names fields, but not one for each column, so it is not used as a header.", unfit->row.line));
    if (!header && !unfit && !m_titles.empty() && m_titles.back().cells.size() > 1 && separator != ' ' &&
        std::ranges::all_of(m_titles.back().cells, isIdentifier))
        warnings.push_back(fmt::format("line {} names {}, but the rows have {}, so it is not used as a header.",
                                       m_titles.back().line, counted(m_titles.back().cells.size(), "column"),
                                       m_firstRow.cells.size()));
    if (!named || named->row.cells.size() != m_labelledColumns)
        m_labelledColumns = 0;
    if (!header)
        return 0;
    m_header.assign(header->cells.begin(), header->cells.end());
    m_header.resize(columnsUnder(*header));
    if (header->line > m_last.line)
        m_last = *header;
    return header->line;
}

/// No row of the table may pass for a title unremarked.
void CsvHeadings::checkTitles(int64_t headerLine, Warnings& warnings) const
{
    const std::vector<std::string_view>& first = m_firstRow.cells;
    const auto margin = static_cast<size_t>(std::ranges::find_if_not(first, &std::string_view::empty) - first.begin());
    const auto isWhollyNamed = [&](int64_t line) {
        return bestNaming([&](const Naming& naming) {
                   return naming.row.line == line && naming.fields == m_fields.size();
               }) != nullptr;
    };
    NotedLines doubtful;
    bool followsNames = false;
    for (const CsvRow& title : m_titles) {
        if (title.line == headerLine && isWhollyNamed(title.line))
            continue;
        const bool isAsWide = title.cells.size() == first.size();
        const bool isAllMissing = std::ranges::all_of(title.cells, [](std::string_view cell) {
            return cell.empty() || isMissingNumber(cell) || numberInCell(cell);
        });
        if (isAsWide && (isAllMissing || title.hasNumber() || std::ranges::any_of(title.cells, isLikeNumber)))
            checkCells(title, margin);
        // A header without fields' names is the last title, and may be a row under the real one.
        const bool isBelowHeader = headerLine > 0 && (title.line > headerLine || (followsNames && isAsWide));
        const bool hasNumberInWords =
            isAsWide && first.size() == 1 && std::ranges::any_of(split(title.cells[0]), startsLikeNumber);
        if (isBelowHeader || std::ranges::any_of(title.cells, isMissingNumber) || title.hasNumber() ||
            startsLikeNumber(title.cells[0]) || (hasNumberInWords && title.line == headerLine))
            doubtful.add(title.line);
        followsNames = followsNames || (isAsWide && (first.size() > 1 || isIdentifier(title.cells[0])));
    }
    doubtful.warn("could be a row, but is taken for a heading.", warnings);
}

void CsvHeadings::refuseTable(bool hasTooManyTitles) const
{
    // Most likely one cell spoils every row, so point at one.
    if (m_titles.size() > 1 &&
        (!hasTooManyTitles || m_titles.back().hasNumber() || isLikeNumber(m_titles.back().cells[0])))
        checkCells(m_titles.back(), 0);
    if (hasTooManyTitles)
        refuse({}, "it has no row of numbers after {} rows of titles, which is the limit.", mostCsvTitles);
    refuse({}, "it has no row of numbers.{}",
           m_hasCommentedNumbers ? " Lines that start with # are comments; put such a label in quotes." : "");
}

} // namespace kernlathe

#pragma once

#include "core/formats/CsvHeadings.h"

namespace kernlathe {

/// The numbers in CSV text as people and spreadsheets save it: with any usual separator and line ends, quotes,
/// decimal commas, empty rows, comments, and titles or a header above the first row of numbers.
class CsvTable {
public:
    /// Finds the dialect and the header. `fields` are the names of the numbers of an element.
    CsvTable(std::string_view text, const std::vector<std::string>& fields, Warnings& warnings, std::stop_token stop);

    uint64_t columns() const { return m_columns; }
    /// One name for each column, or none.
    const std::vector<std::string>& header() const { return m_header; }
    /// Whether the column is empty or has words, and no cell that is or could have been a number.
    bool holdsLabels(size_t column) const;

    /// Counts the rows, and warns of lines that are left out and could have been rows. Throws an Error if the rows
    /// differ in length, or a cell in one of the `used` columns could mean two numbers.
    uint64_t measure(const std::vector<size_t>& used, Warnings& warnings);
    /// After measure: a row such as "1,5", if every row could be one number with a comma in it as well as two.
    const std::optional<CsvRow>& rowWithDoubtfulComma() const { return m_doubtfulComma; }

    void forEachRow(const std::function<void(const CsvRow&)>& visit) const;
    /// Throws an Error that gives the line and the column if the cell is no number.
    Number numberAt(const CsvRow& row, size_t column) const;

private:
    bool isRow(const CsvRow& row) const;
    void checkRow(const CsvRow& row) const;
    void noteCommas(const CsvRow& row, const std::vector<size_t>& used, bool isFirst);

    std::stop_token m_stop;
    bool m_isSeparatorStated;
    char m_separator;
    CsvHeadings m_headings;
    std::vector<std::string> m_header;
    size_t m_skippedColumns = 0; ///< An empty margin, or row numbers.
    bool m_hasRowNumbers = false;
    uint64_t m_columns = 0;
    bool m_hasDecimalComma = false;
    std::string m_groupingDoubt;
    std::optional<CsvRow> m_doubtfulComma;
};

/// "1,234" is a thousand and more to some, and little more than one to others.
bool couldBeGrouped(std::string_view cell);

constexpr std::string_view decimalCommaAdvice =
    "If the comma is a decimal one, write a point, or start the file with the line 'sep=;'.";

} // namespace kernlathe

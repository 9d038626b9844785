#pragma once

#include "core/formats/DataFile.h"

#include <string_view>

namespace kernlathe {

/// The numbers in CSV text as people and spreadsheets save it: with any usual separator and line ends, quotes,
/// decimal commas, empty rows, comments, and titles or a header above the first row of numbers.
class CsvTable {
public:
    struct Row {
        int64_t line = 0;
        std::vector<std::string_view> cells;
    };

    /// Finds the dialect and the size. Throws an Error if the rows differ in length or a cell could mean two numbers.
    CsvTable(std::string_view text, Warnings& warnings, std::stop_token stop);

    uint64_t rows() const { return m_rows; }
    uint64_t columns() const { return m_columns; }
    /// One name for each column, or none.
    const std::vector<std::string>& header() const { return m_header; }

    void forEachRow(const std::function<void(const Row&)>& visit) const;
    /// Throws an Error that gives the line and the column if the cell is no number.
    Number numberAt(const Row& row, size_t column) const;

private:
    /// Takes the next row that is not empty from the text.
    bool takeRow(std::string_view& text, Row& row) const;
    std::optional<Number> numberIn(std::string_view cell) const;
    bool isNumbers(const Row& row) const;
    void chooseSeparator(std::string_view text);
    void skipHeadings(Warnings& warnings);
    void measure();

    std::stop_token m_stop;
    char m_separator = ',';
    bool m_hasDecimalComma = false;
    std::string_view m_body;
    int64_t m_linesBeforeBody = 0;
    size_t m_skippedColumns = 0;
    uint64_t m_rows = 0;
    uint64_t m_columns = 0;
    std::vector<std::string> m_header;
};

} // namespace kernlathe

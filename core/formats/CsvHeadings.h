#pragma once

#include "core/formats/CsvRows.h"

#include <set>

namespace kernlathe {

constexpr int mostCsvTitles = 200;

/// What stands above a CSV file's numbers: titles, comments, and the header, which may be either.
class CsvHeadings {
public:
    /// Reads on from `start`. `fields` are the names of the numbers of an element. Throws an Error if no row has
    /// numbers.
    CsvHeadings(const CsvRow& start, char separator, const std::vector<std::string>& fields, Warnings& warnings);

    /// The last title or header. Advancing it gives the table's rows.
    const CsvRow& last() const { return m_last; }
    const CsvRow& firstRow() const { return m_firstRow; }
    /// One name for each column, or none.
    const std::vector<std::string>& header() const { return m_header; }

    /// Whether a row that starts with # is one of the table, with a label such as "#ff0000" in its first column.
    bool isLabelledRow(const CsvRow& row) const;

private:
    /// A title or comment in which fields are named.
    struct Naming {
        CsvRow row;
        size_t fields = 0;
        bool isProse = false; ///< It may not be meant as a header.
    };

    bool isData(const CsvRow& row) const;
    void noteNames(const CsvRow& row, char separator);
    const Naming* bestNaming(const std::function<bool(const Naming&)>& isEligible) const;
    int64_t chooseHeader(char separator, Warnings& warnings);
    void checkTitles(int64_t headerLine, Warnings& warnings) const;
    [[noreturn]] void refuseTable(bool hasTooManyTitles) const;

    std::set<std::string> m_fields;
    std::vector<CsvRow> m_titles;
    std::vector<Naming> m_namings;
    bool m_hasCommentedNumbers = false;
    CsvRow m_last;
    CsvRow m_firstRow;
    std::vector<std::string> m_header;
    size_t m_labelledColumns = 0; ///< The width of a header that names all fields, and none in its first column.
};

} // namespace kernlathe

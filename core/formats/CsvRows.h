#pragma once

#include "core/formats/DataFile.h"

#include <string_view>
#include <vector>

namespace kernlathe {

struct CsvRow {
    int64_t line = 0;
    std::string_view text;               ///< As it is written, without its line end.
    std::string_view rest;               ///< The text after it.
    std::vector<std::string_view> cells; ///< Without quotes, and without the empty ones at the end.
    size_t width = 0;                    ///< The number of cells, with those.
    bool isComment = false;              ///< It starts with #, which is not part of its first cell.
    bool hasOpenQuote = false;

    /// Becomes the next row, even an empty one. Returns false at the end of the text.
    bool advance(char separator);
    /// Whether a table of that many columns can have this row.
    bool fits(size_t columns) const { return cells.size() <= columns && columns <= width; }
    /// Whether it has numbers and nothing else, after any empty cells.
    bool isNumbers() const;
    bool hasNumber() const;

    /// Empty past the last one.
    std::string_view cell(size_t column) const { return column < cells.size() ? cells[column] : std::string_view(); }
    /// Throws an Error that gives the line and the column if the cell is no number.
    Number numberAt(size_t column) const;
    /// Throws an Error if a quote is never closed, since it would swallow the rows below.
    void checkQuotes() const;

private:
    size_t takeCells(std::string_view from, char separator);
};

/// Lines of one kind, which get one warning.
struct NotedLines {
    void add(int64_t line, uint64_t lines = 1);
    /// `what` follows "line 3".
    void warn(std::string_view what, Warnings& warnings) const;

    int64_t first = 0;
    uint64_t count = 0;
};

/// The separator that cuts one of the first rows into numbers, or else the likeliest.
char separatorOf(std::string_view text, int rowsToTry);

/// As parseNumber, and with a decimal comma, a typographic minus, `true` and `false`.
std::optional<Number> numberInCell(std::string_view cell);

bool startsLikeNumber(std::string_view cell);
/// A number, or one with a slip in it: "2x", "$5", "1 000".
bool isLikeNumber(std::string_view cell);

/// What spreadsheets and statistics programs write where a number is missing: "#DIV/0!", "#N/A", "NA".
bool isMissingNumber(std::string_view cell);

/// "At.X", "at_x" and "at x (mm)" are one name.
std::string looseName(std::string_view name);

} // namespace kernlathe

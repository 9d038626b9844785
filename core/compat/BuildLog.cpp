#include "core/compat/BuildLog.h"

#include "core/base/Text.h"
#include "core/model/BuildOptions.h"
#include "core/model/Number.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

namespace kernlathe {
namespace {

constexpr size_t mostDiagnostics = 1000;

/// One line of a log, taken apart.
struct Entry {
    Severity severity = Severity::Error;
    std::string_view file;
    int line = 0;
    int column = 0;
    std::string_view message;
    bool wraps = false; ///< Its message may go on over indented lines.
};

bool take(std::string_view& text, std::string_view prefix)
{
    if (!text.starts_with(prefix))
        return false;
    text.remove_prefix(prefix.size());
    return true;
}

bool takeNumber(std::string_view& text, int& number)
{
    if (text.empty() || !isDigit(text[0]))
        return false;
    const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), number);
    text.remove_prefix(static_cast<size_t>(end - text.data()));
    return problem == std::errc{};
}

/// "error:", "Warning :", "fatal error:" or "error #20:".
bool takeSeverity(std::string_view& text, Severity& severity)
{
    static constexpr std::array<std::pair<std::string_view, Severity>, 7> words{
        {{"fatal error", Severity::Error},
         {"catastrophic error", Severity::Error},
         {"fatal", Severity::Error},
         {"error", Severity::Error},
         {"warning", Severity::Warning},
         {"note", Severity::Note},
         {"remark", Severity::Note}}};
    const std::string_view start = trimmed(text);
    const std::string lower = lowered(start.substr(0, 40));
    for (const auto& [word, meaning] : words) {
        if (!lower.starts_with(word))
            continue;
        const size_t colon = lower.find_first_not_of(" #0123456789-d", word.size());
        if (colon == npos || lower[colon] != ':')
            continue;
        severity = meaning;
        text = start.substr(colon + 1);
        return true;
    }
    return false;
}

/// Finds the first "file:3:14" that `accept` takes the rest of the line after.
template <typename Accept>
bool takePosition(std::string_view text, Entry& entry, Accept accept)
{
    for (size_t colon = text.find(':'); colon != npos; colon = text.find(':', colon + 1)) {
        std::string_view rest = text.substr(colon + 1);
        int line = 0;
        int column = 0;
        if (takeNumber(rest, line) && take(rest, ":") && takeNumber(rest, column) && accept(rest)) {
            entry = {entry.severity, text.substr(0, colon), line, column, rest};
            return true;
        }
    }
    return false;
}

std::optional<Entry> parseLine(std::string_view text)
{
    Entry entry;
    // PoCL: "error: file:3:14: text", where a macro adds " <Spelling=file:1:5>" to the position.
    if (std::string_view rest = text; !text.starts_with(' ') && takeSeverity(rest, entry.severity)) {
        entry.message = rest;
        takePosition(trimmed(rest), entry, [](std::string_view& after) {
            if (const size_t close = after.starts_with(" <Spelling=") ? after.substr(0, 4096).find(">:") : npos;
                close != npos)
                after.remove_prefix(close + 1);
            return take(after, ":");
        });
        return entry;
    }
    // Old AMD: "\"file\", line 3: error: text".
    if (const size_t quote = text.find("\", line "); text.starts_with('"') && quote != npos) {
        entry.file = text.substr(0, quote);
        entry.message = text.substr(quote + 8);
        entry.wraps = true;
        if (takeNumber(entry.message, entry.line) && take(entry.message, ":") &&
            takeSeverity(entry.message, entry.severity))
            return entry;
        return std::nullopt;
    }
    // NVIDIA's assembler: "ptxas error   : text", or "ptxas application ptx input, line 9; error   : text".
    if (entry.message = text; take(entry.message, "ptxas")) {
        const size_t semicolon = entry.message.find(';');
        if (takeSeverity(entry.message, entry.severity))
            return entry;
        entry.message.remove_prefix(semicolon == npos ? 0 : semicolon + 1);
        return takeSeverity(entry.message, entry.severity) ? std::optional(entry) : std::nullopt;
    }
    // All others: "file:3:14: error: text". The source lines that they quote are indented, or have no such position.
    const auto severityFollows = [&](std::string_view& after) {
        return take(after, ":") && takeSeverity(after, entry.severity);
    };
    if (!text.starts_with(' ') && !text.starts_with('\t') && takePosition(text, entry, severityFollows))
        return entry;
    return std::nullopt;
}

/// The one text has no includes, so a header can only be the driver's own.
bool isDriversOwn(std::string_view file)
{
    return file.ends_with(".h") || file.ends_with("<built-in>") || file.ends_with("<command line>") ||
           file.ends_with("<scratch space>");
}

std::string unexplainedFailure(std::string_view log)
{
    std::vector<std::string> start;
    while (!log.empty() && start.size() < 3) {
        if (const std::string_view line = trimmed(takeLine(log)); !line.empty())
            start.emplace_back(line.substr(0, 300));
    }
    return start.empty() ? "the driver refused the program and wrote no log."
                         : "the driver refused the program: " + joined(start, " ");
}

/// An optimiser's remarks, which Intel's makes on every kernel, and what NVIDIA 580 says of plain ones.
bool isChatter(std::string_view line)
{
    return line.starts_with("remark:") || line.find(": remark:") != npos ||
           line.find("overriding noinline attribute") != npos;
}

bool isStandardOption(std::string_view option)
{
    const std::vector<std::string_view> known = split(
        "-w -Werror -cl-opt-disable -cl-mad-enable -cl-no-signed-zeros -cl-finite-math-only -cl-fast-relaxed-math "
        "-cl-unsafe-math-optimizations -cl-single-precision-constant -cl-denorms-are-zero -cl-kernel-arg-info");
    return std::ranges::count(known, option) > 0 || option.starts_with("-cl-std=CL1.");
}

} // namespace

void nameRefusedOptions(Diagnostics& diagnostics, std::string_view log, std::string_view options)
{
    const auto refusal = std::ranges::find_if(diagnostics, [](const Diagnostic& each) {
        return each.severity == Severity::Error && each.place.line == 0 &&
               std::ranges::any_of(split("CL_INVALID_BUILD_OPTIONS|create Clang invocation|unknown argument", "|"),
                                   [&](std::string_view words) { return each.message.find(words) != npos; });
    });
    std::vector<std::string> suspects = optionWords(options);
    std::erase_if(suspects, isStandardOption);
    if (refusal == diagnostics.end() || suspects.empty())
        return;
    // The log's last line is ours, and has all options.
    const std::vector<std::string_view> words = split(log.substr(0, log.rfind("the driver answered")), " \r\n'\"");
    std::vector<std::string> named = suspects;
    std::erase_if(named, [&](const std::string& option) { return std::ranges::count(words, option) == 0; });
    const std::vector<std::string>& blamed = named.empty() ? suspects : named;
    refusal->message = fmt::format(
        "this driver does not know the build option '{}'. Remove it, or choose a device whose driver has it.",
        joined(blamed, named.empty() ? "' or '" : "' and '"));
}

Diagnostics parseBuildLog(std::string_view log, const LineMap& lines, bool failed)
{
    constexpr std::string_view wrapIndent = "          ";
    Diagnostics diagnostics;
    bool wraps = false;
    std::string_view rest = log;
    for (int logLine = 1; !rest.empty() && diagnostics.size() < mostDiagnostics; ++logLine) {
        const std::string_view line = takeLine(rest);
        if (wraps && line.starts_with(wrapIndent) && line.size() > wrapIndent.size() &&
            line[wrapIndent.size()] != ' ') {
            std::string& message = diagnostics.back().message;
            message.append(message.empty() ? "" : " ").append(trimmed(line));
            continue;
        }
        const std::optional<Entry> entry = parseLine(line);
        wraps = entry && entry->wraps;
        if (!entry || (!failed && isChatter(line)))
            continue;
        const Place place = isDriversOwn(entry->file) ? Place{} : lines.placeOf(entry->line, entry->column);
        // Whatever a log calls it, it was no error if the build succeeded.
        const Severity severity = failed ? entry->severity : std::min(entry->severity, Severity::Warning);
        diagnostics.push_back({place, severity, std::string(trimmed(entry->message)), logLine});
    }
    if (failed && !hasErrors(diagnostics))
        diagnostics.push_back({{}, Severity::Error, unexplainedFailure(log)});
    return diagnostics;
}

std::map<std::string, uint64_t> registersIn(std::string_view log)
{
    std::map<std::string, uint64_t> registers;
    std::string kernel;
    while (!log.empty()) {
        const std::vector<std::string_view> words = split(takeLine(log), " ',");
        for (size_t i = 0; i + 2 < words.size(); ++i) {
            if (words[i] == "entry" && words[i + 1] == "function")
                kernel = words[i + 2];
            if (words[i] == "Used" && words[i + 2] == "registers")
                registers[kernel] = parseNumber(words[i + 1]).value_or(Number{}).bits;
        }
    }
    return registers;
}

} // namespace kernlathe

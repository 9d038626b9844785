#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/toml/Toml.h"

#include <algorithm>

namespace kernlathe {
namespace {

std::string dotted(const Path& keys)
{
    std::vector<std::string> parts;
    std::ranges::transform(keys, std::back_inserter(parts), formatKey);
    return joined(parts, ".");
}

/// Whether a new value is written under [headers] of its own, as the format's manual does.
bool deservesSection(const Value& value, const Path& path)
{
    if (value.isArray())
        return (path == Path{"step"} || path.back() == "steps") && !value.items.empty() &&
               std::ranges::all_of(value.items, &Value::isTable);
    if (!value.isTable())
        return false;
    constexpr size_t mostDefinesInLine = 6;
    return path.size() == 1 || (path.back() == "defines" && value.items.size() > mostDefinesInLine) ||
           (path.size() == 2 && (path[0] == "data" || path[0] == "expect" || path[0] == "programs")) ||
           (path.back() == "args" && path[0] == "step");
}

std::string sectionFor(const Value& value, const Path& path, std::string_view lineEnd, bool isItem = false)
{
    std::string own;
    std::string nested;
    for (const Value& item : value.items) {
        if (value.isArray())
            nested += sectionFor(item, path, lineEnd, true);
        else if (deservesSection(item, extended(path, item.name)))
            nested += sectionFor(item, extended(path, item.name), lineEnd);
        else
            own += fmt::format("{} = {}{}", formatKey(item.name), formatValue(item), lineEnd);
    }
    if (!isItem && own.empty() && !nested.empty())
        return nested;
    return fmt::format("{0}{1}{2}{3}{0}{4}{5}", lineEnd, isItem ? "[[" : "[", dotted(path), isItem ? "]]" : "]", own,
                       nested);
}

/// Makes one change, the first that it finds.
class Patcher {
public:
    explicit Patcher(std::string& text) : m_text(text), m_lineEnd(text.find("\r\n") == npos ? "\n" : "\r\n")
    {
        m_lineStarts.push_back(text.size() - withoutByteOrderMark(text).size());
        for (size_t end = text.find('\n'); end != npos; end = text.find('\n', end + 1))
            m_lineStarts.push_back(end + 1);
    }

    /// Where a table is in the text.
    struct Context {
        Path header; ///< Its keys, as a [header] would give them.
        Path prefix; ///< The keys that its members are written after, if it is a dotted one.
        bool inBraces = false;
    };

    bool patchTable(const Value& table, const Value& wanted, const Context& context)
    {
        for (const Value& member : table.items) {
            const Value* twin = wanted.find(member.name);
            if (twin && member == *twin)
                continue;
            if (!twin || !patchValue(member, *twin, within(context, member))) {
                if (context.inBraces)
                    return false;
                removeLines(member);
            }
            return true;
        }
        const auto added =
            std::ranges::find_if(wanted.items, [&](const Value& member) { return !table.find(member.name); });
        if (added != wanted.items.end())
            add(table, *added, context);
        return added != wanted.items.end();
    }

private:
    size_t offsetOf(Value::Position position) const
    {
        size_t offset = m_lineStarts.at(static_cast<size_t>(position.line - 1));
        for (int column = 1; column < position.column && offset < m_text.size(); ++column) {
            for (++offset; offset < m_text.size() && (m_text[offset] & 0xC0) == 0x80;)
                ++offset;
        }
        return offset;
    }

    size_t startOfLine(int line) const
    {
        return line > std::ssize(m_lineStarts) ? m_text.size() : m_lineStarts[static_cast<size_t>(line - 1)];
    }
    char firstOf(const Value& value) const { return m_text[offsetOf(value.start)]; }

    /// Whether it is written out after an equals sign or within brackets, and not made by headers or dotted keys.
    bool isWrittenOut(const Value& value) const
    {
        if (value.isTable())
            return firstOf(value) == '{';
        return !value.isArray() || value.items.empty() || isWrittenOut(value.items[0]);
    }

    bool isDotted(const Value& value) const
    {
        return value.isTable() && firstOf(value) != '{' && firstOf(value) != '[';
    }

    Context within(const Context& outer, const Value& member) const
    {
        return {extended(outer.header, member.name), isDotted(member) ? extended(outer.prefix, member.name) : Path{},
                outer.inBraces || isWrittenOut(member)};
    }

    /// Returns false if the value has to go, to be added anew.
    bool patchValue(const Value& value, const Value& wanted, const Context& context)
    {
        if (value.isTable() && wanted.isTable() && patchTable(value, wanted, context))
            return true;
        if (value.isArray() && wanted.isArray() && value.items.size() == wanted.items.size()) {
            const auto [item, twin] = std::ranges::mismatch(value.items, wanted.items);
            return patchValue(*item, *twin, context);
        }
        if (!isWrittenOut(value))
            return value.isArray() && deservesSection(wanted, context.header) && resizeSections(value, wanted, context);
        m_text.replace(offsetOf(value.start), offsetOf(value.end) - offsetOf(value.start), formatValue(wanted));
        return true;
    }

    /// Adds or removes one [[table]], so that the others keep their comments.
    bool resizeSections(const Value& list, const Value& wanted, const Context& context)
    {
        if (!wanted.isArray())
            return false;
        if (wanted.items.size() < list.items.size()) {
            removeLines(*std::ranges::mismatch(list.items, wanted.items).in1);
            return true;
        }
        std::vector<int> lines;
        collectLines(list, lines);
        insertAfterLine(std::ranges::max(lines),
                        sectionFor(wanted.items[list.items.size()], context.header, m_lineEnd, true));
        return true;
    }

    /// The last value that is assigned to the table, directly or through dotted keys.
    const Value* lastAssigned(const Value& table) const
    {
        const Value* last = nullptr;
        for (const Value& member : table.items) {
            const Value* candidate = isDotted(member) ? lastAssigned(member) : &member;
            if (candidate && isWrittenOut(*candidate) && (!last || offsetOf(candidate->end) > offsetOf(last->end)))
                last = candidate;
        }
        return last;
    }

    void collectLines(const Value& value, std::vector<int>& lines) const
    {
        if (!isWrittenOut(value)) {
            lines.push_back(value.start.line);
            std::ranges::for_each(value.items, [&](const Value& item) { collectLines(item, lines); });
            return;
        }
        for (int line = value.start.line; line <= value.end.line; ++line)
            lines.push_back(line);
    }

    void removeLines(const Value& member)
    {
        std::vector<int> lines;
        collectLines(member, lines);
        std::ranges::sort(lines, std::greater{});
        lines.erase(std::unique(lines.begin(), lines.end()), lines.end());
        for (const int line : lines)
            m_text.erase(startOfLine(line), startOfLine(line + 1) - startOfLine(line));
    }

    void insertAfterLine(int line, const std::string& lines)
    {
        const size_t offset = startOfLine(line + 1);
        const bool needsLineEnd = offset > m_lineStarts[0] && m_text[offset - 1] != '\n';
        m_text.insert(offset, needsLineEnd ? std::string(m_lineEnd) + lines : lines);
    }

    void add(const Value& table, const Value& member, const Context& context)
    {
        const std::string assignment =
            fmt::format("{} = {}", dotted(extended(context.prefix, member.name)), formatValue(member));
        const Value* last = lastAssigned(table);
        if (context.inBraces) {
            m_text.insert(last ? offsetOf(last->end) : offsetOf(table.start) + 1,
                          last ? ", " + assignment : fmt::format(" {} ", assignment));
            return;
        }
        const bool isRoot = context.header.empty();
        std::vector<int> lines{isRoot ? static_cast<int>(m_lineStarts.size()) : table.start.line};
        std::ranges::for_each(table.items, [&](const Value& item) { collectLines(item, lines); });
        const Path path = extended(context.header, member.name);
        // A table that only the headers of its members imply has no line of its own to add to.
        const bool isImplied = !isRoot && std::ranges::any_of(table.items, [&](const Value& item) {
            return item.start.line == table.start.line;
        });
        if (context.prefix.empty() && deservesSection(member, path))
            insertAfterLine(std::ranges::max(lines), sectionFor(member, path, m_lineEnd));
        else if (last || !isImplied)
            insertAfterLine(last ? last->end.line : (isRoot ? 0 : table.start.line),
                            assignment + std::string(m_lineEnd));
        else
            insertAfterLine(table.start.line - 1,
                            fmt::format("[{1}]{0}{2}{0}{0}", m_lineEnd, dotted(context.header), assignment));
    }

    std::string& m_text;
    std::string_view m_lineEnd;
    std::vector<size_t> m_lineStarts;
};

} // namespace

std::string patchToml(std::string text, const Value& wanted)
{
    // Each change moves what follows it, so the text is read again after each.
    constexpr int mostChanges = 100'000;
    for (int change = 0; change < mostChanges; ++change) {
        const Value current = parseToml(text, "");
        if (!Patcher(text).patchTable(current, wanted, {}))
            return text;
    }
    refuse({}, "the changes cannot be written into the project's text.");
}

} // namespace kernlathe

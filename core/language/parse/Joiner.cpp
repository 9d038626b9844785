#include "core/language/parse/Joiner.h"

#include "core/base/Files.h"
#include "core/base/Limits.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/language/parse/Directives.h"
#include "core/language/parse/ForeignMacros.h"
#include "core/language/parse/PlaceMacros.h"

#include <algorithm>
#include <filesystem>
#include <regex>
#include <set>
#include <utility>

namespace kernlathe {
namespace {

/// The branches of conditionals that are open at some point, outermost first. Each branch has its own number.
using Branches = std::vector<int>;

struct File {
    std::string path;
    ScannedFile scanned;
    size_t number = 0;
    int open = 0;                     ///< How often it stands in the current chain of includes.
    std::vector<Branches> includedIn; ///< Where it has been, if it is guarded.
};

/// Text that can stand in an #error: it opens no comment and continues no line.
std::string errorLine(std::string message)
{
    std::ranges::replace_if(message, [](char c) { return c == '"' || c == '\\' || (c >= 0 && c < ' '); }, '?');
    return fmt::format("#error \"{}\"", message);
}

/// Whether a guard's macro is named after its file, as in "COMMON_H". No driver defines such a one.
bool namesHeader(std::string_view guard)
{
    const std::vector<std::string_view> words = split(guard, "_() \t");
    return !words.empty() && std::ranges::count(split("h hpp cl clh inc included"), lowered(words.back())) > 0;
}

class Joiner {
public:
    Joiner(const Sources& sources, const ComputedIncludes& computed) : m_sources(sources), m_computed(computed) {}

    JoinedSource join()
    {
        for (const Define& define : m_sources.defines) {
            const Place place = define.place.file.empty() ? Place{"-D " + define.name} : define.place;
            const Directive directive{.name = "define", .rest = define.name + " " + define.value};
            emit("#define " + directive.rest, place);
            note(directive, place, false);
        }
        for (const std::string& path : m_sources.files)
            expand(load(path), 0);
        // Drivers refuse an empty text.
        if (m_line == 1)
            emit("", {});
        for (const std::string& macro : m_tested) {
            if (!m_defined.contains(macro) && macro != "defined" && !macro.starts_with("__") &&
                !macro.starts_with("cl_") && !macro.starts_with("CL_"))
                m_joined.program.testedMacros.push_back(macro);
        }
        m_foreign.adopt(m_sources.driverMacros, m_joined.program);
        const std::vector<int> moved = resolvePlaceMacros(m_joined.program.code, folderOf(m_sources.files.at(0)));
        for (const auto& [line, number] : m_openIncludes)
            m_joined.openIncludes[moved.empty() ? line : moved.at(static_cast<size_t>(line) - 1)] = number;
        return std::move(m_joined);
    }

private:
    File& load(const std::string& path)
    {
        std::string& key = m_canonicalPaths[path];
        key = key.empty() ? canonicalPath(path) : key;
        if (const auto known = m_files.find(key); known != m_files.end())
            return known->second;
        m_joined.program.stamps[path] = fileStamp(path);
        const auto unsaved = m_sources.unsaved.find(key);
        const std::string bytes = unsaved != m_sources.unsaved.end() ? unsaved->second : readSource(path);
        return m_files.emplace(key, File{path, scanFile(bytes), m_files.size()}).first->second;
    }

    void emit(std::string_view line, const Place& origin)
    {
        Code& code = m_joined.program.code;
        code.lines.add(m_line++, origin);
        code.text.append(line).append("\n");
        // The last line may have had no end of its own.
        if (code.text.size() - 1 > limits::sourceBytes)
            refuse(origin, "with its includes the source is larger than the limit of {}.",
                   toString(Bytes{limits::sourceBytes}));
    }

    /// Whether a guard certainly hides the file here. Leaving it out keeps diamonds of includes from multiplying.
    bool isHidden(const File& file) const
    {
        if (!file.scanned.once && file.scanned.guard.empty())
            return false;
        return std::ranges::any_of(file.includedIn, [&](const Branches& earlier) {
            return earlier.size() <= m_branches.size() &&
                   std::equal(earlier.begin(), earlier.end(), m_branches.begin());
        });
    }

    void expand(File& file, int depth)
    {
        if (isHidden(file))
            return;
        const ScannedFile& scanned = file.scanned;
        // A file's own guard is no condition on what it includes, unless something else defined that macro.
        const bool guardIsOwn =
            !scanned.guard.empty() && (!file.includedIn.empty() || !m_defined.contains(scanned.guard));
        if (scanned.once || guardIsOwn)
            file.includedIn.push_back(m_branches);
        if (scanned.once) {
            emit(fmt::format("#ifndef KERNLATHE_ONCE_{}", file.number), {file.path, 1, 1});
            emit(fmt::format("#define KERNLATHE_ONCE_{}", file.number), {file.path, 1, 1});
        }
        ++file.open;
        size_t line = 0;
        const auto copyUpTo = [&](size_t end) {
            for (; line < end; ++line)
                emit(scanned.lines[line], {file.path, static_cast<int>(line) + 1});
        };
        int nesting = 0;
        for (Directive directive : scanned.directives) {
            copyUpTo(directive.firstLine);
            const Place place{file.path, static_cast<int>(line) + 1};
            const bool isAnswered = answerHasInclude(directive, place);
            nesting += directive.name.starts_with("if") ? 1 : 0;
            note(directive, place, guardIsOwn && nesting == 1);
            nesting -= directive.name == "endif" ? 1 : 0;
            // A #line would change the numbers in the logs of some drivers.
            const bool isDropped = directive.name == "line" ||
                                   (!directive.name.empty() && isDigit(directive.name[0])) ||
                                   (directive.name == "pragma" && directive.rest == "once");
            // A driver would look for these files in whatever folder it runs in.
            const bool isRefused = directive.name == "include_next" || directive.name == "import";
            if (!isDropped && !isAnswered && !isRefused && directive.name != "include")
                continue;
            emit(directive.startsInComment ? "*/" : "", place);
            if (isAnswered)
                emit(fmt::format("#{} {}", directive.name, directive.rest), place);
            else if (isRefused)
                emit(errorLine(fmt::format("#{} is not supported; use #include", directive.name)), place);
            else if (!isDropped)
                include(directive.rest, place, depth + 1);
            line = directive.lastLine + 1;
        }
        copyUpTo(scanned.lines.size());
        const Place end{file.path, std::max(static_cast<int>(line), 1), 1};
        if (line > 0 && trimmed(scanned.lines.back()).ends_with('\\'))
            emit("", end);
        if (scanned.once)
            emit("#endif", end);
        --file.open;
    }

    void addSymbol(Symbol symbol)
    {
        if (m_sources.wantsSymbols)
            m_joined.program.symbols.push_back(std::move(symbol));
    }

    /// Puts 1 or 0 in place of each __has_include, which a driver would answer from whatever folder it runs in.
    /// Returns whether there was one.
    bool answerHasInclude(Directive& directive, const Place& place)
    {
        static const std::regex question(R"re((defined\s*\(\s*__has_include\s*\)|defined\s+__has_include\b)|)re"
                                         R"re(\b__has_include\b(?:\s*\(\s*["<]([^">]{1,1000})[">]\s*\))?)re");
        const std::string& name = directive.name;
        if (directive.rest.find("__has_include") == npos ||
            (name == "define" && directive.rest.starts_with("__has_include")))
            return false;
        if (directive.rest == "__has_include" && (name == "ifdef" || name == "ifndef")) {
            directive.rest = name == "ifdef" ? "1" : "0";
            directive.name = "if";
            return true;
        }
        if (name != "if" && name != "elif" && name != "define")
            return false;
        std::string rest = std::exchange(directive.rest, {});
        for (std::smatch match; std::regex_search(rest, match, question); rest = match.suffix()) {
            directive.rest += match.prefix();
            if (match[1].matched || match[2].matched)
                directive.rest += match[1].matched || findInclude(match[2], place) ? "1" : "0";
            else // No compiler knows this macro, so it stops here and shows the name.
                directive.rest += "has_include_needs_a_file_name_in_quotes";
        }
        directive.rest += rest;
        return true;
    }

    void note(const Directive& directive, const Place& place, bool isGuard)
    {
        const std::string& name = directive.name;
        const bool tests = name.starts_with("if") || name.starts_with("el");
        if (!isGuard || !tests || !namesHeader(directive.rest))
            m_foreign.see(directive, place, m_branches.empty());
        if (const std::optional<MacroDefinition> definition = definitionIn(directive);
            definition && place.column == 0 && place.line != 0)
            addSymbol({definition->name, Symbol::Kind::Macro, "#define " + directive.rest, place});
        if (!isGuard && (name == "endif" || name.starts_with("el")) && !m_branches.empty())
            m_branches.pop_back();
        if (!isGuard && tests)
            m_branches.push_back(++m_lastBranch);
        const std::vector<std::string_view> macros = identifiersIn(directive.rest);
        if (tests)
            std::ranges::for_each(macros, [&](std::string_view macro) { m_tested.emplace(macro); });
        if (name == "define" && !macros.empty())
            m_defined.emplace(macros[0]);
        if (name != "undef" || macros.empty())
            return;
        for (auto& [key, file] : m_files) {
            if (!file.scanned.once && file.scanned.guard == macros[0])
                file.includedIn.clear();
        }
    }

    void include(const std::string& operand, const Place& place, int depth)
    {
        std::string name;
        if (operand.starts_with('"') || operand.starts_with('<')) {
            name = operand.substr(1, operand.find(operand[0] == '"' ? '"' : '>', 1) - 1);
        } else if (const auto known = m_computed.find(m_computedCount++); known != m_computed.end()) {
            name = known->second;
        } else {
            m_openIncludes[m_line] = m_computedCount - 1;
            emit("#include " + operand, place);
            return;
        }
        if (++m_includes > limits::includes)
            refuse(place, "there are more than {} includes, which is the limit. Give the files include guards.",
                   limits::includes);
        if (const std::optional<std::string> path = findInclude(name, place)) {
            addSymbol({*path, Symbol::Kind::Include, "", place});
            enter(withErrorPlace(place, "", [&] { return &load(*path); }), place, depth);
            return;
        }
        std::vector<std::string> searched;
        for (const std::string& folder : foldersFor(place)) {
            if (const std::string shown = folder.empty() ? "." : folder; std::ranges::count(searched, shown) == 0)
                searched.push_back(shown);
        }
        std::ranges::replace(name, '\\', '/');
        emit(errorLine(fmt::format("cannot find the include '{}' in {}", name, joined(searched))), place);
    }

    std::vector<std::string> foldersFor(const Place& place) const
    {
        std::vector<std::string> folders{folderOf(place.file)};
        for (const std::string& source : m_sources.files)
            folders.push_back(folderOf(source));
        folders.insert(folders.end(), m_sources.includeFolders.begin(), m_sources.includeFolders.end());
        return folders;
    }

    std::optional<std::string> findInclude(std::string name, const Place& place)
    {
        std::ranges::replace(name, '\\', '/');
        std::vector<std::string> paths;
        // A captured project holds its copies of such files below a folder of includes.
        for (size_t i = 0; name.starts_with('/') && i < m_sources.includeFolders.size(); ++i)
            paths.push_back(pathFrom(m_sources.includeFolders[i], name.substr(1)));
        for (const std::string& folder : foldersFor(place))
            paths.push_back(pathFrom(folder, name));
        for (const std::string& path : paths) {
            // The program is read again when a file appears or vanishes there.
            if (std::string& stamp = m_joined.program.stamps[path]; stamp.empty())
                stamp = fileStamp(path);
            if (std::error_code ignored;
                std::filesystem::is_regular_file(path, ignored) ||
                (!m_sources.unsaved.empty() && m_sources.unsaved.contains(canonicalPath(path))))
                return path;
        }
        return std::nullopt;
    }

    void enter(File* file, const Place& place, int depth)
    {
        if (depth > limits::includeDepth)
            refuse(place, "includes are nested more than {} deep, which is the limit.", limits::includeDepth);
        // A file may include itself under a condition, as a template. A third round is taken for a circle.
        if (file->open >= 3 && !isHidden(*file))
            emit(errorLine(fmt::format("'{}' includes itself in a circle; give it an include guard", file->path)),
                 place);
        else
            expand(*file, depth);
    }

    const Sources& m_sources;
    const ComputedIncludes& m_computed;
    JoinedSource m_joined;
    int m_line = 1;
    size_t m_computedCount = 0;
    int m_includes = 0;
    std::map<int, size_t> m_openIncludes;
    std::map<std::string, std::string> m_canonicalPaths;
    std::map<std::string, File> m_files;
    ForeignMacros m_foreign;
    Branches m_branches;
    int m_lastBranch = 0;
    std::set<std::string, std::less<>> m_defined;
    std::set<std::string, std::less<>> m_tested;
};

} // namespace

JoinedSource joinSources(const Sources& sources, const ComputedIncludes& computed)
{
    return Joiner(sources, computed).join();
}

} // namespace kernlathe

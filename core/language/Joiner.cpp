#include "core/language/Joiner.h"

#include "core/language/Directives.h"
#include "core/model/Files.h"
#include "core/model/Limits.h"
#include "core/model/Refuse.h"
#include "core/model/Text.h"

#include <algorithm>
#include <filesystem>
#include <set>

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

class Joiner {
public:
    Joiner(const Sources& sources, const ComputedIncludes& computed) : m_sources(sources), m_computed(computed) {}

    JoinedSource join()
    {
        for (const Define& define : m_sources.defines) {
            m_defined.emplace(define.name.substr(0, define.name.find('(')));
            const Place place = define.place.file.empty() ? Place{"-D " + define.name} : define.place;
            emit(fmt::format("#define {} {}", define.name, define.value), place);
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
        return std::move(m_joined);
    }

private:
    File& load(const std::string& path)
    {
        const std::string key = canonicalPath(path);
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
        if (code.text.size() > limits::sourceBytes)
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
        for (const Directive& directive : scanned.directives) {
            copyUpTo(directive.firstLine);
            nesting += directive.name.starts_with("if") ? 1 : 0;
            note(directive, guardIsOwn && nesting == 1);
            if (const auto names = identifiersIn(directive.rest); directive.name == "define" && !names.empty())
                addSymbol({std::string(names[0]),
                           Symbol::Kind::Macro,
                           "#define " + directive.rest,
                           {file.path, static_cast<int>(line) + 1}});
            nesting -= directive.name == "endif" ? 1 : 0;
            // A #line would change the numbers in the logs of some drivers.
            const bool isDropped = directive.name == "line" ||
                                   (!directive.name.empty() && isDigit(directive.name[0])) ||
                                   (directive.name == "pragma" && directive.rest == "once");
            if (!isDropped && directive.name != "include")
                continue;
            const Place place{file.path, static_cast<int>(line) + 1};
            emit(directive.startsInComment ? "*/" : "", place);
            if (!isDropped)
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

    void note(const Directive& directive, bool isGuard)
    {
        const std::string& name = directive.name;
        const bool tests = name.starts_with("if") || name.starts_with("el");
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
            m_joined.openIncludes[m_line] = m_computedCount - 1;
            emit("#include " + operand, place);
            return;
        }
        std::ranges::replace(name, '\\', '/');
        std::vector<std::string> folders{folderOf(place.file)};
        for (const std::string& source : m_sources.files)
            folders.push_back(folderOf(source));
        folders.insert(folders.end(), m_sources.includeFolders.begin(), m_sources.includeFolders.end());

        std::vector<std::string> searched;
        for (const std::string& folder : folders) {
            const std::string path = pathFrom(folder, name);
            if (std::error_code ignored; std::filesystem::is_regular_file(path, ignored)) {
                addSymbol({path, Symbol::Kind::Include, "", place});
                enter(blaming(place, "", [&] { return &load(path); }), place, depth);
                return;
            }
            m_joined.program.stamps[path] = fileStamp(path);
            if (const std::string shown = folder.empty() ? "." : folder; std::ranges::count(searched, shown) == 0)
                searched.push_back(shown);
        }
        emit(errorLine(fmt::format("cannot find the include '{}' in {}", name, joined(searched))), place);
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
    std::map<std::string, File> m_files;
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

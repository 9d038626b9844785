#include "core/language/parse/Parse.h"

#include "core/language/rewrite/TokenEdits.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Basic/DiagnosticLex.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Lexer.h>
#include <fmt/core.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace kernlathe {
namespace {

constexpr const char* mainFile = "/source/input.cl";
constexpr const char* preludeFile = "/clang/driver-macros.h";

class Collector final : public clang::DiagnosticConsumer {
public:
    Collector(const LineMap& lines, ParseResult& result) : m_lines(lines), m_result(result) {}

    void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& info) override
    {
        DiagnosticConsumer::HandleDiagnostic(level, info);
        llvm::SmallString<256> text;
        info.FormatDiagnostic(text);
        Diagnostic diagnostic{{}, Severity::Note, text.str().str()};
        if (level >= clang::DiagnosticsEngine::Warning)
            diagnostic.severity = level == clang::DiagnosticsEngine::Warning ? Severity::Warning : Severity::Error;
        if (info.hasSourceManager())
            diagnostic.place = placeOf(info.getSourceManager(), info.getLocation(), m_lines);
        if (diagnostic.severity == Severity::Note && diagnostic.place.file.empty())
            return;

        const bool namesUnsizedType = text.str().contains("size_t'") || text.str().contains("ptr") ||
                                      text.str().contains("'bool'") || text.str().contains(" bool'");
        const unsigned id = info.getID();
        if (namesUnsizedType &&
            (id == clang::diag::err_bad_kernel_param_type || id == clang::diag::note_illegal_field_declared_here))
            diagnostic.message += "; its size differs between devices, so use uint, ulong or uchar";
        if (id == clang::diag::err_pp_hash_error && std::ranges::count(text, '"') == 2 && text.front() == '"' &&
            text.back() == '"')
            diagnostic.message = text.str().drop_front().drop_back().str();
        if (id == clang::diag::err_pp_file_not_found && info.getArgKind(0) == clang::DiagnosticsEngine::ak_std_string) {
            m_result.missingInclude = info.getArgStdStr(0);
            m_result.missingIncludeLine =
                static_cast<int>(info.getSourceManager().getExpansionLineNumber(info.getLocation()));
        }
        if (info.getNumFixItHints() == 1 && info.hasSourceManager())
            addFix(info.getFixItHint(0), info.getSourceManager(), diagnostic);
        if (id == clang::diag::err_opencl_invalid_access_qualifier)
            m_result.strayQualifiers.emplace_back(info.getLocation().getRawEncoding(), diagnostic.place);
        m_result.diagnostics.push_back(std::move(diagnostic));
    }

private:
    void addFix(const clang::FixItHint& hint, const clang::SourceManager& files, Diagnostic& diagnostic) const
    {
        const clang::CharSourceRange range = clang::Lexer::makeFileCharRange(hint.RemoveRange, files, {});
        if (range.isInvalid() || hint.RemoveRange.getBegin().isMacroID() || hint.InsertFromRange.isValid())
            return;
        const std::string old = clang::Lexer::getSourceText(range, files, {}).str();
        std::string title = fmt::format("Change '{}' to '{}'", old, hint.CodeToInsert);
        if (old.empty() || hint.CodeToInsert.empty())
            title = fmt::format("{} '{}'", old.empty() ? "Insert" : "Remove", old + hint.CodeToInsert);
        if (old.find('\n') == std::string::npos)
            diagnostic.fixes.push_back(
                {title, hint.CodeToInsert, placeOf(files, range.getBegin(), m_lines), static_cast<int>(old.size())});
    }

    const LineMap& m_lines;
    ParseResult& m_result;
};

using Visit = std::function<void(clang::ASTContext&)>;
using Watcher = std::function<void(clang::Preprocessor&)>;

class Consumer final : public clang::ASTConsumer {
public:
    explicit Consumer(Visit visit) : m_visit(std::move(visit)) {}
    void HandleTranslationUnit(clang::ASTContext& context) override { m_visit(context); }

private:
    Visit m_visit;
};

class Action final : public clang::ASTFrontendAction {
public:
    Action(Visit visit, Watcher watch) : m_visit(std::move(visit)), m_watch(std::move(watch)) {}

    std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                          llvm::StringRef /*file*/) override
    {
        m_watch(compiler.getPreprocessor());
        return std::make_unique<Consumer>(m_visit);
    }

private:
    Visit m_visit;
    Watcher m_watch;
};

/// Without this header Clang takes `float4` for `int` and carries on, so it is compiled in.
constexpr const char* baseHeader =
#include "opencl-c-base.h.inc"
    ;

ParseResult execute(const Code& code, const std::vector<std::string>& arguments, clang::FrontendAction& action)
{
    const auto files = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
    std::ignore = files->setCurrentWorkingDirectory("/source");
    files->addFile(mainFile, 0, llvm::MemoryBuffer::getMemBuffer(code.text));
    files->addFile("/clang/opencl-c-base.h", 0, llvm::MemoryBuffer::getMemBuffer(baseHeader));
    const std::string prelude = "#pragma clang system_header\n#include <opencl-c-base.h>\n" + code.clangPrelude;
    files->addFile(preludeFile, 0, llvm::MemoryBuffer::getMemBuffer(prelude));
    std::vector<const char*> words{"-nostdsysteminc", "-nobuiltininc", "-isystem", "/clang", "-include", preludeFile};
    for (const std::string& argument : arguments)
        words.push_back(argument.c_str());
    words.push_back(mainFile);

    ParseResult result;
    Collector collector(code.lines, result);
    clang::CompilerInstance compiler;
    compiler.createDiagnostics(&collector, false);
    if (!clang::CompilerInvocation::CreateFromArgs(compiler.getInvocation(), words, compiler.getDiagnostics()))
        return result;
    // Once more, now that the options for warnings are known.
    compiler.createDiagnostics(&collector, false);
    compiler.createFileManager(files);
    compiler.setVerboseOutputStream(llvm::nulls());

    compiler.ExecuteAction(action);
    return result;
}

} // namespace

Diagnostics runClang(const Code& code, const std::vector<std::string>& arguments, clang::FrontendAction& action)
{
    return execute(code, arguments, action).diagnostics;
}

ParseResult parse(const Code& code, const std::vector<std::string>& arguments, const Visit& visit, TokenEdits* edits)
{
    return parseWatching(code, arguments, visit, [edits](clang::Preprocessor& preprocessor) {
        if (edits)
            edits->watch(preprocessor);
    });
}

ParseResult parseWatching(const Code& code, const std::vector<std::string>& arguments, const Visit& visit,
                          const Watcher& watch)
{
    // Clang is built without exceptions, so none may pass through it.
    std::exception_ptr failure;
    Action action(
        [&](clang::ASTContext& context) {
            try {
                visit(context);
            } catch (...) {
                failure = std::current_exception();
            }
        },
        watch);
    ParseResult result = execute(code, arguments, action);
    if (failure)
        std::rethrow_exception(failure);
    return result;
}

Place placeOf(const clang::SourceManager& files, clang::SourceLocation location, const LineMap& lines)
{
    if (location.isInvalid())
        return {};
    location = files.getFileLoc(location);
    if (!files.isWrittenInMainFile(location))
        return {};
    return lines.placeOf(static_cast<int>(files.getSpellingLineNumber(location)),
                         static_cast<int>(files.getSpellingColumnNumber(location)));
}

} // namespace kernlathe

#include "core/language/rewrite/Rewrite.h"

#include "core/base/Text.h"
#include "core/language/parse/Parse.h"
#include "core/language/rewrite/Passes.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernlathe {
namespace {

void addDoublePragma(Pass& pass)
{
    pass.edits.define("#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n");
}

void makeInlineStatic(Pass& pass)
{
    for (const clang::FunctionDecl* function : functionsOf(pass.context)) {
        if (!isPlainInline(*function))
            continue;
        // The later declarations take their linkage from the first, but must not contradict it.
        for (const clang::FunctionDecl* declaration : function->redecls()) {
            if (pass.edits.canWrap(declaration->getBeginLoc()))
                pass.edits.wrap(declaration->getBeginLoc(), "static ", "");
        }
    }
}

void writeOutVariadicMacros(Pass& pass)
{
    if (const std::optional<clang::SourceLocation> use = pass.edits.writeOutVariadicMacros())
        pass.hints.emplace_back(*use, "this use of a variadic macro cannot be written out, so all stay as they are");
}

void takeTurn(Workaround workaround, Pass& pass)
{
    static const std::map<Workaround, void (*)(Pass&)> passes{
        {Workaround::VariadicMacros, writeOutVariadicMacros}, {Workaround::Fp64Pragma, addDoublePragma},
        {Workaround::StaticInline, makeInlineStatic},         {Workaround::StructByBuffer, passStructsInBuffers},
        {Workaround::StructByField, copyStructsByField},      {Workaround::FlattenLogic, flattenLogic},
        {Workaround::CompactDiv64, compactDivisions}};
    if (const auto found = passes.find(workaround); found != passes.end())
        found->second(pass);
}

Diagnostics hintsOf(Workaround workaround, const Pass& pass)
{
    constexpr size_t mostHints = 20;
    // A struct that stays as it is risks wrong results; an operator, only a slow build.
    const Severity severity = easesBuild(workaround) ? Severity::Note : Severity::Warning;
    Diagnostics hints;
    for (const auto& [location, sentence] : pass.hints) {
        Diagnostic hint{placeOf(pass.context.getSourceManager(), location, pass.code.lines), severity,
                        fmt::format("{}: {}", idOf(workaround), sentence)};
        if (hints.size() == mostHints) {
            hint.message = fmt::format("{}: from here on, {} more stay as they are", idOf(workaround),
                                       pass.hints.size() - mostHints);
            hints.push_back(hint);
            break;
        }
        hints.push_back(hint);
    }
    return hints;
}

} // namespace

bool isPlainInline(const clang::FunctionDecl& function)
{
    return function.isInlined() && !function.hasAttr<clang::OpenCLKernelAttr>() &&
           function.getStorageClass() == clang::SC_None && function.isExternallyVisible() &&
           !function.isInlineDefinitionExternallyVisible();
}

Rewritten rewrite(Code code, const std::vector<std::string>& arguments, std::vector<Workaround> workarounds,
                  bool capsLoops)
{
    Rewritten result{std::move(code)};
    std::ranges::sort(workarounds);
    for (const Workaround workaround : workarounds) {
        Code changed = result.code;
        TokenEdits edits;
        Diagnostics hints;
        const auto visit = [&](clang::ASTContext& context) {
            if (context.getDiagnostics().hasErrorOccurred())
                return;
            Pass pass{context, edits, changed, capsLoops};
            takeTurn(workaround, pass);
            hints = hintsOf(workaround, pass);
        };
        parse(result.code, arguments, visit, &edits);
        append(result.hints, hints);
        const std::vector<TextEdit> changes = edits.finish(changed.text);
        if (changes.empty())
            continue;
        changed.lines.edit(changed.text, changes);
        const Diagnostics diagnostics = parse(changed, arguments, [](clang::ASTContext&) {}).diagnostics;
        if (const Diagnostic* error = firstError(diagnostics)) {
            result.hints.push_back({error->place, Severity::Warning,
                                    fmt::format("{} is not applied, because the source would no longer build here: {}",
                                                idOf(workaround), error->message)});
            continue;
        }
        result.code = std::move(changed);
        result.changedBy.push_back(workaround);
    }
    return result;
}

Diagnostics dropLegacyQualifiers(Code& code, std::vector<std::string> arguments)
{
    arguments.insert(arguments.end(), {"-ferror-limit", "0"});
    TokenEdits edits;
    Diagnostics warnings;
    std::set<unsigned> seen;
    for (const auto& [token, place] : parse(code, arguments, [](clang::ASTContext&) {}, &edits).strayQualifiers) {
        const auto location = clang::SourceLocation::getFromRawEncoding(token);
        if (!edits.canReplace(location) || !seen.insert(token).second)
            continue;
        warnings.push_back({place, Severity::Warning,
                            fmt::format("'{}' is only for images, so it is dropped here (legacy-qualifiers). For a "
                                        "pointer that is only read, write const",
                                        edits.textOf(location))});
        if (const std::string word = edits.textOf(location); location.isFileID())
            warnings.back().fixes.push_back(
                {fmt::format("Remove '{}'", word), "", place, static_cast<int>(word.size())});
        edits.replace(location, "");
    }
    code.lines.edit(code.text, edits.finish(code.text));
    return warnings;
}

} // namespace kernlathe

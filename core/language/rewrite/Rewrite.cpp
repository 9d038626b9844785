#include "core/language/rewrite/Rewrite.h"

#include "core/base/Text.h"
#include "core/language/parse/Parse.h"
#include "core/language/rewrite/Passes.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernlathe {
namespace {

const std::map<Workaround, SourceRewrite>& sourceRewrites()
{
    static const std::map<Workaround, SourceRewrite> table{
#define KERNLATHE_WORKAROUND(Name, id)
#define KERNLATHE_REWRITE(Name, id) {Workaround::Name, rewriteFor##Name()},
#include "core/model/Workarounds.inc"
    };
    return table;
}

Diagnostics hintsOf(Workaround workaround, const Pass& pass)
{
    constexpr size_t mostHints = 20;
    const Severity severity = sourceRewrites().at(workaround).hintSeverity;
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

uint64_t Survey::countStatements(const std::function<bool(const clang::Stmt&, const Body&)>& matches) const
{
    uint64_t count = 0;
    for (const Function& function : functions) {
        for (const clang::Stmt* statement : function.body.statements())
            count += matches(*statement, function.body) ? 1 : 0;
    }
    return count;
}

uint64_t Survey::countTypes(const std::function<bool(clang::QualType)>& matches) const
{
    const auto counts = [&](clang::QualType type) {
        return matches(type->isPointerType() ? type->getPointeeType() : type);
    };
    uint64_t count = countStatements([&](const clang::Stmt& statement, const Body&) {
        return llvm::isa<clang::DeclRefExpr, clang::MemberExpr, clang::ExplicitCastExpr>(statement) &&
               counts(llvm::cast<clang::Expr>(statement).getType());
    });
    for (const Function& function : functions) {
        for (const clang::ParmVarDecl* parameter : function.declaration.parameters())
            count += counts(parameter->getType()) ? 1 : 0;
    }
    return count;
}

Traits traitsOf(const clang::ASTContext& context, const Code& code)
{
    Survey survey{context, code};
    for (const clang::FunctionDecl* function : functionsOf(context))
        survey.functions.push_back({*function, Body(function->getBody())});
    Traits traits{.usesImages = survey.countTypes([](clang::QualType type) { return type->isImageType(); }) > 0};
    for (const auto& [workaround, each] : sourceRewrites())
        traits.targets.at(static_cast<size_t>(workaround)) = each.countTargets ? each.countTargets(survey) : 0;
    return traits;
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
            sourceRewrites().at(workaround).apply(pass);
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

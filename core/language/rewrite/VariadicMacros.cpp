#include "core/language/parse/Directives.h"
#include "core/language/rewrite/Passes.h"

namespace kernlathe {
namespace {

/// In all branches, since the driver may take others than Clang.
uint64_t countVariadicMacros(const Survey& survey)
{
    return llvm::count_if(scanFile(survey.code.text).directives, [](const Directive& directive) {
        return definitionIn(directive).value_or(MacroDefinition{}).isVariadic;
    });
}

void writeOutVariadicMacros(Pass& pass)
{
    if (const std::optional<clang::SourceLocation> use = pass.edits.writeOutVariadicMacros())
        pass.hints.emplace_back(*use, "this use of a variadic macro cannot be written out, so all stay as they are");
}

} // namespace

SourceRewrite rewriteForVariadicMacros()
{
    return {countVariadicMacros, writeOutVariadicMacros};
}

} // namespace kernlathe

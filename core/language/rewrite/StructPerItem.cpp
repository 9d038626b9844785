#include "core/language/rewrite/Passes.h"

#include <fmt/core.h>

namespace kernlathe {
namespace {

/// The structs that a kernel takes by value and may change.
std::vector<const clang::ParmVarDecl*> changedStructsOf(const clang::FunctionDecl& function, const Body& body)
{
    std::vector<const clang::ParmVarDecl*> changed;
    if (!function.hasAttr<clang::OpenCLKernelAttr>())
        return changed;
    for (const clang::ParmVarDecl* parameter : function.parameters()) {
        const auto changes = [&](const clang::Stmt* statement) {
            const auto* reference = llvm::dyn_cast<clang::DeclRefExpr>(statement);
            return reference && reference->getDecl() == parameter && !body.isOnlyRead(reference);
        };
        if (parameter->getType()->isRecordType() && !parameter->getType().isConstQualified() &&
            std::ranges::any_of(body.statements(), changes))
            changed.push_back(parameter);
    }
    return changed;
}

uint64_t countChangedStructs(const Survey& survey)
{
    uint64_t count = 0;
    for (const Survey::Function& function : survey.functions)
        count += changedStructsOf(function.declaration, function.body).size();
    return count;
}

void copyChangedStructs(Pass& pass)
{
    for (const clang::FunctionDecl* function : functionsOf(pass.context)) {
        const clang::SourceLocation brace = function->getBody()->getBeginLoc();
        std::string copies;
        for (const clang::ParmVarDecl* parameter : changedStructsOf(*function, Body(function->getBody()))) {
            if (!pass.edits.canReplace(parameter->getLocation()) || !pass.edits.canWrap(brace)) {
                pass.hints.emplace_back(parameter->getLocation(),
                                        "this struct is not copied, because a macro cannot be written out");
                continue;
            }
            const std::string given = fmt::format("kernlathe_given{}", parameter->getFunctionScopeIndex());
            pass.edits.replace(parameter->getLocation(), given);
            copies += fmt::format(" __typeof__({1}) {0} = {1};", parameter->getNameAsString(), given);
        }
        if (!copies.empty())
            pass.edits.wrap(brace, "", copies);
    }
}

} // namespace

SourceRewrite rewriteForStructPerItem()
{
    return {.countTargets = countChangedStructs, .apply = copyChangedStructs};
}

} // namespace kernlathe

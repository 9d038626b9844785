#include "core/language/rewrite/Passes.h"

namespace kernlathe {
namespace {

bool isPlainInline(const clang::FunctionDecl& function)
{
    return function.isInlined() && !function.hasAttr<clang::OpenCLKernelAttr>() &&
           function.getStorageClass() == clang::SC_None && function.isExternallyVisible() &&
           !function.isInlineDefinitionExternallyVisible();
}

uint64_t countPlainInlines(const Survey& survey)
{
    return llvm::count_if(survey.functions,
                          [](const Survey::Function& each) { return isPlainInline(each.declaration); });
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

} // namespace

SourceRewrite rewriteForStaticInline()
{
    return {countPlainInlines, makeInlineStatic};
}

} // namespace kernlathe

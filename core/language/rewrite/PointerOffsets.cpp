#include "core/language/rewrite/PointerOffsets.h"

#include "core/base/Refuse.h"
#include "core/language/parse/Parse.h"
#include "core/language/parse/Syntax.h"
#include "core/language/rewrite/TokenEdits.h"

namespace kernlathe {
namespace {

void movePointers(const clang::FunctionDecl& kernel, const std::vector<uint64_t>& pointers, TokenEdits& edits)
{
    const auto editable = [&](clang::SourceLocation token) {
        if (!edits.canReplace(token))
            refuse({}, "kernel '{}' cannot be given a pointer with an offset: a macro in it cannot be written out.",
                   kernel.getNameAsString());
        return token;
    };
    std::string parameters;
    std::string variables;
    std::string zeros;
    for (const uint64_t index : pointers) {
        const clang::ParmVarDecl& pointer = *kernel.getParamDecl(static_cast<unsigned>(index));
        parameters += fmt::format(", ulong kernlathe_offset{}", index);
        zeros += ", 0";
        if (pointer.getName().empty())
            continue;
        const bool isConstant = pointer.getType()->getPointeeType().getAddressSpace() == clang::LangAS::opencl_constant;
        const std::string given = fmt::format("kernlathe_start{}", index);
        edits.replace(editable(pointer.getLocation()), given);
        variables += fmt::format(" __typeof__({1}) {0} = (__typeof__({1}))((__{2} char*){1} + kernlathe_offset{3});",
                                 pointer.getNameAsString(), given, isConstant ? "constant" : "global", index);
    }
    for (const clang::FunctionDecl* declaration : kernel.redecls())
        edits.insertBefore(editable(declaration->getFunctionTypeLoc().getRParenLoc()), parameters);
    edits.insertAfter(editable(kernel.getBody()->getBeginLoc()), variables);
    for (const clang::FunctionDecl* caller : functionsOf(kernel.getASTContext())) {
        const Body body(caller->getBody());
        for (const clang::Stmt* statement : body.statements()) {
            const auto* call = llvm::dyn_cast<clang::CallExpr>(statement);
            if (call && call->getDirectCallee() && call->getDirectCallee()->getFirstDecl() == kernel.getFirstDecl())
                edits.insertBefore(editable(call->getRParenLoc()), zeros);
        }
    }
}

} // namespace

void addPointerOffsets(Code& code, const std::vector<std::string>& arguments,
                       const std::map<std::string, std::vector<uint64_t>>& offsets)
{
    if (offsets.empty())
        return;
    const auto check = [](const ParseResult& result) {
        if (const Diagnostic* error = firstError(result.diagnostics))
            refuse(error->place, "pointers with an offset need a change to the source, which fails here: {}",
                   error->message);
    };
    TokenEdits edits;
    const auto visit = [&](const clang::ASTContext& context) {
        for (const clang::FunctionDecl* function : functionsOf(context)) {
            const auto found = offsets.find(function->getNameAsString());
            if (found != offsets.end() && function->hasAttr<clang::OpenCLKernelAttr>())
                movePointers(*function, found->second, edits);
        }
    };
    check(parse(code, arguments, visit, &edits));
    code.lines.edit(code.text, edits.finish(code.text));
    check(parse(code, arguments, [](clang::ASTContext&) {}));
}

} // namespace kernlathe

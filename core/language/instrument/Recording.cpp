#include "core/language/instrument/Recording.h"

#include "core/base/Text.h"
#include "core/language/instrument/Arithmetic.h"

namespace kernlathe {

namespace {

std::string markOf(FunctionEdits& edits, Site site, clang::SourceLocation location)
{
    return fmt::format("KLI_MARK({}, 0)", edits.addSite(std::move(site), location));
}

/// For the start of a statement or a condition.
Site siteBefore(const FunctionEdits& edits, const clang::Stmt& statement, Site::Role role = Site::Role::Plain)
{
    return {.role = role,
            .order = edits.orderBefore(statement),
            .arithmetic = edits.profiles() ? arithmeticOf(statement, edits.context) : Arithmetic{}};
}

void markExpression(FunctionEdits& edits, const clang::Expr& expression, Site site, clang::SourceLocation location)
{
    if (edits.canEdit(expression))
        edits.wrap(expression, fmt::format("({}, ", markOf(edits, std::move(site), location)), ")");
}

/// A loop's step and its condition take their turns after its body, so that lanes which skip a part of it wait there.
void markLoop(FunctionEdits& edits, const clang::Stmt& loop, const clang::Expr* condition, const clang::Expr* step,
              clang::SourceLocation location)
{
    if (condition) {
        Site site = siteBefore(edits, *condition, Site::Role::Loop);
        site.order = edits.orderAfter(loop) + 1;
        markExpression(edits, *condition, site, location);
    }
    if (step) {
        Site site = siteBefore(edits, *step);
        site.kind = Site::Kind::Round;
        site.order = edits.orderAfter(loop);
        markExpression(edits, *step, site, location);
    }
    const auto* endless = llvm::dyn_cast<clang::ForStmt>(&loop);
    if (edits.profiles() && endless && !condition && !step && edits.all.tokens.canReplace(endless->getRParenLoc()))
        edits.all.tokens.insertBefore(
            endless->getRParenLoc(),
            markOf(edits, {.role = Site::Role::Loop, .order = edits.orderAfter(loop)}, location));
}

std::vector<const clang::VarDecl*> privateVariablesOf(const clang::DeclStmt& declarations)
{
    std::vector<const clang::VarDecl*> variables;
    for (const clang::Decl* each : declarations.decls()) {
        const auto* variable = llvm::dyn_cast<clang::VarDecl>(each);
        if (variable && spaceNameOf(variable->getType()) == "private" && !variable->getType()->isSamplerT() &&
            !variable->hasGlobalStorage())
            variables.push_back(variable);
    }
    return variables;
}

/// The initialisers stay as they are, since the compiler may need a const variable's value.
void recordDeclaration(FunctionEdits& edits, Origins& origins, const clang::DeclStmt& declarations)
{
    const std::vector<const clang::VarDecl*> variables = privateVariablesOf(declarations);
    if (variables.empty() || !edits.canEdit(declarations))
        return;
    if (std::ranges::any_of(variables, &clang::VarDecl::hasInit))
        edits.all.tokens.insertBeforeDeclaration(
            declarations.getBeginLoc(),
            markOf(edits, siteBefore(edits, declarations), declarations.getBeginLoc()) + "; ");
    if (!edits.traces())
        return;
    std::string after;
    for (const clang::VarDecl* variable : variables) {
        const clang::SourceLocation location = variable->getLocation();
        after += variable->hasInit()
                     ? recordingOf(edits, origins, *variable, variable->getNameAsString(), location)
                     : markOf(edits, {.kind = Site::Kind::Declare, .variable = edits.idOf(*variable)}, location);
        after += "; ";
    }
    edits.all.tokens.insertAfter(declarations.getEndLoc(), " " + after);
}

/// No statement can stand among a loop's own declarations, so their initialisers do the recording.
void recordLoopVariables(FunctionEdits& edits, Origins& origins, const clang::DeclStmt& declarations)
{
    bool isMarked = false;
    for (const clang::VarDecl* variable : privateVariablesOf(declarations)) {
        const clang::Expr* first = variable->getInit();
        const clang::QualType type = variable->getType();
        if (!first || llvm::isa<clang::InitListExpr>(first) || !(isNumeric(type) || type->isPointerType()) ||
            edits.spell(type).empty() || !edits.canEdit(*first))
            continue;
        const std::string mark =
            std::exchange(isMarked, true) ? "" : markOf(edits, {}, declarations.getBeginLoc()) + ", ";
        const std::string holder = type->isPointerType()
                                       ? fmt::format("__{} void*", spaceNameOf(type->getPointeeType()))
                                       : edits.spell(type.getCanonicalType());
        const std::string held = edits.temporary(holder);
        edits.wrap(*first, fmt::format("({}{} = ({})(", mark, held, holder),
                   fmt::format("), {}, ({}){})", recordingOf(edits, origins, *variable, held, variable->getLocation()),
                               edits.spell(type), held));
    }
}

void recordStatement(FunctionEdits& edits, Origins& origins, const clang::Stmt* statement)
{
    if (!statement)
        return;
    const clang::SourceLocation start = statement->getBeginLoc();
    if (const auto* expression = llvm::dyn_cast<clang::Expr>(statement)) {
        markExpression(edits, *expression, siteBefore(edits, *expression), start);
    } else if (const auto* declarations = llvm::dyn_cast<clang::DeclStmt>(statement)) {
        recordDeclaration(edits, origins, *declarations);
    } else if (llvm::isa<clang::ReturnStmt, clang::BreakStmt, clang::ContinueStmt, clang::GotoStmt>(statement) &&
               edits.canEdit(*statement)) {
        // This is one statement, which no `else` after it can belong to.
        edits.all.tokens.insertBefore(
            start, fmt::format("if ({}, 0) {{}} else ", markOf(edits, siteBefore(edits, *statement), start)));
    }
}

} // namespace

std::string recordingOf(FunctionEdits& edits, Origins& origins, const clang::VarDecl& variable,
                        const std::string& value, clang::SourceLocation location, uint32_t lanes)
{
    const clang::QualType type = variable.getType().getCanonicalType();
    if (value.empty() || !(isNumeric(type) || type->isPointerType() || type->isRecordType() || type->isArrayType()))
        return "";
    const size_t site =
        edits.addSite({.kind = Site::Kind::Set, .variable = edits.idOf(variable), .lanes = lanes}, location);
    if (type->isPointerType())
        return fmt::format("KLI_POINTER({}, {}, {})", site, addressText(type->getPointeeType(), value),
                           origins.ofVariable(variable));
    // A variable whose address is taken is no longer kept in registers.
    if (type->isVectorType())
        return fmt::format("KLI_STORED(kli_copy_private, {0}, ({1} = {2}, &{1}), sizeof {1})", site,
                           edits.temporary(edits.spell(type)), value);
    if (type->isIntegerType())
        return fmt::format("KLI_MARK({}, {})", site, value);
    if (!isNumeric(type))
        return fmt::format("KLI_STORED(kli_copy_private, {0}, (__private void*)&{1}, sizeof {1})", site, value);
    return fmt::format("KLI_MARK({}, as_{}({}))", site,
                       nameOf(scalarWith(edits.context.getTypeSize(type), false, false).value()), value);
}

std::string recordingOfCall(FunctionEdits& edits, Origins& origins)
{
    const clang::SourceLocation location = edits.function.getLocation();
    std::string text = fmt::format(" kli_run = kli_deeper(kli_run); {};", markOf(edits, {Site::Kind::Call}, location));
    for (const clang::ParmVarDecl* parameter : edits.function.parameters().take_front(edits.traces() ? SIZE_MAX : 0))
        text += fmt::format(" {};", recordingOf(edits, origins, *parameter, parameter->getNameAsString(), location));
    return text;
}

void recordLines(FunctionEdits& edits, Origins& origins, const clang::Stmt& parent)
{
    const clang::SourceLocation start = parent.getBeginLoc();
    const auto record = [&](const clang::Stmt* statement) { recordStatement(edits, origins, statement); };
    const auto markBranch = [&](const clang::Expr& condition) {
        markExpression(edits, condition, siteBefore(edits, condition, Site::Role::Branch), start);
    };
    if (const auto* block = llvm::dyn_cast<clang::CompoundStmt>(&parent)) {
        llvm::for_each(block->body(), record);
    } else if (const auto* branch = llvm::dyn_cast<clang::IfStmt>(&parent)) {
        markBranch(*branch->getCond());
        record(branch->getThen());
        record(branch->getElse());
    } else if (const auto* counted = llvm::dyn_cast<clang::ForStmt>(&parent)) {
        const auto* declarations = llvm::dyn_cast_or_null<clang::DeclStmt>(counted->getInit());
        if (!declarations)
            record(counted->getInit());
        else if (edits.traces())
            recordLoopVariables(edits, origins, *declarations);
        markLoop(edits, parent, counted->getCond(), counted->getInc(), start);
        record(counted->getBody());
    } else if (const auto* loop = llvm::dyn_cast<clang::WhileStmt>(&parent)) {
        markLoop(edits, parent, loop->getCond(), nullptr, start);
        record(loop->getBody());
    } else if (const auto* repeated = llvm::dyn_cast<clang::DoStmt>(&parent)) {
        markLoop(edits, parent, repeated->getCond(), nullptr, repeated->getWhileLoc());
        record(repeated->getBody());
    } else if (const auto* choice = llvm::dyn_cast<clang::SwitchStmt>(&parent)) {
        markBranch(*choice->getCond());
        record(choice->getBody());
    } else if (const auto* option = llvm::dyn_cast<clang::SwitchCase>(&parent)) {
        record(option->getSubStmt());
    } else if (const auto* label = llvm::dyn_cast<clang::LabelStmt>(&parent)) {
        record(label->getSubStmt());
    }
}

} // namespace kernlathe

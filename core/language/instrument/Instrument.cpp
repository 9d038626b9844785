#include "core/language/instrument/Instrument.h"

#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/language/instrument/Guards.h"
#include "core/language/instrument/LoopVersions.h"
#include "core/language/instrument/NonFinite.h"
#include "core/language/instrument/Recording.h"
#include "core/language/instrument/Runtime.h"
#include "core/language/parse/Dialect.h"
#include "core/language/parse/Parse.h"
#include "core/model/Programs.h"

#include <clang/AST/Attr.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

namespace kernlathe {

namespace {

using FunctionSet = std::set<const clang::FunctionDecl*>;

/// The first declaration of the source's own function that the statement calls, or null.
const clang::FunctionDecl* ownCalleeOf(const clang::Stmt* statement)
{
    const auto* call = llvm::dyn_cast<clang::CallExpr>(statement);
    const clang::FunctionDecl* callee = call ? call->getDirectCallee() : nullptr;
    return callee && callee->hasBody() ? callee->getFirstDecl() : nullptr;
}

void addWithCallees(const clang::FunctionDecl* function, FunctionSet& functions)
{
    if (!function || !functions.insert(function->getFirstDecl()).second)
        return;
    const Body body(function->getBody());
    for (const clang::Stmt* statement : body.statements())
        addWithCallees(ownCalleeOf(statement), functions);
}

/// Whether it calls anything at which work-items wait for each other.
bool waitsForOthers(const clang::Stmt* root, FunctionSet& seen)
{
    const Body body(root);
    return std::ranges::any_of(body.statements(), [&](const clang::Stmt* statement) {
        const std::string name = builtInCalledBy(statement);
        const clang::FunctionDecl* callee = ownCalleeOf(statement);
        return name == "barrier" || (name.find("group_") != npos && !name.starts_with("get_")) ||
               (callee && seen.insert(callee).second && waitsForOthers(callee->getBody(), seen));
    });
}

/// Lets a work-item with very many faults leave a loop that may be searching through memory.
void addWayOut(FunctionEdits& edits, const clang::Stmt& statement)
{
    const clang::Stmt* body = nullptr;
    if (const auto* counted = llvm::dyn_cast<clang::ForStmt>(&statement)) {
        const Body condition(counted->getCond());
        const auto* test = llvm::dyn_cast_or_null<clang::BinaryOperator>(counted->getCond());
        const auto mayRead = [](const clang::Stmt* part) {
            return llvm::isa<clang::ArraySubscriptExpr, clang::UnaryOperator>(part) || ownCalleeOf(part);
        };
        if (!test || !test->isRelationalOp() || !counted->getInc() ||
            std::ranges::any_of(condition.statements(), mayRead))
            body = counted->getBody();
    } else if (const auto* loop = llvm::dyn_cast<clang::WhileStmt>(&statement)) {
        body = loop->getBody();
    } else if (const auto* repeated = llvm::dyn_cast<clang::DoStmt>(&statement)) {
        body = constantOf(*repeated->getCond(), edits.context) == 0 ? nullptr : repeated->getBody();
    }
    if (FunctionSet seen; body && !llvm::isa<clang::AttributedStmt>(body) &&
                          edits.all.tokens.canWrap(body->getBeginLoc()) && !waitsForOthers(&statement, seen))
        edits.all.tokens.insertBefore(body->getBeginLoc(), "if (KLI_GIVES_UP) break; else ");
}

void addParameters(const clang::FunctionDecl& definition, TokenEdits& tokens)
{
    std::string further = definition.hasAttr<clang::OpenCLKernelAttr>() ? "KLI_KERNEL_PARAMETERS" : "KLI_PARAMETERS";
    for (const clang::ParmVarDecl* parameter : definition.parameters()) {
        if (hasBounds(parameter->getType()))
            further += fmt::format(", ulong2 kli_b{}", parameter->getFunctionScopeIndex());
    }
    if (definition.getReturnType()->isPointerType())
        further += ", __private ulong2* kli_returned";
    for (const clang::FunctionDecl* declaration : definition.redecls()) {
        const clang::FunctionTypeLoc type = declaration->getFunctionTypeLoc();
        if (declaration->getNumParams() == 0)
            tokens.replace(type.getParensRange(), fmt::format("({})", further));
        else
            tokens.insertBefore(type.getRParenLoc(), ", " + further);
    }
}

/// Gives a kernel its context, and its arguments and local variables their bounds.
std::string startOfKernel(FunctionEdits& edits, Origins& origins)
{
    std::string text = " kli_run = kli_start(kli_record, kli_run); uint kli_faults[1] = {0};";
    size_t count = 0;
    std::string regions;
    for (const clang::ParmVarDecl* parameter : edits.function.parameters()) {
        if (!parameter->getType()->isPointerType() || parameter->getName().empty())
            continue;
        const std::string bounds = origins.shadowOf(*parameter);
        regions += fmt::format(" {0} = kli_argument({0}, {1}, {2}); KLI_REGION({3}, {0})", bounds,
                               addressText(parameter->getType()->getPointeeType(), parameter->getNameAsString()),
                               edits.idOf(*parameter), count++);
    }
    for (const clang::Stmt* statement : edits.function.getBody()->children()) {
        const auto* declarations = llvm::dyn_cast<clang::DeclStmt>(statement);
        if (!declarations)
            continue;
        for (const clang::Decl* each : declarations->decls()) {
            const auto* variable = llvm::dyn_cast<clang::VarDecl>(each);
            if (variable && spaceNameOf(variable->getType()) == "local" && edits.canEdit(*declarations))
                edits.all.tokens.insertAfter(declarations->getEndLoc(),
                                             fmt::format(" KLI_REGION({}, {})", count++, origins.ofStorage(*variable)));
        }
    }
    return fmt::format("{} KLI_REGIONS({}){}", text, count, regions);
}

void instrumentFunction(ProgramEdits& all, const clang::FunctionDecl& definition)
{
    FunctionEdits edits(all, definition);
    Origins origins(edits);
    NonFiniteTests nonFinite(edits);
    addParameters(definition, all.tokens);
    std::string start;
    if (definition.hasAttr<clang::OpenCLKernelAttr>()) {
        start = startOfKernel(edits, origins);
        if (!definition.hasAttr<clang::VecTypeHintAttr>() && all.tokens.canReplace(definition.getLocation()))
            all.tokens.insertBefore(definition.getLocation(), "KLI_KERNEL_HINT ");
        all.program.kernels.push_back(qualifiedName(all.program.code.name, definition.getNameAsString()));
    }
    const bool marksLines = edits.traces() || edits.profiles();
    if (marksLines)
        start += recordingOfCall(edits, origins);
    for (const clang::Stmt* statement : llvm::reverse(edits.body.statements())) {
        const auto* expression = llvm::dyn_cast<clang::Expr>(statement);
        // Built-in functions take generic pointers even where the language has none.
        if (expression && !llvm::isa<clang::ImplicitCastExpr>(expression) && expression->getType()->isPointerType() &&
            spaceNameOf(expression->getType()->getPointeeType()) == "generic")
            all.hasGenericPointers = true;
        if (!edits.profiles())
            addWayOut(edits, *statement);
        if (const auto* loop = llvm::dyn_cast<clang::ForStmt>(statement); loop && all.isForCpu && !marksLines) {
            if (FunctionSet seen; !waitsForOthers(loop, seen))
                addLoopVersions(edits, origins, *loop);
        }
        if (marksLines)
            recordLines(edits, origins, *statement);
        origins.follow(*statement);
        guardAccess(edits, origins, *statement);
        if (all.program.instruments == Instruments::FirstNan)
            nonFinite.add(*statement);
        if (const auto* call = llvm::dyn_cast<clang::CallExpr>(statement))
            guardBuiltIn(edits, origins, *call);
    }
    all.tokens.insertAfter(definition.getBody()->getBeginLoc(), edits.declarations() + start + " ");
}

/// One try at instrumenting a program.
class Attempt {
public:
    /// `broken` has the errors that earlier attempts caused.
    Attempt(const clang::ASTContext& context, TokenEdits& tokens, Instrumented& program, bool isForCpu,
            const Diagnostics& broken)
        : m_all{context, tokens, program, isForCpu}, m_broken(broken), m_functions(functionsOf(context))
    {
    }

    /// `whole` is null, or has the sites of all programs, which share one record.
    void run(const std::vector<std::string>& kernels, const Instrumented* whole)
    {
        FunctionSet used;
        for (const clang::FunctionDecl* function : m_functions) {
            const bool isLaunched =
                function->hasAttr<clang::OpenCLKernelAttr>() &&
                std::ranges::count(kernels, qualifiedName(m_all.program.code.name, function->getNameAsString())) > 0;
            if (isLaunched || !canBeEmptied(*function))
                addWithCallees(function, used);
        }
        const FunctionSet plain = plainAmong(used);
        std::ranges::set_difference(used, plain, std::inserter(m_all.instrumented, m_all.instrumented.end()));
        findGlobalVariables(*m_all.context.getTranslationUnitDecl());
        for (const clang::FunctionDecl* function : m_functions) {
            if (m_all.instrumented.contains(function->getFirstDecl()))
                instrumentFunction(m_all, *function);
            else if (!used.contains(function->getFirstDecl()))
                m_all.tokens.replace(function->getBody()->getSourceRange(), "{}");
        }
        m_all.tokens.define(runtimeFor(m_all, whole ? *whole : m_all.program));
    }

private:
    Place placeAt(clang::SourceLocation location) const
    {
        return placeOf(m_all.context.getSourceManager(), location, m_all.program.code.lines);
    }

    /// A #pragma would stay behind, without the loop that it is for.
    bool canBeEmptied(const clang::FunctionDecl& function) const
    {
        const clang::SourceManager& files = m_all.context.getSourceManager();
        const clang::SourceRange body = function.getBody()->getSourceRange();
        return m_all.tokens.canReplace(body) &&
               !clang::Lexer::getSourceText(files.getExpansionRange(body), files, m_all.context.getLangOpts())
                    .contains("pragma");
    }

    void findGlobalVariables(const clang::DeclContext& scope)
    {
        for (const clang::Decl* declaration : scope.decls()) {
            const auto* variable = llvm::dyn_cast<clang::VarDecl>(declaration);
            if (variable && spaceNameOf(variable->getType()) == "global")
                m_all.hasGlobalVariables = true;
            if (const auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration))
                findGlobalVariables(*function);
        }
    }

    /// Empty if nothing keeps the function from being instrumented.
    std::string obstacleIn(const clang::FunctionDecl& function) const
    {
        const Place first = placeAt(function.getBeginLoc());
        for (const Diagnostic& error : m_broken) {
            if (error.place.file == first.file && error.place.line >= first.line &&
                error.place.line <= placeAt(function.getEndLoc()).line)
                return fmt::format("it would no longer build at line {} ({})", error.place.line, error.message);
        }
        const TokenEdits& tokens = m_all.tokens;
        bool isEditable = tokens.canReplace(function.getBody()->getBeginLoc());
        for (const clang::FunctionDecl* declaration : function.redecls()) {
            const clang::FunctionTypeLoc type = declaration->getFunctionTypeLoc();
            isEditable =
                isEditable && type && tokens.canReplace(type.getLParenLoc()) && tokens.canReplace(type.getRParenLoc());
        }
        const Body body(function.getBody());
        for (const clang::Stmt* statement : body.statements()) {
            if (llvm::isa<clang::BlockExpr>(statement) || builtInCalledBy(statement) == "enqueue_kernel")
                return "it uses blocks";
            isEditable = isEditable && (!ownCalleeOf(statement) || tokens.canReplace(statement->getEndLoc()));
        }
        return isEditable ? "" : "a macro in it cannot be written out";
    }

    /// A function that stays as it is cannot give further arguments, so all that it calls must stay too.
    FunctionSet plainAmong(const FunctionSet& used) const
    {
        FunctionSet plain;
        for (const clang::FunctionDecl* function : m_functions) {
            const std::string why = used.contains(function->getFirstDecl()) ? obstacleIn(*function) : "";
            if (why.empty())
                continue;
            FunctionSet own;
            addWithCallees(function, own);
            m_all.program.gaps.push_back(
                {placeAt(function->getLocation()), Severity::Warning,
                 fmt::format("'{}' {} not instrumented, since {}.", function->getNameAsString(),
                             own.size() > 1 ? "and the functions that it calls are" : "is", why)});
            plain.merge(own);
        }
        return plain;
    }

    ProgramEdits m_all;
    const Diagnostics& m_broken;
    std::vector<const clang::FunctionDecl*> m_functions;
};

/// The code is that of `start`, whose sites are those of the programs before this one.
Instrumented instrumentPart(const Instrumented& start, const std::vector<std::string>& arguments,
                            const std::vector<std::string>& kernels, bool isForCpu, const Instrumented* whole)
{
    const Code& code = start.code;
    constexpr int mostAttempts = 4;
    std::vector<std::string> quietly = arguments;
    quietly.emplace_back("-w");
    Diagnostics broken;
    for (int attempt = 1;; ++attempt) {
        Instrumented program = start;
        TokenEdits tokens;
        const auto visit = [&](clang::ASTContext& context) {
            if (!context.getDiagnostics().hasErrorOccurred())
                Attempt(context, tokens, program, isForCpu, broken).run(kernels, whole);
        };
        const Diagnostics before = parse(code, quietly, visit, &tokens).diagnostics;
        if (const Diagnostic* error = firstError(before))
            refuse(error->place, "Clang cannot read the program: {}", error->message);
        program.code.lines.edit(program.code.text, tokens.finish(program.code.text));

        const Diagnostics after = parse(program.code, quietly, [](clang::ASTContext&) {}).diagnostics;
        const Diagnostic* error = firstError(after);
        if (!error)
            return program;
        if (attempt == mostAttempts)
            refuse(error->place, "the program would no longer build once it is instrumented: {}", error->message);
        std::ranges::copy_if(after, std::back_inserter(broken),
                             [](const Diagnostic& each) { return each.severity == Severity::Error; });
    }
}

} // namespace

Instrumented instrument(const Code& code, const Sources& sources, const Device& device, Instruments instruments,
                        const std::vector<std::string>& kernels)
{
    const auto instrumentAll = [&](const Instrumented* whole) {
        Instrumented all{.instruments = instruments};
        Code changed = code;
        const std::vector<Code*> parts = partsOf(changed);
        for (size_t i = 0; i < parts.size(); ++i) {
            const auto isOwn = [&](const std::string& kernel) { return partWith(code, kernel) == i; };
            if (parts.size() > 1 && std::ranges::none_of(kernels, isOwn))
                continue;
            if (parts[i]->text.empty()) {
                all.gaps.push_back({{}, Severity::Warning, "a program that has only binaries is not instrumented."});
                continue;
            }
            all.code = alone(*parts[i]);
            all = instrumentPart(all, clangArguments(*partsOf(sources).at(i), device), kernels,
                                 device.type == DeviceType::Cpu, whole);
            replacePart(*parts[i], all.code);
        }
        all.code = std::move(changed);
        return all;
    };
    Instrumented first = instrumentAll(nullptr);
    return code.further.empty() ? std::move(first) : instrumentAll(&first);
}

} // namespace kernlathe

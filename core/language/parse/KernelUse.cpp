#include "core/language/parse/KernelUse.h"

#include "core/language/parse/Syntax.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>
#include <clang/AST/Stmt.h>
#include <clang/Basic/SourceManager.h>

#include <set>

namespace kernlathe {
namespace {

using llvm::dyn_cast;
using llvm::dyn_cast_or_null;
using llvm::isa;

const clang::VarDecl* variableIn(const clang::Expr* expression)
{
    return dyn_cast_or_null<clang::VarDecl>(namedBy(expression));
}

/// The dimension that a call such as get_global_id(1) asks for, or -1.
int64_t dimensionOf(const clang::CallExpr& call, const clang::ASTContext& context)
{
    return call.getNumArgs() == 1 ? static_cast<int64_t>(constantOf(*call.getArg(0), context).value_or(-1)) : -1;
}

/// Whether the compiler itself declares it. A function that the source only declares may do anything.
bool isLanguageFunction(const clang::FunctionDecl& function)
{
    const clang::SourceManager& files = function.getASTContext().getSourceManager();
    return llvm::all_of(function.redecls(), [&](const clang::FunctionDecl* each) {
        return each->isImplicit() || !files.isWrittenInMainFile(files.getExpansionLoc(each->getLocation()));
    });
}

/// All the code that a kernel can reach, indexed for walking from a name up to what is done with it.
class Reach : public Body {
public:
    explicit Reach(const clang::FunctionDecl& kernel) : Body(nullptr)
    {
        addFunction(kernel);
        // Indexing a call appends the statements of the function that it calls.
        for (size_t next = 0; next < statements().size();)
            index(*statements()[next++]);
    }

    const clang::VarDecl* initialisedBy(const clang::Stmt* value) const { return m_initialised.lookup(value); }
    std::vector<const clang::Expr*> referencesTo(const clang::VarDecl* variable) const
    {
        return m_references.lookup(variable);
    }
    const std::vector<const clang::CallExpr*>& calls() const { return m_calls; }
    bool declaresLocalMemory() const { return m_declaresLocalMemory; }
    /// False if code runs that is not in the syntax tree, or not where it seems: assembly, blocks and the like.
    bool isUnderstood() const { return m_isUnderstood; }

private:
    void addFunction(const clang::FunctionDecl& function)
    {
        if (function.getBody() && m_functions.insert(function.getBody()).second)
            add(function.getBody(), Parts::All);
    }

    void index(const clang::Stmt& statement)
    {
        if (isa<clang::AsmStmt, clang::BlockExpr, clang::IndirectGotoStmt, clang::RecoveryExpr>(statement)) {
            m_isUnderstood = false;
        } else if (const auto* reference = dyn_cast<clang::DeclRefExpr>(&statement)) {
            m_references[reference->getDecl()].push_back(reference);
        } else if (const auto* call = dyn_cast<clang::CallExpr>(&statement)) {
            m_calls.push_back(call);
            const clang::FunctionDecl* callee = call->getDirectCallee();
            if (callee)
                addFunction(*callee);
            if (!callee || !(callee->hasBody() || isLanguageFunction(*callee)))
                m_isUnderstood = false;
        } else if (const auto* declarations = dyn_cast<clang::DeclStmt>(&statement)) {
            for (const clang::Decl* each : declarations->decls()) {
                const auto* variable = dyn_cast<clang::VarDecl>(each);
                if (variable && variable->getInit())
                    m_initialised[variable->getInit()] = variable;
                if (variable && variable->getType().getAddressSpace() == clang::LangAS::opencl_local)
                    m_declaresLocalMemory = true;
            }
        }
    }

    std::set<const clang::Stmt*> m_functions;
    llvm::DenseMap<const clang::Stmt*, const clang::VarDecl*> m_initialised;
    llvm::DenseMap<const clang::Decl*, std::vector<const clang::Expr*>> m_references;
    std::vector<const clang::CallExpr*> m_calls;
    bool m_declaresLocalMemory = false;
    bool m_isUnderstood = true;
};

/// Follows one pointer, image or sampler through variables and calls.
class Follower {
public:
    Follower(const Reach& reach, Parameter& parameter) : m_reach(reach), m_parameter(parameter) {}

    Access ofVariable(const clang::VarDecl* variable)
    {
        if (!m_seen.insert(variable).second)
            return Access::None;
        Access access = Access::None;
        for (const clang::Expr* reference : m_reach.referencesTo(variable))
            access = access | ofPointer(reference);
        return access;
    }

    /// Whether the pointer went somewhere that it cannot be followed to.
    bool isLost() const { return m_isLost; }

private:
    /// Returns the likely access. A pointer to const is seldom written through, though a cast allows it.
    Access lost(clang::QualType pointer)
    {
        m_isLost = true;
        return declaredAccess(pointer);
    }

    static Access declaredAccess(clang::QualType pointer)
    {
        return pointer->isPointerType() && pointer->getPointeeType().isConstQualified() ? Access::Read
                                                                                        : Access::ReadWrite;
    }

    /// Whether a statement drops the value of an expression that stands directly in it, or only tests it.
    bool discards(const clang::Stmt* statement) const
    {
        while (llvm::isa_and_nonnull<clang::LabelStmt, clang::AttributedStmt, clang::SwitchCase>(statement))
            statement = m_reach.parentOf(statement);
        if (llvm::isa_and_nonnull<clang::CompoundStmt>(statement))
            return !llvm::isa_and_nonnull<clang::StmtExpr>(m_reach.parentOf(statement));
        return llvm::isa_and_nonnull<clang::IfStmt, clang::ForStmt, clang::WhileStmt, clang::DoStmt>(statement);
    }

    Access ofAssignment(const clang::Expr* pointer, const clang::VarDecl* target)
    {
        return target && target->hasLocalStorage() && target->getType()->isPointerType() ? ofVariable(target)
                                                                                         : lost(pointer->getType());
    }

    /// `pointer` is the pointer's value, or a variable that holds it.
    Access ofPointer(const clang::Expr* pointer)
    {
        if (const clang::VarDecl* variable = m_reach.initialisedBy(pointer))
            return ofAssignment(pointer, variable);
        const clang::Stmt* above = m_reach.parentOf(pointer);
        const auto* parent = dyn_cast_or_null<clang::Expr>(above);
        if (llvm::isa_and_nonnull<clang::ReturnStmt>(above) && m_reach.isUnderstood())
            return ofResult(above);
        if (!parent)
            return discards(above) ? Access::None : lost(pointer->getType());
        if (const auto* call = dyn_cast<clang::CallExpr>(parent))
            return ofArgument(*call, pointer);
        if (isa<clang::ArraySubscriptExpr, clang::MemberExpr, clang::ExtVectorElementExpr>(parent))
            return ofMemory(parent);
        if (const auto* unary = dyn_cast<clang::UnaryOperator>(parent)) {
            if (unary->getOpcode() == clang::UO_Deref)
                return ofMemory(unary);
            if (unary->getOpcode() == clang::UO_AddrOf)
                return lost(pointer->getType());
        }
        if (const auto* binary = dyn_cast<clang::BinaryOperator>(parent);
            binary && binary->getOpcode() == clang::BO_Assign)
            return (binary->getRHS() == pointer ? ofAssignment(pointer, variableIn(binary->getLHS())) : Access::None) |
                   ofPointer(binary);
        if (isa<clang::ParenExpr, clang::CastExpr, clang::UnaryOperator, clang::BinaryOperator,
                clang::ConditionalOperator>(parent)) {
            if (parent->getType()->isPointerType() || parent->getType()->isImageType() ||
                parent->getType()->isSamplerT())
                return ofPointer(parent);
            const auto* cast = dyn_cast<clang::CastExpr>(parent);
            const bool keepsValue =
                cast && cast->getCastKind() != clang::CK_PointerToBoolean && cast->getCastKind() != clang::CK_ToVoid;
            return keepsValue ? lost(pointer->getType()) : Access::None;
        }
        return isa<clang::UnaryExprOrTypeTraitExpr>(parent) ? Access::None : lost(pointer->getType());
    }

    /// Any call of the function that this statement returns from may give the pointer.
    Access ofResult(const clang::Stmt* statement)
    {
        while (m_reach.parentOf(statement))
            statement = m_reach.parentOf(statement);
        if (!m_seenBodies.insert(statement).second)
            return Access::None;
        Access access = Access::None;
        for (const clang::CallExpr* call : m_reach.calls()) {
            if (call->getDirectCallee()->getBody() == statement)
                access = access | ofPointer(call);
        }
        return access;
    }

    /// `place` names bytes of the data itself.
    Access ofMemory(const clang::Expr* place)
    {
        const clang::Stmt* above = m_reach.parentOf(place);
        const auto* parent = dyn_cast_or_null<clang::Expr>(above);
        if (!parent)
            return discards(above) ? Access::None : Access::ReadWrite;
        if (isa<clang::UnaryExprOrTypeTraitExpr>(parent))
            return Access::None;
        if (const auto* cast = dyn_cast<clang::CastExpr>(parent)) {
            if (cast->getCastKind() == clang::CK_ArrayToPointerDecay)
                return ofPointer(cast);
            return cast->isGLValue() ? ofMemory(cast) : Access::Read;
        }
        if (const auto* unary = dyn_cast<clang::UnaryOperator>(parent); unary && unary->getOpcode() == clang::UO_AddrOf)
            return ofPointer(unary);
        if (const auto* binary = dyn_cast<clang::BinaryOperator>(parent);
            binary && binary->getOpcode() == clang::BO_Assign)
            return Access::Write;
        // A swizzle that repeats a lane is a plain value.
        if (isa<clang::ParenExpr, clang::MemberExpr, clang::ExtVectorElementExpr, clang::ArraySubscriptExpr>(parent))
            return parent->isGLValue() ? ofMemory(parent) : Access::Read;
        return Access::ReadWrite;
    }

    Access ofArgument(const clang::CallExpr& call, const clang::Expr* pointer)
    {
        unsigned position = 0;
        while (position < call.getNumArgs() && call.getArg(position) != pointer)
            ++position;
        const clang::FunctionDecl* callee = call.getDirectCallee() ? call.getDirectCallee()->getDefinition() : nullptr;
        if (callee && callee->hasBody() && position < callee->getNumParams())
            return ofVariable(callee->getParamDecl(position));
        const std::string name = builtInCalledBy(&call);
        if (name.starts_with("read_image") || name.starts_with("write_image")) {
            if (call.getNumArgs() > 2 && call.getArg(1)->getType()->isSamplerT())
                m_parameter.readsAtIntegers |= call.getArg(2)->getType()->hasIntegerRepresentation();
            if (name.ends_with("ui"))
                m_parameter.readsUnsigned = true;
            else
                (name.ends_with('i') ? m_parameter.readsSigned : m_parameter.readsReals) = true;
        }
        if (name.starts_with("vstore") || (name.starts_with("async_work_group") && position == 0))
            return Access::Write;
        if (name.starts_with("vload") || name.starts_with("async_work_group") || name == "prefetch")
            return Access::Read;
        return lost(pointer->getType());
    }

    const Reach& m_reach;
    Parameter& m_parameter;
    std::set<const clang::VarDecl*> m_seen;
    std::set<const clang::Stmt*> m_seenBodies;
    bool m_isLost = false;
};

bool neverChanges(const Reach& reach, const clang::VarDecl* variable)
{
    return llvm::all_of(reach.referencesTo(variable), [&](const clang::Expr* use) { return reach.isOnlyRead(use); });
}

bool isOwnIndex(const Reach& reach, const clang::Expr* index, const clang::ASTContext& context)
{
    const clang::VarDecl* variable = variableIn(index);
    if (variable && variable->getInit() && variable->getType()->isIntegerType() &&
        context.getTypeSize(variable->getType()) >= 32 && neverChanges(reach, variable))
        index = variable->getInit();
    const auto* call = dyn_cast<clang::CallExpr>(index->IgnoreParenImpCasts());
    return call && builtInCalledBy(call) == "get_global_id" && dimensionOf(*call, context) == 0;
}

bool mayLeave(const clang::Stmt* statement)
{
    for (std::vector<const clang::Stmt*> open{statement}; !open.empty();) {
        statement = open.back();
        open.pop_back();
        if (statement && isa<clang::ReturnStmt, clang::GotoStmt>(statement))
            return true;
        if (statement)
            open.insert(open.end(), statement->child_begin(), statement->child_end());
    }
    return false;
}

bool hasPadding(const Type& type)
{
    uint64_t used = 0;
    for (const Leaf& leaf : leavesOf(type))
        used += sizeOf(leaf.scalar);
    return used != type.size;
}

/// Looks only at assignments that stand directly in the kernel's body, before any way out of it.
bool fillsOwnElement(const Reach& reach, const clang::FunctionDecl& kernel, const clang::ParmVarDecl* pointer,
                     const Type& element)
{
    constexpr uint64_t largestElement = 1024;
    if (element.size == 0 || element.size > largestElement || hasPadding(element) || !neverChanges(reach, pointer))
        return false;
    std::set<std::string> fields;
    for (const clang::Stmt* statement : kernel.getBody()->children()) {
        if (mayLeave(statement))
            break;
        const auto* assignment = dyn_cast_or_null<clang::BinaryOperator>(statement);
        if (!assignment || assignment->getOpcode() != clang::BO_Assign)
            continue;
        const auto* member = dyn_cast<clang::MemberExpr>(assignment->getLHS());
        const auto* subscript = dyn_cast<clang::ArraySubscriptExpr>(member ? member->getBase() : assignment->getLHS());
        if (!subscript || variableIn(subscript->getBase()) != pointer ||
            !isOwnIndex(reach, subscript->getIdx(), kernel.getASTContext()))
            continue;
        if (!member)
            return true;
        fields.insert(member->getMemberDecl()->getNameAsString());
    }
    return element.kind == Type::Kind::Struct && fields.size() == element.fields.size();
}

bool usesOnlyOwnElement(const Reach& reach, const clang::ParmVarDecl* pointer)
{
    return llvm::all_of(reach.referencesTo(pointer), [&](const clang::Expr* use) {
        const clang::Stmt* user = reach.parentOf(use);
        while (llvm::isa_and_nonnull<clang::ImplicitCastExpr, clang::ParenExpr>(user))
            user = reach.parentOf(user);
        const auto* subscript = dyn_cast_or_null<clang::ArraySubscriptExpr>(user);
        return subscript && isOwnIndex(reach, subscript->getIdx(), pointer->getASTContext());
    });
}

int dimensionsRead(const Reach& reach, const clang::ASTContext& context)
{
    int64_t highest = 0;
    for (const clang::CallExpr* call : reach.calls()) {
        const std::string name = builtInCalledBy(call);
        if (name != "get_global_id" && name != "get_local_id" && name != "get_group_id")
            continue;
        const int64_t dimension = dimensionOf(*call, context);
        if (dimension < 0)
            return 0;
        highest = std::max(highest, std::min<int64_t>(dimension, 2));
    }
    return static_cast<int>(highest) + 1;
}

/// Whether the code does more than read a variable that outlives the launch.
bool mayChangeVariables(const clang::Stmt* code)
{
    const Body body(code);
    return llvm::any_of(body.statements(), [&](const clang::Stmt* statement) {
        if (const auto* block = dyn_cast<clang::BlockExpr>(statement))
            return mayChangeVariables(block->getBody());
        const auto* reference = dyn_cast<clang::DeclRefExpr>(statement);
        const auto* variable = reference ? dyn_cast<clang::VarDecl>(reference->getDecl()) : nullptr;
        return variable && variable->hasGlobalStorage() && !variable->getType().isConstant(variable->getASTContext()) &&
               variable->getType().getAddressSpace() != clang::LangAS::opencl_local && !body.isOnlyRead(reference);
    });
}

} // namespace

void readUse(const clang::FunctionDecl& function, Kernel& kernel)
{
    if (!function.getBody())
        return;
    const Reach reach(function);
    kernel.dimensions = dimensionsRead(reach, function.getASTContext());
    kernel.usesLocalMemory = reach.declaresLocalMemory();
    for (unsigned i = 0; i < function.getNumParams(); ++i) {
        Parameter& parameter = kernel.parameters[i];
        kernel.usesLocalMemory = kernel.usesLocalMemory || parameter.space == AddressSpace::Local;
        if (!parameter.takesData() && parameter.kind != Parameter::Kind::Sampler)
            continue;
        Follower follower(reach, parameter);
        const Access access = follower.ofVariable(function.getParamDecl(i));
        if (parameter.kind != Parameter::Kind::Pointer)
            continue;
        parameter.access = parameter.space == AddressSpace::Constant ? Access::Read : access;
        parameter.isAccessProven = reach.isUnderstood() && !follower.isLost();
        parameter.fillsOwnElement =
            access == Access::Write && fillsOwnElement(reach, function, function.getParamDecl(i), parameter.type);
        parameter.usesOnlyOwnElement = usesOnlyOwnElement(reach, function.getParamDecl(i));
    }
}

std::optional<HostNeeds> hostNeedsOf(const clang::ASTContext& context)
{
    const auto declarations = context.getTranslationUnitDecl()->decls();
    if (llvm::any_of(declarations, [](const clang::Decl* each) { return isa<clang::FileScopeAsmDecl>(each); }))
        return std::nullopt;
    HostNeeds needs;
    if (context.getLangOpts().OpenCLVersion < 200)
        return needs;
    for (const clang::Decl* each : declarations) {
        const auto* function = dyn_cast<clang::FunctionDecl>(each);
        const auto* variable = dyn_cast<clang::VarDecl>(each);
        needs.deviceQueue |= function && function->getNameAsString() == "enqueue_kernel";
        needs.freshVariables |= variable && variable->hasInit() && mayChangeVariables(variable->getInit());
    }
    for (const clang::FunctionDecl* function : functionsOf(context))
        needs.freshVariables |= mayChangeVariables(function->getBody());
    return needs;
}

} // namespace kernlathe

// The lints about how the work-items of a group keep in step. Each is silent where it cannot be sure.

#include "core/language/lint/Lints.h"

#include <clang/AST/Attr.h>
#include <fmt/core.h>
#include <llvm/ADT/MapVector.h>

#include <set>
#include <utility>

namespace kernlathe {
namespace {

/// Whether the statement calls a built-in whose name is wanted, itself or through the source's functions.
bool leadsToBuiltIn(const clang::Stmt* statement, bool (*isWanted)(std::string_view),
                    std::set<const clang::FunctionDecl*>& seen)
{
    const auto* call = llvm::dyn_cast<clang::CallExpr>(statement);
    const clang::FunctionDecl* definition =
        call && call->getDirectCallee() ? call->getDirectCallee()->getDefinition() : nullptr;
    if (!definition)
        return isWanted(builtInCalledBy(statement));
    if (!seen.insert(definition).second)
        return false;
    const Body body(definition->getBody());
    return llvm::any_of(body.statements(),
                        [&](const clang::Stmt* each) { return leadsToBuiltIn(each, isWanted, seen); });
}

bool isBarrierName(std::string_view name)
{
    return name == "barrier" || name == "work_group_barrier";
}

bool ordersMemory(std::string_view name)
{
    const auto has = [&](std::string_view part) { return name.find(part) != std::string_view::npos; };
    return !name.starts_with("get_") && (has("barrier") || has("fence") || has("_group_"));
}

/// The expressions that certainly differ among the work-items of a group.
class Varying {
public:
    Varying(const clang::FunctionDecl& function, const Body& body, const clang::ASTContext& context)
        : m_context(context)
    {
        if (const auto* group = function.getAttr<clang::ReqdWorkGroupSizeAttr>())
            m_isSingle = {group->getXDim() == 1, group->getYDim() == 1, group->getZDim() == 1};
        // A variable keeps the kind of its first value unless it is assigned, or its address is taken.
        std::set<const clang::ValueDecl*> reassigned;
        for (const clang::Stmt* statement : body.statements()) {
            const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(statement);
            const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(statement);
            if (binary && binary->isAssignmentOp() && binary->getOpcode() != clang::BO_AddAssign)
                reassigned.insert(namedBy(binary->getLHS()));
            else if (unary && unary->getOpcode() == clang::UO_AddrOf)
                reassigned.insert(namedBy(unary->getSubExpr()));
        }
        for (const clang::Stmt* statement : body.statements()) {
            if (const auto* declarations = llvm::dyn_cast<clang::DeclStmt>(statement)) {
                for (const clang::Decl* each : declarations->decls()) {
                    const auto* variable = llvm::dyn_cast<clang::VarDecl>(each);
                    if (variable && has(variable->getInit()) && !reassigned.contains(variable))
                        m_variables.insert(variable);
                }
            } else if (varies(statement)) {
                m_expressions.insert(statement);
            }
        }
    }

    bool has(const clang::Stmt* expression) const { return m_expressions.contains(expression); }

private:
    bool varies(const clang::Stmt* statement) const
    {
        if (const auto* reference = llvm::dyn_cast<clang::DeclRefExpr>(statement))
            return m_variables.contains(reference->getDecl());
        // Groups are often one high, and then a global id beyond the first is the same for all.
        if (const std::string name = builtInCalledBy(statement); name == "get_local_id" || name == "get_global_id") {
            const __int128 dimension =
                constantOf(*llvm::cast<clang::CallExpr>(statement)->getArg(0), m_context).value_or(-1);
            return dimension >= 0 && dimension < (name == "get_local_id" ? 3 : 1) &&
                   !m_isSingle.at(static_cast<size_t>(dimension));
        }
        if (const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(statement)) {
            const bool left = has(binary->getLHS());
            const bool right = has(binary->getRHS());
            switch (binary->getOpcode()) {
            // These can take an id to its group's number or start.
            case clang::BO_Div:
            case clang::BO_Shr:
            case clang::BO_Comma: return false;
            case clang::BO_And:
                return (left || right) && (constantOf(*binary->getRHS(), m_context).value_or(0) & 1) != 0;
            case clang::BO_Add:
            case clang::BO_Mul:
            case clang::BO_LAnd:
            case clang::BO_LOr: return left || right;
            default: return left != right && !binary->isAssignmentOp();
            }
        }
        if (const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(statement))
            return unary->isArithmeticOp() && has(unary->getSubExpr());
        return llvm::isa<clang::ParenExpr, clang::CastExpr>(statement) && has(*statement->child_begin());
    }

    const clang::ASTContext& m_context;
    std::array<bool, 3> m_isSingle{};
    std::set<const clang::ValueDecl*> m_variables;
    std::set<const clang::Stmt*> m_expressions;
};

/// The innermost condition on the id that decides whether the statement runs, or null.
const clang::Expr* conditionOver(const clang::Stmt* statement, const Body& body, const Varying& varying)
{
    for (const clang::Stmt* parent = body.parentOf(statement); parent;
         statement = std::exchange(parent, body.parentOf(parent))) {
        const clang::Expr* condition = nullptr;
        if (const auto* branch = llvm::dyn_cast<clang::IfStmt>(parent))
            condition = branch->getCond();
        else if (const auto* choice = llvm::dyn_cast<clang::SwitchStmt>(parent))
            condition = choice->getCond();
        if (condition != statement && varying.has(condition))
            return condition;
    }
    return nullptr;
}

void lintBarriers(const Body& body, const Varying& varying, Linter& linter)
{
    std::set<const clang::Stmt*> waiting; // The statements that hold a barrier.
    for (const clang::Stmt* statement : body.statements()) {
        std::set<const clang::FunctionDecl*> seen;
        const bool isBarrier = leadsToBuiltIn(statement, isBarrierName, seen);
        if (isBarrier && conditionOver(statement, body, varying))
            linter.warn(statement->getBeginLoc(), "divergent-barrier",
                        "whether a work-item reaches this barrier depends on its id. Either all work-items of a group "
                        "must reach it, or none. "
                        "Move the barrier out of the branch.");
        if (isBarrier || waiting.contains(statement))
            waiting.insert({statement, body.parentOf(statement)});
    }
    for (const clang::Stmt* statement : body.statements()) {
        if (!llvm::isa<clang::ReturnStmt>(statement) || !conditionOver(statement, body, varying))
            continue;
        bool skipsBarrier = false;
        for (const clang::Stmt* inner = statement; body.parentOf(inner) && !skipsBarrier;
             inner = body.parentOf(inner)) {
            if (const auto* block = llvm::dyn_cast<clang::CompoundStmt>(body.parentOf(inner));
                block && !llvm::isa_and_nonnull<clang::SwitchStmt>(body.parentOf(block)))
                skipsBarrier = std::any_of(llvm::find(block->body(), inner) + 1, block->body_end(),
                                           [&](const clang::Stmt* later) { return waiting.contains(later); });
        }
        if (skipsBarrier)
            linter.warn(statement->getBeginLoc(), "divergent-barrier",
                        "some work-items return here, depending on their id. They never reach the barrier below, where "
                        "the rest of their group waits for them. Let them skip the work, but not the barrier.");
    }
}

/// A kernel with no barrier at all, which writes a local array at one index of its own and reads it at another.
void lintMissingBarrier(const Body& body, const Varying& varying, Linter& linter)
{
    std::set<const clang::FunctionDecl*> seen;
    if (llvm::any_of(body.statements(),
                     [&](const clang::Stmt* each) { return leadsToBuiltIn(each, ordersMemory, seen); }))
        return;
    struct Uses {
        std::vector<const clang::ArraySubscriptExpr*> reads;
        std::vector<const clang::ArraySubscriptExpr*> writes;
        size_t mentions = 0;
    };
    llvm::MapVector<const clang::ValueDecl*, Uses> arrays;
    for (const clang::Stmt* statement : body.statements()) {
        if (const auto* reference = llvm::dyn_cast<clang::DeclRefExpr>(statement))
            ++arrays[reference->getDecl()].mentions;
        const auto* element = llvm::dyn_cast<clang::ArraySubscriptExpr>(statement);
        if (!element || element->getType().getAddressSpace() != clang::LangAS::opencl_local ||
            element->getType().isVolatileQualified())
            continue;
        const auto* assignment = llvm::dyn_cast_or_null<clang::BinaryOperator>(body.parentOf(element));
        const auto* load = llvm::dyn_cast_or_null<clang::ImplicitCastExpr>(body.parentOf(element));
        if (assignment && assignment->isAssignmentOp() && assignment->getLHS() == element)
            arrays[namedBy(element->getBase())].writes.push_back(element);
        else if (load && load->getCastKind() == clang::CK_LValueToRValue)
            arrays[namedBy(element->getBase())].reads.push_back(element);
    }
    for (const auto& [array, uses] : arrays) {
        if (!array || uses.writes.size() != 1 || uses.mentions != uses.reads.size() + 1)
            continue;
        // Only a plain id is certainly one element for each work-item.
        const clang::Expr* own = uses.writes[0]->getIdx();
        if (!varying.has(own) || !namedBy(own))
            continue;
        for (const clang::ArraySubscriptExpr* read : uses.reads) {
            const auto* moved = llvm::dyn_cast<clang::BinaryOperator>(read->getIdx()->IgnoreParenImpCasts());
            // The id modulo something may still be the id.
            const bool mayBeOwn = moved && namedBy(moved->getLHS()) &&
                                  (moved->getOpcode() == clang::BO_Rem || moved->getOpcode() == clang::BO_And);
            if ((moved && varying.has(moved) && !mayBeOwn) ||
                (constantOf(*read->getIdx(), linter.context) && !body.isConditional(read)))
                linter.warn(
                    read->getBeginLoc(), "missing-barrier",
                    fmt::format(
                        "this reads an element of '{}' that another work-item writes, and the kernel has no barrier.",
                        array->getNameAsString()));
        }
    }
}

} // namespace

void lintGroups(const clang::FunctionDecl& function, const Body& body, Linter& linter)
{
    const Varying varying(function, body, linter.context);
    lintBarriers(body, varying, linter);
    if (function.hasAttr<clang::OpenCLKernelAttr>())
        lintMissingBarrier(body, varying, linter);
}

} // namespace kernlathe

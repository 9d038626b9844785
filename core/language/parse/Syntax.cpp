#include "core/language/parse/Syntax.h"

#include "core/base/Text.h"

#include <clang/Basic/SourceManager.h>

#include <algorithm>

namespace kernlathe {
namespace {

bool runsWithItsFunction(const clang::Stmt& statement)
{
    if (const auto* declarations = llvm::dyn_cast<clang::DeclStmt>(&statement))
        return llvm::none_of(declarations->decls(), [](const clang::Decl* each) {
            return llvm::isa<clang::VarDecl>(each) && llvm::cast<clang::VarDecl>(each)->hasGlobalStorage();
        });
    return !llvm::isa<clang::ConstantExpr, clang::UnaryExprOrTypeTraitExpr>(statement);
}

class BoundsFinder {
public:
    explicit BoundsFinder(const clang::ASTContext& context) : m_context(context) {}

    Bounds of(const clang::Expr& expression)
    {
        const Bounds all = boundsOfType(expression.getType(), m_context);
        const std::optional<Bounds> found = --m_budget > 0 ? unwrapped(*expression.IgnoreParens()) : std::nullopt;
        return found && found->within(all) ? *found : all;
    }

    /// As if the type had no limits.
    std::optional<Bounds> unwrapped(const clang::Expr& expression)
    {
        if (const auto* operation = llvm::dyn_cast<clang::BinaryOperator>(&expression))
            return ofOperation(*operation);
        if (const auto* cast = llvm::dyn_cast<clang::CastExpr>(&expression))
            return cast->getSubExpr()->getType()->isIntegerType() && !cast->getType()->isBooleanType()
                       ? std::optional(of(*cast->getSubExpr()))
                       : std::nullopt;
        if (const auto* choice = llvm::dyn_cast<clang::ConditionalOperator>(&expression)) {
            const Bounds yes = of(*choice->getTrueExpr());
            const Bounds no = of(*choice->getFalseExpr());
            return Bounds{std::min(yes.low, no.low), std::max(yes.high, no.high)};
        }
        if (const auto* reference = llvm::dyn_cast<clang::DeclRefExpr>(&expression)) {
            const auto* variable = llvm::dyn_cast<clang::VarDecl>(reference->getDecl());
            if (variable && variable->getType().isConstQualified() && variable->getInit())
                return of(*variable->getInit());
        }
        if (const auto* call = llvm::dyn_cast<clang::CallExpr>(&expression); call && call->getDirectCallee()) {
            const std::string name = call->getDirectCallee()->getNameAsString();
            if ((name == "get_local_id" || name == "get_local_size") && !call->getDirectCallee()->hasBody())
                return Bounds{0, INT32_MAX};
            if ((name == "min" || name == "max") && !call->getDirectCallee()->hasBody() && call->getNumArgs() == 2) {
                const Bounds one = of(*call->getArg(0));
                const Bounds other = of(*call->getArg(1));
                return name == "min" ? Bounds{std::min(one.low, other.low), std::min(one.high, other.high)}
                                     : Bounds{std::max(one.low, other.low), std::max(one.high, other.high)};
            }
        }
        const std::optional<__int128> value = constantOf(expression, m_context);
        return value ? std::optional(Bounds{*value, *value}) : std::nullopt;
    }

private:
    std::optional<Bounds> ofOperation(const clang::BinaryOperator& operation)
    {
        if (operation.isComparisonOp() || operation.isLogicalOp())
            return Bounds{0, 1};
        if (!operation.getLHS()->getType()->isIntegerType() || !operation.getRHS()->getType()->isIntegerType())
            return std::nullopt;
        const Bounds a = of(*operation.getLHS());
        const Bounds b = of(*operation.getRHS());
        const auto size = [](const Bounds& bounds) { return std::max(-bounds.low, bounds.high); };
        const bool shiftsByConstant =
            b.low == b.high && b.low >= 0 && b.low < m_context.getTypeSize(operation.getType());
        switch (operation.getOpcode()) {
        case clang::BO_Add: return Bounds{a.low + b.low, a.high + b.high};
        case clang::BO_Sub: return Bounds{a.low - b.high, a.high - b.low};
        case clang::BO_Mul:
            if (size(a) > INT64_MAX || size(b) > INT64_MAX)
                return std::nullopt;
            return Bounds{std::min({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high}),
                          std::max({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high})};
        case clang::BO_Div:
            return b.low > 0 ? Bounds{std::min<__int128>(a.low / b.low, 0), std::max<__int128>(a.high / b.low, 0)}
                             : Bounds{a.low < 0 || b.low < 0 ? -size(a) : 0, size(a)};
        case clang::BO_Rem: return Bounds{a.low < 0 ? -std::min(size(a), size(b)) : 0, std::min(size(a), size(b))};
        case clang::BO_And:
            if (a.low < 0 && b.low < 0)
                return std::nullopt;
            return Bounds{0, std::min(a.low < 0 ? b.high : a.high, b.low < 0 ? a.high : b.high)};
        case clang::BO_Shr:
            return shiftsByConstant ? std::optional(Bounds{a.low >> b.low, a.high >> b.low}) : std::nullopt;
        case clang::BO_Shl:
            return shiftsByConstant && size(a) <= UINT32_MAX
                       ? std::optional(Bounds{a.low * (__int128{1} << b.low), a.high * (__int128{1} << b.low)})
                       : std::nullopt;
        default: return std::nullopt;
        }
    }

    const clang::ASTContext& m_context;
    int m_budget = 100;
};

} // namespace

std::vector<const clang::FunctionDecl*> functionsOf(const clang::ASTContext& context)
{
    const clang::SourceManager& files = context.getSourceManager();
    std::vector<const clang::FunctionDecl*> functions;
    for (const clang::Decl* declaration : context.getTranslationUnitDecl()->decls()) {
        const auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
        if (function && function->doesThisDeclarationHaveABody() &&
            files.isWrittenInMainFile(files.getExpansionLoc(function->getLocation())))
            functions.push_back(function);
    }
    return functions;
}

void Body::add(const clang::Stmt* root, Parts parts)
{
    const auto first = std::ssize(m_statements);
    // No recursion: generated kernels have chains of operators thousands deep.
    for (std::vector<const clang::Stmt*> open{root}; root && !open.empty();) {
        const clang::Stmt* statement = open.back();
        open.pop_back();
        m_statements.push_back(statement);
        const auto enter = [&](const clang::Stmt* child) {
            if (child && m_parents.try_emplace(child, statement).second)
                open.push_back(child);
        };
        if (const auto* block = llvm::dyn_cast<clang::BlockExpr>(statement))
            enter(block->getBody());
        else if (parts == Parts::All || runsWithItsFunction(*statement))
            llvm::for_each(statement->children(), enter);
    }
    std::reverse(m_statements.begin() + first, m_statements.end());
}

bool Body::isOnlyRead(const clang::Stmt* use) const
{
    while (true) {
        const clang::Stmt* parent = parentOf(use);
        const auto* cast = llvm::dyn_cast_or_null<clang::ImplicitCastExpr>(parent);
        if (cast && cast->getCastKind() != clang::CK_ArrayToPointerDecay)
            return cast->getCastKind() == clang::CK_LValueToRValue;
        if (cast && !llvm::isa_and_nonnull<clang::ArraySubscriptExpr>(parentOf(cast)))
            return false;
        if (!cast && !llvm::isa_and_nonnull<clang::ParenExpr, clang::MemberExpr, clang::ArraySubscriptExpr,
                                            clang::ExtVectorElementExpr>(parent))
            return false;
        use = parent;
    }
}

bool Body::isConditional(const clang::Stmt* statement) const
{
    while (statement && !llvm::isa<clang::IfStmt, clang::SwitchStmt, clang::ConditionalOperator>(statement))
        statement = parentOf(statement);
    return statement != nullptr;
}

const clang::ValueDecl* namedBy(const clang::Expr* expression)
{
    const auto* reference = llvm::dyn_cast<clang::DeclRefExpr>(expression->IgnoreParenImpCasts());
    return reference ? reference->getDecl() : nullptr;
}

std::string builtInCalledBy(const clang::Stmt* statement)
{
    const auto* call = llvm::dyn_cast<clang::CallExpr>(statement);
    const clang::FunctionDecl* callee = call ? call->getDirectCallee() : nullptr;
    return callee && !callee->hasBody() ? callee->getNameAsString() : "";
}

Bounds boundsOfType(clang::QualType integer, const clang::ASTContext& context)
{
    const unsigned bits = integer->isIntegerType() ? std::min(context.getIntWidth(integer), 100U) : 100;
    const __int128 count = __int128{1} << bits;
    return integer->isUnsignedIntegerOrEnumerationType() ? Bounds{0, count - 1} : Bounds{-count / 2, count / 2 - 1};
}

Bounds boundsOf(const clang::Expr& integer, const clang::ASTContext& context)
{
    return BoundsFinder(context).of(integer);
}

bool cannotOverflow(const clang::BinaryOperator& operation, const clang::ASTContext& context)
{
    const std::optional<Bounds> bounds = BoundsFinder(context).unwrapped(operation);
    return bounds && bounds->within(boundsOfType(operation.getType(), context));
}

std::optional<__int128> constantOf(const clang::Expr& expression, const clang::ASTContext& context)
{
    clang::Expr::EvalResult result;
    if (expression.isValueDependent() || !expression.EvaluateAsInt(result, context) ||
        result.Val.getInt().getBitWidth() > 64)
        return std::nullopt;
    const llvm::APSInt& value = result.Val.getInt();
    return value.isSigned() ? __int128{value.getSExtValue()} : value.getZExtValue();
}

std::string qualifiersOf(clang::QualType type)
{
    const clang::LangAS space = type.getAddressSpace();
    return clang::Qualifiers::getAddrSpaceAsString(space == clang::LangAS::Default ? clang::LangAS::opencl_private
                                                                                   : space) +
           (type.isVolatileQualified() ? " volatile" : "");
}

std::string nameAtFileScope(clang::QualType record)
{
    const clang::RecordDecl* declaration = record->getAsRecordDecl();
    if (!declaration || !declaration->isDefinedOutsideFunctionOrMethod())
        return "";
    if (declaration->getIdentifier())
        return declaration->getKindName().str() + " " + declaration->getName().str();
    const clang::TypedefNameDecl* alias = declaration->getTypedefNameForAnonDecl();
    return alias ? alias->getName().str() : "";
}

std::string asIdentifier(std::string_view text)
{
    std::vector<std::string> words;
    for (const std::string_view word : split(text))
        words.emplace_back(word.substr(word.starts_with("__") ? 2 : 0));
    return joined(words, "_");
}

clang::QualType laneTypeOf(clang::QualType type)
{
    const auto* vector = type->getAs<clang::VectorType>();
    return vector ? vector->getElementType() : type;
}

} // namespace kernlathe

#include "core/language/instrument/LoopVersions.h"

#include "core/base/Text.h"

#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

namespace kernlathe {

namespace {

bool isInt(const clang::Expr& expression)
{
    return expression.getType()->isSpecificBuiltinType(clang::BuiltinType::Int);
}

/// A loop of the form `for (int i = first; i < end; ++i)`.
class CountedLoop {
public:
    CountedLoop(FunctionEdits& edits, const clang::ForStmt& loop) : m_edits(edits), m_loop(loop), m_body(loop.getBody())
    {
        for (const clang::Stmt* statement : edits.body.statements()) {
            const auto* operation = llvm::dyn_cast<clang::UnaryOperator>(statement);
            if (operation && operation->getOpcode() == clang::UO_AddrOf)
                m_changing.insert(namedBy(operation->getSubExpr()));
        }
        for (const clang::Stmt* statement : m_body.statements()) {
            const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(statement);
            if (name && !m_body.isOnlyRead(name) && !name->getType()->isArrayType())
                m_changing.insert(name->getDecl());
            if (const auto* declarations = llvm::dyn_cast<clang::DeclStmt>(statement))
                m_changing.insert(declarations->decl_begin(), declarations->decl_end());
        }
    }

    /// Statements that declare the counter as it is in the first round, and `kli_rounds`. Empty if the loop has another
    /// form.
    std::string start()
    {
        const auto* declaration = llvm::dyn_cast_or_null<clang::DeclStmt>(m_loop.getInit());
        const auto* test = llvm::dyn_cast_or_null<clang::BinaryOperator>(m_loop.getCond());
        const auto* step = llvm::dyn_cast_or_null<clang::UnaryOperator>(m_loop.getInc());
        if (!declaration || !declaration->isSingleDecl() || !test || !step || !step->isIncrementOp() || !canBeCopied())
            return "";
        m_counter = llvm::dyn_cast<clang::VarDecl>(declaration->getSingleDecl());
        if (!m_counter || !m_counter->getInit() || !m_changing.insert(m_counter).second ||
            test->getOpcode() != clang::BO_LT || namedBy(test->getLHS()) != m_counter ||
            namedBy(step->getSubExpr()) != m_counter || !isInt(*step) || !isInt(*test->getRHS()) ||
            !isFixed(*m_counter->getInit()) || !isFixed(*test->getRHS()))
            return "";
        return fmt::format("int {0} = {1}; long kli_rounds = (long)({2}) - {0};", m_counter->getNameAsString(),
                           textOf(*m_counter->getInit()), textOf(*test->getRHS()));
    }

    /// One for each different access that can be tested for all rounds.
    std::set<std::string> tests(Origins& origins)
    {
        std::set<std::string> found;
        for (const clang::Stmt* statement : m_body.statements()) {
            const auto* element = llvm::dyn_cast<clang::ArraySubscriptExpr>(statement);
            const auto* base = element ? llvm::dyn_cast_or_null<clang::VarDecl>(namedBy(element->getBase())) : nullptr;
            if (!base || m_changing.contains(base) || !isNumeric(element->getType()) ||
                strideOf(*element->getIdx()) == 0)
                continue;
            const clang::QualType type = base->getType();
            if (!type->isConstantArrayType() && !(type->isPointerType() && spaceNameOf(type) == "private"))
                continue;
            found.insert(fmt::format("kli_covers({0}, {1}, {2}, kli_rounds, {4}, sizeof({3}), __alignof__({3}))",
                                     type->isPointerType() ? origins.ofVariable(*base) : origins.ofStorage(*base),
                                     addressText(element->getType(), base->getNameAsString()),
                                     textOf(*element->getIdx()), m_edits.spell(element->getType()),
                                     strideOf(*element->getIdx())));
            m_edits.proven.insert(element);
        }
        return found;
    }

private:
    std::string textOf(const clang::Expr& expression) const
    {
        return m_edits.all.tokens.textOf(expression.getSourceRange());
    }

    /// The loop becomes an argument of a macro, which uses it twice.
    bool canBeCopied() const
    {
        const clang::SourceManager& files = m_edits.context.getSourceManager();
        const clang::SourceRange range = m_loop.getSourceRange();
        const auto isObstacle = [](const clang::Stmt* part) {
            return llvm::isa<clang::ForStmt, clang::WhileStmt, clang::DoStmt, clang::LabelStmt, clang::SwitchCase,
                             clang::GotoStmt, clang::AsmStmt>(part);
        };
        return llvm::isa<clang::CompoundStmt, clang::Expr>(m_loop.getBody()) &&
               !llvm::isa_and_nonnull<clang::AttributedStmt>(m_edits.body.parentOf(&m_loop)) &&
               std::ranges::none_of(m_body.statements(), isObstacle) && m_edits.all.tokens.canReplace(range) &&
               !clang::Lexer::getSourceText(files.getExpansionRange(range), files, m_edits.context.getLangOpts())
                    .contains('#');
    }

    /// Whether it is an integer that is the same in every round, and that can be worked out before without harm.
    bool isFixed(const clang::Expr& expression) const
    {
        const clang::Expr& bare = *expression.IgnoreParenCasts();
        if (!bare.getType()->isIntegerType() || !m_edits.all.tokens.canReplace(expression.getSourceRange()))
            return false;
        if (const auto* variable = llvm::dyn_cast_or_null<clang::VarDecl>(namedBy(&bare)))
            return !m_changing.contains(variable) && spaceNameOf(variable->getType()) == "private";
        const auto isPartFixed = [&](const clang::Expr* part) { return isFixed(*part); };
        if (const auto* operation = llvm::dyn_cast<clang::BinaryOperator>(&bare))
            return (operation->isAdditiveOp() || operation->getOpcode() == clang::BO_Mul) &&
                   isFixed(*operation->getLHS()) && isFixed(*operation->getRHS());
        if (const std::string name = builtInCalledBy(&bare); name == "min" || name == "max")
            return llvm::all_of(llvm::cast<clang::CallExpr>(bare).arguments(), isPartFixed);
        return llvm::isa<clang::IntegerLiteral>(bare);
    }

    /// By how much the int grows in each round; 0 unless that is a small constant.
    uint64_t strideOf(const clang::Expr& index) const
    {
        constexpr uint64_t largest = 256;
        const auto* operation = llvm::dyn_cast<clang::BinaryOperator>(index.IgnoreParens());
        if (!isInt(index) || !m_edits.all.tokens.canReplace(index.getSourceRange()))
            return 0;
        if (!operation)
            return namedBy(&index) == m_counter ? 1 : 0;
        const bool isLeftFixed = isFixed(*operation->getLHS());
        const clang::Expr& fixed = isLeftFixed ? *operation->getLHS() : *operation->getRHS();
        const uint64_t inner = isFixed(fixed) ? strideOf(isLeftFixed ? *operation->getRHS() : *operation->getLHS()) : 0;
        const __int128 product = inner * constantOf(fixed, m_edits.context).value_or(0);
        switch (operation->getOpcode()) {
        case clang::BO_Add: return inner;
        case clang::BO_Sub: return isLeftFixed ? 0 : inner;
        case clang::BO_Mul: return product > 0 && product <= largest ? static_cast<uint64_t>(product) : 0;
        default: return 0;
        }
    }

    FunctionEdits& m_edits;
    const clang::ForStmt& m_loop;
    Body m_body;
    const clang::VarDecl* m_counter = nullptr;
    std::set<const clang::Decl*> m_changing; ///< What may differ between rounds, or does not exist before the loop.
};

} // namespace

void addLoopVersions(FunctionEdits& edits, Origins& origins, const clang::ForStmt& loop)
{
    CountedLoop counted(edits, loop);
    const std::string start = counted.start();
    const std::set<std::string> tests = start.empty() ? std::set<std::string>() : counted.tests(origins);
    if (tests.empty())
        return;
    // A body without braces has a semicolon of its own, which ends the whole.
    edits.wrap(loop,
               fmt::format("KLI_VERSIONS(({{ {} {}; }}), ({{ ", start, joined({tests.begin(), tests.end()}, " & ")),
               llvm::isa<clang::Expr>(loop.getBody()) ? "; }))" : " }));");
}

} // namespace kernlathe

#include "core/language/parse/Loops.h"

#include <bit>

namespace kernlathe {
namespace {

/// The parts of a block, or the operands of commas or of &&: whichever `joint` is.
std::vector<const clang::Stmt*> partsOf(const clang::Stmt* whole, clang::BinaryOperatorKind joint = clang::BO_Comma)
{
    std::vector<const clang::Stmt*> parts;
    for (std::vector<const clang::Stmt*> open{whole}; whole && !open.empty();) {
        const auto* expression = llvm::dyn_cast<clang::Expr>(open.back());
        const clang::Stmt* part = expression ? expression->IgnoreParenImpCasts() : open.back();
        open.pop_back();
        const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(part);
        if (llvm::isa<clang::CompoundStmt>(part) || (binary && binary->getOpcode() == joint))
            open.insert(open.end(), part->child_begin(), part->child_end());
        else
            parts.push_back(part);
    }
    return parts;
}

/// What one statement does to a counter: it adds `amount`, or halves or doubles it at least.
struct Stride {
    enum class Kind : uint8_t { Adds, Shrinks, Grows };

    Kind kind = Kind::Adds;
    Bounds amount;
};

std::optional<Stride> strideOf(const clang::Stmt* statement, const clang::ValueDecl* counter,
                               const clang::ASTContext& context)
{
    if (const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(statement);
        unary && unary->isIncrementDecrementOp() && namedBy(unary->getSubExpr()) == counter)
        return Stride{Stride::Kind::Adds, unary->isIncrementOp() ? Bounds{1, 1} : Bounds{-1, -1}};
    const auto* change = llvm::dyn_cast<clang::BinaryOperator>(statement);
    if (!change || !change->isAssignmentOp() || namedBy(change->getLHS()) != counter)
        return std::nullopt;
    if (!change->isCompoundAssignmentOp())
        change = llvm::dyn_cast<clang::BinaryOperator>(change->getRHS()->IgnoreParenImpCasts());
    if (!change)
        return std::nullopt;
    const clang::BinaryOperatorKind kind = change->isCompoundAssignmentOp()
                                               ? clang::BinaryOperator::getOpForCompoundAssignment(change->getOpcode())
                                               : change->getOpcode();
    const bool isTurned = (kind == clang::BO_Add || kind == clang::BO_Mul) && namedBy(change->getRHS()) == counter;
    const clang::Expr* operand = isTurned ? change->getLHS() : change->getRHS();
    if ((!isTurned && namedBy(change->getLHS()) != counter) || !operand->getType()->isIntegerType())
        return std::nullopt;
    const Bounds by = boundsOf(*operand, context);
    if ((kind == clang::BO_Shr && by.low > 0) || (kind == clang::BO_Div && by.low > 1))
        return Stride{Stride::Kind::Shrinks};
    if ((kind == clang::BO_Shl && by.low > 0) || (kind == clang::BO_Mul && by.low > 1) ||
        (kind == clang::BO_Add && namedBy(operand) == counter))
        return Stride{Stride::Kind::Grows};
    if (kind == clang::BO_Add || kind == clang::BO_Sub)
        return Stride{Stride::Kind::Adds, kind == clang::BO_Add ? by : Bounds{-by.high, -by.low}};
    return std::nullopt;
}

/// The loop goes on while `counter relation bound`.
struct Test {
    const clang::Expr* counter = nullptr;
    clang::BinaryOperatorKind relation = clang::BO_NE;
    Bounds bound;
};

std::vector<Test> testsIn(const clang::Expr* condition, const clang::ASTContext& context)
{
    std::vector<Test> tests;
    for (const clang::Stmt* part : partsOf(condition, clang::BO_LAnd)) {
        const auto* comparison = llvm::dyn_cast<clang::BinaryOperator>(part);
        if (!comparison || !comparison->isComparisonOp()) {
            tests.push_back({llvm::cast<clang::Expr>(part)});
        } else if (comparison->getLHS()->getType()->isIntegerType()) {
            const clang::Expr* left = comparison->getLHS();
            const clang::Expr* right = comparison->getRHS();
            tests.push_back({left->IgnoreParenImpCasts(), comparison->getOpcode(), boundsOf(*right, context)});
            tests.push_back({right->IgnoreParenImpCasts(),
                             clang::BinaryOperator::reverseComparisonOp(comparison->getOpcode()),
                             boundsOf(*left, context)});
        }
    }
    return tests;
}

class TripCounter {
public:
    TripCounter(const clang::Stmt& loop, const Body& body, const clang::ASTContext& context)
        : m_context(context), m_inside(&loop)
    {
        const clang::Stmt* repeated = nullptr;
        if (const auto* counting = llvm::dyn_cast<clang::ForStmt>(&loop)) {
            m_start = counting->getInit();
            m_condition = counting->getCond();
            m_everyTrip = partsOf(counting->getInc());
            repeated = counting->getBody();
        } else if (const auto* heading = llvm::dyn_cast<clang::WhileStmt>(&loop)) {
            m_condition = heading->getCond();
            repeated = heading->getBody();
        } else {
            m_condition = llvm::cast<clang::DoStmt>(loop).getCond();
            repeated = llvm::cast<clang::DoStmt>(loop).getBody();
            m_untested = 1;
        }
        if (llvm::none_of(m_inside.statements(),
                          [](const auto* each) { return llvm::isa<clang::ContinueStmt, clang::GotoStmt>(each); }))
            llvm::append_range(m_everyTrip, partsOf(repeated));
        if (const auto* block = llvm::dyn_cast_or_null<clang::CompoundStmt>(body.parentOf(&loop));
            block && !m_start && block->body_front() != &loop)
            m_start = *(llvm::find(block->body(), &loop) - 1);
    }

    std::optional<uint64_t> most() const
    {
        std::optional<uint64_t> fewest;
        for (const Test& test : testsIn(m_condition, m_context)) {
            if (const std::optional<uint64_t> trips = under(test))
                fewest = std::min(fewest.value_or(UINT64_MAX), *trips + m_untested);
        }
        return fewest;
    }

private:
    std::optional<uint64_t> under(const Test& test) const
    {
        // The test may make the stride itself, as in `while (n--)` and `while (s >>= 1)`.
        const clang::Expr* named = test.counter;
        if (const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(named); unary && unary->isIncrementDecrementOp())
            named = unary->getSubExpr();
        else if (const auto* change = llvm::dyn_cast<clang::CompoundAssignOperator>(named))
            named = change->getLHS();
        const clang::ValueDecl* counter = namedBy(named);
        if (!counter || !counter->getType()->isIntegerType() || changesOf(counter) != 1)
            return std::nullopt;
        std::optional<Stride> stride = strideOf(test.counter, counter, m_context);
        for (const clang::Stmt* statement : m_everyTrip)
            stride = stride ? stride : strideOf(statement, counter, m_context);
        if (!stride)
            return std::nullopt;

        const Bounds from = firstValueOf(counter);
        const bool rises = test.relation == clang::BO_LT || test.relation == clang::BO_LE;
        if (stride->kind == Stride::Kind::Shrinks)
            return std::bit_width(static_cast<uint64_t>(std::max(-from.low, from.high)));
        if (stride->kind == Stride::Kind::Grows)
            return rises && from.low > 0 ? std::bit_width(static_cast<uint64_t>(std::max<__int128>(test.bound.high, 0)))
                                         : m_context.getTypeSize(counter->getType());
        return counted(test, from, stride->amount);
    }

    static std::optional<uint64_t> counted(const Test& test, const Bounds& from, const Bounds& amount)
    {
        const bool rises = amount.low > 0;
        const __int128 least = rises ? amount.low : -amount.high;
        const bool meets = test.relation == clang::BO_NE && least == 1 && amount.low == amount.high &&
                           (rises ? from.high <= test.bound.low : from.low >= test.bound.high);
        const bool isStrict = meets || test.relation == (rises ? clang::BO_LT : clang::BO_GT);
        if (least <= 0 || (!isStrict && test.relation != (rises ? clang::BO_LE : clang::BO_GE)))
            return std::nullopt;
        const __int128 span = (rises ? test.bound.high - from.low : from.high - test.bound.low) + (isStrict ? 0 : 1);
        // A bound that only the counter's type gives is no bound.
        if (span >= INT32_MAX)
            return std::nullopt;
        return static_cast<uint64_t>(std::max<__int128>((span + least - 1) / least, 0));
    }

    /// How many places of the loop, beside its start, may change it.
    std::ptrdiff_t changesOf(const clang::ValueDecl* counter) const
    {
        const Body start(m_start);
        return llvm::count_if(m_inside.statements(), [&](const clang::Stmt* each) {
            const auto* reference = llvm::dyn_cast<clang::DeclRefExpr>(each);
            return reference && reference->getDecl() == counter && !m_inside.isOnlyRead(reference) &&
                   !start.parentOf(reference);
        });
    }

    Bounds firstValueOf(const clang::ValueDecl* counter) const
    {
        const clang::Expr* first = nullptr;
        for (const clang::Stmt* part :
             partsOf(llvm::isa_and_nonnull<clang::CompoundStmt>(m_start) ? nullptr : m_start)) {
            const auto* declarations = llvm::dyn_cast<clang::DeclStmt>(part);
            const auto* assignment = llvm::dyn_cast<clang::BinaryOperator>(part);
            if (declarations && llvm::is_contained(declarations->decls(), counter))
                first = llvm::cast<clang::VarDecl>(counter)->getInit();
            else if (!first && assignment && assignment->getOpcode() == clang::BO_Assign &&
                     namedBy(assignment->getLHS()) == counter)
                first = assignment->getRHS();
        }
        return first ? boundsOf(*first, m_context) : boundsOfType(counter->getType(), m_context);
    }

    const clang::ASTContext& m_context;
    Body m_inside;
    const clang::Stmt* m_start = nullptr; ///< The statement that runs just before the first trip.
    const clang::Expr* m_condition = nullptr;
    std::vector<const clang::Stmt*> m_everyTrip;
    uint64_t m_untested = 0; ///< Trips before the first test.
};

} // namespace

std::optional<uint64_t> mostTripsOf(const clang::Stmt& loop, const Body& body, const clang::ASTContext& context)
{
    return TripCounter(loop, body, context).most();
}

} // namespace kernlathe

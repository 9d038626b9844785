// The Evaluator's loops.
#include "core/language/optimise/Evaluator.h"

#include <fmt/format.h>

#include <utility>

namespace kernlathe::optimise {
namespace {

bool changes(const clang::Stmt* root, const clang::VarDecl* variable)
{
    return std::ranges::any_of(Body(root).statements(),
                               [&](const clang::Stmt* each) { return variableHolding(targetOf(each)) == variable; });
}

} // namespace

std::optional<Wide> Evaluator::stepOf(const clang::Expr& step)
{
    if (const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(&step))
        return unary->isIncrementOp() ? 1 : -1;
    const auto& binary = llvm::cast<clang::BinaryOperator>(step);
    const bool isUp = binary.getOpcode() == clang::BO_AddAssign;
    if ((!isUp && binary.getOpcode() != clang::BO_SubAssign) || !isWhole(binary.getRHS()->getType()))
        return std::nullopt;
    const Known amount = valueOf(binary.getRHS()).known;
    m_findings.sizes |= amount.arguments;
    if (amount.constant().value_or(0) <= 0)
        return std::nullopt;
    return isUp ? *amount.constant() : -*amount.constant();
}

std::optional<Evaluator::Counter> Evaluator::counterOf(const clang::Expr* test, const clang::Stmt* body,
                                                       const clang::Expr* step)
{
    const auto* comparison = llvm::dyn_cast_or_null<clang::BinaryOperator>(test ? test->IgnoreParens() : nullptr);
    const clang::Expr* target = step ? targetOf(step->IgnoreParens()) : nullptr;
    const auto* variable = llvm::dyn_cast_or_null<clang::VarDecl>(target ? namedBy(target) : nullptr);
    if (!comparison || !comparison->isRelationalOp() || !variable || namedBy(comparison->getLHS()) != variable ||
        !isWhole(variable->getType()) || !isWhole(comparison->getLHS()->getType()) ||
        !m_state.variables.contains(variable) || changes(body, variable))
        return std::nullopt;

    // What the bound and the step are once all that the loop changes is unknown holds in each of its rounds.
    Counter counter{variable, integers().tightened(m_state.variables.at(variable))};
    const State entry = m_state;
    const size_t accesses = m_findings.accesses.size();
    Known bound;
    forget({test, body, step});
    const Listing effects = block([&] {
        bound = valueOf(comparison->getRHS()).known;
        counter.step = stepOf(*step->IgnoreParens()).value_or(0);
    });
    m_state = entry;
    m_findings.accesses.resize(accesses);
    const bool isUp = comparison->getOpcode() == clang::BO_LT || comparison->getOpcode() == clang::BO_LE;
    if (counter.step == 0 || (counter.step > 0) != isUp)
        return std::nullopt;
    m_findings.sizes |= bound.arguments | counter.first.arguments;

    const bool isStrict = comparison->getOpcode() == clang::BO_LT || comparison->getOpcode() == clang::BO_GT;
    const Known last = Integers::sum(bound, Known::of(isStrict ? (isUp ? -1 : 1) : 0));
    counter.bounds =
        isUp ? Bounds{counter.first.bounds.low, last.bounds.high} : Bounds{last.bounds.low, counter.first.bounds.high};
    // The variable must not wrap, neither in a step nor in the comparison.
    const Bounds reached =
        counter.first.bounds.join({counter.bounds.low + counter.step, counter.bounds.high + counter.step});
    if (!reached.within(boundsOfType(variable->getType(), m_subject.context)) ||
        !reached.within(boundsOfType(comparison->getLHS()->getType(), m_subject.context)))
        return std::nullopt;
    if (effects.empty() && last.exact && counter.first.exact && last.exact->terms == counter.first.exact->terms) {
        const Wide distance = (last.exact->constant - counter.first.exact->constant) * (isUp ? 1 : -1);
        counter.rounds = std::max<Wide>(floorDivide(distance, magnitudeOf(counter.step)) + 1, 0);
    }
    return counter;
}

void Evaluator::executeRound(const clang::Stmt* body)
{
    m_continues.emplace_back();
    execute(body);
    land(m_continues.back());
    m_continues.pop_back();
}

Listing Evaluator::loopBlock(double rounds, const std::function<void()>& work)
{
    const double outer = std::exchange(m_repeats, m_repeats * (rounds + 1));
    m_findings.allRounds += m_repeats;
    Listing lines = block(work);
    m_repeats = outer;
    return lines;
}

void Evaluator::unrollLoop(Wide rounds, const clang::Stmt* body, const clang::Expr* step)
{
    m_breaks.emplace_back();
    for (Wide round = 0; round < rounds; ++round) {
        executeRound(body);
        execute(step);
    }
    land(m_breaks.back());
    m_breaks.pop_back();
}

void Evaluator::countLoop(const Counter& counter, const clang::Stmt* body, const clang::Expr* step)
{
    const Wide rounds = counter.rounds.value_or(0);
    const clang::QualType type = counter.variable->getType();
    const bool isShared = m_settings.shares && isCertain();
    const size_t place = m_fullLoops;
    m_fullLoops += isShared ? 1 : 0;
    const bool isKnown =
        isShared && place < m_sharedCounters.size() && m_unknowns[m_sharedCounters[place]].bounds.count() == rounds;
    const size_t round = isKnown ? m_sharedCounters[place] : m_unknowns.add({m_names.fresh("round"), {0, rounds - 1}});
    if (isShared && place == m_sharedCounters.size())
        m_sharedCounters.push_back(round);

    const auto moveTo = [&](const Affine& made) {
        Known known = counter.first;
        known.exact = *known.exact + made * counter.step;
        known.bounds = Known().bounds;
        const Value value = settled({.known = known}, type);
        if (!value.known.exact)
            m_subject.refuseAt(m_location, "this loop counts too far.");
        write(locationOfVariable(*counter.variable), value);
    };
    forget({body, step});
    const State entry = m_state;
    const int jumpsBefore = m_openJumps;
    // A break also skips the variable's last value, so it is a goto.
    m_breaks.emplace_back();
    Listing lines = loopBlock(static_cast<double>(rounds), [&] {
        moveTo({0, {{round, 1}}});
        executeRound(body);
    });
    const Unknown unknown = m_unknowns[round];
    const size_t head = m_lines.size();
    sayBlock(fmt::format("for ({0} {1} = 0; {1} < {2}; ++{1})", unknown.type(), unknown.name, rounds),
             std::move(lines));
    m_lines[head].opensFullLoop = isShared && m_openJumps == jumpsBefore;
    m_state = entry;
    moveTo({rounds});
    land(m_breaks.back());
    m_breaks.pop_back();
}

void Evaluator::executeLoop(const clang::Expr* test, const clang::Stmt* body, const clang::Expr* step, bool testsLast)
{
    const std::optional<Counter> counter = counterOf(test, body, step);
    if (counter && counter->rounds) {
        m_findings.rounds.insert(static_cast<uint64_t>(*counter->rounds));
        if (*counter->rounds <= std::max<uint64_t>(m_settings.unroll, 1))
            unrollLoop(*counter->rounds, body, step);
        else
            countLoop(*counter, body, step);
        return;
    }
    // A macro's do { } while (0).
    if (testsLast && constantOf(*test, m_subject.context) == 0) {
        unrollLoop(1, body, nullptr);
        return;
    }
    forget({test, body, step});
    State exit{false};
    const auto leaveUnless = [&] {
        if (!test || !m_state.isReachable)
            return;
        Condition condition = conditionOf(test);
        exit = std::move(condition.ifFalse);
        m_state = std::move(condition.ifTrue);
        sayBlock(fmt::format("if (!{})", condition.value.as(Rank::Prefix)), {{"break;"}});
    };
    m_breaks.push_back({"break;"});
    const double most = counter ? static_cast<double>(std::max<Wide>(counter->bounds.count(), 0)) : HUGE_VAL;
    Listing lines = loopBlock(most, [&] {
        if (!testsLast)
            leaveUnless();
        if (counter && m_state.isReachable) {
            Known& known = m_state.variables.at(counter->variable);
            known.bounds = known.bounds.meet(counter->bounds);
        }
        executeRound(body);
        execute(step);
        if (testsLast)
            leaveUnless();
    });
    sayBlock("for (;;)", std::move(lines));
    m_state = std::move(exit);
    land(m_breaks.back());
    m_breaks.pop_back();
}

} // namespace kernlathe::optimise

#include "core/base/Text.h"
#include "core/language/rewrite/Passes.h"

#include <fmt/core.h>

namespace kernlathe {
namespace {

/// Long division, a bit at a time. The names have a prefix, so that no macro of the user's meets them.
constexpr const char* routine = R"(__attribute__((noinline)) ulong2 kernlathe_divide(ulong kl_n, ulong kl_d)
{
    if (((kl_n | kl_d) >> 32) == 0)
        return (ulong2)((uint)kl_n / (uint)kl_d, (uint)kl_n % (uint)kl_d);
    ulong kl_r = 0;
    for (int kl_bit = 63 - clz(kl_n); kl_bit >= 0; --kl_bit) {
        ulong kl_top = kl_r >> 63;
        kl_r = kl_r << 1 | (kl_n >> kl_bit & 1);
        ulong kl_fits = kl_top | (kl_r >= kl_d);
        kl_r -= kl_d & -kl_fits;
        kl_n = (kl_n & ~((ulong)1 << kl_bit)) | kl_fits << kl_bit;
    }
    return (ulong2)(kl_n, kl_r);
}
)";

unsigned lanesOf(clang::QualType type)
{
    const auto* vector = type->getAs<clang::VectorType>();
    return vector ? vector->getNumElements() : 1;
}

clang::QualType computedIn(const clang::BinaryOperator& division)
{
    const auto* compound = llvm::dyn_cast<clang::CompoundAssignOperator>(&division);
    return compound ? compound->getComputationResultType() : division.getType();
}

bool takesRemainder(const clang::BinaryOperator& division)
{
    return division.getOpcode() == clang::BO_Rem || division.getOpcode() == clang::BO_RemAssign;
}

class Compactor {
public:
    explicit Compactor(Pass& pass) : m_pass(pass), m_context(pass.context), m_edits(pass.edits) {}

    void compact(const clang::BinaryOperator& division)
    {
        const bool isNarrow = fitsThirtyTwoBits(division);
        if (const std::string_view obstacle = obstacleTo(division, isNarrow); !obstacle.empty()) {
            m_pass.hints.emplace_back(division.getOperatorLoc(), fmt::format("this 64-bit {} stays, because {}",
                                                                             division.getOpcodeStr().str(), obstacle));
            return;
        }
        const std::string function = functionFor(computedIn(division), takesRemainder(division), isNarrow);
        const clang::Expr& left = *division.getLHS();
        if (!division.isCompoundAssignmentOp()) {
            m_edits.wrap(division.getSourceRange(), function + "(", ")");
            m_edits.replace(division.getOperatorLoc(), ",");
        } else if (canRepeatTarget(division)) {
            m_edits.replace(division.getOperatorLoc(),
                            fmt::format("= {}({},", function, m_edits.textOf(left.getSourceRange())));
            m_edits.wrap(division.getSourceRange(), "", ")");
        } else {
            const std::string target = fmt::format("{} {}", qualifiersOf(left.getType()), spellingOf(left.getType()));
            const std::string assigner = fmt::format("{}_in_{}", function, asIdentifier(target));
            m_edits.define(fmt::format("{} {}({}* kl_n, {} kl_d) {{ return *kl_n = {}(*kl_n, kl_d); }}\n",
                                       spellingOf(left.getType()), assigner, target, spellingOf(computedIn(division)),
                                       function));
            m_edits.wrap(division.getSourceRange(), fmt::format("{}(({}*)&(", assigner, target), ")");
            m_edits.replace(division.getOperatorLoc(), "),");
        }
    }

private:
    std::string_view obstacleTo(const clang::BinaryOperator& division, bool isNarrow) const
    {
        if (!isNarrow && m_pass.capsLoops)
            return "the routine that would replace it has a loop, and this driver silently stops long loops";
        if (!m_edits.canReplace(division.getOperatorLoc()) || !m_edits.canWrap(division.getSourceRange()))
            return "it is in a macro that cannot be written out";
        if (!division.isCompoundAssignmentOp() || canRepeatTarget(division))
            return "";
        const clang::Expr& left = *division.getLHS()->IgnoreParens();
        const auto* member = llvm::dyn_cast<clang::MemberExpr>(&left);
        const bool isMisaligned =
            member && m_context.getDeclAlign(member->getMemberDecl()) < m_context.getTypeAlignInChars(left.getType());
        if (left.refersToVectorElement() || isMisaligned || left.getType()->isBooleanType())
            return "it has side effects, and the address of what it assigns to cannot be taken";
        return "";
    }

    bool canRepeatTarget(const clang::BinaryOperator& division) const
    {
        return !division.getLHS()->HasSideEffects(m_context) && !division.getRHS()->HasSideEffects(m_context) &&
               m_edits.canReplace(division.getLHS()->getSourceRange());
    }

    bool fitsThirtyTwoBits(const clang::BinaryOperator& division) const
    {
        const clang::QualType type = computedIn(division);
        const Bounds narrow{type->isSignedIntegerType() ? -__int128{UINT32_MAX} : 0, UINT32_MAX};
        return !type->isVectorType() && boundsOf(*division.getLHS(), m_context).within(narrow) &&
               boundsOf(*division.getRHS(), m_context).within(narrow);
    }

    std::string spellingOf(clang::QualType type) const
    {
        const clang::QualType lane = laneTypeOf(type);
        const Scalar scalar = scalarWith(m_context.getTypeSize(lane), false, lane->isSignedIntegerOrEnumerationType())
                                  .value_or(Scalar::Long);
        return fmt::format("{}{}", nameOf(scalar), lanesOf(type) > 1 ? std::to_string(lanesOf(type)) : "");
    }

    /// Defines the function, and those that it calls, and returns its name.
    std::string functionFor(clang::QualType type, bool remainder, bool isNarrow)
    {
        const std::string spelling = spellingOf(type);
        const std::string name =
            fmt::format("kernlathe_{}{}_{}", remainder ? "rem" : "div", isNarrow ? "32" : "", spelling);
        std::string body;
        if (lanesOf(type) > 1) {
            const std::string each = functionFor(laneTypeOf(type), remainder, false);
            std::vector<std::string> lanes(lanesOf(type));
            for (unsigned i = 0; i < lanesOf(type); ++i)
                lanes[i] = fmt::format("{0}(kl_n.s{1:x}, kl_d.s{1:x})", each, i);
            body = fmt::format("return ({})({});", spelling, joined(lanes));
        } else if (type->isSignedIntegerType()) {
            // The sign is all ones or all zeros, so that there is no branch.
            body = fmt::format("ulong kl_s = {} >> 63; return as_long(({}(abs(kl_n), abs(kl_d)) ^ kl_s) - kl_s);",
                               remainder ? "kl_n" : "(kl_n ^ kl_d)",
                               functionFor(m_context.UnsignedLongTy, remainder, isNarrow));
        } else if (isNarrow) {
            body = fmt::format("return (uint)kl_n {} (uint)kl_d;", remainder ? '%' : '/');
        } else {
            m_edits.define(routine);
            body = fmt::format("return kernlathe_divide(kl_n, kl_d).{};", remainder ? "s1" : "s0");
        }
        m_edits.define(fmt::format("{0} {1}({0} kl_n, {0} kl_d) {{ {2} }}\n", spelling, name, body));
        return name;
    }

    Pass& m_pass;
    const clang::ASTContext& m_context;
    TokenEdits& m_edits;
};

} // namespace

bool isCostlyDivision(const clang::Stmt& statement, const clang::ASTContext& context)
{
    const auto* division = llvm::dyn_cast<clang::BinaryOperator>(&statement);
    if (!division || !(takesRemainder(*division) || division->getOpcode() == clang::BO_Div ||
                       division->getOpcode() == clang::BO_DivAssign))
        return false;
    const clang::QualType lane = laneTypeOf(computedIn(*division));
    if (!lane->isIntegerType() || context.getTypeSize(lane) != 64)
        return false;
    const clang::Expr& divisor = *division->getRHS();
    const auto value = constantOf(divisor.getType()->isVectorType() ? *divisor.IgnoreParenCasts() : divisor, context);
    return !value || !((*value > 0 && (*value & (*value - 1)) == 0) || constantOf(*division, context));
}

namespace {

uint64_t countCostlyDivisions(const Survey& survey)
{
    return survey.countStatements(
        [&](const clang::Stmt& statement, const Body&) { return isCostlyDivision(statement, survey.context); });
}

void compactDivisions(Pass& pass)
{
    Compactor compactor(pass);
    for (const clang::FunctionDecl* function : functionsOf(pass.context)) {
        const Body body(function->getBody());
        for (const clang::Stmt* statement : body.statements()) {
            if (isCostlyDivision(*statement, pass.context))
                compactor.compact(*llvm::cast<clang::BinaryOperator>(statement));
        }
    }
}

} // namespace

SourceRewrite rewriteForCompactDiv64()
{
    return {countCostlyDivisions, compactDivisions, Severity::Note};
}

} // namespace kernlathe

// Samplers that the specification leaves undefined for the function or the coordinates that they are used with.

#include "core/language/lint/Lints.h"

#include <fmt/core.h>

#include <map>
#include <set>

namespace kernlathe {
namespace {

// The values of CLK_NORMALIZED_COORDS_TRUE and its kin in Clang's header.
constexpr unsigned normalizedBit = 0x1;
constexpr unsigned addressBits = 0xe;
constexpr unsigned addressRepeat = 0x6;
constexpr unsigned addressMirroredRepeat = 0x8;
constexpr unsigned linearBit = 0x20;

/// What each parameter of a function is given, at all of its calls.
using Passed = std::multimap<const clang::ValueDecl*, const clang::Expr*>;

/// The constant samplers that the expression can stand for.
std::set<unsigned> samplersOf(const clang::Expr* sampler, const Passed& passed, const clang::ASTContext& context)
{
    std::set<unsigned> values;
    std::set<const clang::ValueDecl*> seen;
    for (std::vector<const clang::Expr*> open{sampler}; !open.empty();) {
        const clang::Expr* expression = open.back()->IgnoreParenImpCasts();
        open.pop_back();
        const auto* variable = llvm::dyn_cast_or_null<clang::VarDecl>(namedBy(expression));
        if (expression->getType()->isIntegerType()) {
            if (const std::optional<__int128> value = constantOf(*expression, context))
                values.insert(static_cast<unsigned>(*value));
        } else if (variable && seen.insert(variable).second) {
            if (variable->getAnyInitializer())
                open.push_back(variable->getAnyInitializer());
            for (auto [each, end] = passed.equal_range(variable); each != end; ++each)
                open.push_back(each->second);
        }
    }
    return values;
}

/// Empty if the read is defined.
std::string objectionTo(unsigned sampler, const std::string& function, bool hasIntegerCoordinates)
{
    const bool isNormalized = (sampler & normalizedBit) != 0;
    const bool isLinear = (sampler & linearBit) != 0;
    const bool repeats = (sampler & addressBits) == addressRepeat || (sampler & addressBits) == addressMirroredRepeat;
    if (isLinear && (function == "read_imagei" || function == "read_imageui"))
        return fmt::format("{} with CLK_FILTER_LINEAR gives undefined values: integer images cannot be filtered. Use "
                           "CLK_FILTER_NEAREST, or read_imagef on a normalized image.",
                           function);
    if (hasIntegerCoordinates && (isNormalized || isLinear || repeats))
        return fmt::format("integer coordinates with {} give undefined values. Use float coordinates, or a sampler "
                           "that is not normalized, does not repeat and has CLK_FILTER_NEAREST.",
                           isNormalized ? "CLK_NORMALIZED_COORDS_TRUE"
                           : isLinear   ? "CLK_FILTER_LINEAR"
                                        : "repeat addressing");
    if (repeats && !isNormalized)
        return "repeat addressing gives undefined values unless the sampler has CLK_NORMALIZED_COORDS_TRUE.";
    return "";
}

} // namespace

void lintSamplers(Linter& linter)
{
    Passed passed;
    std::vector<const clang::CallExpr*> samplings;
    for (const clang::FunctionDecl* function : functionsOf(linter.context)) {
        if (llvm::none_of(function->parameters(), [](const auto* each) { return each->getType()->isImageType(); }))
            continue;
        const Body body(function->getBody());
        for (const clang::Stmt* statement : body.statements()) {
            const auto* call = llvm::dyn_cast<clang::CallExpr>(statement);
            if (!call || !call->getDirectCallee())
                continue;
            const clang::FunctionDecl* callee = call->getDirectCallee()->getDefinition();
            for (unsigned i = 0; callee && i < std::min(callee->getNumParams(), call->getNumArgs()); ++i)
                passed.emplace(callee->getParamDecl(i), call->getArg(i));
            if (builtInCalledBy(statement).starts_with("read_image") && call->getNumArgs() >= 3 &&
                call->getArg(1)->getType()->isSamplerT())
                samplings.push_back(call);
        }
    }
    for (const clang::CallExpr* call : samplings) {
        const bool hasIntegers = call->getArg(2)->getType()->hasIntegerRepresentation();
        for (const unsigned sampler : samplersOf(call->getArg(1), passed, linter.context)) {
            if (const std::string objection = objectionTo(sampler, builtInCalledBy(call), hasIntegers);
                !objection.empty())
                linter.warn(call->getBeginLoc(), "undefined-sampling", objection);
        }
    }
}

} // namespace kernlathe

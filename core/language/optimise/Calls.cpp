// The Evaluator's calls: the program's own functions, and the built-ins.
#include "core/base/Text.h"
#include "core/language/optimise/Evaluator.h"

#include <fmt/format.h>

namespace kernlathe::optimise {
namespace {

bool isAmong(std::string_view name, std::string_view names)
{
    return std::ranges::count(split(names), name) > 0;
}

std::string callText(const std::string& name, const std::vector<Value>& arguments)
{
    std::vector<std::string> texts;
    std::ranges::transform(arguments, std::back_inserter(texts), &Value::text);
    return fmt::format("{}({})", name, joined(texts));
}

/// Its result depends only on its arguments and on what they point to, and it changes only that.
bool concernsOneItem(const clang::FunctionDecl& function, const std::string& name)
{
    if (isAmong(name, "sincos fract frexp modf remquo lgamma_r prefetch") || name.starts_with("vload") ||
        name.starts_with("vstore") || name.starts_with("get_image_") || name.starts_with("read_image"))
        return true;
    return (function.hasAttr<clang::ConstAttr>() || function.hasAttr<clang::PureAttr>()) && !name.starts_with("get_") &&
           name.find("group") == npos;
}

} // namespace

void Evaluator::noteObstacle(const std::string& reason)
{
    if (!m_findings.obstacle)
        m_findings.obstacle = m_subject.noteAt(m_location, reason);
}

Value Evaluator::valueOfCall(const clang::CallExpr& call)
{
    const clang::FunctionDecl* function = call.getDirectCallee();
    if (!function)
        m_subject.refuseAt(m_location, "it calls a block.");
    std::vector<Value> arguments;
    for (const clang::Expr* argument : call.arguments())
        arguments.push_back(valueOf(argument));
    m_location = call.getBeginLoc();
    if (const clang::FunctionDecl* definition = function->getDefinition())
        return inlineCall(*definition, arguments);

    const std::string name = function->getNameAsString();
    const clang::QualType type = call.getType();
    std::optional<Value> value = valueOfRangeCall(name, arguments, type);
    if (!value)
        value = valueOfVectorAccess(name, call, arguments);
    if (!value && isWhole(type))
        value = valueOfIntegerCall(name, call, arguments);
    if (!value && type->isRealFloatingType())
        value = valueOfRealCall(name, arguments, type);
    return value ? *value : valueOfOtherCall(*function, call, arguments);
}

Value Evaluator::inlineCall(const clang::FunctionDecl& function, const std::vector<Value>& arguments)
{
    constexpr size_t deepest = 32;
    if (m_returns.size() > deepest || function.getNumParams() != arguments.size() ||
        function.hasAttr<clang::OpenCLKernelAttr>())
        m_subject.refuseAt(m_location, fmt::format("'{}' cannot be inlined.", function.getNameAsString()));
    for (unsigned i = 0; i < function.getNumParams(); ++i)
        bind(*function.getParamDecl(i), arguments[i]);
    const clang::QualType type = function.getReturnType();
    Target& target = m_returns.emplace_back();
    if (!type->isVoidType()) {
        target.result = m_names.fresh(function.getNameAsString());
        say(m_subject.declared(type, target.result, m_location) + ";", target.result);
    }
    execute(function.getBody());
    const bool mayFallOff = m_state.isReachable;
    land(target);
    const Value value{target.result, Rank::Postfix, target.returned && !mayFallOff ? *target.returned : anyOf(type)};
    m_returns.pop_back();
    if (!m_state.isReachable)
        m_subject.refuseAt(function.getLocation(), fmt::format("'{}' never returns.", function.getNameAsString()));
    return settled(value, type);
}

std::optional<Value> Evaluator::valueOfRangeCall(const std::string& name, const std::vector<Value>& arguments,
                                                 clang::QualType type)
{
    const LaunchFacts& facts = m_subject.facts;
    if (facts.global.empty() || !isAmong(name, "get_global_id get_global_size get_global_offset get_work_dim"))
        return std::nullopt;
    if (name == "get_work_dim")
        return settled({.known = Known::of(facts.global.size())}, type);
    const std::optional<Wide> given = arguments.at(0).known.constant();
    if (!given)
        return std::nullopt;
    m_findings.sizes |= arguments[0].known.arguments;
    m_findings.asksForRange = m_findings.asksForRange || name != "get_global_id";
    const auto dimension = static_cast<size_t>(*given);
    const bool exists = dimension < facts.global.size();
    const Wide size = exists ? facts.global[dimension] : 1;
    const Wide offset = exists ? facts.offset[dimension] : 0;
    Value value{callText(name, arguments), Rank::Postfix, Known::of(name == "get_global_size" ? size : offset)};
    if (name == "get_global_id" && exists) {
        value.known = {.bounds = {offset, offset + size - 1}};
        if (m_ids)
            value.known.exact = m_ids->at(dimension) + Affine{offset};
    }
    return settled(value, type);
}

std::optional<Value> Evaluator::valueOfVectorAccess(const std::string& name, const clang::CallExpr& call,
                                                    const std::vector<Value>& arguments)
{
    const bool isLoad = name.starts_with("vload");
    const std::string count = name.substr(std::min<size_t>(isLoad ? 5 : 6, name.size()));
    if ((!isLoad && !name.starts_with("vstore")) || !isAmong(count, "2 3 4 8 16") || arguments.back().known.memory < 0)
        return std::nullopt;
    const clang::QualType pointer = call.getArg(call.getNumArgs() - 1)->getType();
    const clang::QualType lane = pointer->getPointeeType();
    const clang::QualType index = m_subject.context.getSizeType();
    const auto constant = [&](int number) { return settled({.known = Known::of(number)}, index); };
    const int lanes = std::stoi(count);
    const Value first = kept(operate(clang::BO_Mul, arguments[isLoad ? 0 : 1], constant(lanes), index), index);
    const Value stored = isLoad ? Value{} : kept(arguments[0], call.getArg(0)->getType());
    std::vector<Value> loaded;
    for (int i = 0; i < lanes; ++i) {
        const Location location = pointee(arguments.back(), pointer, operate(clang::BO_Add, first, constant(i), index));
        if (isLoad)
            loaded.push_back(read(location, lane));
        else
            write(location, {fmt::format("{}.s{:x}", stored.text, i)});
    }
    return isLoad ? Value{callText("(" + spelled(call.getType()) + ")", loaded), Rank::Prefix} : Value{};
}

Value Evaluator::extreme(bool isMax, const Value& left, const Value& right, clang::QualType type)
{
    if (left.known.exact && right.known.exact)
        m_findings.sizes |= left.known.arguments | right.known.arguments;
    const Bounds a = left.known.bounds;
    const Bounds b = right.known.bounds;
    // Where the two are equal, either will do. So the interior need not leave those ids out.
    const bool seemsLess = a.low + a.high < b.low + b.high;
    if (integers().compared(seemsLess ? clang::BO_LE : clang::BO_GE, left.known, right.known) == true)
        return settled(seemsLess == isMax ? right : left, type);
    const Known known{.bounds = isMax ? Bounds{std::max(a.low, b.low), std::max(a.high, b.high)}
                                      : Bounds{std::min(a.low, b.low), std::min(a.high, b.high)},
                      .arguments = left.known.arguments | right.known.arguments};
    m_findings.hasBuiltIns = true;
    if (!m_settings.selects)
        return {callText(isMax ? "max" : "min", {left, right}), Rank::Postfix, known};
    const std::string one = kept(left, type).as(Rank::Sum);
    const std::string other = kept(right, type).as(Rank::Sum);
    return {fmt::format("({})({} {} {} ? {} : {})", spelled(type), one, isMax ? '>' : '<', other, one, other),
            Rank::Prefix, known};
}

std::optional<Value> Evaluator::valueOfIntegerCall(const std::string& name, const clang::CallExpr& call,
                                                   const std::vector<Value>& arguments)
{
    const clang::QualType type = call.getType();
    if (name == "min" || name == "max")
        return extreme(name == "max", arguments.at(0), arguments.at(1), type);
    // With bounds in the wrong order, the result is the driver's own.
    if (name == "clamp" && integers().compared(clang::BO_LE, arguments.at(1).known, arguments.at(2).known) == true)
        return extreme(false, extreme(true, arguments[0], arguments[1], type), arguments[2], type);
    if (arguments.empty() || !isWhole(call.getArg(0)->getType()))
        return std::nullopt;
    const clang::QualType from = call.getArg(0)->getType();
    const auto constant = [&](Wide number) { return settled({.known = Known::of(number)}, from); };
    const Bounds given = arguments[0].known.bounds;
    if (name.starts_with("convert_")) {
        const Bounds room = boundsOfType(type, m_subject.context).meet(boundsOfType(from, m_subject.context));
        if (name.find("_sat") == npos)
            return convert(arguments[0], from, type);
        const Value atLeast = extreme(true, arguments[0], constant(room.low), from);
        return convert(extreme(false, atLeast, constant(room.high), from), from, type);
    }
    if (name == "abs" && from->isSignedIntegerType() && sizeOf(from) >= 4 &&
        given.low > boundsOfType(from, m_subject.context).low) {
        const Value value = kept(arguments[0], from);
        Value result = extreme(true, value, operate(clang::BO_Sub, constant(0), value, from), from);
        result.known.bounds.low = std::max<Wide>(result.known.bounds.low, 0);
        return convert(result, from, type);
    }
    constexpr Wide most = (1 << 23) - 1;
    if ((name == "mul24" || name == "mad24") && given.within({-most, most}) &&
        arguments.at(1).known.bounds.within({-most, most})) {
        Value result = operate(clang::BO_Mul, arguments[0], arguments[1], type);
        if (name == "mad24")
            result = operate(clang::BO_Add, result, arguments.at(2), type);
        return result.known.exact ? std::optional(result) : std::nullopt;
    }
    return std::nullopt;
}

std::optional<Value> Evaluator::valueOfRealCall(const std::string& name, const std::vector<Value>& arguments,
                                                clang::QualType type)
{
    if (!isAmong(name, "min max fmin fmax clamp"))
        return std::nullopt;
    double magnitude = 0;
    for (const Value& argument : arguments)
        magnitude = std::max(magnitude, argument.known.magnitude);
    // Only fmin and fmax say what becomes of a NaN.
    if (magnitude == HUGE_VAL && !name.starts_with('f'))
        return std::nullopt;
    m_findings.hasBuiltIns = true;
    if (!m_settings.selects)
        return Value{callText(name, arguments), Rank::Postfix, {.magnitude = magnitude}};
    const auto choose = [&](bool isMax, const Value& left, const Value& right) {
        const std::string x = kept(left, type).text;
        const std::string y = kept(right, type).text;
        const std::string isNan = left.known.magnitude < HUGE_VAL ? "" : fmt::format(" || {0} != {0}", x);
        return Value{fmt::format("{} < {}{} ? {} : {}", isMax ? x : y, isMax ? y : x, isNan, y, x),
                     Rank::Choice,
                     {.magnitude = magnitude}};
    };
    if (name == "clamp")
        return choose(false, choose(true, arguments.at(0), arguments.at(1)), arguments.at(2));
    return choose(name.ends_with("max"), arguments.at(0), arguments.at(1));
}

Value Evaluator::valueOfOtherCall(const clang::FunctionDecl& function, const clang::CallExpr& call,
                                  const std::vector<Value>& arguments)
{
    const std::string name = function.getNameAsString();
    bool hasEffects = !concernsOneItem(function, name);
    if (name.starts_with("atom"))
        noteObstacle(fmt::format("it calls {}, and the order of atomic operations can matter.", name));
    else if (name.starts_with("write_image"))
        noteObstacle("it writes an image, and the analysis cannot prove that each work-item has its own pixels.");
    else if (hasEffects)
        noteObstacle(fmt::format("it calls {}, which depends on how its work-items are grouped.", name));
    for (unsigned i = 0; i < call.getNumArgs(); ++i) {
        const clang::QualType type = call.getArg(i)->getType();
        if (!type->isPointerType() && !type->isImageType())
            continue;
        const bool isWrite =
            type->isImageType() ? name.starts_with("write_") : !type->getPointeeType().isConstant(m_subject.context);
        accessAll(arguments[i], isWrite);
        hasEffects = true;
    }
    const clang::QualType type = call.getType();
    Value value = opaque(callText(name, arguments), Rank::Postfix, type);
    if (!hasEffects)
        return value;
    // This is said even if nothing reads its result.
    const std::string result = type->isVoidType() ? "" : m_names.fresh("result");
    say((result.empty() ? "" : m_subject.declared(type, result, m_location) + " = ") + value.text + ";");
    return opaque(result, Rank::Postfix, type);
}

} // namespace kernlathe::optimise

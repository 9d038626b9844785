// The Evaluator's variables, elements and members, and how they are read and written.
#include "core/language/instrument/Spelling.h"
#include "core/language/optimise/Evaluator.h"
#include "core/language/optimise/Placeholders.h"

#include <fmt/format.h>

namespace kernlathe::optimise {
namespace {

Known movedBy(const Known& address, const Known& bytes)
{
    Known moved = Integers::sum(address, bytes);
    moved.memory = address.memory;
    return moved;
}

const clang::Expr* itemOf(const clang::Expr* contents, std::optional<Wide> index)
{
    const auto* list = llvm::dyn_cast_or_null<clang::InitListExpr>(contents);
    return list && index >= 0 && index < list->getNumInits() ? list->getInit(static_cast<unsigned>(*index)) : nullptr;
}

} // namespace

Wide Evaluator::sizeOf(clang::QualType type) const
{
    return type->isIncompleteType() ? 1 : m_subject.context.getTypeSizeInChars(type).getQuantity();
}

bool Evaluator::isTracked(const clang::VarDecl& variable) const
{
    const clang::QualType type = variable.getType();
    return (type->isScalarType() || type->isImageType()) && !m_subject.escapes(&variable) &&
           !variable.hasGlobalStorage() && spaceNameOf(type) == "private";
}

Evaluator::Location Evaluator::locationOfVariable(const clang::VarDecl& variable)
{
    const clang::QualType type = variable.getType();
    const bool isFixed = m_subject.isFixed(&variable);
    const auto local = m_variableNames.find(&variable);
    const std::string name = local != m_variableNames.end() ? local->second : variable.getNameAsString();
    if (local == m_variableNames.end()) {
        const auto hides = [&](const clang::ParmVarDecl* each) { return each->getName() == name; };
        if (!variable.isFileVarDecl() || std::ranges::any_of(m_subject.kernel->parameters(), hides))
            m_subject.refuseAt(m_location, fmt::format("'{}' cannot be named in the kernel itself.", name));
        if (!type.isConstant(m_subject.context))
            m_subject.refuseAt(m_location, fmt::format("'{}' outlives a launch.", name));
    }
    const bool isLocal = spaceNameOf(m_subject.context.getBaseElementType(type)) == "local";
    return {.whole = {name, Rank::Postfix, {.memory = Known::ownMemory}},
            .type = type,
            .tracked = isTracked(variable) ? &variable : nullptr,
            .contents = isFixed && !llvm::isa<clang::ParmVarDecl>(variable) ? variable.getAnyInitializer() : nullptr,
            .isShared = isLocal || (!isFixed && m_subject.escapes(&variable))};
}

Evaluator::Location Evaluator::pointee(const Value& pointer, clang::QualType type, const Value& index)
{
    Known address = movePointer(pointer, type, index, false).known;
    const std::string space = spaceNameOf(m_subject.context.getBaseElementType(type->getPointeeType()));
    if (space == "private" || space == "local")
        address.memory = Known::ownMemory;
    return {.whole = {fmt::format("{}[{}]", pointer.as(Rank::Postfix), index.text), Rank::Postfix, address},
            .type = type->getPointeeType(),
            .isShared = space != "constant"};
}

Evaluator::Location Evaluator::locationOfElement(const clang::ArraySubscriptExpr& element)
{
    const clang::Expr* base = element.getBase()->IgnoreParens();
    if (base->getType()->isVectorType()) {
        Location vector = locationOf(base);
        vector.lanes += fmt::format("[{}]", valueOf(element.getIdx()).text);
        return vector;
    }
    const auto* decay = llvm::dyn_cast<clang::ImplicitCastExpr>(base);
    if (!decay || decay->getCastKind() != clang::CK_ArrayToPointerDecay) {
        const Value pointer = valueOf(base);
        return pointee(pointer, base->getType(), valueOf(element.getIdx()));
    }
    const Location array = locationOf(decay->getSubExpr());
    const Value index = valueOf(element.getIdx());
    Location location = pointee(array.whole, base->getType(), index);
    location.contents = itemOf(array.contents, index.known.constant());
    location.isShared = array.isShared;
    return location;
}

Evaluator::Location Evaluator::locationOfMember(const clang::MemberExpr& member)
{
    const auto* field = llvm::dyn_cast<clang::FieldDecl>(member.getMemberDecl());
    if (!field || field->getName().empty())
        m_subject.refuseAt(member.getExprLoc(), "it uses a member that has no name.");
    const clang::Expr* base = member.getBase();
    Location location = member.isArrow() ? pointee(valueOf(base), base->getType(), {"0", Rank::Postfix, Known::of(0)})
                                         : locationOf(base);
    const Wide offset = m_subject.context.getFieldOffset(field) / 8;
    location.whole = {location.whole.as(Rank::Postfix) + "." + field->getNameAsString(), Rank::Postfix,
                      movedBy(location.whole.known, Known::of(offset))};
    location.type = member.getType();
    location.contents = field->getParent()->isUnion() ? nullptr : itemOf(location.contents, field->getFieldIndex());
    return location;
}

Evaluator::Location Evaluator::locationOf(const clang::Expr* given)
{
    const clang::Expr* expression = given->IgnoreParens();
    spend(*expression);
    const clang::QualType type = expression->getType();
    if (const auto* element = llvm::dyn_cast<clang::ArraySubscriptExpr>(expression))
        return locationOfElement(*element);
    if (const auto* member = llvm::dyn_cast<clang::MemberExpr>(expression))
        return locationOfMember(*member);
    if (const auto* lanes = llvm::dyn_cast<clang::ExtVectorElementExpr>(expression)) {
        const clang::Expr* base = lanes->getBase();
        Location vector = lanes->isArrow() ? pointee(valueOf(base), base->getType(), {"0", Rank::Postfix, Known::of(0)})
                                           : locationOf(base);
        vector.lanes += "." + lanes->getAccessor().getName().str();
        return vector;
    }
    const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(expression);
    if (unary && unary->getOpcode() == clang::UO_Deref)
        return pointee(valueOf(unary->getSubExpr()), unary->getSubExpr()->getType(),
                       {"0", Rank::Postfix, Known::of(0)});
    const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(expression);
    if (name && llvm::isa<clang::VarDecl>(name->getDecl()))
        return locationOfVariable(*llvm::cast<clang::VarDecl>(name->getDecl()));

    // A value that is in no memory. A variable gives it a place.
    const auto* literal = llvm::dyn_cast<clang::CompoundLiteralExpr>(expression);
    if (!literal && expression->isLValue())
        m_subject.refuseAt(m_location, llvm::isa<clang::StringLiteral>(expression)
                                           ? "it prints, and the order of its lines would change."
                                           : "the analysis does not know this expression.");
    const Value value = valueOf(literal ? literal->getInitializer() : expression);
    return {{kept({value.text}, type).text, Rank::Postfix, {.memory = Known::ownMemory}}, type};
}

std::string Evaluator::access(const Location& location, bool isRead, bool isWrite)
{
    const Known& address = location.whole.known;
    const clang::QualType type = location.type;
    if (type.isVolatileQualified())
        m_subject.refuseAt(m_location, "it uses volatile memory.");
    if (address.memory == Known::ownMemory)
        return location.whole.text + location.lanes;
    if (address.memory == Known::anyMemory)
        m_subject.refuseAt(m_location, "the analysis cannot tell which argument this pointer belongs to.");
    m_findings.sizes |= address.arguments;
    const bool fitsVariable = isNumeric(type) && !laneTypeOf(type)->isHalfType() && !type->isBooleanType() &&
                              m_subject.context.getTypeAlign(type) == m_subject.context.getTypeSize(type);
    MemoryAccess made{static_cast<size_t>(address.memory),
                      integers().tightened(address),
                      m_state.box,
                      sizeOf(type),
                      fitsVariable ? spellingOf(type.getCanonicalType(), m_subject.context) : "",
                      location.whole.text,
                      false,
                      isCertain(),
                      m_location};
    // To set some lanes is to keep the others.
    if (isWrite && (isRead || !location.lanes.empty()))
        m_findings.accesses.push_back(made);
    made.isWrite = isWrite;
    if (isWrite && made.offset.exact)
        m_state.written.emplace(m_subject.sharerOf(made.parameter), *made.offset.exact);
    m_findings.accesses.push_back(std::move(made));
    return placeholderFor(m_findings.accesses.size() - 1) + location.lanes;
}

void Evaluator::accessAll(const Value& pointer, bool isWrite)
{
    access({{"", Rank::Postfix, {.memory = pointer.known.memory}}, m_subject.context.VoidTy}, true, isWrite);
}

Value Evaluator::read(const Location& location, clang::QualType type)
{
    if (const auto variable = m_state.variables.find(location.tracked); variable != m_state.variables.end())
        return settled({location.whole.text, Rank::Postfix, variable->second}, type);
    if (location.contents && location.lanes.empty() && isWhole(type) &&
        constantOf(*location.contents, m_subject.context))
        return valueOf(location.contents);
    const Value value = opaque(access(location, true, false), Rank::Postfix, type);
    const int memory = location.whole.known.memory;
    const bool mayChange =
        location.isShared && (memory < 0 || !m_settings.readOnly.contains(static_cast<size_t>(memory)));
    return mayChange ? kept(value, type) : value;
}

void Evaluator::write(const Location& location, const Value& value)
{
    const std::string text = access(location, false, true);
    say(fmt::format("{} = {};", text, value.text), location.tracked ? text : "");
    if (location.tracked)
        m_state.variables[location.tracked] = value.known;
}

} // namespace kernlathe::optimise

#include "core/language/instrument/Guards.h"

#include "core/language/instrument/Recording.h"
#include "core/language/parse/Signatures.h"

#include <clang/AST/Attr.h>

namespace kernlathe {

namespace {

/// An lvalue that is read or written, taken apart.
struct Lvalue {
    /// Its largest part whose address can be taken. Null if that is all that `pointer` points to.
    const clang::Expr* target = nullptr;
    const clang::Expr* pointer = nullptr; ///< What it starts from: this, `variable`, or something without a name.
    const clang::VarDecl* variable = nullptr;
    std::vector<const clang::ArraySubscriptExpr*> subscripts; ///< Into arrays and vectors.
};

const clang::Expr* arrayOf(const clang::ArraySubscriptExpr& subscript)
{
    const clang::Expr* base = subscript.getBase()->IgnoreParenImpCasts();
    return base->getType()->isArrayType() || base->getType()->isVectorType() ? base : nullptr;
}

/// A pointer to such a member would claim an alignment that the member lacks.
bool isPacked(const clang::MemberExpr& member)
{
    const auto* field = llvm::dyn_cast<clang::FieldDecl>(member.getMemberDecl());
    return field && (field->hasAttr<clang::PackedAttr>() || field->getParent()->hasAttr<clang::PackedAttr>() ||
                     field->getParent()->hasAttr<clang::MaxFieldAlignmentAttr>());
}

Lvalue takeApart(const clang::Expr& whole, const FunctionEdits& edits)
{
    Lvalue lvalue;
    for (const clang::Expr* part = &whole; part;) {
        part = part->IgnoreParens();
        if (!lvalue.target && !edits.spell(part->getType()).empty())
            lvalue.target = part;
        const clang::Expr* inner = nullptr;
        bool isThroughPointer = false;
        if (const auto* lanes = llvm::dyn_cast<clang::ExtVectorElementExpr>(part)) {
            lvalue.target = nullptr;
            inner = lanes->getBase();
            isThroughPointer = lanes->isArrow();
        } else if (const auto* member = llvm::dyn_cast<clang::MemberExpr>(part)) {
            lvalue.target = isPacked(*member) ? nullptr : lvalue.target;
            inner = member->getBase();
            isThroughPointer = member->isArrow();
        } else if (const auto* subscript = llvm::dyn_cast<clang::ArraySubscriptExpr>(part)) {
            const clang::Expr* array = arrayOf(*subscript);
            if (array)
                lvalue.subscripts.push_back(subscript);
            lvalue.target = array && array->getType()->isVectorType() ? nullptr : lvalue.target;
            inner = array ? array : subscript->getBase();
            isThroughPointer = !array;
        } else if (const auto* operation = llvm::dyn_cast<clang::UnaryOperator>(part);
                   operation && operation->getOpcode() == clang::UO_Deref) {
            inner = operation->getSubExpr();
            isThroughPointer = true;
        } else {
            lvalue.variable = llvm::dyn_cast_or_null<clang::VarDecl>(namedBy(part));
        }
        lvalue.pointer = isThroughPointer ? inner : nullptr;
        part = isThroughPointer ? nullptr : inner;
    }
    return lvalue;
}

/// "s.counts", "tile[…]".
std::string nameOfLvalue(const clang::Expr& lvalue)
{
    const clang::Expr* bare = lvalue.IgnoreParenCasts();
    if (const clang::ValueDecl* named = namedBy(bare))
        return named->getNameAsString();
    if (const auto* member = llvm::dyn_cast<clang::MemberExpr>(bare)) {
        const std::string field = member->getMemberDecl()->getNameAsString();
        return nameOfLvalue(*member->getBase()) + (field.empty() ? "" : member->isArrow() ? "->" : ".") + field;
    }
    if (const auto* subscript = llvm::dyn_cast<clang::ArraySubscriptExpr>(bare))
        return nameOfLvalue(*subscript->getBase()) + "[…]";
    return "(…)";
}

/// Unset for an array that may go on beyond its stated length, as the last member of a struct often does.
std::optional<uint64_t> lengthOf(const clang::Expr& array, const clang::ASTContext& context)
{
    if (const auto* vector = array.getType()->getAs<clang::VectorType>())
        return vector->getNumElements();
    const clang::ConstantArrayType* type = context.getAsConstantArrayType(array.getType());
    if (!type)
        return std::nullopt;
    const uint64_t length = type->getSize().getZExtValue();
    const auto* member = llvm::dyn_cast<clang::MemberExpr>(&array);
    const auto* field = member ? llvm::dyn_cast<clang::FieldDecl>(member->getMemberDecl()) : nullptr;
    const bool isLast = field && field->getFieldIndex() + 1 ==
                                     std::distance(field->getParent()->field_begin(), field->getParent()->field_end());
    return isLast && length <= 1 ? std::nullopt : std::optional(length);
}

uint32_t lanesMeantBy(const clang::Expr& lvalue)
{
    const auto* lanes = llvm::dyn_cast<clang::ExtVectorElementExpr>(lvalue.IgnoreParens());
    if (!lanes)
        return 0;
    llvm::SmallVector<uint32_t> chosen;
    lanes->getEncodedElementAccess(chosen);
    while ((lanes = llvm::dyn_cast<clang::ExtVectorElementExpr>(lanes->getBase()->IgnoreParens()))) {
        llvm::SmallVector<uint32_t> outer;
        lanes->getEncodedElementAccess(outer);
        for (uint32_t& lane : chosen)
            lane = outer[std::min<size_t>(lane, outer.size() - 1)];
    }
    uint32_t mask = 0;
    for (const uint32_t lane : chosen)
        mask |= 1U << lane;
    return mask;
}

/// A read of an lvalue, or an operation that changes it.
class Use {
public:
    Use(FunctionEdits& edits, Origins& origins, const clang::Expr& operation, const clang::Expr& lvalue, Access access)
        : m_edits(edits), m_origins(origins), m_operation(operation), m_whole(lvalue), m_access(access),
          m_lvalue(takeApart(lvalue, edits))
    {
    }

    void instrument()
    {
        const clang::VarDecl* variable = m_lvalue.variable;
        const bool isPrivate = variable && spaceNameOf(variable->getType()) == "private";
        if (m_edits.profiles()) {
            if (spaceNameOf(m_whole.getType()) != "private" && !isPrivate &&
                (m_lvalue.pointer || (variable && !isNamedConstant())))
                guardMemory();
            return;
        }
        findIndices();
        if (isPrivate && m_indices.empty() &&
            (isNumeric(variable->getType()) || variable->getType()->isPointerType())) {
            recordVariable(*variable);
        } else if (m_lvalue.pointer || (variable && (!m_indices.empty() || !m_isInside))) {
            guardMemory();
        } else if (variable && m_edits.traces()) {
            if (isPrivate ? writes(m_access) : !isNamedConstant())
                guardMemory();
        }
        guardIndices();
    }

private:
    /// Such a constant may stand where the compiler needs its value.
    bool isNamedConstant() const
    {
        const clang::QualType type = m_lvalue.variable->getType();
        return type->isSamplerT() || (spaceNameOf(type) == "constant" && m_lvalue.subscripts.empty());
    }

    void findIndices()
    {
        for (const clang::ArraySubscriptExpr* subscript : m_lvalue.subscripts) {
            const std::optional<uint64_t> length = lengthOf(*arrayOf(*subscript), m_edits.context);
            if (length && boundsOf(*subscript->getIdx(), m_edits.context).within({0, __int128{*length} - 1}))
                continue;
            if (length && m_edits.canEdit(*subscript->getIdx()))
                m_indices.emplace_back(subscript, *length);
            else
                m_isInside = false;
        }
        if (!m_indices.empty())
            m_skips = m_edits.temporary("int");
    }

    void guardIndices()
    {
        for (const auto& [subscript, length] : m_indices) {
            const size_t site = m_edits.addSite({.kind = Site::Kind::Index,
                                                 .access = m_access,
                                                 .space = addressSpaceOf(m_whole.getType()),
                                                 .array = nameOfLvalue(*arrayOf(*subscript))},
                                                location());
            m_edits.wrap(*subscript->getIdx(), fmt::format("kli_index(KLI_CONTEXT, {}, (", site),
                         fmt::format("), {}, &{}, {})", length, m_skips, isProven() ? "kli_proven" : "0"));
        }
    }

    bool isProven() const { return m_edits.proven.contains(m_whole.IgnoreParens()); }
    clang::SourceLocation location() const { return m_operation.getExprLoc(); }

    /// Returns a temporary, if First NaN needs the value from before the operation.
    std::string oldValueOf(clang::QualType type)
    {
        if (m_edits.all.program.instruments != Instruments::FirstNan || m_access != Access::ReadWrite ||
            !type->hasFloatingRepresentation() || !llvm::isa<clang::CompoundAssignOperator>(m_operation))
            return "";
        return (m_edits.oldValues[&m_operation] = {m_edits.temporary(m_edits.spell(type.getCanonicalType())), type})
            .first;
    }

    void recordVariable(const clang::VarDecl& variable)
    {
        if (!m_edits.traces() || !writes(m_access) || !m_edits.canEdit(m_operation))
            return;
        m_edits.addAfter(m_operation, recordingOf(m_edits, m_origins, variable, variable.getNameAsString(), location(),
                                                  lanesMeantBy(m_whole)));
        if (const std::string old = oldValueOf(variable.getType()); !old.empty())
            m_edits.wrap(m_operation, fmt::format("({} = {}, ", old, variable.getNameAsString()), ")");
    }

    void guardMemory()
    {
        const clang::Expr* target = m_lvalue.target;
        const clang::Expr* wrapped = target ? target : m_lvalue.pointer;
        const clang::QualType type = target    ? target->getType()
                                     : wrapped ? wrapped->getType()->getPointeeType()
                                               : clang::QualType();
        if (!wrapped || m_edits.spell(type).empty()) {
            if (m_lvalue.pointer)
                m_edits.addGap(location(), "an access is not instrumented, since its type has no name");
            return;
        }
        if (!m_edits.canEdit(*wrapped) || (writes(m_access) && !m_edits.canEdit(m_operation)))
            return;
        GuardedAccess access{type, m_access, "", location()};
        access.bounds = m_lvalue.pointer ? m_origins.of(*m_lvalue.pointer) : m_origins.ofStorage(*m_lvalue.variable);
        const bool isQuiet = spaceNameOf(type) == "private" && !writes(m_access);
        access.flags =
            std::string(!m_lvalue.pointer && m_isInside ? " | KLI_INSIDE" : "") + (isQuiet ? " | KLI_QUIET" : "");
        access.flags += isProven() ? " | kli_proven * KLI_INSIDE" : "";
        access.skips = m_skips.empty() ? "0" : m_skips;
        access.lanes = lanesMeantBy(m_whole);
        access.order = m_edits.orderAfter(m_operation);
        Guard guard = guardFor(m_edits, access);
        const std::string value =
            fmt::format("*({}){}", m_edits.spell(m_edits.context.getPointerType(type)), guard.pointer);
        if (!guard.stored.empty())
            m_edits.addAfter(m_operation, guard.stored, value);
        if (!m_skips.empty()) {
            guard.open = fmt::format("({} = 0, {}", m_skips, guard.open);
            guard.close += ")";
        }
        if (const std::string old = oldValueOf(type); !old.empty()) {
            guard.open.insert(0, "(");
            guard.close += fmt::format(", {} = {}, {})", old, value, value.substr(1));
        }
        if (target)
            m_edits.wrap(*target, fmt::format("(*{}&(", guard.open), fmt::format("){})", guard.close));
        else
            m_edits.wrap(*wrapped, guard.open, guard.close);
    }

    FunctionEdits& m_edits;
    Origins& m_origins;
    const clang::Expr& m_operation;
    const clang::Expr& m_whole;
    Access m_access;
    Lvalue m_lvalue;
    std::vector<std::pair<const clang::ArraySubscriptExpr*, uint64_t>> m_indices; ///< Those that may be too large.
    bool m_isInside = true; ///< It stays within its variable if those indices do.
    std::string m_skips;
};

/// A compiler may drop the test of an index that it knows to be unset, and then use whatever a register holds.
void initialise(FunctionEdits& edits, const clang::DeclStmt& declarations)
{
    for (const clang::Decl* each : declarations.decls()) {
        const auto* variable = llvm::dyn_cast<clang::VarDecl>(each);
        if (!variable || variable->hasInit() || variable->hasAttrs() || spaceNameOf(variable->getType()) != "private")
            continue;
        const clang::QualType type = variable->getType();
        if ((isNumeric(type) || type->isPointerType()) && edits.all.tokens.canWrap(variable->getEndLoc()))
            edits.all.tokens.insertAfter(variable->getEndLoc(), " = 0");
    }
}

void guardDivision(FunctionEdits& edits, const clang::BinaryOperator& division)
{
    const clang::Expr& divisor = *division.getRHS();
    const clang::QualType type = writtenTypeOf(divisor, edits.context).getCanonicalType();
    if (!type->hasIntegerRepresentation() || !division.getLHS()->getType()->hasIntegerRepresentation() ||
        division.getRHS()->getType()->hasFloatingRepresentation())
        return;
    const clang::Expr& written = *divisor.IgnoreImpCasts();
    const Bounds bounds = type->isVectorType() ? Bounds{} : boundsOf(written, edits.context);
    if (bounds.low > 0 || bounds.high < 0 || !edits.canEdit(divisor))
        return;
    const std::string name = edits.spell(type);
    const std::string held = edits.temporary(name);
    const size_t site = edits.addSite({.kind = Site::Kind::Division}, division.getOperatorLoc());
    const std::string isZero = fmt::format("{} == ({})0", held, name);
    // Zero becomes one without a ?:, on which rusticl 22.3 crashes for 8 bits. True is -1 in a vector.
    const std::string safe = type->isVectorType() ? fmt::format("{} - as_{}({})", held, name, isZero)
                                                  : fmt::format("({})({} | ({}))", name, held, isZero);
    edits.wrap(divisor, fmt::format("({} = (", held),
               fmt::format("), {}({}) ? kli_divides_by_zero(KLI_CONTEXT, {}) : (void)0, {})",
                           type->isVectorType() ? "any" : "", isZero, site, safe));
}

} // namespace

Guard guardFor(FunctionEdits& edits, const GuardedAccess& access)
{
    const clang::QualType pointee = access.pointee;
    const std::string space = spaceNameOf(pointee);
    const std::string name = edits.spell(pointee);
    const std::string size = access.size.empty() ? fmt::format("sizeof({})", name) : access.size;
    const size_t site = edits.addSite({.kind = Site::Kind::Access,
                                       .type = access.type ? *access.type : edits.typeIndexOf(pointee),
                                       .access = access.access,
                                       .space = addressSpaceOf(pointee),
                                       .lanes = access.lanes,
                                       .role = access.role,
                                       .order = access.order},
                                      access.location);
    // The table of regions has the kernel's arguments and its local variables, and nothing else.
    const bool isLenient = space != "local" && (space != "global" || edits.all.hasGlobalVariables);
    const std::string use = fmt::format("{}{}{}{}", static_cast<int>(access.access), access.flags,
                                        isLenient ? " | KLI_LENIENT" : "", space == "private" ? " | KLI_PRIVATE" : "");
    const uint64_t bytes =
        access.count * static_cast<uint64_t>(edits.context.getTypeSizeInChars(pointee).getQuantity());

    Guard guard{edits.temporary(fmt::format("__{} void*", space))};
    guard.test =
        fmt::format("kli_guard_{}(KLI_CONTEXT, {}, {}, {}, {}, {}, {}, {}, {})", space, site, use, guard.pointer,
                    edits.sinkFor(space, writes(access.access), bytes), access.bounds, size,
                    access.alignment.empty() ? fmt::format("__alignof__({})", name) : access.alignment, access.skips);
    if (edits.traces() && writes(access.access))
        guard.stored = fmt::format("KLI_STORED(kli_copy_{}, {}, {}, {})", space, site, guard.pointer, size);
    guard.open = fmt::format("(({})({} = (__{} void*)(", edits.spell(edits.context.getPointerType(pointee)),
                             guard.pointer, space);
    guard.close = fmt::format("), {} = {}))", guard.pointer, guard.test);
    return guard;
}

void guardAccess(FunctionEdits& edits, Origins& origins, const clang::Stmt& statement)
{
    if (const auto* cast = llvm::dyn_cast<clang::ImplicitCastExpr>(&statement)) {
        if (cast->getCastKind() == clang::CK_LValueToRValue)
            Use(edits, origins, *cast, *cast->getSubExpr(), Access::Read).instrument();
    } else if (const auto* step = llvm::dyn_cast<clang::UnaryOperator>(&statement)) {
        if (step->isIncrementDecrementOp())
            Use(edits, origins, *step, *step->getSubExpr(), Access::ReadWrite).instrument();
    } else if (const auto* operation = llvm::dyn_cast<clang::BinaryOperator>(&statement)) {
        const clang::BinaryOperatorKind kind = operation->getOpcode();
        if (operation->isAssignmentOp())
            Use(edits, origins, *operation, *operation->getLHS(),
                kind == clang::BO_Assign ? Access::Write : Access::ReadWrite)
                .instrument();
        if (!edits.profiles() && (kind == clang::BO_Div || kind == clang::BO_Rem || kind == clang::BO_DivAssign ||
                                  kind == clang::BO_RemAssign))
            guardDivision(edits, *operation);
    } else if (const auto* declarations = llvm::dyn_cast<clang::DeclStmt>(&statement)) {
        initialise(edits, *declarations);
    } else if (llvm::isa<clang::AsmStmt, clang::AtomicExpr>(statement)) {
        edits.addGap(statement.getBeginLoc(), llvm::isa<clang::AsmStmt>(statement)
                                                  ? "what assembly does is not instrumented"
                                                  : "the compiler's own atomics are not instrumented");
    }
}

} // namespace kernlathe

#include "core/language/Effort.h"

#include "core/language/Parse.h"
#include "core/language/Passes.h"
#include "core/model/Text.h"

#include <clang/Basic/SourceManager.h>
#include <llvm/Support/MathExtras.h>

namespace kernlathe {
namespace {

bool onlyReads(const clang::Stmt* statements, const clang::ValueDecl* variable)
{
    const Body body(statements);
    return llvm::all_of(body.statements(), [&](const clang::Stmt* each) {
        const auto* reference = llvm::dyn_cast<clang::DeclRefExpr>(each);
        return !reference || reference->getDecl() != variable || body.isOnlyRead(reference);
    });
}

const clang::Expr* firstValueOf(const clang::ForStmt& loop, const clang::ValueDecl* counter)
{
    if (const auto* declarations = llvm::dyn_cast_or_null<clang::DeclStmt>(loop.getInit()))
        return llvm::is_contained(declarations->decls(), counter) ? llvm::cast<clang::VarDecl>(counter)->getInit()
                                                                  : nullptr;
    const auto* assignment = llvm::dyn_cast_or_null<clang::BinaryOperator>(loop.getInit());
    return assignment && assignment->getOpcode() == clang::BO_Assign && namedBy(assignment->getLHS()) == counter
               ? assignment->getRHS()
               : nullptr;
}

/// Knows loops that count, or halve or double a counter, towards a bound.
uint64_t tripsOf(const clang::ForStmt& loop, const clang::ASTContext& context)
{
    const auto* test = llvm::dyn_cast_or_null<clang::BinaryOperator>(loop.getCond());
    const clang::ValueDecl* counter = test && test->isRelationalOp() ? namedBy(test->getLHS()) : nullptr;
    const clang::Expr* first = counter && counter->getType()->isIntegerType() ? firstValueOf(loop, counter) : nullptr;
    if (!first || !loop.getInc() || !onlyReads(loop.getBody(), counter))
        return Kernel::unknownRounds;

    __int128 step = 0;
    const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(loop.getInc());
    const auto* compound = llvm::dyn_cast<clang::CompoundAssignOperator>(loop.getInc());
    if (unary && unary->isIncrementDecrementOp() && namedBy(unary->getSubExpr()) == counter) {
        step = unary->isIncrementOp() ? 1 : -1;
    } else if (compound && namedBy(compound->getLHS()) == counter) {
        const __int128 least = std::max<__int128>(boundsOf(*compound->getRHS(), context).low, 0);
        const clang::BinaryOperatorKind kind = compound->getOpcode();
        if ((compound->isShiftAssignOp() && least > 0) ||
            ((kind == clang::BO_MulAssign || kind == clang::BO_DivAssign) && least > 1))
            return context.getTypeSize(counter->getType());
        step = (kind == clang::BO_AddAssign ? least : 0) - (kind == clang::BO_SubAssign ? least : 0);
    }
    const bool rises = test->getOpcode() == clang::BO_LT || test->getOpcode() == clang::BO_LE;
    if (step == 0 || (step > 0) != rises)
        return Kernel::unknownRounds;
    const Bounds from = boundsOf(*first, context);
    const Bounds to = boundsOf(*test->getRHS(), context);
    const bool isStrict = test->getOpcode() == clang::BO_LT || test->getOpcode() == clang::BO_GT;
    const __int128 span = (rises ? to.high - from.low : from.high - to.low) + (isStrict ? 0 : 1);
    const __int128 stride = rises ? step : -step;
    // A bound that only the counter's type gives is no bound.
    return span >= INT32_MAX ? Kernel::unknownRounds
                             : static_cast<uint64_t>(std::max<__int128>((span + stride - 1) / stride, 0));
}

class EffortReader {
public:
    struct Effort {
        uint64_t rounds = 0;
        clang::SourceLocation longestLoop;
        uint64_t privateBytes = 0;
    };

    explicit EffortReader(const clang::ASTContext& context) : m_context(context) {}

    Effort of(const clang::FunctionDecl& function)
    {
        if (const auto [known, isNew] = m_known.try_emplace(&function); !isNew)
            return known->second;
        const Body body(function.getBody());
        llvm::DenseMap<const clang::Stmt*, Effort> inside;
        for (const clang::Stmt* statement : body.statements()) {
            const Effort own = with(*statement, inside.lookup(statement));
            Effort& sum = inside[body.parentOf(statement)];
            if (own.rounds > sum.rounds)
                sum.longestLoop = own.longestLoop;
            sum.rounds = llvm::SaturatingAdd(sum.rounds, own.rounds);
            sum.privateBytes = std::min(sum.privateBytes + own.privateBytes, uint64_t{1} << 40);
        }
        return m_known[&function] = inside.lookup(nullptr);
    }

private:
    /// The effort of a statement, given that of all it contains.
    Effort with(const clang::Stmt& statement, Effort effort)
    {
        if (const std::optional<uint64_t> trips = tripsIn(statement)) {
            if (effort.rounds <= *trips)
                effort.longestLoop = statement.getBeginLoc();
            effort.rounds = llvm::SaturatingMultiplyAdd(*trips, effort.rounds, *trips);
        } else if (const auto* call = llvm::dyn_cast<clang::CallExpr>(&statement);
                   call && call->getDirectCallee() && call->getDirectCallee()->getDefinition()) {
            const Effort called = of(*call->getDirectCallee()->getDefinition());
            effort.longestLoop = called.rounds > effort.rounds ? called.longestLoop : effort.longestLoop;
            effort.rounds = llvm::SaturatingAdd(effort.rounds, called.rounds);
            effort.privateBytes += m_counted.insert(call->getDirectCallee()).second ? called.privateBytes : 0;
        } else if (const auto* declarations = llvm::dyn_cast<clang::DeclStmt>(&statement)) {
            for (const clang::Decl* each : declarations->decls()) {
                const auto* variable = llvm::dyn_cast<clang::VarDecl>(each);
                if (variable && variable->getType().getAddressSpace() == clang::LangAS::opencl_private)
                    effort.privateBytes += m_context.getTypeSize(variable->getType()) / 8;
            }
        }
        return effort;
    }

    std::optional<uint64_t> tripsIn(const clang::Stmt& statement) const
    {
        if (const auto* loop = llvm::dyn_cast<clang::ForStmt>(&statement))
            return tripsOf(*loop, m_context);
        if (const auto* loop = llvm::dyn_cast<clang::DoStmt>(&statement)) {
            return constantOf(*loop->getCond(), m_context) == 0 ? std::nullopt : std::optional(Kernel::unknownRounds);
        }
        const auto* jump = llvm::dyn_cast<clang::GotoStmt>(&statement);
        if (llvm::isa<clang::WhileStmt>(statement) ||
            (jump && m_context.getSourceManager().isBeforeInTranslationUnit(jump->getLabel()->getLocation(),
                                                                            jump->getGotoLoc())))
            return Kernel::unknownRounds;
        return std::nullopt;
    }

    const clang::ASTContext& m_context;
    std::map<const clang::FunctionDecl*, Effort> m_known;
    std::set<const clang::FunctionDecl*> m_counted; ///< Calls of one function share its variables.
};

void addTraits(const clang::FunctionDecl& function, const clang::ASTContext& context, Traits& traits)
{
    traits.hasPlainInline = traits.hasPlainInline || isPlainInline(function);
    const auto noteType = [&](clang::QualType type) {
        type = type->isPointerType() ? type->getPointeeType() : type;
        const auto* vector = type->getAs<clang::VectorType>();
        traits.usesDouble =
            traits.usesDouble ||
            (vector ? vector->getElementType() : type)->isSpecificBuiltinType(clang::BuiltinType::Double);
        traits.usesImages = traits.usesImages || type->isImageType();
    };
    for (const clang::ParmVarDecl* parameter : function.parameters()) {
        noteType(parameter->getType());
        traits.hasRiskyCopies = traits.hasRiskyCopies || isLooseRecord(parameter->getType(), context);
    }
    const Body body(function.getBody());
    for (const clang::Stmt* statement : body.statements()) {
        traits.shortCircuits += isShortCircuit(*statement) ? 1 : 0;
        traits.longDivisions += isCostlyDivision(*statement, context) ? 1 : 0;
        traits.hasRiskyCopies = traits.hasRiskyCopies || isRiskyCopy(*statement, body, context);
        // A literal without its f is a float where doubles are not enabled, and asks for no pragma.
        if (llvm::isa<clang::DeclRefExpr, clang::MemberExpr, clang::ExplicitCastExpr>(statement))
            noteType(llvm::cast<clang::Expr>(statement)->getType());
    }
}

} // namespace

void readEffort(const clang::ASTContext& context, Program& program)
{
    Traits& traits = program.traits.emplace();
    for (const clang::FunctionDecl* function : functionsOf(context)) {
        addTraits(*function, context, traits);
        if (Kernel* kernel = findNamed(program.kernels, function->getNameAsString())) {
            const EffortReader::Effort effort = EffortReader(context).of(*function);
            kernel->loopRounds = effort.rounds;
            kernel->longestLoop = placeOf(context.getSourceManager(), effort.longestLoop, program.code.lines);
            kernel->privateBytes = effort.privateBytes;
        }
    }
}

} // namespace kernlathe

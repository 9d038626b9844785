#include "core/language/parse/KernelMetrics.h"

#include "core/base/Text.h"
#include "core/language/parse/Loops.h"
#include "core/language/parse/Parse.h"
#include "core/language/rewrite/Passes.h"

#include <clang/Basic/SourceManager.h>
#include <llvm/Support/MathExtras.h>

namespace kernlathe {
namespace {

class EffortReader {
public:
    struct KernelMetrics {
        uint64_t rounds = 0;
        clang::SourceLocation longestLoop;
        uint64_t privateBytes = 0;
    };

    explicit EffortReader(const clang::ASTContext& context) : m_context(context) {}

    KernelMetrics of(const clang::FunctionDecl& function)
    {
        if (const auto [known, isNew] = m_known.try_emplace(&function); !isNew)
            return known->second;
        const Body body(function.getBody());
        llvm::DenseMap<const clang::Stmt*, KernelMetrics> inside;
        for (const clang::Stmt* statement : body.statements()) {
            const KernelMetrics own = with(*statement, body, inside.lookup(statement));
            KernelMetrics& sum = inside[body.parentOf(statement)];
            if (own.rounds > sum.rounds)
                sum.longestLoop = own.longestLoop;
            sum.rounds = llvm::SaturatingAdd(sum.rounds, own.rounds);
            sum.privateBytes = std::min(sum.privateBytes + own.privateBytes, uint64_t{1} << 40);
        }
        return m_known[&function] = inside.lookup(nullptr);
    }

private:
    /// The effort of a statement, given that of all it contains.
    KernelMetrics with(const clang::Stmt& statement, const Body& body, KernelMetrics effort)
    {
        if (const std::optional<uint64_t> trips = tripsIn(statement, body)) {
            if (effort.rounds <= *trips)
                effort.longestLoop = statement.getBeginLoc();
            effort.rounds = llvm::SaturatingMultiplyAdd(*trips, effort.rounds, *trips);
        } else if (const auto* call = llvm::dyn_cast<clang::CallExpr>(&statement);
                   call && call->getDirectCallee() && call->getDirectCallee()->getDefinition()) {
            const KernelMetrics called = of(*call->getDirectCallee()->getDefinition());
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

    std::optional<uint64_t> tripsIn(const clang::Stmt& statement, const Body& body) const
    {
        if (const auto* loop = llvm::dyn_cast<clang::DoStmt>(&statement);
            loop && constantOf(*loop->getCond(), m_context) == 0)
            return std::nullopt;
        if (llvm::isa<clang::ForStmt, clang::WhileStmt, clang::DoStmt>(statement))
            return mostTripsOf(statement, body, m_context).value_or(Kernel::unknownRounds);
        const auto* jump = llvm::dyn_cast<clang::GotoStmt>(&statement);
        if (jump &&
            m_context.getSourceManager().isBeforeInTranslationUnit(jump->getLabel()->getLocation(), jump->getGotoLoc()))
            return Kernel::unknownRounds;
        return std::nullopt;
    }

    const clang::ASTContext& m_context;
    std::map<const clang::FunctionDecl*, KernelMetrics> m_known;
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

void readKernelMetrics(const clang::ASTContext& context, Program& program)
{
    Traits& traits = program.traits.emplace();
    for (const clang::FunctionDecl* function : functionsOf(context)) {
        addTraits(*function, context, traits);
        if (Kernel* kernel = findNamed(program.kernels, function->getNameAsString())) {
            const EffortReader::KernelMetrics effort = EffortReader(context).of(*function);
            kernel->loopRounds = effort.rounds;
            kernel->longestLoop = placeOf(context.getSourceManager(), effort.longestLoop, program.code.lines);
            kernel->privateBytes = effort.privateBytes;
        }
    }
}

} // namespace kernlathe

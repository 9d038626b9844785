#include "core/language/parse/KernelMetrics.h"

#include "core/base/Text.h"
#include "core/language/parse/Loops.h"
#include "core/language/parse/Parse.h"
#include "core/language/parse/Syntax.h"

#include <clang/Basic/SourceManager.h>
#include <llvm/Support/MathExtras.h>

#include <set>

namespace kernlathe {
namespace {

struct KernelMetrics {
    uint64_t rounds = 0;
    clang::SourceLocation longestLoop;
    uint64_t privateBytes = 0;
};

class MetricsReader {
public:
    explicit MetricsReader(const clang::ASTContext& context) : m_context(context) {}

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
    /// The metrics of a statement, given those of all it contains.
    KernelMetrics with(const clang::Stmt& statement, const Body& body, KernelMetrics metrics)
    {
        if (const std::optional<uint64_t> trips = tripsIn(statement, body)) {
            if (metrics.rounds <= *trips)
                metrics.longestLoop = statement.getBeginLoc();
            metrics.rounds = llvm::SaturatingMultiplyAdd(*trips, metrics.rounds, *trips);
        } else if (const auto* call = llvm::dyn_cast<clang::CallExpr>(&statement);
                   call && call->getDirectCallee() && call->getDirectCallee()->getDefinition()) {
            const KernelMetrics called = of(*call->getDirectCallee()->getDefinition());
            metrics.longestLoop = called.rounds > metrics.rounds ? called.longestLoop : metrics.longestLoop;
            metrics.rounds = llvm::SaturatingAdd(metrics.rounds, called.rounds);
            metrics.privateBytes += m_counted.insert(call->getDirectCallee()).second ? called.privateBytes : 0;
        } else if (const auto* declarations = llvm::dyn_cast<clang::DeclStmt>(&statement)) {
            for (const clang::Decl* each : declarations->decls()) {
                const auto* variable = llvm::dyn_cast<clang::VarDecl>(each);
                if (variable && variable->getType().getAddressSpace() == clang::LangAS::opencl_private)
                    metrics.privateBytes += m_context.getTypeSize(variable->getType()) / 8;
            }
        }
        return metrics;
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

} // namespace

void readKernelMetrics(const clang::ASTContext& context, Program& program)
{
    for (const clang::FunctionDecl* function : functionsOf(context)) {
        if (Kernel* kernel = findNamed(program.kernels, function->getNameAsString())) {
            const KernelMetrics metrics = MetricsReader(context).of(*function);
            kernel->loopRounds = metrics.rounds;
            kernel->longestLoop = placeOf(context.getSourceManager(), metrics.longestLoop, program.code.lines);
            kernel->privateBytes = metrics.privateBytes;
        }
    }
}

} // namespace kernlathe

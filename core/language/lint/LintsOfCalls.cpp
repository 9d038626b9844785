// Calls that Clang accepts and no device can run. Drivers crash on them, at the build or at the launch.

#include "core/base/Text.h"
#include "core/language/lint/Lints.h"

#include <clang/Basic/SourceManager.h>
#include <fmt/core.h>

#include <map>

namespace kernlathe {
namespace {

/// Sources declare the built-ins of a vendor or an extension themselves where the driver's header leaves them out.
bool mayBeTheDrivers(const clang::FunctionDecl& function, const clang::ASTContext& context)
{
    const std::string name = function.getNameAsString();
    const clang::FunctionDecl* first = function.getFirstDecl();
    const clang::SourceManager& files = context.getSourceManager();
    if (first->isImplicit() || !files.isWrittenInMainFile(files.getExpansionLoc(first->getLocation())) ||
        function.hasAttr<clang::OverloadableAttr>() || function.hasAttr<clang::AsmLabelAttr>() ||
        function.hasAttr<clang::AliasAttr>())
        return true;
    return name == "printf" ||
           llvm::any_of(split("_ amd_ arm_ img_ intel_ nv_ pocl_ qcom_ viv_ atom_ atomic_ sub_group_ work_group_ "
                              "get_sub_group_ get_max_sub_group_ get_num_sub_groups"),
                        [&](std::string_view start) { return name.starts_with(start); });
}

/// Whether a constant condition keeps the statement from being compiled.
bool isSwitchedOff(const clang::Stmt* statement, const Body& body, const clang::ASTContext& context)
{
    for (const clang::Stmt* parent = body.parentOf(statement); parent;
         statement = parent, parent = body.parentOf(parent)) {
        const auto skips = [&](const clang::Expr* condition, const clang::Stmt* whenTrue) {
            const std::optional<__int128> value =
                statement == condition ? std::nullopt : constantOf(*condition, context);
            return value && (*value != 0) != (statement == whenTrue);
        };
        const auto* branch = llvm::dyn_cast<clang::IfStmt>(parent);
        const auto* choice = llvm::dyn_cast<clang::ConditionalOperator>(parent);
        if ((branch && skips(branch->getCond(), branch->getThen())) ||
            (choice && skips(choice->getCond(), choice->getTrueExpr())))
            return true;
    }
    return false;
}

class CallWalker {
public:
    explicit CallWalker(Linter& linter) : m_linter(linter) {}

    void walkFrom(const clang::FunctionDecl& kernel)
    {
        enter(kernel);
        while (!m_chain.empty()) {
            Frame& frame = m_chain.back();
            if (frame.calls.empty()) {
                m_isOpen[frame.function] = false;
                m_chain.pop_back();
                continue;
            }
            const clang::CallExpr* call = frame.calls.back();
            frame.calls.pop_back();
            follow(*call);
        }
    }

private:
    struct Frame {
        const clang::FunctionDecl* function = nullptr;
        std::vector<const clang::CallExpr*> calls; ///< Those still to follow, the first last.
    };

    void enter(const clang::FunctionDecl& function)
    {
        if (!m_isOpen.try_emplace(&function, true).second)
            return;
        Frame& frame = m_chain.emplace_back(Frame{&function});
        const Body body(function.getBody());
        for (const clang::Stmt* statement : llvm::reverse(body.statements())) {
            const auto* call = llvm::dyn_cast<clang::CallExpr>(statement);
            const clang::FunctionDecl* callee = call ? call->getDirectCallee() : nullptr;
            if (callee && (callee->hasBody() || !mayBeTheDrivers(*callee, m_linter.context)) &&
                !isSwitchedOff(call, body, m_linter.context))
                frame.calls.push_back(call);
        }
    }

    void follow(const clang::CallExpr& call)
    {
        const std::string name = call.getDirectCallee()->getNameAsString();
        const clang::FunctionDecl* callee = call.getDirectCallee()->getDefinition();
        if (!callee) {
            m_linter.forbid(call.getBeginLoc(), "undefined-function",
                            fmt::format("'{}' is declared, but none of the sources defines it. Add its definition, or "
                                        "the file that has it.",
                                        name));
        } else if (const auto known = m_isOpen.find(callee); known != m_isOpen.end() && known->second) {
            const std::string caller = m_chain.back().function->getNameAsString();
            m_linter.forbid(call.getBeginLoc(), "recursion",
                            fmt::format("'{}' calls itself{}, and OpenCL C has no recursion. Write it as a loop.", name,
                                        m_chain.back().function == callee ? "" : " through '" + caller + "'"));
        } else {
            enter(*callee);
        }
    }

    Linter& m_linter;
    std::vector<Frame> m_chain;
    std::map<const clang::FunctionDecl*, bool> m_isOpen; ///< Of each that was entered: whether it is in the chain.
};

} // namespace

void lintCalls(Linter& linter)
{
    CallWalker walker(linter);
    for (const clang::FunctionDecl* function : functionsOf(linter.context)) {
        if (function->hasAttr<clang::OpenCLKernelAttr>())
            walker.walkFrom(*function);
    }
}

} // namespace kernlathe

#include "core/base/Text.h"
#include "core/language/rewrite/Passes.h"

#include <fmt/core.h>

namespace kernlathe {
namespace {

std::string bufferNameOf(const clang::ParmVarDecl& parameter)
{
    return fmt::format("kernlathe_struct{}", parameter.getFunctionScopeIndex());
}

std::string bufferParameterOf(const clang::ParmVarDecl& parameter)
{
    return fmt::format("__global const {}* {}", nameAtFileScope(parameter.getType()), bufferNameOf(parameter));
}

class KernelRewriter {
public:
    /// `references` are the places in the program that name the kernel.
    KernelRewriter(Pass& pass, const clang::FunctionDecl& kernel, std::vector<clang::SourceLocation> references)
        : m_pass(pass), m_edits(pass.edits), m_kernel(kernel), m_references(std::move(references))
    {
        for (const clang::ParmVarDecl* parameter : kernel.parameters()) {
            if (parameter->getType()->isRecordType())
                m_structs.push_back(parameter->getFunctionScopeIndex());
        }
    }

    void rewrite()
    {
        if (m_structs.empty())
            return;
        if (const std::string_view why = obstacle(); !why.empty()) {
            m_pass.hints.emplace_back(
                m_kernel.getLocation(),
                fmt::format("'{}' still takes its structs by value, because {}", m_kernel.getName().str(), why));
            return;
        }
        if (m_references.empty())
            changeInPlace();
        else
            addEntrance();
        m_pass.code.structsInBuffers[m_kernel.getName().str()] = m_structs;
    }

private:
    const clang::ParmVarDecl& parameterAt(uint64_t index) const
    {
        return *m_kernel.getParamDecl(static_cast<unsigned>(index));
    }

    std::string_view obstacle() const
    {
        if (llvm::any_of(m_structs, [&](uint64_t i) { return nameAtFileScope(parameterAt(i).getType()).empty(); }))
            return "the type of one has no name at file scope";
        bool isEditable = m_edits.canWrap(m_kernel.getBody()->getBeginLoc()) && m_edits.canWrap(m_kernel.getEndLoc()) &&
                          llvm::all_of(m_references, [&](clang::SourceLocation at) { return m_edits.canReplace(at); });
        for (const clang::FunctionDecl* declaration : m_kernel.redecls()) {
            isEditable = isEditable && m_edits.canReplace(declaration->getLocation());
            for (const clang::ParmVarDecl* parameter : declaration->parameters())
                isEditable = isEditable && m_edits.canReplace(parameter->getSourceRange());
        }
        return isEditable ? "" : "it is in a macro that cannot be written out";
    }

    /// The struct becomes a variable of the kernel, which may be changed and pointed to as before.
    void changeInPlace()
    {
        std::string copies;
        for (const uint64_t index : m_structs) {
            const clang::ParmVarDecl& parameter = parameterAt(index);
            for (const clang::FunctionDecl* declaration : m_kernel.redecls())
                m_edits.replace(declaration->getParamDecl(static_cast<unsigned>(index))->getSourceRange(),
                                bufferParameterOf(parameter));
            if (parameter.getIdentifier())
                copies += fmt::format(" {} {} = *{};", nameAtFileScope(parameter.getType()), parameter.getName().str(),
                                      bufferNameOf(parameter));
            readFromBuffer(parameter);
        }
        m_edits.wrap(m_kernel.getBody()->getBeginLoc(), "", copies);
    }

    /// A private copy is dear if the struct is large, and misread by rusticl if it is packed. Where the kernel only
    /// reads the struct, the copy is left with nothing to do.
    void readFromBuffer(const clang::ParmVarDecl& parameter)
    {
        constexpr uint64_t largeBits = 256 * 8;
        if (!isLooseRecord(parameter.getType(), m_pass.context) &&
            m_pass.context.getTypeSize(parameter.getType()) < largeBits)
            return;
        const Body body(m_kernel.getBody());
        std::vector<clang::SourceLocation> reads;
        for (const clang::Stmt* statement : body.statements()) {
            const auto* reference = llvm::dyn_cast<clang::DeclRefExpr>(statement);
            if (!reference || reference->getDecl() != &parameter)
                continue;
            if (!body.isOnlyRead(reference))
                return;
            reads.push_back(reference->getLocation());
        }
        for (const clang::SourceLocation at : reads) {
            if (m_edits.canReplace(at))
                m_edits.replace(at, fmt::format("(*{})", bufferNameOf(parameter)));
        }
    }

    /// Its callers go on passing structs by value, under another name. A new kernel takes the old name.
    void addEntrance()
    {
        const std::string name = m_kernel.getName().str();
        std::vector<std::string> parameters;
        std::vector<std::string> arguments;
        for (const clang::ParmVarDecl* parameter : m_kernel.parameters()) {
            const bool isStruct = parameter->getType()->isRecordType();
            parameters.push_back(isStruct ? bufferParameterOf(*parameter)
                                          : m_edits.textOf(parameter->getSourceRange()));
            arguments.push_back(isStruct ? "*" + bufferNameOf(*parameter) : parameter->getName().str());
        }
        std::string attribute;
        if (const auto* group = m_kernel.getAttr<clang::ReqdWorkGroupSizeAttr>())
            attribute = fmt::format("__attribute__((reqd_work_group_size({}, {}, {}))) ", group->getXDim(),
                                    group->getYDim(), group->getZDim());
        const std::string inner = "kernlathe_called_" + name;
        for (const clang::FunctionDecl* declaration : m_kernel.redecls())
            m_edits.replace(declaration->getLocation(), inner);
        for (const clang::SourceLocation at : m_references)
            m_edits.replace(at, inner);
        m_edits.wrap(m_kernel.getEndLoc(), "",
                     fmt::format("\n__kernel {}void {}({}) {{ {}({}); }}", attribute, name, joined(parameters), inner,
                                 joined(arguments)));
    }

    Pass& m_pass;
    TokenEdits& m_edits;
    const clang::FunctionDecl& m_kernel;
    std::vector<clang::SourceLocation> m_references;
    std::vector<uint64_t> m_structs;
};

void passStructsInBuffers(Pass& pass)
{
    const std::vector<const clang::FunctionDecl*> functions = functionsOf(pass.context);
    std::map<const clang::Decl*, std::vector<clang::SourceLocation>> references;
    for (const clang::FunctionDecl* function : functions) {
        const Body body(function->getBody());
        for (const clang::Stmt* statement : body.statements()) {
            const auto* reference = llvm::dyn_cast<clang::DeclRefExpr>(statement);
            if (reference && reference->getDecl()->hasAttr<clang::OpenCLKernelAttr>())
                references[reference->getDecl()->getCanonicalDecl()].push_back(reference->getLocation());
        }
    }
    for (const clang::FunctionDecl* function : functions) {
        if (function->hasAttr<clang::OpenCLKernelAttr>())
            KernelRewriter(pass, *function, references[function->getCanonicalDecl()]).rewrite();
    }
}

} // namespace

SourceRewrite rewriteForStructByBuffer()
{
    return {.apply = passStructsInBuffers};
}

} // namespace kernlathe

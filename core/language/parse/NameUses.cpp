#include "core/language/parse/NameUses.h"

#include "core/base/Text.h"
#include "core/language/parse/Parse.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/RecursiveASTVisitor.h>
#include <clang/Basic/Version.h>
#include <clang/Lex/Preprocessor.h>

namespace kernlathe {
namespace {

/// Where the name's own letters are, which may be in a macro's definition.
Place spelledAt(const clang::SourceManager& files, clang::SourceLocation location, const Program& program)
{
    return placeOf(files, files.getSpellingLoc(location), program.code.lines);
}

class MacroWatcher final : public clang::PPCallbacks {
public:
    MacroWatcher(const clang::SourceManager& files, Program& program) : m_files(files), m_program(program) {}

    void MacroDefined(const clang::Token& name, const clang::MacroDirective* /*directive*/) override
    {
        if (m_files.isWrittenInMainFile(name.getLocation()) &&
            m_indices.emplace(name.getIdentifierInfo(), m_program.names.size()).second)
            m_program.names.push_back({name.getIdentifierInfo()->getName().str(), NameUses::Kind::Macro, 0, "",
                                       std::move(m_early[name.getIdentifierInfo()])});
        use(name);
    }

    void MacroUndefined(const clang::Token& name, const clang::MacroDefinition& /*definition*/,
                        const clang::MacroDirective* /*directive*/) override
    {
        use(name);
    }

    void MacroExpands(const clang::Token& name, const clang::MacroDefinition& /*definition*/,
                      clang::SourceRange /*range*/, const clang::MacroArgs* /*arguments*/) override
    {
        use(name);
    }

    void Defined(const clang::Token& name, const clang::MacroDefinition& /*definition*/,
                 clang::SourceRange /*range*/) override
    {
        use(name);
    }

    void Ifdef(clang::SourceLocation /*location*/, const clang::Token& name,
               const clang::MacroDefinition& /*definition*/) override
    {
        use(name);
    }

    void Ifndef(clang::SourceLocation /*location*/, const clang::Token& name,
                const clang::MacroDefinition& /*definition*/) override
    {
        use(name);
    }

    void SourceRangeSkipped(clang::SourceRange range, clang::SourceLocation /*endif*/) override
    {
        if (!m_files.isWrittenInMainFile(range.getBegin()))
            return;
        const auto lineOf = [&](clang::SourceLocation location) {
            return static_cast<int>(m_files.getSpellingLineNumber(location));
        };
        // The range ends in or just after the directive that ends the branch. Both directives are active.
        const int last = lineOf(range.getEnd().getLocWithOffset(-1));
        const std::string file = m_program.code.lines.placeOf(lineOf(range.getBegin()), 1).file;
        for (int line = lineOf(range.getBegin()) + 1; line < last; ++line) {
            // A file that is included here may be active elsewhere.
            if (const Place place = m_program.code.lines.placeOf(line, 1); place.file == file)
                m_program.inactive.push_back(place);
        }
    }

private:
    void use(const clang::Token& name)
    {
        const auto found = m_indices.find(name.getIdentifierInfo());
        if (found != m_indices.end())
            m_program.names[found->second].places.push_back(spelledAt(m_files, name.getLocation(), m_program));
        else if (m_files.isWrittenInMainFile(name.getLocation()))
            m_early[name.getIdentifierInfo()].push_back(spelledAt(m_files, name.getLocation(), m_program));
    }

    const clang::SourceManager& m_files;
    Program& m_program;
    std::map<const clang::IdentifierInfo*, size_t> m_indices;           ///< Into the program's names.
    std::map<const clang::IdentifierInfo*, std::vector<Place>> m_early; ///< Tests that come before any definition.
};

NameUses describedUses(const clang::NamedDecl& declaration)
{
    using Kind = NameUses::Kind;
    NameUses uses{declaration.getNameAsString()};
    const auto* function = llvm::dyn_cast_or_null<clang::FunctionDecl>(declaration.getParentFunctionOrMethod());
    if (function)
        uses.scope = function->getLocation().getRawEncoding();
    if (const auto* field = llvm::dyn_cast<clang::FieldDecl>(&declaration)) {
        std::vector<std::string> fields;
        for (const clang::FieldDecl* each : field->getParent()->fields())
            fields.push_back(each->getNameAsString());
        uses = {uses.name, Kind::Field, field->getParent()->getLocation().getRawEncoding(), joined(fields, ",")};
    } else if (declaration.hasAttr<clang::OpenCLKernelAttr>()) {
        uses.kind = Kind::Kernel;
    } else if (llvm::isa<clang::TypeDecl>(declaration)) {
        uses.kind = Kind::Type;
    } else if (function && llvm::isa<clang::ParmVarDecl>(declaration) && function->hasAttr<clang::OpenCLKernelAttr>() &&
               function->doesThisDeclarationHaveABody()) {
        uses.kind = Kind::KernelParameter;
        uses.owner = function->getNameAsString();
    }
    return uses;
}

// NOLINTBEGIN(readability-identifier-naming): Clang finds the visitor's functions by these names.
class UseReader : public clang::RecursiveASTVisitor<UseReader> {
public:
    UseReader(const clang::SourceManager& files, Program& program) : m_files(files), m_program(program) {}

    bool VisitNamedDecl(const clang::NamedDecl* declaration) { return use(declaration, declaration->getLocation()); }
    bool VisitDeclRefExpr(const clang::DeclRefExpr* name) { return use(name->getDecl(), name->getLocation()); }
    bool VisitMemberExpr(const clang::MemberExpr* member)
    {
        return use(member->getMemberDecl(), member->getMemberLoc());
    }
    bool VisitTypedefTypeLoc(clang::TypedefTypeLoc type) { return use(type.getTypedefNameDecl(), type.getNameLoc()); }
    bool VisitTagTypeLoc(clang::TagTypeLoc type) { return use(type.getDecl(), type.getNameLoc()); }

    bool VisitDesignatedInitExpr(const clang::DesignatedInitExpr* initialiser)
    {
        for (const clang::DesignatedInitExpr::Designator& each : initialiser->designators()) {
            if (!each.isFieldDesignator())
                continue;
#if CLANG_VERSION_MAJOR >= 17
            use(each.getFieldDecl(), each.getFieldLoc());
#else
            use(each.getField(), each.getFieldLoc());
#endif
        }
        return true;
    }

    bool VisitOffsetOfExpr(const clang::OffsetOfExpr* offset)
    {
        for (unsigned i = 0; i < offset->getNumComponents(); ++i) {
            if (const clang::OffsetOfNode& part = offset->getComponent(i); part.getKind() == clang::OffsetOfNode::Field)
                use(part.getField(), part.getEndLoc());
        }
        return true;
    }

private:
    bool use(const clang::NamedDecl* declaration, clang::SourceLocation location)
    {
        if (!declaration || !declaration->getIdentifier() || declaration->isImplicit() ||
            !m_files.isWrittenInMainFile(m_files.getExpansionLoc(declaration->getLocation())))
            return true;
        const auto [entry, isNew] = m_indices.emplace(declaration->getCanonicalDecl(), m_program.names.size());
        if (isNew)
            m_program.names.push_back(describedUses(*declaration));
        m_program.names[entry->second].places.push_back(spelledAt(m_files, location, m_program));
        return true;
    }

    const clang::SourceManager& m_files;
    Program& m_program;
    std::map<const clang::Decl*, size_t> m_indices; ///< Into the program's names.
};
// NOLINTEND(readability-identifier-naming)

} // namespace

void watchMacrosAndBranches(clang::Preprocessor& preprocessor, Program& program)
{
    preprocessor.addPPCallbacks(std::make_unique<MacroWatcher>(preprocessor.getSourceManager(), program));
}

void readNameUses(clang::ASTContext& context, Program& program)
{
    UseReader(context.getSourceManager(), program).TraverseAST(context);
}

} // namespace kernlathe

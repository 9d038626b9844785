#include "core/language/instrument/FunctionEdits.h"

#include "core/base/Refuse.h"
#include "core/language/parse/Parse.h"
#include "core/language/parse/Signatures.h"

#include <bit>

namespace kernlathe {

FunctionEdits::FunctionEdits(ProgramEdits& shared, const clang::FunctionDecl& definition)
    : all(shared), context(shared.context), function(definition), body(definition.getBody())
{
    for (uint32_t position = 0; const clang::Stmt* statement : body.statements()) {
        auto& range = m_ranges.try_emplace(statement, position, 0).first->second;
        range.second = position++;
        m_ranges.try_emplace(body.parentOf(statement), uint32_t{range.first}, 0);
        if (const auto* declarations = llvm::dyn_cast<clang::DeclStmt>(statement)) {
            for (const clang::Decl* each : declarations->decls())
                m_declarations[each] = statement;
        }
    }
}

Place FunctionEdits::placeOf(clang::SourceLocation location) const
{
    return kernlathe::placeOf(context.getSourceManager(), location, all.program.code.lines);
}

void FunctionEdits::addGap(clang::SourceLocation location, const std::string& what)
{
    merge(all.program.gaps, {{placeOf(location), Severity::Warning, what + "."}});
}

bool FunctionEdits::canEdit(const clang::Stmt& expression)
{
    const bool can = all.tokens.canWrap(expression.getSourceRange());
    if (!can)
        addGap(expression.getBeginLoc(), "a macro is not instrumented, since it cannot be written out");
    return can;
}

void FunctionEdits::wrap(const clang::Stmt& expression, std::string open, std::string close)
{
    all.tokens.wrap(expression.getSourceRange(), std::move(open), std::move(close));
}

void FunctionEdits::addAfter(const clang::Expr& expression, const std::string& action, const std::string& again)
{
    const clang::QualType type = writtenTypeOf(expression, context);
    if (type->isPointerType()) {
        const std::string pointer = fmt::format("__{} void*", spaceNameOf(type->getPointeeType()));
        const std::string held = temporary(pointer);
        const std::string own = spell(type);
        wrap(expression, fmt::format("({} = ({})(", held, pointer),
             fmt::format("), {}, ({}){})", action, own.empty() ? pointer : own, held));
    } else if (isNumeric(type)) {
        const std::string held = temporary(spell(type.getCanonicalType()));
        wrap(expression, fmt::format("({} = (", held), fmt::format("), {}, {})", action, held));
    } else {
        const bool isUsed =
            llvm::isa_and_nonnull<clang::Expr, clang::ReturnStmt, clang::DeclStmt>(body.parentOf(&expression));
        wrap(expression, "(", fmt::format(", {}{})", action, isUsed && !again.empty() ? ", " + again : ""));
    }
}

std::string FunctionEdits::temporary(const std::string& type, const std::string& first)
{
    std::string name = fmt::format("kli_t{}", m_count++);
    m_temporaries += fmt::format(" {} {}{};", type, name, first.empty() ? "" : " = " + first);
    return name;
}

size_t FunctionEdits::addSite(Site site, clang::SourceLocation location)
{
    site.place = placeOf(location);
    site.function = function.getNameAsString();
    all.program.sites.push_back(std::move(site));
    return all.program.sites.size() - 1;
}

size_t FunctionEdits::typeIndexOf(clang::QualType type)
{
    const auto [known, isNew] = all.types.try_emplace(type.getTypePtr(), all.program.types.size());
    if (isNew)
        all.program.types.push_back(typeOf(type, context));
    return known->second;
}

int FunctionEdits::lastLineOfScope(const clang::VarDecl& variable) const
{
    const auto declaration = m_declarations.find(&variable);
    const clang::Stmt* scope = declaration == m_declarations.end() ? nullptr : body.parentOf(declaration->second);
    return placeOf(scope ? scope->getEndLoc() : function.getEndLoc()).line;
}

size_t FunctionEdits::idOf(const clang::VarDecl& variable)
{
    std::vector<Variable>& variables = all.program.variables;
    const auto [known, isNew] = all.variables.try_emplace(&variable, variables.size());
    if (!isNew)
        return known->second;
    if (variables.size() == record::firstDataId)
        refuse({}, "the program has more than {} variables, which is the limit for instrumenting.", variables.size());
    const bool isPointer = variable.getType()->isPointerType();
    const clang::QualType type = isPointer ? variable.getType()->getPointeeType() : variable.getType();
    variables.push_back({variable.getNameAsString(), typeIndexOf(type), isPointer, addressSpaceOf(type),
                         placeOf(variable.getLocation()),
                         variable.isLocalVarDeclOrParm() ? function.getNameAsString() : "", lastLineOfScope(variable)});
    return known->second;
}

std::string FunctionEdits::sinkFor(const std::string& space, bool isWritten, uint64_t size)
{
    // A device may lay a struct out with more padding than Clang does.
    const uint64_t room = std::bit_ceil(size <= 128 && std::has_single_bit(size) ? size : 2 * size);
    if (space == "private") {
        m_privateSinkBytes = std::max(m_privateSinkBytes, room);
        return "kli_private";
    }
    all.program.sinkBytes = std::max(all.program.sinkBytes, room);
    if (space == "constant") {
        all.readsConstants = true;
        return "(__constant void*)kli_zeros";
    }
    if (space == "local") {
        all.program.usesLocalSink = true;
        return isWritten ? "kli_local + KLI_SINK_BYTES / 128" : "kli_local";
    }
    return isWritten ? "kli_record + KLI_SCRAP" : "kli_record + KLI_ZEROS";
}

std::string FunctionEdits::declarations() const
{
    if (m_privateSinkBytes == 0)
        return m_temporaries;
    return fmt::format("{} uchar kli_private[{}] __attribute__((aligned({})));", m_temporaries, m_privateSinkBytes,
                       std::min<uint64_t>(m_privateSinkBytes, 128));
}

} // namespace kernlathe

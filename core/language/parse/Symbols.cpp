#include "core/language/parse/Symbols.h"

#include "core/base/Text.h"
#include "core/language/parse/Parse.h"
#include "core/language/parse/Syntax.h"

#include <fmt/core.h>

namespace kernlathe {
namespace {

std::string plainSpelling(clang::QualType type, const std::string& name)
{
    std::string text;
    llvm::raw_string_ostream stream(text);
    clang::PrintingPolicy policy{clang::LangOptions()};
    policy.AnonymousTagLocations = false;
    type.print(stream, policy, name);
    std::vector<std::string> words;
    for (std::string_view word : split(text)) {
        const bool isPointer = word.ends_with("*__private");
        word = isPointer ? word.substr(0, word.rfind('*') + 1) : word;
        if (word != "__private")
            words.emplace_back(word.substr(word.starts_with("__") ? 2 : 0));
    }
    return joined(words, " ");
}

class SymbolReader {
public:
    SymbolReader(const clang::ASTContext& context, Program& program) : m_context(context), m_program(program) {}

    void read(const clang::DeclContext& scope, const Symbol& around)
    {
        for (const clang::Decl* each : scope.decls()) {
            const auto* declaration = llvm::dyn_cast<clang::NamedDecl>(each);
            if (!declaration || declaration->isImplicit() || placeAt(each->getLocation()).file.empty())
                continue;
            Symbol symbol = around;
            symbol.name = declaration->getNameAsString();
            symbol.place = placeAt(each->getLocation());
            if (const auto* function = llvm::dyn_cast<clang::FunctionDecl>(each))
                readFunction(*function, symbol);
            else if (const auto* tag = llvm::dyn_cast<clang::TagDecl>(each))
                readTag(*tag, symbol, around);
            else if (const auto* value = llvm::dyn_cast<clang::ValueDecl>(each))
                add(symbol, Symbol::Kind::Variable, value->getType(), plainSpelling(value->getType(), symbol.name));
            else if (const auto* alias = llvm::dyn_cast<clang::TypedefNameDecl>(each))
                add(symbol, Symbol::Kind::Type, alias->getUnderlyingType(), "typedef " + symbol.name);
        }
    }

private:
    Place placeAt(clang::SourceLocation location) const
    {
        return placeOf(m_context.getSourceManager(), location, m_program.code.lines);
    }

    std::string idOf(const clang::RecordDecl& record) const
    {
        return std::to_string(record.getCanonicalDecl()->getLocation().getRawEncoding());
    }

    void add(Symbol symbol, Symbol::Kind kind, clang::QualType type, std::string detail)
    {
        while (type->isPointerType() || type->isArrayType())
            type = clang::QualType(type->getPointeeOrArrayElementType(), 0);
        if (const clang::RecordDecl* record = type->getAsRecordDecl())
            symbol.record = idOf(*record);
        if (const auto* vector = type->getAs<clang::VectorType>())
            symbol.lanes = static_cast<int>(vector->getNumElements());
        symbol.kind = kind;
        symbol.detail = std::move(detail);
        if (!symbol.name.empty())
            m_program.symbols.push_back(std::move(symbol));
    }

    void readFunction(const clang::FunctionDecl& function, const Symbol& symbol)
    {
        if (function.getDefinition() && function.getDefinition() != &function)
            return;
        std::vector<std::string> parameters;
        for (const clang::ParmVarDecl* parameter : function.parameters())
            parameters.push_back(plainSpelling(parameter->getType(), parameter->getNameAsString()));
        add(symbol, Symbol::Kind::Function, function.getReturnType(),
            fmt::format("{} {}({})", plainSpelling(function.getReturnType(), ""), symbol.name, joined(parameters)));
        if (function.doesThisDeclarationHaveABody())
            read(function, {.lastLine = std::max(placeAt(function.getEndLoc()).line, symbol.place.line)});
    }

    void readTag(const clang::TagDecl& tag, const Symbol& symbol, Symbol around)
    {
        if (!tag.isThisDeclarationADefinition())
            return;
        Symbol type = symbol;
        type.owner.clear();
        add(type, Symbol::Kind::Type, m_context.getTagDeclType(&tag), tag.getKindName().str() + " " + symbol.name);
        const auto* record = llvm::dyn_cast<clang::RecordDecl>(&tag);
        if (!record || !record->isAnonymousStructOrUnion())
            around.owner = record ? idOf(*record) : "";
        read(tag, around);
    }

    const clang::ASTContext& m_context;
    Program& m_program;
};

} // namespace

void readSymbols(const clang::ASTContext& context, Program& program)
{
    SymbolReader(context, program).read(*context.getTranslationUnitDecl(), {});
}

} // namespace kernlathe

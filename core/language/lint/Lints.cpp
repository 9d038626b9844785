#include "core/language/lint/Lints.h"

#include "core/base/Text.h"
#include "core/language/parse/Parse.h"
#include "core/language/rewrite/Passes.h"

#include <clang/AST/Attr.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>
#include <fmt/core.h>

namespace kernlathe {
namespace {

/// The words that follow that marker on the line.
std::vector<std::string_view> idsAfter(std::string_view line, std::string_view marker)
{
    const size_t at = line.find(marker);
    return at == npos ? std::vector<std::string_view>() : split(line.substr(at + marker.size()), " ,\t*/");
}

bool isScalar(clang::QualType type, clang::BuiltinType::Kind kind)
{
    return type->isSpecificBuiltinType(kind);
}

/// Collects the literals of arithmetic that is only done in double because of them. Returns false if anything else in
/// it is a double.
bool isDoubleByLiterals(const clang::Expr* expression, std::vector<const clang::FloatingLiteral*>& literals,
                        bool& hasFloat, int depth = 0)
{
    constexpr int deepest = 200;
    expression = expression->IgnoreParens();
    const auto inside = [&](const clang::Expr* part) {
        return depth < deepest && isDoubleByLiterals(part, literals, hasFloat, depth + 1);
    };
    if (const auto* literal = llvm::dyn_cast<clang::FloatingLiteral>(expression)) {
        literals.push_back(literal);
        return true;
    }
    if (const auto* cast = llvm::dyn_cast<clang::ImplicitCastExpr>(expression)) {
        const clang::QualType from = cast->getSubExpr()->getType();
        hasFloat = hasFloat || isScalar(from, clang::BuiltinType::Float);
        return isScalar(from, clang::BuiltinType::Float) || from->isIntegerType();
    }
    if (const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(expression))
        return (unary->getOpcode() == clang::UO_Minus || unary->getOpcode() == clang::UO_Plus) &&
               inside(unary->getSubExpr());
    const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(expression);
    return binary && (binary->isAdditiveOp() || binary->isMultiplicativeOp()) && inside(binary->getLHS()) &&
           inside(binary->getRHS());
}

/// Only where the result becomes a float again is the double certainly not wanted.
void lintDoubleLiterals(const clang::Stmt& statement, Linter& linter)
{
    const auto* cast = llvm::dyn_cast<clang::ImplicitCastExpr>(&statement);
    const auto* compound = llvm::dyn_cast<clang::CompoundAssignOperator>(&statement);
    const clang::Expr* value = cast ? cast->getSubExpr() : compound ? compound->getRHS() : nullptr;
    if (!value || !isScalar(llvm::cast<clang::Expr>(statement).getType(), clang::BuiltinType::Float) ||
        !isScalar(value->getType(), clang::BuiltinType::Double))
        return;
    std::vector<const clang::FloatingLiteral*> literals;
    bool hasFloat = compound != nullptr;
    if (!isDoubleByLiterals(value, literals, hasFloat) || !hasFloat)
        return;
    for (const clang::FloatingLiteral* literal : literals) {
        const double size = std::abs(literal->getValueAsApproximateDouble());
        const bool fitsFloat =
            size == 0 || (size >= std::numeric_limits<float>::min() && size <= std::numeric_limits<float>::max());
        if (fitsFloat && !linter.context.getSourceManager().isInSystemMacro(literal->getLocation()))
            linter.warn(literal->getLocation(), "double-literal",
                        "this number is a double, so the floats beside it are computed as doubles, which many GPUs do "
                        "slowly or not at all. Write it with an f.",
                        "f");
    }
}

bool stepsByVectors(const clang::Stmt* pointer, const Body& body, bool isAtTriple, const clang::ASTContext& context,
                    int depth);

bool variableStepsByVectors(const clang::ValueDecl* variable, const Body& body, bool isAtTriple,
                            const clang::ASTContext& context, int depth)
{
    constexpr int deepest = 3;
    return variable && depth < deepest &&
           llvm::any_of(
               body.statements(),
               [&](const clang::Stmt* each) {
                   const auto* use = llvm::dyn_cast<clang::DeclRefExpr>(each);
                   return use && use->getDecl() == variable &&
                          stepsByVectors(use, body, isAtTriple, context, depth + 1);
               });
}

/// Whether the pointer is indexed or moved, here or where it is copied to. One that `isAtTriple` must not even be
/// followed. One that is only cast back, as for vstore3, does no harm.
bool stepsByVectors(const clang::Stmt* pointer, const Body& body, bool isAtTriple, const clang::ASTContext& context,
                    int depth)
{
    while (llvm::isa_and_nonnull<clang::ParenExpr, clang::ImplicitCastExpr>(body.parentOf(pointer)))
        pointer = body.parentOf(pointer);
    const clang::Stmt* user = body.parentOf(pointer);
    if (const auto* element = llvm::dyn_cast_or_null<clang::ArraySubscriptExpr>(user))
        return isAtTriple || constantOf(*element->getIdx(), context) != 0;
    if (const auto* unary = llvm::dyn_cast_or_null<clang::UnaryOperator>(user))
        return unary->isIncrementDecrementOp() || (isAtTriple && unary->getOpcode() == clang::UO_Deref);
    if (const auto* binary = llvm::dyn_cast_or_null<clang::BinaryOperator>(user)) {
        if (binary->getOpcode() != clang::BO_Assign)
            return binary->isAdditiveOp() || binary->isCompoundAssignmentOp();
        return binary->getRHS() == pointer &&
               variableStepsByVectors(namedBy(binary->getLHS()), body, isAtTriple, context, depth);
    }
    if (const auto* declarations = llvm::dyn_cast_or_null<clang::DeclStmt>(user)) {
        return llvm::any_of(declarations->decls(), [&](const clang::Decl* each) {
            const auto* variable = llvm::dyn_cast<clang::VarDecl>(each);
            return variable && variable->getInit() == pointer &&
                   variableStepsByVectors(variable, body, isAtTriple, context, depth);
        });
    }
    const auto* call = llvm::dyn_cast_or_null<clang::CallExpr>(user);
    const clang::FunctionDecl* callee =
        call && call->getDirectCallee() ? call->getDirectCallee()->getDefinition() : nullptr;
    for (unsigned i = 0; callee && i < std::min(callee->getNumParams(), call->getNumArgs()); ++i) {
        if (call->getArg(i) == pointer)
            return variableStepsByVectors(callee->getParamDecl(i), Body(callee->getBody()), isAtTriple, context, depth);
    }
    return false;
}

/// Whether the address is computed with a factor of three.
bool pointsAtTriple(const clang::Expr* address, const clang::ASTContext& context)
{
    const Body parts(address);
    return llvm::any_of(parts.statements(), [&](const clang::Stmt* each) {
        const auto* product = llvm::dyn_cast<clang::BinaryOperator>(each);
        return product && product->getOpcode() == clang::BO_Mul &&
               (constantOf(*product->getLHS(), context) == 3 || constantOf(*product->getRHS(), context) == 3);
    });
}

void lintPackedPixels(const clang::Stmt& statement, const Body& body, Linter& linter)
{
    const auto* cast = llvm::dyn_cast<clang::CStyleCastExpr>(&statement);
    if (!cast || !cast->getType()->isPointerType() || !cast->getSubExpr()->getType()->isPointerType())
        return;
    const auto* vector = cast->getType()->getPointeeType()->getAs<clang::ExtVectorType>();
    const clang::QualType from = cast->getSubExpr()->getType()->getPointeeType();
    if (vector && vector->getNumElements() == 3 &&
        linter.context.hasSameUnqualifiedType(vector->getElementType(), from) &&
        stepsByVectors(cast, body, pointsAtTriple(cast->getSubExpr(), linter.context), linter.context, 0))
        linter.warn(cast->getBeginLoc(), "packed-triples",
                    "a vector of three takes the room of four, so this pointer skips every fourth number. For packed "
                    "triples, use vload3 and vstore3.");
}

/// What in the type has no size that host and device agree on; empty if nothing has.
std::string unsizedPartOf(clang::QualType type, const clang::ASTContext& context)
{
    type = context.getBaseElementType(type);
    if (type->isBooleanType())
        return "bool";
    for (const auto* alias = type->getAs<clang::TypedefType>(); alias;
         alias = alias->desugar()->getAs<clang::TypedefType>()) {
        const llvm::StringRef name = alias->getDecl()->getName();
        if (name == "size_t" || name == "ptrdiff_t" || name == "intptr_t" || name == "uintptr_t")
            return name.str();
    }
    if (const clang::RecordDecl* record = type->getAsRecordDecl()) {
        for (const clang::FieldDecl* field : record->fields()) {
            if (std::string part = unsizedPartOf(field->getType(), context); !part.empty())
                return part;
        }
    }
    return "";
}

void lintParameters(const clang::FunctionDecl& kernel, const Body& body, Linter& linter)
{
    for (const clang::ParmVarDecl* parameter : kernel.parameters()) {
        const clang::QualType type = parameter->getType();
        if (type->isPointerType() && type->getPointeeType().getAddressSpace() != clang::LangAS::opencl_local) {
            if (const std::string part = unsizedPartOf(type->getPointeeType(), linter.context); !part.empty())
                linter.warn(parameter->getLocation(), "unsized-data",
                            fmt::format("'{}' points to data with a {}, whose size differs between devices. Use {}.",
                                        parameter->getNameAsString(), part,
                                        part == "bool" ? "uchar" : "uint or ulong"));
        }
    }
    // An image holds either reals or integers.
    std::map<const clang::ValueDecl*, bool> holdsReals;
    for (const clang::Stmt* statement : body.statements()) {
        const std::string name = builtInCalledBy(statement);
        if (!name.starts_with("read_image") && !name.starts_with("write_image"))
            continue;
        const bool isReal = name.ends_with('f') || name.ends_with('h');
        const auto* call = llvm::cast<clang::CallExpr>(statement);
        const clang::ValueDecl* image = call->getNumArgs() > 0 ? namedBy(call->getArg(0)) : nullptr;
        if (image && !body.isConditional(statement) && holdsReals.try_emplace(image, isReal).first->second != isReal)
            linter.warn(
                call->getBeginLoc(), "image-type",
                fmt::format(
                    "'{}' is used with both the float and the integer functions. One of them gives undefined values.",
                    image->getNameAsString()));
    }
}

void lintForDevice(const Body& body, const Sources& sources, Linter& linter)
{
    constexpr int longChain = 8;
    llvm::DenseMap<const clang::Stmt*, int> operators;
    for (const clang::Stmt* statement : body.statements()) {
        if (sources.lintsDivisions && isCostlyDivision(*statement, linter.context))
            linter.warn(llvm::cast<clang::Expr>(statement)->getExprLoc(), "long-division",
                        "this device has no 64-bit division, and its compiler writes each one out at length. Use 32 "
                        "bits where the values fit.");
        const int count = operators.lookup(statement) + (isShortCircuit(*statement) ? 1 : 0);
        const clang::Stmt* parent = body.parentOf(statement);
        if (parent && (isShortCircuit(*parent) || llvm::isa<clang::ParenExpr, clang::ImplicitCastExpr>(parent)))
            operators[parent] += count;
        else if (sources.lintsChains && count >= longChain)
            linter.warn(statement->getBeginLoc(), "long-chain",
                        fmt::format("a chain of {} && and || can exhaust this device's compiler. Use & and | where no "
                                    "operand guards another.",
                                    count));
    }
}

} // namespace

Linter::Linter(const clang::ASTContext& syntax, Program& program) : context(syntax), m_program(program)
{
    for (std::string_view rest = program.code.text; !rest.empty();) {
        const std::vector<std::string_view> ids =
            idsAfter(m_lines.emplace_back(takeLine(rest)), "lint: allow-everywhere ");
        m_allowedEverywhere.insert(m_allowedEverywhere.end(), ids.begin(), ids.end());
    }
}

bool Linter::isAllowed(std::string_view id, unsigned line) const
{
    const auto allows = [&](unsigned number, bool mustStandAlone) {
        const std::string_view text = number >= 1 && number <= m_lines.size() ? trimmed(m_lines[number - 1]) : "";
        return (!mustStandAlone || text.starts_with('/')) && llvm::is_contained(idsAfter(text, "lint: allow "), id);
    };
    return llvm::is_contained(m_allowedEverywhere, id) || allows(line, false) || allows(line - 1, true);
}

Diagnostic* Linter::add(Severity severity, clang::SourceLocation location, std::string_view id,
                        const std::string& sentence)
{
    constexpr size_t mostRemarks = 200;
    const clang::SourceManager& files = context.getSourceManager();
    Diagnostic remark{placeOf(files, location, m_program.code.lines), severity, fmt::format("{} [{}]", sentence, id)};
    const auto isSame = [&](const Diagnostic& each) {
        return each.place == remark.place && each.message == remark.message;
    };
    if (m_program.diagnostics.size() >= mostRemarks ||
        isAllowed(id, files.getSpellingLineNumber(files.getFileLoc(location))) ||
        llvm::any_of(m_program.diagnostics, isSame))
        return nullptr;
    return &m_program.diagnostics.emplace_back(std::move(remark));
}

void Linter::warn(clang::SourceLocation location, std::string_view id, const std::string& sentence,
                  const std::string& suffix)
{
    Diagnostic* warning = add(Severity::Warning, location, id, sentence);
    if (!warning || suffix.empty() || !location.isFileID())
        return;
    const clang::SourceManager& files = context.getSourceManager();
    const std::string old(files.getCharacterData(location),
                          clang::Lexer::MeasureTokenLength(location, files, context.getLangOpts()));
    warning->fixes.push_back({fmt::format("Change '{0}' to '{0}{1}'", old, suffix), old + suffix, warning->place,
                              static_cast<int>(old.size())});
}

void Linter::forbid(clang::SourceLocation location, std::string_view id, const std::string& sentence)
{
    add(Severity::Error, location, id, sentence);
}

void passErrorsToDriver(Program& program)
{
    Code& code = program.code;
    for (const Diagnostic& each : program.diagnostics) {
        if (each.severity == Severity::Error) {
            code.lines.add(static_cast<int>(llvm::count(code.text, '\n')) + 1, each.place);
            code.text += fmt::format("#error {}\n", each.message);
        }
    }
}

void lint(const clang::ASTContext& context, Program& program)
{
    Linter linter(context, program);
    lintCalls(linter);
    lintSamplers(linter);
    for (const clang::FunctionDecl* function : functionsOf(context)) {
        const Body body(function->getBody());
        if (function->hasAttr<clang::OpenCLKernelAttr>())
            lintParameters(*function, body, linter);
        for (const clang::Stmt* statement : body.statements()) {
            lintDoubleLiterals(*statement, linter);
            lintPackedPixels(*statement, body, linter);
        }
        lintGroups(*function, body, linter);
        lintForDevice(body, program.sources, linter);
    }
}

} // namespace kernlathe

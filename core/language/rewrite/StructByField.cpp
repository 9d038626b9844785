#include "core/language/rewrite/Passes.h"

#include <fmt/core.h>

namespace kernlathe {
namespace {

/// Writes assignments that together copy an object from `*kl_from` to `*kl_to`.
class FieldCopier {
public:
    FieldCopier(const clang::ASTContext& context, std::string toSpace, std::string fromSpace)
        : m_context(context), m_toSpace(std::move(toSpace)), m_fromSpace(std::move(fromSpace))
    {
    }

    /// `path` leads from the object to a part of it, which starts `offset` bytes into it.
    void add(clang::QualType type, const std::string& path, const std::string& offset, int depth = 0)
    {
        // Written out, the copy lets a compiler keep the struct in registers, where it is safe.
        constexpr uint64_t longestUnrolled = 256;
        const auto forIndices = [&](uint64_t count, const std::function<void(const std::string&)>& each) {
            if (count > 1 && bytesOf(type) > longestUnrolled) {
                text += fmt::format("for (int kl_{0} = 0; kl_{0} < {1}; ++kl_{0}) {{ ", depth, count);
                each(fmt::format("kl_{}", depth));
                text += "} ";
                return;
            }
            for (uint64_t i = 0; i < count; ++i)
                each(std::to_string(i));
        };
        const clang::RecordDecl* record = type->getAsRecordDecl();
        if (const clang::ConstantArrayType* array = m_context.getAsConstantArrayType(type)) {
            forIndices(array->getSize().getZExtValue(), [&](const std::string& index) {
                add(array->getElementType(), fmt::format("{}[{}]", path, index),
                    fmt::format("{} + {} * {}", offset, index, bytesOf(array->getElementType())), depth + 1);
            });
        } else if (const clang::FieldDecl* whole = type->isUnionType() ? memberThatFills(*record) : nullptr) {
            add(whole->getType(), path + "." + whole->getName().str(), offset, depth);
        } else if (type->isUnionType() || type.isConstQualified()) {
            forIndices(bytesOf(type), [&](const std::string& index) {
                text += fmt::format("(({0} uchar*)kl_to)[{2} + {3}] = (({1} const uchar*)kl_from)[{2} + {3}]; ",
                                    m_toSpace, m_fromSpace, offset, index);
            });
        } else if (record) {
            for (const clang::FieldDecl* field : record->fields())
                add(field->getType(), field->getIdentifier() ? path + "." + field->getName().str() : path,
                    fmt::format("{} + {}", offset, m_context.getFieldOffset(field) / 8), depth);
        } else {
            text += fmt::format("(*kl_to){0} = (*kl_from){0}; ", path);
        }
    }

    std::string text;

private:
    /// A number, or an array of numbers, that holds every byte of the union.
    const clang::FieldDecl* memberThatFills(const clang::RecordDecl& record) const
    {
        const auto found = llvm::find_if(record.fields(), [&](const clang::FieldDecl* field) {
            const clang::QualType item = m_context.getBaseElementType(field->getType());
            return item->isIntegerType() && !item->isBooleanType() &&
                   bytesOf(field->getType()) == bytesOf(m_context.getRecordType(&record));
        });
        return found == record.field_end() ? nullptr : *found;
    }

    uint64_t bytesOf(clang::QualType type) const { return m_context.getTypeSize(type) / 8; }

    const clang::ASTContext& m_context;
    std::string m_toSpace;
    std::string m_fromSpace;
};

bool hasMisalignedField(const clang::RecordDecl& record, const clang::ASTContext& context)
{
    return llvm::any_of(record.fields(), [&](const clang::FieldDecl* field) {
        const clang::RecordDecl* inner = context.getBaseElementType(field->getType())->getAsRecordDecl();
        return context.getDeclAlign(field) < context.getTypeAlignInChars(field->getType()) ||
               (inner && hasMisalignedField(*inner, context));
    });
}

bool isPacked(clang::QualType type, const clang::ASTContext& context)
{
    const clang::RecordDecl* record = context.getBaseElementType(type)->getAsRecordDecl();
    return record && hasMisalignedField(*record, context);
}

/// Whether the function changes that parameter, or lets its address out.
bool changesParameter(const clang::FunctionDecl* function, unsigned index)
{
    function = function ? function->getDefinition() : nullptr;
    if (!function || index >= function->getNumParams())
        return false;
    const Body body(function->getBody());
    return llvm::any_of(body.statements(), [&](const clang::Stmt* statement) {
        const auto* reference = llvm::dyn_cast<clang::DeclRefExpr>(statement);
        return reference && reference->getDecl() == function->getParamDecl(index) && !body.isOnlyRead(reference);
    });
}

/// A read becomes a call that builds its result in place, and an assignment a call that stores each field.
class CopyRewriter {
public:
    CopyRewriter(Pass& pass, const clang::FunctionDecl& function)
        : m_pass(pass), m_edits(pass.edits), m_start(function.getBeginLoc()), m_body(function.getBody())
    {
    }

    void rewriteAll()
    {
        for (const clang::Stmt* statement : m_body.statements()) {
            if (isRiskyCopy(*statement, m_body, m_pass.context))
                rewrite(*llvm::cast<clang::Expr>(statement));
            else if (const auto* list = llvm::dyn_cast<clang::InitListExpr>(statement))
                keepFromFolding(*list);
            else if (const auto* subscript = llvm::dyn_cast<clang::ArraySubscriptExpr>(statement))
                warnOfIndexing(*subscript);
        }
    }

private:
    /// Clang would make a constant of the list, and copy that whole.
    void keepFromFolding(const clang::InitListExpr& list)
    {
        if (!isPacked(list.getType(), m_pass.context) || llvm::isa<clang::InitListExpr>(m_body.parentOf(&list)))
            return;
        const clang::Expr* first = &list;
        while (llvm::isa<clang::InitListExpr>(first) && llvm::cast<clang::InitListExpr>(first)->getNumInits() > 0)
            first = llvm::cast<clang::InitListExpr>(first)->getInit(0);
        if (!first->getType()->isArithmeticType() || !first->isEvaluatable(m_pass.context) ||
            !m_edits.canWrap(first->getSourceRange()))
            return;
        m_edits.define("void kernlathe_nothing(void) {}\n");
        m_edits.wrap(first->getSourceRange(), "(kernlathe_nothing(), ", ")");
    }

    void warnOfIndexing(const clang::ArraySubscriptExpr& subscript)
    {
        const clang::Expr* whole = subscript.getBase()->IgnoreParenImpCasts();
        while (const auto* member = llvm::dyn_cast<clang::MemberExpr>(whole))
            whole = member->getBase()->IgnoreParenImpCasts();
        const clang::LangAS space = whole->getType().getAddressSpace();
        if ((space == clang::LangAS::opencl_private || space == clang::LangAS::opencl_local) &&
            isPacked(whole->getType(), m_pass.context) && !subscript.getIdx()->isEvaluatable(m_pass.context))
            m_pass.hints.emplace_back(subscript.getExprLoc(),
                                      "a packed struct in private or local memory that is indexed at run time may be "
                                      "misread. Keep it in global memory, or do not pack it");
    }

    void rewrite(const clang::Expr& copy)
    {
        const auto* assignment = llvm::dyn_cast<clang::BinaryOperator>(&copy);
        const clang::Expr& object =
            assignment ? *assignment->getLHS() : *llvm::cast<clang::CastExpr>(copy).getSubExpr();
        const clang::QualType type = object.getType();
        const bool isNamed = !nameAtFileScope(type).empty();
        if (!isNamed || !m_edits.canWrap(copy.getSourceRange()) ||
            (assignment && !m_edits.canReplace(assignment->getOperatorLoc()))) {
            m_pass.hints.emplace_back(copy.getExprLoc(),
                                      fmt::format("this copy of a struct stays and may go wrong, because {}",
                                                  isNamed ? "it is in a macro that cannot be written out"
                                                          : "its type has no name at file scope"));
        } else if (!assignment) {
            m_edits.wrap(copy.getSourceRange(), loaderOf(type) + "(&(", "))");
        } else {
            const bool isUsed =
                llvm::isa_and_nonnull<clang::Expr, clang::DeclStmt, clang::ReturnStmt>(m_body.parentOf(&copy));
            m_edits.wrap(copy.getSourceRange(), (isUsed ? loaderOf(type) + "(" : "") + storerOf(type) + "(&(",
                         isUsed ? "))" : ")");
            m_edits.replace(assignment->getOperatorLoc(), "),");
        }
    }

    std::string fieldsOf(clang::QualType type, const std::string& toSpace, const std::string& fromSpace) const
    {
        FieldCopier copier(m_pass.context, toSpace, fromSpace);
        copier.add(m_pass.context.getRecordType(type->getAsRecordDecl()), "", "0");
        return copier.text;
    }

    std::string loaderOf(clang::QualType type)
    {
        const std::string record = nameAtFileScope(type);
        const std::string space = qualifiersOf(type);
        std::string name = fmt::format("kernlathe_load_{}", asIdentifier(space + " " + record));
        m_edits.define(fmt::format("{0} {1}({2} const {0}* kl_from)\n{{\n    {0} kl_copy;\n    __private {0}* kl_to = "
                                   "&kl_copy;\n    {3}\n    return kl_copy;\n}}\n",
                                   record, name, space, fieldsOf(type, "__private", space)),
                       m_start);
        return name;
    }

    std::string storerOf(clang::QualType type)
    {
        const std::string record = nameAtFileScope(type);
        const std::string space = qualifiersOf(type);
        std::string name = fmt::format("kernlathe_store_{}", asIdentifier(space + " " + record));
        m_edits.define(fmt::format("{2} {0}* {1}({2} {0}* kl_to, {0} kl_copy)\n{{\n    __private {0}* kl_from = "
                                   "&kl_copy;\n    {3}\n    return kl_to;\n}}\n",
                                   record, name, space, fieldsOf(type, space, "__private")),
                       m_start);
        return name;
    }

    Pass& m_pass;
    TokenEdits& m_edits;
    clang::SourceLocation m_start;
    Body m_body;
};

} // namespace

bool isLooseRecord(clang::QualType type, const clang::ASTContext& context)
{
    if (!type->isRecordType() || type->isIncompleteType())
        return false;
    const clang::TypeInfo layout = context.getTypeInfo(context.getRecordType(type->getAsRecordDecl()));
    return (layout.Align < 32 && layout.Width > 8) || hasMisalignedField(*type->getAsRecordDecl(), context);
}

bool isRiskyCopy(const clang::Stmt& statement, const Body& body, const clang::ASTContext& context)
{
    if (const auto* cast = llvm::dyn_cast<clang::ImplicitCastExpr>(&statement)) {
        // A compound literal is built where it is wanted.
        if (cast->getCastKind() != clang::CK_LValueToRValue || !cast->getType()->isRecordType() ||
            llvm::isa<clang::CompoundLiteralExpr>(cast->getSubExpr()->IgnoreParens()))
            return false;
        // rusticl gives a function the caller's own struct, in place of a copy.
        const auto* call = llvm::dyn_cast_or_null<clang::CallExpr>(body.parentOf(cast));
        for (unsigned i = 0; call && i < call->getNumArgs(); ++i) {
            if (call->getArg(i) == cast && changesParameter(call->getDirectCallee(), i))
                return true;
        }
        return isLooseRecord(cast->getType(), context);
    }
    const auto* assignment = llvm::dyn_cast<clang::BinaryOperator>(&statement);
    return assignment && assignment->getOpcode() == clang::BO_Assign && isLooseRecord(assignment->getType(), context);
}

namespace {

uint64_t countRiskyCopies(const Survey& survey)
{
    uint64_t count = survey.countStatements(
        [&](const clang::Stmt& statement, const Body& body) { return isRiskyCopy(statement, body, survey.context); });
    for (const Survey::Function& function : survey.functions) {
        for (const clang::ParmVarDecl* parameter : function.declaration.parameters())
            count += isLooseRecord(parameter->getType(), survey.context) ? 1 : 0;
    }
    return count;
}

void copyStructsByField(Pass& pass)
{
    for (const clang::FunctionDecl* function : functionsOf(pass.context))
        CopyRewriter(pass, *function).rewriteAll();
}

} // namespace

SourceRewrite rewriteForStructByField()
{
    return {countRiskyCopies, copyStructsByField};
}

} // namespace kernlathe

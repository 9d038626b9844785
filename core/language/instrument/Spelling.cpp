#include "core/language/instrument/Spelling.h"

#include "core/model/Number.h"

#include <clang/AST/Expr.h>
#include <fmt/format.h>

namespace kernlathe {

namespace {

std::string numberSpelling(clang::QualType type, const clang::ASTContext& context)
{
    if (type->isBooleanType())
        return "bool";
    const std::optional<Scalar> scalar =
        scalarWith(context.getTypeSize(type), type->isRealFloatingType(), type->isSignedIntegerType());
    return scalar ? std::string(nameOf(*scalar)) : "";
}

} // namespace

std::string spellingOf(clang::QualType type, const clang::ASTContext& context)
{
    // Only the typedef has the alignment that it was given.
    if (const auto* alias = type->getAs<clang::TypedefType>();
        alias && !type->isIncompleteType() && !type->isArrayType() &&
        context.getTypeAlign(type) != context.getTypeAlign(type.getCanonicalType()))
        return alias->getDecl()->getName().str();
    if (type->isPointerType()) {
        const clang::QualType pointee = type->getPointeeType();
        const clang::QualType item = context.getBaseElementType(pointee);
        const std::string name = spellingOf(pointee, context);
        return name.empty() ? ""
                            : fmt::format("{}{}{} __{}*", name, item.isConstQualified() ? " const" : "",
                                          item.isVolatileQualified() ? " volatile" : "", spaceNameOf(pointee));
    }
    if (const clang::ConstantArrayType* array = context.getAsConstantArrayType(type)) {
        const std::string item = spellingOf(array->getElementType(), context);
        return item.empty() ? "" : fmt::format("__typeof__({}[{}])", item, array->getSize().getZExtValue());
    }
    if (const auto* atomic = type->getAs<clang::AtomicType>())
        return "atomic_" + numberSpelling(atomic->getValueType(), context);
    if (const auto* vector = type->getAs<clang::VectorType>())
        return numberSpelling(vector->getElementType(), context) + std::to_string(vector->getNumElements());
    if (const clang::RecordDecl* record = type->getAsRecordDecl()) {
        if (record->getIdentifier())
            return record->getKindName().str() + " " + record->getName().str();
        const clang::TypedefNameDecl* alias = record->getTypedefNameForAnonDecl();
        return alias ? alias->getName().str() : "";
    }
    if (type->isVoidType())
        return "void";
    return isNumeric(type) ? numberSpelling(type, context) : "";
}

std::string spaceNameOf(clang::QualType pointee)
{
    switch (pointee.getCanonicalType().getAddressSpace()) {
    case clang::LangAS::opencl_global: return "global";
    case clang::LangAS::opencl_constant: return "constant";
    case clang::LangAS::opencl_local: return "local";
    case clang::LangAS::opencl_generic: return "generic";
    default: return "private";
    }
}

clang::QualType writtenTypeOf(const clang::Expr& expression, const clang::ASTContext& context)
{
    const clang::QualType type = expression.IgnoreImpCasts()->getType();
    return type->isArrayType() ? context.getArrayDecayedType(type) : type;
}

std::string addressText(clang::QualType pointee, const std::string& pointer)
{
    return fmt::format("{}({})", spaceNameOf(pointee) == "constant" ? "KLI_CONSTANT_ADDRESS" : "KLI_ADDRESS", pointer);
}

bool isNumeric(clang::QualType type)
{
    return type->isIntegerType() || type->isRealFloatingType() || type->isVectorType();
}

} // namespace kernlathe

#include "core/language/parse/Signatures.h"

#include "core/base/Limits.h"
#include "core/base/Refuse.h"
#include "core/language/parse/KernelUse.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/RecordLayout.h>
#include <clang/Basic/SourceManager.h>

namespace kernlathe {
namespace {

class SignatureReader {
public:
    SignatureReader(const clang::ASTContext& context, Program& program) : m_context(context), m_program(program) {}

    void read(const clang::DeclContext& scope)
    {
        for (const clang::Decl* declaration : scope.decls()) {
            m_place = placeOf(*declaration);
            if (m_place.file.empty())
                continue;
            if (const auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration)) {
                if (function->hasAttr<clang::OpenCLKernelAttr>() && function->doesThisDeclarationHaveABody())
                    m_program.kernels.push_back(kernelOf(*function));
            } else if (const auto* alias = llvm::dyn_cast<clang::TypedefNameDecl>(declaration)) {
                addType(m_context.getTypedefType(alias));
            } else if (const auto* tag = llvm::dyn_cast<clang::TagDecl>(declaration);
                       tag && tag->isCompleteDefinition()) {
                if (tag->getIdentifier())
                    addType(m_context.getTagDeclType(tag));
                read(*tag);
            }
        }
    }

    Type wholeType(clang::QualType written)
    {
        m_fields = 0;
        return typeOf(written, 0);
    }

private:
    Place placeOf(const clang::Decl& declaration) const
    {
        return kernlathe::placeOf(m_context.getSourceManager(), declaration.getLocation(), m_program.code.lines);
    }

    void addType(clang::QualType written)
    {
        Type type = wholeType(written);
        if (type.kind != Type::Kind::Opaque)
            m_program.types[type.name] = std::move(type);
    }

    std::optional<Scalar> scalarOf(clang::QualType type) const
    {
        if (type->isBooleanType())
            return Scalar::Bool;
        if (!type->isIntegerType() && !type->isRealFloatingType())
            return std::nullopt;
        return scalarWith(m_context.getTypeSize(type), type->isRealFloatingType(), type->isSignedIntegerType());
    }

    Type typeOf(clang::QualType written, int depth)
    {
        if (depth > limits::structDepth)
            refuse(m_place, "this type is nested more than {} deep, which is the limit.", limits::structDepth);
        if (m_fields > limits::structFields)
            refuse(m_place, "this type has more than {} fields with those nested in it, which is the limit.",
                   limits::structFields);
        const auto* atomic = written->getAs<clang::AtomicType>();
        Type type = bareType(atomic ? atomic->getValueType() : written, depth);
        if (const auto* alias = written->getAs<clang::TypedefType>())
            type.name = alias->getDecl()->getName().str();
        if (type.kind != Type::Kind::Opaque || written->isPointerType()) {
            const clang::TypeInfo layout = m_context.getTypeInfo(written);
            type.size = layout.Width / 8;
            type.align = layout.Align / 8;
        }
        return type;
    }

    Type bareType(clang::QualType written, int depth)
    {
        const clang::TagDecl* tag = written->getAsTagDecl();
        Type type{Type::Kind::Opaque, written->isPointerType() ? "pointer" : "void"};
        if (tag)
            type.name = tag->getKindName().str() + (tag->getIdentifier() ? " " + tag->getName().str() : "");
        if (written->isIncompleteType() || written->containsErrors() || (tag && tag->isInvalidDecl()))
            return type;

        if (const clang::ConstantArrayType* array = m_context.getAsConstantArrayType(written)) {
            Type item = typeOf(array->getElementType(), depth + 1);
            return item.size == 0 ? type : arrayType(std::move(item), array->getSize().getZExtValue());
        }
        if (const auto* vector = written->getAs<clang::VectorType>())
            return vectorType(scalarOf(vector->getElementType()).value_or(Scalar::UChar), vector->getNumElements());
        if (const auto* record = llvm::dyn_cast_or_null<clang::RecordDecl>(tag)) {
            type.kind = record->isUnion() ? Type::Kind::Union : Type::Kind::Struct;
            const clang::ASTRecordLayout& layout = m_context.getASTRecordLayout(record);
            for (const clang::FieldDecl* field : record->fields()) {
                ++m_fields;
                type.fields.push_back({field->getName().str(), layout.getFieldOffset(field->getFieldIndex()) / 8,
                                       typeOf(field->getType(), depth + 1)});
            }
            return type;
        }
        const std::optional<Scalar> scalar = scalarOf(written);
        if (!scalar)
            return type;
        Type number = scalarType(*scalar);
        if (const auto* enumeration = llvm::dyn_cast_or_null<clang::EnumDecl>(tag)) {
            number.name = type.name;
            for (const clang::EnumConstantDecl* each : enumeration->enumerators())
                number.enumerators.push_back({each->getName().str(), each->getInitVal().getExtValue()});
        }
        return number;
    }

    Parameter parameterOf(const clang::ParmVarDecl& declaration)
    {
        const clang::QualType type = declaration.getType();
        Parameter parameter;
        if (type->isImageType()) {
            // Printed as "__read_only image2d_t".
            const std::string words = type.getCanonicalType().getUnqualifiedType().getAsString();
            parameter = parameterSpelled("", words.substr(words.find("image")));
            parameter.space = AddressSpace::Global;
            if (words.find("read_write") == std::string::npos)
                parameter.access = words.find("write_only") == std::string::npos ? Access::Read : Access::Write;
            if (parameter.kind != Parameter::Kind::Image)
                parameter.kind = Parameter::Kind::Unsupported;
        } else if (type->isSamplerT()) {
            parameter = parameterSpelled("", "sampler_t");
        } else if (type->isPointerType()) {
            parameter.kind = Parameter::Kind::Pointer;
            parameter.type = wholeType(type->getPointeeType());
            parameter.spelling = parameter.type.name + "*";
            if (const size_t bracket = parameter.type.name.find('['); bracket != std::string::npos)
                parameter.spelling = std::string(parameter.type.name).insert(bracket, "(*)");
            const AddressSpace space = addressSpaceOf(type->getPointeeType());
            parameter.space = space == AddressSpace::Private ? AddressSpace::Global : space;
        } else if (type->isOpenCLSpecificType()) {
            parameter.kind = Parameter::Kind::Unsupported;
            parameter.spelling = type.getUnqualifiedType().getAsString();
        } else {
            parameter.type = wholeType(type);
            parameter.spelling = parameter.type.name;
        }
        parameter.name = declaration.getName().str();
        parameter.place = placeOf(declaration);
        return parameter;
    }

    Kernel kernelOf(const clang::FunctionDecl& function)
    {
        Kernel kernel{function.getName().str()};
        kernel.place = placeOf(function);
        for (const clang::ParmVarDecl* parameter : function.parameters())
            kernel.parameters.push_back(parameterOf(*parameter));
        if (const auto* group = function.getAttr<clang::ReqdWorkGroupSizeAttr>())
            kernel.requiredGroup = {group->getXDim(), group->getYDim(), group->getZDim()};
        readUse(function, kernel);
        return kernel;
    }

    const clang::ASTContext& m_context;
    Program& m_program;
    Place m_place;
    int m_fields = 0;
};

} // namespace

Type typeOf(clang::QualType type, const clang::ASTContext& context)
{
    Program unused;
    return SignatureReader(context, unused).wholeType(type);
}

AddressSpace addressSpaceOf(clang::QualType type)
{
    switch (type.getCanonicalType().getAddressSpace()) {
    case clang::LangAS::opencl_global: return AddressSpace::Global;
    case clang::LangAS::opencl_constant: return AddressSpace::Constant;
    case clang::LangAS::opencl_local: return AddressSpace::Local;
    default: return AddressSpace::Private;
    }
}

void readSignatures(clang::ASTContext& context, Program& program)
{
    SignatureReader(context, program).read(*context.getTranslationUnitDecl());
}

} // namespace kernlathe

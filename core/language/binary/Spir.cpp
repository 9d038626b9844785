#include "core/base/Limits.h"
#include "core/base/Refuse.h"
#include "core/language/binary/Binary.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>

namespace kernlathe {
namespace {

/// LLVM's integers have no sign; they are taken as signed.
Type typeFromLlvm(const llvm::Type& type, int& budget)
{
    if (--budget < 0)
        return {};
    if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(&type))
        return vectorType(typeFromLlvm(*vector->getElementType(), budget).scalar, vector->getNumElements());
    if (const auto* array = llvm::dyn_cast<llvm::ArrayType>(&type))
        return arrayType(typeFromLlvm(*array->getElementType(), budget), array->getNumElements());
    if (const auto* record = llvm::dyn_cast<llvm::StructType>(&type)) {
        std::vector<Type> members;
        for (const llvm::Type* member : record->elements())
            members.push_back(typeFromLlvm(*member, budget));
        return withFieldsOf(record->hasName() ? record->getName() : "",
                            structOf(std::move(members), record->isPacked()));
    }
    const std::optional<Scalar> scalar =
        scalarWith(type.getScalarSizeInBits(), type.isFloatingPointTy(), type.isIntegerTy());
    return scalar ? scalarType(*scalar) : Type{};
}

/// Item `index` of a kernel's list of that name. SPIR 1.2 keeps the lists with the module, and Clang with the function.
const llvm::Metadata* listItem(const llvm::Function& kernel, llvm::StringRef list, unsigned index)
{
    if (const llvm::MDNode* own = kernel.getMetadata(list))
        return index < own->getNumOperands() ? own->getOperand(index).get() : nullptr;
    const llvm::NamedMDNode* kernels = kernel.getParent()->getNamedMetadata("opencl.kernels");
    for (unsigned i = 0; kernels && i < kernels->getNumOperands(); ++i) {
        const llvm::MDNode& entry = *kernels->getOperand(i);
        if (entry.getNumOperands() == 0 ||
            llvm::mdconst::dyn_extract_or_null<llvm::Function>(entry.getOperand(0)) != &kernel)
            continue;
        for (const llvm::MDOperand& operand : entry.operands()) {
            const auto* node = llvm::dyn_cast_or_null<llvm::MDNode>(operand.get());
            const auto* name = node && node->getNumOperands() > index + 1
                                   ? llvm::dyn_cast_or_null<llvm::MDString>(node->getOperand(0))
                                   : nullptr;
            if (name && name->getString() == list)
                return node->getOperand(index + 1).get();
        }
    }
    return nullptr;
}

Parameter parameterOf(const llvm::Argument& argument)
{
    const auto text = [&](llvm::StringRef list) {
        const auto* item =
            llvm::dyn_cast_or_null<llvm::MDString>(listItem(*argument.getParent(), list, argument.getArgNo()));
        return item ? item->getString().str() : "";
    };
    const std::string name = text("kernel_arg_name").empty() ? argument.getName().str() : text("kernel_arg_name");
    Parameter parameter =
        parameterSpelled(name.empty() ? fmt::format("arg{}", argument.getArgNo()) : name, text("kernel_arg_type"));
    if (parameter.type.kind == Type::Kind::Opaque)
        parameter.type = parameterSpelled("", text("kernel_arg_base_type")).type;
    int budget = limits::structFields;
    if (parameter.kind == Parameter::Kind::Value && parameter.type.kind == Type::Kind::Opaque)
        parameter.type =
            typeFromLlvm(argument.hasByValAttr() ? *argument.getParamByValType() : *argument.getType(), budget);
    if (argument.getType()->isPointerTy() && parameter.takesData())
        parameter.space = static_cast<AddressSpace>(std::clamp(argument.getType()->getPointerAddressSpace(), 1U, 3U));
    const std::string access = text("kernel_arg_access_qual");
    if (access == "write_only")
        parameter.access = Access::Write;
    else if (access == "read_only" || parameter.space == AddressSpace::Constant ||
             text("kernel_arg_type_qual").find("const") != std::string::npos)
        parameter.access = Access::Read;
    return parameter;
}

} // namespace

Binary readSpir(const std::string& bytes)
{
    llvm::LLVMContext context;
    auto module = llvm::parseBitcodeFile(llvm::MemoryBufferRef(bytes, "binary"), context);
    if (!module)
        refuse({}, "its bitcode is damaged, cut short or too new ({}).", llvm::toString(module.takeError()));
    if (llvm::verifyModule(**module))
        refuse({}, "its bitcode is damaged.");
    const std::string triple = (*module)->getTargetTriple();
    if (!triple.starts_with("spir-") && !triple.starts_with("spir64") && triple != "spir")
        refuse({}, "it is bitcode for {}, and not SPIR.", triple);

    Binary binary{{Code::Form::Spir, "", "-x spir -spir-std=1.2"}, triple.starts_with("spir64") ? 64 : 32};
    for (const llvm::Function& function : **module) {
        if (function.getCallingConv() != llvm::CallingConv::SPIR_KERNEL || function.isDeclaration())
            continue;
        Kernel& kernel = binary.kernels.emplace_back(Kernel{function.getName().str(), {}, {}, 0});
        for (const llvm::Argument& argument : function.args())
            kernel.parameters.push_back(parameterOf(argument));
        for (unsigned i = 0; i < 3; ++i) {
            if (const auto* size = llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(
                    listItem(function, "reqd_work_group_size", i)))
                kernel.requiredGroup.push_back(size->getZExtValue());
        }
    }
    return binary;
}

} // namespace kernlathe

#include "core/language/binary/Compile.h"

#include "core/language/binary/Binary.h"
#include "core/language/parse/Dialect.h"
#include "core/language/parse/Parse.h"
#include "core/language/parse/Signatures.h"

#include <clang/Basic/Version.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

#include <algorithm>

namespace kernlathe {
namespace {

void nameFields(const Type& type, llvm::Type* lowered, const llvm::DataLayout& layout)
{
    if (type.kind == Type::Kind::Array && lowered->isArrayTy())
        nameFields(type.item(), lowered->getArrayElementType(), layout);
    auto* record = llvm::dyn_cast<llvm::StructType>(lowered);
    if (type.kind != Type::Kind::Struct || !record || !record->hasName() ||
        record->getName().contains(fieldsAsName(type)))
        return;
    record->setName(record->getName().str() + fieldsAsName(type));
    for (const Field& field : type.fields) {
        if (field.type.size > 0)
            nameFields(field.type,
                       record->getElementType(layout.getStructLayout(record)->getElementContainingOffset(field.offset)),
                       layout);
    }
}

void nameFieldsOfArguments(const Code& code, const std::vector<std::string>& arguments, const llvm::Module& module)
{
    Program program{.code = code};
    parse(code, arguments, [&](clang::ASTContext& context) { readSignatures(context, program); });
    for (const Kernel& kernel : program.kernels) {
        const llvm::Function* function = module.getFunction(kernel.name);
        for (unsigned i = 0; function && i < std::min(function->arg_size(), kernel.parameters.size()); ++i) {
            if (function->getArg(i)->hasByValAttr())
                nameFields(kernel.parameters[i].type, function->getParamByValType(i), module.getDataLayout());
        }
    }
}

} // namespace

Binary compileToSpir(const Code& code, const Sources& sources, const Device& device)
{
    // The driver optimises. At -O0 Clang would forbid that, and a plain inline function would be left undefined.
    std::vector<std::string> arguments = clangArguments(sources, device);
    arguments.insert(arguments.end(), {"-cl-kernel-arg-info", "-O2", "-disable-llvm-passes", "-fgnu89-inline",
                                       "-disable-lifetime-markers"});
    if (CLANG_VERSION_MAJOR < 17)
        arguments.emplace_back("-no-opaque-pointers");
    llvm::LLVMContext context;
    clang::EmitLLVMOnlyAction action(&context);
    const Diagnostics diagnostics = runClang(code, arguments, action);
    const std::unique_ptr<llvm::Module> module = action.takeModule();
    if (const Diagnostic* error = firstError(diagnostics))
        throw Error(Status::BuildFailed, error->message, error->place);
    if (!module)
        throw Error(Status::BuildFailed, "Clang produced no code from the source.");
    nameFieldsOfArguments(code, arguments, *module);

    std::string bytes;
    llvm::raw_string_ostream stream(bytes);
    llvm::WriteBitcodeToFile(*module, stream);
    Binary binary = readSpir(bytes);
    binary.code.text = std::move(bytes);
    return binary;
}

} // namespace kernlathe

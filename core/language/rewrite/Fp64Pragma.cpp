#include "core/language/rewrite/Passes.h"

namespace kernlathe {
namespace {

/// A literal without its f does not count: where doubles are not enabled, it is a float.
uint64_t countDoubles(const Survey& survey)
{
    return survey.countTypes([](clang::QualType type) {
        const auto* vector = type->getAs<clang::VectorType>();
        return (vector ? vector->getElementType() : type)->isSpecificBuiltinType(clang::BuiltinType::Double);
    });
}

void addDoublePragma(Pass& pass)
{
    pass.edits.define("#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n");
}

} // namespace

SourceRewrite rewriteForFp64Pragma()
{
    return {countDoubles, addDoublePragma};
}

} // namespace kernlathe

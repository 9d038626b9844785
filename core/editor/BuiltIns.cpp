#include "core/editor/BuiltIns.h"

#include "core/base/Text.h"

#include <fmt/core.h>

namespace kernlathe {
namespace {

/// Each line has a result, names with spaces between them, and parameters.
constexpr std::string_view functionTable = R"(
size_t|get_global_id get_local_id get_group_id get_global_size get_local_size get_num_groups get_global_offset|uint dimension
uint|get_work_dim|
T|acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt ceil cos cosh cospi erf erfc exp exp2 exp10 expm1|T x
T|fabs floor lgamma log log2 log10 log1p logb rint round rsqrt sign sin sinh sinpi sqrt tan tanh tanpi tgamma trunc|T x
T|native_cos native_exp native_exp2 native_exp10 native_log native_log2 native_log10 native_recip native_rsqrt|T x
T|native_sin native_sqrt native_tan half_cos half_exp half_exp2 half_exp10 half_log half_log2 half_log10|T x
T|half_recip half_rsqrt half_sin half_sqrt half_tan degrees radians normalize fast_normalize clz popcount|T x
T|atan2 atan2pi|T y, T x
T|copysign fdim fmax fmin fmod hypot maxmag minmag nextafter pow powr remainder min max cross|T x, T y
T|native_divide native_powr half_divide half_powr add_sat sub_sat hadd rhadd mul_hi mul24|T x, T y
T|fma mad mad24 mad_hi mad_sat|T a, T b, T c
T|ldexp pown rootn|T x, intN n
T|fract modf|T x, T* whole
T|sincos|T x, T* cosine
T|frexp|T x, intN* exponent
T|lgamma_r|T x, intN* sign
T|remquo|T x, T y, intN* quotient
T|nan|uintN code
intN|ilogb isfinite isinf isnan isnormal signbit|T x
intN|isequal isnotequal isgreater isgreaterequal isless islessequal islessgreater isordered isunordered|T x, T y
unsigned T|abs|T x
unsigned T|abs_diff|T x, T y
T|rotate|T value, T bits
wider T|upsample|T high, unsigned T low
T|clamp|T x, T least, T greatest
T|mix|T x, T y, T share
T|step|T edge, T x
T|smoothstep|T edge0, T edge1, T x
float|dot distance fast_distance|floatN p, floatN q
float|length fast_length|floatN p
int|any all|intN x
T|select|T ifFalse, T ifTrue, intN choice
T|bitselect|T ifClear, T ifSet, T mask
T|shuffle|T x, uintN mask
T|shuffle2|T x, T y, uintN mask
T|vload2 vload3 vload4 vload8 vload16|size_t offset, const scalar* p
void|vstore2 vstore3 vstore4 vstore8 vstore16|T data, size_t offset, scalar* p
floatN|vload_half vload_half2 vload_half3 vload_half4 vload_half8 vload_half16|size_t offset, const half* p
void|vstore_half vstore_half2 vstore_half3 vstore_half4 vstore_half8 vstore_half16|floatN data, size_t offset, half* p
void|barrier mem_fence read_mem_fence write_mem_fence|cl_mem_fence_flags flags
event_t|async_work_group_copy|T* to, const T* from, size_t count, event_t event
event_t|async_work_group_strided_copy|T* to, const T* from, size_t count, size_t stride, event_t event
void|wait_group_events|int count, event_t* events
void|prefetch|const global T* p, size_t count
int|atomic_add atomic_sub atomic_xchg atomic_min atomic_max atomic_and atomic_or atomic_xor|volatile int* p, int value
int|atomic_inc atomic_dec|volatile int* p
int|atomic_cmpxchg|volatile int* p, int expected, int value
float4|read_imagef|image, sampler_t sampler, coordinates
int4|read_imagei|image, sampler_t sampler, coordinates
uint4|read_imageui|image, sampler_t sampler, coordinates
void|write_imagef|image, intN coordinates, float4 colour
void|write_imagei|image, intN coordinates, int4 colour
void|write_imageui|image, intN coordinates, uint4 colour
int|get_image_width get_image_height get_image_depth get_image_channel_order get_image_channel_data_type|image
intN|get_image_dim|image
size_t|get_image_array_size|image
int|printf|constant char* format, ...
)";

constexpr std::string_view constantNames =
    "CLK_LOCAL_MEM_FENCE CLK_GLOBAL_MEM_FENCE CLK_NORMALIZED_COORDS_TRUE CLK_NORMALIZED_COORDS_FALSE CLK_ADDRESS_NONE "
    "CLK_ADDRESS_CLAMP CLK_ADDRESS_CLAMP_TO_EDGE CLK_ADDRESS_REPEAT CLK_ADDRESS_MIRRORED_REPEAT CLK_FILTER_NEAREST "
    "CLK_FILTER_LINEAR MAXFLOAT INFINITY NAN FLT_MAX FLT_MIN FLT_EPSILON DBL_MAX DBL_MIN DBL_EPSILON M_PI_F M_PI_2_F "
    "M_PI_4_F M_1_PI_F M_E_F M_LN2_F M_LN10_F M_SQRT2_F M_SQRT1_2_F CHAR_MAX CHAR_MIN UCHAR_MAX SHRT_MAX SHRT_MIN "
    "USHRT_MAX INT_MAX INT_MIN UINT_MAX LONG_MAX LONG_MIN ULONG_MAX";

std::vector<std::string> numberTypeNames()
{
    std::vector<std::string> names;
    for (const Scalar scalar : numericScalars) {
        for (const char* lanes : {"", "2", "3", "4", "8", "16"})
            names.push_back(fmt::format("{}{}", nameOf(scalar), lanes));
    }
    return names;
}

std::vector<Symbol> makeBuiltIns()
{
    std::vector<Symbol> symbols;
    const auto addFunction = [&](std::string_view result, std::string_view name, std::string_view parameters) {
        symbols.push_back(
            {std::string(name), Symbol::Kind::Function, fmt::format("{} {}({})", result, name, parameters)});
    };
    for (const std::string_view line : split(functionTable, "\n")) {
        const std::vector<std::string_view> parts = split(line, "|");
        for (const std::string_view name : split(parts.at(1)))
            addFunction(parts[0], name, parts.size() > 2 ? parts[2] : "");
    }
    for (const std::string& type : numberTypeNames()) {
        addFunction(type, "as_" + type, "T sameSize");
        addFunction(type, "convert_" + type, "T x");
        if (!isReal(builtInType(type).value_or(Type{}).scalar)) {
            addFunction(type, "convert_" + type + "_sat", "T x");
            addFunction(type, "convert_" + type + "_sat_rte", "T x");
        }
    }
    for (const auto& [names, kind] : {std::pair(constantNames, Symbol::Kind::Macro),
                                      {openClKeywords(), Symbol::Kind::Macro},
                                      {openClTypeNames(), Symbol::Kind::Type}}) {
        for (const std::string_view name : split(names))
            symbols.push_back({std::string(name), kind});
    }
    return symbols;
}

} // namespace

const std::vector<Symbol>& builtInSymbols()
{
    static const std::vector<Symbol> symbols = makeBuiltIns();
    return symbols;
}

std::string_view openClKeywords()
{
    return "break case const continue default do else enum extern false for goto if inline restrict return signed "
           "sizeof "
           "static struct switch true typedef union unsigned volatile while __attribute__ kernel __kernel global "
           "__global local __local constant __constant private __private read_only __read_only write_only __write_only "
           "read_write __read_write";
}

const std::string& openClTypeNames()
{
    static const std::string names = "void bool size_t ptrdiff_t intptr_t uintptr_t event_t sampler_t image1d_t "
                                     "image1d_array_t image1d_buffer_t image2d_t image2d_array_t image3d_t " +
                                     joined(numberTypeNames(), " ");
    return names;
}

} // namespace kernlathe

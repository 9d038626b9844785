#include "core/model/Program.h"

#include "core/base/Refuse.h"
#include "core/base/Text.h"

namespace kernlathe {
namespace {

constexpr std::array<std::string_view, 6> imageKindNames{"image1d_t", "image1d_buffer_t", "image1d_array_t",
                                                         "image2d_t", "image2d_array_t",  "image3d_t"};

std::optional<ImageKind> imageKindNamed(std::string_view name)
{
    for (size_t i = 0; i < imageKindNames.size(); ++i) {
        if (imageKindNames[i] == name)
            return static_cast<ImageKind>(i);
    }
    return std::nullopt;
}

} // namespace

std::string_view nameOf(AddressSpace space)
{
    static constexpr std::array names{"private", "global", "constant", "local"};
    return names.at(static_cast<size_t>(space));
}

std::string_view nameOf(ImageKind kind)
{
    return imageKindNames.at(static_cast<size_t>(kind));
}

Parameter parameterSpelled(std::string name, std::string_view spelling)
{
    Parameter parameter{std::move(name), std::string(trimmed(spelling))};
    std::string_view base = parameter.spelling;
    if (const std::optional<ImageKind> image = imageKindNamed(base)) {
        parameter.kind = Parameter::Kind::Image;
        parameter.image = *image;
    } else if (base == "sampler_t") {
        parameter.kind = Parameter::Kind::Sampler;
    } else if (base.ends_with('*')) {
        parameter.kind = Parameter::Kind::Pointer;
        base = trimmed(base.substr(0, base.size() - 1));
    }
    parameter.type = builtInType(base).value_or(Type{Type::Kind::Opaque, std::string(base)});
    parameter.access = parameter.takesData() ? Access::ReadWrite : Access::None;
    return parameter;
}

std::string_view nameOf(Code::Form form)
{
    static constexpr std::array names{"source", "SPIR", "SPIR-V"};
    return names.at(static_cast<size_t>(form));
}

std::string whyUnfit(const Binary& binary, const Device& device)
{
    const bool isSpir = binary.code.form == Code::Form::Spir;
    if (isSpir ? !device.has("cl_khr_spir") : !device.takesSpirv)
        return fmt::format("is {}, which the device does not take", nameOf(binary.code.form));
    if (binary.addressBits != device.addressBits)
        return fmt::format("is for {} address bits, and the device has {}", binary.addressBits, device.addressBits);
    return "";
}

void Program::distrust()
{
    code.needs.reset();
    for (Kernel& kernel : kernels) {
        for (Parameter& parameter : kernel.parameters)
            parameter.isAccessProven = false;
    }
}

std::optional<Type> Program::typeNamed(std::string_view name) const
{
    name = trimmed(name);
    if (const size_t bracket = name.find('['); bracket != std::string_view::npos && name.ends_with(']')) {
        const size_t close = name.find(']');
        const std::optional<Number> length = parseNumber(trimmed(name.substr(bracket + 1, close - bracket - 1)));
        const uint64_t count = length ? length->asCount().value_or(0) : 0;
        if (close < bracket || count == 0 || count > UINT32_MAX || name.size() > 200)
            return std::nullopt;
        std::optional<Type> item = typeNamed(std::string(name.substr(0, bracket)).append(name.substr(close + 1)));
        return item && item->size <= UINT32_MAX ? std::optional(arrayType(std::move(*item), count)) : std::nullopt;
    }
    if (auto type = builtInType(name))
        return type;
    const std::vector<std::string_view> words = split(name);
    const std::string spelling = joined({words.begin(), words.end()}, " ");
    for (const char* tag : {"", "struct ", "union ", "enum "}) {
        if (const auto found = types.find(tag + spelling); found != types.end())
            return found->second;
    }
    return std::nullopt;
}

const Kernel& Program::kernelNamed(std::string_view name, const Place& place) const
{
    if (const Kernel* kernel = findNamed(kernels, name))
        return *kernel;
    if (kernels.empty())
        refuse(place, "{}", whyNoKernels());
    refuse(place, "there is no kernel '{}'. {}", name, suggestion(name, namesOf(kernels)));
}

std::string Program::whyNoKernels() const
{
    if (testedMacros.empty())
        return "the source has no kernel: no function is marked 'kernel'.";
    return fmt::format("the source shows no kernel. Its conditions test macros that are not defined: {}. "
                       "Define those it needs, with -D or under [program] defines.",
                       joined(testedMacros));
}

} // namespace kernlathe

#include "core/language/parse/Dialect.h"

#include "core/base/Text.h"
#include "core/model/BuildOptions.h"

#include <fmt/core.h>

namespace kernlathe {
namespace {

/// Later versions add functions and no syntax, so Clang reads them as this one.
constexpr int newestClangStandard = 300;

} // namespace

std::vector<std::string> clangArguments(const Sources& sources, const Device& device)
{
    const int standard = standardFor(sources, device);
    std::vector<std::string> arguments{"-triple",
                                       device.addressBits == 32 ? "spir-unknown-unknown" : "spir64-unknown-unknown",
                                       "-x",
                                       "cl",
                                       standardOption(std::min(standard, newestClangStandard)),
                                       "-finclude-default-header",
                                       "-fdeclare-opencl-builtins",
                                       "-ferror-limit",
                                       "100",
                                       "-Wno-invalid-source-encoding",
                                       fmt::format("-D__OPENCL_VERSION__={}", device.version)};
    std::string extensions = "-cl-ext=-all";
    for (const std::string& extension : device.extensions) {
        if (!isIdentifier(extension))
            continue;
        extensions.append(",+").append(extension);
        // Clang defines macros only for the extensions that it knows, and its header only for some features.
        if (!extension.starts_with("__") || standard >= 300)
            arguments.push_back("-D" + extension);
    }
    // Clang insists on both names of these, and a device before OpenCL 3.0 has only one.
    for (const std::string_view name : {"fp64", "3d_image_writes"}) {
        if (device.has(fmt::format("cl_khr_{}", name)))
            extensions += fmt::format(",+__opencl_c_{}", name);
    }
    if (device.hasImages)
        extensions += ",+__opencl_c_images";
    arguments.push_back(extensions);
    arguments.emplace_back(device.hasImages ? "-D__IMAGE_SUPPORT__" : "-U__IMAGE_SUPPORT__");
    // For SPIR, Clang's header would declare every extension that it knows.
    arguments.emplace_back("-U__SPIR__");
    if (device.has("cl_nv_compiler_options"))
        arguments.push_back(fmt::format("-D__NV_CL_C_VERSION={}", standard));

    for (const std::string& option : sources.options) {
        if (option == "-w" || option == "-cl-fast-relaxed-math" || option == "-cl-finite-math-only" ||
            option == "-cl-single-precision-constant")
            arguments.push_back(option);
    }
    return arguments;
}

std::string standardMacros(const Sources& sources, const Device& device)
{
    const int standard = standardFor(sources, device);
    if (standard <= newestClangStandard)
        return "";
    return fmt::format(
        "#undef __OPENCL_C_VERSION__\n#define __OPENCL_C_VERSION__ {0}\n#define CL_VERSION_{1}_{2} {0}\n", standard,
        standard / 100, standard / 10 % 10);
}

std::optional<std::string> optionUnknownToClang(const Sources& sources)
{
    for (const std::string& option : sources.options) {
        // These steer warnings and code generation. Their macros are known from the driver.
        const bool isHarmless = option == "-w" || option == "-g" || option.starts_with("-cl-") ||
                                option.starts_with("-W") || option.starts_with("-O") || option.starts_with("-U");
        if (!isHarmless || option.starts_with("-cl-std") || option.starts_with("-cl-ext") || option.starts_with("-Wp,"))
            return option;
    }
    return std::nullopt;
}

} // namespace kernlathe

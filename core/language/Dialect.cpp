#include "core/language/Dialect.h"

#include "core/model/BuildOptions.h"
#include "core/model/Text.h"

#include <fmt/core.h>

namespace kernlathe {
std::vector<std::string> clangArguments(const Sources& sources, const Device& device)
{
    std::vector<std::string> arguments{"-triple",
                                       device.addressBits == 32 ? "spir-unknown-unknown" : "spir64-unknown-unknown",
                                       "-x",
                                       "cl",
                                       standardOption(standardFor(sources, device)),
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
        // Clang defines macros only for the extensions that it knows.
        if (!extension.starts_with("__"))
            arguments.push_back("-D" + extension);
    }
    if (device.hasImages)
        extensions += ",+__opencl_c_images";
    arguments.push_back(extensions);
    arguments.emplace_back(device.hasImages ? "-D__IMAGE_SUPPORT__" : "-U__IMAGE_SUPPORT__");
    // For SPIR, Clang's header would declare every extension that it knows.
    arguments.emplace_back("-U__SPIR__");
    if (device.has("cl_nv_compiler_options"))
        arguments.push_back(fmt::format("-D__NV_CL_C_VERSION={}", standardFor(sources, device)));

    // The other options change neither what the source means nor which macros it sees.
    for (const std::string& option : sources.options) {
        if (option == "-w" || option == "-cl-fast-relaxed-math" || option == "-cl-finite-math-only" ||
            option == "-cl-single-precision-constant")
            arguments.push_back(option);
    }
    return arguments;
}

} // namespace kernlathe

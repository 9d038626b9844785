#include "core/language/Analysis.h"

#include "core/language/Binary.h"
#include "core/language/Dialect.h"
#include "core/language/Joiner.h"
#include "core/language/Parse.h"
#include "core/language/Signatures.h"
#include "core/model/Files.h"
#include "core/model/Refuse.h"
#include "core/model/Text.h"

namespace kernlathe {
namespace {

Program analyseSource(const Sources& sources, const Device& device, bool textOnly)
{
    // Only the preprocessor knows what `#include MACRO` names. Each round learns one such name.
    ComputedIncludes computed;
    while (true) {
        JoinedSource joined = joinSources(sources, computed);
        Program& program = joined.program;
        program.code.options = driverOptions(sources, device);
        if (textOnly)
            return std::move(program);
        const ParseResult parsed = parse(program.code, clangArguments(sources, device),
                                         [&](clang::ASTContext& context) { readSignatures(context, program); });
        const auto open = joined.openIncludes.find(parsed.missingIncludeLine);
        if (open == joined.openIncludes.end()) {
            append(program.diagnostics, parsed.diagnostics);
            return std::move(program);
        }
        computed[open->second] = parsed.missingInclude;
    }
}

} // namespace

Program analyse(const Sources& sources, const std::optional<Device>& device, bool textOnly)
{
    Program program =
        sources.files.empty() ? Program{} : analyseSource(sources, device.value_or(typicalDevice()), textOnly);
    // If LLVM crashed on a binary, a driver would too.
    if (textOnly && sources.files.empty())
        refuse({}, "cannot use {}: it is damaged.", joined(sources.binaries, " or "));
    std::vector<std::string> misfits;
    for (const std::string& path : textOnly ? std::vector<std::string>() : sources.binaries) {
        program.stamps[path] = fileStamp(path);
        Binary binary = readBinary(path);
        if (const std::string why = device ? whyUnfit(binary, *device) : ""; !why.empty()) {
            misfits.push_back(fmt::format("'{}' {}", path, why));
            continue;
        }
        program.code = std::move(binary.code);
        if (sources.files.empty())
            program.kernels = std::move(binary.kernels);
        return program;
    }
    if (sources.files.empty())
        refuse({}, "no binary fits the device, and there are no sources to fall back on: {}.", joined(misfits, "; "));
    if (!misfits.empty())
        program.diagnostics.push_back(
            {{},
             Severity::Warning,
             fmt::format("no binary fits the device, so the sources are built: {}.", joined(misfits, "; "))});
    return program;
}

} // namespace kernlathe

#include "core/language/Analysis.h"

#include "core/base/Files.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/language/binary/Binary.h"
#include "core/language/lint/Lints.h"
#include "core/language/parse/Dialect.h"
#include "core/language/parse/Joiner.h"
#include "core/language/parse/KernelMetrics.h"
#include "core/language/parse/KernelUse.h"
#include "core/language/parse/NameUses.h"
#include "core/language/parse/Parse.h"
#include "core/language/parse/Requirements.h"
#include "core/language/parse/Signatures.h"
#include "core/language/parse/Symbols.h"
#include "core/language/rewrite/Rewrite.h"
#include "core/model/BuildOptions.h"

#include <clang/AST/ASTContext.h>

#include <algorithm>

namespace kernlathe {
namespace {

ParseResult readProgram(Program& program, const std::vector<std::string>& arguments)
{
    const auto read = [&](clang::ASTContext& context) {
        readSignatures(context, program);
        if (program.sources.wantsSymbols) {
            readSymbols(context, program);
            readNameUses(context, program);
        }
        if (context.getDiagnostics().hasErrorOccurred())
            return;
        program.code.needs = hostNeedsOf(context);
        program.traits = traitsOf(context, program.code);
        readKernelMetrics(context, program);
        lint(context, program);
    };
    return parseWatching(program.code, arguments, read, [&](clang::Preprocessor& preprocessor) {
        if (program.sources.wantsSymbols)
            watchMacrosAndBranches(preprocessor, program);
    });
}

Program analyseSource(const Sources& sources, const Device& device, bool textOnly)
{
    // Only the preprocessor knows what `#include MACRO` names. Each round learns one such name.
    ComputedIncludes computed;
    while (true) {
        JoinedSource joined = joinSources(sources, computed);
        Program& program = joined.program;
        program.sources.wantsSymbols = sources.wantsSymbols;
        program.sources.lintsDivisions = sources.lintsDivisions;
        program.sources.lintsChains = sources.lintsChains;
        program.code.options = driverOptions(sources, device);
        program.code.clangPrelude.insert(0, standardMacros(sources, device));
        if (const std::optional<std::string> option = optionUnknownToClang(sources))
            program.doubt = {{}, Severity::Note, fmt::format("Clang is not given the option '{}'", *option)};
        if (textOnly)
            return std::move(program);
        const std::vector<std::string> arguments = clangArguments(sources, device);
        Program asWritten = program;
        ParseResult parsed = readProgram(program, arguments);
        if (!parsed.strayQualifiers.empty() && sources.dropsLegacyQualifiers) {
            program = std::move(asWritten);
            program.writtenText = program.code.text;
            program.diagnostics = dropLegacyQualifiers(program.code, arguments);
            parsed = readProgram(program, arguments);
        }
        const auto open = joined.openIncludes.find(parsed.missingIncludeLine);
        if (open == joined.openIncludes.end()) {
            if (!program.doubt)
                passErrorsToDriver(program);
            explainRequirements(parsed.diagnostics, sources, device);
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
    for (const std::string& path : textOnly ? std::vector<std::string>() : sources.binaries) {
        program.stamps[path] = fileStamp(path);
        program.binaries.push_back(readBinary(path));
    }
    if (sources.files.empty() && !program.binaries.empty()) {
        const auto fitting = std::ranges::find_if(
            program.binaries, [&](const Binary& binary) { return !device || whyUnfit(binary, *device).empty(); });
        program.kernels = (fitting != program.binaries.end() ? *fitting : program.binaries[0]).kernels;
    }
    // A binary runs in place of the sources, and need not have been made from them.
    if (program.doubt || !program.code.needs || !program.binaries.empty())
        program.distrust();
    std::map<std::string, std::string> canonical;
    for (Symbol& symbol : program.symbols) {
        std::string& file = canonical[symbol.place.file];
        symbol.place.file = file = file.empty() ? canonicalPath(symbol.place.file) : file;
    }
    program.sources = sources;
    program.sources.unsaved.clear();
    program.sources.driverMacros.clear();
    return program;
}

} // namespace kernlathe

#include "core/language/Analysis.h"

#include "core/language/Dialect.h"
#include "core/language/Joiner.h"
#include "core/language/Parse.h"
#include "core/language/Signatures.h"

namespace kernlathe {

Program analyse(const Sources& sources, const std::optional<Device>& chosen, bool textOnly)
{
    const Device device = chosen.value_or(typicalDevice());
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

} // namespace kernlathe

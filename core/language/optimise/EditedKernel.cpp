#include "core/language/optimise/EditedKernel.h"

#include "core/base/Refuse.h"
#include "core/language/parse/Parse.h"

namespace kernlathe::optimise {

std::optional<Diagnostic> editKernel(Code& code, const std::vector<std::string>& arguments, const LaunchFacts& facts,
                                     const std::function<void(const Subject&, TokenEdits&)>& edit)
{
    try {
        TokenEdits edits;
        const auto visit = [&](const clang::ASTContext& context) {
            if (context.getDiagnostics().hasErrorOccurred())
                refuse({}, "Clang cannot read the source.");
            edit(Subject(context, code, facts), edits);
        };
        parse(code, arguments, visit, &edits);
        Code changed = code;
        changed.lines.edit(changed.text, edits.finish(changed.text));
        const Diagnostics diagnostics = parse(changed, arguments, [](clang::ASTContext&) {}).diagnostics;
        if (const Diagnostic* error = firstError(diagnostics))
            refuse(error->place, "the new code would not build: {}.", error->message);
        code = std::move(changed);
        return std::nullopt;
    } catch (const Error& error) {
        return Diagnostic{error.place(), Severity::Note, error.what()};
    }
}

} // namespace kernlathe::optimise

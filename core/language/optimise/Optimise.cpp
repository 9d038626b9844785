#include "core/language/optimise/Optimise.h"

#include "core/base/Text.h"
#include "core/language/optimise/EditedKernel.h"
#include "core/language/optimise/Elements.h"
#include "core/language/optimise/TiledKernel.h"

#include <clang/Basic/SourceManager.h>
#include <fmt/format.h>

namespace kernlathe::optimise {
namespace {

/// The new kernel stands after the original, so what holds there must hold in the functions that it inlines.
void checkPragmas(const Subject& subject)
{
    const clang::SourceManager& files = subject.context.getSourceManager();
    const std::string& text = subject.code.text;
    const size_t first = files.getFileOffset(files.getExpansionLoc(functionsOf(subject.context).at(0)->getBeginLoc()));
    for (const std::string_view words : {"FP_CONTRACT", "clang fp", "float_control"}) {
        if (text.find(words, text.find("_Pragma") == npos ? first : 0) != npos)
            subject.refuseAt(subject.kernel->getLocation(), "pragmas change the rules for floats within the source.");
    }
}

void checkWords(const Subject& subject, const std::string& text)
{
    for (const std::string& word : wordsOf(text)) {
        const auto name = subject.context.Idents.find(word);
        if (name != subject.context.Idents.end() && name->second->hadMacroDefinition() && !word.starts_with("as_") &&
            !word.starts_with("CLK_"))
            subject.refuseAt(subject.kernel->getLocation(),
                             fmt::format("the macro '{}' would change the new code.", word));
    }
}

/// `restrict` would also let a compiler move accesses across barriers, so written data gets it only in tiles.
std::string signatureOf(const Subject& subject, const Survey& survey, const Recipe& recipe)
{
    const clang::FunctionDecl& kernel = *subject.kernel;
    std::string attributes;
    for (const clang::Attr* attribute : kernel.attrs()) {
        if (const auto* group = llvm::dyn_cast<clang::ReqdWorkGroupSizeAttr>(attribute); group && !recipe.isTiled)
            attributes = fmt::format("__attribute__((reqd_work_group_size({}, {}, {}))) ", group->getXDim(),
                                     group->getYDim(), group->getZDim());
        else if (!llvm::isa<clang::OpenCLKernelAttr, clang::ReqdWorkGroupSizeAttr, clang::WorkGroupSizeHintAttr,
                            clang::VecTypeHintAttr>(attribute))
            subject.refuseAt(kernel.getLocation(), fmt::format("it has the attribute {}.", attribute->getSpelling()));
    }
    std::vector<std::string> parameters;
    for (unsigned i = 0; i < kernel.getNumParams(); ++i) {
        const clang::ParmVarDecl& parameter = *kernel.getParamDecl(i);
        const clang::QualType type = parameter.getType();
        const bool isAlone =
            std::ranges::count(subject.facts.arguments, subject.sharerOf(i), &ArgumentFacts::firstSharer) == 1;
        const bool restricts =
            type->isPointerType() && type->getPointeeType().getAddressSpace() != clang::LangAS::opencl_local &&
            recipe.restricts && (survey.settings.readOnly.contains(i) || (isAlone && recipe.isTiled));
        parameters.push_back(fmt::format("{} {}{}", subject.spelled(type, parameter.getLocation()),
                                         restricts || type.isRestrictQualified() ? "restrict " : "",
                                         parameter.getNameAsString()));
    }
    return fmt::format("__kernel {}void {}({})", attributes, kernel.getNameAsString(), joined(parameters));
}

void describe(const Subject& subject, const Survey& survey, OptimisedKernel& result)
{
    const Evaluator::Findings& findings = survey.findings;
    result.isReadable = true;
    result.obstacle = survey.obstacle();
    result.extent.assign(survey.range.extent.begin(),
                         survey.range.extent.begin() + std::ptrdiff_t(survey.range.dimensions));
    result.hasInterior = !result.obstacle && survey.interior() != survey.whole;
    result.hasBuiltIns = findings.hasBuiltIns;
    result.rounds.assign(findings.rounds.begin(), findings.rounds.end());
    for (const MemoryAccess& access : findings.accesses) {
        if (result.narrowestAccess == 0 || access.size < result.narrowestAccess)
            result.narrowestAccess = static_cast<uint64_t>(access.size);
    }
    for (unsigned i = 0; i < std::min(subject.kernel->getNumParams(), 64U); ++i) {
        const clang::ParmVarDecl& parameter = *subject.kernel->getParamDecl(i);
        const std::optional<int64_t> value = subject.facts.arguments[i].value;
        if (!value || !parameter.isReferenced())
            continue;
        if ((survey.settings.constants >> i & 1) != 0)
            result.constants[parameter.getNameAsString()] = *value;
        else
            result.hasOtherIntegers = true;
    }
}

Tiling tilingOf(const Subject& subject, const Survey& survey, const Recipe& recipe)
{
    Tiling tiling = survey.range;
    tiling.recipe = recipe;
    IdBounds room = recipe.hasInterior ? survey.interior() : survey.whole;
    // A folded range may end in a short row.
    if (tiling.isFolded)
        room[1].end = std::min(room[1].end, tiling.items / tiling.extent[0]);
    if ((recipe.run > 1 && recipe.isStrided[0]) || !tiling.fit(room))
        subject.refuseAt(subject.kernel->getLocation(), "its range is too small for such tiles.");
    return tiling;
}

void rewriteKernel(const Subject& subject, const KernelRecipe& wanted, TokenEdits& edits, OptimisedKernel& result)
{
    const Recipe& recipe = wanted.recipe;
    const clang::FunctionDecl& kernel = *subject.kernel;
    checkPragmas(subject);
    if (!edits.canReplace(kernel.getLocation()) || !edits.canWrap(kernel.getBody()->getSourceRange()))
        subject.refuseAt(kernel.getLocation(), "it stands in a macro that cannot be written out.");
    const Survey survey(subject, recipe.fixesAll, true);
    const std::string signature = signatureOf(subject, survey, recipe);
    describe(subject, survey, result);
    if (recipe.isTiled && result.obstacle)
        throw Error(Status::BadInput, result.obstacle->message, result.obstacle->place);

    if (wanted.loopCap != 0 && recipe.items() > 1 &&
        2 * static_cast<double>(recipe.items()) * (survey.mostRounds() + 1) >= static_cast<double>(wanted.loopCap))
        subject.refuseAt(
            kernel.getLocation(),
            fmt::format("this driver stops a work-item's loops after {} iterations in total.", wanted.loopCap));

    Evaluator::Settings settings = survey.settings;
    settings.unroll = recipe.unroll;
    // clamp becomes calls of min and max, which must be the built-in ones.
    settings.selects = recipe.selects || std::ranges::any_of(functionsOf(subject.context), [](const auto* function) {
                           return function->getName() == "min" || function->getName() == "max";
                       });
    Names names(subject.context);
    Listing body;
    if (recipe.isTiled) {
        result.tiling = tilingOf(subject, survey, recipe);
        body = tiledBodyOf(subject, survey, *result.tiling, settings, names);
    } else {
        Unknowns unknowns;
        Evaluator evaluator(subject, unknowns, names, settings);
        Listing lines = evaluator.evaluate(std::nullopt);
        body = evaluator.tables();
        add(body, withPlainAccesses(std::move(lines), evaluator.findings().accesses));
    }
    const std::string text = fmt::format("{}\n{{\n{}}}", signature, textOf(body, 1));
    std::string code;
    for (std::string_view rest = text; !rest.empty();) {
        const std::string_view line = takeLine(rest);
        code += trimmed(line).starts_with("//") ? "" : std::string(line) + "\n";
    }
    checkWords(subject, code);

    std::vector<std::string> constants;
    constants.reserve(result.constants.size());
    for (const auto& [name, value] : result.constants)
        constants.push_back(fmt::format("{} = {}", name, value));
    edits.replace(kernel.getLocation(), names.fresh(kernel.getNameAsString() + "_as_written"));
    edits.insertAfter(
        kernel.getBody()->getEndLoc(),
        fmt::format("\n\n// Rewritten by Kernlathe: {}.\n// It holds for {}{}{}.\n"
                    "#pragma clang diagnostic push\n#pragma clang diagnostic ignored \"-Weverything\"\n"
                    "{}\n#pragma clang diagnostic pop\n",
                    joined(phrasesOf(recipe)),
                    subject.facts.global.empty() ? "any range" : "a range of " + toString(subject.facts.global),
                    constants.empty() ? "" : ", with " + joined(constants),
                    result.tiling ? fmt::format(", and is launched as {} work-items", result.tiling->size()) : "",
                    text));
}

} // namespace
} // namespace kernlathe::optimise

namespace kernlathe {

Optimised optimiseKernels(Code code, const std::vector<std::string>& arguments,
                          const std::vector<KernelRecipe>& kernels)
{
    Optimised optimised{std::move(code)};
    for (const KernelRecipe& wanted : kernels) {
        OptimisedKernel& result = optimised.kernels.emplace_back(OptimisedKernel{wanted.facts.kernel});
        result.refusal = optimise::editKernel(optimised.code, arguments, wanted.facts,
                                              [&](const optimise::Subject& subject, TokenEdits& edits) {
                                                  optimise::rewriteKernel(subject, wanted, edits, result);
                                              });
    }
    return optimised;
}

} // namespace kernlathe

#include "core/language/optimise/Footprints.h"

#include "core/base/Text.h"
#include "core/language/optimise/EditedKernel.h"
#include "core/language/optimise/Survey.h"

#include <clang/AST/TypeLoc.h>
#include <fmt/format.h>

namespace kernlathe::optimise {
namespace {

void addPiece(const Evaluator::Findings& findings, const Subject& subject, Footprints& footprints)
{
    for (ArgumentFootprint& argument : footprints.arguments)
        argument.touched.emplace_back();
    for (const MemoryAccess& access : findings.accesses) {
        const Wide bytes = subject.facts.arguments[access.parameter].bytes;
        const Bounds reach{access.offset.bounds.low, access.offset.bounds.high + access.size};
        if (access.isWrite && !reach.within({0, bytes}))
            subject.refuseAt(access.location,
                             fmt::format("the analysis cannot prove that this write stays within '{}'.",
                                         subject.kernel->getParamDecl(access.parameter)->getNameAsString()));
        const Interval part{static_cast<uint64_t>(std::clamp<Wide>(reach.low, 0, bytes)),
                            static_cast<uint64_t>(std::clamp<Wide>(reach.high, 0, bytes))};
        Interval& all = footprints.arguments[subject.sharerOf(access.parameter)].touched.back();
        if (part.size() > 0)
            all = all.size() == 0 ? part : Interval{std::min(all.begin, part.begin), std::max(all.end, part.end)};
    }
}

/// Returns whether the kernel asks for the size or the offset of its range.
bool measure(const Subject& subject, const std::vector<Interval>& pieces, Footprints& footprints)
{
    const Survey survey(subject, false, false);
    if (const std::optional<Diagnostic>& obstacle = survey.findings.obstacle)
        throw Error(Status::BadInput, obstacle->message, obstacle->place);
    for (size_t i = 0; i < subject.facts.arguments.size(); ++i)
        footprints.arguments.push_back(
            {i < 64 && (survey.settings.constants >> i & 1) != 0, !survey.settings.readOnly.contains(i)});
    for (const Interval& piece : pieces) {
        IdBounds part = survey.whole;
        part.at(survey.range.dimensions - 1) = piece;
        addPiece(survey.findingsIn(part), subject, footprints);
    }
    return survey.findings.asksForRange;
}

/// The kernel's own code then sees the size and the offset of the whole range.
void showWholeRange(const Subject& subject, TokenEdits& edits)
{
    for (const clang::FunctionDecl* function : functionsOf(subject.context)) {
        const Body body(function->getBody());
        for (const clang::Stmt* statement : body.statements()) {
            const std::string name = builtInCalledBy(statement);
            if (name != "get_global_size" && name != "get_global_offset")
                continue;
            const clang::SourceRange callee = llvm::cast<clang::CallExpr>(statement)->getCallee()->getSourceRange();
            if (!edits.canReplace(callee))
                subject.refuseAt(callee.getBegin(), "this call stands in a macro that cannot be written out.");
            const Extent& values = name == "get_global_size" ? subject.facts.global : subject.facts.offset;
            const std::string whole = Names(subject.context).fresh("whole_" + name.substr(4));
            edits.define(fmt::format("size_t {}(uint d) {{ return d == {} ? {}UL : {}(d); }} ", whole,
                                     values.size() - 1, values.back(), name));
            edits.replace(callee, whole);
        }
    }
}

/// Each pointer into global memory becomes a window, from which the kernel works out where the whole would start.
void addWindows(const Subject& subject, TokenEdits& edits)
{
    const clang::FunctionDecl& kernel = *subject.kernel;
    Names names(subject.context);
    std::string parameters;
    std::string pointers;
    for (const clang::ParmVarDecl* parameter : kernel.parameters()) {
        const clang::QualType type = parameter->getType();
        if (!type->isPointerType() || type->getPointeeType().getAddressSpace() != clang::LangAS::opencl_global)
            continue;
        if (!edits.canReplace(parameter->getLocation()))
            subject.refuseAt(parameter->getLocation(), "it stands in a macro that cannot be written out.");
        const std::string name = parameter->getNameAsString();
        const std::string window = names.fresh(name + "_window");
        const std::string start = names.fresh(name + "_start");
        edits.replace(parameter->getLocation(), window);
        parameters += ", ulong " + start;
        pointers +=
            fmt::format(" __typeof__({1}) {0} = (__typeof__({1}))((__global char*){1} - {2});", name, window, start);
    }
    const clang::SourceLocation brace = kernel.getBody()->getBeginLoc();
    const clang::SourceLocation bracket = kernel.getFunctionTypeLoc().getRParenLoc();
    if (!edits.canReplace(brace) || !edits.canReplace(bracket))
        subject.refuseAt(kernel.getLocation(), "it stands in a macro that cannot be written out.");
    edits.insertBefore(bracket, parameters);
    edits.insertAfter(brace, pointers);
}

} // namespace
} // namespace kernlathe::optimise

namespace kernlathe {

Footprints footprintsOf(const Code& written, Code running, const std::vector<std::string>& arguments,
                        const LaunchFacts& facts, const std::vector<Interval>& pieces)
{
    using namespace optimise;
    Footprints footprints{.code = std::move(running)};
    const bool isRewritten = footprints.code != written;
    if (Code unchanged = written; isRewritten) {
        footprints.refusal = editKernel(unchanged, arguments, facts, [&](const Subject& subject, TokenEdits&) {
            measure(subject, pieces, footprints);
        });
    }
    if (footprints.refusal)
        return footprints;
    footprints.refusal = editKernel(footprints.code, arguments, facts, [&](const Subject& subject, TokenEdits& edits) {
        // A rewritten kernel has the size of its range as a constant.
        if (!isRewritten && measure(subject, pieces, footprints))
            showWholeRange(subject, edits);
        addWindows(subject, edits);
    });
    return footprints;
}

} // namespace kernlathe

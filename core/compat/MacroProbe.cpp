#include "core/compat/MacroProbe.h"

#include "core/base/Text.h"
#include "core/compat/ProbePlans.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernlathe {
namespace {

/// The answers must fit into the least constant memory that a device may have.
constexpr size_t namesAtOnce = 2000;
constexpr uint64_t answerBytes = 16384;

/// The brackets keep an expansion with commas one argument, and some drivers have no variadic macros.
constexpr const char* macroProbeStart = R"(#define KERNLATHE_QUOTED(tokens) #tokens
#define KERNLATHE_EXPANDED(tokens) KERNLATHE_QUOTED(tokens)
__constant char kernlathe_answers[] =
)";

constexpr const char* macroProbeEnd = R"("end";
__kernel void kernlathe_macros(__global uchar* kernlathe_bytes)
{
    if (get_global_id(0) < sizeof kernlathe_answers)
        kernlathe_bytes[get_global_id(0)] = kernlathe_answers[get_global_id(0)];
}
)";

/// Source for a string that holds the expansion in brackets.
std::string expansionOf(const std::string& name)
{
    if (name.ends_with(')'))
        return fmt::format("#if {}\n\"(1)\"\n#else\n\"(0)\"\n#endif", name);
    // Without its brackets, a test such as __has_builtin is an error.
    return name.starts_with("__has_") ? fmt::format("\"({})\"", name) : fmt::format("KERNLATHE_EXPANDED(({}))", name);
}

std::optional<std::string> probeSomeMacros(std::span<const std::string> names, const std::string& options,
                                           const ProbeHost& host)
{
    std::string source = macroProbeStart;
    for (const std::string& name : names)
        source += fmt::format("#ifdef {}\n{}\n#endif\n\"\\n\"\n", name.substr(0, name.find('(')), expansionOf(name));
    ProbePlan probe(host, source + macroProbeEnd, "kernlathe_macros", answerBytes / sizeof(uint32_t), answerBytes);
    probe.plan.code.options = options;
    probe.plan.code.needs = HostNeeds{};
    if (probe.run().status != Status::Ok)
        return std::nullopt;

    std::string_view rest(reinterpret_cast<const char*>(probe.output().data()), answerBytes);
    rest = rest.substr(0, rest.find('\0'));
    std::string answers;
    for (const std::string& name : names) {
        const std::string_view line = takeLine(rest);
        answers += line.size() < 2 ? name + "\n" : fmt::format("{}={}\n", name, line.substr(1, line.size() - 2));
    }
    return rest == "end" ? std::optional(answers) : std::nullopt;
}

} // namespace

std::optional<std::string> probeMacros(const std::vector<std::string>& names, const std::string& options,
                                       const ProbeHost& host)
{
    std::string all;
    for (size_t first = 0; first < names.size(); first += namesAtOnce) {
        const std::optional<std::string> answers = probeSomeMacros(
            std::span(names).subspan(first, std::min(namesAtOnce, names.size() - first)), options, host);
        if (!answers)
            return std::nullopt;
        all += *answers;
    }
    return all;
}

} // namespace kernlathe

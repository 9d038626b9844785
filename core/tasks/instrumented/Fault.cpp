#include "core/tasks/instrumented/Fault.h"

#include <fmt/format.h>

namespace kernlathe {

bool isSameFault(const Fault& one, const Fault& other)
{
    const bool isSamePlace = one.place == other.place ||
                             (one.kind == Fault::Kind::Race && one.place == other.other && one.other == other.place);
    return one.kind == other.kind && isSamePlace && one.data == other.data;
}

std::string_view nameOf(Fault::Kind kind)
{
    static constexpr std::array<std::string_view, 6> names{
        "invalid-access", "race", "barrier-divergence", "uninitialised", "division-by-zero", "other"};
    return names.at(static_cast<size_t>(kind));
}

Diagnostics diagnosticsOf(const Fault& fault, Severity severity)
{
    Diagnostics diagnostics{{fault.place, severity,
                             fmt::format("{} In kernel '{}'{}.", fault.sentence, fault.kernel,
                                         fault.count > 1 ? fmt::format(", {} times", fault.count) : "")}};
    if (fault.other.line != 0 && fault.other != fault.place)
        diagnostics.push_back({fault.other, Severity::Note, "the other access is here."});
    return diagnostics;
}

} // namespace kernlathe

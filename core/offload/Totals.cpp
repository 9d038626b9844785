#include "core/offload/Totals.h"

#include "core/base/Refuse.h"

#include <cmath>

namespace kernlathe {

void countLaunch(const Launch& launch, std::span<const Number> variables, KernelTotals& totals)
{
    KernelTotal& total = totals[launch.kernel];
    const std::optional<double> before = total.launches++ == 0 ? 0.0 : total.flops;
    const double flops = launch.flops ? launch.flops->evaluate(variables).asReal() : 0;
    if (!(flops >= 0 && flops < HUGE_VAL))
        refuse({}, "flops is {}, and must be a finite number of 0 or more.", flops);
    total.flops = before && launch.flops ? std::optional(*before + flops) : std::nullopt;
}

void countPiece(const Launch& launch, const Range& range, std::span<const Number> variables,
                const std::function<uint64_t(size_t)>& bytesOf, KernelTotals& totals)
{
    KernelTotal& total = totals[launch.kernel];
    uint64_t groups = range.local.empty() || (total.pieces > 0 && total.groups == 0) ? 0 : 1;
    for (size_t i = 0; i < range.local.size(); ++i)
        groups *= (range.global[i] + range.local[i] - 1) / range.local[i];
    total.groups = groups == 0 ? 0 : total.groups + groups;
    total.items += countOf(range.global);
    ++total.pieces;
    uint64_t localBytes = 0;
    for (const Argument& argument : launch.arguments) {
        if (argument.kind == Argument::Kind::Local)
            localBytes += evaluateCount(argument.localBytes, variables, argument.name, 1);
    }
    total.localBytes = std::max(total.localBytes, localBytes);
    for (const auto& [data, access] : accessesOf(launch))
        total.bytes += bytesOf(data) * ((reads(access) ? 1 : 0) + (writes(access) ? 1 : 0));
}

} // namespace kernlathe

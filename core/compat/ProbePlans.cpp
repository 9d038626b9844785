#include "core/compat/ProbePlans.h"

#include "core/compat/Recovery.h"

#include <algorithm>

namespace kernlathe {

ProbePlan::ProbePlan(const ProbeHost& host, const std::string& source, const std::string& kernel, uint64_t words,
                     uint64_t workItems)
    : m_host(host)
{
    plan.code.text = source;
    plan.remedies = Remedies{.lowersPinLimit = false, .hostClock = true};
    Data& data = plan.data.emplace_back(Data{"probe", {}, {scalarType(Scalar::UInt), {words}}});
    data.mode = MemoryMode::Pageable;
    data.initial = host.allocate(data.shape.bytes());
    data.result = host.allocate(data.shape.bytes());
    Launch launch{kernel, {}, {Formula::ofSize(workItems)}, {Formula::ofSize(1)}};
    launch.arguments.push_back({"words", Argument::Kind::Buffer});
    plan.steps.push_back({{}, {std::move(launch)}});
}

std::span<uint32_t> ProbePlan::input() const
{
    return {reinterpret_cast<uint32_t*>(plan.data[0].initial->data()), plan.data[0].shape.count()};
}

std::span<const uint32_t> ProbePlan::output() const
{
    return {reinterpret_cast<const uint32_t*>(plan.data[0].result->data()), plan.data[0].shape.count()};
}

void ProbePlan::addArgument(std::span<const std::byte> bytes)
{
    std::vector<Argument>& arguments = plan.steps[0].launches[0].arguments;
    arguments.push_back(
        {"value" + std::to_string(arguments.size()), Argument::Kind::Value, {{bytes.begin(), bytes.end()}}});
}

std::string ProbePlan::faultAgainst(std::span<const uint32_t> wanted, const std::vector<Workaround>& rewrites) const
{
    const Report report = run(rewrites);
    if (report.status == Status::Ok)
        return std::ranges::equal(output(), wanted) ? "" : "wrong values came back, with no error.";
    return symptomOf(report);
}

Findings foundNeeded(Workaround workaround, const std::string& observation, uint64_t limit)
{
    return {.decisions = {{workaround, {true, Decision::Origin::Probe, "in a probe " + observation, limit}}}};
}

} // namespace kernlathe

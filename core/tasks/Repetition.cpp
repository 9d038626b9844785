#include "core/tasks/Repetition.h"

#include "core/compat/Recovery.h"
#include "core/model/Pieces.h"
#include "core/model/Preflight.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernlathe {
namespace {

void shiftData(std::vector<Step>& steps, size_t by)
{
    const auto shift = [by](std::vector<size_t>& indices) {
        for (size_t& index : indices)
            index += by;
    };
    for (Step& step : steps) {
        shift(step.reset);
        shift(step.swap);
        for (UntilRead& read : step.untilReads)
            read.data += by;
        for (DataWrite& write : step.writes) {
            write.data += by;
            if (write.from)
                *write.from += by;
        }
        for (Launch& launch : step.launches) {
            for (Argument& argument : launch.arguments)
                argument.data += by;
            if (launch.split)
                shift(launch.split->cut);
        }
        shiftData(step.steps, by);
    }
}

} // namespace

Plan inOnePiece(const Plan& plan, const Device& device)
{
    Plan whole = plan;
    changeLaunches(whole.steps, [](Launch& launch) {
        if (launch.split && launch.split->chunk == 0)
            launch.split->chunk = UINT64_MAX;
    });
    try {
        checkPlan(whole, device);
    } catch (const Error&) {
        return plan;
    }
    return bytesOf(plan) <= std::min(device.globalBytes / 2, 2 * limits::GiB) ? whole : plan;
}

void throwIfFailed(const Report& report)
{
    if (report.status != Status::Ok)
        throw errorOf(report);
}

void renewInputs(const Plan& plan)
{
    for (const Data& data : plan.data) {
        if (data.initial)
            data.initial->renew();
    }
}

Job withoutResults(const Job& job)
{
    Job bare{job.plan, job.program, job.switches};
    for (Data& data : bare.plan.data)
        data.result = nullptr;
    return bare;
}

uint64_t Rotation::setsFor(const Plan& plan, const Device& device, double kernelMs)
{
    // So long takes a slow device of its kind to stream more than its cache holds.
    const double longestMs = device.type == DeviceType::Gpu ? 3 : 50;
    constexpr double mostSets = 32;
    const uint64_t room = std::min(bytes, device.globalBytes / 8);
    const auto affordable = static_cast<uint64_t>(std::clamp(longestMs / std::max(kernelMs, 1e-3), 1.0, mostSets));
    return std::min(room / std::max<uint64_t>(bytesOf(plan), 1) + 1, affordable);
}

MemoryPtr Rotation::Copies::of(const MemoryPtr& original, const std::string& name)
{
    Copy& copy = m_copies[name];
    if (copy.original != original) {
        copy = {original, m_allocate(original->size())};
        std::ranges::copy(original->bytes(), copy.memory->data());
    }
    return copy.memory;
}

Rotation::Rotation(const Job& job, const Device& device, uint64_t sets, Copies& copies)
    : m_job{inOnePiece(job.plan, device), job.program, job.switches}, m_sets(sets)
{
    Plan& plan = m_job.plan;
    // Results are not downloaded. One that lies in place is kept: it costs nothing, and saves the worker a buffer.
    for (Data& data : plan.data)
        data.result = liesInPlace(data, device) ? data.result : nullptr;
    const Plan first{.data = plan.data, .steps = plan.steps};
    for (uint64_t set = 1; set < sets; ++set) {
        std::vector<Step> steps = first.steps;
        shiftData(steps, plan.data.size());
        std::ranges::move(steps, std::back_inserter(plan.steps));
        for (Data data : first.data) {
            data.name = fmt::format("{} (set {})", data.name, set + 1);
            data.result = nullptr;
            if (data.initial && (device.worksInPlace() || data.mode == MemoryMode::ZeroCopy))
                data.initial = copies.of(data.initial, data.name);
            plan.data.push_back(std::move(data));
        }
    }
}

KernelTotals Rotation::totalsOf(const Report& report) const
{
    KernelTotals totals = report.totals;
    for (auto& [kernel, total] : totals) {
        for (uint64_t* count : {&total.launches, &total.pieces, &total.bytes, &total.items, &total.groups})
            *count /= m_sets;
        total.ms /= static_cast<double>(m_sets);
        if (total.flops)
            *total.flops /= static_cast<double>(m_sets);
    }
    return totals;
}

} // namespace kernlathe

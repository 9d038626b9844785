#include "core/tasks/ReferenceOutputs.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace kernlathe {

Tolerance usualToleranceOf(const Type& element)
{
    return {.relative = std::ranges::all_of(leavesOf(element), isReal, &Leaf::scalar) ? 1e-5 : 0};
}

std::vector<Expectation> expectationsFrom(const Job& job, const std::optional<Tolerance>& tolerance)
{
    std::vector<Expectation> expectations;
    for (const Data& data : job.plan.data) {
        if (!data.result || std::ranges::count(job.expectations, data.name, &Expectation::data) > 0)
            continue;
        expectations.push_back({data.name, copyOf({data.shape, data.result}),
                                tolerance.value_or(usualToleranceOf(data.shape.element)), data.place});
    }
    return expectations;
}

Job ReferenceOutputs::checkedJob(Job job)
{
    for (const Expectation& reference : m_references) {
        const auto output = job.outputs.find(reference.data);
        const Shape& wanted = reference.wanted.shape;
        if (output == job.outputs.end() || output->second.shape != wanted)
            throw Error(Status::Mismatch,
                        fmt::format("'{}' is no longer an output of {}.", reference.data, toString(wanted)));
        job.expectations.push_back(reference);
    }
    for (Data& data : job.plan.data) {
        if (!std::exchange(data.isOverwritten, false))
            continue;
        MemoryPtr& pattern = m_patterns[data.name];
        if (!pattern || pattern->size() != data.shape.bytes()) {
            pattern = m_allocate(data.shape.bytes());
            std::ranges::fill(pattern->bytes(), std::byte{0x5A});
        }
        data.initial = pattern;
    }
    return job;
}

} // namespace kernlathe

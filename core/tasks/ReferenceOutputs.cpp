#include "core/tasks/ReferenceOutputs.h"

#include "core/platform/SharedMemory.h"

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

Job ReferenceOutputs::onTrial(Job job)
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
        MemoryPtr& rubbish = m_rubbish[data.name];
        if (!rubbish || rubbish->size() != data.shape.bytes()) {
            rubbish = allocateShared(data.shape.bytes());
            std::ranges::fill(rubbish->bytes(), std::byte{0x5A});
        }
        data.initial = rubbish;
    }
    return job;
}

} // namespace kernlathe

#include "core/analysis/Referee.h"

#include "core/ipc/SharedMemory.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace kernlathe {

std::vector<Expectation> expectationsFrom(const Job& job, const std::optional<Tolerance>& tolerance)
{
    std::vector<Expectation> expectations;
    for (const Data& data : job.plan.data) {
        if (!data.result || std::ranges::count(job.expectations, data.name, &Expectation::data) > 0)
            continue;
        const Array copy = makeArray(data.shape);
        std::ranges::copy(data.result->bytes(), copy.memory->data());
        const bool isAllReal = std::ranges::all_of(leavesOf(data.shape.element), isReal, &Leaf::scalar);
        expectations.push_back(
            {data.name, copy, tolerance.value_or(Tolerance{.relative = isAllReal ? 1e-5 : 0}), data.place});
    }
    return expectations;
}

Job Referee::onTrial(Job job)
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

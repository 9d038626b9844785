#pragma once

#include "core/model/Preflight.h"
#include "core/offload/OpenCl.h"
#include "core/offload/Run.h"

namespace kernlathe {

/// Gives the launches of an instrumented program their further arguments, and fills in the report's `observed`.
class Observer {
public:
    Observer(const Observation& observation, Run& run);

    void noteSwap(size_t first, size_t second);
    /// The host has changed those bytes.
    void noteReset(size_t data, Interval bytes = {0, UINT64_MAX});
    /// For the next launch only.
    void notePiece(const Pieces& pieces, uint64_t index);
    void setArguments(cl::Kernel& kernel, const Launch& launch, const Range& range, std::span<const Number> variables);

private:
    struct Cut {
        const Pieces* pieces = nullptr;
        uint64_t index = 0;
    };

    bool isCut(const Launch& launch, size_t data) const;
    Shape shapeSeen(const Launch& launch, size_t data) const;
    size_t formOf(const Launch& launch, const Range& range);
    /// The watched id, and the word with its offset and size.
    std::pair<uint64_t, uint64_t> watchIn(const Launch& launch, bool isRecorded) const;
    /// What resources/instrument/profile.cl is told of the kernel's next launch.
    uint64_t samplingOf(const Launch& launch, const Range& range);
    cl_ulong2 boundsOf(const Launch& launch, const Argument& argument, std::span<const Number> variables) const;

    const Observation& m_observation;
    const Plan& m_plan;
    Report& m_report;
    std::map<LaunchForm, size_t> m_forms;
    std::map<std::string, uint64_t> m_piecesSoFar;
    Cut m_cut;
    uint64_t m_enqueued = 0;
};

} // namespace kernlathe

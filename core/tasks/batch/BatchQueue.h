#pragma once

#include <condition_variable>
#include <list>
#include <mutex>
#include <optional>
#include <set>
#include <stop_token>

namespace kernlathe {

/// Hands the items of a batch to the threads of its devices. What fails on one device is offered to the others. Items
/// and devices are indices.
class BatchQueue {
public:
    struct Turn {
        size_t item = 0;
        std::set<size_t> failedOn;
    };

    BatchQueue(size_t items, size_t devices);

    /// Waits while another device's item may still come back. Returns nothing when the device is done.
    std::optional<Turn> take(size_t device, const std::stop_token& stop);

    // Each turn ends with finish(), or with a passOn() that returns true.

    void finish();
    /// Returns false if no device is left to try it.
    bool passOn(Turn turn, size_t device);

    /// Gives the device no more work. Returns false, and does nothing, if it is the last.
    bool retire(size_t device);
    /// Gives no device any more work. Returns whether some was left.
    bool end();

private:
    bool hasUntried(const Turn& turn) const;

    std::mutex m_mutex;
    std::condition_variable_any m_changed;
    size_t m_items;
    size_t m_next = 0;
    size_t m_underWay = 0;
    std::list<Turn> m_passedOn;
    std::set<size_t> m_working;
};

} // namespace kernlathe

#pragma once

#include "core/model/Pieces.h"
#include "core/offload/Run.h"
#include "core/offload/Store.h"
#include "core/offload/Transfers.h"
#include "core/offload/Zeros.h"

namespace kernlathe {

/// The stores for the pieces of some data, by size, lane, and whether kernels write them.
using PieceStores = std::map<std::tuple<uint64_t, size_t, bool>, StorePtr>;

/// What stays on the device between runs.
struct DeviceMemory {
    /// The stores of the data of one name.
    struct Kept {
        StorePtr pristine; ///< The first contents.
        uint64_t revision = 0;
        StorePtr working;           ///< For data that kernels change, or that starts as zeros.
        bool pristineWraps = false; ///< It lies in the memory of a Plan.
        bool workingWraps = false;
        MemoryPtr scratch; ///< Where streamed data is kept on the host, if not in its result.
        PieceStores pieces;
    };

    explicit DeviceMemory(const Session& device) : session(device), images(device), transfers(device), zeros(device) {}

    /// Calls `renew` while all contents are on the host, and nothing here holds on to the session's context.
    void outlive(const std::function<void()>& renew);

    const Session& session;
    Images images;
    Transfers transfers;
    Zeros zeros;
    std::map<std::string, Kept> kept;

    /// What a frame has left for the next one, by the name of the data that will start from it.
    std::map<std::string, StorePtr> carried;
    uint64_t carriedState = 0;
};

/// Where each piece of a plan's data is during one run. Data is *resident* on the device, or it is *streamed*:
/// it stays on the host, and only the pieces of launches visit the device.
class Placements {
public:
    /// Pins and allocates what the last run did not leave behind.
    Placements(DeviceMemory& memory, Run& run);
    /// Lets go of borrowed memory.
    ~Placements();
    Placements(const Placements&) = delete;
    Placements& operator=(const Placements&) = delete;

    /// Gives all data its first contents.
    void start();
    void reset(size_t data);
    void swap(size_t first, size_t second);
    /// Returns the bytes of the data that it has changed.
    Interval write(const DataWrite& write, std::span<const Number> variables);
    Number read(size_t data, uint64_t offset, Scalar scalar);
    /// Brings the results to the host. Throws an Error if a kernel wrote past the end of its data.
    void finish();

    Store& whole(size_t data);
    /// Whether the data's pieces may be given a lane.
    bool canOverlap(size_t data) const { return !m_slots.at(data).store; }
    /// Whether the data's pieces go straight into its result and nowhere else, so that they outlive a failed run.
    bool keepsPieces(size_t data) const;

    /// Drops what only the last run used.
    void dropSpares();

    /// A store of `capacity` bytes that starts with the window's.
    Store& loadPiece(size_t data, const StreamPlan::Window& window, uint64_t capacity, const Lane* lane);
    /// Puts the piece's own share back into the data.
    void savePiece(size_t data, Store& piece, const StreamPlan::Window& window, const Lane* lane);
    /// Called when all pieces of the data have been done.
    void endPieces(size_t data, bool wereSaved);

private:
    struct Slot {
        const Data* data = nullptr;
        Usage usage;
        DeviceMemory::Kept* kept = nullptr;
        Placement route;
        StorePtr store;          ///< Of resident data.
        MemoryPtr current;       ///< Of streamed data: its contents now; null for zeros.
        MemoryPtr own;           ///< Of streamed data: where its pieces are saved.
        PieceStores sparePieces; ///< Those of the last run that this one has not used yet.
        StorePtr gathered;       ///< Of streamed data: where its first contents are put together for the next run.
        cl::Event gathering;     ///< The last copy into that.
    };

    void placeResident(Slot& slot);
    void placeStreamed(Slot& slot);
    StorePtr makeStore(const Slot& slot, uint64_t size, MemoryPtr host, bool writable) const;
    void pin(Slot& slot, const MemoryPtr& host);
    void watch(const Slot& slot, const Store& store) const;
    void keepState();
    void deliver(Slot& slot);

    DeviceMemory& m_memory;
    Run& m_run;
    const StreamPlan* m_stream = nullptr; ///< Only a plan of one launch has one.
    std::vector<Slot> m_slots;
};

} // namespace kernlathe

#pragma once

#include "core/offload/Images.h"

namespace kernlathe {

/// Bytes on the device. They live in a buffer; an image object follows the buffer for as long as kernels ask for one.
class Store {
public:
    static constexpr uint64_t guardBytes = 256;

    /// With `host` the device works on that memory; without, it allocates its own.
    /// What kernels may write gets guard bytes after its end, where there is room. `isConstant` says that the store
    /// must also stay within the device's limit for constant memory.
    Store(const Session& session, Images& images, uint64_t size, MemoryPtr host, bool writable, bool isConstant);
    ~Store();
    Store(const Store&) = delete;
    Store& operator=(const Store&) = delete;

    uint64_t size() const { return m_size; }
    bool isConstant() const { return m_isConstant; }
    const MemoryPtr& host() const { return m_host; }

    /// Each brings that form up to date. `access` says what the caller is about to do with it.
    const cl::Buffer& buffer(Access access);
    const cl::Memory& image(const Shape& shape, ImageKind kind, bool normalized, Access access);
    /// For a caller who is about to replace every byte.
    const cl::Buffer& bufferToReplace();

    /// Called when the host has changed its memory, of which a driver may have made a copy.
    void rewrap();
    /// Between these two the bytes are on the host, and the store holds nothing of the context.
    void park();
    void unpark();

    /// Makes what the device wrote visible in the host's memory.
    void publish();
    /// How far past the end a kernel has written, as far as the guard bytes reach. The device is asked only if the
    /// buffer has been given out for writing since the last call.
    uint64_t overrun();

private:
    const Session& m_session;
    Images& m_images;
    uint64_t m_size;
    MemoryPtr m_host;
    bool m_protects;
    bool m_isConstant;
    uint64_t m_guard = 0;
    std::optional<uint64_t> m_overrun;
    cl::Buffer m_buffer;
    std::vector<std::byte> m_parked;
    std::optional<ImageObject> m_image;
    bool m_bufferIsCurrent = true;
    bool m_imageIsCurrent = false;
};

using StorePtr = std::shared_ptr<Store>;

} // namespace kernlathe

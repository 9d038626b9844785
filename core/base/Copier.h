#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <thread>
#include <vector>

namespace kernlathe {

/// Copies on several threads, since one cannot keep a bus busy. Copies follow each other faster than a thread wakes,
/// so the threads stay awake for a moment after each.
class Copier {
public:
    /// It leaves so many cores to others.
    explicit Copier(unsigned spareCores = 0);
    ~Copier();
    Copier(const Copier&) = delete;
    Copier& operator=(const Copier&) = delete;

    void copy(std::byte* to, const std::byte* from, uint64_t size);

private:
    /// Returns false if there was none left to take.
    bool copyBlock();
    void help();

    unsigned m_threadCount;
    std::byte* m_to = nullptr;
    const std::byte* m_from = nullptr;
    uint64_t m_size = 0;
    std::atomic<uint64_t> m_untaken = 0; ///< Blocks.
    std::atomic<uint64_t> m_unfinished = 0;
    std::atomic<uint32_t> m_copies = 0; ///< What sleeping threads wait on.
    std::atomic<bool> m_isOver = false;
    std::vector<std::jthread> m_threads;
};

} // namespace kernlathe

#include "core/base/Copier.h"

#include "core/base/Copy.h"
#include "core/base/Limits.h"
#include "core/base/Stopwatch.h"

#include <algorithm>
#include <cstring>

namespace kernlathe {
namespace {

constexpr uint64_t blockBytes = 32 * limits::KiB;
constexpr unsigned mostThreads = 16;
constexpr double wakefulMs = 0.5;

} // namespace

Copier::Copier(unsigned spareCores)
{
    static const unsigned cores = std::thread::hardware_concurrency();
    m_threadCount = std::min(cores - std::min(cores, spareCores), mostThreads);
}

Copier::~Copier()
{
    m_isOver = true;
    ++m_copies;
    m_copies.notify_all();
}

void Copier::copy(std::byte* to, const std::byte* from, uint64_t size)
{
    if (size <= 4 * blockBytes) {
        std::memcpy(to, from, size);
        return;
    }
    while (m_threads.size() + 1 < m_threadCount)
        m_threads.emplace_back([this] { help(); });
    m_to = to;
    m_from = from;
    m_size = size;
    m_untaken = m_unfinished = (size + blockBytes - 1) / blockBytes;
    ++m_copies;
    m_copies.notify_all();
    while (m_unfinished > 0) {
        if (!copyBlock())
            std::this_thread::yield();
    }
}

bool Copier::copyBlock()
{
    for (uint64_t untaken = m_untaken; untaken > 0;) {
        if (!m_untaken.compare_exchange_weak(untaken, untaken - 1))
            continue;
        const uint64_t start = (untaken - 1) * blockBytes;
        copyPastCache(m_to + start, m_from + start, std::min(blockBytes, m_size - start));
        --m_unfinished;
        return true;
    }
    return false;
}

void Copier::help()
{
    Stopwatch idle;
    for (uint32_t copies = m_copies; !m_isOver; copies = m_copies) {
        if (copyBlock()) {
            idle = {};
        } else if (idle.ms() < wakefulMs) {
            std::this_thread::yield();
        } else {
            m_copies.wait(copies);
            idle = {};
        }
    }
}

} // namespace kernlathe

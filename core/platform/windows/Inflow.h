#pragma once

#include <optional>
#include <span>
#include <vector>

// Windows cannot wait for a pipe to have bytes. So a thread reads each pipe, and the functions here take from it.

namespace kernlathe {

/// `atEnd` is called on that thread when the other end closes.
void startInflow(int handle, void (*atEnd)() = nullptr);
void dropInflow(int handle);

/// Returns how many bytes it has filled, which may be 0, or nothing at the end of the pipe. It does not wait.
std::optional<size_t> takeInflow(int handle, std::span<char> bytes);

/// Waits at most that long until one of the pipes has bytes, or has ended. Returns whether the first is so.
bool waitForInflow(const std::vector<int>& handles, int ms);

} // namespace kernlathe

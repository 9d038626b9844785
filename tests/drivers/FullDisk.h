#pragma once

/// Simulates a disk that fills: this process may write that many more bytes to files in the folder, and then gets
/// ENOSPC. A null folder ends that. A program that preloads the library takes both from
/// KERNLATHE_FULL_DISK=BYTES:FOLDER.
extern "C" void simulateFullDisk(const char* folder, long bytes);

namespace kernlathe::test {

/// The folder's simulated disk is nearly full while this lives.
struct FullDisk {
    FullDisk(const char* folder, long bytes) { simulateFullDisk(folder, bytes); }
    ~FullDisk() { simulateFullDisk(nullptr, 0); }
    FullDisk(const FullDisk&) = delete;
    FullDisk& operator=(const FullDisk&) = delete;
};

} // namespace kernlathe::test

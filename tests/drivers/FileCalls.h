#pragma once

#include <string>

namespace kernlathe::test {

/// From now on, notes each call of the C library by which this thread opens or looks at a path that has `part` in it.
/// An empty text ends that. With `exceptQt`, Qt's own calls do not count, as those of its file dialogs.
void noteFileCalls(const std::string& part, bool exceptQt = false);

/// The calls that were noted, a line each. It forgets them.
std::string takeFileCalls();

/// Simulates a slow disk: while it holds, fsync() does not return.
void holdSyncing(bool holds);
bool isSyncingHeldUp();

} // namespace kernlathe::test

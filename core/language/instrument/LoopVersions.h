#pragma once

#include "core/language/instrument/Origins.h"

namespace kernlathe {

/// A test of each access keeps a CPU's compiler from vectorising a loop. So a plain counted loop is compiled twice.
/// Before it starts, the accesses that go up by the same step in each round are tested for all rounds at once. If they
/// pass, the version without their tests runs, in which the constant `kli_proven` is 1. Adds those accesses to
/// `edits.proven`.
///
/// The loop must have nothing at which work-items wait for each other.
void addLoopVersions(FunctionEdits& edits, Origins& origins, const clang::ForStmt& loop);

} // namespace kernlathe

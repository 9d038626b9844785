#pragma once

#include <kernlathe/Error.h>

#include <stop_token>

namespace kernlathe {

/// Null if there is none.
const Diagnostic* firstError(const Diagnostics& diagnostics);
bool hasErrors(const Diagnostics& diagnostics);
void append(Diagnostics& to, const Diagnostics& more);

/// Whether both are at the same line, and the message of `fuller` starts with that of `other`.
bool isSameRemark(const Diagnostic& fuller, const Diagnostic& other);

/// Adds what the list does not say yet. Clang and a driver that is built on it often say the same.
void merge(Diagnostics& into, const Diagnostics& more);

/// Throws an Error of kind Cancelled once a stop has been asked for.
void throwIfStopped(const std::stop_token& stop);

} // namespace kernlathe

#pragma once

#include "core/base/Error.h"

#include <fmt/core.h>

namespace kernlathe {

/// Throws an Error of kind BadInput.
template <typename... Args>
[[noreturn]] void refuse(const Place& place, fmt::format_string<Args...> sentence, Args&&... args)
{
    throw Error(Status::BadInput, fmt::format(sentence, std::forward<Args>(args)...), place);
}

/// Runs `work`. An Error that has no place yet gets this one, and `subject` before its sentence.
template <typename Work>
auto withErrorPlace(const Place& place, std::string_view subject, Work&& work)
{
    try {
        return std::forward<Work>(work)();
    } catch (const Error& error) {
        if (!error.place().file.empty() || error.status() == Status::Cancelled)
            throw;
        throw Error(error.status(), subject.empty() ? error.what() : fmt::format("{}: {}", subject, error.what()),
                    place, error.diagnostic().fixes);
    }
}

} // namespace kernlathe

#pragma once

#include "core/runner/connection/Helper.h"

namespace kernlathe {

/// The answer, if it is of the kind expected. A Failure becomes the Error that it was.
template <typename Expected>
Expected expectAnswer(message::Any answer)
{
    if (const auto* failure = std::get_if<message::Failure>(&answer))
        throw Error(failure->status, failure->diagnostic.message, failure->diagnostic.place);
    if (!std::holds_alternative<Expected>(answer))
        throw Error(Status::Crashed, "a helper answered out of turn.");
    return std::get<Expected>(std::move(answer));
}

} // namespace kernlathe

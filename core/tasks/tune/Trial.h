#pragma once

#include "core/statistics/Spread.h"
#include "core/tasks/tune/LocalSizes.h"

namespace kernlathe {

/// What became of one choice.
struct Trial {
    enum class Outcome : uint8_t {
        Right,
        Wrong,      ///< Its output is wrong.
        Refused,    ///< A limit of the device, or a size that makes no sense, forbids it. Nothing was launched.
        Failed,     ///< It did not build, crashed or hung.
        Unfinished, ///< The budget ran out.
        RuledOut    ///< By `require`. Such trials are only counted.
    };

    Choice choice; ///< With every tunable parameter.
    Outcome outcome = Outcome::Right;
    Status status = Status::Ok;
    std::string why; ///< If it is not right.
    Spread ms;
    LocalSizes locals; ///< The local sizes that could be tried with its parameters.

    bool isRight() const { return outcome == Outcome::Right; }
    /// Takes its outcome from the error.
    void fail(const Error& error);
};

/// "right", "wrong", "refused", "unfinished", or the name of a failure's status.
std::string_view outcomeName(const Trial& trial);

/// The indices of the trials whose output was right, the fastest first.
std::vector<size_t> ranking(const std::vector<Trial>& trials, double Spread::* time = &Spread::median);

} // namespace kernlathe

#include "core/tasks/tune/Trial.h"

#include "core/project/plan/Tunables.h"

namespace kernlathe {

void Trial::fail(const Error& error)
{
    static const std::map<Status, Outcome> outcomes{{Status::Mismatch, Outcome::Wrong},
                                                    {Status::BadInput, Outcome::Refused},
                                                    {Status::Cancelled, Outcome::Unfinished}};
    status = error.status();
    outcome = outcomes.contains(status) ? outcomes.at(status) : Outcome::Failed;
    if (dynamic_cast<const BrokenRule*>(&error))
        outcome = Outcome::RuledOut;
    why = status == Status::Cancelled ? "it was stopped before its end." : error.what();
    ms = {};
}

std::string_view outcomeName(const Trial& trial)
{
    static constexpr std::array<std::string_view, 6> names{"right", "wrong", "refused", "", "unfinished", "refused"};
    return trial.outcome == Trial::Outcome::Failed ? statusName(trial.status)
                                                   : names.at(static_cast<size_t>(trial.outcome));
}

std::vector<size_t> ranking(const std::vector<Trial>& trials, double Spread::* time)
{
    std::vector<size_t> right;
    for (size_t i = 0; i < trials.size(); ++i) {
        if (trials[i].isRight())
            right.push_back(i);
    }
    std::ranges::stable_sort(right, {}, [&](size_t i) { return trials[i].ms.*time; });
    return right;
}

} // namespace kernlathe

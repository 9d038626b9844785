#pragma once

#include "core/model/Preflight.h"
#include "core/project/plan/Tunables.h"
#include "core/statistics/Spread.h"

namespace kernlathe {

/// Local sizes to try, by kernel, the likeliest first.
using LocalSizes = std::map<std::string, std::vector<Extent>>;

/// For the launches that state none. Each divides its launch's range, and is within the device's and the kernel's
/// limits.
LocalSizes localSizesFor(const Plan& plan, const Device& device, const KernelLimitsByName& kernels);

/// What became of one choice.
struct Trial {
    enum class Outcome : uint8_t {
        Right,
        Wrong,     ///< Its output is wrong.
        Refused,   ///< A rule of the project or a limit of the device forbids it. Nothing was launched.
        Failed,    ///< It did not build, crashed or hung.
        Unfinished ///< The budget ran out.
    };

    Choice choice; ///< With every tunable parameter.
    Outcome outcome = Outcome::Right;
    Status status = Status::Ok;
    std::string why; ///< If it is not right.
    Spread ms;
    LocalSizes locals; ///< The local sizes that could be tried with its parameters.
};

/// "right", "wrong", "refused", "unfinished", or the name of a failure's status.
std::string_view outcomeName(const Trial& trial);

/// The indices of the trials whose output was right, the fastest first.
std::vector<size_t> ranking(const std::vector<Trial>& trials);

/// Says what to try next. The most promising choices come first, in case the budget cuts the search short:
/// 1. the best choice so far, with one parameter changed;
/// 2. the local sizes of the best choice;
/// 3. all other combinations of parameters;
/// 4. their local sizes.
class TuningSpace {
public:
    /// Throws an Error past the limit of combinations.
    explicit TuningSpace(std::vector<Tunable> tunables);

    /// The values that the project has.
    const Choice& start() const { return m_start; }

    /// Returns nothing once every choice has been tried.
    std::optional<Choice> next(const std::vector<Trial>& trials);

private:
    bool isNew(const Choice& choice) { return m_given.insert(toString(choice)).second; }
    std::optional<Choice> otherParameter(Choice from);
    std::optional<Choice> otherLocal(const Trial& from);
    std::optional<Choice> anyCombination();

    std::vector<Tunable> m_tunables;
    Choice m_start;
    uint64_t m_combinations = 1;
    size_t m_varied = 0; ///< The parameter whose values are being gone through.
    uint64_t m_visited = 0;
    std::set<std::string> m_given;
};

} // namespace kernlathe

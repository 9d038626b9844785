#include "core/tasks/tune/SavedSearch.h"

#include "core/base/FileWriter.h"
#include "core/base/Files.h"
#include "core/base/Fingerprint.h"
#include "core/base/Limits.h"
#include "core/base/Log.h"
#include "core/compat/Findings.h"
#include "core/platform/System.h"
#include "core/toml/Toml.h"

#include <nlohmann/json.hpp>

#include <filesystem>

namespace kernlathe {

SavedSearch::SavedSearch(const Project& project, const Device& device, const TuningTerms& terms)
    : m_path(fmt::format("{}/searches/{}/{}", cacheFolder(), fingerprintOf(device),
                         fingerprintOf(terms.identity + formatValue(project.root)))),
      m_terms(terms)
{
}

void SavedSearch::save(std::span<const Trial> trials) const
{
    nlohmann::json list = nlohmann::json::array();
    for (const Trial& trial : trials) {
        if (trial.outcome == Trial::Outcome::Unfinished)
            continue;
        nlohmann::json values = nlohmann::json::array();
        for (const Tunable& tunable : m_terms.tunables) {
            const Number value = trial.choice.parameters.at(tunable.name);
            values.push_back({value.kind, value.bits});
        }
        std::map<std::string, Extent> rewrites;
        for (const auto& [kernel, recipe] : trial.choice.rewrites)
            rewrites[kernel] = numbersOf(recipe);
        const Spread& ms = trial.ms;
        list.push_back({values, trial.choice.locals, trial.outcome, trial.status, trial.why, ms.count, ms.median,
                        ms.least, ms.greatest, trial.locals, rewrites});
    }
    writeFile(m_path, withChecksum(list.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace)),
              Durability::Cache);
}

std::vector<Trial> SavedSearch::load() const
{
    std::vector<Trial> trials;
    if (std::error_code ignored; !std::filesystem::exists(m_path, ignored))
        return trials;
    try {
        const std::string text = readFile(m_path, {limits::messageBytes});
        for (const nlohmann::json& saved : nlohmann::json::parse(checkedBody(text))) {
            Trial& trial = trials.emplace_back(Trial{{{}, saved.at(1)},
                                                     saved.at(2),
                                                     saved.at(3),
                                                     saved.at(4),
                                                     {saved.at(5), saved.at(6), saved.at(7), saved.at(8)},
                                                     saved.at(9)});
            for (size_t i = 0; i < m_terms.tunables.size(); ++i)
                trial.choice.parameters[m_terms.tunables[i].name] = {saved.at(0).at(i).at(0), saved.at(0).at(i).at(1)};
            for (const auto& [kernel, numbers] : saved.at(10).get<std::map<std::string, Extent>>())
                trial.choice.rewrites[kernel] = recipeFrom(numbers);
        }
    } catch (const std::exception& error) {
        log().warn("An earlier search is dropped: {}", error.what());
        trials.clear();
    }
    return trials;
}

void SavedSearch::forget() const
{
    std::error_code ignored; // What cannot be removed still holds.
    std::filesystem::remove(m_path, ignored);
}

} // namespace kernlathe

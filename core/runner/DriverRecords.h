#pragma once

#include "core/compat/Findings.h"

namespace kernlathe {

/// Keeps the rules, and the findings about each driver, in step with their files.
class DriverRecords {
public:
    /// The built-in ones, and then the user's. Throws an Error if the user's file has a mistake.
    const Rules& rules();

    const Findings& findingsOf(const Device& device);

    /// Where the cache cannot be written, findings last as long as this object.
    void keep(const Device& device, Findings findings);
    void add(const Device& device, const Findings& more);

    /// All that the driver has said of its macros under those build options; see MacroAnswers.h.
    const std::string& macrosOf(const Device& device, const std::string& options);
    void addMacros(const Device& device, const std::string& options, const std::string& answers);
    void forgetMacros(const Device& device);

    /// Rises whenever the rules or any findings have changed.
    uint64_t edition() const { return m_edition; }

private:
    template <typename Contents>
    struct File {
        Contents contents;
        std::string stamp;
    };

    uint64_t m_edition = 0;
    File<Rules> m_rules;
    std::map<std::string, File<Findings>> m_findings;
    std::map<std::string, File<std::string>> m_macros;
};

} // namespace kernlathe

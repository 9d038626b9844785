#pragma once

#include "core/model/Formula.h"

#include <map>
#include <set>

namespace kernlathe {

enum class HostLanguage : uint8_t { Cpp, Python };

/// Gives out identifiers that are like the users' names, and clash with nothing in either language.
class Identifiers {
public:
    /// `suffix` keeps it apart from keywords and from the names of the fixed parts.
    std::string fresh(std::string_view name, std::string_view suffix);

private:
    std::set<std::string> m_taken; ///< In lower case, since some become file names, whose case may not count.
};

/// Spells the small parts of a host program.
struct HostText {
    HostLanguage language = HostLanguage::Cpp;

    bool isPython() const { return language == HostLanguage::Python; }
    std::string either(std::string_view cpp, std::string_view python) const
    {
        return std::string(isPython() ? python : cpp);
    }

    /// A string literal, for any bytes.
    std::string quoted(std::string_view text) const;
    /// A comment that stays on one line, whatever the text holds.
    std::string comment(std::string_view text) const;
    std::string truth(bool value) const { return value ? either("true", "True") : either("false", "False"); }
    /// The host language's type for it. A half is kept as a 16-bit integer.
    std::string typeOf(Scalar scalar) const;
    std::string literal(Number number) const;
    /// `variables` has the text of each one that the formula uses.
    std::string expression(const Formula& formula, const std::map<size_t, std::string>& variables) const;
    /// The value as that scalar.
    std::string converted(const std::string& value, Scalar scalar) const;
};

} // namespace kernlathe

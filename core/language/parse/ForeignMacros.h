#pragma once

#include "core/language/parse/Directives.h"
#include "core/model/Program.h"

#include <set>

namespace kernlathe {

/// Finds the macros that a source depends on and that a driver may define, so that Clang can be given the driver's
/// definitions and take the same branches.
class ForeignMacros {
public:
    /// Takes the directives in the order of the joined text. `isCertain` says that no condition can hide this one.
    void see(const Directive& directive, const Place& place, bool isCertain);

    /// Fills in the program's foreign and open macros, Clang's prelude, and the doubt if one remains.
    void adopt(std::string_view driverMacros, Program& program);

private:
    void follow(std::string_view expression, const std::vector<std::string>& parameters, const Place& place,
                std::set<std::string>& followed);
    /// For a test such as __has_builtin, where `rest` starts with its brackets.
    void needAnswer(std::string_view test, std::string_view rest, const std::vector<std::string>& parameters,
                    const Place& place);
    void need(std::string_view name, const Place& place, bool needsValue);
    void doubt(const Place& place, const std::string& why);

    std::multimap<std::string, MacroDefinition, std::less<>> m_definitions;
    std::set<std::string, std::less<>> m_settled; ///< The source has certainly defined or undefined these.
    /// With the place of a condition that needs the macro's value, if one does.
    std::map<std::string, std::optional<Place>, std::less<>> m_needed;
    std::optional<Diagnostic> m_doubt;
};

} // namespace kernlathe

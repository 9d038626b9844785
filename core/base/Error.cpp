#include "core/base/Error.h"

#include <algorithm>
#include <array>

namespace kernlathe {

std::string_view statusName(Status status)
{
    static constexpr std::array names{"ok",      "mismatch",  "bad-input",    "build-failed",
                                      "crashed", "timed-out", "device-error", "cancelled"};
    return names.at(static_cast<size_t>(status));
}

std::string_view severityName(Severity severity)
{
    static constexpr std::array names{"note", "warning", "error"};
    return names.at(static_cast<size_t>(severity));
}

std::string toString(const Diagnostic& diagnostic)
{
    const Place& place = diagnostic.place;
    std::string text = place.file;
    if (!text.empty()) {
        if (place.line > 0)
            text.append(":").append(std::to_string(place.line));
        if (place.line > 0 && place.column > 0)
            text.append(":").append(std::to_string(place.column));
        text += ": ";
    }
    return text.append(severityName(diagnostic.severity)).append(": ").append(diagnostic.message);
}

const Diagnostic* firstError(const Diagnostics& diagnostics)
{
    const auto found = std::ranges::find(diagnostics, Severity::Error, &Diagnostic::severity);
    return found == diagnostics.end() ? nullptr : &*found;
}

bool hasErrors(const Diagnostics& diagnostics)
{
    return firstError(diagnostics) != nullptr;
}

void append(Diagnostics& to, const Diagnostics& more)
{
    to.insert(to.end(), more.begin(), more.end());
}

bool isSameRemark(const Diagnostic& fuller, const Diagnostic& other)
{
    return fuller.place.file == other.place.file && fuller.place.line == other.place.line &&
           fuller.message.starts_with(other.message);
}

void merge(Diagnostics& into, const Diagnostics& more)
{
    for (const Diagnostic& each : more) {
        const auto twin =
            std::ranges::find_if(into, [&](const Diagnostic& known) { return isSameRemark(each, known); });
        if (twin == into.end()) {
            into.push_back(each);
        } else {
            twin->message = each.message;
            twin->fixes = each.fixes.empty() ? twin->fixes : each.fixes;
        }
    }
}

Error::Error(Status status, const std::string& sentence, Place place, std::vector<Fix> fixes)
    : std::runtime_error(sentence), m_status(status), m_place(std::move(place)), m_fixes(std::move(fixes))
{
}

Diagnostic Error::diagnostic() const
{
    return {m_place, m_status == Status::Cancelled ? Severity::Note : Severity::Error, what(), 0, m_fixes};
}

void throwIfStopped(const std::stop_token& stop)
{
    if (stop.stop_requested())
        throw Error(Status::Cancelled, "stopped before it finished.");
}

} // namespace kernlathe

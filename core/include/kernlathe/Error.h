#pragma once

#include <kernlathe/Api.h>

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace kernlathe {

enum class Status { Ok, Mismatch, BadInput, BuildFailed, Crashed, TimedOut, DeviceError, Cancelled };

/// The name that JSON output uses, such as "bad-input".
KERNLATHE_API std::string_view statusName(Status status);

/// A position in a user's file. Lines and columns count from 1, and 0 means unknown.
struct Place {
    std::string file;
    int line = 0;
    int column = 0;

    bool operator==(const Place&) const = default;
};

enum class Severity { Note, Warning, Error };

KERNLATHE_API std::string_view severityName(Severity severity);

/// A change that fixes what a diagnostic is about. It is in a source or, if `key` is set, in the project.
struct Fix {
    std::string title;
    std::string text; ///< For the project, as Value::typed reads it.
    Place place;
    int length = 0; ///< The bytes from `place` on that the text replaces.
    std::vector<std::string> key;
};

struct Diagnostic {
    Place place;
    Severity severity = Severity::Error;
    std::string message;
    int logLine = 0; ///< The line of the driver's build log that says it, if any.
    std::vector<Fix> fixes;
};

using Diagnostics = std::vector<Diagnostic>;

/// "file:line:column: severity: message", less the parts that are unknown.
KERNLATHE_API std::string toString(const Diagnostic& diagnostic);

/// The one exception that Kernlathe throws: a kind, a sentence for the user, and a place.
class KERNLATHE_API Error : public std::runtime_error {
public:
    Error(Status status, const std::string& sentence, Place place = {}, std::vector<Fix> fixes = {});

    Status status() const { return m_status; }
    const Place& place() const { return m_place; }
    Diagnostic diagnostic() const;

private:
    Status m_status;
    Place m_place;
    std::vector<Fix> m_fixes;
};

} // namespace kernlathe

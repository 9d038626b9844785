#include "core/base/Fingerprint.h"

#include "core/base/Refuse.h"
#include "core/base/Text.h"

namespace kernlathe {
namespace {

std::string checksumLine(std::string_view body)
{
    return "# checksum " + fingerprintOf(body);
}

} // namespace

std::string fingerprintOf(std::string_view bytes)
{
    return fmt::format("{:016x}", hashOf(bytes));
}

std::string withChecksum(std::string_view body)
{
    return fmt::format("{}\n{}", checksumLine(body), body);
}

std::string_view checkedBody(std::string_view text)
{
    if (const std::string_view first = takeLine(text); first != checksumLine(text))
        refuse({}, "its checksum is wrong.");
    return text;
}

} // namespace kernlathe

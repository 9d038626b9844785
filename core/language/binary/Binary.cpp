#include "core/language/binary/Binary.h"

#include "core/base/Files.h"
#include "core/base/Limits.h"
#include "core/base/Refuse.h"

namespace kernlathe {

Binary readBinary(const std::string& path)
{
    std::string bytes = readFile(path, {limits::sourceBytes});
    Binary binary = withErrorPlace({}, fmt::format("cannot use '{}'", path), [&] {
        if (bytes.starts_with("\x03\x02\x23\x07"))
            return readSpirv(bytes);
        if (!bytes.starts_with("BC\xC0\xDE") && !bytes.starts_with("\xDE\xC0\x17\x0B"))
            refuse({}, "it is neither SPIR nor SPIR-V.");
        return readSpir(bytes);
    });
    binary.code.text = std::move(bytes);
    binary.path = path;
    return binary;
}

} // namespace kernlathe

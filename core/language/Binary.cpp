#include "core/language/Binary.h"

#include "core/model/Files.h"
#include "core/model/Limits.h"
#include "core/model/Refuse.h"

namespace kernlathe {

Binary readBinary(const std::string& path)
{
    std::string bytes = readFile(path, {limits::sourceBytes});
    Binary binary = blaming({}, fmt::format("cannot use '{}'", path), [&] {
        if (bytes.starts_with("\x03\x02\x23\x07"))
            return readSpirv(bytes);
        if (!bytes.starts_with("BC\xC0\xDE") && !bytes.starts_with("\xDE\xC0\x17\x0B"))
            refuse({}, "it is neither SPIR nor SPIR-V.");
        return readSpir(bytes);
    });
    binary.code.text = std::move(bytes);
    return binary;
}

std::string whyUnfit(const Binary& binary, const Device& device)
{
    const bool isSpir = binary.code.form == Code::Form::Spir;
    if (isSpir ? !device.has("cl_khr_spir") : !device.takesSpirv)
        return fmt::format("is {}, which the device does not take", isSpir ? "SPIR" : "SPIR-V");
    if (binary.addressBits != device.addressBits)
        return fmt::format("is for {} address bits, and the device has {}", binary.addressBits, device.addressBits);
    return "";
}

Type structOf(std::vector<Type> members, bool isPacked)
{
    Type record{Type::Kind::Struct, "struct"};
    for (Type& member : members) {
        if (member.size == 0 || member.size > limits::elementBytes)
            return {Type::Kind::Opaque, "struct"};
        const uint64_t align = isPacked ? 1 : member.align;
        const uint64_t offset = roundUp(record.size, align);
        record.size = offset + member.size;
        record.align = std::max(record.align, align);
        record.fields.push_back({fmt::format("field{}", record.fields.size()), offset, std::move(member)});
    }
    record.size = roundUp(record.size, record.align);
    return record;
}

} // namespace kernlathe

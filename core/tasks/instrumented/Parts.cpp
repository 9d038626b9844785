#include "core/tasks/instrumented/Parts.h"

namespace kernlathe {

namespace {

int64_t floorOfQuotient(int64_t dividend, int64_t divisor)
{
    return dividend / divisor - (dividend % divisor < 0 ? 1 : 0);
}

/// What must follow a value's name to name those bytes of it: ".at.x", "[3]", or nothing for all of it.
std::string pathWithin(const Type& type, uint64_t offset, uint64_t size)
{

    if (offset == 0 && size >= type.size)
        return "";
    if (type.kind == Type::Kind::Array && offset < type.size) {
        const Type& item = type.item();
        return fmt::format("[{}]", offset / item.size) + pathWithin(item, offset % item.size, size);
    }
    if (type.kind == Type::Kind::Vector) {
        const uint64_t each = sizeOf(type.scalar);
        if (offset % each == 0 && offset / each < type.count && (offset > 0 || size <= each))
            return "." + laneName(type, offset / each);
    }
    for (const Field& field : type.isRecord() ? std::span(type.fields) : std::span<const Field>()) {
        if (offset - field.offset < field.type.size && (offset > 0 || size <= field.type.size))
            return (field.name.empty() ? "" : "." + field.name) + pathWithin(field.type, offset - field.offset, size);
    }
    return offset == 0 ? "" : fmt::format(" + {} bytes", offset);
}

/// `offset` counts from the element with the index `start`.
void nameElement(Part& part, const Type& element, int64_t offset, int64_t start, uint64_t size)
{
    const auto each = static_cast<int64_t>(std::max<uint64_t>(element.size, 1));
    const int64_t within = floorOfQuotient(offset, each);
    const auto rest = static_cast<uint64_t>(offset - within * each);
    part.index = start + within;
    part.text = fmt::format("{}[{}]{}", part.owner, part.index,
                            size == 0 && rest == 0 ? "" : pathWithin(element, rest, std::max<uint64_t>(size, 1)));
}

} // namespace

Part partAt(const InstrumentedJob& job, const LaunchForm& form, uint64_t bounds, uint64_t offset, uint64_t size)
{
    const Instrumented& program = *job.program();
    const uint64_t id = bounds >> record::idShift;

    Part part{.offset = static_cast<int64_t>(offset)};
    if (const uint64_t data = id - record::firstDataId; data < job.plan().data.size()) {
        const Shape& shape = job.plan().data[data].shape;
        const auto pitch = static_cast<int64_t>(shape.pitch());
        part.owner = job.plan().data[data].name;
        part.count = shape.count();
        part.offset += static_cast<int64_t>(form.starts.empty() ? 0 : form.starts.at(data));
        const int64_t row = floorOfQuotient(part.offset, pitch);
        nameElement(part, shape.element, part.offset - row * pitch, row * static_cast<int64_t>(shape.width()), size);
    } else if (id > 0 && id < program.variables.size()) {
        const Variable& variable = program.variables[id];
        const Type& type = program.types.at(variable.type);
        const bool isArray = !variable.isPointer && type.kind == Type::Kind::Array;
        const Type& element = isArray ? type.item() : type;
        part.owner = variable.name;
        part.count = (bounds & record::sizeMask) / std::max<uint64_t>(element.size, 1);
        nameElement(part, element, part.offset, 0, size);
        if (!variable.isPointer && !isArray && part.index == 0)
            part.text.erase(part.owner.size(), std::string_view("[0]").size());
    } else {
        part.text = offset == 0 ? "null" : fmt::format("{:#x}", offset);
    }
    return part;
}

} // namespace kernlathe

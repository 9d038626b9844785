#include "core/tasks/capture/CapturedData.h"

#include "core/base/Files.h"
#include "core/base/Limits.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/formats/DataWriter.h"
#include "core/model/Report.h"
#include "core/project/schema/Keys.h"
#include "core/tasks/capture/CapturedForms.h"

#include <algorithm>
#include <cstring>
#include <filesystem>

namespace kernlathe {
namespace {

bool haveSameBytes(const Memory& one, const Memory& other)
{
    return one.size() == other.size() && std::memcmp(one.data(), other.data(), one.size()) == 0;
}

bool isAllZeros(const Memory& memory)
{
    return std::ranges::all_of(memory.bytes(), [](std::byte each) { return each == std::byte{0}; });
}

/// Whether every bit pattern of it is a value that files can hold.
bool suitsData(const Type& type)
{
    return type.kind != Type::Kind::Opaque && type.size > 0 && type.size <= limits::elementBytes &&
           !(type.isNumeric() && type.scalar == Scalar::Bool) &&
           std::ranges::all_of(type.fields, [](const Field& field) { return suitsData(field.type); });
}

/// A buffer that a range of two dimensions fits is shown as a picture.
Extent extentOfBuffer(uint64_t count, const Extent& global)
{
    if (global.size() == 2 && global[1] > 1 && global[0] > 0 && count % countOf(global) == 0 &&
        count / countOf(global) <= 4)
        return {count / global[1], global[1]};
    return {count};
}

} // namespace

std::string CapturedData::freshName(const std::string& wanted)
{
    const std::string stem = isIdentifier(wanted) ? wanted.substr(0, 100) : "data";
    std::string name = stem;
    for (int number = 2; !m_names.insert(lowered(name)).second; ++number)
        name = fmt::format("{}_{}", stem, number);
    return name;
}

void CapturedData::noteUse(const spool::Launch& launch, const spool::Argument& argument, const Parameter& parameter,
                           bool isKnownType)
{
    const spool::Memory& memory = launch.memories.at(argument.memory.value());
    const auto [found, isNew] = m_followed.try_emplace(memory.id);
    Followed& data = found->second;
    if (isNew) {
        m_order.push_back(memory.id);
        data.name = freshName(parameter.name);
        if (memory.image) {
            data.shape = shapeOfImage(*memory.image);
            data.normalized = isNormalizedImage(*memory.image);
        } else if (isKnownType && suitsData(parameter.type) && memory.bytes % parameter.type.size == 0) {
            data.shape = {parameter.type, extentOfBuffer(memory.bytes / parameter.type.size, launch.global)};
        }
    }
    if (data.shape.element.size == 0 || argument.offset % data.shape.element.size != 0)
        data.shape = {scalarType(Scalar::UChar), {memory.bytes}};
    data.isWritten = data.isWritten || writes(parameter.access);
}

Value CapturedData::argumentFor(const spool::Launch& launch, const spool::Argument& argument) const
{
    const Followed& data = m_followed.at(launch.memories.at(argument.memory.value()).id);
    if (argument.offset == 0)
        return Value::ofText(data.name);
    Value table;
    table.set({key::data}, Value::ofText(data.name));
    table.set({key::offset}, Value::ofSize(argument.offset / data.shape.element.size));
    return table;
}

std::string CapturedData::writeContents(const std::string& stem, const Array& array) const
{
    const Shape& shape = array.shape;
    const bool isPicture = shape.element.channels != Channels::None && !isReal(shape.element.scalar) &&
                           shape.depth() == 1 && std::max(shape.width(), shape.height()) <= limits::imageSide;
    std::string file = stem + (isPicture ? ".png" : ".npy");
    const std::string path = pathFrom(m_folder, file);
    Warnings warnings;
    writeData({{path, array}}, warnings);
    // A struct's padding is not read back from a .npy file, and a kernel might use it.
    Report reading;
    bool isExact = false;
    reporting(reading, [&] {
        isExact = haveSameBytes(*readData(path, {shape.element, shape.extent}, warnings).memory, *array.memory);
    });
    if (isExact && warnings.empty())
        return file;
    std::filesystem::remove(path);
    writeData({{pathFrom(m_folder, stem + ".raw"), array}}, warnings);
    return stem + ".raw";
}

void CapturedData::addTable(const std::string& name, const Followed& like, const MemoryPtr& contents)
{
    const Shape& shape = like.shape;
    Value table;
    table.set({shape.element.channels == Channels::None ? key::type : key::pixels}, Value::ofText(shape.element.name));
    if (shape.extent.size() == 1)
        table.set({key::count}, Value::ofSize(shape.count()));
    else
        table.set({key::size}, Value::ofSizes(shape.extent));
    if (like.normalized)
        table.set({key::normalized}, Value::ofBoolean(*like.normalized));
    if (!isAllZeros(*contents))
        table.set({key::file}, Value::ofText(writeContents(name, {shape, contents})));
    m_root.set({key::data, name}, std::move(table));
}

bool CapturedData::addElementWrites(const Followed& data, const Memory& now, Value& writes) const
{
    // Writing single elements keeps what an edited kernel leaves in the others.
    constexpr size_t mostWrites = 8;
    const Type& element = data.shape.element;
    std::vector<std::pair<std::string, Value>> found;
    for (uint64_t index = 0; index < data.shape.count(); ++index) {
        const std::byte* bytes = now.data() + index * element.size;
        if (std::memcmp(bytes, data.contents->data() + index * element.size, element.size) == 0)
            continue;
        const std::optional<Value> value =
            found.size() < mostWrites && element.size <= 256 ? exactValue(element, bytes) : std::nullopt;
        if (!value)
            return false;
        found.emplace_back(fmt::format("{}[{}]", data.name, index), *value);
    }
    for (auto& [target, value] : found)
        writes.set({target}, std::move(value));
    return true;
}

Value CapturedData::follow(const CapturedLaunch& captured)
{
    Value writes;
    const std::vector<spool::Memory>& memories = captured.launch.memories;
    for (size_t i = 0; i < memories.size(); ++i) {
        // A number may have had the value of a handle.
        if (!m_followed.contains(memories[i].id))
            continue;
        Followed& data = m_followed[memories[i].id];
        const MemoryPtr before = captured.read(i, false);
        if (before->size() != data.shape.bytes())
            refuse({}, "the contents of '{}' have {}, and its size is {}.", data.name, counted(before->size(), "byte"),
                   data.shape.bytes());
        if (!std::exchange(data.isStarted, true)) {
            addTable(data.name, data, before);
        } else if (!data.contents || !addElementWrites(data, *before, writes)) {
            const std::string copy = freshName(fmt::format("{}_at_{}", data.name, captured.launch.index));
            addTable(copy, data, before);
            writes.set({data.name}, Value::ofText(copy));
        }
        data.contents = captured.read(i, true);
        data.isChanged = data.isChanged || (data.contents && !haveSameBytes(*before, *data.contents));
    }
    return writes;
}

void CapturedData::addExpectations()
{
    for (const uint64_t id : m_order) {
        const Followed& data = m_followed[id];
        if (!data.contents || (!data.isWritten && !data.isChanged))
            continue;
        if (isAllZeros(*data.contents))
            m_root.set({key::expect, data.name, key::fill}, Value::ofSize(0));
        else
            m_root.set({key::expect, data.name, key::file},
                       Value::ofText(writeContents(data.name + ".expected", {data.shape, data.contents})));
    }
}

} // namespace kernlathe

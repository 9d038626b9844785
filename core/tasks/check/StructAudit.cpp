#include "core/tasks/check/StructAudit.h"

#include "core/tasks/check/SimulatedCode.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

namespace kernlathe {
namespace {

constexpr const char* auditKernel = "kernlathe_audit";

/// `layout` has the size of an element, the number of fields, and their offsets.
constexpr const char* auditSource = R"(
kernel void kernlathe_audit(global const uchar* data, global const uint* layout, global uchar* sink) {
    global const uchar* element = data + get_global_id(0) * layout[0];
    for (uint i = 0, count = layout[1]; i < count; ++i)
        sink[i] = element[layout[i + 2]];
}
)";

/// Which member of a union holds its value is unknown, so only a byte that all members have must be set.
bool mustBeSet(const Type& type, uint64_t offset)
{
    if (offset >= type.size)
        return false;
    const auto needs = [&](const Field& field) {
        return offset >= field.offset && mustBeSet(field.type, offset - field.offset);
    };
    switch (type.kind) {
    case Type::Kind::Array: return mustBeSet(type.item(), offset % type.item().size);
    case Type::Kind::Struct: return std::ranges::any_of(type.fields, needs);
    case Type::Kind::Union: return std::ranges::all_of(type.fields, needs);
    default: return type.isNumeric() && offset < type.count * sizeOf(type.scalar);
    }
}

Argument bufferOf(size_t data, Access access)
{
    return {.kind = Argument::Kind::Buffer, .data = data, .access = access};
}

} // namespace

StructAudit::StructAudit(Plan& plan)
{
    std::map<size_t, std::set<std::string>> writers;
    forEachLaunch(plan.steps, [&](const Launch& launch) {
        for (const auto& [data, access] : accessesOf(launch)) {
            if (writes(access))
                writers[data].insert(launch.kernel);
        }
    });
    const std::vector<Usage> usage = usageOf(plan);
    for (size_t data = 0; data < usage.size(); ++data) {
        const Shape shape = plan.data[data].shape;
        // Oclgrind counts data as initialised once it has gone through the host, as that of a split step does.
        if (!writes(usage[data].access) || usage[data].cutLaunches > 0 || !shape.element.isRecord() ||
            shape.pitch() != shape.rowBytes())
            continue;
        Audited& audited =
            m_audited.emplace_back(Audited{plan.data[data].name, fmt::format("audit {}", data), {}, writers[data]});
        for (const auto& [other, kernels] : writers) {
            if (usage[data].swapped && usage[other].swapped)
                audited.writers.insert(kernels.begin(), kernels.end());
        }
        const std::vector<Leaf> leaves = leavesOf(shape.element);
        const std::vector<std::string> names = leafNamesOf(shape.element);
        std::vector<uint32_t> layout{static_cast<uint32_t>(shape.element.size), 0};
        for (size_t i = 0; i < leaves.size(); ++i) {
            if (mustBeSet(shape.element, leaves[i].offset)) {
                layout.push_back(static_cast<uint32_t>(leaves[i].offset));
                audited.fields.push_back(names[i]);
                ++layout[1];
            }
        }
        const MemoryPtr memory = allocateOnHeap(layout.size() * sizeof(uint32_t));
        std::memcpy(memory->data(), layout.data(), memory->size());
        const size_t first = plan.data.size();
        plan.data.push_back({.shape = {scalarType(Scalar::UInt), {layout.size()}}, .initial = memory});
        plan.data.push_back({.name = audited.sink, .shape = {scalarType(Scalar::UChar), {layout.size()}}});
        plan.steps.emplace_back().launches.push_back(
            {.kernel = auditKernel,
             .global = {Formula::ofSize(shape.count())},
             .arguments = {bufferOf(data, Access::Read), bufferOf(first, Access::Read),
                           bufferOf(first + 1, Access::Write)},
             .largestGroup = 256});
    }
    prepend(plan.code, auditSource);
}

std::vector<Fault> StructAudit::removeFalseReports(std::vector<Fault>& faults) const
{
    const std::vector<Fault> reported = std::exchange(faults, {});
    const auto unsetIn = [&](const std::string& data) {
        return std::ranges::find_if(
            reported, [&](const Fault& each) { return each.kind == Fault::Kind::Uninitialised && each.data == data; });
    };
    std::vector<Fault> undecided;
    for (Fault fault : reported) {
        if (!fault.copiesStruct) {
            if (fault.kernel != auditKernel)
                faults.push_back(fault);
            continue;
        }
        bool isAudited = false;
        for (const Audited& audited : m_audited) {
            if (!audited.writers.contains(fault.kernel))
                continue;
            isAudited = true;
            // A store of a single field may be what left it unset, and that has a report of its own.
            const auto unset = unsetIn(audited.sink);
            if (unset == reported.end() || unsetIn(audited.data) != reported.end())
                continue;
            fault.data = audited.data;
            fault.index = static_cast<int64_t>(unset->workItem.at(0));
            fault.sentence =
                fmt::format("uninitialised value: a struct is stored, but its field '{}' in {}[{}] was never set.",
                            audited.fields.at(static_cast<size_t>(unset->index.value_or(0))), fault.data, *fault.index);
            faults.push_back(fault);
        }
        if (!isAudited)
            undecided.push_back(fault);
    }
    return undecided;
}

} // namespace kernlathe

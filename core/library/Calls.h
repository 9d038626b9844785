#pragma once

#include "core/model/Report.h"

#include <kernlathe/Offloader.h>

// What both offloaders do with a call: its operands become a Plan, and its Report a result.

namespace kernlathe {

/// The memory that an offloader has handed out as PinnedArrays.
class Allocations {
public:
    explicit Allocations(Allocator allocate) : m_allocate(std::move(allocate)) {}

    std::shared_ptr<std::byte> add(size_t count, size_t size);

    /// The one that is exactly those bytes, marked as changed; otherwise null.
    MemoryPtr find(std::span<const std::byte> bytes) const;

private:
    Allocator m_allocate;
    std::vector<std::weak_ptr<Memory>> m_all;
};

/// What the source's options say, with the source as the only file.
Sources sourcesOf(const Source& source);

/// A plan of one launch, with no code yet. Its data borrows the operands' arrays. Throws an Error for an operand that
/// does not suit its parameter.
Plan planCall(const Kernel& kernel, const Grid& grid, const std::vector<Operand>& operands);

/// Throws an Error unless the array's elements can be those of `type`, which is what `name` holds.
void checkElements(const Operand& array, const Type& type, const std::string& name);

/// Throws an Error with all of the report's errors, unless its status is Ok.
Completed completedFrom(const Report& report);

} // namespace kernlathe

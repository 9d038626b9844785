#pragma once

#include "core/language/optimise/Evaluator.h"

#include <span>

namespace kernlathe::optimise {

/// Keeps a tile's elements in variables. Each is loaded once at the start, and stored once at the end.
///
/// That is done for an element of read-only data that every tile reads. It is done for data that is written if all of
/// the tile's accesses to it are to such elements, and each that is written at all is written on every path.
/// The work-items must be independent of each other.
class Elements {
public:
    /// With `isWide`, neighbours are moved together, in up to 16 bytes that are proven to be aligned and in bounds.
    /// Such a load takes in other elements only for the parameters that are `readOnly`.
    Elements(const Subject& subject, const Unknowns& unknowns, const Evaluator::Findings& findings, Names& names,
             const std::set<size_t>& readOnly, bool isWide);

    /// The tile's lines between the loads and the stores, with no placeholder left.
    Listing around(Listing tile) const;

private:
    struct Element {
        size_t parameter = 0;
        Affine offset;
        Wide size = 0;
        std::string type;
        std::vector<size_t> accesses;
        bool isCertain = false;
        bool isLoaded = false;
        bool isStored = false;
        std::string name;
    };

    /// Of one data, at constant distances from each other, and in order.
    using Row = std::span<const Element* const>;

    std::vector<Element> elementsOf(size_t sharer) const;
    bool isInBounds(size_t parameter, const Affine& offset, Wide size) const;
    void moveRows(const std::vector<Element>& elements, bool isStore, bool mayOverread);
    void moveBlock(Row row, Wide width, bool isStore, bool mayOverread);
    void load(Row row, const Affine& start, Wide width);
    void store(Row row, const Affine& start, Wide width);
    std::string memoryAt(size_t parameter, const Affine& offset, const std::string& type) const;

    const Subject& m_subject;
    const Unknowns& m_unknowns;
    const Evaluator::Findings& m_findings;
    Names& m_names;
    Wide m_widest;
    std::map<size_t, std::string> m_variables; ///< By the index of an access.
    Listing m_loads;
    Listing m_stores;
};

/// The lines with each access as it was written.
Listing withPlainAccesses(Listing lines, const std::vector<MemoryAccess>& accesses);

} // namespace kernlathe::optimise

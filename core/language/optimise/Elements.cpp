#include "core/language/optimise/Elements.h"

#include "core/base/Text.h"
#include "core/language/instrument/Spelling.h"
#include "core/language/optimise/Placeholders.h"

#include <fmt/format.h>

namespace kernlathe::optimise {
namespace {

std::string unsignedOf(Wide bytes)
{
    return bytes == 1 ? "uchar" : bytes == 2 ? "ushort" : bytes == 4 ? "uint" : fmt::format("uint{}", bytes / 4);
}

bool isMultipleOf(const Affine& offset, Wide size)
{
    return offset.constant % size == 0 &&
           std::ranges::all_of(offset.terms, [&](const auto& term) { return term.second % size == 0; });
}

/// Chars and vectors may alias anything. So only two shorts need a type other than the plain one.
std::string blockType(Wide width, Wide elementSize)
{
    return width == 4 && elementSize == 2 ? "ushort2" : unsignedOf(width);
}

} // namespace

Elements::Elements(const Subject& subject, const Unknowns& unknowns, const Evaluator::Findings& findings, Names& names,
                   const std::set<size_t>& readOnly, bool isWide)
    : m_subject(subject), m_unknowns(unknowns), m_findings(findings), m_names(names), m_widest(isWide ? 16 : 1)
{
    for (size_t sharer = 0; sharer < subject.facts.arguments.size(); ++sharer) {
        std::vector<Element> elements = elementsOf(sharer);
        for (Element& element : elements) {
            element.name = names.fresh(subject.kernel->getParamDecl(element.parameter)->getNameAsString());
            for (const size_t access : element.accesses)
                m_variables[access] = element.name;
            if (!element.isLoaded)
                m_loads.push_back({fmt::format("{} {};", element.type, element.name)});
        }
        moveRows(elements, false, readOnly.contains(sharer));
        moveRows(elements, true, false);
    }
}

bool Elements::isInBounds(size_t parameter, const Affine& offset, Wide size) const
{
    return m_unknowns.textOf(offset) &&
           m_unknowns.boundsOf(offset, {}).within({0, m_subject.facts.arguments[parameter].bytes - size});
}

std::vector<Elements::Element> Elements::elementsOf(size_t sharer) const
{
    std::map<std::pair<Affine, std::string>, Element> found;
    bool hasOthers = false;
    bool isWritten = false;
    for (size_t i = 0; i < m_findings.accesses.size(); ++i) {
        const MemoryAccess& access = m_findings.accesses[i];
        if (m_subject.sharerOf(access.parameter) != sharer)
            continue;
        isWritten = isWritten || access.isWrite;
        const std::optional<Affine>& offset = access.offset.exact;
        if (!offset || access.type.empty() || offset->terms.lower_bound(Unknowns::ids) != offset->terms.end() ||
            !isInBounds(access.parameter, *offset, access.size) || !isMultipleOf(*offset, access.size)) {
            hasOthers = true;
            continue;
        }
        Element& element =
            found.try_emplace({*offset, access.type}, Element{access.parameter, *offset, access.size, access.type})
                .first->second;
        element.accesses.push_back(i);
        element.isLoaded = element.isLoaded || (!access.isWrite && !element.isCertain);
        element.isCertain = element.isCertain || access.isCertain;
        element.isStored = element.isStored || access.isWrite;
        element.parameter = access.isWrite ? access.parameter : element.parameter;
    }
    std::vector<Element> elements;
    for (auto& [key, element] : found) {
        const bool isSure =
            element.isStored ? m_findings.written.contains({sharer, element.offset}) : element.isCertain;
        const Element* last = elements.empty() ? nullptr : &elements.back();
        const bool isApart = !last || (last->offset.terms == element.offset.terms &&
                                       last->offset.constant + last->size <= element.offset.constant);
        if (isWritten && (hasOthers || !isSure || !isApart))
            return {};
        if (isSure)
            elements.push_back(std::move(element));
    }
    return elements;
}

void Elements::moveRows(const std::vector<Element>& elements, bool isStore, bool mayOverread)
{
    std::map<std::map<size_t, Wide>, std::vector<const Element*>> rows;
    for (const Element& element : elements) {
        if (isStore ? element.isStored : element.isLoaded)
            rows[element.offset.terms].push_back(&element);
    }
    for (const auto& [terms, row] : rows) {
        // Data starts at a multiple of 128 bytes.
        Wide width = m_widest;
        while (!isMultipleOf({0, terms}, width))
            width /= 2;
        moveBlock(row, width, isStore, mayOverread);
    }
}

void Elements::moveBlock(Row row, Wide width, bool isStore, bool mayOverread)
{
    while (!row.empty()) {
        const Element& first = *row[0];
        const Affine start{floorDivide(first.offset.constant, width) * width, first.offset.terms};
        const auto isBefore = [&](Wide end) {
            return [end](const Element* element) { return element->offset.constant < end; };
        };
        const Row block(row.begin(), std::ranges::find_if_not(row, isBefore(start.constant + width)));
        row = row.subspan(block.size());
        const bool isEven = std::ranges::count(block, first.type, &Element::type) == std::ssize(block);
        const auto inLowHalf = std::ranges::count_if(block, isBefore(start.constant + width / 2));
        const bool fits =
            mayOverread ? isInBounds(first.parameter, start, width) : std::ssize(block) * first.size == width;
        const bool isOne =
            isEven && fits && inLowHalf > 0 && inLowHalf < std::ssize(block) && !first.type.ends_with('3');
        if (isOne && isStore) {
            store(block, start, width);
        } else if (isOne) {
            load(block, start, width);
        } else if (width > 1) {
            moveBlock(block, width / 2, isStore, mayOverread);
        } else {
            for (const Element* element : block) {
                const std::string memory = memoryAt(element->parameter, element->offset, element->type);
                if (isStore)
                    m_stores.push_back({fmt::format("{} = {};", memory, element->name)});
                else
                    m_loads.push_back(
                        {fmt::format("{} {} = {};", element->type, element->name, memory), 0, element->name});
            }
        }
    }
}

void Elements::load(Row row, const Affine& start, Wide width)
{
    const Element& first = *row[0];
    const std::string name = m_names.fresh("block");
    const std::string type = blockType(width, first.size);
    const std::string memory = memoryAt(first.parameter, start, type);
    m_loads.push_back({fmt::format("const {} {} = {};", unsignedOf(width), name,
                                   type == unsignedOf(width) ? memory : "as_uint(" + memory + ")"),
                       0, name});
    for (const Element* element : row) {
        const auto at = static_cast<int>(element->offset.constant - start.constant);
        std::string part = width <= 4 ? name : fmt::format("{}.s{}", name, at / 4);
        if (first.size == 8)
            part += std::to_string(at / 4 + 1);
        if (first.size < 4)
            part = fmt::format("({})({} >> {})", unsignedOf(first.size), part, at % 4 * 8);
        if (first.type != unsignedOf(first.size))
            part = fmt::format("as_{}({})", first.type, part);
        m_loads.push_back({fmt::format("{} {} = {};", first.type, element->name, part), 0, element->name});
    }
}

void Elements::store(Row row, const Affine& start, Wide width)
{
    const Element& first = *row[0];
    std::vector<std::string> words;
    for (const Element* element : row) {
        const auto at = static_cast<int>(element->offset.constant - start.constant);
        const std::string bits = first.type == unsignedOf(first.size)
                                     ? element->name
                                     : fmt::format("as_{}({})", unsignedOf(first.size), element->name);
        if (at % 4 == 0)
            words.push_back(bits);
        else
            words.back() += fmt::format(" | (uint){} << {}", bits, at % 4 * 8);
    }
    const std::string type = blockType(width, first.size);
    m_stores.push_back({fmt::format("{} = {}({});", memoryAt(first.parameter, start, type),
                                    type == unsignedOf(width) ? "(" + type + ")" : "as_" + type, joined(words))});
}

std::string Elements::memoryAt(size_t parameter, const Affine& offset, const std::string& type) const
{
    const clang::ParmVarDecl& pointer = *m_subject.kernel->getParamDecl(parameter);
    const clang::QualType pointee = pointer.getType()->getPointeeType();
    const std::string name = pointer.getNameAsString();
    const std::string space = "__" + spaceNameOf(pointee);
    const Wide size = pointee->isIncompleteType() ? 0 : m_subject.context.getTypeSizeInChars(pointee).getQuantity();
    if (size == 0 || !isMultipleOf(offset, size))
        return fmt::format("*({0} {1}*)(({0} char*){2} + ({3}))", space, type, name, m_unknowns.textOf(offset)->first);
    Affine index{offset.constant / size};
    for (const auto& [unknown, factor] : offset.terms)
        index.terms[unknown] = factor / size;
    const std::string element = fmt::format("{}[{}]", name, m_unknowns.textOf(index)->first);
    return spellingOf(pointee, m_subject.context) == type ? element : fmt::format("*({} {}*)&{}", space, type, element);
}

Listing Elements::around(Listing tile) const
{
    for (Line& line : tile) {
        line.text = withoutPlaceholders(line.text, [this](size_t access) {
            return m_variables.contains(access) ? m_variables.at(access) : m_findings.accesses.at(access).text;
        });
    }
    Listing all = m_loads;
    add(all, std::move(tile));
    add(all, m_stores);
    return all;
}

Listing withPlainAccesses(Listing lines, const std::vector<MemoryAccess>& accesses)
{
    for (Line& line : lines)
        line.text = withoutPlaceholders(line.text, [&](size_t access) { return accesses.at(access).text; });
    return lines;
}

} // namespace kernlathe::optimise

#include "core/tasks/check/SimulatorLog.h"

#include "core/base/Text.h"
#include "core/model/LaunchMark.h"
#include "core/model/Pieces.h"
#include "core/model/Programs.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace kernlathe {
namespace {

/// The numbers that follow those words in the text, up to the first other word.
Extent numbersAfter(std::string_view text, std::string_view words)
{
    Extent numbers;
    if (const size_t at = text.find(words); at != npos) {
        for (const std::string_view word : split(text.substr(at + words.size()), " ,()")) {
            const std::optional<Number> number = parseNumber(word);
            if (!number)
                break;
            numbers.push_back(number->bits);
        }
    }
    return numbers;
}

uint64_t numberAfter(std::string_view text, std::string_view words)
{
    const Extent numbers = numbersAfter(text, words);
    return numbers.empty() ? 0 : numbers[0];
}

void addRace(Fault::Race& into, const Fault::Race& more)
{
    into.crossesGroups = into.crossesGroups || more.crossesGroups;
    into.overwrites = into.overwrites || more.overwrites;
    into.lacksFence = into.lacksFence || more.lacksFence;
    into.atomic = into.atomic.empty() ? more.atomic : into.atomic;
}

/// Unset for a report that we do not know.
std::optional<Fault::Kind> kindOf(std::string_view headline)
{
    if (headline.find(" data race at ") != npos)
        return Fault::Kind::Race;
    if (headline.starts_with("Work-group divergence"))
        return Fault::Kind::Divergence;
    if (headline.find("ninitialized") != npos)
        return Fault::Kind::Uninitialised;
    if (headline.starts_with("Invalid ") || headline.starts_with("Index ("))
        return Fault::Kind::InvalidAccess;
    if (headline.starts_with("Unaligned address") || headline.starts_with("Work-item finished without waiting"))
        return Fault::Kind::Other;
    return std::nullopt;
}

} // namespace

/// One report: a line, and those that are indented below it.
struct SimulatorReport {
    std::string headline;
    std::string kernel;
    std::vector<Extent> workItems;
    Extent group;
    bool hasTwoGroups = false;
    std::vector<std::string> instructions; ///< Of LLVM.
    std::string failure;                   ///< The second line of a fatal error.
    std::vector<Place> places;
    std::string barrierCount; ///< "Only 3 out of 4 work-items executed barrier".

    void take(std::string_view line, const Code& code)
    {
        if (line.starts_with("Kernel:")) {
            kernel = qualifiedName(code.name, trimmed(line.substr(line.find(':') + 1)));
        } else if (line.starts_with("At line ")) {
            places.push_back(code.lines.placeOf(static_cast<int>(numberAfter(line, "At line ")),
                                                static_cast<int>(numberAfter(line, "column "))));
        } else if (line.starts_with("Only ")) {
            barrierCount = line;
        } else if (line.starts_with("Work-group:")) {
            group = numbersAfter(line, ":");
        } else if (line.starts_with("Entity:") || line.starts_with("First entity:") ||
                   line.starts_with("Second entity:") || line.starts_with("Work-item:")) {
            workItems.push_back(numbersAfter(line, "Global"));
            if (workItems.back().size() == 3)
                workItems.back()[2] %= idShift;
            const Extent own = numbersAfter(line, "Group");
            group = group.empty() ? own : group;
            // For an asynchronous copy, Oclgrind works out the group wrongly.
            hasTwoGroups = own != group && std::ranges::count(workItems, Extent()) == 0;
        }
    }

    bool isFatal() const { return headline.starts_with("OCLGRIND FATAL ERROR"); }

    /// The first function that its instructions call, without LLVM's mangling.
    std::string called() const
    {
        for (const std::string_view instruction : instructions) {
            const size_t at = instruction.find("call ") == npos ? npos : instruction.find(" @");
            if (at == npos)
                continue;
            const std::string_view name = instruction.substr(at + 2, instruction.find('(', at) - at - 2);
            const size_t start = name.starts_with("_Z") ? name.find_first_not_of("0123456789", 2) : npos;
            return std::string(
                start == npos ? name
                              : name.substr(start, numberAfter("_Z " + std::string(name.substr(2, start - 2)), "_Z")));
        }
        return "";
    }
};

class SimulatorLog::Reader {
public:
    Reader(const Plan& plan, bool racesOnly) : m_plan(plan), m_racesOnly(racesOnly)
    {
        forEachLaunch(plan.steps, [&](const Launch& launch) { m_launches.try_emplace(launch.kernel, &launch); });
    }

    void read(std::string_view line)
    {
        if (trimmed(line).empty())
            return;
        if (line.starts_with("\t ")) {
            // After a line number, Oclgrind quotes the user's source line, which must not be taken for a report.
            if (!std::exchange(m_quotesSource, false))
                m_entry.instructions.emplace_back(trimmed(line));
        } else if (line[0] == '\t') {
            const std::vector<const Code*> parts = partsOf(m_plan.code);
            m_entry.take(trimmed(line), *parts[m_mark.part < parts.size() ? m_mark.part : 0]);
            m_quotesSource = line.starts_with("\tAt line ");
        } else if (m_entry.isFatal() && m_entry.failure.empty()) {
            m_entry.failure = line;
        } else {
            add(std::exchange(m_entry, {std::string(line)}));
            m_quotesSource = false;
            if (const std::optional<LaunchMark> mark = LaunchMark::from(line)) {
                m_mark = *mark;
                m_groupsWithInvalidAccess.clear();
                m_hasGivenUp = m_findings.failure.has_value();
                ++m_findings.launches;
            }
        }
    }

    SimulatorFindings finish()
    {
        add(std::exchange(m_entry, {}));
        return std::move(m_findings);
    }

private:
    void add(const SimulatorReport& entry)
    {
        const std::optional<Fault::Kind> kind = kindOf(entry.headline);
        if (entry.isFatal()) {
            if (!m_findings.failure)
                m_findings.failure = {entry.places.empty() ? Place{} : entry.places[0], Severity::Error, entry.failure};
        } else if (entry.kernel == "kernlathe_control") {
            m_findings.knownFaults.insert(kind.value_or(Fault::Kind::Other));
        } else if (m_launches.contains(entry.kernel) && !m_hasGivenUp && !isHarmless(entry)) {
            addFault(entry, kind);
        }
    }

    static bool isHarmless(const SimulatorReport& entry)
    {
        // A struct that is copied to local memory may have unset bytes. Oclgrind tracks those, and reports any use.
        const bool isStructToLocal =
            entry.headline.starts_with("Uninitialized value") && entry.called().starts_with("llvm.memcpy.p3");
        return isStructToLocal || entry.headline.ends_with("static array size (0)");
    }

    void addFault(const SimulatorReport& entry, std::optional<Fault::Kind> kind)
    {
        m_launch = m_launches.at(entry.kernel);
        Fault fault{.kind = kind.value_or(Fault::Kind::Other),
                    .place = entry.places.empty() ? m_launch->place : entry.places[0],
                    .kernel = entry.kernel,
                    .launch = std::max<uint64_t>(m_findings.launches, 1) - 1};
        fault.workItem = entry.workItems.empty() ? Extent() : entry.workItems[0];
        fault.workItem.resize(std::min(fault.workItem.size(), m_launch->global.size()));
        if (fault.kind == Fault::Kind::InvalidAccess)
            m_groupsWithInvalidAccess.insert(entry.group);
        else if ((fault.kind == Fault::Kind::Uninitialised || m_racesOnly) &&
                 m_groupsWithInvalidAccess.contains(entry.group))
            return;
        if (m_racesOnly && fault.kind != Fault::Kind::Race)
            return;
        describe(entry, fault);
        std::vector<Fault>& list = kind ? m_findings.faults : m_findings.unknown;
        const auto known = std::ranges::find_if(list, [&](const Fault& each) { return isSameFault(each, fault); });
        if (known == list.end()) {
            list.push_back(std::move(fault));
        } else if (!m_lastWasInvalid || !entry.headline.starts_with("Index (")) {
            ++known->count;
            addRace(known->race, fault.race);
        } else if (known->count == 1) { // This report adds detail to the one before it.
            known->sentence = fault.sentence;
        }
        m_lastWasInvalid = entry.headline.starts_with("Invalid ");
    }

    std::string idOf(Extent id) const
    {
        id.resize(std::min(id.size(), m_launch->global.size()));
        std::vector<std::string> parts;
        std::ranges::transform(id, std::back_inserter(parts), [](uint64_t each) { return std::to_string(each); });
        return parts.size() == 1 ? parts[0] : "(" + joined(parts) + ")";
    }

    std::string whoIn(const SimulatorReport& entry, size_t which) const
    {
        const bool isItem = which < entry.workItems.size() && !entry.workItems[which].empty();
        return isItem       ? "work-item " + idOf(entry.workItems[which])
               : which == 0 ? "work-group " + idOf(entry.group)
                            : "another work-item";
    }

    void describe(const SimulatorReport& entry, Fault& fault) const
    {
        const std::string_view text = entry.headline;
        const std::string who = whoIn(entry, 0);
        const auto has = [&](std::string_view words) { return text.find(words) != npos; };
        const char* verb = has("write") || has("store") ? "writes" : has("atomic") ? "changes" : "reads";
        if (fault.kind == Fault::Kind::Race) {
            const bool bothWrite = text.starts_with("Write-write");
            fault.other = entry.places.size() > 1 ? entry.places[1] : Place{};
            fault.race = {.isLocal = has("local memory"),
                          .crossesGroups = entry.hasTwoGroups,
                          .overwrites = bothWrite && fault.other == fault.place,
                          .atomic = entry.called().starts_with("atom") ? entry.called() : ""};
            fault.sentence = fmt::format("race: {} and {} {} {}, and nothing orders them.", who, whoIn(entry, 1),
                                         bothWrite ? "both write" : "read and write", target(text, fault));
        } else if (has("detected (async copy)")) {
            fault.sentence = fmt::format("barrier divergence: the work-items of work-group {} do not all make this "
                                         "asynchronous copy with the same arguments.",
                                         idOf(entry.group));
        } else if (text.starts_with("Work-group divergence")) {
            fault.sentence =
                entry.barrierCount.empty()
                    ? fmt::format("barrier divergence: {} waits here, and others of its work-group at another barrier.",
                                  who)
                    : fmt::format("barrier divergence: only {} of the {} work-items of {} get here.",
                                  numberAfter(entry.barrierCount, "Only "), numberAfter(entry.barrierCount, "out of "),
                                  who);
        } else if (text.starts_with("Index (")) {
            fault.sentence = fmt::format("invalid access: {} uses index {} of an array of {} elements.", who,
                                         static_cast<int64_t>(numberAfter(text, "Index ")), numberAfter(text, "size "));
        } else if (text.starts_with("Invalid ") && has("address 0x")) {
            fault.sentence = fmt::format("invalid access: {} {} {}.", who, verb, target(text, fault, true));
        } else if (has("not aligned to the pointed type")) {
            fault.sentence =
                fmt::format("invalid access: {} {} through a pointer that is not aligned for its type. For a "
                            "vector at any element, use vloadn and vstoren.",
                            who, verb);
        } else if (fault.kind == Fault::Kind::Uninitialised) {
            fault.copiesStruct = text.starts_with("Uninitialized value") && entry.called().starts_with("llvm.memcpy");
            std::string what = "indexes with";
            if (text.starts_with("Controlflow"))
                what = entry.called().empty() ? "branches on" : fmt::format("calls {} with", entry.called());
            else if (fault.copiesStruct) // Oclgrind gives the address that is copied from.
                what = "stores a struct with";
            else if (text.starts_with("Uninitialized value"))
                what = fmt::format("gives {}", target(text, fault));
            fault.sentence = fmt::format("uninitialised value: {} {} a value that was never set.", who, what);
        } else {
            fault.sentence = fmt::format("{}: {}.", who, std::string(text).replace(0, 1, lowered(text.substr(0, 1))));
        }
    }

    /// Oclgrind's addresses have a buffer's number in their top 16 bits, so a negative offset looks like the very end
    /// of the buffer before it.
    std::string target(std::string_view text, Fault& fault, bool isOutside = false) const
    {
        constexpr uint64_t half = uint64_t{1} << 47;
        const uint64_t address = numberAfter(text, "address ");
        if (text.find("global memory") == npos && text.find("constant memory") == npos) {
            const char* space = text.find("local memory") != npos ? "local" : "private";
            return isOutside ? fmt::format("outside its {} memory", space)
                             : fmt::format("byte {} of {} memory", address % half, space);
        }
        if (address < half)
            return "through a null pointer";
        for (const LaunchMark::Buffer& buffer : m_mark.buffers) {
            if (address - buffer.address + half < 2 * half && buffer.data < m_plan.data.size())
                return elementOf(buffer.data, static_cast<int64_t>(address - buffer.address),
                                 isOutside ? numberAfter(text, "of size ") : 0, fault);
        }
        const bool isWrite = text.find("rite") != npos || text.find("written") != npos;
        std::vector<std::string> images;
        for (const Argument& argument : m_launch->arguments) {
            if (argument.kind == Argument::Kind::Image && writes(argument.access) == isWrite)
                images.push_back(m_plan.data[argument.data].name);
        }
        if (images.empty())
            return fmt::format("address {:#x}, which is not in any of the step's data", address);
        fault.data = images.size() == 1 ? images[0] : "";
        return fmt::format("a pixel {} the image '{}'", isOutside ? "outside" : "of", joined(images, "' or '"));
    }

    /// `size` is that of an access outside the data, and otherwise 0.
    std::string elementOf(size_t data, int64_t offset, uint64_t size, Fault& fault) const
    {
        const Shape& shape = m_plan.data[data].shape;
        const Split* split = m_launch->split ? &*m_launch->split : nullptr;
        if (split && std::ranges::count(split->cut, data) > 0)
            offset += static_cast<int64_t>(m_mark.chunkStart * (split->byRows ? shape.pitch() : shape.element.size));
        const auto bytes = static_cast<int64_t>(shape.bytes());
        const bool leavesData = offset < 0 || offset + static_cast<int64_t>(size) > bytes;
        offset = leavesData && offset >= 0 ? std::max(offset, bytes) : offset;
        const auto each = static_cast<int64_t>(shape.element.size);
        const auto pitch = static_cast<int64_t>(shape.pitch());
        const int64_t index = offset < 0 ? -((each - 1 - offset) / each)
                                         : offset / pitch * static_cast<int64_t>(shape.width()) + offset % pitch / each;
        fault.data = m_plan.data[data].name;
        fault.index = index;
        const std::string element = fmt::format("{}[{}]", fault.data, index);
        if (leavesData && index < 0)
            return fmt::format("{}, but the first element is {}[0]", element, fault.data);
        if (leavesData)
            return fmt::format("{}, but the last element is {}[{}]", element, fault.data, shape.count() - 1);
        const std::string where =
            shape.extent.size() > 1 ? fmt::format(" ({})", coordinatesOf(shape, static_cast<uint64_t>(index))) : "";
        const char* mistake =
            split ? ", which is outside its piece or not aligned" : " at an address that is not aligned for its type";
        return element + where + (size == 0 ? "" : mistake);
    }

    const Plan& m_plan;
    bool m_racesOnly;
    std::map<std::string, const Launch*> m_launches; ///< The first of each kernel.
    const Launch* m_launch = nullptr;
    LaunchMark m_mark;
    std::set<Extent> m_groupsWithInvalidAccess; ///< Work-groups of this launch that have made an invalid access.
    SimulatorReport m_entry;
    SimulatorFindings m_findings;
    bool m_lastWasInvalid = false;
    bool m_quotesSource = false;
    bool m_hasGivenUp = false; ///< Oclgrind has given up an earlier launch, so the data is wrong.
};

SimulatorLog::SimulatorLog(const Plan& plan, bool racesOnly) : m_reader(std::make_unique<Reader>(plan, racesOnly)) {}

SimulatorLog::~SimulatorLog() = default;

void SimulatorLog::read(std::string_view text)
{
    m_unread += text;
    const size_t whole = m_unread.rfind('\n') + 1;
    for (std::string_view lines = std::string_view(m_unread).substr(0, whole); !lines.empty();)
        m_reader->read(takeLine(lines));
    m_unread.erase(0, whole);
}

SimulatorFindings SimulatorLog::finish()
{
    read("\n");
    return m_reader->finish();
}

void mergeFaults(std::vector<Fault>& into, const std::vector<Fault>& more)
{
    for (const Fault& fault : more) {
        const auto known = std::ranges::find_if(into, [&](const Fault& each) { return isSameFault(each, fault); });
        if (known == into.end()) {
            into.push_back(fault);
        } else {
            known->count = std::max(known->count, fault.count);
            addRace(known->race, fault.race);
        }
    }
}

} // namespace kernlathe

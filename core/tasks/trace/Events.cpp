#include "core/tasks/trace/Events.h"

#include "core/tasks/instrumented/Parts.h"
#include "core/tasks/trace/Values.h"

#include <bit>
#include <cstring>
#include <set>

namespace kernlathe {

namespace {

struct Entry {
    uint64_t number = 0;
    uint64_t head = 0;
    uint64_t first = 0;
    uint64_t second = 0;
    std::vector<std::byte> bytes; ///< From the entries that follow it.

    size_t site() const { return static_cast<uint32_t>(head); }
    unsigned depth() const { return std::max(static_cast<unsigned>(head >> 32 & 0xffff), 1U) - 1; }
    record::Tag tag() const { return static_cast<record::Tag>(head >> 48); }
};

class EventReader {
public:
    EventReader(const InstrumentedJob& job, Trace& trace)
        : m_job(job), m_program(*job.program()), m_observed(job.lastRun().observed),
          m_form(m_observed.forms.at(m_observed.recorded.value())), m_trace(trace), m_variables(m_program)
    {
        trace.kernel = m_form.kernel;
        trace.global = m_form.global;
        trace.offset = m_form.offset;
    }

    void readAll()
    {
        constexpr uint64_t kept = record::keptEntries;
        const uint64_t count = m_job.word(record::EntryCount);
        if (count <= 2 * kept) {
            read(0, count);
            return;
        }
        read(0, kept);
        m_trace.resumesAt = m_trace.events.size();
        m_open.clear();
        m_awaited.clear();
        m_variables = VariableValues(m_program);
        read(count - kept, count);
    }

private:
    /// The event that a function is in, and the sites that have run in it.
    struct OpenEvent {
        std::optional<size_t> event;
        std::set<size_t> sites;
    };
    /// An access whose value comes in a later entry.
    struct Awaited {
        size_t event = 0;
        std::optional<size_t> access; ///< Among its reads or its writes. Unset for a private variable.
        size_t variable = 0;
        uint64_t offset = 0;
    };

    Entry entryAt(uint64_t number) const
    {
        constexpr uint64_t kept = record::keptEntries;
        const uint64_t at = m_entries + record::entryWords * (number < kept ? number : kept + number % kept);
        return {number, m_job.word(at), m_job.word(at + 1), m_job.word(at + 2)};
    }

    void read(uint64_t number, uint64_t end)
    {
        while (number < end) {
            Entry entry = entryAt(number++);
            for (; number < end && entryAt(number).tag() == record::Tag::Bytes; ++number) {
                const Entry more = entryAt(number);
                const auto bytes = std::bit_cast<std::array<std::byte, 16>>(std::array{more.first, more.second});
                entry.bytes.insert(entry.bytes.end(), bytes.begin(), bytes.end());
            }
            if (entry.tag() == record::Tag::Bytes)
                continue;
            if (entry.site() >= m_program.sites.size() || entry.tag() > record::Tag::Bytes)
                throw Error(Status::DeviceError, "the record of the instrumented run is damaged.");
            take(entry, m_program.sites[entry.site()]);
        }
    }

    void take(const Entry& entry, const Site& site)
    {
        m_open.resize(entry.depth() + 1);
        OpenEvent& open = m_open.back();
        if (site.kind <= Site::Kind::Call) {
            startLine(entry, site, open);
            return;
        }
        // After the missing part, the record resumes in the middle of lines.
        if (!open.event)
            startLine(entry, site, open);
        const size_t event = *open.event;
        if (site.kind == Site::Kind::Declare)
            change(event, {site.variable, entry.number});
        else if (site.kind == Site::Kind::Set)
            takeValue(event, entry, site);
        else if (site.kind == Site::Kind::NonFinite)
            m_trace.events[event].firstNonFinite = std::min(m_trace.events[event].firstNonFinite, entry.number);
        else if (site.kind == Site::Kind::Division)
            m_trace.events[event].problems.emplace_back("divides by zero");
        else if (site.kind == Site::Kind::Index)
            m_trace.events[event].problems.push_back(
                fmt::format("{}[{}] is out of bounds", site.array, static_cast<int64_t>(entry.second)));
        else if (entry.tag() == record::Tag::Stored)
            takeStored(entry, site);
        else
            takeAccess(event, entry, site);
    }

    void startLine(const Entry& entry, const Site& site, OpenEvent& open)
    {
        std::vector<Event>& events = m_trace.events;
        if (site.kind == Site::Kind::Call)
            open = {};
        const Event* last = open.event ? &events[*open.event] : nullptr;
        const bool goesOn = last && last->place.line == site.place.line && last->place.file == site.place.file &&
                            site.kind == Site::Kind::Line && !open.sites.contains(entry.site());
        if (!goesOn) {
            const size_t call = last ? last->call : events.size();
            open = {events.size()};
            events.push_back({site.place, site.function, entry.depth(), call, entry.number});
        }
        open.sites.insert(entry.site());
    }

    void change(size_t index, Change made)
    {
        Event& event = m_trace.events[index];
        m_variables.apply(made);
        if (!made.bytes.empty() || !made.pointer.empty()) {
            auto [name, value] = m_variables.describe(made);
            event.values[name] = std::move(value);
        }
        event.changes.push_back(std::move(made));
    }

    /// Of a vector, only the lanes that were meant have changed. The others may never have been set.
    void changeBytes(size_t event, const Entry& entry, const Site& site, const Type& type, Change made)
    {
        const std::span bytes = std::span(entry.bytes).first(std::min<size_t>(entry.bytes.size(), type.size));
        if (site.lanes == 0 || type.kind != Type::Kind::Vector) {
            made.bytes.assign(bytes.begin(), bytes.end());
            change(event, std::move(made));
            return;
        }
        const size_t each = sizeOf(type.scalar);
        for (size_t lane = 0; (lane + 1) * each <= bytes.size(); ++lane) {
            const std::span own = bytes.subspan(lane * each, each);
            if ((site.lanes >> lane & 1) != 0)
                change(event, {made.variable, entry.number, made.offset + lane * each, {own.begin(), own.end()}});
        }
    }

    void takeValue(size_t event, Entry entry, const Site& site)
    {
        const Variable& variable = m_program.variables[site.variable];
        if (variable.isPointer) {
            const uint64_t size = isInRecord(entry) ? m_program.types[variable.type].size : 0;
            const std::string target = partAt(m_job, m_form, entry.first, entry.second, size).text;
            change(event, {.variable = site.variable, .entry = entry.number, .pointer = target});
            return;
        }
        if (entry.tag() == record::Tag::Mark) {
            const auto bytes = std::bit_cast<std::array<std::byte, 8>>(entry.first);
            entry.bytes.assign(bytes.begin(), bytes.end());
        }
        changeBytes(event, entry, site, m_program.types[variable.type], {site.variable, entry.number});
    }

    /// Whether the bounds are those of structs or of arrays of arrays, a pointer into which is best named in full.
    bool isInRecord(const Entry& entry) const
    {
        const uint64_t id = entry.first >> record::idShift;
        if (id - record::firstDataId < m_job.plan().data.size())
            return m_job.plan().data[id - record::firstDataId].shape.element.isRecord();
        return id < m_program.variables.size() && !m_program.types[m_program.variables[id].type].isNumeric();
    }

    /// The lane's bytes within the access, if it is meant for one lane of a vector.
    static std::optional<uint64_t> laneOffsetOf(const Site& site, const Type& type)
    {
        if (!std::has_single_bit(site.lanes) || type.kind != Type::Kind::Vector)
            return std::nullopt;
        return static_cast<uint64_t>(std::countr_zero(site.lanes)) * sizeOf(type.scalar);
    }

    Json valueOf(const Entry& entry, const Site& site) const
    {
        const Type& type = m_program.types[site.type];
        if (entry.bytes.empty())
            return {};
        const std::optional<uint64_t> lane = laneOffsetOf(site, type);
        return valueAsJson(lane ? scalarType(type.scalar) : type, entry.bytes, lane.value_or(0));
    }

    TracedAccess accessOf(const Entry& entry, const Site& site) const
    {
        const uint64_t id = entry.first >> record::idShift;
        const uint64_t data = id - record::firstDataId;
        const bool isData = data < m_job.plan().data.size();
        const Type& type = m_program.types[site.type];
        const std::optional<uint64_t> lane = laneOffsetOf(site, type);
        uint64_t offset = entry.second + lane.value_or(0);
        uint64_t size = lane ? sizeOf(type.scalar) : type.size;
        TracedAccess access{.isLeftOut = entry.tag() == record::Tag::LeftOut, .entry = entry.number};
        if (site.kind == Site::Kind::Pixel && isData) {
            const Data& image = m_job.plan().data[data];
            if (entry.second == UINT64_MAX) {
                access.data = image.name;
                access.element = image.name + "[beyond the edge]";
                return access;
            }
            offset = image.shape.offsetOf(entry.second);
            size = image.shape.element.size;
        }
        const Part part = partAt(m_job, m_form, entry.first, offset, size);
        access.data = part.owner;
        access.index = part.index;
        access.element = part.text;
        access.space = isData                            ? AddressSpace::Global
                       : id < m_program.variables.size() ? m_program.variables[id].space
                                                         : site.space;
        if (!access.isLeftOut && (isData || access.space == AddressSpace::Local))
            access.watch = {!isData, isData ? m_observed.owners.at(data) : id, static_cast<uint64_t>(part.offset),
                            size};
        return access;
    }

    void takeAccess(size_t index, const Entry& entry, const Site& site)
    {
        Event& event = m_trace.events[index];
        TracedAccess access = accessOf(entry, site);
        m_awaited.erase(entry.site());
        if (access.isLeftOut)
            event.problems.push_back(access.element + " is an invalid access");
        const uint64_t id = entry.first >> record::idShift;
        if (access.space == AddressSpace::Private) {
            if (!access.isLeftOut && id != 0 && writes(site.access))
                m_awaited[entry.site()] = {index, {}, id, entry.second};
            return;
        }
        const bool isPixel = site.kind == Site::Kind::Pixel;
        if (!access.isLeftOut && (writes(site.access) || isPixel))
            m_awaited[entry.site()] = {index, (writes(site.access) ? event.writes : event.reads).size()};
        if (writes(site.access))
            event.writes.push_back(access);
        access.value = valueOf(entry, site);
        if (reads(site.access))
            event.reads.push_back(std::move(access));
    }

    void takeStored(const Entry& entry, const Site& site)
    {
        const auto found = m_awaited.extract(entry.site());
        if (!found)
            return;
        const Awaited& awaited = found.mapped();
        Event& event = m_trace.events[awaited.event];
        if (awaited.access)
            (writes(site.access) ? event.writes : event.reads).at(*awaited.access).value = valueOf(entry, site);
        else if (!m_program.variables[awaited.variable].isPointer)
            changeBytes(awaited.event, entry, site, m_program.types[site.type],
                        {awaited.variable, entry.number, awaited.offset});
    }

    const InstrumentedJob& m_job;
    const Instrumented& m_program;
    const Observed& m_observed;
    const LaunchForm& m_form;
    const uint64_t m_entries = record::Layout(m_program).entries;
    Trace& m_trace;
    VariableValues m_variables;
    std::vector<OpenEvent> m_open;       ///< By depth.
    std::map<size_t, Awaited> m_awaited; ///< By site.
};

} // namespace

Trace traceOf(const InstrumentedJob& job, const WorkItem& item)
{
    Trace trace{.item = item, .program = job.program()};
    EventReader(job, trace).readAll();
    return trace;
}

} // namespace kernlathe

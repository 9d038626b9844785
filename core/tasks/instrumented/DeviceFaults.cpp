#include "core/tasks/instrumented/DeviceFaults.h"

#include "core/tasks/instrumented/Parts.h"

namespace kernlathe {

namespace {

std::string beyond(const std::string& element, const std::string& array, bool isBefore, uint64_t count)
{
    return fmt::format("{}, but the {} element is {}[{}]", element, isBefore ? "first" : "last", array,
                       isBefore ? 0 : count - 1);
}

class FaultReader {
public:
    FaultReader(const InstrumentedJob& job, const Site& site, uint64_t start)
        : m_job(job), m_site(site), m_form(job.formAt(start + record::Item)),
          m_bounds(job.word(start + record::Bounds)), m_offset(job.word(start + record::Offset)),
          m_size(job.word(start + record::SizeAndProblem) >> 8),
          m_problem(static_cast<record::Problem>(job.word(start + record::SizeAndProblem)))
    {
        const WorkItem item = job.workItemAt(start + record::Item);
        fault = {.kind = Fault::Kind::InvalidAccess, .place = site.place, .kernel = m_form.kernel, .workItem = item.id};
        fault.count = job.word(start + record::Count);
        fault.launch = item.launch;
        fault.piece = item.piece;
        fault.isOfDevice = true;
        if (site.kind == Site::Kind::Division) {
            fault.kind = Fault::Kind::DivisionByZero;
            fault.sentence = fmt::format("division by zero: {} divides an integer by zero.", toString(item));
            return;
        }
        const std::string what = site.kind == Site::Kind::Index   ? index()
                                 : site.kind == Site::Kind::Pixel ? pixel()
                                                                  : element();
        fault.sentence =
            fmt::format("invalid access: {} {} {}.", toString(item), writes(site.access) ? "writes" : "reads", what);
    }

    Fault fault;

private:
    std::string index()
    {
        const std::string& array = m_site.array;
        fault.data = array.substr(0, array.ends_with(']') ? array.find('[') : array.size());
        fault.index = static_cast<int64_t>(m_offset);
        return beyond(fmt::format("{}[{}]", array, *fault.index), array, fault.index < 0, m_bounds);
    }

    std::string pixel()
    {
        const Data& data = m_job.plan().data.at((m_bounds >> record::idShift) - record::firstDataId);
        const std::array at{static_cast<int32_t>(m_offset), static_cast<int32_t>(m_offset >> 32),
                            static_cast<int32_t>(m_size)};
        std::string coordinates;
        for (size_t i = 0; i < data.shape.extent.size(); ++i)
            coordinates += fmt::format("{}{}={}", i == 0 ? "" : ", ", "xyz"[i], at.at(i));
        fault.data = data.name;
        return fmt::format("a pixel outside the image '{}' ({}), at {}{}", data.name, toString(data.shape.extent),
                           coordinates, m_form.starts.empty() ? "" : " of its piece");
    }

    std::string element()
    {
        const uint64_t room = m_bounds & record::sizeMask;
        if (m_problem == record::Problem::Null && (room == 0 || m_site.space == AddressSpace::Global))
            return "through a null pointer";
        const bool isBefore = static_cast<int64_t>(m_offset) < 0;
        const bool isMisaligned = m_problem == record::Problem::Misaligned;
        // Of an access that starts inside, the first element outside is the one to name.
        const uint64_t offset = isBefore || isMisaligned ? m_offset : std::max(m_offset, room);
        const Part part = partAt(m_job, m_form, m_bounds, offset, 0);
        if (part.owner.empty())
            return isMisaligned ? "at an address that is not aligned for its type"
                                : fmt::format("address {}, which is not in any of the step's data", part.text);
        fault.data = part.owner;
        fault.index = part.index;
        const std::string element = fmt::format("{}[{}]", part.owner, part.index);
        if (isMisaligned)
            return element + " at an address that is not aligned for its type. For a vector at any element, use vloadn "
                             "and vstoren";
        if (part.count == 0)
            return fmt::format("{}, but '{}' has only {} bytes", element, part.owner, room);
        if (part.index >= 0 && static_cast<uint64_t>(part.index) < part.count)
            return element + ", which is outside its piece";
        return beyond(element, part.owner, part.index < 0, part.count);
    }

    const InstrumentedJob& m_job;
    const Site& m_site;
    const LaunchForm& m_form;
    uint64_t m_bounds;
    uint64_t m_offset;
    uint64_t m_size;
    record::Problem m_problem;
};

} // namespace

DeviceFaults faultsOf(const InstrumentedJob& job)
{
    const Instrumented& program = *job.program();
    const record::Layout layout(program);
    DeviceFaults found;
    for (uint64_t slot = layout.faultsPerSite; slot < program.sites.size() * layout.faultsPerSite; ++slot) {
        const uint64_t start = layout.faults + slot * record::FaultWords;
        const Site& site = program.sites[slot / layout.faultsPerSite];
        if (job.word(start + record::Count) == 0)
            continue;
        if (program.instruments == Instruments::Bounds && slot % layout.faultsPerSite == 0) {
            found.unchecked.push_back(site.place);
            continue;
        }
        const Fault fault = FaultReader(job, site, start).fault;
        // All that a macro does is at one place.
        const auto same =
            std::ranges::find_if(found.faults, [&](const Fault& each) { return isSameFault(each, fault); });
        if (same == found.faults.end())
            found.faults.push_back(fault);
        else
            same->count += fault.count;
    }
    std::ranges::stable_sort(found.faults, {}, [](const Fault& each) {
        return std::tie(each.launch, each.place.file, each.place.line, each.place.column);
    });
    return found;
}

std::optional<WorkItem> firstNonFiniteOf(const InstrumentedJob& job)
{
    const uint64_t start = record::Layout(*job.program()).faults;
    const uint64_t keys = job.word(start + record::Keys);
    if (keys == 0)
        return std::nullopt;
    return job.workItemAt(start + record::Item, ~keys >> 32);
}

} // namespace kernlathe

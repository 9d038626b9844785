#include "ui/session/Debugger.h"

#include "core/base/Text.h"
#include "ui/session/Session.h"
#include "ui/widgets/Text.h"

#include <set>

namespace kernlathe::ui {

namespace {

CanonicalPaths pathsIn(const Trace& trace)
{
    std::set<std::string> files;
    for (const Event& event : trace.events)
        files.insert(event.place.file);
    Diagnostics places;
    for (const std::string& file : files)
        places.push_back({{file}});
    return canonicalPathsOf(places);
}

} // namespace

Debugger::Debugger(Session& session) : m_session(session)
{
    connect(&session, &Session::cleared, this, [this] {
        m_offers.clear();
        end();
    });
    const auto noteChange = [this] {
        if (trace() && !isCurrent() && !std::exchange(m_isShownStale, true))
            Q_EMIT changed();
    };
    connect(&session, &Session::edited, this, noteChange);
    connect(&session.player, &Player::changed, this, noteChange);
    connect(this, &Debugger::changed, this, [this] { m_isShownStale = !isCurrent(); });
    // An outline comes after each pause in the typing.
    connect(&session.scheduler, &Scheduler::outlined, this, [this](const Outline& outline) {
        const bool builds = outline.program && !hasErrors(outline.program->diagnostics);
        if (trace() && builds && m_askedVersion != version() && !m_session.player.isPlaying()) {
            m_readers.clear();
            record(trace()->item, m_shown.otherDevice, samePlace(), false);
        }
    });
}

Debugger::Version Debugger::version() const
{
    return {m_session.editCount(), m_session.player.frame(), m_session.player.mouse()};
}

bool Debugger::isCurrent() const
{
    return trace() && m_shown.version == version();
}

std::string Debugger::remark() const
{
    return trace() && (position() == m_shown.result->focus || (m_shown.otherDevice && !m_shown.result->parting))
               ? m_shown.result->remark
               : "";
}

Place Debugger::placeOf(const Event& event) const
{
    const auto known = m_shown.paths.find(event.place.file);
    return {known == m_shown.paths.end() ? event.place.file : known->second, event.place.line, event.place.column};
}

const Debugger::Target* Debugger::offerFor(const std::string& message) const
{
    const auto found = m_offers.find(message);
    return found == m_offers.end() ? nullptr : &found->second;
}

void Debugger::announce()
{
    Q_EMIT changed();
    if (isCurrent() && version() == m_askedVersion)
        Q_EMIT moved();
    Q_EMIT m_session.stateChanged();
}

void Debugger::record(Target target, const std::optional<Device>& otherDevice, const Locator& locate, bool isFromReader)
{
    const bool followsEdit = trace() && !isCurrent() && std::holds_alternative<WorkItem>(target) &&
                             std::get<WorkItem>(target) == trace()->item;
    m_askedVersion = version();
    const auto shown = std::make_shared<Shown>(Shown{.version = m_askedVersion, .otherDevice = otherDevice});
    Task task{"trace"};
    task.work = [target = std::move(target), shown, startOfFrame = m_session.player.startOfFrame()](
                    const Project& project, const std::vector<Device>& devices, const TaskContext& context) {
        const auto result = std::make_shared<TraceResult>(
            runTask(TraceRequest{project, devices.at(0), target, shown->otherDevice, startOfFrame()}, context));
        shown->result = result;
        shown->paths = pathsIn(result->trace);
        return result->report;
    };
    task.show = [this, shown, locate, isFromReader, followsEdit, number = ++m_asked](const Report& report) {
        if (!report.finished() || !shown->result)
            return QString();
        const TraceResult& result = *shown->result;
        if (result.trace.events.empty())
            return toQt(result.remark);
        if (number != m_asked)
            return tr("Stopped debugging.");
        if (isFromReader)
            m_readers.push_back(m_shown);
        m_shown = *shown;
        m_shown.position = locate(result);
        // While the user types, the caret stays where it is.
        if (followsEdit) {
            Q_EMIT changed();
            Q_EMIT m_session.stateChanged();
        } else {
            announce();
        }
        return tr("Recorded %1: %2.")
            .arg(toQt(titleOf(result.trace)), toQt(counted(result.trace.events.size(), "line")));
    };
    m_session.scheduler.start(std::move(task));
}

void Debugger::start(Target target, const std::optional<Device>& otherDevice, const Place& line)
{
    m_readers.clear();
    const auto locate = [line](const TraceResult& result) {
        const std::vector<Event>& events = result.trace.events;
        const auto rank = [&](const Event& event) {
            const bool isOnLine = event.place.line == line.line && event.place.file == line.file;
            return !isOnLine ? 0 : event.problems.empty() ? 1 : 2;
        };
        const auto best = std::ranges::max_element(events, {}, rank);
        return rank(*best) > 0 ? static_cast<size_t>(best - events.begin()) : result.focus;
    };
    record(std::move(target), otherDevice, locate, false);
}

void Debugger::startAtElement(const std::string& data, uint64_t index, const std::string& otherDevice)
{
    // A comparison numbers devices of the same name, and its first is the chosen one.
    std::optional<Device> other;
    for (int number = 0; const Device& device : m_session.devices.chosenFirst()) {
        const std::string numbered = deviceAtHost(device.name + " (" + std::to_string(++number) + ")", device.host);
        if ((otherDevice == deviceAtHost(device.name, device.host) || otherDevice == numbered) &&
            device != m_session.devices.chosen())
            other = device;
    }
    start(WriterOfElement{data, {index}, m_session.player.lastLaunch()}, other);
}

Debugger::Locator Debugger::samePlace() const
{
    const std::vector<Event>& events = trace()->events;
    const Event& own = events[position()];
    const auto isOnLine = [](const Event& event, const Place& place) {
        return event.place.line == place.line && event.place.file == place.file;
    };
    const auto times = std::count_if(events.begin(), events.begin() + static_cast<std::ptrdiff_t>(position()) + 1,
                                     [&](const Event& event) { return isOnLine(event, own.place); });
    return [isOnLine, place = own.place, times, before = position(), count = events.size()](const TraceResult& result) {
        const std::vector<Event>& now = result.trace.events;
        if (result.parting)
            return result.focus;
        // The same number of lines ran, so they have at most moved.
        if (now.size() == count)
            return before;
        std::optional<size_t> found;
        for (auto [i, left] = std::pair(size_t{0}, times); i < now.size() && left > 0; ++i) {
            if (isOnLine(now[i], place)) {
                found = i;
                --left;
            }
        }
        return found.value_or(std::min(before, now.size() - 1));
    };
}

void Debugger::goToNeighbour(size_t dimension, int distance)
{
    WorkItem item = trace()->item;
    if (dimension < item.id.size())
        item.id[dimension] += distance;
    if (dimension >= item.id.size() || item.id[dimension] - trace()->offset[dimension] >= trace()->global[dimension]) {
        m_session.setStatus(tr("The launch has no work-item on that side."));
        return;
    }
    record(item, m_shown.otherDevice, samePlace(), false);
}

void Debugger::goToWriterOf(const TracedAccess& read)
{
    record(WriterOfRead{trace()->item, read}, {}, [](const TraceResult& result) { return result.focus; }, true);
}

void Debugger::goBack()
{
    m_shown = m_readers.back();
    m_readers.pop_back();
    announce();
}

void Debugger::end()
{
    ++m_asked;
    m_shown = {};
    m_readers.clear();
    announce();
}

void Debugger::goTo(size_t event)
{
    m_shown.position = event;
    announce();
}

void Debugger::step(Stride stride, Direction direction)
{
    if (const std::optional<size_t> next = stepFrom(*trace(), position(), stride, direction)) {
        m_session.setStatus({});
        goTo(*next);
    } else if (stride == Stride::Round) {
        m_session.setStatus(direction == Direction::Forward ? tr("This line does not run again.")
                                                            : tr("This is the first time that this line runs."));
    } else if (stride == Stride::Out) {
        m_session.setStatus(tr("No line of a caller runs in that direction."));
    } else {
        m_session.setStatus(direction == Direction::Forward ? tr("The work-item ends here.")
                                                            : tr("The work-item starts here."));
    }
}

void Debugger::runTo(const std::vector<Place>& lines, Direction direction, bool orToEnd)
{
    const std::optional<size_t> next = findFrom(*trace(), position(), direction, [&](const Event& event) {
        return std::ranges::any_of(lines, [&](const Place& line) {
            return line.line == event.place.line && line.file == placeOf(event).file;
        });
    });
    if (next || orToEnd)
        goTo(next.value_or(direction == Direction::Forward ? trace()->events.size() - 1 : 0));
    m_session.setStatus(next      ? QString()
                        : orToEnd ? tr("There is no breakpoint on the way.")
                                  : tr("This work-item does not run that line in that direction."));
}

} // namespace kernlathe::ui

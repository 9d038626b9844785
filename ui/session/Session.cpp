#include "ui/session/Session.h"

#include "core/project/edit/Editing.h"
#include "core/tasks/bench/DeviceRates.h"
#include "ui/widgets/Text.h"

namespace kernlathe::ui {

Session::Session()
{
    connect(&document, &Document::edited, this, &Session::noteEdit);
    connect(&document, &Document::viewChanged, this, [this] {
        ++m_editCount;
        // An outline that is under way now belongs to an older document, and is dropped.
        if (scheduler.isBusy() && !player.isPlaying())
            scheduler.noteEdit();
        Q_EMIT edited();
        Q_EMIT stateChanged();
    });
    connect(&devices, &Devices::switched, this, &Session::noteEdit);
}

bool Session::isUnsaved() const
{
    return document.isUnsaved() || !editors().unsavedFiles().empty();
}

void Session::noteEdit()
{
    ++m_editCount;
    scheduler.noteEdit();
    Q_EMIT edited();
    Q_EMIT stateChanged();
}

void Session::noteSourceEdit()
{
    setHeat({});
    scheduler.noteSourceEdit();
    noteEdit();
}

void Session::setHeat(std::vector<LineProfile> lines)
{
    if (lines.empty() && m_heat.empty())
        return;
    m_heat = std::move(lines);
    Q_EMIT heatChanged();
}

void Session::clear()
{
    scheduler.reset();
    player.reset();
    for (OpenSource* source : editors().all())
        editors().close(*source);
    setHeat({});
    Q_EMIT cleared();
    problems.show({});
    setStatus({});
}

void Session::jumpTo(const Place& place)
{
    // The forms edit the project, so its text gets no editor beside them.
    if (place.file == document.path())
        Q_EMIT keyWanted(pathAt(document.project().root, place.line));
    else
        disk.run([this, place] { files.open(place.file).jumpTo(place); });
}

void Session::apply(const Fix& fix)
{
    if (!fix.key.empty()) {
        document.apply(fix);
        return;
    }
    disk.run([this, fix] {
        OpenSource& source = files.open(fix.place.file);
        // In a text that has been edited since, the fix could land in the wrong place.
        if (scheduler.areProblemsCurrent())
            source.apply(fix);
    });
}

QString Session::bandwidthOf(const Report& report) const
{
    const double rate = perSecond(report.kernelBytes(), report.timings.kernelMs);
    const auto peak = m_peaks.find(report.deviceTitle());
    if (peak == m_peaks.end() || peak->second == 0)
        return toQt(rateText(rate));
    return tr("%1, %2 of peak").arg(toQt(rateText(rate)), toQt(shareText(rate, peak->second)));
}

} // namespace kernlathe::ui

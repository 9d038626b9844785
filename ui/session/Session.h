#pragma once

#include "core/tasks/profile/Profile.h"
#include "ui/session/Debugger.h"
#include "ui/session/FileSync.h"
#include "ui/session/Player.h"
#include "ui/session/Scheduler.h"

namespace kernlathe::ui {

/// All that one window works on: the open project, its files, its problems and its tasks. It has no widgets. Panes
/// subscribe to its signals and to those of its parts, and know nothing of each other.
class Session : public QObject {
    Q_OBJECT

public:
    Session();

    /// Call it once, before anything is opened.
    void attach(Editors& editors) { m_editors = &editors; }
    Editors& editors() const { return *m_editors; }

    bool isOpen() const { return document.isOpen(); }
    /// The same as a condition, for a command that needs a project.
    std::function<bool()> whenOpen() const
    {
        return [this] { return isOpen(); };
    }
    bool isUnsaved() const;

    /// Call it when a source or a file that the project reads has changed.
    void noteSourceEdit();
    /// Grows with each edit, so that an operation can tell whether the user typed while it waited.
    uint64_t editCount() const { return m_editCount; }

    /// Closes the editors and drops the results, before another project is opened. Only for operations of the Disk.
    void clear();

    /// Shows the place in an editor or, if it is in the project's own file, in a form.
    void jumpTo(const Place& place);
    void apply(const Fix& fix);

    void setStatus(const QString& text) { Q_EMIT statusChanged(text); }

    /// The bandwidth of the run's kernels, with its share of the device's peak once a benchmark has measured that.
    QString bandwidthOf(const Report& report) const;
    void setPeakBandwidth(const std::string& device, double peak) { m_peaks[device] = peak; }

    /// The lines of the last profile, with canonical paths. An edit of a source drops them.
    const std::vector<LineProfile>& heat() const { return m_heat; }
    void setHeat(std::vector<LineProfile> lines);

    Disk disk;
    Settings settings{disk};
    Document document{disk};
    Devices devices{settings};
    Problems problems{devices};
    Scheduler scheduler{*this};
    Player player{*this};
    Debugger debugger{*this};
    FileSync files{*this};

Q_SIGNALS:
    /// The project, a source, a file that they name, or the device has changed.
    void edited();
    void saved();
    /// The results of the last project are to be dropped.
    void cleared();
    void openedOrClosed();
    /// Something has changed on which the window's title or a command's condition may depend.
    void stateChanged();
    void statusChanged(const QString& text);

    /// The form that has this key of the project is to show it.
    void keyWanted(const kernlathe::Path& path);

    void heatChanged();
    void checkWanted();
    /// A run has outputs to look at.
    void outputsReady(const kernlathe::Report& report);
    /// A run belongs in the history of timings.
    void runTimed(const kernlathe::Report& report);
    /// The user wants to see how far that output is from the one of another device.
    void differenceWanted(const std::string& data, const std::string& device);

private:
    void noteEdit();

    Editors* m_editors = nullptr;
    uint64_t m_editCount = 0;
    std::map<std::string, double> m_peaks;
    std::vector<LineProfile> m_heat;
};

} // namespace kernlathe::ui

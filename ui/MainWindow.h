#pragma once

#include "core/base/Stopwatch.h"
#include "ui/Docks.h"
#include "ui/session/Backup.h"
#include "ui/session/FileWatch.h"
#include "ui/session/TaskQueue.h"

#include <QMainWindow>
#include <QTimer>

class QComboBox;
class QLabel;

namespace kernlathe::ui {

class SourceEditor;

/// Connects the document, the engine and the panes, and asks the user what they need to know.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    MainWindow();
    ~MainWindow() override;

    /// Projects, sources and pictures. Opening never runs anything.
    void openFiles(const QStringList& paths);
    /// The same for paths as the system has them, which need not be UTF-8.
    void openPaths(std::vector<std::string> paths);

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    // MainWindowMenus.cpp
    QAction* addCommand(QMenu* menu, const QString& name, const QString& text, const QKeySequence& keys,
                        const std::function<void()>& act, const std::function<bool()>& isEnabled = {});
    void addFileMenu();
    void addEditMenu();
    void addRunMenu();
    void addViewMenu();
    void addHelpMenu();
    void addMainToolBar();
    void undoOrRedo(bool isUndo);
    void goTo();

    // MainWindowFiles.cpp. Those that return false do so if the user cancels or a file cannot be written.
    void chooseFilesToOpen();
    void openFile(const std::string& path, bool isFurtherSource);
    void createProject(const QString& templateName);
    void createSource();
    bool closeProject();
    void clearWorkbench();
    void openProgram(const std::string& path);
    void addRecentFile(const std::string& path) const;
    void showSources();
    void chooseFileFor(const Path& path);
    void addPath(const std::string& key);
    /// Shows an Error that the work throws, and then returns false.
    bool attempt(const std::function<void()>& work);

    // MainWindowSaving.cpp. Likewise.
    bool isUnsaved() const;
    bool mayDiscard();
    void closeSource(SourceEditor& editor);
    bool hasReadOnlySources() const;
    /// Knows all that the open project reads.
    OutputCheck outputCheck() const;
    /// Asks about conflicts, and then writes the files together. With a new path, the project is written there too.
    bool write(std::vector<OpenFile*> files, const std::string& newProjectPath = "");
    bool save();
    bool saveProjectAs();
    /// Opens the copy in place of the project.
    bool saveCopy(const QString& title);
    void saveOutput();
    void saveText(const QString& title, const QString& name, const QString& filter, const std::string& text);
    void exportHost(HostLanguage language);

    // MainWindowDisk.cpp
    void connectDisk();
    void watchFiles();
    /// The editors' files, and the project's if it has one.
    std::vector<OpenFile*> openFilesOnDisk();
    /// Null if the disk has each as it was read or saved.
    OpenFile* firstConflict();
    void followDisk(const std::vector<std::string>& paths);
    /// After it, each open file either has on the disk what the window shows, or counts as unsaved.
    void catchUpWithDisk();
    void showDisk();
    void openNewSources();
    void keepBackup();
    void showBackupProblem(const QString& problem);
    void offerRecovery();
    void recover(const std::string& path);

    // MainWindowResults.cpp. Those that return a text return the status line.
    void showResult(const Engine::Result& result);
    void showOutcome(const Engine::Result& result);
    QString showRun(const Report& report);
    QString showBenchmark(const BenchmarkResult& result);
    QString showCheck(const CheckResult& check);
    QString showComparison(const CompareResult& comparison);
    /// All but the history of runs, by which one project is compared with another.
    void clearResults();
    void showProblems(Diagnostics diagnostics);

    // MainWindow.cpp
    void connectPanes();
    void changed();
    void followChange();
    void readSources();
    void start(Engine::Task task);
    void runByHand();
    bool isLive() const;
    std::optional<Device> device() const;
    void showDevices(const DeviceList& list);
    void showSourceProblems(const Program& program, const std::map<std::string, std::string>& unsaved);
    void jumpTo(const Place& place);
    void applyFix(const Fix& fix);
    void updateState();

    Document m_document;
    Panes m_panes;
    Backup m_backup;
    Engine m_engine;
    FileWatch m_watch;
    QTimer m_readSoon;
    QTimer m_followSoon;
    QTimer m_backUpSoon;
    QComboBox* m_devices;
    QLabel* m_status;
    QAction* m_live = nullptr;
    std::vector<std::pair<QAction*, std::function<bool()>>> m_conditions;

    std::optional<DeviceList> m_deviceList;
    std::optional<Engine::Task> m_waitsForDevices;
    std::optional<Sources> m_sources;                   ///< Of the last outline.
    std::map<std::string, std::string> m_problemsAreOf; ///< The unsaved texts that the problems were found in.
    std::shared_ptr<const Program> m_program;           ///< As Clang last read it.
    std::string m_offeredBackup;
    Stopwatch m_sinceAnswer;
    QString m_folder;
    ExportRequest m_export; ///< The last that was asked for.
    bool m_hasRunByHand = false;
    bool m_showsFailure = false; ///< The task under way was asked for by hand, so its problems come to the front.
};

} // namespace kernlathe::ui

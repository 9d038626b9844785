#pragma once

#include "ui/Panes.h"
#include "ui/document/Engine.h"

#include <QMainWindow>
#include <QTimer>

class QComboBox;
class QLabel;

namespace kernlathe::ui {

/// Connects the document, the engine and the panes, and asks the user what they need to know.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    MainWindow();
    ~MainWindow() override;

    /// Projects, sources and pictures. Opening never runs anything.
    void openFiles(const QStringList& paths);

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void addActions();
    void openFile(const std::string& path, bool isFurtherSource);
    void showSources();
    /// These return false if the user cancels or a file cannot be written.
    bool mayDiscard();
    bool save();
    bool saveProjectAs();
    void saveOutput();
    void chooseFileFor(const Path& argument);
    /// Shows an Error that the work throws, and then returns false.
    bool attempt(const std::function<void()>& work);

    void start(Engine::Task task);
    void showDevices(const DeviceList& list);
    void showResult(const Engine::Result& result);
    void showOutcome(const Engine::Result& result);
    void showProblems(Diagnostics diagnostics);
    void jumpTo(const Place& place);
    void updateState();

    Document m_document;
    Panes m_panes;
    Engine m_engine;
    QTimer m_readSoon;
    QComboBox* m_devices;
    QLabel* m_status;
    QAction* m_stop = nullptr;
    QAction* m_saveOutput = nullptr;
    QList<QAction*> m_needDocument;
    QList<QAction*> m_starters;
    Diagnostics m_deviceProblems;
    QString m_folder;
    bool m_isBusy = false;
};

} // namespace kernlathe::ui

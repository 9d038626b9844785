#pragma once

#include "core/tasks/capture/Capture.h"
#include "ui/files/Opener.h"
#include "ui/panes/Pane.h"

#include <QDialog>

class QCheckBox;
class QDoubleSpinBox;
class QLabel;
class QLineEdit;
class QPlainTextEdit;
class QPushButton;
class QTabWidget;

namespace kernlathe::ui {

class CaptureListing;

/// Runs a program under the capture layer, shows its launches, and opens their projects. It needs no open project, and
/// keeps its list while the user works on one.
class CaptureWindow : public QDialog {
    Q_OBJECT

public:
    CaptureWindow(const Workbench& workbench, Opener& opener);

    bool isBusy() const { return m_isBusy; }

private:
    /// Throws an Error if a field is wrong.
    CaptureRequest requestOfFields() const;
    QWidget* pathField(QLineEdit*& field, const QString& name, const QString& placeholder, bool isFolder);
    QPushButton* addButton(const QString& name, const QString& title, const std::function<void()>& act);
    void appear();
    void refresh();

    void capture(bool keepsLaunches);
    void openProject(const std::string& path, bool staysOnShow);
    void openSelected();
    void runWithEdits();
    void import();

    using Work = std::function<std::function<void()>(const TaskContext&)>;
    void start(const Work& work);
    /// With `opensProject`, the first project that it writes is opened.
    void startCapture(CaptureRequest request, bool opensProject);
    void showResult(const CaptureResult& result, bool opensProject);
    void showRemarks(const Report& report, const CapturedProjects& projects, const QString& summary);

    Session& m_session;
    FileDialogs& m_dialogs;
    Opener& m_opener;
    QLineEdit* m_command = nullptr;
    QLineEdit* m_workingFolder = nullptr;
    QLineEdit* m_folder = nullptr;
    QDoubleSpinBox* m_timeout;
    QDoubleSpinBox* m_limit;
    QCheckBox* m_standsBy;
    QCheckBox* m_refusesBinaries;
    QCheckBox* m_asDriver;
    CaptureListing* m_listing;
    QPlainTextEdit* m_output;
    QPlainTextEdit* m_remarks;
    QTabWidget* m_tabs;
    QLabel* m_status;
    std::map<QString, QPushButton*> m_buttons;
    bool m_isBusy = false;
    Background m_thread{*this};
};

} // namespace kernlathe::ui

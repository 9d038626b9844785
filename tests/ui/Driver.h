#pragma once

#include "tests/support/Support.h"
#include "ui/MainWindow.h"

#include <QApplication>
#include <QFileDialog>
#include <QMessageBox>

/// Only for a test function itself, since it returns on failure.
#define WAIT_FOR(condition) QTRY_VERIFY_WITH_TIMEOUT(condition, 60'000)

namespace kernlathe::ui {
class SourceEditor;
} // namespace kernlathe::ui

namespace kernlathe::test {

/// Works the real window with keys and clicks. Each has settings and unsaved work of its own. What it cannot
/// do, it throws, which ends the suite as failed.
class Driver {
public:
    /// `environment` has NAME=VALUE entries for the helpers, which hold while it lives.
    explicit Driver(const QStringList& environment = {});
    ~Driver();
    Driver(const Driver&) = delete;
    Driver& operator=(const Driver&) = delete;

    /// Takes another window in place of this one.
    void restart();

    template <typename T>
    T* find(const QString& name = {}) const
    {
        return window->findChild<T*>(name);
    }

    QString path(const std::string& name) const { return QString::fromStdString(folder.path(name)); }
    ui::SourceEditor& editor() const;
    std::string problems() const;
    std::string label(const QString& name) const;
    const Report& lastRun() const;
    size_t runCount() const;

    /// The colour that is drawn for that pixel.
    QRgb shown(QPoint pixel) const;

    /// Waits until the window has no file left to open, save or look at. All that follow do so too.
    void settle() const;
    void open(const QStringList& paths) const;
    /// Opens that source, unless it is open, and makes its editor the current one.
    ui::SourceEditor& editorOf(const std::string& path) const;
    /// To the widget that has the focus.
    void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {}) const;
    void type(const QString& field, const QString& text) const;
    void choose(const QString& box, const QString& choice) const;
    void click(const QString& button) const;
    void trigger(const QString& action) const;
    void drop(const QStringList& paths) const;
    void dropUrls(const QList<QUrl>& urls) const;
    void run() const;

    using Answer = std::function<void(QDialog&)>;

    /// Does something that opens these dialogs in turn and no others, and answers them.
    static void answering(const std::function<void()>& ask, const std::vector<Answer>& answers);
    static Answer withFile(const QString& file);
    static Answer withReply(QMessageBox::StandardButton reply, std::string& question);
    /// For a conflict with the disk, whose text and differences it notes.
    static Answer withChoice(const QString& button, std::string& conflict);

    /// The same for one dialog.
    static void choosingFile(const std::function<void()>& ask, const QString& file);
    static std::string replying(const std::function<void()>& ask, QMessageBox::StandardButton reply);
    static std::string settling(const std::function<void()>& ask, const QString& button);

    Finished cli(const QString& arguments) const;

    Folder folder;
    std::unique_ptr<ui::MainWindow> window;

private:
    QMap<QByteArray, QByteArray> m_environmentBefore;
};

} // namespace kernlathe::test

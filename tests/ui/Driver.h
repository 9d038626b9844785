#pragma once

#include "tests/support/Support.h"
#include "ui/MainWindow.h"

#include <QApplication>
#include <QFileDialog>
#include <QMessageBox>

#define WAIT_FOR(condition) QTRY_VERIFY_WITH_TIMEOUT(condition, 60'000)

namespace kernlathe::ui {
class SourceEditor;
} // namespace kernlathe::ui

namespace kernlathe::test {

/// Works the real window with keys and clicks. Each has settings and unsaved work of its own.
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

    /// To the widget that has the focus.
    void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {}) const;
    void type(const QString& field, const QString& text) const;
    void choose(const QString& box, const QString& choice) const;
    void click(const QString& button) const;
    void trigger(const QString& action) const;
    void drop(const QStringList& paths) const;
    void run() const;

    /// Does something that opens a dialog, and answers it.
    static void answering(const std::function<void()>& ask, const std::function<void(QDialog&)>& answer);
    static void choosingFile(const std::function<void()>& ask, const QString& file);
    /// Returns the question.
    static std::string replying(const std::function<void()>& ask, QMessageBox::StandardButton reply);

    Finished cli(const QString& arguments) const;

    Folder folder;
    std::unique_ptr<ui::MainWindow> window;

private:
    QMap<QByteArray, QByteArray> m_environmentBefore;
};

} // namespace kernlathe::test

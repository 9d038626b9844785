#include "tests/ui/Driver.h"

#include "ui/editor/EditorTabs.h"
#include "ui/editor/SourceEditor.h"
#include "ui/panes/preview/ImageView.h"
#include "ui/panes/problems/ProblemsPane.h"
#include "ui/panes/timing/RunsView.h"

#include <QComboBox>
#include <QDropEvent>
#include <QLabel>
#include <QLineEdit>
#include <QListView>
#include <QMimeData>
#include <QPlainTextEdit>
#include <QSettings>
#include <QSignalSpy>
#include <QToolButton>

// Qt Test's macros return from the function that they are in, so the test would go on after a failure here.
#undef QVERIFY
#undef QCOMPARE
#undef WAIT_FOR

namespace kernlathe::test {
namespace {

void require(bool condition, const QString& what)
{
    if (!condition)
        throw std::runtime_error("the window's driver needs " + what.toStdString());
}

void waitFor(const std::function<bool()>& condition, const QString& what)
{
    require(QTest::qWaitFor(condition, 60'000), what);
}

} // namespace

Driver::Driver(const QStringList& environment)
{
    for (const QString& entry : QStringList{"XDG_STATE_HOME=" + path("state")} + environment) {
        const QByteArray name = entry.section('=', 0, 0).toUtf8();
        m_environmentBefore.insert(name, qgetenv(name));
        qputenv(name, entry.section('=', 1).toUtf8());
    }
    QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, path("settings"));
    restart();
}

Driver::~Driver()
{
    window.reset();
    for (const auto& [name, value] : m_environmentBefore.asKeyValueRange())
        value.isNull() ? qunsetenv(name) : qputenv(name, value);
}

void Driver::restart()
{
    if (window)
        settle();
    window.reset();
    window = std::make_unique<ui::MainWindow>();
    window->show();
    window->activateWindow();
    require(QTest::qWaitForWindowActive(window.get()), "an active window");
    settle();
}

void Driver::settle() const
{
    ui::Disk& disk = window->session().disk;
    do {
        const auto isDone = std::make_shared<bool>(false);
        disk.run([&disk, isDone] {
            disk.waitFor([] {});
            *isDone = true;
        });
        for (const QDeadlineTimer deadline(60'000); !*isDone; QCoreApplication::processEvents())
            require(!deadline.hasExpired(), "a disk that answers");
    } while (!disk.isIdle());
}

void Driver::open(const QStringList& paths) const
{
    std::vector<std::string> files;
    std::ranges::transform(paths, std::back_inserter(files), &QString::toStdString);
    window->open(files);
    settle();
}

ui::SourceEditor& Driver::editorOf(const std::string& path) const
{
    ui::Session& session = window->session();
    session.disk.run([&] { session.files.open(path); });
    settle();
    return editor();
}

ui::SourceEditor& Driver::editor() const
{
    return *find<ui::EditorTabs>()->current();
}

std::string Driver::problems() const
{
    return describe(find<ui::ProblemsPane>()->diagnostics());
}

std::string Driver::label(const QString& name) const
{
    return find<QLabel>(name)->text().toStdString();
}

const Report& Driver::lastRun() const
{
    return find<ui::RunsView>()->history().records().at(0).report;
}

size_t Driver::runCount() const
{
    return find<ui::RunsView>()->history().records().size();
}

QRgb Driver::shown(QPoint pixel) const
{
    auto& image = *find<ui::ImageView>();
    return image.grab().toImage().pixel((image.positionOf(pixel) * image.devicePixelRatioF()).toPoint());
}

void Driver::press(Qt::Key key, Qt::KeyboardModifiers modifiers) const
{
    window->activateWindow();
    require(QTest::qWaitForWindowActive(window.get()), "an active window");
    QTest::keyClick(window->focusWidget() ? window->focusWidget() : window.get(), key, modifiers);
    settle();
}

void Driver::type(const QString& field, const QString& text) const
{
    waitFor([&] { return find<QLineEdit>(field) != nullptr; }, "the field " + field);
    const QPointer<QLineEdit> edit = find<QLineEdit>(field);
    edit->setFocus();
    edit->selectAll();
    QTest::keyClicks(edit, text);
    if (QWidget* completions = QApplication::activePopupWidget())
        completions->close();
    QTest::keyClick(edit, Qt::Key_Return);
}

void Driver::choose(const QString& box, const QString& choice) const
{
    waitFor([&] { return find<QComboBox>(box) && find<QComboBox>(box)->findText(choice, Qt::MatchContains) >= 0; },
            choice + " in " + box);
    auto* field = find<QComboBox>(box);
    const int index = field->findText(choice, field->findText(choice) >= 0 ? Qt::MatchExactly : Qt::MatchContains);
    field->setCurrentIndex(index);
    Q_EMIT field->activated(index);
    Q_EMIT field->textActivated(field->itemText(index));
    settle();
}

void Driver::click(const QString& button) const
{
    waitFor([&] { return find<QAbstractButton>(button) != nullptr; }, "the button " + button);
    QTest::mouseClick(find<QAbstractButton>(button), Qt::LeftButton);
    settle();
}

void Driver::trigger(const QString& action) const
{
    waitFor([&] { return find<QAction>(action) != nullptr; }, "the action " + action);
    find<QAction>(action)->trigger();
    QCoreApplication::processEvents();
    settle();
}

void Driver::drop(const QStringList& paths) const
{
    QList<QUrl> urls;
    std::ranges::transform(paths, std::back_inserter(urls), QUrl::fromLocalFile);
    dropUrls(urls);
}

void Driver::dropUrls(const QList<QUrl>& urls) const
{
    QMimeData files;
    files.setUrls(urls);
    QDragEnterEvent entry({50, 200}, Qt::CopyAction, &files, Qt::LeftButton, {});
    QDropEvent landing({50, 200}, Qt::CopyAction, &files, Qt::LeftButton, {});
    QCoreApplication::sendEvent(window.get(), &entry);
    QCoreApplication::sendEvent(window.get(), &landing);
    settle();
}

void Driver::run() const
{
    const QSignalSpy changes(find<QAction>("stop"), &QAction::enabledChanged);
    press(Qt::Key_F5);
    require(find<QAction>("stop")->isEnabled() || !changes.isEmpty(), "a run that starts");
    waitFor([&] { return !find<QAction>("stop")->isEnabled(); }, "a run that ends");
}

void Driver::answering(const std::function<void()>& ask, const std::vector<Answer>& answers)
{
    size_t next = 0;
    QString failure;
    QTimer watch;
    QObject::connect(&watch, &QTimer::timeout, [&] {
        auto* dialog = qobject_cast<QDialog*>(QApplication::activeModalWidget());
        if (!dialog)
            return;
        // No exception may pass through the dialog's event loop.
        try {
            require(next < answers.size(), "no further dialog");
            answers[next++](*dialog);
        } catch (const std::exception& error) {
            const auto* box = qobject_cast<QMessageBox*>(dialog);
            failure = QString("%1, at '%2'").arg(error.what(), box ? box->text() : dialog->windowTitle());
            dialog->reject();
        }
    });
    watch.start(10);
    ask();
    waitFor([&] { return next == answers.size(); }, "a dialog");
    if (!failure.isEmpty())
        throw std::runtime_error(failure.toStdString());
}

Driver::Answer Driver::withFile(const QString& file)
{
    return [file](QDialog& dialog) {
        require(qobject_cast<QFileDialog*>(&dialog) != nullptr, "a file dialog");
        // A test that chooses a file that exists means to.
        dynamic_cast<QFileDialog&>(dialog).setOption(QFileDialog::DontConfirmOverwrite);
        // A suggested file that exists is selected, and would count before the text.
        dialog.findChild<QListView*>("listView")->clearSelection();
        dialog.findChild<QLineEdit*>()->setText(file);
        dialog.accept();
    };
}

Driver::Answer Driver::withReply(QMessageBox::StandardButton reply, std::string& question)
{
    return [reply, &question](QDialog& dialog) {
        const auto* box = qobject_cast<QMessageBox*>(&dialog);
        if (!box || !box->button(reply))
            throw std::runtime_error("the dialog is no message with that button");
        question = box->text().toStdString();
        box->button(reply)->click();
    };
}

Driver::Answer Driver::withChoice(const QString& button, std::string& conflict)
{
    return [button, &conflict](QDialog& dialog) {
        auto* choice = dialog.findChild<QAbstractButton*>(button);
        if (!choice || !choice->isEnabled())
            throw std::runtime_error("the dialog does not offer " + button.toStdString());
        conflict = (dialog.findChild<QLabel*>("conflictText")->text() + "\n" +
                    dialog.findChild<QPlainTextEdit*>("conflictDiff")->toPlainText())
                       .toStdString();
        choice->click();
    };
}

void Driver::choosingFile(const std::function<void()>& ask, const QString& file)
{
    answering(ask, {withFile(file)});
}

std::string Driver::replying(const std::function<void()>& ask, QMessageBox::StandardButton reply)
{
    std::string question;
    answering(ask, {withReply(reply, question)});
    return question;
}

std::string Driver::settling(const std::function<void()>& ask, const QString& button)
{
    std::string conflict;
    answering(ask, {withChoice(button, conflict)});
    return conflict;
}

Finished Driver::cli(const QString& arguments) const
{
    return finish(*startProgram(QCoreApplication::applicationDirPath() + "/kernlathe-cli",
                                QProcess::splitCommand(arguments), folder));
}

} // namespace kernlathe::test

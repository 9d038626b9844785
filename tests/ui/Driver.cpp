#include "tests/ui/Driver.h"

#include "ui/editor/EditorTabs.h"
#include "ui/editor/SourceEditor.h"
#include "ui/preview/ImageView.h"
#include "ui/results/ProblemsPane.h"
#include "ui/results/RunsView.h"

#include <QComboBox>
#include <QDropEvent>
#include <QLabel>
#include <QLineEdit>
#include <QListView>
#include <QMimeData>
#include <QSettings>
#include <QToolButton>

namespace kernlathe::test {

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
    window.reset();
    window = std::make_unique<ui::MainWindow>();
    window->show();
    window->activateWindow();
    QVERIFY(QTest::qWaitForWindowActive(window.get()));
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
    QVERIFY(QTest::qWaitForWindowActive(window.get()));
    QTest::keyClick(window->focusWidget() ? window->focusWidget() : window.get(), key, modifiers);
}

void Driver::type(const QString& field, const QString& text) const
{
    WAIT_FOR(find<QLineEdit>(field));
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
    WAIT_FOR(find<QComboBox>(box) && find<QComboBox>(box)->findText(choice, Qt::MatchContains) >= 0);
    auto* field = find<QComboBox>(box);
    const int index = field->findText(choice, field->findText(choice) >= 0 ? Qt::MatchExactly : Qt::MatchContains);
    field->setCurrentIndex(index);
    Q_EMIT field->activated(index);
    Q_EMIT field->textActivated(field->itemText(index));
}

void Driver::click(const QString& button) const
{
    WAIT_FOR(find<QAbstractButton>(button));
    QTest::mouseClick(find<QAbstractButton>(button), Qt::LeftButton);
}

void Driver::trigger(const QString& action) const
{
    WAIT_FOR(find<QAction>(action));
    find<QAction>(action)->trigger();
    QCoreApplication::processEvents();
}

void Driver::drop(const QStringList& paths) const
{
    QMimeData files;
    QList<QUrl> urls;
    std::ranges::transform(paths, std::back_inserter(urls), QUrl::fromLocalFile);
    files.setUrls(urls);
    QDragEnterEvent entry({50, 200}, Qt::CopyAction, &files, Qt::LeftButton, {});
    QDropEvent landing({50, 200}, Qt::CopyAction, &files, Qt::LeftButton, {});
    QCoreApplication::sendEvent(window.get(), &entry);
    QCoreApplication::sendEvent(window.get(), &landing);
    QTest::qWait(10);
}

void Driver::run() const
{
    press(Qt::Key_F5);
    QVERIFY(find<QAction>("stop")->isEnabled());
    WAIT_FOR(!find<QAction>("stop")->isEnabled());
}

void Driver::answering(const std::function<void()>& ask, const std::function<void(QDialog&)>& answer)
{
    bool wasAsked = false;
    QTimer watch;
    QObject::connect(&watch, &QTimer::timeout, [&] {
        if (auto* dialog = qobject_cast<QDialog*>(QApplication::activeModalWidget());
            dialog && !std::exchange(wasAsked, true))
            answer(*dialog);
    });
    watch.start(10);
    ask();
    WAIT_FOR(wasAsked);
}

void Driver::choosingFile(const std::function<void()>& ask, const QString& file)
{
    answering(ask, [&](QDialog& dialog) {
        // A suggested file that exists is selected, and would count before the text.
        dialog.findChild<QListView*>("listView")->clearSelection();
        dialog.findChild<QLineEdit*>()->setText(file);
        dialog.accept();
    });
}

std::string Driver::replying(const std::function<void()>& ask, QMessageBox::StandardButton reply)
{
    QString question;
    answering(ask, [&](QDialog& dialog) {
        auto& box = dynamic_cast<QMessageBox&>(dialog);
        question = box.text();
        box.button(reply)->click();
    });
    return question.toStdString();
}

Finished Driver::cli(const QString& arguments) const
{
    return finish(*startProgram(QCoreApplication::applicationDirPath() + "/kernlathe-cli",
                                QProcess::splitCommand(arguments), folder));
}

} // namespace kernlathe::test

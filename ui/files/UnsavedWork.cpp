#include "ui/files/UnsavedWork.h"

#include "ui/widgets/Text.h"

#include <QVBoxLayout>

namespace kernlathe::ui {

namespace {

QString filesInBackup(const std::string& path)
{
    try {
        const Backup::Work work = Backup::read(path);
        QStringList names;
        for (const QByteArray& file : QList{work.projectPath} + work.sources.keys()) {
            if (!file.isEmpty())
                names << "'" + nameOfFile(file.toStdString()) + "'";
        }
        return names.isEmpty() ? UnsavedWork::tr("a new project") : QLocale().createSeparatedList(names);
    } catch (const Error&) {
        return UnsavedWork::tr("files whose names cannot be read");
    }
}

} // namespace

UnsavedWork::UnsavedWork(Session& session, FileDialogs& dialogs, Saver& saver, QWidget* parent)
    : QWidget(parent), m_session(session), m_saver(saver), m_offer(new Banner("recovery", this)),
      m_problem(new Banner("backup", this))
{
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(m_offer);
    layout->addWidget(m_problem);

    m_soon.setSingleShot(true);
    m_soon.setInterval(500);
    connect(&m_soon, &QTimer::timeout, this, &UnsavedWork::backUp);
    connect(&session, &Session::edited, this, &UnsavedWork::backUpSoon);
    connect(&session, &Session::saved, this, &UnsavedWork::backUp);
    connect(&m_backup, &Backup::kept, this, &UnsavedWork::showProblem);

    const auto offer = [&](const QString& name, const QString& title,
                           const std::function<void(const std::string&)>& act) {
        m_offer->addButton(name, title, [this, &dialogs, act] {
            // A second click, before the banner has moved on, must not hit the next backup.
            m_session.disk.run([this, &dialogs, act, path = m_offered] {
                if (path == m_offered)
                    dialogs.attempt([&] { act(path); });
                offerNext();
            });
        });
    };
    offer("restore", tr("Restore It"), [this](const std::string& path) { restore(path); });
    offer("discard", tr("Discard It"),
          [this](const std::string& path) { m_session.disk.waitFor([&] { Backup::discard(path); }); });
    session.disk.run([this] { offerNext(); });
}

void UnsavedWork::backUpSoon()
{
    if (!m_soon.isActive())
        m_soon.start();
}

void UnsavedWork::backUp()
{
    const Document& document = m_session.document;
    if (!m_session.isOpen() || !m_session.isUnsaved()) {
        m_backup.keep(std::nullopt);
        return;
    }
    try {
        const auto bytes = QByteArray::fromStdString;
        Backup::Work work{bytes(document.path()), bytes(document.savedText()), bytes(document.contents())};
        for (const OpenFile* file : m_session.editors().unsavedFiles()) {
            work.sources[bytes(file->path())] = bytes(file->contents());
            if (const std::optional<std::string>& known = file->knownText())
                work.savedSources[bytes(file->path())] = bytes(*known);
        }
        m_backup.keep(work);
    } catch (const Error& error) {
        showProblem(toQt(error.what()));
    }
}

void UnsavedWork::showProblem(const QString& problem)
{
    m_problem->say(problem.isEmpty() ? problem : tr("Your unsaved work is not backed up: %1").arg(problem));
    if (!problem.isEmpty())
        backUpSoon();
}

void UnsavedWork::offerNext()
{
    const std::vector<Backup::Abandoned> abandoned = m_session.disk.waitFor(Backup::abandoned);
    m_offered = abandoned.empty() ? "" : abandoned[0].path;
    if (abandoned.empty()) {
        m_offer->say({});
        return;
    }
    const QString names = m_session.disk.waitFor([&] { return filesInBackup(abandoned[0].path); });
    m_offer->say(tr("Kernlathe ended on %1 with unsaved work on %2.")
                     .arg(QLocale().toString(abandoned[0].time, QLocale::ShortFormat), names));
}

void UnsavedWork::restore(const std::string& path)
{
    std::vector<OpenSource::Text> sources;
    const Backup::Work work = m_session.disk.waitFor([&] {
        Backup::Work read = Backup::read(path);
        for (const auto& [name, text] : read.sources.asKeyValueRange()) {
            sources.push_back({name.toStdString(), canonicalPath(name.toStdString()), text.toStdString()});
            if (read.savedSources.contains(name))
                sources.back().savedText = read.savedSources[name].toStdString();
        }
        return read;
    });
    if (!m_saver.mayDiscard())
        return;
    m_session.clear();
    m_session.document.restore(work.projectPath.toStdString(), work.savedText.toStdString(), work.text.toStdString());
    for (const OpenSource::Text& source : sources)
        m_session.editors().add(source);
    Q_EMIT m_session.openedOrClosed();
    // The file is renamed, so there is no moment at which a kill would lose the work.
    m_session.disk.waitFor([&] { m_backup.takeOver(path); });
    backUp();
    m_session.files.catchUp();
    m_session.files.showSources();
}

} // namespace kernlathe::ui

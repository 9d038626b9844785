#include "ui/session/Backup.h"

#include "core/base/FileWriter.h"
#include "core/base/Files.h"
#include "core/base/Limits.h"
#include "core/base/Refuse.h"
#include "core/platform/System.h"
#include "ui/widgets/Text.h"

#include <QDataStream>
#include <QUuid>

#include <filesystem>

namespace kernlathe::ui {
namespace {

namespace fs = std::filesystem;

/// New fields go at the end of the file, where an older reader does not look, so the number can stay.
constexpr qint32 backupFormat = 1;

std::string backupFolder()
{
    return stateFolder() + "/unsaved";
}

/// A window holds this file's lock until its process ends. A backup without a lock has been abandoned.
std::string lockPathOf(const std::string& backup)
{
    return backup + ".lock";
}

std::string encoded(const Backup::Work& work)
{
    QByteArray bytes;
    QDataStream stream(&bytes, QIODevice::WriteOnly);
    stream.setVersion(QDataStream::Qt_6_4);
    stream << backupFormat << work.projectPath << work.savedText << work.text << work.sources << work.savedSources;
    return bytes.toStdString();
}

} // namespace

Backup::Backup(QObject* parent)
    : QObject(parent),
      m_path(pathFrom(backupFolder(), QUuid::createUuid().toString(QUuid::Id128).toStdString() + ".work"))
{
}

Backup::~Backup()
{
    keep(std::nullopt);
}

void Backup::lock()
{
    FileWriter folder(Durability::Work);
    folder.makeFolder(folderOf(m_path));
    folder.commit();
    if (!m_lock)
        m_lock = lockFile(lockPathOf(m_path));
}

void Backup::keep(const std::optional<Work>& work)
{
    m_writer.post(
        [this, work](const std::stop_token&) {
            const std::scoped_lock turn(m_turn);
            QString problem;
            try {
                if (work) {
                    lock();
                    writeFile(m_path, encoded(*work), Durability::Work);
                } else {
                    discard(m_path);
                    m_lock = Descriptor();
                }
            } catch (const Error& error) {
                problem = toQt(error.what());
            }
            return [this, problem] { Q_EMIT kept(problem); };
        },
        "backup");
}

void Backup::takeOver(const std::string& path)
{
    m_writer.cancel("backup");
    const std::scoped_lock turn(m_turn);
    lock();
    std::error_code problem;
    fs::rename(path, m_path, problem);
    if (!problem)
        discard(path);
}

std::vector<Backup::Abandoned> Backup::abandoned()
{
    std::vector<Abandoned> files;
    std::error_code ignored; // There need be no folder, and a file may go at any time.
    for (const fs::directory_entry& file : fs::directory_iterator(backupFolder(), ignored)) {
        if (file.path().extension() != ".work" || isLocked(lockPathOf(file.path())))
            continue;
        const auto written = std::chrono::file_clock::to_sys(file.last_write_time(ignored)).time_since_epoch();
        files.push_back({file.path(), QDateTime::fromMSecsSinceEpoch(written / std::chrono::milliseconds(1))});
    }
    std::ranges::sort(files, std::greater{}, &Abandoned::time);
    return files;
}

void Backup::discard(const std::string& path)
{
    std::error_code ignored; // A file that stays is offered again.
    fs::remove(path, ignored);
    fs::remove(lockPathOf(path), ignored);
}

Backup::Work Backup::read(const std::string& path)
{
    QDataStream stream(QByteArray::fromStdString(readFile(path, {limits::GiB})));
    stream.setVersion(QDataStream::Qt_6_4);
    qint32 format = 0;
    Work work;
    stream >> format >> work.projectPath >> work.savedText >> work.text >> work.sources;
    if (!stream.atEnd())
        stream >> work.savedSources;
    if (format != backupFormat || stream.status() != QDataStream::Ok)
        refuse({}, "the unsaved work in '{}' cannot be read.", path);
    return work;
}

} // namespace kernlathe::ui

#include "ui/document/Backup.h"

#include "core/ipc/System.h"
#include "core/model/FileWriter.h"
#include "core/model/Refuse.h"
#include "ui/Text.h"

#include <QDataStream>
#include <QDir>
#include <QUuid>

namespace kernlathe::ui {
namespace {

constexpr qint32 backupFormat = 1;

QDir backupFolder()
{
    const QString folder = toQt(stateFolder() + "/unsaved");
    QDir().mkpath(folder);
    return {folder};
}

} // namespace

Backup::Backup(QObject* parent)
    : QObject(parent), m_path(backupFolder().filePath(QUuid::createUuid().toString(QUuid::Id128) + ".work")),
      m_lock(m_path + ".lock")
{
    m_lock.tryLock();
}

Backup::~Backup()
{
    keep(std::nullopt);
}

void Backup::keep(const std::optional<Work>& work)
{
    m_writer.post(
        [work, path = m_path](const std::stop_token&) {
            if (!work) {
                QFile::remove(path);
                return nullptr;
            }
            QByteArray bytes;
            QDataStream stream(&bytes, QIODevice::WriteOnly);
            stream.setVersion(QDataStream::Qt_6_4);
            stream << backupFormat << work->projectPath << work->savedText << work->text << work->sources;
            writeFile(path.toStdString(), bytes.toStdString());
            return nullptr;
        },
        0);
}

void Backup::takeOver(const QString& path)
{
    m_writer.cancel(0);
    QFile::remove(m_path);
    QFile::rename(path, m_path);
}

QStringList Backup::abandoned()
{
    QStringList paths;
    for (const QFileInfo& file : backupFolder().entryInfoList({"*.work"}, QDir::Files, QDir::Time)) {
        // Only the end of its process frees a window's lock, however long it has been held.
        QLockFile lock(file.filePath() + ".lock");
        lock.setStaleLockTime(0);
        if (lock.tryLock())
            paths << file.filePath();
    }
    return paths;
}

Backup::Work Backup::read(const QString& path)
{
    QFile file(path);
    QDataStream stream(&file);
    stream.setVersion(QDataStream::Qt_6_4);
    qint32 format = 0;
    Work work;
    if (file.open(QIODevice::ReadOnly))
        stream >> format >> work.projectPath >> work.savedText >> work.text >> work.sources;
    if (format != backupFormat || stream.status() != QDataStream::Ok)
        refuse({}, "the unsaved work in '{}' cannot be read.", path.toStdString());
    return work;
}

} // namespace kernlathe::ui

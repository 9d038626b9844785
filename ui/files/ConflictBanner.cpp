#include "ui/files/ConflictBanner.h"

#include "ui/files/Conflicts.h"

namespace kernlathe::ui {

ConflictBanner::ConflictBanner(Session& session, Saver& saver, QWidget* parent) : Banner("conflict", parent)
{
    const auto offer = [&](const QString& name, const QString& title, const std::function<void(OpenFile&)>& act) {
        return addButton(name, title, [&session, act] {
            session.disk.run([&session, act] {
                if (OpenFile* file = session.files.firstConflict())
                    act(*file);
            });
        });
    };
    // Writing shows the differences first, and asks.
    const auto write = [&saver](OpenFile& file) { saver.write({&file}); };
    QWidget* reload = offer("conflictReload", tr("Reload"), [&session](OpenFile& file) { session.files.reload(file); });
    QWidget* compare = offer("conflictCompare", tr("Compare or Overwrite…"), write);
    QWidget* save = offer("conflictSave", tr("Save It Again"), write);

    connect(&session.files, &FileSync::changed, this, [=, this, &session] {
        const OpenFile* file = session.files.firstConflict();
        const bool isDeleted = file && file->onDisk() == OpenFile::OnDisk::Deleted;
        reload->setVisible(!isDeleted);
        compare->setVisible(!isDeleted);
        save->setVisible(isDeleted);
        say(file ? conflictText(*file) : QString());
    });
}

} // namespace kernlathe::ui

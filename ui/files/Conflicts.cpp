#include "ui/files/Conflicts.h"

#include "core/editor/LineDiff.h"
#include "ui/widgets/Text.h"
#include "ui/widgets/TextPane.h"

#include <QDialog>
#include <QDialogButtonBox>
#include <QPushButton>
#include <QVBoxLayout>

namespace kernlathe::ui {
namespace {

class ConflictDialog final : public QDialog {
    Q_DECLARE_TR_FUNCTIONS(ConflictDialog)

public:
    enum Answer : uint8_t { Cancel = QDialog::Rejected, Reload, Overwrite, Leave };

    ConflictDialog(QWidget* parent, const OpenFile& file, bool mayLeave) : QDialog(parent)
    {
        setWindowTitle(tr("Changed on the Disk"));
        QLabel* text = plainLabel(this, "conflictText");
        text->setWordWrap(true);
        text->setText(tr("%1\n\nReload takes the text on the disk (-), and can be undone. Overwrite replaces it with "
                         "the text in this window (+).\n\n%2")
                          .arg(conflictText(file), toQt(file.path())));
        auto* differences = new TextPane(tr("The two texts differ only in their line ends."), this);
        differences->setObjectName("conflictDiff");
        const OpenFile::DiskCopy& copy = file.diskCopy();
        differences->showText(copy.problem.empty() ? lineDiff(copy.text, file.contents()) : copy.problem);

        auto* buttons = new QDialogButtonBox(this);
        const auto offer = [&](const QString& name, const QString& title, Answer answer) {
            QPushButton* button = buttons->addButton(title, answer == Cancel ? QDialogButtonBox::RejectRole
                                                                             : QDialogButtonBox::ActionRole);
            button->setObjectName(name);
            connect(button, &QPushButton::clicked, this, [this, answer] { done(answer); });
            return button;
        };
        offer("reload", tr("&Reload"), Reload)->setEnabled(copy.problem.empty());
        offer("overwrite", tr("&Overwrite"), Overwrite);
        if (mayLeave)
            offer("leave", tr("Save Only the O&thers"), Leave);
        QPushButton* cancel = offer("cancel", tr("Cancel"), Cancel);

        auto* layout = new QVBoxLayout(this);
        layout->addWidget(text);
        layout->addWidget(differences, 1);
        layout->addWidget(buttons);
        cancel->setDefault(true);
        cancel->setFocus();
        resize(760, 480);
    }

    static QString textFor(const OpenFile& file)
    {
        const QString name = nameOfFile(file.path());
        if (file.onDisk() == OpenFile::OnDisk::Deleted)
            return tr("'%1' has been deleted or moved. Its contents are still here.").arg(name);
        if (!file.whyNotRead().empty())
            return tr("'%1' has been changed by another program, and cannot be read: %2")
                .arg(name, toQt(file.whyNotRead()));
        if (!file.knownText())
            return tr("'%1' may have been changed by another program since your work was backed up.").arg(name);
        return tr("'%1' has been changed by another program, and you have changed it too.").arg(name);
    }
};

} // namespace

QString conflictText(const OpenFile& file)
{
    return ConflictDialog::textFor(file);
}

bool settleConflicts(QWidget* parent, FileSync& sync, std::vector<OpenFile*>& files)
{
    // The answer holds for the text that the user saw. A file may change again while a question is open.
    std::map<const OpenFile*, OpenFile::DiskCopy> mayOverwrite;
    while (true) {
        sync.catchUp();
        const auto found = std::ranges::find_if(files, [&](const OpenFile* file) {
            return file->onDisk() == OpenFile::OnDisk::Changed &&
                   (!mayOverwrite.contains(file) || mayOverwrite.at(file) != file->diskCopy());
        });
        if (found == files.end())
            return true;
        OpenFile& file = **found;
        const OpenFile::DiskCopy shown = file.diskCopy();
        const int answer = ConflictDialog(parent, file, files.size() > 1).exec();
        if (answer == ConflictDialog::Cancel)
            return false;
        if (answer == ConflictDialog::Reload)
            sync.reload(file);
        if (answer == ConflictDialog::Overwrite)
            mayOverwrite[&file] = shown;
        else
            files.erase(found);
    }
}

} // namespace kernlathe::ui

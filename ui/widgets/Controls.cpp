#include "ui/widgets/Controls.h"

#include "core/base/Refuse.h"
#include "ui/widgets/Text.h"

#include <QCoreApplication>
#include <QFileDialog>
#include <QHeaderView>
#include <QMessageBox>
#include <QTreeWidget>
#include <QWheelEvent>

#include <unistd.h>

#include <filesystem>

namespace kernlathe::ui {
namespace {

class Choice final : public QComboBox {
public:
    using QComboBox::QComboBox;

protected:
    void wheelEvent(QWheelEvent* event) override { event->ignore(); }
};

} // namespace

QIcon iconNamed(const QString& name)
{
    return QIcon(QString(":/icons/%1.svg").arg(name));
}

QToolButton* toolButton(QWidget* parent, const QString& name, const QString& title, const std::function<void()>& act,
                        const QString& icon)
{
    auto* button = new QToolButton(parent);
    button->setObjectName(name);
    button->setText(plainCaption(title));
    button->setAccessibleName(title);
    button->setFocusPolicy(Qt::TabFocus);
    if (!icon.isEmpty()) {
        button->setIcon(iconNamed(icon));
        button->setToolTip(plainTip(title));
        button->setAutoRaise(true);
    }
    if (act)
        QObject::connect(button, &QToolButton::clicked, parent, act);
    return button;
}

QComboBox* comboBox(QWidget* parent, const QString& name, const QString& title)
{
    auto* box = new Choice(parent);
    box->setObjectName(name);
    box->setAccessibleName(title);
    box->setToolTip(plainTip(title));
    box->setFocusPolicy(Qt::StrongFocus);
    box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    box->setMinimumContentsLength(3);
    box->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    return box;
}

QTreeWidget* flatTable(QWidget* parent, const QString& name, const QString& title, const QStringList& headers)
{
    auto* table = new QTreeWidget(parent);
    table->setObjectName(name);
    table->setAccessibleName(title);
    table->setHeaderLabels(headers);
    table->setRootIsDecorated(false);
    table->setUniformRowHeights(true);
    table->header()->setResizeContentsPrecision(0);
    return table;
}

QTreeWidgetItem* addFigures(QTreeWidget& table, const QStringList& texts, int first, int end)
{
    auto* row = new QTreeWidgetItem(texts);
    for (int column = first; column < end; ++column)
        row->setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
    table.addTopLevelItem(row);
    return row;
}

QWidget* sideBySide(QWidget* parent, const QList<QWidget*>& parts)
{
    auto* row = new QWidget(parent);
    auto* layout = new QHBoxLayout(row);
    layout->setContentsMargins({});
    layout->setSpacing(2);
    for (QWidget* part : parts)
        layout->addWidget(part, part->sizePolicy().expandingDirections().testFlag(Qt::Horizontal) ? 1 : 0);
    return row;
}

int ask(QWidget* parent, const QString& text, int buttons)
{
    QMessageBox box(buttons == QMessageBox::Ok ? QMessageBox::Warning : QMessageBox::Question,
                    QCoreApplication::applicationName(), text, QMessageBox::StandardButtons(buttons), parent);
    box.setTextFormat(Qt::PlainText);
    return box.exec();
}

std::string pathFromQt(const QString& path)
{
    if (path.contains(QChar::ReplacementCharacter))
        refuse({},
               "'{}' has a name that is not UTF-8, which Qt cannot pass on. Choose another name. To open such a file, "
               "drop it on the window or name it on the command line.",
               path.toStdString());
    return path.toStdString();
}

bool isReadOnly(const std::string& path)
{
    namespace fs = std::filesystem;
    std::error_code ignored;
    const fs::file_status status = fs::status(path, ignored);
    // The system lets root write any file.
    return fs::is_regular_file(status) &&
           (::access(path.c_str(), W_OK) != 0 || (status.permissions() & fs::perms::owner_write) == fs::perms::none);
}

std::string askWhereToSave(QWidget* parent, const QString& title, const QString& suggestion, const QString& filter)
{
    QFileDialog dialog(parent, title, suggestion, filter);
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setDefaultSuffix(QFileInfo(suggestion).suffix());
    return dialog.exec() == QDialog::Accepted ? pathFromQt(dialog.selectedFiles().value(0)) : "";
}

} // namespace kernlathe::ui

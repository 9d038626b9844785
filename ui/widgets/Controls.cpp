#include "ui/widgets/Controls.h"

#include "ui/widgets/Text.h"

#include <QCoreApplication>
#include <QHeaderView>
#include <QLabel>
#include <QMessageBox>
#include <QTreeWidget>
#include <QWheelEvent>

namespace kernlathe::ui {
namespace {

class SteadyComboBox final : public QComboBox {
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
    auto* box = new SteadyComboBox(parent);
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

void setRowShown(QTreeWidgetItem& row, bool isShown)
{
    if (row.isHidden() == isShown)
        row.setHidden(!isShown);
}

QWidget* steadyLine(QLabel* label)
{
    class Holder final : public QWidget {
    public:
        explicit Holder(QLabel& held) : QWidget(held.parentWidget()), m_label(held)
        {
            held.setParent(this);
            setFixedHeight(fontMetrics().height());
        }

    protected:
        void resizeEvent(QResizeEvent* /*event*/) override { m_label.resize(size()); }

    private:
        QLabel& m_label;
    };
    return new Holder(*label);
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

} // namespace kernlathe::ui

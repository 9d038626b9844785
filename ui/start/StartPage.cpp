#include "ui/start/StartPage.h"

#include "core/platform/System.h"
#include "ui/session/Settings.h"
#include "ui/widgets/Banner.h"
#include "ui/widgets/Controls.h"
#include "ui/widgets/Text.h"

#include <QCoreApplication>
#include <QDir>
#include <QKeyEvent>
#include <QListWidget>
#include <QPushButton>
#include <QSettings>

namespace kernlathe::ui {
namespace {

/// One click opens an item, and so does Enter.
class Shelf final : public QListWidget {
public:
    Shelf(StartPage& page, const QString& name, const QString& title) : QListWidget(&page)
    {
        setObjectName(name);
        setAccessibleName(title);
        setFrameShape(NoFrame);
        viewport()->setCursor(Qt::PointingHandCursor);
        connect(this, &QListWidget::itemClicked, &page,
                [&page](const QListWidgetItem* item) { Q_EMIT page.fileChosen(item->data(Qt::UserRole).toString()); });
    }

protected:
    void keyPressEvent(QKeyEvent* event) override
    {
        if ((event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) && currentItem())
            Q_EMIT itemClicked(currentItem());
        else
            QListWidget::keyPressEvent(event);
    }
};

QLabel* heading(QWidget* parent, const QString& text, double scale = 1.15)
{
    auto* label = new QLabel(text, parent);
    QFont font = label->font();
    font.setBold(true);
    font.setPointSizeF(font.pointSizeF() * scale);
    label->setFont(font);
    return label;
}

} // namespace

StartPage::StartPage(QWidget* parent)
    : QWidget(parent), m_advice(new Banner("advice", this)), m_recent(new Shelf(*this, "recent", tr("Recent files"))),
      m_gallery(new Shelf(*this, "gallery", tr("Examples")))
{
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
    auto* side = new QVBoxLayout;
    const auto addButton = [&](const QString& name, const QString& title, const QString& icon,
                               const std::function<void()>& act) {
        auto* button = new QPushButton(iconNamed(icon), title, this);
        button->setObjectName(name);
        connect(button, &QPushButton::clicked, this, act);
        side->addWidget(button);
    };
    side->addWidget(heading(this, tr("Start")));
    addButton("startOpen", tr("Open…"), "open", [this] { Q_EMIT openWanted(); });
    for (const Template& each : templates())
        addButton("start." + each.name, tr("New: %1…").arg(each.title), "new",
                  [this, each] { Q_EMIT templateChosen(each.name); });
    side->addSpacing(12);
    side->addWidget(heading(this, tr("Recent")));
    side->addWidget(m_recent, 1);
    m_recent->setFixedWidth(260);

    m_gallery->setViewMode(QListView::IconMode);
    m_gallery->setMovement(QListView::Static);
    m_gallery->setResizeMode(QListView::Adjust);
    m_gallery->setIconSize({240, 150});
    m_gallery->setGridSize({264, 160 + 4 * fontMetrics().height()});
    m_gallery->setWordWrap(true);
    auto* examples = new QVBoxLayout;
    examples->addWidget(heading(this, tr("Examples")));
    examples->addWidget(m_gallery, 1);

    auto* columns = new QHBoxLayout;
    columns->setSpacing(32);
    columns->addLayout(side);
    columns->addLayout(examples, 1);
    side->setSpacing(6);
    examples->setSpacing(6);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(32, 24, 32, 16);
    layout->addWidget(heading(this, QCoreApplication::applicationName(), 2));
    layout->addWidget(
        new QLabel(tr("Drop an OpenCL source (.cl) and a picture anywhere on this window, and press F5."), this));
    layout->addWidget(m_advice);
    layout->addSpacing(16);
    layout->addLayout(columns, 1);
    fillGallery();
}

QList<StartPage::Template> StartPage::templates()
{
    return {{"picture", tr("Picture Filter")}, {"numbers", tr("Array of Numbers")}, {"empty", tr("Empty Project")}};
}

QStringList StartPage::recentFiles()
{
    return QSettings().value("recentFiles").toStringList();
}

void StartPage::addRecentFile(const QString& path)
{
    constexpr qsizetype kept = 10;
    QStringList paths = recentFiles();
    paths.removeAll(path);
    paths.prepend(path);
    keepSetting(*this, "recentFiles", paths.mid(0, kept));
}

void StartPage::setAdvice(const QString& text)
{
    m_advice->say(text);
}

void StartPage::showEvent(QShowEvent* /*event*/)
{
    m_recent->clear();
    for (const QString& path : recentFiles()) {
        auto* item = new QListWidgetItem(QFileInfo(path).fileName(), m_recent);
        item->setData(Qt::UserRole, path);
        item->setToolTip(plainTip(path));
    }
}

void StartPage::fillGallery()
{
    const QDir examples(toQt(installedPath("share/kernlathe/kernels")));
    for (const QFileInfo& folder : examples.entryInfoList(QDir::Dirs | QDir::NoDotAndDotDot, QDir::Name)) {
        const QDir files(folder.canonicalFilePath());
        QFile project(files.filePath(folder.fileName() + ".klathe"));
        if (!project.open(QIODevice::ReadOnly))
            continue;
        // An example's first line is a comment that says what it is.
        auto* item =
            new QListWidgetItem(QIcon(files.filePath("thumbnail.png")), QString(project.readLine()).mid(1).trimmed());
        // The one to start with comes first.
        m_gallery->insertItem(folder.fileName() == "sepia" ? 0 : m_gallery->count(), item);
        item->setData(Qt::UserRole, project.fileName());
    }
}

} // namespace kernlathe::ui

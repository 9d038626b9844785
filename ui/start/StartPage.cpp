#include "ui/start/StartPage.h"

#include "core/compat/DeviceChoice.h"
#include "core/platform/System.h"
#include "ui/start/Manual.h"
#include "ui/widgets/Controls.h"
#include "ui/widgets/Text.h"

#include <QCoreApplication>
#include <QDir>
#include <QKeyEvent>
#include <QListWidget>
#include <QPushButton>

namespace kernlathe::ui {
namespace {

/// One click opens an item, and so does Enter.
class FileList final : public QListWidget {
public:
    FileList(Opener& opener, QWidget* parent, const QString& name, const QString& title) : QListWidget(parent)
    {
        setObjectName(name);
        setAccessibleName(title);
        setFrameShape(NoFrame);
        viewport()->setCursor(Qt::PointingHandCursor);
        connect(this, &QListWidget::itemClicked, this, [&opener](const QListWidgetItem* item) {
            opener.open({item->data(Qt::UserRole).toString().toStdString()});
        });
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

struct Example {
    QString path;
    QString title;
    QImage thumbnail;
};

QList<Example> readExamples()
{
    QList<Example> examples;
    const QDir all(toQt(installedPath("share/kernlathe/kernels")));
    for (const QFileInfo& folder : all.entryInfoList(QDir::Dirs | QDir::NoDotAndDotDot, QDir::Name)) {
        const QDir files(folder.canonicalFilePath());
        QFile project(files.filePath(folder.fileName() + ".klathe"));
        if (!project.open(QIODevice::ReadOnly))
            continue;
        // An example's first line is a comment that says what it is.
        examples.append({project.fileName(), QString(project.readLine()).mid(1).trimmed(),
                         QImage(files.filePath("thumbnail.png"))});
    }
    // These are short and plain. The others are the tuned filters, which come after them.
    const QStringList first{"vignette", "waves",  "life",   "mandelbrot", "nbody",
                            "resize",   "reduce", "matmul", "bitonic"};
    std::ranges::stable_sort(examples, {}, [&](const Example& example) {
        return std::ranges::find(first, QFileInfo(example.path).baseName()) - first.begin();
    });
    return examples;
}

} // namespace

StartPage::StartPage(Session& session, Opener& opener, QWidget* parent)
    : QWidget(parent), m_session(session), m_advice(new Banner("advice", this)),
      m_recent(new FileList(opener, this, "recent", tr("Recent files"))),
      m_gallery(new FileList(opener, this, "gallery", tr("Examples")))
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
    addButton("startOpen", tr("Open…"), "open", [&opener] { opener.chooseAndOpen(); });
    addButton("startCapture", tr("Capture a Program…"), "capture",
              [this] { window()->findChild<QAction*>("capture")->trigger(); });
    for (const Opener::Template& each : Opener::templates())
        addButton("start." + each.name, tr("New: %1…").arg(each.title), "new",
                  [&opener, each] { opener.createProject(each.name); });
    addButton("startTutorial", tr("Ten-Minute Tutorial"), "note", [this] { showManual(*window(), m_session.disk); });
    side->addSpacing(12);
    side->addWidget(m_recentHeading = heading(this, tr("Recent")));
    side->addWidget(m_recent, 1);
    m_recent->setFixedWidth(260);

    m_gallery->setViewMode(QListView::IconMode);
    m_gallery->setMovement(QListView::Static);
    m_gallery->setResizeMode(QListView::Adjust);
    m_gallery->setIconSize({240, 150});
    m_gallery->setGridSize({284, 160 + 3 * fontMetrics().height()});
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
    auto* introduction = new QLabel(tr("A workbench for OpenCL kernels: edit one, run it on any device, and see its "
                                       "results, its mistakes and its timing, with no host code.\n"
                                       "Click an example to run it. Or drop your own source (.cl) and a picture "
                                       "anywhere on this window, and press F5."),
                                    this);
    introduction->setObjectName("introduction");
    introduction->setWordWrap(true);
    layout->addWidget(introduction);
    layout->addWidget(m_advice);
    layout->addSpacing(16);
    layout->addLayout(columns, 1);
    fillGallery();
    connect(&session.devices, &Devices::listed, this, [this] {
        if (const DeviceList& list = m_session.devices.list(); list.devices.empty())
            m_advice->say(tr("Kernels cannot run yet: %1").arg(toQt(noDevice(list).what())));
        else
            m_advice->hide();
    });
}

void StartPage::showEvent(QShowEvent* /*event*/)
{
    m_recent->clear();
    m_recentHeading->setVisible(!m_session.settings.recentFiles().isEmpty());
    for (const QString& path : m_session.settings.recentFiles()) {
        auto* item = new QListWidgetItem(QFileInfo(path).fileName(), m_recent);
        item->setData(Qt::UserRole, path);
        item->setToolTip(plainTip(path));
    }
}

void StartPage::fillGallery()
{
    m_session.disk.post([this](const std::stop_token&) {
        return [this, examples = readExamples()] {
            for (const Example& example : examples) {
                auto* item = new QListWidgetItem(QPixmap::fromImage(example.thumbnail), example.title, m_gallery);
                item->setData(Qt::UserRole, example.path);
                item->setSizeHint(m_gallery->gridSize() - QSize(36, 4));
            }
        };
    });
}

} // namespace kernlathe::ui

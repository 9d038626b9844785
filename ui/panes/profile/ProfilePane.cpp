#include "ui/panes/profile/ProfilePane.h"

#include "ui/panes/profile/Roofline.h"
#include "ui/widgets/Controls.h"
#include "ui/widgets/Text.h"

#include <QHeaderView>
#include <QSplitter>
#include <QTreeWidget>
#include <QVBoxLayout>

namespace kernlathe::ui {
namespace {

enum RowRole : uint16_t { DetailsRole = Qt::UserRole, FileRole, LineRole };

/// A profile whose findings are also warnings, so that they show at their lines.
struct ShownProfileRequest : ProfileRequest {};

struct ShownProfile : ProfileResult {
    std::map<std::string, std::string> unsaved; ///< The texts that it is of.
};

ShownProfile runTask(const ShownProfileRequest& request, const TaskContext& context)
{
    ShownProfile shown{runTask(static_cast<const ProfileRequest&>(request), context), request.project.unsaved};
    CanonicalPaths paths;
    for (LineProfile& line : shown.lines) {
        std::string& path = paths[line.place.file];
        line.place.file = path = path.empty() ? canonicalPath(line.place.file) : path;
    }
    for (const SlowSpot& spot : shown.findings)
        shown.report.diagnostics.push_back({spot.place, Severity::Warning, spot.message() + " [" + spot.id + "]"});
    return shown;
}

void describeRow(QTreeWidgetItem& row, const QString& details, const Place& place)
{
    row.setData(0, DetailsRole, details);
    row.setData(0, FileRole, QByteArray::fromStdString(place.file));
    row.setData(0, LineRole, place.line);
    row.setToolTip(0, plainTip(details));
}

QStringList cellsOf(const KernelProfile& kernel)
{
    const QLocale locale;
    return {toQt(kernel.name),
            toQt(boundNames.at(static_cast<size_t>(kernel.bound))),
            locale.toString(qulonglong{kernel.total.launches}),
            locale.toString(kernel.total.ms, 'f', 4),
            toQt(shareText(kernel.share, 1)),
            toQt(rateText(kernel.bandwidth())),
            kernel.flopRate() > 0 ? toQt(flopsText(kernel.flopRate())) : "",
            locale.toString(qulonglong{kernel.privateBytes}),
            locale.toString(qulonglong{kernel.localBytes}),
            kernel.registers ? QString::number(*kernel.registers) : ""};
}

} // namespace

ProfilePane::ProfilePane(const Workbench& workbench)
    : m_session(workbench.session),
      m_kernels(flatTable(this, "profileKernels", tr("Kernels and their findings"),
                          {tr("Kernel"), tr("Bound"), tr("Launches"), tr("ms"), tr("Share"), tr("Bandwidth"),
                           tr("Arithmetic"), tr("Private, B"), tr("Local, B"), tr("Registers")})),
      m_roofline(new Roofline(this)), m_details(plainLabel(this, "profileDetails"))
{
    m_kernels->setIndentation(16);
    m_kernels->header()->setStretchLastSection(false);
    m_details->setWordWrap(true);
    m_details->setTextInteractionFlags(Qt::TextSelectableByMouse);
    auto* left = new QWidget(this);
    auto* column = new QVBoxLayout(left);
    column->setContentsMargins({});
    column->setSpacing(2);
    column->addWidget(m_kernels, 1);
    column->addWidget(m_details);
    auto* halves = new QSplitter(this);
    halves->addWidget(left);
    halves->addWidget(m_roofline);
    halves->setSizes({2000, 1000});
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(2, 0, 2, 0);
    layout->addWidget(halves);
    setFocusProxy(m_kernels);
    clear();

    connect(m_kernels, &QTreeWidget::currentItemChanged, this, &ProfilePane::showChosen);
    connect(m_kernels, &QTreeWidget::itemActivated, this, [this](const QTreeWidgetItem* row) {
        if (const int line = row->data(0, LineRole).toInt(); line > 0)
            m_session.jumpTo({row->data(0, FileRole).toByteArray().toStdString(), line});
    });
    connect(m_roofline, &Roofline::clicked, this,
            [this](int kernel) { m_kernels->setCurrentItem(m_kernels->topLevelItem(kernel)); });
    connect(&m_session, &Session::cleared, this, &ProfilePane::clear);
    workbench.commands.add(
        {Menu::Run, 115}, "profile", tr("Prof&ile"), tr("Alt+F5"), [this] { start(); }, m_session.whenOpen());
    workbench.commands.add(
        {Menu::Run, 116}, "hideHeat", tr("Hide the Profile's &Heat"), {}, [this] { m_session.setHeat({}); },
        [this] { return !m_session.heat().empty(); });
    connect(&m_session, &Session::heatChanged, &m_session, &Session::stateChanged);
}

void ProfilePane::start()
{
    Task task = taskOf("profile", ShownProfileRequest{}, [this](const ShownProfile& shown) {
        if (shown.report.status != Status::Ok)
            return QString();
        if (shown.unsaved == m_session.editors().unsaved())
            m_session.setHeat(shown.lines);
        return showProfile(shown);
    });
    task.isOneBuild = true;
    m_session.scheduler.start(std::move(task));
    bringForward(*this);
}

void ProfilePane::clear()
{
    m_kernels->clear();
    m_roofline->setProfile({}, {});
    m_details->setText(
        tr("Profile (Alt+F5) says where the time goes and why, and shows beside each line how often it ran."));
}

QString ProfilePane::showProfile(const ProfileResult& result)
{
    clear();
    for (const KernelProfile& kernel : result.kernels) {
        QTreeWidgetItem* row = addFigures(*m_kernels, cellsOf(kernel), 2, m_kernels->columnCount());
        describeRow(*row, toQt(kernel.verdict), kernel.place);
        for (const SlowSpot& spot : result.findings) {
            if (spot.kernel != kernel.name)
                continue;
            auto* finding = new QTreeWidgetItem(row, {tr("%1 at %2:%3 (%4)")
                                                          .arg(toQt(spot.id), nameOfFile(spot.place.file),
                                                               QString::number(spot.place.line), toQt(spot.basis()))});
            finding->setFirstColumnSpanned(true);
            describeRow(*finding, toQt(spot.message()), spot.place);
        }
    }
    m_kernels->expandAll();
    m_kernels->header()->resizeSections(QHeaderView::ResizeToContents);
    m_roofline->setProfile(result.kernels, result.peaks);
    m_kernels->setCurrentItem(m_kernels->topLevelItem(0));
    if (result.peaks)
        m_session.setPeakBandwidth(result.report.deviceTitle(), result.peaks->bandwidth);
    if (result.kernels.empty())
        return tr("The project launches no kernel.");
    const KernelProfile& longest = result.kernels[0];
    return tr("%1 takes %2 of the time on %3. Bound: %4. Findings: %5.")
        .arg(toQt(longest.name), toQt(shareText(longest.share, 1)), toQt(result.report.deviceTitle()),
             toQt(boundNames.at(static_cast<size_t>(longest.bound))), QString::number(result.findings.size()));
}

void ProfilePane::showChosen()
{
    QTreeWidgetItem* row = m_kernels->currentItem();
    if (!row)
        return;
    m_details->setText(row->data(0, DetailsRole).toString());
    m_roofline->setChosen(m_kernels->indexOfTopLevelItem(row->parent() ? row->parent() : row));
}

Pane makeProfilePane(const Workbench& workbench)
{
    return {"profile", ProfilePane::tr("Profile"), Pane::Area::Bottom, new ProfilePane(workbench)};
}

} // namespace kernlathe::ui

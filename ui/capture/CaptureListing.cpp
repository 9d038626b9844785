#include "ui/capture/CaptureListing.h"

#include "ui/panes/Timeline.h"
#include "ui/widgets/Controls.h"
#include "ui/widgets/Text.h"

#include <QAbstractTableModel>
#include <QHeaderView>
#include <QSplitter>
#include <QTreeWidget>

namespace kernlathe::ui {

/// A model, since there may be 100,000 of them.
class CaptureListing::Rows : public QAbstractTableModel {
public:
    using QAbstractTableModel::QAbstractTableModel;

    void reset(std::vector<ListedLaunch> all, const std::vector<SkippedLaunch>& skipped)
    {
        beginResetModel();
        for (size_t i = 0; i < std::min(all.size(), launches.size()); ++i) {
            if (all[i].project.empty() && all[i].kernel == launches[i].kernel)
                all[i].project = launches[i].project;
        }
        launches = std::move(all);
        m_reasons.clear();
        for (const SkippedLaunch& each : skipped)
            m_reasons[each.index] = each.reason;
        endResetModel();
    }

    int rowCount(const QModelIndex& parent) const override
    {
        return parent.isValid() ? 0 : static_cast<int>(launches.size());
    }
    int columnCount(const QModelIndex& parent) const override
    {
        return parent.isValid() ? 0 : static_cast<int>(m_headers.size());
    }

    QVariant headerData(int section, Qt::Orientation /*orientation*/, int role) const override
    {
        return role == Qt::DisplayRole ? m_headers.value(section) : QVariant();
    }

    QVariant data(const QModelIndex& index, int role) const override
    {
        if (role == Qt::TextAlignmentRole && (index.column() == 0 || index.column() == 2))
            return QVariant::fromValue(Qt::AlignRight | Qt::AlignVCenter);
        if (!index.isValid() || (role != Qt::DisplayRole && role != Qt::ToolTipRole))
            return {};
        const QString text = textsOf(launches.at(index.row())).at(index.column());
        return role == Qt::DisplayRole ? text : plainTip(text);
    }

    std::vector<ListedLaunch> launches;

private:
    QStringList textsOf(const ListedLaunch& launch) const
    {
        QString time = launch.hasEnded ? CaptureListing::tr("not timed") : CaptureListing::tr("no end");
        if (launch.error != 0)
            time = CaptureListing::tr("error %1").arg(launch.error);
        else if (launch.ms)
            time = QLocale().toString(*launch.ms, 'f', 3);
        const auto reason = m_reasons.find(launch.index);
        return {QString::number(launch.index),
                toQt(launch.kernel),
                time,
                toQt(toString(launch.global)),
                launch.local.empty() ? CaptureListing::tr("any") : toQt(toString(launch.local)),
                reason != m_reasons.end() ? CaptureListing::tr("skipped: %1").arg(toQt(reason->second))
                                          : toQt(launch.project).section('/', -2)};
    }

    const QStringList m_headers{CaptureListing::tr("Launch"), CaptureListing::tr("Kernel"),
                                CaptureListing::tr("ms"),     CaptureListing::tr("Global"),
                                CaptureListing::tr("Local"),  CaptureListing::tr("Project")};
    std::map<uint64_t, std::string> m_reasons;
};

CaptureListing::CaptureListing(QWidget* parent)
    : QWidget(parent), m_rows(new Rows(this)), m_launches(new QTreeView(this)),
      m_totals(flatTable(this, "capture.totals", tr("Totals"), {tr("Total of"), tr("Count"), tr("ms")})),
      m_timeline(new Timeline(this))
{
    m_launches->setObjectName("capture.launches");
    m_launches->setAccessibleName(tr("Launches"));
    m_launches->setModel(m_rows);
    m_launches->setRootIsDecorated(false);
    m_launches->setUniformRowHeights(true);
    m_launches->setSelectionMode(QAbstractItemView::ExtendedSelection);
    m_timeline->setFixedHeight(100);
    m_totals->header()->setStretchLastSection(false);
    auto* tables = new QSplitter(this);
    tables->addWidget(m_launches);
    tables->addWidget(m_totals);
    tables->setSizes({620, 280});
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(2, 2, 2, 2);
    layout->addWidget(tables, 1);
    layout->addWidget(m_timeline);
    connect(m_launches->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            &CaptureListing::selectionChanged);
    connect(m_launches, &QTreeView::activated, this, &CaptureListing::activated);
}

void CaptureListing::showResult(const CaptureResult& result)
{
    const Listing& listing = result.listing;
    m_rows->reset(listing.launches, result.projects.skipped);
    m_totals->clear();
    for (const std::vector<ListedTotal>* totals : {&listing.kernels, &listing.transfers}) {
        for (const ListedTotal& each : *totals)
            addFigures(*m_totals,
                       {totals == &listing.kernels ? toQt(each.name) : "(" + toQt(each.name) + ")",
                        locale().toString(qulonglong{each.count}), locale().toString(each.ms, 'f', 3)},
                       1, 3);
    }
    double endMs = 0;
    for (const Span& span : listing.timeline)
        endMs = std::max(endMs, span.startMs + span.ms);
    m_timeline->setSpans(listing.timeline, endMs);
    m_launches->header()->resizeSections(QHeaderView::ResizeToContents);
    m_totals->header()->resizeSections(QHeaderView::ResizeToContents);
    // A launch that did not end is the one that the user is after.
    auto shown = std::ranges::find(m_rows->launches, false, &ListedLaunch::hasEnded);
    shown = shown != m_rows->launches.end() ? shown : m_rows->launches.begin();
    m_launches->setCurrentIndex(m_rows->index(static_cast<int>(shown - m_rows->launches.begin()), 0));
}

void CaptureListing::clear()
{
    showResult({});
}

std::vector<spool::LaunchRange> CaptureListing::selectedLaunches() const
{
    std::vector<spool::LaunchRange> ranges;
    for (const QItemSelectionRange& range : m_launches->selectionModel()->selection())
        ranges.push_back({m_rows->launches.at(range.top()).index, m_rows->launches.at(range.bottom()).index});
    return ranges;
}

std::string CaptureListing::selectedProject() const
{
    const std::vector<spool::LaunchRange> ranges = selectedLaunches();
    if (ranges.empty())
        return "";
    const std::string& project = std::ranges::find(m_rows->launches, ranges[0].first, &ListedLaunch::index)->project;
    const auto fits = [&](const ListedLaunch& launch) {
        return (launch.project == project) == std::ranges::any_of(ranges, [&](const spool::LaunchRange& range) {
                   return range.first <= launch.index && launch.index <= range.last;
               });
    };
    return std::ranges::all_of(m_rows->launches, fits) ? project : "";
}

} // namespace kernlathe::ui

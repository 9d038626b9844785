#include "ui/panes/preview/DataStrip.h"

#include "core/statistics/Series.h"
#include "ui/panes/preview/Rendering.h"
#include "ui/widgets/Text.h"

#include <QPainter>
#include <QScrollBar>

namespace kernlathe::ui {
namespace {

constexpr QSize thumbnailSize(56, 36);

struct Thumbnail {
    size_t row = 0;
    QString title;
    uint64_t revision = 0;
    QImage image;
    Summary summary;
};

/// Alpha counts for NaN and infinity, but not for the range.
Summary summaryOfColours(const Array& array, const std::stop_token& stop)
{
    const std::vector<Leaf> leaves = leavesOf(array.shape.element);
    const bool hasAlpha = channelCount(array.shape.element.channels) == 4;
    Summary all;
    for (size_t i = 0; i < leaves.size(); ++i) {
        const bool isAlpha = hasAlpha && i == 3;
        if (isAlpha && !isReal(leaves[i].scalar))
            continue;
        const Summary own = summaryOf({array, leaves[i]}, 0, array.shape.count(), stop);
        all.add(isAlpha ? Summary{.nans = own.nans, .infinities = own.infinities} : own);
    }
    return all;
}

QImage pictureOf(const Array& array, const Summary& summary)
{
    Layer layer{array, usualLook(array.shape.element)};
    if (wantsFitting(layer.look, summary.least, summary.greatest))
        layer.look = {layer.look.leaves, summary.least, summary.greatest};
    const QSize size = layer.size().scaled(thumbnailSize, Qt::KeepAspectRatio).expandedTo({1, 1});
    return render(layer, {{}, size}, {}, static_cast<double>(size.width()) / layer.size().width(), 4);
}

QImage sparklineOf(const Array& array, const std::stop_token& stop)
{
    QImage image(thumbnailSize, QImage::Format_RGB32);
    image.fill(QColor(48, 50, 54));
    const std::vector<Leaf> leaves = leavesOf(array.shape.element);
    if (leaves.empty())
        return image;
    const uint64_t count = array.shape.count();
    const std::vector<Column> columns = columnsOf({array, leaves[0], 0, count}, 0, count, thumbnailSize.width(), stop);
    Summary all;
    for (const Column& column : columns)
        all.add(column.summary);
    const AxisRange up = intervalAround(all, 0.1);
    const double width = static_cast<double>(image.width()) / static_cast<double>(columns.size());
    const auto yOf = [&](double number) { return (1 - std::clamp(up.shareOf(number), 0.0, 1.0)) * image.height(); };
    QPainter painter(&image);
    for (size_t i = 0; i < columns.size(); ++i) {
        if (const Summary& own = columns[i].summary; own.finite > 0)
            painter.fillRect(QRectF(static_cast<double>(i) * width, yOf(own.greatest) - 1, width,
                                    yOf(own.least) - yOf(own.greatest) + 2),
                             QColor(108, 182, 255));
    }
    painter.end();
    return image;
}

QIcon withBadge(const Thumbnail& thumbnail, QFont font)
{
    QPixmap pixmap(thumbnailSize);
    pixmap.fill(QColor(48, 50, 54));
    QPainter painter(&pixmap);
    painter.drawImage(pixmap.rect().center() - thumbnail.image.rect().center(), thumbnail.image);
    if (const Summary& summary = thumbnail.summary; summary.nans + summary.infinities > 0) {
        const QRect badge(0, 0, 30, 14);
        font.setPixelSize(11);
        font.setBold(true);
        painter.setFont(font);
        painter.fillRect(badge, QColor(summary.nans > 0 ? nanColour : infinityColour));
        painter.setPen(Qt::black);
        painter.drawText(badge, Qt::AlignCenter, summary.nans > 0 ? "NaN" : "inf");
    }
    painter.end();
    // Qt would tint the chosen one.
    QIcon icon(pixmap);
    icon.addPixmap(pixmap, QIcon::Selected);
    return icon;
}

QString rangeTextOf(const Summary& summary)
{
    QStringList parts;
    if (summary.finite > 0)
        parts << DataStrip::tr("%1 to %2").arg(summary.least, 0, 'g', 4).arg(summary.greatest, 0, 'g', 4);
    if (summary.nans > 0)
        parts << DataStrip::tr("%L1 NaN").arg(summary.nans);
    if (summary.infinities > 0)
        parts << DataStrip::tr("%L1 infinite").arg(summary.infinities);
    return parts.join(", ");
}

} // namespace

DataStrip::DataStrip(QWidget* parent) : QListWidget(parent)
{
    setObjectName("dataStrip");
    setAccessibleName(tr("All data"));
    setFlow(LeftToRight);
    setIconSize(thumbnailSize);
    setFrameShape(NoFrame);
    viewport()->setBackgroundRole(QPalette::Window);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setHorizontalScrollMode(ScrollPerPixel);
    const int rowHeight = std::max(thumbnailSize.height(), 2 * fontMetrics().height()) + 4;
    setFixedHeight(rowHeight);
    connect(horizontalScrollBar(), &QScrollBar::rangeChanged, this, [this, rowHeight](int /*least*/, int most) {
        setFixedHeight(rowHeight + (most > 0 ? horizontalScrollBar()->sizeHint().height() : 0));
    });
    m_pause.setSingleShot(true);
    connect(&m_pause, &QTimer::timeout, this, &DataStrip::summarise);
}

void DataStrip::setItems(std::vector<PreviewItem> items)
{
    if (!std::ranges::equal(items, m_items, {}, &PreviewItem::title, &PreviewItem::title)) {
        clear();
        m_revisions.assign(items.size(), 0);
        m_pause.stop();
        for (const PreviewItem& each : items) {
            auto* row = new QListWidgetItem(withBadge({}, font()), each.title + "\n…", this);
            const int text = fontMetrics().horizontalAdvance(each.title) + 2;
            row->setSizeHint(
                {thumbnailSize.width() + text + 14,
                 minimumHeight() - (horizontalScrollBar()->isVisible() ? horizontalScrollBar()->height() : 0)});
        }
    }
    m_items = std::move(items);
    setVisible(!m_items.empty());
    m_isOutOfDate = true;
    if (!m_pause.isActive())
        summarise();
}

void DataStrip::summarise()
{
    if (m_isWorking || !std::exchange(m_isOutOfDate, false))
        return;
    m_isWorking = true;
    m_background.post([this, items = m_items, known = m_revisions](const std::stop_token& stop) {
        const Stopwatch watch;
        std::vector<Thumbnail> thumbnails;
        for (size_t row = 0; row < items.size(); ++row) {
            const Array& array = items[row].array;
            if (array.memory->revision() == known[row])
                continue;
            const Summary summary = summaryOfColours(array, stop);
            thumbnails.push_back({row, items[row].title, array.memory->revision(),
                                  isPicture(array.shape) ? pictureOf(array, summary) : sparklineOf(array, stop),
                                  summary});
        }
        return [this, thumbnails, tookMs = watch.ms()] {
            for (const Thumbnail& each : thumbnails) {
                if (each.row >= m_items.size() || m_items[each.row].title != each.title)
                    continue;
                m_revisions[each.row] = each.revision;
                QListWidgetItem& row = *item(static_cast<int>(each.row));
                row.setIcon(withBadge(each, font()));
                row.setText(each.title + '\n' + rangeTextOf(each.summary));
                // It only grows, so that the strip stands still while the numbers change.
                const int needed =
                    thumbnailSize.width() + fontMetrics().horizontalAdvance(rangeTextOf(each.summary)) + 16;
                row.setSizeHint(row.sizeHint().expandedTo({needed, 0}));
                row.setToolTip(plainTip(row.text() + '\n' + toQt(toString(m_items[each.row].array.shape))));
            }
            m_isWorking = false;
            m_pause.start(static_cast<int>(std::clamp(20 * tookMs, 100.0, 1000.0)));
        };
    });
}

} // namespace kernlathe::ui

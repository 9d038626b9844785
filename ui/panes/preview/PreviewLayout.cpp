// The preview's controls.

#include "ui/panes/preview/DataStrip.h"
#include "ui/panes/preview/ElementTable.h"
#include "ui/panes/preview/Histogram.h"
#include "ui/panes/preview/ImageView.h"
#include "ui/panes/preview/PlayBar.h"
#include "ui/panes/preview/PlotView.h"
#include "ui/panes/preview/PreviewPane.h"
#include "ui/panes/preview/RunNotice.h"
#include "ui/widgets/Controls.h"
#include "ui/widgets/Text.h"

#include <QLineEdit>
#include <QSlider>
#include <QSpinBox>
#include <QStackedLayout>
#include <QStandardItemModel>

namespace kernlathe::ui {

void PreviewPane::layOut(const Workbench& workbench)
{
    m_kind->addItems({tr("Picture"), tr("Table"), tr("Line"), tr("Bars"), tr("Histogram"), tr("Scatter")});

    m_comparison->addItems({tr("Wipe"), tr("Side by side"), tr("Difference")});
    m_asTable->setCheckable(true);
    m_autoLevels->setCheckable(true);
    m_slice->setAccessibleName(tr("Slice"));
    m_slice->setPrefix(tr("z = "));
    m_slice->setObjectName("previewSlice");
    m_sliceSlider->setAccessibleName(tr("Slice"));
    connect(m_sliceSlider, &QSlider::valueChanged, m_slice, &QSpinBox::setValue);
    connect(m_slice, &QSpinBox::valueChanged, m_sliceSlider, &QSlider::setValue);
    m_slices = sideBySide(this, {m_slice, m_sliceSlider});
    for (const auto& [level, name, title] : {std::tuple(m_black, "previewBlack", tr("Black point")),
                                             std::tuple(m_white, "previewWhite", tr("White point"))}) {
        level->setObjectName(name);
        level->setAccessibleName(title);
        level->setToolTip(title);
        level->setFixedWidth(fontMetrics().horizontalAdvance("-0.0000") + 8);
        level->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
    }
    for (QComboBox* box : {m_kind, m_horizontal, m_channel}) {
        box->setSizePolicy(QSizePolicy::Maximum, QSizePolicy::Fixed);
        box->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    }
    m_hint->setText(tr("Results appear here. You can also drop a picture for the kernel's input."));
    m_hint->setAlignment(Qt::AlignCenter);
    m_hint->setWordWrap(true);
    for (QWidget* page : QList<QWidget*>{m_hint, m_image, m_table, m_plot})
        m_stack->addWidget(page);
    m_levels = sideBySide(this, {m_horizontal, m_channel, m_black, m_histogram, m_white, m_autoLevels});

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(2, 2, 2, 2);
    layout->setSpacing(2);
    layout->addWidget(
        sideBySide(this, {m_data, m_kind, m_against, m_comparison, m_nextDifference, m_nextNonFinite, m_asTable}));
    // The notice lies over the stack's parent, since the stack raises each page that it shows.
    auto* pages = new QWidget(this);
    pages->setLayout(m_stack);
    auto* views = new QWidget(this);
    auto* around = new QVBoxLayout(views);
    around->setContentsMargins({});
    around->addWidget(pages);
    new RunNotice(m_session, *views);
    layout->addWidget(views, 1);
    layout->addWidget(m_slices);
    layout->addWidget(new PlayBar(
        workbench, [this] { return std::pair(m_current ? m_current->name : "", fileNameOfCurrent()); }, this));
    layout->addWidget(m_levels);
    layout->addWidget(steadyLine(m_caption));
    layout->addWidget(m_strip);
}

void PreviewPane::showControls(const Layer& shown)
{
    const Shape& shape = shown.array.shape;
    const bool showsImage = shows(ViewKind::Picture);
    auto& kinds = dynamic_cast<QStandardItemModel&>(*m_kind->model());
    for (int kind = 0; kind < m_kind->count(); ++kind)
        kinds.item(kind)->setEnabled(suits(static_cast<ViewKind>(kind), shape));
    m_kind->setCurrentIndex(static_cast<int>(m_view.kind));
    m_kind->setEnabled(m_current.has_value());
    m_horizontal->setVisible(shows(ViewKind::Scatter));
    m_slices->setVisible(shape.depth() > 1 && !shows(ViewKind::Table));
    m_levels->setVisible(m_current.has_value());
    m_comparison->setVisible(m_reference && showsImage);
    for (QWidget* level : QList<QWidget*>{m_black, m_white, m_autoLevels})
        level->setVisible(showsImage);
    m_black->setPlaceholderText(QString::number(shown.look.black, 'g', 5));
    m_white->setPlaceholderText(QString::number(shown.look.white, 'g', 5));
    m_asTable->setChecked(shows(ViewKind::Table));
    m_autoLevels->setChecked(m_fitsLevels);
    m_histogram->setStatistics(
        m_statistics, showsImage || !m_statistics ? shown.look : Look{{}, m_statistics->least, m_statistics->greatest});
}

} // namespace kernlathe::ui

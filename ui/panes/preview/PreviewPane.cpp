#include "ui/panes/preview/PreviewPane.h"

#include "core/base/Text.h"
#include "core/project/edit/Editing.h"
#include "ui/panes/preview/DataStrip.h"
#include "ui/panes/preview/ElementTable.h"
#include "ui/panes/preview/Histogram.h"
#include "ui/panes/preview/ImageView.h"
#include "ui/panes/preview/PlotView.h"
#include "ui/widgets/Controls.h"
#include "ui/widgets/Text.h"

#include <QApplication>
#include <QClipboard>
#include <QLineEdit>
#include <QSlider>
#include <QSpinBox>
#include <QStackedLayout>

#include <cmath>

namespace kernlathe::ui {
namespace {

/// The names of the data in the order in which steps are last given it.
std::vector<std::string> orderOfUse(const Project& project)
{
    std::vector<std::string> order;
    for (const Path& step : kernelSteps(project.root)) {
        for (const Value& argument : project.root.find(step)->membersOf(key::args)) {
            std::erase(order, argument.text);
            order.push_back(argument.text);
        }
    }
    return order;
}

/// Keeps the choice if it is still among the titles, and otherwise takes the first.
void setChoices(QComboBox& box, const QStringList& titles, const QString& wanted)
{
    QStringList now;
    for (int i = 0; i < box.count(); ++i)
        now << box.itemText(i);
    if (now != titles) {
        box.clear();
        box.addItems(titles);
    }
    box.setCurrentIndex(std::max(static_cast<int>(titles.indexOf(wanted)), 0));
}

QStringList titlesOf(const std::vector<PreviewItem>& items)
{
    QStringList titles;
    for (const PreviewItem& each : items)
        titles << each.title;
    return titles;
}

std::optional<PreviewItem> itemAt(const std::vector<PreviewItem>& items, int index)
{
    return index >= 0 && index < std::ssize(items) ? std::optional(items[static_cast<size_t>(index)]) : std::nullopt;
}

/// The range and the histograms are those of the colours. NaN and infinity count in alpha too.
Statistics statisticsToShow(const Layer& layer, const std::stop_token& stop)
{
    std::vector<Leaf> leaves = layer.look.leaves;
    Summary alpha;
    if (leaves.size() == 4 && isReal(leaves[3].scalar))
        alpha = summaryOf({layer.array, leaves[3]}, 0, layer.array.shape.count(), stop);
    leaves.resize(std::min<size_t>(leaves.size(), 3));
    Statistics found = statisticsOf(layer.array, leaves, layer.subtracted ? &*layer.subtracted : nullptr, stop);
    found.nans += alpha.nans;
    found.infinities += alpha.infinities;
    return found;
}

} // namespace

PreviewPane::PreviewPane(const Workbench& workbench)
    : m_session(workbench.session), m_dialogs(workbench.dialogs),
      m_data(comboBox(this, "previewData", tr("Data to show"))),
      m_kind(comboBox(this, "previewView", tr("How to show it"))),
      m_against(comboBox(this, "previewAgainst", tr("What to compare it with"))),
      m_comparison(comboBox(this, "previewComparison", tr("How to compare"))),
      m_horizontal(comboBox(this, "previewHorizontal", tr("The number along the horizontal axis"))),
      m_channel(comboBox(this, "previewChannel", tr("The channel, lane or field to show"))),
      m_slice(new QSpinBox(this)), m_sliceSlider(new QSlider(Qt::Horizontal, this)), m_black(new QLineEdit(this)),
      m_white(new QLineEdit(this)),
      m_asTable(toolButton(
          this, "previewTable", tr("Show as a table"), [this] { toggleTable(); }, "table")),
      m_autoLevels(toolButton(
          this, "previewLevels", tr("Fit black and white to the data"), [this] { fitLevels(); }, "levels")),
      m_nextNonFinite(toolButton(
          this, "previewNaN", tr("Next NaN or infinity"), [this] { findNonFinite(); }, "nan")),
      m_nextDifference(toolButton(
          this, "previewDifference", tr("Next difference"), [this] { findDifference(); }, "difference")),
      m_hint(plainLabel(this, "hint")), m_caption(plainLabel(this, "caption")), m_image(new ImageView(this)),
      m_table(new ElementTable(this)), m_plot(new PlotView(this)), m_strip(new DataStrip(this)),
      m_histogram(new Histogram(this)), m_stack(new QStackedLayout)
{
    layOut(workbench);
    m_countSoon.setSingleShot(true);

    connect(&m_countSoon, &QTimer::timeout, this, &PreviewPane::countNumbers);
    for (QComboBox* box : {m_data, m_against, m_comparison})
        connect(box, &QComboBox::activated, this, &PreviewPane::choose);
    for (QComboBox* box : {m_kind, m_horizontal, m_channel})
        connect(box, &QComboBox::activated, this, &PreviewPane::chooseView);
    connect(m_strip, &DataStrip::currentRowChanged, this, [this](int row) {
        if (row >= 0 && row != m_data->currentIndex()) {
            m_data->setCurrentIndex(row);
            choose();
        }
    });
    connect(m_plot, &PlotView::hovered, this, [this](std::optional<quint64> element, const QString& bin) {
        bin.isEmpty() ? describe(element ? std::optional<uint64_t>(*element) : m_marked) : m_caption->setText(bin);
    });
    connect(m_image, &ImageView::pointed, this,
            [this](QPoint pixel, bool isDown) { m_session.player.moveMouse({pixel.x(), pixel.y(), isDown}); });
    connect(m_slice, &QSpinBox::valueChanged, this, &PreviewPane::present);
    for (QLineEdit* level : {m_black, m_white}) {
        connect(level, &QLineEdit::textEdited, this, [this] {
            m_fitsLevels = false;
            present();
        });
    }
    connect(m_image, &ImageView::hovered, this,
            [this](QPoint pixel) { describe(pixel.x() < 0 ? m_marked : layer().indexOf(pixel)); });
    connect(m_image, &ImageView::picked, this, [this](QPoint pixel) { describe(m_marked = layer().indexOf(pixel)); });
    connect(m_table, &ElementTable::picked, this, [this](quint64 element) { describe(m_marked = element); });
    choose();
    subscribe();
    addCommands(workbench.commands);
    addDebugging(workbench.commands);
}

void PreviewPane::subscribe()
{
    connect(&m_session, &Session::cleared, this, &PreviewPane::clear);
    connect(&m_session.player, &Player::changed, this,
            [this] { m_image->setLeftButtonPaints(m_session.player.usesMouse()); });
    for (const auto signal : {&Document::edited, &Document::viewChanged}) {
        connect(&m_session.document, signal, this, [this] {
            if (m_current &&
                m_view != viewChoiceOf(m_session.document.project().root.find(Path{key::view, m_current->name}),
                                       m_current->array.shape))
                choose();
        });
    }
    connect(&m_session, &Session::outputsReady, this, &PreviewPane::showRun);
    connect(&m_session, &Session::differenceWanted, this, &PreviewPane::showDifference);
    connect(&m_session.scheduler, &Scheduler::inputsRead, this, &PreviewPane::showInputs);
    connect(&m_session.scheduler, &Scheduler::resultsOutdated, this, [this] {
        m_isStale = true;
        describe(m_marked);
    });
}

void PreviewPane::clear()
{
    m_items = {};
    m_hasRun = m_isStale = false;
    refill({});
}

void PreviewPane::showInputs(const Arrays& inputs)
{
    if (m_items.setInputs(inputs))
        refill(m_data->currentText());
}

void PreviewPane::showRun(const Report& report)
{
    const bool showedLast = m_data->currentIndex() == m_data->count() - 1;
    m_items.setInputs(report.inputs);
    m_items.addRun(report, orderOfUse(m_session.document.project()));
    m_isStale = false;
    const QStringList titles = titlesOf(m_items.all());
    const bool stays = std::exchange(m_hasRun, true) && !showedLast && titles.contains(m_data->currentText());
    refill(stays || titles.isEmpty() ? m_data->currentText() : titles.last());
}

void PreviewPane::showDifference(const std::string& name, const std::string& device)
{
    for (const PreviewItem& each : m_items.all()) {
        if (each.isResult && each.name == name)
            refill(each.title);
    }
    m_against->setCurrentText(tr("against %1").arg(toQt(device)));
    m_comparison->setCurrentIndex(static_cast<int>(Comparison::Difference));
    choose();
}

void PreviewPane::refill(const QString& wanted)
{
    const std::vector<PreviewItem> items = m_items.all();
    setChoices(*m_data, titlesOf(items), wanted);
    {
        const QSignalBlocker quiet(m_strip);
        m_strip->setItems(items);
    }
    choose();
}

void PreviewPane::choose()
{
    const std::optional<PreviewItem> before = std::exchange(m_current, itemAt(m_items.all(), m_data->currentIndex()));
    const std::vector<PreviewItem> references =
        m_current ? m_items.referencesFor(*m_current) : std::vector<PreviewItem>();
    QStringList titles{tr("No comparison")};
    for (const PreviewItem& each : references)
        titles << tr("against %1").arg(each.title);
    setChoices(*m_against, titles, m_against->currentText());
    m_reference = itemAt(references, m_against->currentIndex() - 1);

    const Shape shape = m_current ? m_current->array.shape : Shape{};
    QStringList channels{tr("All")};
    for (const std::string& name : leafNamesOf(shape.element))
        channels << toQt(name);
    m_view = viewChoiceOf(
        m_current ? m_session.document.project().root.find(Path{key::view, m_current->name}) : nullptr, shape);
    setChoices(*m_channel, channels.size() > 2 ? channels : channels.first(1),
               channels.value(m_view.vertical ? static_cast<qsizetype>(*m_view.vertical) + 1 : 0));
    setChoices(*m_horizontal, channels.mid(1), channels.value(static_cast<qsizetype>(m_view.horizontal) + 1));
    m_strip->setCurrentRow(m_data->currentIndex());
    const bool isAlike = m_reference && areAlike(shape, m_reference->array.shape);
    if (m_reference && !isAlike && m_comparison->currentIndex() == static_cast<int>(Comparison::Difference))
        m_comparison->setCurrentIndex(static_cast<int>(Comparison::SideBySide));
    if (!before || before->array.shape.extent != shape.extent)
        m_marked.reset();
    if (!before || before->array.shape.element != shape.element) {
        m_black->clear();
        m_white->clear();
        m_fitsLevels = false;
    }
    const QSignalBlocker quiet(m_slice);
    m_slice->setMaximum(static_cast<int>(std::min<uint64_t>(shape.depth() - 1, INT_MAX)));
    m_sliceSlider->setMaximum(m_slice->maximum());
    m_data->setEnabled(m_current.has_value());
    m_against->setEnabled(!references.empty());
    m_channel->setEnabled(m_channel->count() > 1);
    m_nextDifference->setEnabled(isAlike);
    m_nextNonFinite->setEnabled(std::ranges::any_of(leavesOf(shape.element), isReal, &Leaf::scalar));
    m_asTable->setEnabled(m_current && suits(ViewKind::Line, shape));

    ++m_showing;
    const QString subject = QStringList{m_data->currentText(), toQt(toString(shape)), m_channel->currentText(),
                                        showsDifference() ? m_against->currentText() : ""}
                                .join('\n');
    if (std::exchange(m_subject, subject) != subject) {
        m_background.cancel("counting");
        m_isCounting = false;
        m_statistics.reset();
        m_countSoon.start(0);
    } else if (!m_countSoon.isActive() && !m_isCounting) {
        m_countSoon.start(200);
    }
    present();
    Q_EMIT m_session.stateChanged();
}

void PreviewPane::setView(const ViewChoice& view)
{
    if (!m_current || view == m_view)
        return;
    m_session.document.setView(m_current->name, tableOf(view, m_current->array.shape));
    if (m_marked)
        mark(*m_marked);
}

void PreviewPane::chooseView()
{
    ViewChoice view{static_cast<ViewKind>(m_kind->currentIndex()),
                    static_cast<size_t>(std::max(m_horizontal->currentIndex(), 0))};
    // The vertical axis of a scatter plot is no choice of a channel for the other views.
    if (m_channel->currentIndex() > 0 && (view.kind == m_view.kind || m_view.kind != ViewKind::Scatter))
        view.vertical = m_channel->currentIndex() - 1;
    setView(view);
}

bool PreviewPane::showsDifference() const
{
    return m_reference && m_comparison->currentIndex() == static_cast<int>(Comparison::Difference);
}

Layer PreviewPane::layer() const
{
    Layer layer{m_current.value_or(PreviewItem{}).array, {}, static_cast<uint64_t>(m_slice->value())};
    const Type& element = layer.array.shape.element;
    Look& look = layer.look = usualLook(element);
    if (m_channel->currentIndex() > 0) {
        const Leaf leaf = leavesOf(element).at(static_cast<size_t>(m_channel->currentIndex() - 1));
        look = {{leaf}, 0, usualLook(scalarType(leaf.scalar)).white};
    }
    if (showsDifference() && m_reference) {
        layer.subtracted = m_reference->array;
        look.leaves.resize(std::min<size_t>(look.leaves.size(), 3));
    }
    // Differences have no usual range.
    if (m_statistics && m_statistics->least < m_statistics->greatest &&
        (m_fitsLevels || layer.subtracted || wantsFitting(look, m_statistics->least, m_statistics->greatest))) {
        look.black = m_statistics->least;
        look.white = m_statistics->greatest;
    }
    for (const auto& [field, level] : {std::pair(m_black, &look.black), std::pair(m_white, &look.white)}) {
        if (const auto typed = parseNumber(trimmed(field->text().toStdString()));
            typed && std::isfinite(typed->asReal()))
            *level = typed->asReal();
    }
    return layer;
}

void PreviewPane::present()
{
    const Layer shown = layer();

    std::optional<Layer> beside;
    if (m_reference && !showsDifference()) {
        const bool isAlike = areAlike(shown.array.shape, m_reference->array.shape);
        beside = {m_reference->array, isAlike ? shown.look : usualLook(m_reference->array.shape.element), shown.slice};
    }
    m_image->setLayers(m_current && isPicture(shown.array.shape) ? std::optional(shown) : std::nullopt,
                       beside && isPicture(beside->array.shape) ? beside : std::nullopt,
                       m_comparison->currentIndex() == static_cast<int>(Comparison::Wipe)
                           ? ImageView::Arrangement::Wipe
                           : ImageView::Arrangement::SideBySide);
    if (m_current && m_reference)
        m_image->setLabels(m_reference->title, m_current->title);
    if (shows(ViewKind::Table))
        m_table->setArrays(shown.array, m_reference && m_nextDifference->isEnabled() ? std::optional(m_reference->array)
                                                                                     : std::nullopt);
    else
        m_table->setArrays({}, {});
    m_plot->setPlot(m_current ? plotOf(m_view, *m_current, m_reference, shown.slice) : std::nullopt);

    QWidget* page = m_current ? static_cast<QWidget*>(m_plot) : m_hint;
    if (m_current && !showsPlot())
        page = shows(ViewKind::Table) ? static_cast<QWidget*>(m_table) : m_image;
    m_stack->setCurrentWidget(page);
    setFocusProxy(page);
    showControls(shown);
    describe(m_marked);
}

void PreviewPane::countNumbers()
{
    Layer shown = layer();
    if (!m_current)
        return;
    m_isCounting = true;
    m_background.post(
        [this, shown, showing = m_showing, subject = m_subject](const std::stop_token& stop) {
            const Stopwatch watch;
            const Statistics found = statisticsToShow(shown, stop);
            return [this, showing, subject, found, tookMs = watch.ms()] {
                if (subject != m_subject)
                    return;
                m_isCounting = false;
                m_statistics = found;
                present();
                // While a project plays, counting takes only a small share of one core.
                if (showing != m_showing)
                    m_countSoon.start(static_cast<int>(std::clamp(20 * tookMs, 200.0, 1000.0)));
            };
        },
        "counting");
}

void PreviewPane::fitLevels()
{
    m_fitsLevels = !m_fitsLevels;
    m_black->clear();
    m_white->clear();
    present();
}

void PreviewPane::toggleTable()
{
    ViewKind other = m_current ? usualViewOf(m_current->array.shape) : ViewKind::Table;
    other = other == ViewKind::Table && m_asTable->isEnabled() ? ViewKind::Line : other;
    setView({shows(ViewKind::Table) ? other : ViewKind::Table});
}

void PreviewPane::copy()
{
    if (shows(ViewKind::Table)) {
        QApplication::clipboard()->setText(m_table->textToCopy());
    } else if (showsPlot()) {
        QApplication::clipboard()->setImage(m_plot->asImage());
    } else if (m_current) {
        m_background.post(
            [shown = layer()](const std::stop_token&) {
                return [image = ui::render(shown, {{}, shown.size()}, {}, 1, 1)] {
                    QApplication::clipboard()->setImage(image);
                };
            },
            "copying");
    }
}

Pane makePreviewPane(const Workbench& workbench)
{
    return {"preview", PreviewPane::tr("Preview"), Pane::Area::Middle, new PreviewPane(workbench)};
}

} // namespace kernlathe::ui

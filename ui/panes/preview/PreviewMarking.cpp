// The element of the preview that is marked: finding it, going to it, and the caption about it.

#include "core/base/Text.h"
#include "ui/panes/preview/ElementTable.h"
#include "ui/panes/preview/ImageView.h"
#include "ui/panes/preview/PlotView.h"
#include "ui/panes/preview/PreviewPane.h"
#include "ui/widgets/Controls.h"
#include "ui/widgets/Text.h"

#include <QSpinBox>

namespace kernlathe::ui {
namespace {

QString numbersOf(const Array& array, uint64_t element)
{
    constexpr size_t mostShown = 8;
    QStringList numbers;
    for (const Leaf& leaf : leavesOf(array.shape.element)) {
        if (numbers.size() == mostShown)
            return numbers.join(' ') + " …";
        numbers << toQt(toString(load(leaf.scalar, array.at(element) + leaf.offset), leaf.scalar));
    }
    return numbers.join(' ');
}

} // namespace

void PreviewPane::findNonFinite()
{
    if (m_current)
        find(tr("No number is NaN or infinite."), std::bind_front(nextNonFinite, m_current->array));
}

void PreviewPane::findDifference()
{
    if (m_current && m_reference && m_nextDifference->isEnabled())
        find(tr("No element differs."), std::bind_front(nextDifference, m_current->array, m_reference->array));
    else
        m_caption->setText(tr("Choose data of the same kind to compare with."));
}

void PreviewPane::find(const QString& what,
                       const std::function<std::optional<uint64_t>(uint64_t, const std::stop_token&)>& search)
{
    m_background.post(
        [this, what, search, from = m_marked ? *m_marked + 1 : 0, showing = m_showing](const std::stop_token& stop) {
            return [this, what, showing, found = search(from, stop)] {
                if (showing == m_showing)
                    found ? mark(*found) : m_caption->setText(what);
            };
        },
        "finding");
}

bool PreviewPane::goTo(const QString& where)
{
    const std::string text = where.toStdString();
    const std::vector<std::string_view> words = split(text, ", ;xyz=");
    const Shape shape = m_current ? m_current->array.shape : Shape{};
    const Extent sides =
        words.size() == 1 ? Extent{shape.count()} : Extent{shape.width(), shape.height(), shape.depth()};
    if (!m_current || words.empty() || words.size() > sides.size())
        return false;
    uint64_t element = 0;
    for (size_t i = words.size(); i-- > 0;) {
        const uint64_t place = parseNumber(words[i]).value_or(Number::ofSigned(-1)).asCount().value_or(UINT64_MAX);
        if (place >= sides[i])
            return false;
        element = element * sides[i] + place;
    }
    mark(element);
    return true;
}

void PreviewPane::mark(uint64_t element)
{
    const Shape shape = layer().array.shape;
    m_marked = element;
    m_slice->setValue(static_cast<int>(element / shape.width() / shape.height()));
    if (shows(ViewKind::Table)) {
        m_table->goTo(element);
    } else if (showsPlot()) {
        m_plot->goTo(element % (shape.width() * shape.height()));
    } else {
        m_image->goTo(
            {static_cast<int>(element % shape.width()), static_cast<int>(element / shape.width() % shape.height())});
    }
    describe(element);
}

void PreviewPane::describe(std::optional<uint64_t> element)
{
    QStringList parts;
    if (m_current && m_current->isResult && m_isStale)
        parts << tr("Stale");
    if (m_current && element) {
        parts << toQt(coordinatesOf(m_current->array.shape, *element)) + ": " + numbersOf(m_current->array, *element);
        if (m_reference)
            parts << tr("against %1").arg(numbersOf(m_reference->array, *element));
    } else if (m_current) {
        parts << toQt(toString(m_current->array.shape));
        if (m_statistics)
            parts << (showsDifference() ? tr("differs by %1 to %2") : tr("%1 to %2"))
                         .arg(m_statistics->least)
                         .arg(m_statistics->greatest);
    }
    if (m_statistics && m_statistics->nans > 0)
        parts << tr("%L1 NaN").arg(m_statistics->nans);
    if (m_statistics && m_statistics->infinities > 0)
        parts << tr("%L1 infinite").arg(m_statistics->infinities);
    m_caption->setText(parts.join("  ·  "));
}

} // namespace kernlathe::ui

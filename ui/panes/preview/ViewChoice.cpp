#include "ui/panes/preview/ViewChoice.h"

#include "core/base/Text.h"
#include "ui/panes/preview/Rendering.h"
#include "ui/widgets/Text.h"

namespace kernlathe::ui {
namespace {

/// Whether the element starts with the x and y of a point: a vector of floats, or a struct that begins like one.
bool startsWithPoint(const Type& element)
{
    const std::vector<std::string> names = leafNamesOf(element);
    return names.size() >= 2 && element.channels == Channels::None && isReal(leavesOf(element)[0].scalar) &&
           (names[0] == "x" || names[0].ends_with(".x")) && (names[1] == "y" || names[1].ends_with(".y"));
}

std::optional<size_t> leafNamedIn(const Value* table, const char* key, const Type& element)
{
    const Value* name = table ? table->find(key) : nullptr;
    const std::vector<std::string> names = name ? leafNamesOf(element) : std::vector<std::string>();
    const auto found = name ? std::ranges::find(names, name->text) : names.end();
    return found == names.end() ? std::nullopt : std::optional<size_t>(found - names.begin());
}

void addCurves(Plot& plot, const ViewChoice& choice, const PreviewItem& item, uint64_t slice, bool isReference)
{
    constexpr size_t mostCurves = 4;
    const Shape& shape = item.array.shape;
    const std::vector<Leaf> leaves = leavesOf(shape.element);
    const std::vector<std::string> names = leafNamesOf(shape.element);
    const uint64_t count = shape.width() * shape.height();
    const auto seriesOf = [&](size_t leaf) { return Series{item.array, leaves[leaf], slice * count, count}; };
    const size_t first = choice.vertical.value_or(0);
    const size_t end = std::min(choice.vertical ? first + 1 : mostCurves, leaves.size());
    for (size_t leaf = first; leaf < end && choice.horizontal < leaves.size(); ++leaf) {
        const QString name = isReference ? item.title : toQt(item.name);
        plot.curves.push_back({names[leaf].empty() ? name : name + " " + toQt(names[leaf]), seriesOf(leaf),
                               seriesOf(choice.horizontal), isReference});
    }
}

} // namespace

bool suits(ViewKind kind, const Shape& shape)
{
    switch (kind) {
    case ViewKind::Picture: return isPicture(shape);
    case ViewKind::Table: return true;
    default: return leavesOf(shape.element).size() >= (kind == ViewKind::Scatter ? 2 : 1);
    }
}

ViewKind usualViewOf(const Shape& shape)
{
    constexpr uint64_t longestTable = 32;
    constexpr uint64_t mostBars = 512;
    const Type& element = shape.element;
    if (isPicture(shape))
        return ViewKind::Picture;
    if (shape.count() <= longestTable || leavesOf(element).empty())
        return ViewKind::Table;
    if (startsWithPoint(element))
        return ViewKind::Scatter;
    if (!element.isNumeric())
        return ViewKind::Table;
    return element.kind == Type::Kind::Scalar && !isReal(element.scalar) && shape.count() <= mostBars ? ViewKind::Bars
                                                                                                      : ViewKind::Line;
}

ViewChoice viewChoiceOf(const Value* table, const Shape& shape)
{
    ViewChoice choice{usualViewOf(shape)};
    const Value* as = table ? table->find(key::as) : nullptr;
    const auto* named = as ? std::ranges::find(viewNames, lowered(as->text)) : viewNames.end();
    if (const auto kind = static_cast<ViewKind>(named - viewNames.begin());
        named != viewNames.end() && suits(kind, shape))
        choice.kind = kind;
    choice.vertical = leafNamedIn(table, key::vertical, shape.element);
    if (choice.kind == ViewKind::Scatter) {
        choice.horizontal = leafNamedIn(table, key::horizontal, shape.element).value_or(0);
        choice.vertical = choice.vertical.value_or(1);
    }
    return choice;
}

Value tableOf(const ViewChoice& choice, const Shape& shape)
{
    const std::vector<std::string> names = leafNamesOf(shape.element);
    Value table;
    table.set({key::as}, Value::ofText(std::string(viewNames.at(static_cast<size_t>(choice.kind)))));
    if (choice.kind == ViewKind::Scatter)
        table.set({key::horizontal}, Value::ofText(names.at(choice.horizontal)));
    if (choice.vertical)
        table.set({key::vertical}, Value::ofText(names.at(*choice.vertical)));
    return table;
}

std::optional<Plot> plotOf(const ViewChoice& choice, const PreviewItem& item,
                           const std::optional<PreviewItem>& reference, uint64_t slice)
{
    if (choice.kind == ViewKind::Picture || choice.kind == ViewKind::Table)
        return std::nullopt;
    Plot plot{choice.kind, {}, choice.kind == ViewKind::Histogram ? QObject::tr("value") : QObject::tr("element")};
    if (choice.kind == ViewKind::Scatter)
        plot.horizontalName = toQt(leafNamesOf(item.array.shape.element).at(choice.horizontal));
    addCurves(plot, choice, item, slice, false);
    if (reference)
        addCurves(plot, choice, *reference, slice, true);
    return plot;
}

} // namespace kernlathe::ui

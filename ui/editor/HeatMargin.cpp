#include "ui/editor/HeatMargin.h"

#include "ui/widgets/Text.h"
#include "ui/widgets/Theme.h"

#include <QApplication>
#include <QHelpEvent>
#include <QToolTip>
#include <Qsci/qscilexer.h>
#include <Qsci/qscistyle.h>

#include <cmath>

namespace kernlathe::ui {
namespace {

constexpr int heatLevels = 5;

/// "512", "4.2k", "67M".
QString shortCount(uint64_t count)
{
    auto value = static_cast<double>(count);
    QString prefixes = " kMGTPE";
    while (value >= 999.5) {
        value /= 1000;
        prefixes.remove(0, 1);
    }
    return QLocale().toString(value, 'f', value < 9.95 && count >= 1000 ? 1 : 0) + prefixes.left(1).trimmed();
}

QString marginTextOf(const LineProfile& line)
{
    const uint64_t bytes = line.globalBytes + line.localBytes;
    return QString("%1 %2 %3 ")
        .arg((line.isSampled ? "~" : "") + shortCount(line.executions) + QChar(u'×'), 6)
        .arg(bytes == 0 ? "" : shortCount(bytes) + 'B', 5)
        .arg(line.fit ? toQt(shareText(*line.fit, 1)) : "", 4);
}

QsciStyle heatStyle(int level, bool fitsBadly, const QFont& font)
{
    static const auto numbers = [] {
        std::array<int, size_t{2} * heatLevels> all{};
        std::ranges::generate(all, [] { return QsciStyle().style(); });
        return all;
    }();
    const QPalette colours = QApplication::palette();
    const QColor cold = colours.base().color();
    const QColor hot = colourFor(colours, 0xffb36b, 0x7a4213);
    const auto mixed = [&](int from, int to) { return from + (to - from) * level / (heatLevels - 1); };
    QFont own = font;
    own.setBold(fitsBadly);
    return {numbers.at(2 * level + (fitsBadly ? 1 : 0)), "heat",
            fitsBadly ? colourFor(colours, 0x9b1111, 0xffb3ad) : colours.text().color(),
            QColor(mixed(cold.red(), hot.red()), mixed(cold.green(), hot.green()), mixed(cold.blue(), hot.blue())),
            own};
}

} // namespace

HeatMargin::HeatMargin(SourceEditor& editor, const Session& session)
    : QObject(&editor), m_editor(editor), m_session(session)
{
    editor.setMarginType(margin, QsciScintilla::TextMargin);
    editor.installEventFilter(this);
    editor.viewport()->installEventFilter(this);
    connect(&session, &Session::heatChanged, this, &HeatMargin::show);
    connect(&editor, &QsciScintillaBase::SCN_ZOOM, this, &HeatMargin::show);
    show();
}

void HeatMargin::show()
{
    const std::vector<LineProfile>& lines = m_session.heat();
    const double most =
        lines.empty() ? 1 : static_cast<double>(std::ranges::max(lines, {}, &LineProfile::executions).executions);
    QString widest;
    m_editor.clearMarginText();
    for (const LineProfile& line : lines) {
        if (line.place.file != m_editor.path())
            continue;
        // Each level has a quarter of the executions of the one above.
        const double below = std::log2(most / std::max(static_cast<double>(line.executions), 1.0)) / 2;
        const QString text = marginTextOf(line);
        m_editor.setMarginText(line.place.line - 1, text,
                               heatStyle(std::max(heatLevels - 1 - static_cast<int>(std::lround(below)), 0),
                                         line.fit.value_or(1) <= 0.25, m_editor.lexer()->font(0)));
        widest = text.size() > widest.size() ? text : widest;
    }
    if (widest.isEmpty())
        m_editor.setMarginWidth(margin, 0);
    else
        m_editor.setMarginWidth(margin, QString(widest.size(), '0'));
}

QString HeatMargin::tipOn(int line) const
{
    const std::vector<LineProfile>& lines = m_session.heat();
    const auto found = std::ranges::find(lines, Place{m_editor.path(), line + 1}, &LineProfile::place);
    if (found == lines.end())
        return {};
    const auto text = [](uint64_t count) { return QLocale().toString(qulonglong{count}); };
    QStringList parts{tr("Executions by all work-items: %1").arg(text(found->executions))};
    if (found->globalBytes > 0)
        parts << tr("Bytes of global memory: %1").arg(text(found->globalBytes));
    if (found->localBytes > 0)
        parts << tr("Bytes of local memory: %1").arg(text(found->localBytes));
    if (const std::optional<double> fit = found->fit)
        parts << tr("Fit of neighbouring work-items' accesses, modelled for a GPU: %1").arg(toQt(shareText(*fit, 1)));
    if (found->isSampled)
        parts << tr("The counts are scaled from a sample of the work-groups.");
    return parts.join('\n');
}

bool HeatMargin::eventFilter(QObject* watched, QEvent* event)
{
    if (event->type() == QEvent::PaletteChange && watched == &m_editor && !m_session.heat().empty())
        QMetaObject::invokeMethod(this, &HeatMargin::show, Qt::QueuedConnection);
    if (event->type() != QEvent::ToolTip || watched != m_editor.viewport())
        return false;
    const auto* help = static_cast<QHelpEvent*>(event);
    int left = 0;
    for (int before = 0; before < margin; ++before)
        left += m_editor.marginWidth(before);
    if (help->x() < left || help->x() >= left + m_editor.marginWidth(margin))
        return false;
    const long position =
        m_editor.SendScintilla(QsciScintillaBase::SCI_POSITIONFROMPOINT, 0UL, static_cast<long>(help->y()));
    QToolTip::showText(help->globalPos(), plainTip(tipOn(m_editor.lineAt(position))), m_editor.viewport());
    return true;
}

} // namespace kernlathe::ui

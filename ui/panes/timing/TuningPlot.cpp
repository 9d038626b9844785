#include "ui/panes/timing/TuningPlot.h"

#include "ui/widgets/Text.h"
#include "ui/widgets/Theme.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

#include <cmath>

namespace kernlathe::ui {

TuningPlot::TuningPlot(QWidget* parent) : QWidget(parent)
{
    setAccessibleName(tr("Plot of the choices' times"));
    setMinimumSize(160, 40);
}

void TuningPlot::setTuning(const TuneResult& tuning)
{
    constexpr double shortestMs = 1e-6;
    m_tuning = tuning;
    m_columns.clear();
    for (size_t i = 0; i < tuning.trials.size(); ++i) {
        if (tuning.trials[i].outcome != Trial::Outcome::Refused)
            m_columns.emplace(i, m_columns.size());
    }
    if (const std::vector<size_t> right = ranking(tuning.trials); !right.empty()) {
        m_leastMs = std::max(tuning.trials[right.front()].ms.median, shortestMs);
        m_greatestMs = std::max(tuning.trials[right.back()].ms.median, 1.2 * m_leastMs);
    }
    update();
}

void TuningPlot::setChosen(std::optional<size_t> trial)
{
    m_chosen = trial;
    update();
}

QRectF TuningPlot::field() const
{
    return QRectF(rect()).adjusted(fontMetrics().horizontalAdvance("0.00000 ms") + 6, 20, -6,
                                   -fontMetrics().height() / 2.0 - 2);
}

double TuningPlot::heightOf(double ms) const
{
    const double share =
        std::log(std::max(ms, m_leastMs) / m_leastMs) / std::log(std::max(m_greatestMs / m_leastMs, 1.2));
    return field().bottom() - share * field().height();
}

std::optional<QPointF> TuningPlot::pointOf(size_t trial) const
{
    if (!m_columns.contains(trial))
        return std::nullopt;
    const Trial& shown = m_tuning.trials[trial];
    const double share = (static_cast<double>(m_columns.at(trial)) + 0.5) / static_cast<double>(m_columns.size());
    return QPointF(field().left() + share * field().width(),
                   shown.outcome == Trial::Outcome::Right ? heightOf(shown.ms.median) : 8);
}

std::optional<size_t> TuningPlot::trialAt(QPointF point) const
{
    std::optional<size_t> nearest;
    double least = 12;
    for (const auto& [trial, column] : m_columns) {
        if (const double distance = QLineF(point, pointOf(trial).value_or(QPointF())).length(); distance < least) {
            least = distance;
            nearest = trial;
        }
    }
    return nearest;
}

void TuningPlot::paintScale(QPainter& painter) const
{
    for (const double ms : {m_leastMs, m_greatestMs}) {
        const double y = heightOf(ms);
        painter.setPen(palette().midlight().color());
        painter.drawLine(QLineF(field().left(), y, field().right(), y));
        painter.setPen(palette().placeholderText().color());
        painter.drawText(QRectF(0, y - 10, field().left() - 4, 20), Qt::AlignRight | Qt::AlignVCenter,
                         tr("%L1 ms").arg(ms, 0, 'g', 3));
    }
    if (const Trial& first = m_tuning.trials[0]; first.outcome == Trial::Outcome::Right) {
        const double y = heightOf(first.ms.median);
        painter.setPen(QPen(palette().placeholderText().color(), 1, Qt::DashLine));
        painter.drawLine(QLineF(field().left(), y, field().right(), y));
        painter.drawText(QRectF(0, y - 20, field().right(), 19), Qt::AlignRight | Qt::AlignBottom, tr("as written"));
    }
}

void TuningPlot::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    painter.fillRect(rect(), palette().base());
    if (!ranking(m_tuning.trials).empty())
        paintScale(painter);
    painter.setRenderHint(QPainter::Antialiasing);
    for (const auto& [trial, column] : m_columns) {
        const QPointF at = pointOf(trial).value_or(QPointF());
        const Trial::Outcome outcome = m_tuning.trials[trial].outcome;
        if (outcome == Trial::Outcome::Right) {
            const double radius = trial == m_tuning.winner ? 5 : 3;
            painter.setPen(Qt::NoPen);
            painter.setBrush(trial == m_tuning.winner ? goodColour(palette())
                                                      : colourFor(palette(), 0x3b78c4, 0x6ca9f5));
            painter.drawEllipse(at, radius, radius);
        } else {
            painter.setPen(QPen(outcome == Trial::Outcome::Unfinished ? palette().placeholderText().color()
                                                                      : errorColour(palette()),
                                1.5));
            painter.drawLines({QLineF(-3, -3, 3, 3).translated(at), QLineF(-3, 3, 3, -3).translated(at)});
        }
        if (trial == m_chosen) {
            painter.setPen(palette().text().color());
            painter.setBrush(Qt::NoBrush);
            painter.drawEllipse(at, 7, 7);
        }
    }
}

void TuningPlot::mousePressEvent(QMouseEvent* event)
{
    if (const std::optional<size_t> trial = trialAt(event->position()))
        Q_EMIT clicked(*trial);
}

bool TuningPlot::event(QEvent* event)
{
    if (event->type() != QEvent::ToolTip)
        return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    QString text;
    if (const std::optional<size_t> index = trialAt(help->pos())) {
        const Trial& trial = m_tuning.trials[*index];
        text = toQt(toString(trial.choice)) + '\n' +
               (trial.why.empty() ? tr("%L1 ms").arg(trial.ms.median) : toQt(trial.why));
    }
    QToolTip::showText(help->globalPos(), plainTip(text), this);
    return true;
}

} // namespace kernlathe::ui

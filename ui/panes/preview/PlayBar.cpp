#include "ui/panes/preview/PlayBar.h"

#include "core/base/Limits.h"
#include "ui/widgets/Controls.h"
#include "ui/widgets/Text.h"

#include <QAction>
#include <QInputDialog>
#include <QSpinBox>

namespace kernlathe::ui {

PlayBar::PlayBar(const Workbench& workbench, std::function<std::pair<std::string, QString>()> shownData,
                 QWidget* parent)
    : QWidget(parent), m_session(workbench.session), m_dialogs(workbench.dialogs), m_shownData(std::move(shownData)),
      m_clock(plainLabel(this, "frame")), m_launch(new QSpinBox(this))
{
    Player& player = m_session.player;
    const auto canPlay = [this] { return m_session.isOpen() && m_session.player.canPlay(); };
    QList<QWidget*> parts;
    const auto add = [&](int rank, const char* name, const QString& text, const QString& keys,
                         const Commands::Act& act) {
        QAction* action = workbench.commands.add({Menu::Run, rank}, name, text, keys, act, canPlay);
        action->setToolTip(QString("%1 (%2)").arg(action->iconText(), keys));
        QToolButton* button = toolButton(this, QString(name) + "Button", action->iconText(), {}, name);
        button->setDefaultAction(action);
        parts << button;
        return action;
    };
    add(50, "rewind", tr("Re&wind"), tr("Ctrl+,"), [&player] { player.rewind(); });
    m_play = add(60, "play", tr("&Play or Pause"), tr("Ctrl+P"),
                 [&player] { player.isPlaying() ? player.pause() : player.play(); });
    add(70, "stepFrame", tr("&Next Frame"), tr("Ctrl+."), [&player] { player.step(); });
    workbench.commands.add(
        {Menu::File, 145}, "saveFrames", tr("Save Fra&mes…"), {}, [this] { saveFrames(); },
        [this, canPlay] { return canPlay() && !m_shownData().first.empty(); });
    m_clock->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    m_clock->setMinimumWidth(1);
    m_frames = sideBySide(this, parts << m_clock);

    m_launch->setObjectName("afterLaunch");
    m_launch->setAccessibleName(tr("Launch to show the data after"));
    m_launch->setToolTip(
        tr("Shows all data as it is after that launch. Launches count from 0, through all steps and repeats."));
    m_launch->setPrefix(tr("After launch "));
    m_launch->setKeyboardTracking(false);
    connect(m_launch, &QSpinBox::valueChanged, this, [this](int launch) {
        m_session.player.showAfterLaunch(launch == m_launch->maximum() ? std::nullopt
                                                                       : std::optional<uint64_t>(launch));
    });

    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(m_frames, 1);
    layout->addWidget(m_launch, 0, Qt::AlignRight);
    connect(&player, &Player::changed, this, &PlayBar::refresh);
    refresh();
}

void PlayBar::refresh()
{
    const Player& player = m_session.player;
    const bool hasLaunches = player.launchCount() > 1;
    m_frames->setVisible(player.canPlay());
    m_launch->setVisible(hasLaunches);
    setVisible(player.canPlay() || hasLaunches);
    if (m_play->data() != player.isPlaying()) {
        m_play->setData(player.isPlaying());
        m_play->setIcon(iconNamed(player.isPlaying() ? "pause" : "play"));
    }
    const QString clock =
        tr("Frame %1, %L2 s").arg(player.frame()).arg(static_cast<double>(player.frame()) / player.rate(), 0, 'f', 2);
    m_clock->setText(player.isPlaying() && player.achievedRate() > 0
                         ? tr("%1, %2 fps").arg(clock).arg(qRound(player.achievedRate()))
                         : clock);

    const int last = static_cast<int>(std::clamp<uint64_t>(player.launchCount(), 1, INT_MAX) - 1);
    const int launch = static_cast<int>(std::min<uint64_t>(player.lastLaunch().value_or(last), last));
    // Each of these calls would drop what is being typed.
    if (m_launch->maximum() != last || m_launch->value() != launch) {
        const QSignalBlocker quiet(m_launch);
        m_launch->setMaximum(last);
        m_launch->setValue(launch);
    }
    if (const QString suffix = launch == last ? tr(" (last)") : QString(); suffix != m_launch->suffix())
        m_launch->setSuffix(suffix);
}

void PlayBar::saveFrames()
{
    m_session.player.pause();
    m_session.disk.run([this, shown = m_shownData()] {
        bool isAccepted = false;
        const int count = QInputDialog::getInt(window(), tr("Save Frames"),
                                               tr("How many frames, from frame %1 on:").arg(m_session.player.frame()),
                                               100, 1, limits::savedFrames, 1, &isAccepted);
        const std::string path =
            isAccepted ? m_dialogs.askWhereToSave(tr("Save Frames: Each File Gets Its Frame's Number"), shown.second)
                       : "";
        if (!path.empty())
            m_session.scheduler.start(m_session.player.saveFramesTask(shown.first, path, static_cast<uint64_t>(count)));
    });
}

} // namespace kernlathe::ui

// The preview's commands.

#include "core/base/FileWriter.h"
#include "core/base/Refuse.h"
#include "ui/panes/preview/ImageView.h"
#include "ui/panes/preview/PlotView.h"
#include "ui/panes/preview/PreviewPane.h"
#include "ui/widgets/Text.h"

#include <QAction>
#include <QApplication>
#include <QBuffer>
#include <QInputDialog>

namespace kernlathe::ui {

void PreviewPane::addCommands(Commands& commands)
{
    const auto add = [&](MenuPlace place, const char* name, const QString& text, const QKeySequence& keys,
                         const Commands::Act& act) {
        return commands.add(place, name, text, keys, act, [this] { return m_current.has_value(); });
    };
    add({Menu::File, 140}, "saveOutput", tr("Save &Data…"), tr("Ctrl+E"), [this] { saveCurrent(); });
    commands.add(
        {Menu::File, 142}, "savePlot", tr("Save the Pl&ot…"), {}, [this] { savePlot(); },
        [this] { return showsPlot(); });
    commands.add(
        {Menu::Edit, 120}, "copy", tr("&Copy"), QKeySequence::Copy, [this] { copyHereOrInEditor(); },
        m_session.whenOpen());
    commands.add(
        {Menu::Edit, 250}, "goTo", tr("&Go to Line or Pixel…"), tr("Ctrl+G"), [this] { askWhereToGo(); },
        m_session.whenOpen());

    // Editors and fields take a plain F as text, so there is a second key.
    QAction* fit = add({Menu::View, 10}, "fit", tr("&Fit the Picture or Plot"), {},
                       [this] { showsPlot() ? m_plot->fit() : m_image->fit(); });
    fit->setShortcuts({tr("F"), tr("Ctrl+9")});
    add({Menu::View, 20}, "actualSize", tr("&Actual Size"), tr("Ctrl+0"), [this] { m_image->showActualSize(); });
    add({Menu::View, 30}, "table", tr("Show as a &Table, or Back"), Qt::Key_F7, [this] { toggleTable(); });
    add({Menu::View, 40}, "levels", tr("Fit &Black and White"), tr("Shift+F7"), [this] { fitLevels(); });
    add({Menu::View, 50}, "difference", tr("Next &Difference"), Qt::Key_F8, [this] { findDifference(); });
    add({Menu::View, 60}, "nan", tr("Next &NaN or Infinity"), tr("Shift+F8"), [this] { findNonFinite(); });
    add({Menu::View, 70}, "copyData", tr("&Copy the Preview"), tr("Ctrl+Shift+C"), [this] { copy(); });
}

void PreviewPane::copyHereOrInEditor()
{
    OpenSource* source = m_session.editors().current();
    source && !isAncestorOf(QApplication::focusWidget()) ? source->copySelection() : copy();
}

void PreviewPane::askWhereToGo()
{
    const bool isHere = !m_session.editors().current() || isAncestorOf(QApplication::focusWidget());
    const QString where = QInputDialog::getText(window(), tr("Go To"),
                                                isHere ? tr("A pixel as x, y; or an element's index:")
                                                       : tr("A line; or a pixel as x, y:"));
    if (OpenSource* source = m_session.editors().current(); source && !isHere && where.toInt() > 0)
        source->jumpTo({"", where.toInt()});
    else if (!where.isEmpty() && !goTo(where))
        m_session.setStatus(tr("There is no '%1' to go to.").arg(where));
}

QString PreviewPane::fileNameOfCurrent() const
{
    if (!m_current)
        return {};
    const Shape& shape = m_current->array.shape;
    const Scalar sample = commonScalar(shape.element).value_or(Scalar::Bool);
    const bool suitsPng = shape.extent.size() == 2 && channelsOf(shape.element) != Channels::None &&
                          (sample == Scalar::UChar || sample == Scalar::UShort);
    return toQt(m_current->name) + (suitsPng ? ".png" : ".npy");
}

void PreviewPane::savePlot()
{
    m_session.player.pause();
    m_session.disk.run([this, name = toQt(m_current.value_or(PreviewItem{}).name)] {
        const std::string path =
            m_dialogs.askWhereToSave(tr("Save the Plot"), name + "-plot.png", filterOf(tr("Plots"), {".png", ".svg"}));
        if (path.empty())
            return;
        const bool isSvg = endingOf(path) == ".svg";
        if (!isSvg && endingOf(path) != ".png")
            refuse({}, "a plot is saved as .png or .svg, and '{}' is neither.", path);
        if (!m_plot->hasMarks())
            refuse({}, "the plot is still being drawn. Save it again in a moment.");
        m_dialogs.checkOutputs({path});
        m_session.disk.waitFor(
            [&, bytes = isSvg ? m_plot->asSvg() : QByteArray(), image = m_plot->asImage()]() mutable {
                if (QBuffer buffer(&bytes); !isSvg)
                    image.save(&buffer, "PNG");
                writeFile(path, bytes.toStdString());
            });
        m_session.setStatus(tr("Saved %1").arg(toQt(path)));
    });
}

void PreviewPane::saveCurrent()
{
    m_session.disk.run([this, shown = m_current.value_or(PreviewItem{}), name = fileNameOfCurrent()] {
        const std::string path =
            m_dialogs.askWhereToSave(tr("Save Data"), name, filterOf(tr("Pictures and data"), usualEndings()));
        if (path.empty())
            return;
        m_dialogs.checkOutputs({path}, shown.name);
        m_writer.post([this, output = Output{path, shown.array}](const std::stop_token&) {
            Report report;
            reporting(report, [&] { report.diagnostics = writeOutputs({output}); });
            return [this, report, name = toQt(output.path)] {
                m_session.setStatus(report.finished() ? tr("Saved %1").arg(name) : tr("The data was not saved."));
                if (report.diagnostics.empty())
                    return;
                m_session.problems.show(report.diagnostics);
                Q_EMIT m_session.problems.wanted();
            };
        });
    });
}

} // namespace kernlathe::ui

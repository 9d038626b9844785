#pragma once

#include "core/statistics/Statistics.h"
#include "ui/panes/Pane.h"
#include "ui/panes/preview/PreviewItems.h"
#include "ui/panes/preview/Rendering.h"
#include "ui/panes/preview/ViewChoice.h"

#include <QTimer>
#include <QWidget>

class QComboBox;
class QLabel;
class QLineEdit;
class QSlider;
class QSpinBox;
class QStackedLayout;
class QToolButton;

namespace kernlathe::ui {

class DataStrip;
class ElementTable;
class Histogram;
class ImageView;
class PlotView;

/// Shows any data as a picture, a plot or a table, alone or against a reference.
class PreviewPane : public QWidget {
    Q_OBJECT

public:
    explicit PreviewPane(const Workbench& workbench);

private:
    enum class Comparison : uint8_t { Wipe, SideBySide, Difference };

    // PreviewCommands.cpp
    void addCommands(Commands& commands);
    /// These two act on the editor instead, unless the preview has the focus.
    void copyHereOrInEditor();
    void askWhereToGo();
    void saveCurrent();
    void savePlot();
    QString fileNameOfCurrent() const;

    void subscribe();
    void clear();
    void showInputs(const Arrays& inputs);
    /// The first run brings its last result to the front.
    void showRun(const Report& report);
    /// Shows how far that result is from the one of another device that has run.
    void showDifference(const std::string& name, const std::string& device);

    void findNonFinite();
    void findDifference();
    void fitLevels();
    void toggleTable();
    void copy();
    /// Takes "x, y", "x, y, z" or an element's index, and returns false for anything else.
    bool goTo(const QString& where);

    // PreviewDebugging.cpp
    void addDebugging(Commands& commands);
    void showMenuFor(uint64_t element);

    // PreviewLayout.cpp
    void layOut(const Workbench& workbench);
    /// Brings the controls in line with the data and the view.
    void showControls(const Layer& shown);

    /// Keeps it in the project.
    void setView(const ViewChoice& view);
    void chooseView();
    void refill(const QString& wanted);
    void choose();
    void present();
    void countNumbers();
    void find(const QString& what,
              const std::function<std::optional<uint64_t>(uint64_t, const std::stop_token&)>& search);
    void mark(uint64_t element);
    void describe(std::optional<uint64_t> element);
    Layer layer() const;
    bool showsDifference() const;
    bool shows(ViewKind kind) const { return m_current && m_view.kind == kind; }
    bool showsPlot() const { return m_current && !shows(ViewKind::Picture) && !shows(ViewKind::Table); }

    Session& m_session;
    FileDialogs& m_dialogs;
    PreviewItems m_items;
    std::optional<PreviewItem> m_current;
    std::optional<PreviewItem> m_reference;
    std::optional<Statistics> m_statistics;
    std::optional<uint64_t> m_marked;
    bool m_hasRun = false;
    bool m_isStale = false; ///< The results belong to an earlier state of the project.
    ViewChoice m_view;
    bool m_fitsLevels = false;
    uint64_t m_showing = 0; ///< Changes with what is shown, so that an answer about earlier data is ignored.
    QString m_subject;      ///< What the statistics are of. They may be those of an earlier run of it.
    bool m_isCounting = false;

    QComboBox* m_data;
    QComboBox* m_kind;
    QComboBox* m_against;
    QComboBox* m_comparison;
    QComboBox* m_horizontal;
    QComboBox* m_channel;
    QSpinBox* m_slice;
    QSlider* m_sliceSlider;
    QLineEdit* m_black;
    QLineEdit* m_white;
    QToolButton* m_asTable;
    QToolButton* m_autoLevels;
    QToolButton* m_nextNonFinite;
    QToolButton* m_nextDifference;
    QLabel* m_hint;
    QLabel* m_caption;
    ImageView* m_image;
    ElementTable* m_table;
    PlotView* m_plot;
    DataStrip* m_strip;
    Histogram* m_histogram;
    QStackedLayout* m_stack;
    QWidget* m_levels = nullptr;
    QWidget* m_slices = nullptr;
    QTimer m_countSoon;
    Background m_background{*this};
    Background m_writer{*this}; ///< Large data takes seconds to write, which must not hold up saving the sources.
};

} // namespace kernlathe::ui

#pragma once

#include "core/statistics/Statistics.h"
#include "ui/panes/Pane.h"
#include "ui/panes/preview/PreviewItems.h"
#include "ui/panes/preview/Rendering.h"

#include <QTimer>
#include <QWidget>

class QComboBox;
class QLabel;
class QLineEdit;
class QSpinBox;
class QStackedLayout;
class QToolButton;

namespace kernlathe::ui {

class ElementTable;
class Histogram;
class ImageView;

/// Shows any data as an image or a table, alone or against a reference.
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

    void layOut();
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
    bool showsTable() const;

    Session& m_session;
    FileDialogs& m_dialogs;
    PreviewItems m_items;
    std::optional<PreviewItem> m_current;
    std::optional<PreviewItem> m_reference;
    std::optional<Statistics> m_statistics;
    std::optional<uint64_t> m_marked;
    bool m_hasRun = false;
    bool m_isStale = false; ///< The results belong to an earlier state of the project.
    bool m_wantsTable = false;
    bool m_fitsLevels = false;
    uint64_t m_showing = 0; ///< Changes with what is shown, so that an answer about earlier data is ignored.

    QComboBox* m_data;
    QComboBox* m_against;
    QComboBox* m_comparison;
    QComboBox* m_channel;
    QSpinBox* m_slice;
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
    Histogram* m_histogram;
    QStackedLayout* m_stack;
    QWidget* m_levels = nullptr;
    QTimer m_countSoon;
    Background m_background{*this};
    Background m_writer{*this}; ///< Large data takes seconds to write, which must not hold up saving the sources.
};

} // namespace kernlathe::ui

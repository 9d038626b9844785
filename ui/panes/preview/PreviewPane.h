#pragma once

#include "core/statistics/Statistics.h"
#include "ui/panes/preview/PreviewItems.h"
#include "ui/panes/preview/Rendering.h"
#include "ui/session/Background.h"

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
    explicit PreviewPane(QWidget* parent = nullptr);

    void clear();
    void showInputs(const std::map<std::string, Array>& inputs);

    /// The first run brings its last result to the front. `order` is as for Exhibits::addRun.
    void showRun(const Report& report, const std::vector<std::string>& order);

    /// Shows how far that result is from the one of another device that has run.
    void showDifference(const std::string& name, const std::string& device);
    /// Marks the results as those of an earlier state of the project.
    void setStale(bool isStale);

    const std::optional<Exhibit>& current() const { return m_current; }
    ImageView& imageView() const { return *m_image; }

    void findNonFinite();
    void findDifference();
    void fitLevels();
    void toggleTable();
    void copy();

    /// Takes "x, y", "x, y, z" or an element's index, and returns false for anything else.
    bool goTo(const QString& where);

Q_SIGNALS:
    void currentChanged();

private:
    enum class Comparison : uint8_t { Wipe, SideBySide, Difference };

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

    Exhibits m_exhibits;
    std::optional<Exhibit> m_current;
    std::optional<Exhibit> m_reference;
    std::optional<Statistics> m_statistics;
    std::optional<uint64_t> m_marked;
    bool m_hasRun = false;
    bool m_isStale = false;
    bool m_wantsTable = false;
    bool m_fitsLevels = false;
    uint64_t m_showing = 0; ///< Changes with what is shown, so that late answers can be told.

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
};

} // namespace kernlathe::ui

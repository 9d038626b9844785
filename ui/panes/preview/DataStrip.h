#pragma once

#include "ui/panes/preview/PreviewItems.h"
#include "ui/session/Background.h"

#include <QListWidget>
#include <QTimer>

namespace kernlathe::ui {

/// A row of all data, each with a thumbnail, its range, and a badge if it has NaNs or infinities.
class DataStrip : public QListWidget {
    Q_OBJECT

public:
    explicit DataStrip(QWidget* parent);

    void setItems(std::vector<PreviewItem> items);

private:
    void summarise();

    std::vector<PreviewItem> m_items;
    QTimer m_pause; ///< After each summary, so that a project that plays does not keep a core busy with them.
    bool m_isOutOfDate = false;
    bool m_isWorking = false;
    /// By row: the contents that its thumbnail shows.
    std::vector<uint64_t> m_revisions;
    Background m_background{*this};
};

} // namespace kernlathe::ui

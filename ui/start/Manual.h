#pragma once

#include "ui/session/Disk.h"

#include <QSplitter>

class QListWidget;
class QTextBrowser;

namespace kernlathe::ui {

/// The pages of docs/, in a window of their own.
class Manual : public QSplitter {
    Q_OBJECT

public:
    /// It fills once the pages have been read.
    Manual(Disk& disk, QWidget* parent);

private:
    /// The fragment names a heading.
    void follow(const QUrl& link);

    QListWidget* m_pages;
    QTextBrowser* m_text;
};

/// Opens the window's one manual, at first on the tutorial.
void showManual(QWidget& window, Disk& disk);

} // namespace kernlathe::ui

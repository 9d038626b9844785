#pragma once

#include "ui/preview/Picture.h"

#include <QWidget>

class QComboBox;
class QLabel;
class QStackedLayout;
class QTableView;

namespace kernlathe::ui {

class ElementTable;
class ImageView;

/// Shows one of several pieces of data: as an image where it is one, and otherwise as a table.
class DataView : public QWidget {
    Q_OBJECT

public:
    /// `hint` is shown while there is no data.
    DataView(const QString& title, const QString& hint, QWidget* parent = nullptr);

    void setPictures(Pictures pictures);
    /// Marks what is shown as that of an earlier run.
    void setStale(bool isStale);

    PicturePtr current() const;
    ImageView& imageView() const { return *m_image; }

private:
    void showCurrent();
    void describe(QPoint pixel);

    Pictures m_pictures;
    bool m_isStale = false;
    QComboBox* m_choice;
    QLabel* m_caption;
    QLabel* m_hint;
    ImageView* m_image;
    QTableView* m_table;
    ElementTable* m_elements;
    QStackedLayout* m_stack;
};

} // namespace kernlathe::ui

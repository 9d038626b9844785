#pragma once

#include "core/model/Report.h"

#include <QPlainTextEdit>

namespace spdlog::sinks {
class sink;
}

namespace kernlathe::ui {

/// Plain text in a fixed font, to read and copy.
class TextPane : public QPlainTextEdit {
    Q_OBJECT

public:
    explicit TextPane(const QString& placeholder, QWidget* parent = nullptr);

    /// Of a long text it shows the start, since laying out all of it would hold up the window.
    void showText(std::string_view text);
};

/// The driver's own log and the exact options. A click on an error leads to the user's line.
class BuildLogPane : public TextPane {
    Q_OBJECT

public:
    explicit BuildLogPane(QWidget* parent = nullptr);

    void showReport(const Report& report);
    void showNothing();

Q_SIGNALS:
    void placeChosen(const kernlathe::Place& place);

protected:
    void mouseReleaseEvent(QMouseEvent* event) override;

private:
    std::map<int, Place> m_places; ///< By block.
};

/// The application's log, from whichever thread writes it.
class LogPane : public TextPane {
    Q_OBJECT

public:
    explicit LogPane(QWidget* parent = nullptr);
    ~LogPane() override;

private:
    std::shared_ptr<spdlog::sinks::sink> m_sink;
};

} // namespace kernlathe::ui

#pragma once

#include <QWidget>

class QListWidget;

namespace kernlathe::ui {

class Banner;

/// What is shown while no project is open: templates, recent files and the gallery of examples.
class StartPage : public QWidget {
    Q_OBJECT

public:
    struct Template {
        QString name; ///< Of its files in resources/templates.
        QString title;
    };

    explicit StartPage(QWidget* parent = nullptr);

    static QList<Template> templates();
    static QStringList recentFiles();
    void addRecentFile(const QString& path);

    /// Empty text hides it.
    void setAdvice(const QString& text);

Q_SIGNALS:
    void templateChosen(const QString& name);
    void openWanted();
    void fileChosen(const QString& path);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void fillGallery();

    Banner* m_advice;
    QListWidget* m_recent;
    QListWidget* m_gallery;
};

} // namespace kernlathe::ui

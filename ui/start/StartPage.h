#pragma once

#include "ui/files/Opener.h"
#include "ui/widgets/Banner.h"

class QListWidget;

namespace kernlathe::ui {

/// What is shown while no project is open: templates, recent files and the gallery of examples.
class StartPage : public QWidget {
    Q_OBJECT

public:
    StartPage(Session& session, Opener& opener, QWidget* parent = nullptr);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void fillGallery();

    Session& m_session;
    Banner* m_advice;
    QWidget* m_recentHeading = nullptr;
    QListWidget* m_recent;
    QListWidget* m_gallery;
};

} // namespace kernlathe::ui

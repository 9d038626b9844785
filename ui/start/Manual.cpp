#include "ui/start/Manual.h"

#include "core/platform/System.h"
#include "ui/widgets/Text.h"

#include <QAbstractTextDocumentLayout>
#include <QDir>
#include <QListWidget>
#include <QRegularExpression>
#include <QScrollBar>
#include <QShortcut>
#include <QTextBlock>
#include <QTextBrowser>
#include <QTextTable>

namespace kernlathe::ui {
namespace {

/// Qt's Markdown leaves no room in tables, or above headings.
void giveRoom(QTextDocument& document)
{
    for (QTextFrame* frame : document.rootFrame()->childFrames()) {
        if (auto* table = qobject_cast<QTextTable*>(frame)) {
            QTextTableFormat format = table->format();
            format.setCellPadding(4);
            format.setBorderCollapse(true);
            format.setBottomMargin(10);
            table->setFormat(format);
        }
    }
    for (QTextBlock block = document.begin().next(); block.isValid(); block = block.next()) {
        QTextBlockFormat format = block.blockFormat();
        format.setTopMargin(18);
        if (format.headingLevel() > 0)
            QTextCursor(block).setBlockFormat(format);
    }
}

} // namespace

Manual::Manual(QWidget* parent) : QSplitter(parent), m_pages(new QListWidget(this)), m_text(new QTextBrowser(this))
{
    setWindowFlag(Qt::Window);
    setWindowTitle(tr("Kernlathe's Manual"));
    resize(1100, 680);
    setSizes({220, 880});
    setStretchFactor(1, 1);
    m_pages->setAccessibleName(tr("Pages"));
    m_text->setOpenLinks(false);
    m_text->document()->setDocumentMargin(16);
    new QShortcut(QKeySequence::Cancel, this, this, &QWidget::close);

    QFile readme(toQt(installedPath("share/kernlathe/README.md")));
    readme.open(QIODevice::ReadOnly);
    const QString contents = readme.readAll();
    for (const auto& row : QRegularExpression(R"(\n\| \[(.+?)\]\((docs/.+?)\) )").globalMatch(contents)) {
        auto* item = new QListWidgetItem(row.captured(1), m_pages);
        item->setData(Qt::UserRole, QUrl::fromLocalFile(QFileInfo(readme).dir().filePath(row.captured(2))));
    }
    connect(m_pages, &QListWidget::currentItemChanged, this, [this](const QListWidgetItem* item) {
        if (!item)
            return;
        m_text->setSource(item->data(Qt::UserRole).toUrl());
        giveRoom(*m_text->document());
    });
    connect(m_text, &QTextBrowser::anchorClicked, this, &Manual::follow);
    m_pages->setCurrentRow(0);
}

void Manual::follow(const QUrl& link)
{
    const QUrl page = m_text->source().resolved(link).adjusted(QUrl::RemoveFragment);
    for (int row = 0; row < m_pages->count(); ++row) {
        if (m_pages->item(row)->data(Qt::UserRole).toUrl() == page)
            m_pages->setCurrentRow(row);
    }
    const QTextDocument& document = *m_text->document();
    for (QTextBlock block = document.begin(); block.isValid(); block = block.next()) {
        if (block.blockFormat().headingLevel() > 0 && block.text().toLower().replace(' ', '-') == link.fragment())
            m_text->verticalScrollBar()->setValue(
                static_cast<int>(document.documentLayout()->blockBoundingRect(block).top()));
    }
}

} // namespace kernlathe::ui

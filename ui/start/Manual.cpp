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

/// The pages that the README's table lists, with all files of docs/.
struct ManualFiles {
    QList<std::pair<QString, QUrl>> pages;
    QMap<QString, QByteArray> byName;
};

QByteArray bytesIn(const QString& path)
{
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

ManualFiles readManual()
{
    ManualFiles files;
    const QDir folder(toQt(installedPath("share/kernlathe")));
    const QString readme = bytesIn(folder.filePath("README.md"));
    for (const auto& row : QRegularExpression(R"(\n\| \[(.+?)\]\((docs/.+?)\) )").globalMatch(readme))
        files.pages.emplace_back(row.captured(1), QUrl::fromLocalFile(folder.filePath(row.captured(2))));
    for (const QFileInfo& file : QDir(folder.filePath("docs")).entryInfoList(QDir::Files))
        files.byName[file.fileName()] = bytesIn(file.filePath());
    return files;
}

/// QTextBrowser itself would read its pages and pictures on the GUI thread.
class PageBrowser final : public QTextBrowser {
public:
    using QTextBrowser::QTextBrowser;

    QVariant loadResource(int /*type*/, const QUrl& name) override { return files.value(name.fileName()); }

    QMap<QString, QByteArray> files;
};

} // namespace

Manual::Manual(Disk& disk, QWidget* parent)
    : QSplitter(parent), m_pages(new QListWidget(this)), m_text(new PageBrowser(this))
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

    connect(m_pages, &QListWidget::currentItemChanged, this, [this](const QListWidgetItem* item) {
        if (!item)
            return;
        m_text->setSource(item->data(Qt::UserRole).toUrl());
        giveRoom(*m_text->document());
    });
    connect(m_text, &QTextBrowser::anchorClicked, this, &Manual::follow);
    disk.post([this](const std::stop_token&) {
        return [this, files = readManual()] {
            dynamic_cast<PageBrowser&>(*m_text).files = files.byName;
            for (const auto& [title, url] : files.pages)
                (new QListWidgetItem(title, m_pages))->setData(Qt::UserRole, url);
            m_pages->setCurrentRow(0);
        };
    });
}

void showManual(QWidget& window, Disk& disk)
{
    auto* manual = window.findChild<Manual*>();
    if (!manual)
        manual = new Manual(disk, &window);
    manual->show();
    manual->raise();
    manual->activateWindow();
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

#pragma once

#include "ui/document/Document.h"

#include <QTreeWidget>

namespace kernlathe::ui {

/// A tree of fields, each bound to a path in the document. Its last column holds the editors.
class ValueForm : public QTreeWidget {
    Q_OBJECT

protected:
    ValueForm(Document& document, const QStringList& headers, QWidget* parent);

    Document& document() const { return m_document; }

    /// Returns true, with the form empty, if `outline` differs from the last one. Otherwise the fields stay, so that
    /// typing is not disturbed.
    bool startOver(const std::string& outline);
    /// Shows the document's values in all fields but the one that is being typed in.
    void reload();

    QTreeWidgetItem* addRow(QTreeWidgetItem* parent, const QStringList& texts);
    /// Emptying it removes the key or, with `keepsKey`, sets it to the placeholder.
    QWidget* textField(const Path& path, const QString& placeholder, bool keepsKey = false);
    /// With `firstIsDefault`, choosing the first removes the key.
    QWidget* choiceField(const Path& path, const std::vector<std::string>& choices, bool firstIsDefault,
                         const QString& placeholder = tr("needed"));
    void setField(QTreeWidgetItem* row, QWidget* field);

private:
    Document& m_document;
    std::string m_outline;
    std::vector<std::function<void()>> m_reloaders;
};

} // namespace kernlathe::ui

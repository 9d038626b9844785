#pragma once

#include "ui/panes/Pane.h"

#include <QTreeWidget>

class QLineEdit;

namespace kernlathe::ui {

/// A tree of fields, each bound to the document. Its last column holds the editors.
class ValueForm : public QTreeWidget {
    Q_OBJECT

public:
    using Edit = Document::Edit;
    using Getter = std::function<QString()>;
    using Setter = std::function<void(const QString&)>;

    struct Command {
        QString name;
        QString title;
        std::function<void()> act;
    };

protected:
    /// How a field's text is kept in the project.
    enum class Reading : uint8_t {
        Typed, ///< Numbers, expressions, lists and tables.
        Text,
        Names ///< A list of texts, with commas between them.
    };

    /// The form comes to the front when the user wants to see a key under one of `tables`. "" stands for all that no
    /// key can be found for.
    ValueForm(const Workbench& workbench, const QString& title, const QStringList& headers, const Path& tables);

    Session& session() const { return m_session; }
    FileDialogs& dialogs() const { return m_dialogs; }

    Document& document() const { return m_document; }
    const Value& root() const { return m_document.project().root; }

    /// Whether nothing in the project names that data or parameter.
    bool isUnused(const std::string& name) const { return m_unused.contains(name); }

    /// Calls `build` on the empty form if `outline` differs from the last one. Otherwise the fields stay, so that
    /// typing is not disturbed. Then all fields but the one that is being typed in show the document's values.
    void present(const std::string& outline, const std::function<void()>& build);
    void onReload(std::function<void()> reload) { m_reloaders.push_back(std::move(reload)); }

    /// `isOpen` counts only the first time. A row with the same title and parents later comes back as the user left it.
    QTreeWidgetItem* addRow(QTreeWidgetItem* parent, const QStringList& texts, QWidget* field = nullptr,
                            bool isOpen = true);

    /// With `whenDone`, `set` is called after Enter or on leaving the field, and not for each key.
    QLineEdit* boundField(const QString& name, const QString& placeholder, const Getter& get, const Setter& set,
                          bool whenDone = false);

    /// Emptying it removes the key.
    QLineEdit* textField(const Path& path, const QString& placeholder, Reading reading = Reading::Typed);

    /// A value that is none of the choices is shown in gray.
    QWidget* boundChoice(const QString& name, const QStringList& choices, const Getter& get, const Setter& set);

    /// With `firstIsDefault`, choosing the first removes the key.
    QWidget* choiceField(const Path& path, const std::vector<std::string>& choices, bool firstIsDefault,
                         const QString& placeholder = tr("needed"));

    /// Renames data or a parameter.
    QLineEdit* nameField(const Path& path);

    QWidget* button(const Command& command, const QString& icon = {});
    QWidget* menuButton(const QString& name, const QString& title, const std::vector<Command>& commands,
                        const QString& icon = "more");

    /// Gives a function that makes this change to the project's structure.
    std::function<void()> rebuilding(const Edit& edit);
    /// Makes such a change soon, if it may read files. `edit` runs on the disk's thread.
    void rebuildUsingFiles(const Edit& edit);

    /// Turns the field red while it holds a plain number that the scalar cannot.
    void checkRange(QLineEdit* field, Scalar scalar);

    QString textAt(const Path& path) const;
    static QString textOf(const Value* value);
    static std::optional<Value> valueOf(const QString& text, Reading reading = Reading::Typed);
    static QString nameOf(const Path& path);

    void resizeEvent(QResizeEvent* event) override;

private:
    /// Goes to the field for that path, or for the nearest that holds it.
    void focusOn(Path path);
    /// Shows an Error in the status line.
    void attempt(const std::function<void()>& act);
    void fitColumns();

    Session& m_session;
    FileDialogs& m_dialogs;
    Document& m_document;
    std::optional<std::string> m_outline;
    std::vector<std::function<void()>> m_reloaders;
    std::map<QString, bool> m_opened;
    std::map<std::string, Number> m_values; ///< See Outline.
    std::set<std::string> m_unused;
    bool m_mayOverwrite = false;
};

} // namespace kernlathe::ui

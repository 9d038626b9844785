#include "ui/forms/ValueForm.h"

#include "core/base/Text.h"
#include "core/project/edit/Editing.h"
#include "core/toml/Toml.h"
#include "ui/forms/FormField.h"
#include "ui/widgets/Controls.h"
#include "ui/widgets/Text.h"
#include "ui/widgets/Theme.h"

#include <QApplication>
#include <QHeaderView>
#include <QMenu>
#include <QScrollBar>

namespace kernlathe::ui {
namespace {

/// The value with each expression worked out; empty if it has none, or one that is not known.
QString workedOut(const Value& value, const std::map<std::string, Number>& values)
{
    QStringList numbers;
    bool hasExpression = false;
    for (const Value& item : value.asList()) {
        const auto known = values.find(item.text);
        if (item.isText() ? known == values.end() : item.kind != Value::Kind::Number)
            return {};
        const Number number = item.isText() ? known->second : item.number;
        numbers << (number.kind == Number::Kind::Real ? QString::number(number.asReal(), 'g', 5)
                                                      : toQt(toString(number)));
        hasExpression = hasExpression || item.isText();
    }
    return hasExpression ? numbers.join(", ") : QString();
}

QString keyOfRow(const QTreeWidgetItem* row)
{
    return row ? keyOfRow(row->parent()) + '\n' + row->text(0) : QString();
}

} // namespace

ValueForm::ValueForm(const Workbench& workbench, const QString& title, const QStringList& headers, const Path& tables)
    : m_session(workbench.session), m_dialogs(workbench.dialogs), m_document(m_session.document)
{
    setAccessibleName(title);
    setHeaderLabels(headers);
    setHeaderHidden(true);
    setSelectionMode(NoSelection);
    setIndentation(12);
    viewport()->setBackgroundRole(QPalette::Window);
    setVerticalScrollMode(ScrollPerPixel);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    header()->setMinimumSectionSize(20);
    for (const auto signal : {&QTreeWidget::itemExpanded, &QTreeWidget::itemCollapsed})
        connect(this, signal, this, [this](QTreeWidgetItem* row) { m_opened[keyOfRow(row)] = row->isExpanded(); });
    connect(&m_session.scheduler, &Scheduler::outlined, this, [this](const Outline& outline) {
        m_values = outline.values;
        m_unused = outline.unused;
    });
    connect(&m_document, &Document::replaced, this, [this] { m_mayOverwrite = true; });
    connect(&m_session, &Session::keyWanted, this, [this, tables](const Path& path) {
        if (std::ranges::count(tables, path.empty() ? "" : path[0]) == 0)
            return;
        bringForward(*this);
        focusOn(path);
    });
}

void ValueForm::present(const std::string& outline, const std::function<void()>& build)
{
    if (std::exchange(m_outline, outline) != outline) {
        const QWidget* focused = QApplication::focusWidget();
        const QString focus = focused && isAncestorOf(focused) ? focused->objectName() : QString();
        const int scrolled = verticalScrollBar()->value();
        m_reloaders.clear();
        // Fields are deleted later, since one of them may be what led here.
        for (QObject* part : viewport()->findChildren<QObject*>()) {
            part->setObjectName({});
            part->disconnect(this);
        }
        clear();
        build();
        fitColumns();
        doItemsLayout();
        verticalScrollBar()->setValue(scrolled);
        if (auto* field = focus.isEmpty() ? nullptr : findChild<QWidget*>(focus))
            field->setFocus();
    }
    for (const std::function<void()>& reload : m_reloaders)
        reload();
    m_mayOverwrite = false;
}

void ValueForm::focusOn(Path path)
{
    for (; !path.empty(); path.pop_back()) {
        for (QWidget* field : viewport()->findChildren<QWidget*>()) {
            if (field->objectName().startsWith(nameOf(path)) && field->isVisible()) {
                field->setFocus();
                return;
            }
        }
    }
}

void ValueForm::fitColumns()
{
    for (int column = 0; column + 1 < columnCount(); ++column)
        setColumnWidth(column, std::min(sizeHintForColumn(column) + 4,
                                        viewport()->width() * (columnCount() == 2 ? 38 : 27) / 100));
}

void ValueForm::resizeEvent(QResizeEvent* event)
{
    QTreeWidget::resizeEvent(event);
    fitColumns();
}

QTreeWidgetItem* ValueForm::addRow(QTreeWidgetItem* parent, const QStringList& texts, QWidget* field, bool isOpen)
{
    auto* row = parent ? new QTreeWidgetItem(parent, texts) : new QTreeWidgetItem(this, texts);
    row->setExpanded(m_opened.try_emplace(keyOfRow(row), isOpen).first->second);
    row->setSizeHint(columnCount() - 1, {0, fontMetrics().height() + 8});
    for (int column = 0; column < texts.size(); ++column)
        row->setToolTip(column, plainTip(texts[column]));
    if (!parent) {
        QFont bold = font();
        bold.setBold(true);
        row->setFont(0, bold);
    }
    if (field)
        setItemWidget(row, columnCount() - 1, field);
    return row;
}

void ValueForm::attempt(const std::function<void()>& act)
{
    try {
        act();
    } catch (const Error& error) {
        m_session.setStatus(toQt(error.what()));
    }
}

QLineEdit* ValueForm::boundField(const QString& name, const QString& placeholder, const Getter& get, const Setter& set,
                                 bool whenDone)
{
    auto* field = new FormField(this);
    field->setObjectName(name);
    field->setAccessibleName(name);
    field->setMaxLength(INT_MAX);
    field->setPlaceholderText(placeholder);
    connect(field, &QLineEdit::textEdited, this, [this, set, whenDone](const QString& text) {
        if (!whenDone)
            attempt([&] { set(text); });
    });
    connect(field, &QLineEdit::editingFinished, this, [this, field, get, set, whenDone] {
        if (whenDone && field->isModified()) {
            field->setModified(false);
            attempt([&] { set(field->text()); });
            field->setText(get());
        }
        field->setModified(false);
        m_document.endMerging();
    });
    onReload([this, field, get, whenDone] {
        const QString text = get();
        if ((m_mayOverwrite || !field->isModified()) && text != field->text()) {
            field->setText(text);
            field->setCursorPosition(0);
        }
        const std::optional<Value> typed = valueOf(field->text());
        // A name that is being changed is no expression.
        field->setValue(typed && !whenDone ? workedOut(*typed, m_values) : QString());
    });
    return field;
}

QLineEdit* ValueForm::textField(const Path& path, const QString& placeholder, Reading reading)
{
    return boundField(
        nameOf(path), placeholder, [this, path] { return textAt(path); },
        [this, path, reading](const QString& text) { m_document.set(path, valueOf(text, reading)); });
}

QWidget* ValueForm::boundChoice(const QString& name, const QStringList& choices, const Getter& get, const Setter& set)
{
    QComboBox* field = comboBox(this, name, name);
    field->setToolTip({});
    field->addItems(choices);
    connect(field, &QComboBox::textActivated, this, [this, set](const QString& choice) {
        attempt([&] { set(choice); });
        m_document.endMerging();
    });
    onReload([field, get] {
        field->setPlaceholderText(get());
        field->setCurrentIndex(field->findText(get()));
    });
    return field;
}

QWidget* ValueForm::choiceField(const Path& path, const std::vector<std::string>& choices, bool firstIsDefault,
                                const QString& placeholder)
{
    QStringList titles;
    std::ranges::transform(choices, std::back_inserter(titles), toQt);
    const QString absent = firstIsDefault ? titles.value(0) : placeholder;
    return boundChoice(
        nameOf(path), titles, [this, path, absent] { return root().find(path) ? textAt(path) : absent; },
        [this, path, absent](const QString& choice) {
            const bool isTruth = choice == "true" || choice == "false";
            m_document.set(path,
                           choice == absent ? std::nullopt : valueOf(choice, isTruth ? Reading::Typed : Reading::Text));
        });
}

QLineEdit* ValueForm::nameField(const Path& path)
{
    const std::string& name = path.back();
    return boundField(
        nameOf(extended(path, "name")), {}, [name] { return toQt(name); },
        [this, name](const QString& text) {
            m_document.rebuild([&](Project& project) {
                rename(project, name, text.trimmed().toStdString(), m_session.scheduler.program().get());
            });
        },
        true);
}

QWidget* ValueForm::button(const Command& command, const QString& icon)
{
    return toolButton(this, command.name, command.title, [this, act = command.act] { attempt(act); }, icon);
}

QWidget* ValueForm::menuButton(const QString& name, const QString& title, const std::vector<Command>& commands,
                               const QString& icon)
{
    QToolButton* opener = toolButton(this, name, title, {}, icon);
    auto* menu = new QMenu(opener);
    for (const Command& command : commands) {
        QAction* action = menu->addAction(plainCaption(command.title));
        action->setObjectName(name + "." + command.name);
        // Once the menu has closed, since the change may take its button away.
        connect(
            action, &QAction::triggered, &m_document, [this, act = command.act] { attempt(act); },
            Qt::QueuedConnection);
    }
    opener->setMenu(menu);
    opener->setPopupMode(QToolButton::InstantPopup);
    return opener;
}

std::function<void()> ValueForm::rebuilding(const Edit& edit)
{
    return [this, edit] { m_document.rebuild(edit); };
}

void ValueForm::rebuildUsingFiles(const Edit& edit)
{
    m_session.disk.run([this, edit] { attempt([&] { m_document.rebuild(m_document.prepared(edit)); }); });
}

void ValueForm::checkRange(QLineEdit* field, Scalar scalar)
{
    connect(field, &QLineEdit::textChanged, this, [this, field, scalar](const QString& text) {
        const std::string typed = text.toStdString();
        QString misfit;
        for (const std::string_view item : split(typed, ",")) {
            std::array<std::byte, sizeof(double)> ignored{};
            if (const std::optional<Number> number = parseNumber(trimmed(item));
                number && !store(*number, scalar, ignored.data()))
                misfit = toQt(doesNotFit(*number, scalar));
        }
        QPalette colours;
        if (!misfit.isEmpty()) {
            colours.setColor(QPalette::Text, errorColour(palette()));
            m_session.setStatus(misfit);
        }
        field->setPalette(colours);
        field->setToolTip(plainTip(misfit));
    });
}

QString ValueForm::textAt(const Path& path) const
{
    return textOf(root().find(path));
}

QString ValueForm::textOf(const Value* value)
{
    if (!value)
        return {};
    // As Value::typed reads it back.
    const auto isPlain = [](const Value& item) { return !item.isArray() && !item.isTable(); };
    if (!value->isArray() || !std::ranges::all_of(value->items, isPlain))
        return toQt(value->isText() ? value->text : formatValue(*value));
    QStringList items;
    for (const Value& item : value->items)
        items << textOf(&item);
    return items.join(", ");
}

std::optional<Value> ValueForm::valueOf(const QString& text, Reading reading)
{
    if (text.trimmed().isEmpty())
        return std::nullopt;
    if (reading == Reading::Names) {
        std::vector<Value> names;
        for (const QString& name : text.split(',', Qt::SkipEmptyParts))
            names.push_back(Value::ofText(name.trimmed().toStdString()));
        return Value::ofArray(names);
    }
    try {
        return reading == Reading::Text ? Value::ofText(text.toStdString()) : Value::typed(text.toStdString());
    } catch (const Error&) {
        // Half typed. It is kept as it stands, and a run says what is wrong with it.
        return Value::ofText(text.toStdString());
    }
}

QString ValueForm::nameOf(const Path& path)
{
    return toQt(joined(path, "."));
}

} // namespace kernlathe::ui

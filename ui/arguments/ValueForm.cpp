#include "ui/arguments/ValueForm.h"

#include "core/model/Text.h"
#include "core/toml/Toml.h"
#include "ui/Text.h"

#include <QComboBox>
#include <QHeaderView>
#include <QLineEdit>
#include <QWheelEvent>

#include <utility>

namespace kernlathe::ui {
namespace {

/// As Value::typed reads it back.
QString shownText(const Value* value)
{
    if (!value)
        return {};
    const auto isPlain = [](const Value& item) { return !item.isArray() && !item.isTable(); };
    if (!value->isArray() || value->items.empty() || !std::ranges::all_of(value->items, isPlain))
        return toQt(value->isText() ? value->text : formatValue(*value));
    QStringList items;
    for (const Value& item : value->items)
        items << shownText(&item);
    return items.join(", ");
}

std::optional<Value> valueTyped(const QString& text)
{
    if (text.trimmed().isEmpty())
        return std::nullopt;
    try {
        return Value::typed(text.toStdString());
    } catch (const Error&) {
        // Half typed. It is kept as it stands, and a run says what is wrong with it.
        return Value::ofText(text.toStdString());
    }
}

/// The wheel scrolls the form, and does not change whatever value happens to pass under it.
class Choice final : public QComboBox {
public:
    using QComboBox::QComboBox;

protected:
    void wheelEvent(QWheelEvent* event) override { event->ignore(); }
};

void name(QWidget& field, const Path& path)
{
    field.setObjectName(toQt(joined(path, ".")));
    field.setAccessibleName(field.objectName());
}

} // namespace

ValueForm::ValueForm(Document& document, const QStringList& headers, QWidget* parent)
    : QTreeWidget(parent), m_document(document)
{
    setHeaderLabels(headers);
    setSelectionMode(NoSelection);
    setFocusPolicy(Qt::NoFocus);
    setIndentation(14);
    header()->setSectionResizeMode(QHeaderView::ResizeToContents);
}

bool ValueForm::startOver(const std::string& outline)
{
    if (std::exchange(m_outline, outline) == outline)
        return false;
    m_reloaders.clear();
    // Fields are deleted later, since one of them may be what led here.
    for (QWidget* field : viewport()->findChildren<QWidget*>())
        field->setObjectName({});
    clear();
    return true;
}

void ValueForm::reload()
{
    for (const std::function<void()>& reloadField : m_reloaders)
        reloadField();
}

QTreeWidgetItem* ValueForm::addRow(QTreeWidgetItem* parent, const QStringList& texts)
{
    auto* row = parent ? new QTreeWidgetItem(parent, texts) : new QTreeWidgetItem(this, texts);
    row->setExpanded(true);
    row->setSizeHint(columnCount() - 1, {0, fontMetrics().height() + 8});
    if (!parent) {
        QFont bold = font();
        bold.setBold(true);
        row->setFont(0, bold);
    }
    return row;
}

QWidget* ValueForm::textField(const Path& path, const QString& placeholder, bool keepsKey)
{
    auto* field = new QLineEdit(this);
    name(*field, path);
    field->setMaxLength(INT_MAX);
    field->setPlaceholderText(placeholder);
    connect(field, &QLineEdit::textEdited, this, [this, path, placeholder, keepsKey](const QString& text) {
        m_document.set(path, valueTyped(keepsKey && text.trimmed().isEmpty() ? placeholder : text));
    });
    m_reloaders.emplace_back([this, field, path] {
        const QString text = shownText(m_document.project().root.find(path));
        if (!(field->hasFocus() && field->isModified()) && text != field->text()) {
            field->setText(text);
            field->setCursorPosition(0);
        }
    });
    return field;
}

QWidget* ValueForm::choiceField(const Path& path, const std::vector<std::string>& choices, bool firstIsDefault,
                                const QString& placeholder)
{
    auto* field = new Choice(this);
    name(*field, path);
    field->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    field->setMinimumContentsLength(4);
    for (const std::string& choice : choices)
        field->addItem(toQt(choice));
    connect(field, &QComboBox::activated, this, [this, path, choices, firstIsDefault](int index) {
        const std::string& choice = choices.at(static_cast<size_t>(index));
        m_document.set(path, firstIsDefault && index == 0
                                 ? std::nullopt
                                 : std::optional(choice == "true" ? Value::ofBoolean(true) : Value::ofText(choice)));
    });
    m_reloaders.emplace_back([this, field, path, firstIsDefault, placeholder] {
        const Value* value = m_document.project().root.find(path);
        field->setPlaceholderText(value ? shownText(value) : placeholder);
        field->setCurrentIndex(!value && firstIsDefault ? 0 : field->findText(shownText(value)));
    });
    return field;
}

void ValueForm::setField(QTreeWidgetItem* row, QWidget* field)
{
    setItemWidget(row, columnCount() - 1, field);
}

} // namespace kernlathe::ui

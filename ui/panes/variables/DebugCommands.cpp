#include "core/base/Text.h"
#include "ui/panes/variables/VariablesPane.h"
#include "ui/widgets/Text.h"

#include <QAction>
#include <QDialog>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QRegularExpressionValidator>
#include <QSpinBox>

namespace kernlathe::ui {

namespace {

std::optional<WorkItem> askForWorkItem(QWidget* window, const WorkItem& last)
{
    QDialog dialog(window);
    dialog.setWindowTitle(VariablesPane::tr("Debug a Work-Item"));
    QStringList numbers;
    for (const uint64_t number : last.id)
        numbers << QString::number(number);
    auto* id = new QLineEdit(numbers.join(", "), &dialog);
    id->setObjectName("workItemId");
    id->setValidator(new QRegularExpressionValidator(QRegularExpression(R"(\d{1,18}([, ]+\d{1,18}){0,2})"), id));
    id->selectAll();
    auto* launch = new QSpinBox(&dialog);
    launch->setObjectName("workItemLaunch");
    launch->setRange(0, INT_MAX);
    launch->setValue(static_cast<int>(last.launch));
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel, &dialog);
    QObject::connect(buttons, &QDialogButtonBox::accepted, &dialog, &QDialog::accept);
    QObject::connect(buttons, &QDialogButtonBox::rejected, &dialog, &QDialog::reject);
    auto* form = new QFormLayout(&dialog);
    form->addRow(VariablesPane::tr("Global id, as x or x, y, z:"), id);
    form->addRow(VariablesPane::tr("Launch, counted from 0:"), launch);
    form->addRow(buttons);
    if (dialog.exec() != QDialog::Accepted)
        return std::nullopt;
    WorkItem item{{}, static_cast<uint64_t>(launch->value())};
    for (const QString& number : id->text().split(QRegularExpression("[, ]"), Qt::SkipEmptyParts))
        item.id.push_back(number.toULongLong());
    return item;
}

} // namespace

QList<QAction*> addDebugCommands(const Workbench& workbench, QWidget& pane)
{
    const auto tr = [](const char* text) { return VariablesPane::tr(text); };
    Session& session = workbench.session;
    Debugger& debugger = session.debugger;
    Commands& commands = workbench.commands;
    const auto isCurrent = [&debugger] { return debugger.isCurrent(); };
    const auto ask = [&debugger, &pane] {
        if (const auto item = askForWorkItem(pane.window(), debugger.trace() ? debugger.trace()->item : WorkItem{{0}}))
            debugger.start(*item);
    };
    commands.add({Menu::Debug, 10}, "debugItem", tr("Debug a &Work-Item…"), tr("Ctrl+Shift+G"), ask,
                 session.whenOpen());
    commands.add(
        {Menu::Debug, 30}, "firstNan", tr("First &NaN"), tr("Ctrl+Shift+N"),
        [&debugger] { debugger.start(FirstNan{}); }, session.whenOpen());

    int rank = 100;
    const auto addStep = [&](const char* name, const char* text, const char* keys, Stride stride, Direction direction) {
        QAction* action = commands.add(
            {Menu::Debug, ++rank}, name, tr(text), tr(keys),
            [&debugger, stride, direction] { debugger.step(stride, direction); }, isCurrent);
        action->setToolTip(QString("%1 (%2)").arg(action->iconText(), tr(keys)));
        return action;
    };
    QAction* over = addStep("stepOver", "Step &Over", "F10", Stride::Over, Direction::Forward);
    QAction* into = addStep("stepInto", "Step &Into", "F11", Stride::Into, Direction::Forward);
    QAction* out = addStep("stepOut", "Step Ou&t", "Shift+F11", Stride::Out, Direction::Forward);
    QAction* next = addStep("nextRound", "Next &Round", "Alt+PgDown", Stride::Round, Direction::Forward);
    rank = 200;
    QAction* backOver = addStep("backOver", "Step Back Over", "Ctrl+F10", Stride::Over, Direction::Back);
    addStep("backInto", "Step Back Into", "Ctrl+F11", Stride::Into, Direction::Back);
    addStep("backOut", "Step Back Out", "Ctrl+Shift+F11", Stride::Out, Direction::Back);
    QAction* previous = addStep("previousRound", "&Previous Round", "Alt+PgUp", Stride::Round, Direction::Back);

    rank = 400;
    for (const auto& [name, text, keys, dimension, distance] :
         {std::tuple("nextInX", "Next Work-Item in X", "Alt+Right", 0, 1),
          {"previousInX", "Previous Work-Item in X", "Alt+Left", 0, -1},
          {"nextInY", "Next Work-Item in Y", "Alt+Down", 1, 1},
          {"previousInY", "Previous Work-Item in Y", "Alt+Up", 1, -1},
          {"nextInZ", "Next Work-Item in Z", "Ctrl+Alt+PgDown", 2, 1},
          {"previousInZ", "Previous Work-Item in Z", "Ctrl+Alt+PgUp", 2, -1}})
        commands.add(
            {Menu::Debug, ++rank}, name, tr(text), tr(keys),
            [&debugger, along = static_cast<size_t>(dimension), by = distance] { debugger.goToNeighbour(along, by); },
            isCurrent);
    QAction* back = commands.add(
        {Menu::Debug, 510}, "backToReader", tr("Back to the Rea&der"), tr("Alt+Home"),
        [&debugger] { debugger.goBack(); }, [&debugger] { return debugger.isCurrent() && debugger.canGoBack(); });
    QAction* end = commands.add(
        {Menu::Debug, 520}, "endDebugging", tr("&End Debugging"), tr("Shift+Esc"), [&debugger] { debugger.end(); },
        [&debugger] { return debugger.trace() != nullptr; });
    return {backOver, over, into, out, previous, next, back, end};
}

} // namespace kernlathe::ui

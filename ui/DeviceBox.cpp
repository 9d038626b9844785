#include "ui/DeviceBox.h"

#include "ui/widgets/Controls.h"

#include <QInputDialog>
#include <QMessageBox>

namespace kernlathe::ui {
namespace {

/// Empty if the user cancels.
QString askForHost(QWidget& window, const QString& title, const QString& label, const QStringList& names,
                   bool isEditable)
{
    bool isAccepted = false;
    const QString name = QInputDialog::getItem(&window, title, label, names, 0, isEditable, &isAccepted);
    return isAccepted ? name.trimmed() : QString();
}

QAction* addHostCommands(const Workbench& workbench)
{
    Session& session = workbench.session;
    Devices& devices = session.devices;
    QWidget& window = workbench.dialogs.window();
    QObject::connect(&devices, &Devices::hostReported, &session, &Session::setStatus);
    QObject::connect(&devices, &Devices::hostFailed, &window, [&window](const QString& why) {
        auto* box = new QMessageBox(QMessageBox::Warning, QObject::tr("Add Host"), why, QMessageBox::Ok, &window);
        box->setTextFormat(Qt::PlainText);
        box->setAttribute(Qt::WA_DeleteOnClose);
        box->open();
    });
    workbench.commands.add(
        {Menu::Run, 322}, "removeHost", QObject::tr("Remove Host…"), {},
        [&] {
            if (const QString name =
                    askForHost(window, QObject::tr("Remove Host"), QObject::tr("The host:"), devices.hosts(), false);
                !name.isEmpty())
                devices.removeHost(name);
        },
        [&] { return !devices.hosts().empty(); });
    QObject::connect(&devices, &Devices::listed, &window, [&commands = workbench.commands] { commands.refresh(); });
    QAction* fetch = workbench.commands.add({Menu::Run, 323}, "fetchAllData", QObject::tr("Fetch All Data from Hosts"),
                                            {}, [&] { devices.setFetchesAllData(!devices.fetchesAllData()); });
    fetch->setCheckable(true);
    fetch->setToolTip(QObject::tr("Also bring back the data that steps only pass to each other"));
    return workbench.commands.add({Menu::Run, 321}, "addHost", QObject::tr("Add Host…"), {}, [&] {
        devices.addHost(askForHost(window, QObject::tr("Add Host"),
                                   QObject::tr("An ssh destination such as me@lab, or a host from hosts.toml:"),
                                   QStringList{QString()} + devices.configuredHosts(), true));
    });
}

} // namespace

QWidget* makeDeviceBox(const Workbench& workbench)
{
    Devices& devices = workbench.session.devices;
    QComboBox* box = comboBox(&workbench.dialogs.window(), "devices", QObject::tr("Device"));
    box->setPlaceholderText(QObject::tr("Looking for devices…"));
    box->setMinimumContentsLength(24);
    QAction* addHost = addHostCommands(workbench);
    QObject::connect(box, &QComboBox::activated, &devices, [box, &devices, addHost](int index) {
        if (index < box->count() - 1) {
            devices.choose(index);
            return;
        }
        box->setCurrentIndex(devices.chosenIndex());
        addHost->trigger();
    });
    QObject::connect(&devices, &Devices::listed, box, [box, &devices, addHost] {
        box->clear();
        for (const Device& device : devices.list().devices)
            box->addItem(Devices::titleOf(device));
        box->addItem(addHost->text());
        box->setPlaceholderText(QObject::tr("No device"));
        box->setCurrentIndex(devices.chosenIndex());
        // It takes the tool bar's spare room, as far as the longest name needs it.
        int widest = box->minimumSizeHint().width();
        for (int i = 0; i < box->count(); ++i)
            widest = std::max(widest, box->fontMetrics().horizontalAdvance(box->itemText(i)) + 36);
        box->setMaximumWidth(widest);
    });
    workbench.commands.add({Menu::Run, 320}, "chooseDevice", QObject::tr("Choose &Device"), QObject::tr("Ctrl+Shift+D"),
                           [box] { box->showPopup(); });
    return box;
}

} // namespace kernlathe::ui

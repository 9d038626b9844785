#include "ui/panes/device/DevicePane.h"

#include "core/base/Text.h"
#include "core/compat/BuildLog.h"
#include "ui/widgets/Text.h"
#include "ui/widgets/TextPane.h"

#include <QHeaderView>
#include <QTreeWidget>

namespace kernlathe::ui {

DevicePane::DevicePane(const Workbench& workbench)
    : m_facts(new QTreeWidget(this)), m_assembly(new TextPane(tr("Assembly"), this))
{
    m_facts->setAccessibleName(tr("Device"));
    m_facts->setColumnCount(2);
    m_facts->setHeaderHidden(true);
    m_facts->header()->setSectionResizeMode(0, QHeaderView::ResizeToContents);
    m_assembly->setLineWrapMode(QPlainTextEdit::NoWrap);
    m_assembly->hide();

    Session& session = workbench.session;
    const auto showChosen = [this, &session] { showDevice(session.devices.chosen()); };
    connect(&session.devices, &Devices::listed, this, showChosen);
    connect(&session.devices, &Devices::switched, this, showChosen);
    connect(&session, &Session::cleared, this, showChosen);
    connect(&session.scheduler, &Scheduler::taskEnded, this, [this](const Task& task, const Report& report) {
        if (task.isOneBuild)
            showReport(report, task.hasDetails);
    });
}

void DevicePane::showDevice(const std::optional<Device>& device)
{
    m_device = device;
    m_formats.reset();
    m_kernels.clear();
    m_registers.clear();
    m_assembly->hide();
    refresh();
}

void DevicePane::showReport(const Report& report, bool hasDetails)
{
    if (!m_device || report.device != m_device->name || report.host != m_device->host || report.kernels.empty() ||
        !(report.rebuilt || hasDetails))
        return;
    m_kernels = report.kernels;
    m_registers = registersIn(report.buildLog);
    if (hasDetails)
        m_formats = report.imageFormats;
    m_assembly->showText(report.assembly);
    m_assembly->setVisible(!report.assembly.empty());
    refresh();
}

void DevicePane::refresh()
{
    m_facts->clear();
    if (!m_device)
        return;
    const Device& device = *m_device;
    QTreeWidgetItem* group = nullptr;
    const auto begin = [&](const QString& title, const QString& text, bool isOpen) {
        group = new QTreeWidgetItem(m_facts, {title, text});
        group->setExpanded(isOpen);
    };
    const auto add = [&](const QString& title, const QString& text = {}) { new QTreeWidgetItem(group, {title, text}); };
    const auto bytes = [](uint64_t count) { return toQt(toString(Bytes{count})); };
    const auto sides = [](const auto& sizes) { return toQt(toString(Extent(sizes.begin(), sizes.end()))); };

    begin(tr("Kernels"), m_kernels.empty() ? tr("Build (Ctrl+B) to see them.") : QString(), true);
    for (const auto& [name, limits] : m_kernels)
        add(toQt(name), tr("local memory %1, private %2, groups of up to %3, best in multiples of %4%5")
                            .arg(bytes(limits.localBytes), bytes(limits.privateBytes))
                            .arg(limits.groupSize)
                            .arg(limits.preferredMultiple)
                            .arg(m_registers.contains(name) ? tr(", %1 registers").arg(m_registers[name]) : QString()));
    begin(tr("Device"), toQt(device.name), true);
    add(tr("Platform"), toQt(device.platform + ", " + device.platformVersion));
    add(tr("Driver"), toQt(device.driver));
    add(tr("Type"), tr("%3, %1, %2 address bits")
                        .arg(toQt(counted(device.computeUnits, "compute unit")))
                        .arg(device.addressBits)
                        .arg(toQt(nameOf(device.type))));
    add(tr("Global memory"), bytes(device.globalBytes));
    add(tr("Largest buffer"), bytes(device.allocationBytes));
    add(tr("Local memory"), bytes(device.localBytes));
    add(tr("Constant memory"),
        tr("%1, in up to %2 arguments").arg(bytes(device.constantBytes)).arg(device.constantArguments));
    add(tr("Arguments"), bytes(device.argumentBytes));
    add(tr("Work-group"), tr("%1 work-items, within %2").arg(device.groupSize).arg(sides(device.groupSides)));
    add(tr("Images"), device.hasImages
                          ? tr("up to %1 and %2").arg(sides(device.image2dSides), sides(device.image3dSides))
                          : tr("none"));
    begin(tr("Extensions"), QString::number(device.extensions.size()), false);
    for (const std::string& extension : device.extensions)
        add({}, toQt(extension));
    begin(tr("Image formats"), m_formats ? QString::number(m_formats->size()) : tr("Build (Ctrl+B) to see them."),
          false);
    for (const std::string& format : m_formats.value_or(std::vector<std::string>()))
        add({}, toQt(format));
}

Pane makeDevicePane(const Workbench& workbench)
{
    return {"device", DevicePane::tr("Device"), Pane::Area::Bottom, new DevicePane(workbench)};
}

} // namespace kernlathe::ui

#pragma once

#include "ui/panes/Pane.h"

#include <QSplitter>

class QTreeWidget;

namespace kernlathe::ui {

class TextPane;

/// What the driver says of its device, and of the kernels that it has built.
class DevicePane : public QSplitter {
    Q_OBJECT

public:
    explicit DevicePane(const Workbench& workbench);

private:
    void showDevice(const std::optional<Device>& device);
    void showReport(const Report& report, bool hasDetails);
    void refresh();

    std::optional<Device> m_device;
    std::map<std::string, KernelLimits> m_kernels;
    std::map<std::string, uint64_t> m_registers;
    std::optional<std::vector<std::string>> m_formats;
    QTreeWidget* m_facts;
    TextPane* m_assembly;
};

} // namespace kernlathe::ui

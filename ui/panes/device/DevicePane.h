#pragma once

#include "core/model/Report.h"

#include <QSplitter>

class QTreeWidget;

namespace kernlathe::ui {

class TextPane;

/// What the driver says of its device, and of the kernels that it has built.
class DevicePane : public QSplitter {
    Q_OBJECT

public:
    explicit DevicePane(QWidget* parent = nullptr);

    void showDevice(const std::optional<Device>& device);

    /// `hasDetails` if it is of Runner::build.
    void showReport(const Report& report, bool hasDetails);

private:
    void refresh();

    std::optional<Device> m_device;
    std::map<std::string, KernelLimits> m_kernels;
    std::map<std::string, uint64_t> m_registers;
    std::optional<std::vector<std::string>> m_formats;
    QTreeWidget* m_facts;
    TextPane* m_assembly;
};

} // namespace kernlathe::ui

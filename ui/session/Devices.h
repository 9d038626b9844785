#pragma once

#include "core/tasks/devices/Devices.h"
#include "ui/session/Settings.h"

namespace kernlathe::ui {

/// The devices that there are, and the one that the user has chosen.
class Devices : public QObject {
    Q_OBJECT

public:
    /// Starts to list them. A driver that hangs meanwhile holds up nothing else.
    explicit Devices(Settings& settings);

    bool areListed() const { return m_areListed; }
    const DeviceList& list() const { return m_list; }
    /// Why some drivers are missing from the list, or why it is empty.
    const Diagnostics& problems() const { return m_problems; }

    /// The index in the list, or -1 while it is empty.
    int chosenIndex() const { return m_chosen; }
    std::optional<Device> chosen() const;
    /// All devices, with the chosen one first.
    std::vector<Device> chosenFirst() const;
    void choose(int index);

    static QString titleOf(const Device& device);

Q_SIGNALS:
    void listed();
    /// The user has chosen a device.
    void switched();

private:
    void take(const DevicesResult& result);

    Settings& m_settings;
    DeviceList m_list;
    Diagnostics m_problems;
    bool m_areListed = false;
    int m_chosen = -1;
    Background m_lister{*this};
};

} // namespace kernlathe::ui

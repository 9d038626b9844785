#pragma once

#include "core/tasks/devices/Devices.h"
#include "ui/session/Settings.h"

namespace kernlathe::ui {

/// The devices that there are, here and on the user's hosts, and the one that the user has chosen.
class Devices : public QObject {
    Q_OBJECT

public:
    /// Starts to list them. A driver or a host that hangs meanwhile holds up nothing else.
    explicit Devices(Settings& settings);

    /// Whether those of this machine are.
    bool areListed() const { return m_areListed; }
    const DeviceList& list() const { return m_list; }
    /// Why some drivers or hosts are missing from the list, or why it is empty.
    const Diagnostics& problems() const { return m_problems; }

    /// The index in the list, or -1 while it is empty.
    int chosenIndex() const { return m_chosen; }
    std::optional<Device> chosen() const;
    /// All devices, with the chosen one first.
    std::vector<Device> chosenFirst() const;
    void choose(int index);

    QStringList hosts() const;
    /// The entries of hosts.toml, as they were at the start.
    const QStringList& configuredHosts() const { return m_configured; }
    /// Lists its devices, again if it is known. If it has any, the best is chosen, and the host is remembered.
    void addHost(const QString& name);
    void removeHost(const QString& name);

    /// Otherwise a run on a host brings back only its outputs, unless it stops early.
    bool fetchesAllData() const { return m_fetchesAllData; }
    void setFetchesAllData(bool fetches);

    static QString titleOf(const Device& device);

Q_SIGNALS:
    /// The list has changed.
    void listed();
    /// Another device has been chosen, or what is fetched from it.
    void switched();
    /// What addHost() is busy with, or what has come of it.
    void hostReported(const QString& sentence);
    void hostFailed(const QString& why);

private:
    struct Listing {
        explicit Listing(QObject& owner) : lister(owner) {}

        DevicesResult result;
        bool isWanted = true;
        Background lister;
    };

    /// An empty host is this machine.
    void startListing(const std::string& host, bool isAdded);
    void takeAdded(const std::string& host);
    void gather();

    Settings& m_settings;
    DeviceList m_list;
    Diagnostics m_problems;
    QStringList m_configured;
    bool m_areListed = false;
    bool m_fetchesAllData = false;
    int m_chosen = -1;
    std::map<std::string, Listing> m_listings; ///< By host.
};

} // namespace kernlathe::ui

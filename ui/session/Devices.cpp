#include "ui/session/Devices.h"

#include "core/runner/hosts/Host.h"
#include "ui/widgets/Text.h"

namespace kernlathe::ui {

Devices::Devices(Settings& settings) : m_settings(settings)
{
    startListing("", false);
    for (const QString& host : hosts())
        startListing(host.toStdString(), false);
    m_listings.at("").lister.post([this](const std::stop_token&) {
        QStringList names;
        Report ignored; // Adding a host reports a mistake in the file.
        reporting(ignored, [&] {
            for (const Host& host : kernlathe::configuredHosts())
                names << toQt(host.name);
        });
        return [this, names] { m_configured = names; };
    });
}

void Devices::startListing(const std::string& host, bool isAdded)
{
    Listing& listing = m_listings.try_emplace(host, *this).first->second;
    listing.isWanted = true;
    const auto work = [this, &listing, host, isAdded](const std::stop_token& stop) {
        RunOptions options{.stop = stop};
        if (!host.empty())
            options.hosts = {host};
        std::string told;
        options.progress = [&](const Progress& progress) {
            if (const std::string now = toString(progress); isAdded && std::exchange(told, now) != now)
                listing.lister.deliver([this, now] { Q_EMIT hostReported(tr("Now %1…").arg(toQt(now))); });
        };
        Runner runner;
        ProjectRunner projects(runner);
        return [this, &listing, host, isAdded, result = runTask(DevicesRequest{}, {projects, options})] {
            if (result.report.status == Status::Cancelled || !listing.isWanted)
                return;
            listing.result = result;
            m_areListed = m_areListed || host.empty();
            isAdded ? takeAdded(host) : gather();
        };
    };
    listing.lister.cancel("list");
    listing.lister.post(work, "list");
}

void Devices::takeAdded(const std::string& host)
{
    Listing& listing = m_listings.at(host);
    const std::vector<Device>& found = listing.result.list.devices;
    QStringList remembered = hosts();
    if (found.empty()) {
        listing.isWanted = remembered.contains(toQt(host));
        gather();
        Q_EMIT hostReported(tr("The host %1 cannot be used.").arg(toQt(host)));
        Q_EMIT hostFailed(toQt(listing.result.report.diagnostics.back().message));
        return;
    }
    remembered << toQt(host);
    remembered.removeDuplicates();
    m_settings.set("hosts", remembered);
    m_settings.set("device", titleOf(found[0]));
    gather();
    Q_EMIT hostReported(tr("Using %1.").arg(titleOf(found[0])));
}

void Devices::gather()
{
    if (!m_areListed)
        return;
    const std::optional<Device> before = chosen();
    m_list = {};
    m_problems.clear();
    std::vector<Device>& all = m_list.devices;
    for (const auto& [host, listing] : m_listings) {
        if (!listing.isWanted)
            continue;
        all.insert(all.end(), listing.result.list.devices.begin(), listing.result.list.devices.end());
        append(m_list.failures, listing.result.list.failures);
        append(m_problems, listing.result.report.diagnostics);
    }
    for (Diagnostic& problem : m_problems)
        problem.severity = all.empty() ? problem.severity : Severity::Warning;
    const QString title = m_settings.value("device").toString();
    // Two devices may have the same title.
    auto wanted = before && titleOf(*before) == title ? std::ranges::find(all, before) : all.end();
    wanted = wanted != all.end() ? wanted : std::ranges::find(all, title, titleOf);
    m_chosen = all.empty() ? -1 : static_cast<int>((wanted - all.begin()) % std::ssize(all));
    Q_EMIT listed();
    if (before && chosen() != before)
        Q_EMIT switched();
}

void Devices::setFetchesAllData(bool fetches)
{
    m_fetchesAllData = fetches;
    Q_EMIT switched();
}

QStringList Devices::hosts() const
{
    return m_settings.value("hosts").toStringList();
}

void Devices::addHost(const QString& name)
{
    if (!name.isEmpty() && name.toStdString() != localHost)
        startListing(name.toStdString(), true);
}

void Devices::removeHost(const QString& name)
{
    QStringList remembered = hosts();
    remembered.removeAll(name);
    m_settings.set("hosts", remembered);
    if (const auto found = m_listings.find(name.toStdString()); found != m_listings.end()) {
        found->second.isWanted = false;
        found->second.lister.cancel("list");
    }
    gather();
}

std::optional<Device> Devices::chosen() const
{
    return m_chosen < 0 ? std::nullopt : std::optional(m_list.devices.at(static_cast<size_t>(m_chosen)));
}

std::vector<Device> Devices::chosenFirst() const
{
    std::vector<Device> all = m_list.devices;
    if (m_chosen > 0)
        std::rotate(all.begin(), all.begin() + m_chosen, all.begin() + m_chosen + 1);
    return all;
}

void Devices::choose(int index)
{
    m_chosen = index;
    m_settings.set("device", titleOf(m_list.devices.at(static_cast<size_t>(index))));
    Q_EMIT switched();
}

QString Devices::titleOf(const Device& device)
{
    return toQt(deviceAtHost(device.name, device.host) + " (" + device.platform + ")");
}

} // namespace kernlathe::ui

#include "ui/session/Devices.h"

#include "ui/widgets/Text.h"

namespace kernlathe::ui {

Devices::Devices(Settings& settings) : m_settings(settings)
{
    m_lister.post([this](const std::stop_token& stop) {
        Runner runner;
        ProjectRunner projects(runner);
        return [this, result = runTask(DevicesRequest{}, {projects, {.stop = stop}})] { take(result); };
    });
}

void Devices::take(const DevicesResult& result)
{
    m_list = result.list;
    m_problems = result.report.diagnostics;
    m_areListed = true;
    const std::vector<Device>& all = m_list.devices;
    const auto remembered = std::ranges::find(all, m_settings.value("device").toString(), titleOf);
    if (!all.empty())
        m_chosen = remembered == all.end() ? 0 : static_cast<int>(remembered - all.begin());
    Q_EMIT listed();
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
    return toQt(device.name + " (" + device.platform + ")");
}

} // namespace kernlathe::ui

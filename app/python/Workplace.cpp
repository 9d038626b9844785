#include "app/python/Workplace.h"

#include "core/base/Refuse.h"
#include "core/compat/DeviceChoice.h"

#include <unistd.h>

namespace kernlathe::python {

std::shared_ptr<Connection> connect(const std::string& device, const std::vector<std::string>& hosts)
{
    std::shared_ptr<Connection> connection(new Connection{.hosts = hosts},
                                           [maker = ::getpid()](const Connection* made) {
                                               if (::getpid() == maker)
                                                   delete made;
                                           });
    connection->device = interruptibly([&](const std::stop_token& stop) {
        return connection->runner.openDevice([&](const DeviceList& list) { return chooseDevice(list, device); },
                                             {.stop = stop, .hosts = hosts});
    });
    return connection;
}

Workplace::Workplace(std::shared_ptr<Connection> connection, double timeoutSeconds,
                     const std::map<std::string, std::string>& workarounds)
    : m_connection(std::move(connection)), m_options{.timeoutSeconds = timeoutSeconds, .hosts = m_connection->hosts},
      m_projects(m_connection->runner)
{
    if (!(timeoutSeconds > 0))
        refuse({}, "timeout takes a number of seconds above 0, not {}.", timeoutSeconds);
    for (const auto& [id, position] : workarounds)
        m_options.switches.set(id, static_cast<Switch>(Value::ofText(position).asChoice(switchNames)));
}

} // namespace kernlathe::python

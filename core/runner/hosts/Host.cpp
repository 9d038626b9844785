#include "core/runner/hosts/Host.h"

#include "core/base/Files.h"
#include "core/base/Limits.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/model/Report.h"
#include "core/platform/System.h"
#include "core/toml/Toml.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>

namespace kernlathe {
namespace {

std::vector<std::string> sshTo(const std::string& destination)
{
    if (destination.empty() || destination[0] == '-' || destination.find_first_of(whitespace) != npos)
        refuse({}, "'{}' is neither a host in {} nor an ssh destination, such as me@lab.", excerpt(destination),
               hostsFile());
    std::vector<std::string> command{"ssh", "-T", "-x", "-o", "ClearAllForwardings=yes", "-o", "RemoteCommand=none"};
    // With nowhere to ask, ssh would try empty passwords.
    if (!std::getenv("SSH_ASKPASS"))
        command.insert(command.end(), {"-o", "BatchMode=yes"});
    command.push_back(destination);
    return command;
}

Host hostOf(const Value& table)
{
    constexpr double queueSeconds = 3600;
    table.allowKeys({"launcher", "worker", "wait"});
    if (table.name == localHost)
        refuse(table.keyPlace(), "the name '{}' stands for this machine. Give the host another.", localHost);
    Host host{table.name};
    if (const Value* launcher = table.find("launcher")) {
        if (!launcher->isArray() || launcher->items.empty())
            refuse(launcher->place(), R"(launcher must list a program and its arguments, as in ["srun", "--gpus=1"].)");
        for (const Value& word : launcher->items)
            host.launcher.push_back(word.asText());
    } else {
        host.launcher = sshTo(host.name);
    }
    if (const Value* worker = table.find("worker"))
        host.worker = worker->asText();
    if (host.uses("srun"))
        host.waitSeconds = queueSeconds;
    if (const Value* wait = table.find("wait")) {
        if (wait->kind != Value::Kind::Number || !(wait->number.asReal() > 0))
            refuse(wait->place(), "wait must be a number of seconds, above 0.");
        host.waitSeconds = wait->number.asReal();
    }
    return host;
}

} // namespace

bool Host::uses(std::string_view program) const
{
    return std::ranges::any_of(
        launcher, [&](const std::string& word) { return std::filesystem::path(word).filename() == program; });
}

std::string hostsFile()
{
    return configFolder() + "/hosts.toml";
}

std::vector<Host> configuredHosts()
{
    const std::string path = hostsFile();
    std::vector<Host> hosts;
    if (std::error_code ignored; !std::filesystem::exists(path, ignored))
        return hosts;
    const Value root = parseToml(readFile(path, {limits::projectBytes}), path);
    root.allowKeys({"host"});
    std::ranges::transform(root.membersOf("host"), std::back_inserter(hosts), hostOf);
    return hosts;
}

Host hostNamed(const std::string& name)
{
    const std::vector<Host> hosts = configuredHosts();
    const Host* entry = findNamed(hosts, name);
    return entry ? *entry : Host{name, sshTo(name)};
}

} // namespace kernlathe

#include "core/runner/DriverRecords.h"

#include "core/ipc/System.h"
#include "core/model/FileWriter.h"
#include "core/model/Files.h"
#include "core/model/Fingerprint.h"
#include "core/model/Limits.h"
#include "core/model/Log.h"

#include <filesystem>

namespace kernlathe {
namespace {

std::string findingsPath(const Device& device)
{
    return fmt::format("{}/drivers/{}.toml", cacheFolder(), fingerprintOf(device));
}

bool fileExists(const std::string& path)
{
    std::error_code ignored;
    return std::filesystem::exists(path, ignored);
}

} // namespace

const Rules& DriverRecords::rules()
{
    const std::string path = configFolder() + "/rules.toml";
    if (std::string stamp = fileStamp(path); stamp != m_rules.stamp) {
        Rules rules = builtInRules();
        if (fileExists(path))
            std::ranges::move(parseRules(readFile(path, {limits::projectBytes}), path), std::back_inserter(rules));
        m_rules = {std::move(rules), std::move(stamp)};
        ++m_edition;
    }
    return m_rules.contents;
}

const Findings& DriverRecords::findingsOf(const Device& device)
{
    const std::string path = findingsPath(device);
    File<Findings>& file = m_findings[path];
    if (std::string stamp = fileStamp(path); stamp != file.stamp) {
        file = {{}, std::move(stamp)};
        ++m_edition;
        try {
            if (fileExists(path))
                file.contents = parseFindings(readFile(path, {limits::projectBytes}));
        } catch (const Error& error) {
            log().warn("What was found about {} is dropped: {}", device.name, error.what());
        }
    }
    return file.contents;
}

void DriverRecords::keep(const Device& device, Findings findings)
{
    const std::string path = findingsPath(device);
    try {
        writeFile(path, textOf(findings), Worth::Cache);
    } catch (const Error& error) {
        log().warn("What was found about {} is not cached: {}", device.name, error.what());
    }
    m_findings[path] = {std::move(findings), fileStamp(path)};
    ++m_edition;
}

void DriverRecords::add(const Device& device, const Findings& more)
{
    Findings findings = findingsOf(device);
    findings.add(more);
    if (findings != findingsOf(device))
        keep(device, std::move(findings));
}

} // namespace kernlathe

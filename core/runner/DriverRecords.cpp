#include "core/runner/DriverRecords.h"

#include "core/base/FileWriter.h"
#include "core/base/Files.h"
#include "core/base/Fingerprint.h"
#include "core/base/Limits.h"
#include "core/base/Log.h"
#include "core/base/Text.h"
#include "core/platform/System.h"

#include <filesystem>

namespace kernlathe {
namespace {

std::string findingsPath(const Device& device)
{
    return fmt::format("{}/drivers/{}.toml", cacheFolder(), fingerprintOf(device));
}

std::string macrosFolder(const Device& device)
{
    return fmt::format("{}/macros/{}", cacheFolder(), fingerprintOf(device));
}

std::string macrosPath(const Device& device, std::string options)
{
    // Drivers add these to every build, and switch extensions on and off through others.
    for (const char* variable :
         {"POCL_EXTRA_BUILD_FLAGS", "POCL_KERNELLIB_NAME", "POCL_LLVM_CPU_NAME", "AMD_OCL_BUILD_OPTIONS",
          "AMD_OCL_BUILD_OPTIONS_APPEND", "OCLGRIND_BUILD_OPTIONS", "CL_CONFIG_CPU_TARGET_ARCH"}) {
        const char* value = std::getenv(variable);
        options.append("\n").append(value ? value : "");
    }
    return pathFrom(macrosFolder(device), fingerprintOf(options + joined(device.extensions)));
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
        writeFile(path, textOf(findings), Durability::Cache);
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

const std::string& DriverRecords::macrosOf(const Device& device, const std::string& options)
{
    const std::string path = macrosPath(device, options);
    File<std::string>& file = m_macros[path];
    if (std::string stamp = fileStamp(path); stamp != file.stamp) {
        file = {{}, std::move(stamp)};
        try {
            if (fileExists(path))
                file.contents = checkedBody(readFile(path, {limits::projectBytes}));
        } catch (const Error& error) {
            log().warn("The macros of {} will be asked for again: {}", device.name, error.what());
        }
    }
    return file.contents;
}

void DriverRecords::addMacros(const Device& device, const std::string& options, const std::string& answers)
{
    // Every analysis is sent all of them, so those of old projects are dropped in time.
    constexpr size_t mostBytes = 256 * limits::KiB;
    const std::string path = macrosPath(device, options);
    const std::string& known = macrosOf(device, options);
    std::string all = (known.size() > mostBytes ? "" : known) + answers;
    try {
        writeFile(path, withChecksum(all), Durability::Cache);
    } catch (const Error& error) {
        log().warn("The macros of {} are not cached: {}", device.name, error.what());
    }
    m_macros[path] = {std::move(all), fileStamp(path)};
}

void DriverRecords::forgetMacros(const Device& device)
{
    std::error_code ignored; // What cannot be removed was right when it was written.
    std::filesystem::remove_all(macrosFolder(device), ignored);
    m_macros.clear();
}

} // namespace kernlathe

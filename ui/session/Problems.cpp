#include "ui/session/Problems.h"

#include "core/base/Files.h"

namespace kernlathe::ui {
namespace {

template <typename List, typename Visit>
void forEachPath(List& diagnostics, Visit visit)
{
    for (auto& each : diagnostics) {
        visit(each.place.file);
        for (auto& fix : each.fixes)
            visit(fix.place.file);
    }
}

} // namespace

CanonicalPaths canonicalPathsOf(const Diagnostics& diagnostics)
{
    CanonicalPaths paths;
    forEachPath(diagnostics, [&](const std::string& path) {
        if (!path.empty() && !paths.contains(path))
            paths[path] = canonicalPath(path);
    });
    return paths;
}

Problems::Problems(const Devices& devices) : m_devices(devices)
{
    connect(&devices, &Devices::listed, this, [this] {
        std::erase_if(m_all, [this](const Diagnostic& each) {
            return std::ranges::count(m_ofDevices, each.message, &Diagnostic::message) > 0;
        });
        m_ofDevices = m_devices.problems();
        show(m_all);
    });
}

Diagnostics Problems::withCanonicalPaths() const
{
    Diagnostics diagnostics = m_all;
    forEachPath(diagnostics, [this](std::string& path) {
        if (const auto found = m_canonical.find(path); found != m_canonical.end())
            path = found->second;
    });
    return diagnostics;
}

void Problems::show(Diagnostics diagnostics)
{
    for (const Diagnostic& each : m_devices.problems()) {
        if (std::ranges::count(diagnostics, each.message, &Diagnostic::message) == 0)
            diagnostics.push_back(each);
    }
    m_all = std::move(diagnostics);
    Q_EMIT changed();
}

void Problems::learn(const CanonicalPaths& paths)
{
    for (const auto& [path, canonical] : paths)
        m_canonical[path] = canonical;
}

} // namespace kernlathe::ui

#pragma once

#include "ui/session/Devices.h"

namespace kernlathe::ui {

/// Canonical paths, by the paths that diagnostics have. The editors know their files only by the former.
using CanonicalPaths = std::map<std::string, std::string>;

/// For the files of these diagnostics and their fixes. Not for the GUI thread.
CanonicalPaths canonicalPathsOf(const Diagnostics& diagnostics);

/// The diagnostics that the window shows.
class Problems : public QObject {
    Q_OBJECT

public:
    explicit Problems(const Devices& devices);

    const Diagnostics& all() const { return m_all; }
    /// The same, with canonical paths as far as those are known.
    Diagnostics withCanonicalPaths() const;

    /// Replaces them. The problems with listing the devices are always added.
    void show(Diagnostics diagnostics);
    void learn(const CanonicalPaths& paths);

Q_SIGNALS:
    void changed();
    /// The user should see them now.
    void wanted();

private:
    const Devices& m_devices;
    Diagnostics m_all;
    Diagnostics m_ofDevices;
    CanonicalPaths m_canonical;
};

} // namespace kernlathe::ui

#pragma once

#include "core/base/Units.h"
#include "core/platform/Descriptor.h"

#include <stop_token>
#include <string>
#include <vector>

namespace kernlathe {

Bytes physicalMemory();

/// A part of Kernlathe, such as "share/kernlathe". It is found from the program or library that holds this code, which
/// lies in bin/, lib/ or libexec/kernlathe/, so that an installation can be moved.
std::string installedPath(std::string_view part);
std::string helperPath(std::string_view name);
/// The program or the shared library that holds this code.
std::string ownFile();

/// Makes a new folder that only the user can read, and returns its path. Throws an Error if it cannot.
std::string makeTemporaryFolder();

/// Kernlathe's folders under XDG_CACHE_HOME, XDG_CONFIG_HOME and XDG_STATE_HOME. They need not exist.
std::string cacheFolder();
std::string configFolder();
std::string stateFolder();

/// Where that program keeps its log, under XDG_STATE_HOME.
std::string logFilePath(std::string_view program);

/// The libraries of the installed OpenCL drivers, as either ICD loader would find them.
std::vector<std::string> installedDrivers();

/// The CPU runtime that the self-extracting installer brings. Empty in other installations.
std::string bundledDriver();

/// Oclgrind's driver, which its package does not register. Empty if it is not installed.
std::string simulatorDriver();

/// NAME=VALUE entries under which either ICD loader loads this driver and no other.
std::vector<std::string> environmentForDriver(const std::string& library);

/// NAME=VALUE entries under which a program's loader loads that library as a layer and, for loaders that have no
/// layers, as a further driver. Older releases of ocl-icd take further drivers only from a folder, which `vendors` then
/// names.
std::vector<std::string> environmentForLayer(const std::string& library, const std::string& vendors = "");

/// Why the library cannot be loaded; empty if it can. Only a worker may call this: it loads the driver.
std::string whyDriverDoesNotLoad(const std::string& library);

/// Makes the file, and locks it while the descriptor and the process live. There is none if that cannot be done.
Descriptor lockFile(const std::string& path);
bool isLocked(const std::string& path);

/// Whether a child can be given a Memory's sharing handle.
bool canShareMemory();

bool errorsGoToTerminal();

/// For Kernlathe's own programs, never for a library; call it first. Writing past `ulimit -f` then fails in place of
/// ending the process, a closed standard stream cannot become some file, and neither Qt nor a driver sees a relative
/// XDG folder.
void prepareProgram();

/// A token that is stopped by Ctrl+C or SIGTERM; a second signal ends the program. Call it before starting any thread.
std::stop_token stopOnInterrupt();

} // namespace kernlathe

#pragma once

#include "core/model/Program.h"

namespace kernlathe {

inline constexpr std::array<std::string_view, 5> standardNames{"CL1.1", "CL1.2", "CL2.0", "CL3.0", "CL3.1"};
inline constexpr std::array standards{110, 120, 200, 300, 310};

/// It replaces an earlier one of its name. Throws an Error for one that would not stay on its own line.
void addDefine(Define define, Sources& sources);

/// The options one by one, with -D and -I joined to what follows them.
std::vector<std::string> optionWords(std::string_view options);

/// Adds build options as a compiler's command line has them. -D, -I and -cl-std go where Sources keeps those;
/// -I starts from `folder`. Throws an Error for a word that is no option, which crashes some drivers.
void addOptions(std::string_view options, const std::string& folder, const Place& place, Sources& sources);

/// The version of OpenCL C that the sources are built as.
int standardFor(const Sources& sources, const Device& device);
/// "-cl-std=CL1.2".
std::string standardOption(int standard);

/// The build options for the driver, joined by single spaces.
std::string driverOptions(const Sources& sources, const Device& device);

/// Whether those build options ask for OpenCL C 2.0 or later, or for C++ for OpenCL.
bool asksForNewerLanguage(std::string_view options);

bool hasProgramScopeVariables(const Device& device);

/// Whether kernels that are built with those options may have a local size that does not divide the global size.
bool allowsNonUniformGroups(std::string_view options, const Device& device);

} // namespace kernlathe

#pragma once

#include "core/runner/ProjectRunner.h"

namespace kernlathe {

/// Writes the project into a folder that is new or empty, with its sources as they are now, all that they include, and
/// the data files that `savedText`, the text of its file, names by relative paths. The files keep their places relative
/// to each other, so that includes still work. Its callers' arrays become .npy files. Returns the path of the copy's
/// project file, or of its source if that is all there is. Throws an Error, and then leaves nothing behind.
std::string copyProject(const Project& project, const std::string& savedText, const std::string& folder,
                        ProjectRunner& projects);

} // namespace kernlathe

#pragma once

#include "core/project/import/PiglitFile.h"
#include "core/project/import/ProjectBuilder.h"

namespace kernlathe {

/// A project with the file's program and no steps. It has the language version that piglit's own tester would use on
/// that device.
ProjectBuilder piglitProgram(const PiglitFile& file, const std::string& path, const Device& device);

/// That project with one test's data, launch and expectations. piglit numbers the arguments, so their names come from
/// `program`. Throws an Error if they do not suit the kernel.
Project piglitProject(ProjectBuilder builder, const PiglitTest& test, const Program& program,
                      const Allocator& allocate);

} // namespace kernlathe

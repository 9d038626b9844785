#pragma once

#include "core/model/Program.h"
#include "core/project/schema/Project.h"

namespace kernlathe {

struct Inference {
    struct Addition {
        Path path;
        Value value;
    };

    /// A parameter that nothing can be inferred for; without a name, the global size.
    struct Question {
        std::string name;
        std::string spelling;
        bool needsData = false;
    };

    std::vector<Addition> additions; ///< In the order in which they were made.
    std::vector<Addition> removals;  ///< What adaptStep took out.
    std::vector<Question> questions;
};

/// Adds to the project's first step what follows from the kernel's signature and from the files that are bound:
/// pixel layouts, outputs, widths and heights, and the range. It changes nothing that is given, and guesses nothing.
/// Parameters named in `outputs` get data of their own even if the kernel seems only to read them.
Inference completeStep(Project& project, const Kernel& kernel, const std::set<std::string>& outputs = {});

/// The same for any step. Its outputs are new data.
void completeLaterStep(Project& project, const Path& step, const Kernel& kernel);

/// Lets the first step give a local pointer just its count.
void wrapLocalCounts(Project& project, const Kernel& kernel);

/// What was added, such as `dst.like = "src"`.
std::vector<std::string> linesOf(const Inference& inference);

/// The kernel that the project's first step names, or the program's only one. Throws an Error that lists the choices.
const Kernel& chosenKernel(const Project& project, const Program& program);

/// As replaceContents, for a project that will be saved: a picture has its own size, so `size` and `count` are removed.
void replaceFile(Project& project, const std::string& data, const std::string& file);

/// Makes the file the contents of the data that the argument names, or of new data.
void bindFile(Project& project, const Path& argument, const std::string& file);

/// The path of an argument of the project's first step.
Path argumentPath(const Project& project, const std::string& parameter);
Path stepPath(const Project& project, const std::string& key);

} // namespace kernlathe

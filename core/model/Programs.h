#pragma once

#include "core/model/Program.h"

#include <functional>
#include <memory>

// A project may have several programs. The first stands for all: it holds the others under `further`, and knows their
// kernels as PROGRAM.KERNEL. Code that only needs a kernel therefore finds it by that name, and code that changes a
// source goes through partsOf().

namespace kernlathe {

/// The name by which plans and reports know the kernel. The first program's own name is empty.
std::string qualifiedName(std::string_view program, std::string_view kernel);
std::string_view programNameIn(std::string_view qualified);
std::string_view kernelNameIn(std::string_view qualified);

/// The first and then the further ones, of a Sources, a Code or a Program.
template <typename Whole>
std::vector<Whole*> partsOf(Whole& whole)
{
    std::vector<Whole*> parts{&whole};
    for (auto& each : whole.further)
        parts.push_back(&each);
    return parts;
}

/// The position in partsOf() of the program that has this kernel.
size_t partWith(const Code& code, std::string_view qualified);

/// A part without the further ones.
template <typename Whole>
Whole alone(Whole part)
{
    part.further.clear();
    return part;
}

/// Whether any of the programs has more than binaries.
bool hasSource(const Code& code);

/// The sources one after the other, with a comment that names each further one. A binary counts as empty.
std::string textOfAll(const Code& code);
/// The part of such a text that belongs to that program.
std::string_view textOfPart(std::string_view all, std::string_view program);

/// Puts new code in the place of one part, which keeps its name and the further parts.
void replacePart(Code& part, Code code);

/// Reads each program with `read`, under the first one's settings, and lets the first stand for all.
std::shared_ptr<const Program> readParts(const Sources& sources,
                                         const std::function<std::shared_ptr<const Program>(const Sources&)>& read);

} // namespace kernlathe

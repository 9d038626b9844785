#pragma once

#include "app/python/Conversions.h"
#include "core/model/Program.h"
#include "core/project/schema/Project.h"

namespace kernlathe::python {

/// A project, with what a Python program has given it.
class Call {
public:
    static Call ofFile(const std::string& path);
    /// A bare file. `text` takes the place of the file's own, and `program` holds further keys of [program]. Each of
    /// `tuned` is a define with a list of values to try.
    static Call ofSource(const std::string& path, const std::optional<std::string>& text, const py::dict& program,
                         const py::dict& tuned);

    /// `arrays` holds pairs of a contiguous array and whether its contents count.
    Call withData(const py::dict& arrays, const py::dict& parameters) const;
    /// For a bare file. What is not given is inferred, or else is an Error. `step` holds keys of the step.
    Call withArguments(const Kernel& kernel, const py::dict& arrays, const py::dict& values,
                       const py::dict& step) const;

    /// The caller's array for that data, or else for the data that it is `like`, if that array could hold it. Else
    /// null.
    py::handle modelFor(const std::string& name, const Shape& shape) const;

    Project project;
    std::string savedText;
    std::vector<std::string> inferred;

private:
    const CallerArray& addArray(const std::string& name, py::handle given);
    void bindArray(const Kernel& kernel, const Parameter& parameter, py::handle given);
    void bindValue(const Parameter& parameter, py::handle given);

    std::map<std::string, py::object> m_arrays;
};

} // namespace kernlathe::python

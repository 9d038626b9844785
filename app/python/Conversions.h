#pragma once

#include "core/formats/CallerArray.h"
#include "core/toml/Value.h"

#include <pybind11/pybind11.h>

// Between Python's objects and ours. NumPy is reached only through Python, so that one build suits all its versions.

namespace kernlathe::python {

namespace py = pybind11;

/// Numbers, texts, lists and dicts, as a project would write them. `subject` names the object in an Error.
Value valueFrom(py::handle object, const std::string& subject);

/// `array` must be contiguous in C order, and outlive the result.
CallerArray callerArrayOf(const py::buffer& array);

/// A vector is a subarray of its lanes, and a struct has its fields at the device's offsets.
py::object dtypeOf(const Type& type);

/// The axes of NumPy's array for such data: the slowest first, and last those of an element.
std::vector<uint64_t> numpyAxesOf(const Shape& shape);

/// An array for such data, whose contents are still to be written.
py::buffer emptyArrayFor(const Shape& shape);

} // namespace kernlathe::python

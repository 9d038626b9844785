#pragma once

#include "app/python/Call.h"
#include "app/python/Workplace.h"

namespace kernlathe::python {

/// Raises kernlathe.Error, which gets the JSON of what has failed.
void setFailure(const Json& json);

/// Gives Python's Workplace a method for each task.
void addTasks(py::class_<Workplace>& workplace);

} // namespace kernlathe::python

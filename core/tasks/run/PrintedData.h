#pragma once

#include "core/tasks/Task.h"

namespace kernlathe {

/// The first elements, up to 100,000 numbers. A vector is an array, a struct is an object, and a number that is not
/// finite is "nan", "inf" or "-inf".
Json elementsAsJson(const Array& array);

/// The count of elements, and the range, the mean, the NaNs and the infinities of all their numbers.
Json summaryAsJson(const Array& array);

/// Lines for people: all of short data, or else its start and a summary.
std::string printedText(const std::string& name, const Array& array);

} // namespace kernlathe

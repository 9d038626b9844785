#pragma once

#include "core/model/Device.h"
#include "core/model/Program.h"

namespace kernlathe {

/// Throws an Error if the file is neither SPIR nor SPIR-V, or is damaged. Drivers crash on such files.
Binary readBinary(const std::string& path);

Binary readSpir(const std::string& bytes);
Binary readSpirv(const std::string& bytes);

/// A struct of these types, laid out as OpenCL C does.
Type structOf(std::vector<Type> members, bool isPacked);

/// A binary knows neither the names nor the signs of fields, but keeps the names of types. So Kernlathe's own binaries
/// add this text to a struct's name: ".kernlathe", and for each field ".OFFSET.SCALAR.NAME".
std::string fieldsAsName(const Type& record);

/// The struct with the fields that such a name tells of. Without one they stay field0, field1 and so on.
Type withFieldsOf(std::string_view name, Type record);

} // namespace kernlathe

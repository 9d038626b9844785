#pragma once

#include "core/formats/DataFile.h"

namespace kernlathe {

/// Throws if the path cannot be written, or its ending names no format that can hold such data.
void checkWritable(const std::string& path, const Shape& shape);
void checkWritable(const std::string& path);

struct Output {
    std::string path;
    Array array;
};

/// Each file is replaced whole or not at all, and none is replaced until all have been written.
void writeData(const std::vector<Output>& outputs, Warnings& warnings);

/// Replaces the file whole or not at all.
void writeText(const std::string& path, std::string_view text);

} // namespace kernlathe

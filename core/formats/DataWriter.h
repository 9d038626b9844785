#pragma once

#include "core/formats/DataFile.h"

namespace kernlathe {

/// Throws if the path cannot be written, or its ending names no format that can hold such data.
void checkWritable(const std::string& path, const Shape& shape);

class FileWriter;

struct Output {
    std::string path;
    Array array;
};

/// Each file is replaced whole or not at all, and none is replaced until all have been written.
void writeData(const std::vector<Output>& outputs, Warnings& warnings);

/// Adds the file to those that the writer will commit.
void stageData(const Output& output, FileWriter& writer, Warnings& warnings);

} // namespace kernlathe

#pragma once

#include "core/model/Error.h"
#include "core/model/Shape.h"

namespace kernlathe {

/// What could not be kept exactly, or was assumed, as sentences for the user.
using Warnings = std::vector<std::string>;

enum class FileKind { Image, Npy, StructuredNpy, Csv, Raw };

/// Images and .npy files are known by their contents, CSV by its ending; anything else is raw bytes.
FileKind kindOfFile(const std::string& path);

/// Whether the ending, in lower case and with its dot, is that of a format that can be read and written.
bool isDataEnding(const std::string& ending);

/// The size and the pixels of an image file.
Shape imageShape(const std::string& path);

struct ReadRequest {
    std::optional<Type> element;  ///< Default: the file's own. CSV and raw files have none.
    std::optional<Extent> extent; ///< Default: the file's own. If given, the file must hold that many elements.
    uint64_t rowAlign = 1;
    Allocator allocate = allocateOnHeap;
    std::stop_token stop;
};

/// Throws an Error that names the file and the cause. A value that does not fit the element is one.
Array readData(const std::string& path, const ReadRequest& request, Warnings& warnings);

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

#pragma once

#include "core/base/Error.h"
#include "core/model/Shape.h"

namespace kernlathe {

/// What could not be kept exactly, or was assumed, as sentences for the user.
using Warnings = std::vector<std::string>;

/// Adds the warnings about one file, each with the file's name in front.
void appendAbout(const std::string& path, const Warnings& found, Warnings& warnings);

enum class FileKind { Image, Npy, StructuredNpy, Csv, Raw };

/// Images and .npy files are known by their contents, CSV by its ending; anything else is raw bytes.
FileKind kindOfFile(const std::string& path);

/// Whether the ending, in lower case and with its dot, is that of a format that can be read and written.
bool isDataEnding(const std::string& ending);

/// One ending for each format that can be written, to offer to the user.
std::vector<std::string> usualEndings();
/// All endings of the images that can be read.
std::vector<std::string> imageEndings();
/// Whether the ending is that of a table in text.
bool isCsv(const std::string& path);

/// The size and the pixels of an image file.
Shape imageShape(const std::string& path);

struct ReadRequest {
    std::optional<Type> element;  ///< Default: the file's own. CSV and raw files have none.
    std::optional<Extent> extent; ///< Default: the file's own. If given, the file must hold that many elements.
    uint64_t rowAlign = 1;
    Allocator allocate = allocateOnHeap;
    std::stop_token stop;
    bool expectsRounding = false; ///< Rounding a real to a narrower one needs no warning.
};

/// Throws an Error that names the file and the cause. A value that does not fit the element is one, and so is a file
/// that changes while it is read.
Array readData(const std::string& path, const ReadRequest& request, Warnings& warnings);

} // namespace kernlathe

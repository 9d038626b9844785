#pragma once

#include "core/base/Units.h"

#include <string>

namespace kernlathe {

/// The size of a regular file that can be read. Otherwise throws an Error that names the file and the cause.
Bytes readableSize(const std::string& path);

/// The file's bytes. One larger than `limit` is refused before it is read.
std::string readFile(const std::string& path, Bytes limit);

/// The bytes of a source file. One that is no text, or past the limit, is refused.
std::string readSource(const std::string& path);

/// Whether the file exists and is write-protected.
bool isReadOnly(const std::string& path);

/// Text that changes whenever the file does, and when it appears or vanishes.
std::string fileStamp(const std::string& path);

/// `path` as seen from `folder`; an absolute path stays as it is.
std::string pathFrom(const std::string& folder, const std::string& path);
/// The same for a path out of a user's file, which has backslashes if that was written on Windows.
std::string writtenPathFrom(const std::string& folder, std::string path);
std::string folderOf(const std::string& path);

/// One spelling for all paths to the same file, whether or not it exists.
std::string canonicalPath(const std::string& path);

/// The ending in lower case, with its dot.
std::string endingOf(const std::string& path);

} // namespace kernlathe

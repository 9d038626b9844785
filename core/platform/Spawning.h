#pragma once

#include <string>
#include <vector>

namespace kernlathe {

/// This process's environment with the changes that ChildProcess describes.
std::vector<std::string> environmentWith(const std::vector<std::string>& changes);

/// The pointers are into the words.
std::vector<char*> nullTerminated(std::vector<std::string>& words);

} // namespace kernlathe

#pragma once

#include "core/tasks/capture/Capture.h"

namespace kernlathe {

/// What the processes of a program have noted in the spool.
struct SpooledEvents {
    Listing listing;
    std::vector<spool::Skipped> skipped;
    std::vector<std::string> failures;
    bool isDamaged = false;
};

/// It holds little in memory, however many launches there were.
SpooledEvents readEvents(const std::string& spoolFolder);

/// The spool's files whose names start with that word and a hyphen.
std::vector<std::string> spooledFiles(const std::string& spoolFolder, std::string_view word);

} // namespace kernlathe

#include "core/base/Files.h"

#include <kernlathe/Offloader.h>

namespace kernlathe {

Source Source::fromFile(const std::string& path, std::string buildOptions)
{
    Source source(readSource(path), std::move(buildOptions));
    source.name = path;
    return source;
}

Offloader::~Offloader() = default;

} // namespace kernlathe

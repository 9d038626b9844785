#include "ui/session/Editors.h"

#include <algorithm>

namespace kernlathe::ui {

OpenSource* Editors::find(const std::string& path) const
{
    const std::vector<OpenSource*> sources = all();
    const auto found = std::ranges::find(sources, path, &OpenSource::path);
    return found != sources.end() ? *found : nullptr;
}

std::vector<OpenFile*> Editors::unsavedFiles() const
{
    std::vector<OpenFile*> files;
    std::ranges::copy_if(all(), std::back_inserter(files), &OpenFile::isUnsaved);
    return files;
}

std::map<std::string, std::string> Editors::unsaved() const
{
    std::map<std::string, std::string> texts;
    for (const OpenFile* file : unsavedFiles())
        texts[file->path()] = file->contents();
    return texts;
}

} // namespace kernlathe::ui

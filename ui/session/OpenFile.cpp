#include "ui/session/OpenFile.h"

#include "core/base/Error.h"

#include <filesystem>

namespace kernlathe::ui {

OpenFile::Sight OpenFile::look() const
{
    try {
        return {true, read()};
    } catch (const Error& error) {
        std::error_code problem;
        return {std::filesystem::exists(path(), problem) || problem, "", error.what()};
    }
}

bool OpenFile::catchUp()
{
    if (path().empty())
        return false;
    const Sight sight = look();
    if (sight == m_lastSight)
        return false;
    m_lastSight = sight;
    m_whyNotRead = sight.problem;
    if (!sight.exists)
        m_disk = Disk::Deleted;
    else
        m_disk = sight.problem.empty() && sight.text == m_knownText ? Disk::Same : Disk::Changed;
    try {
        if (m_disk == Disk::Changed && sight.problem.empty() &&
            ((m_knownText && !isEdited()) || sight.text == contents())) {
            take(sight.text);
            rememberText(sight.text);
        }
    } catch (const Error& error) {
        m_whyNotRead = error.what();
    }
    return true;
}

void OpenFile::reload()
{
    std::string text = read();
    take(text);
    rememberText(std::move(text));
}

void OpenFile::rememberText(std::optional<std::string> text)
{
    // No look gives the second, so the next one is news whatever it finds.
    m_lastSight = text ? Sight{true, *text} : Sight{false};
    m_disk = text ? Disk::Same : Disk::Changed;
    m_knownText = std::move(text);
    m_whyNotRead.clear();
}

} // namespace kernlathe::ui

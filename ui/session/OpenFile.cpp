#include "ui/session/OpenFile.h"

#include "core/base/Error.h"

#include <filesystem>

namespace kernlathe::ui {

OpenFile::DiskCopy OpenFile::read(const std::string& path, Reader reader)
{
    try {
        return {true, reader(path)};
    } catch (const Error& error) {
        std::error_code problem;
        return {std::filesystem::exists(path, problem) || problem, "", error.what()};
    }
}

bool OpenFile::catchUp(const DiskCopy& copy)
{
    if (copy == m_diskCopy)
        return false;
    m_diskCopy = copy;
    m_whyNotRead = copy.problem;
    if (!copy.exists)
        m_onDisk = OnDisk::Deleted;
    else
        m_onDisk = copy.problem.empty() && copy.text == m_knownText ? OnDisk::Same : OnDisk::Changed;
    try {
        if (m_onDisk == OnDisk::Changed && copy.problem.empty() &&
            ((m_knownText && !isEdited()) || copy.text == contents())) {
            take(copy.text);
            rememberText(copy.text);
        }
    } catch (const Error& error) {
        m_whyNotRead = error.what();
    }
    return true;
}

void OpenFile::reload(const std::string& text)
{
    take(text);
    rememberText(text);
}

void OpenFile::rememberText(std::optional<std::string> text)
{
    // read() never gives the second value, so without a text the next catchUp() always finds a change.
    m_diskCopy = text ? DiskCopy{true, *text} : DiskCopy{false};
    m_onDisk = text ? OnDisk::Same : OnDisk::Changed;
    m_knownText = std::move(text);
    m_whyNotRead.clear();
}

} // namespace kernlathe::ui

#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace kernlathe::ui {

/// A file that the window shows and can save, and how it compares with the file on the disk.
class OpenFile {
public:
    enum class OnDisk : uint8_t {
        Same,    ///< As it was read or saved.
        Changed, ///< By another program, and not read again.
        Deleted
    };

    /// What was found when the file was last read.
    struct DiskCopy {
        bool exists = true;
        std::string text;
        std::string problem; ///< Why there is no text.

        bool operator==(const DiskCopy&) const = default;
    };

    /// Gives a file's text, or throws an Error if it cannot be shown.
    using Reader = std::string (*)(const std::string& path);

    /// Not for the GUI thread.
    static DiskCopy read(const std::string& path, Reader reader);

    virtual ~OpenFile() = default;

    /// Empty if it has no file yet.
    virtual const std::string& path() const = 0;

    /// What the window shows.
    virtual std::string contents() const = 0;
    virtual Reader reader() const = 0;

    /// These three are as of the last catchUp().
    OnDisk onDisk() const { return m_onDisk; }
    const DiskCopy& diskCopy() const { return m_diskCopy; }
    bool isUnsaved() const { return isEdited() || m_onDisk != OnDisk::Same; }

    /// What the file had when it was read or saved. An old backup does not say.
    const std::optional<std::string>& knownText() const { return m_knownText; }

    /// Why the last change of another program was not read, other than for the user's edits.
    const std::string& whyNotRead() const { return m_whyNotRead; }

    /// Notes what the disk now has, and takes over another program's text where that loses nothing. Returns whether
    /// anything has changed since the last call.
    bool catchUp(const DiskCopy& copy);

    /// Takes the file's text, which can be undone. Throws an Error if it cannot be shown, and then changes nothing.
    void reload(const std::string& text);

protected:
    /// The file has this text, or had it when a backup was made.
    void rememberText(std::optional<std::string> text);

    /// Whether the user has changed it since it was read or saved.
    virtual bool isEdited() const = 0;

    /// Throws an Error if the text cannot be shown. Afterwards the file counts as not edited.
    virtual void take(const std::string& text) = 0;

private:
    std::optional<std::string> m_knownText;
    DiskCopy m_diskCopy;
    OnDisk m_onDisk = OnDisk::Same;
    std::string m_whyNotRead;
};

} // namespace kernlathe::ui

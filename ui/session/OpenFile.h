#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace kernlathe::ui {

/// A file that the window shows and can save, and how it stands to the file on the disk.
class OpenFile {
public:
    enum class Disk : uint8_t {
        Same,    ///< As it was read or saved.
        Changed, ///< By another program, and not read again.
        Deleted
    };

    /// What a look at the disk found.
    struct Sight {
        bool exists = true;
        std::string text;
        std::string problem; ///< Why there is no text.

        bool operator==(const Sight&) const = default;
    };

    virtual ~OpenFile() = default;

    /// Empty if it has no file yet.
    virtual const std::string& path() const = 0;

    /// What the window shows.
    virtual std::string contents() const = 0;

    /// These three are as of the last catchUp().
    Disk disk() const { return m_disk; }
    const Sight& lastSight() const { return m_lastSight; }
    bool isUnsaved() const { return isEdited() || m_disk != Disk::Same; }

    /// What the file had when it was read or saved. An old backup does not say.
    const std::optional<std::string>& knownText() const { return m_knownText; }

    /// Why the last change of another program was not read, other than for the user's edits.
    const std::string& whyNotRead() const { return m_whyNotRead; }

    /// Looks at the disk, and takes over another program's text where that loses nothing. Returns whether there was
    /// anything new.
    bool catchUp();

    /// Takes the file's text, which can be undone. Throws an Error if it cannot be read, and then changes nothing.
    void reload();

protected:
    /// The file has this text, or had it when a backup was made.
    void rememberText(std::optional<std::string> text);

    /// Whether the user has changed it since it was read or saved.
    virtual bool isEdited() const = 0;

    /// These two throw an Error for what cannot be shown. After take() it is not edited.
    virtual std::string read() const = 0;
    virtual void take(const std::string& text) = 0;

private:
    Sight look() const;

    std::optional<std::string> m_knownText;
    Sight m_lastSight;
    Disk m_disk = Disk::Same;
    std::string m_whyNotRead;
};

} // namespace kernlathe::ui

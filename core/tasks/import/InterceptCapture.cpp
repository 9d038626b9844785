#include "core/tasks/import/InterceptCapture.h"

#include "core/base/Files.h"
#include "core/base/Limits.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/model/Number.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <regex>

namespace kernlathe {
namespace {

/// The entries of a folder, by their names in lower case: the captures of Windows and macOS ignore it.
using FolderEntries = std::map<std::string, std::string>;

FolderEntries entriesIn(const std::string& folder)
{
    FolderEntries entries;
    std::error_code ignored;
    for (const std::filesystem::path& path : std::filesystem::directory_iterator(folder, ignored)) {
        if (const std::string name = path.filename(); !name.starts_with('.'))
            entries[lowered(name)] = path;
    }
    return entries;
}

void collectCaptures(const std::string& folder, int depth, std::vector<std::string>& found)
{
    const FolderEntries entries = entriesIn(folder);
    if (entries.contains("worksizes.txt") || entries.contains("kernelname.txt")) {
        found.push_back(folder);
        return;
    }
    for (const auto& [name, path] : depth > 0 ? entries : FolderEntries())
        collectCaptures(path, depth - 1, found);
}

/// The number that the pattern's one group matches in the name.
std::optional<uint64_t> numberInName(const std::string& name, const char* pattern)
{
    std::smatch match;
    if (!std::regex_search(name, match, std::regex(pattern)) || match[1].length() > 18)
        return std::nullopt;
    return std::stoull(match[1]);
}

std::string textOfFile(const std::string& path)
{
    return std::string(trimmed(withoutByteOrderMark(readFile(path, {limits::projectBytes}))));
}

std::vector<uint64_t> countsIn(std::string_view text, const std::string& path)
{
    std::vector<uint64_t> counts;
    for (const std::string_view word : split(text, " \t\r\n,;")) {
        const std::optional<uint64_t> count = parseNumber(word).value_or(Number::ofSigned(-1)).asCount();
        if (!count)
            refuse({}, "'{}' should hold whole numbers, and has '{}'.", path, excerpt(word));
        counts.push_back(*count);
    }
    return counts;
}

std::vector<uint64_t> countsOfFile(const std::string& path, size_t wanted)
{
    std::vector<uint64_t> counts = countsIn(textOfFile(path), path);
    if (counts.size() < wanted)
        refuse({}, "'{}' should hold {}, and has {}.", path, counted(wanted, "number"), counts.size());
    return counts;
}

spool::SamplerForm samplerOfFile(const std::string& path)
{
    const std::string text = lowered(textOfFile(path));
    const auto has = [&](std::string_view word) { return text.find(word) != npos; };
    // In the order of OpenCL's codes. A later one counts first, since it may have an earlier one in it.
    uint32_t mode = has("mirrored_repeat") ? 4 : has("repeat") ? 3 : has("clamp_to_edge") ? 1 : has("clamp") ? 2 : 0;
    if (mode == 0 && !has("none"))
        mode = 2; // OpenCL's default.
    return {has("true") || !has("false"), 0x1130 + mode, has("linear") ? 0x1141U : 0x1140U};
}

class InterceptReader {
public:
    InterceptReader(std::string folder, CapturedLaunch& captured)
        : m_folder(std::move(folder)), m_entries(entriesIn(m_folder)), m_captured(captured), m_launch(captured.launch)
    {
    }

    void read()
    {
        const std::string name = std::filesystem::path(canonicalPath(m_folder)).filename();
        m_launch.index = numberInName(name, "^Enqueue_([0-9]+)").value_or(0);
        m_launch.kernel = textOfFile(required(m_entries.contains("knlname.txt") ? "knlName.txt" : "kernelName.txt"));
        readProgram();
        readRange();
        readArguments();
        readMemories();
    }

private:
    const std::string& required(const std::string& name) const
    {
        if (!m_entries.contains(lowered(name)))
            refuse({}, "'{}' has no {}.", m_folder, name);
        return m_entries.at(lowered(name));
    }

    void readProgram()
    {
        spool::Program program;
        spool::Unit& unit = program.units.emplace_back();
        if (m_entries.contains("kernel.cl"))
            unit.text = readFile(m_entries.at("kernel.cl"), {limits::sourceBytes});
        unit.text.erase(unit.text.find_last_not_of('\0') + 1);
        // A program that has no source gets an empty kernel.cl.
        if (trimmed(unit.text).empty()) {
            if (!m_entries.contains("kernel.spv"))
                refuse({},
                       "'{}' has neither a source in kernel.cl nor a kernel.spv, as happens to programs that are "
                       "linked or "
                       "come from a cache. Its DeviceBinary runs only on the driver that made it.",
                       m_folder);
            program.form = spool::Program::Form::Spirv;
            unit.text = readFile(m_entries.at("kernel.spv"), {limits::sourceBytes});
        }
        if (m_entries.contains("buildoptions.txt"))
            unit.options = textOfFile(m_entries.at("buildoptions.txt"));
        std::erase(unit.options, '\0');
        // Includes are not part of such a capture, so the user can put them beside its source.
        program.folder = canonicalPath(m_folder);
        m_captured.program = std::make_shared<const spool::Program>(std::move(program));
    }

    void readRange()
    {
        const std::string& path = required("worksizes.txt");
        const std::string text = textOfFile(path);
        std::vector<std::vector<uint64_t>> lines;
        for (const std::string_view line : split(text, "\r\n")) {
            if (!trimmed(line).empty())
                lines.push_back(countsIn(line, path));
        }
        const auto differs = [&](const auto& line) { return line.size() != lines[0].size() || line.size() > 3; };
        if (lines.size() != 3 || std::ranges::any_of(lines, differs))
            refuse(
                {},
                "'{}' should have three lines, for the global size, the local size and the offset, each with the same "
                "one to three dimensions.",
                path);
        m_launch.global = lines[0];
        m_launch.local = std::ranges::count(lines[1], 0) > 0 ? std::vector<uint64_t>() : lines[1];
        m_launch.offset = lines[2];
    }

    spool::Argument& argumentAt(uint64_t index)
    {
        constexpr uint64_t mostArguments = 4096;
        if (index >= mostArguments)
            refuse({}, "'{}' has an argument {}, and no kernel has so many.", m_folder, index);
        m_launch.arguments.resize(std::max<size_t>(m_launch.arguments.size(), index + 1));
        m_launch.arguments[index].isSet = true;
        return m_launch.arguments[index];
    }

    void readArguments()
    {
        for (const auto& [name, path] : m_entries) {
            if (const auto value = numberInName(name, R"(^argument([0-9]+)\.bin$)"))
                argumentAt(*value).bytes = readFile(path, {limits::elementBytes});
            else if (const auto local = numberInName(name, R"(^local([0-9]+)\.txt$)"))
                argumentAt(*local).size = countsOfFile(path, 1)[0];
            else if (const auto sampler = numberInName(name, R"(^sampler([0-9]+)\.txt$)"))
                argumentAt(*sampler).sampler = samplerOfFile(path);
            else if (const auto shared = numberInName(name, R"(^svm_arg_offset_([0-9]+)\.txt$)"))
                argumentAt(*shared).offset = countsOfFile(path, 1)[0];
        }
    }

    /// By the index of their argument.
    std::map<uint64_t, std::string> dumpsIn(const char* name) const
    {
        std::map<uint64_t, std::string> dumps;
        for (const auto& [file, path] : m_entries.contains(name) ? entriesIn(m_entries.at(name)) : FolderEntries()) {
            if (const auto index = numberInName(file, R"(.*arg_([0-9]+).*\.(?:bin|raw)$)"))
                dumps[*index] = path;
        }
        return dumps;
    }

    std::optional<spool::ImageForm> imageAt(uint64_t index) const
    {
        const auto found = m_entries.find(fmt::format("image_metadata_{}.txt", index));
        if (found == m_entries.end())
            return std::nullopt;
        // Three sides, the size of a pixel, two pitches, the channel type and the channel order. The dumps have no
        // padding.
        const std::vector<uint64_t> counts = countsOfFile(found->second, 8);
        const auto side = [&](size_t which) { return std::max<uint64_t>(counts[which], 1); };
        return spool::ImageForm{
            0, static_cast<uint32_t>(counts[7]), static_cast<uint32_t>(counts[6]), {side(0), side(1), side(2)}};
    }

    void readMemories()
    {
        std::map<uint64_t, std::string> after = dumpsIn("post");
        std::map<std::string, uint64_t> positions;
        std::vector<std::array<std::string, 2>> files;
        for (const auto& [index, path] : dumpsIn("pre")) {
            spool::Argument& argument = argumentAt(index);
            // Equal handles are one object. Pointers into shared virtual memory are one if they have the same start.
            uint64_t handle = 0;
            std::copy_n(argument.bytes.begin(), std::min(argument.bytes.size(), sizeof handle),
                        reinterpret_cast<char*>(&handle));
            const bool isShared = m_entries.contains(fmt::format("svm_arg_offset_{}.txt", index));
            const std::optional<uint64_t> number = numberInName(lowered(path), R"(_buffer_([0-9]+)\.bin$)");
            const std::string object = isShared && number ? fmt::format("number {}", *number)
                                       : handle != 0      ? fmt::format("handle {}", handle)
                                                          : path;
            const auto [found, isNew] = positions.try_emplace(object, files.size());
            argument.memory = found->second;
            if (!isNew)
                continue;
            m_launch.memories.push_back({files.size(), readableSize(path).count, imageAt(index)});
            files.push_back({path, after[index]});
            const uint64_t bytes = m_launch.memories.back().bytes;
            if (bytes == 0 || bytes > limits::dataBytes ||
                (!after[index].empty() && readableSize(after[index]).count != bytes))
                refuse({}, "'{}' is empty, too large, or not of the size that it has under Post.", path);
        }
        if (std::ranges::all_of(files, [](const auto& each) { return each[1].empty(); }))
            m_captured.whyUnfinished = "Its capture has no data under Post.";
        m_captured.read = [files](size_t position, bool isAfter) -> MemoryPtr {
            const std::string& path = files.at(position).at(isAfter ? 1 : 0);
            if (path.empty())
                return nullptr;
            MemoryPtr memory = allocateOnHeap(readableSize(path).count);
            if (!std::ifstream(path, std::ios::binary)
                     .read(reinterpret_cast<char*>(memory->data()), static_cast<std::streamsize>(memory->size())))
                refuse({}, "cannot read '{}'.", path);
            return memory;
        };
    }

    std::string m_folder;
    FolderEntries m_entries;
    CapturedLaunch& m_captured;
    spool::Launch& m_launch;
};

} // namespace

std::vector<std::string> findInterceptCaptures(const std::string& path)
{
    if (std::error_code problem; !std::filesystem::is_directory(path, problem))
        refuse({}, "cannot read '{}': {}.", path, problem ? problem.message() : "it is not a folder");
    std::vector<std::string> found;
    collectCaptures(path, 3, found);
    if (found.empty())
        refuse({},
               "'{}' holds no capture of the Intercept Layer. That is a folder such as Replay/Enqueue_1_NAME, with a "
               "worksizes.txt.",
               path);
    return found;
}

void readInterceptCapture(const std::string& folder, CapturedLaunch& captured)
{
    InterceptReader(folder, captured).read();
}

} // namespace kernlathe

#include "core/tasks/capture/Snapshots.h"

#include "core/base/Files.h"
#include "core/base/Refuse.h"
#include "core/tasks/capture/Events.h"

#include <algorithm>
#include <filesystem>
#include <fstream>

namespace kernlathe {
namespace {

using SnapshotState = spool::SnapshotHeader::State;
using SpooledPrograms = std::map<uint64_t, std::shared_ptr<const spool::Program>>;

void readSpooled(const std::string& path, uint64_t offset, void* to, uint64_t size)
{
    if (!std::ifstream(path, std::ios::binary)
             .seekg(static_cast<std::streamoff>(offset))
             .read(static_cast<char*>(to), static_cast<std::streamsize>(size)))
        refuse({}, "{}", spool::Damaged().what());
}

bool isSound(const spool::Launch& launch, uint64_t fileBytes)
{
    return std::ranges::all_of(launch.memories,
                               [&](const spool::Memory& each) {
                                   return each.bytes <= fileBytes && (!each.image || each.image->sides.size() == 3);
                               }) &&
           std::ranges::all_of(launch.arguments, [&](const spool::Argument& each) {
               return !each.memory || *each.memory < launch.memories.size();
           });
}

std::optional<CapturedLaunch> readSnapshot(const std::string& path, SpooledPrograms& programs, SnapshotState& state)
{
    const uint64_t fileBytes = readableSize(path).count;
    spool::SnapshotHeader header;
    if (fileBytes >= sizeof header)
        readSpooled(path, 0, &header, sizeof header);
    state = header.state;
    if (state == SnapshotState::Empty)
        return std::nullopt;
    if (state > SnapshotState::Finished || header.launchBytes > fileBytes)
        throw spool::Damaged();
    std::string description(header.launchBytes, '\0');
    readSpooled(path, sizeof header, description.data(), description.size());
    CapturedLaunch captured{spool::decoded<spool::Launch>(description)};
    const spool::Launch& launch = captured.launch;
    if (!isSound(launch, fileBytes))
        throw spool::Damaged();
    std::shared_ptr<const spool::Program>& program = programs[launch.program];
    if (!program)
        program = std::make_shared<const spool::Program>(spool::decoded<spool::Program>(
            readFile(fmt::format("{}/program-{}", folderOf(path), launch.program), {limits::messageBytes})));
    captured.program = program;
    static constexpr std::array reasons{"", "It had not ended when the program did.", "The driver refused it.",
                                        "It failed on the device.", ""};
    captured.whyUnfinished = reasons.at(static_cast<size_t>(state));
    captured.file = path;
    captured.read = [path, memories = launch.memories, starts = spool::layoutOf(launch, header.launchBytes),
                     hasEnded = state == SnapshotState::Finished](size_t position, bool isAfter) -> MemoryPtr {
        if (isAfter && !hasEnded)
            return nullptr;
        MemoryPtr memory = allocateOnHeap(memories.at(position).bytes);
        readSpooled(path, starts[isAfter ? memories.size() + position : position], memory->data(), memory->size());
        return memory;
    };
    return captured;
}

} // namespace

Snapshots readSnapshots(const std::string& spoolFolder)
{
    Snapshots snapshots;
    SpooledPrograms programs;
    for (const std::string_view kind : {"launch", "standby"}) {
        for (const std::string& path : spooledFiles(spoolFolder, kind)) {
            try {
                SnapshotState state{};
                if (std::optional<CapturedLaunch> captured = readSnapshot(path, programs, state))
                    (kind == "launch" && state != SnapshotState::Refused ? snapshots.chosen : snapshots.others)
                        .push_back(std::move(*captured));
            } catch (const std::runtime_error& error) {
                snapshots.warnings.push_back(
                    {{},
                     Severity::Warning,
                     fmt::format("{} is lost: {}", std::filesystem::path(path).filename().string(), error.what())});
            }
        }
    }
    for (std::vector<CapturedLaunch>* list : {&snapshots.chosen, &snapshots.others})
        std::ranges::sort(*list, {}, [](const CapturedLaunch& each) { return each.launch.index; });
    return snapshots;
}

} // namespace kernlathe

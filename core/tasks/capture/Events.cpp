#include "core/tasks/capture/Events.h"

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>

namespace kernlathe {
namespace {

class SpooledEventReader {
public:
    void readProcess(const std::string& path)
    {
        std::ifstream file(path, std::ios::binary);
        std::string chunk(spool::chunkBytes, '\0');
        try {
            while (file.read(chunk.data(), spool::chunkBytes))
                readChunk(chunk);
        } catch (const spool::Damaged&) {
            m_events.isDamaged = true;
        }
        bool isFirst = true;
        for (const auto& [serial, command] : std::exchange(m_open, {})) {
            add(command, nullptr);
            if (command.kind == Kind::Launch && std::exchange(isFirst, false))
                m_events.listing.unended.push_back({command.index, command.name});
        }
    }

    SpooledEvents finish()
    {
        Listing& listing = m_events.listing;
        std::ranges::sort(listing.launches, {}, &ListedLaunch::index);
        std::ranges::sort(listing.unended, {}, &ListedLaunch::index);
        for (const auto& [key, total] : m_totals)
            (key.first ? listing.kernels : listing.transfers).push_back(total);
        std::ranges::stable_sort(listing.kernels, std::greater(), &ListedTotal::ms);
        std::ranges::stable_sort(listing.transfers, std::greater(), &ListedTotal::ms);
        trimTimeline();
        const double start = listing.timeline.empty() ? 0 : listing.timeline[0].startMs;
        for (Span& span : listing.timeline)
            span.startMs -= start;
        return std::move(m_events);
    }

private:
    using Kind = spool::Enqueued::Kind;

    void readChunk(std::string_view rest)
    {
        for (uint32_t size = 0; rest.size() >= sizeof size; rest.remove_prefix(size)) {
            std::memcpy(&size, rest.data(), sizeof size);
            rest.remove_prefix(sizeof size);
            if (size == 0)
                return;
            if (size > rest.size())
                throw spool::Damaged();
            readRecord(rest.substr(0, size));
        }
    }

    void readRecord(std::string_view bytes)
    {
        const auto tag = spool::decode<spool::Tag>(bytes);
        if (tag == spool::Tag::Enqueued) {
            auto command = spool::decoded<spool::Enqueued>(bytes);
            if (command.kind > Kind::Copy)
                throw spool::Damaged();
            const uint64_t serial = command.serial;
            m_open[serial] = std::move(command);
        } else if (tag == spool::Tag::Finished) {
            const auto finished = spool::decoded<spool::Finished>(bytes);
            if (const auto command = m_open.extract(finished.serial))
                add(command.mapped(), &finished);
        } else if (tag == spool::Tag::Skipped && m_events.skipped.size() < limits::listedLaunches) {
            m_events.skipped.push_back(spool::decoded<spool::Skipped>(bytes));
        } else if (tag == spool::Tag::Failure) {
            m_events.failures.push_back(spool::decoded<spool::Failure>(bytes).sentence);
        }
    }

    void add(const spool::Enqueued& command, const spool::Finished* finished)
    {
        constexpr double nsPerMs = 1e6;
        const bool isLaunch = command.kind == Kind::Launch;
        const int error = finished ? finished->error : 0;
        std::optional<double> ms;
        if (finished && finished->ns)
            ms = static_cast<double>(*finished->ns) / nsPerMs;
        Listing& listing = m_events.listing;
        if (isLaunch && command.index < limits::listedLaunches)
            listing.launches.push_back(
                {command.index, command.name, command.global, command.local, ms, finished != nullptr, error});
        if (!isLaunch && error != 0)
            return;
        ListedTotal& total = m_totals[{isLaunch, command.name}];
        total = {command.name, total.count + 1, total.ms + ms.value_or(0)};
        if (!ms)
            return;
        ++listing.commandCount;
        listing.timeline.push_back({static_cast<Span::Kind>(command.kind), command.name,
                                    static_cast<int>(command.queue),
                                    static_cast<double>(command.hostNs + finished->waitedNs) / nsPerMs, *ms});
        if (listing.timeline.size() >= 2 * limits::listedCommands)
            trimTimeline();
    }

    void trimTimeline()
    {
        std::vector<Span>& timeline = m_events.listing.timeline;
        std::ranges::stable_sort(timeline, {}, &Span::startMs);
        timeline.resize(std::min<size_t>(timeline.size(), limits::listedCommands));
    }

    SpooledEvents m_events;
    std::map<uint64_t, spool::Enqueued> m_open; ///< Of the current process, by serial.
    std::map<std::pair<bool, std::string>, ListedTotal> m_totals;
};

} // namespace

SpooledEvents readEvents(const std::string& spoolFolder)
{
    SpooledEventReader reader;
    for (const std::string& path : spooledFiles(spoolFolder, "events"))
        reader.readProcess(path);
    return reader.finish();
}

std::vector<std::string> spooledFiles(const std::string& spoolFolder, std::string_view word)
{
    std::vector<std::string> paths;
    std::error_code ignored;
    for (const std::filesystem::path& path : std::filesystem::directory_iterator(spoolFolder, ignored)) {
        if (path.filename().string().starts_with(std::string(word) + "-"))
            paths.push_back(path.string());
    }
    return paths;
}

} // namespace kernlathe

#include "core/tasks/trace/Trace.h"

#include "app/cli/Command.h"
#include "app/cli/DeviceFlags.h"
#include "app/cli/ProjectFlags.h"
#include "app/cli/Reports.h"
#include "core/base/Files.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/compat/DeviceChoice.h"
#include "core/tasks/trace/Values.h"

#include <filesystem>

namespace kernlathe::cli {

namespace {

Extent coordinatesIn(std::string_view flag, std::string_view text)
{
    Extent numbers;
    for (const std::string_view word : split(text, ", ()")) {
        const std::optional<uint64_t> number = parseNumber(word).value_or(Number::ofSigned(-1)).asCount();
        if (!number)
            refuse({}, "{} takes whole numbers from 0, such as 3,4, not '{}'.", flag, excerpt(text));
        numbers.push_back(*number);
    }
    if (numbers.empty() || numbers.size() > 3)
        refuse({}, "{} takes one to three numbers, not '{}'.", flag, excerpt(text));
    return numbers;
}

/// Quotes the lines that a trace names.
class SourceLines {
public:
    std::string_view at(const Place& place)
    {
        const auto [file, isNew] = m_files.try_emplace(place.file);
        const std::string text = isNew && place.line > 0 ? readSource(place.file) : "";
        for (std::string_view rest = withoutByteOrderMark(text); !rest.empty();)
            file->second.emplace_back(trimmed(takeLine(rest)));
        const auto index = static_cast<size_t>(place.line - 1);
        return index < file->second.size() ? std::string_view(file->second[index]) : "";
    }

private:
    std::map<std::string, std::vector<std::string>> m_files;
};

void sayEvents(const TraceResult& result, Console& console)
{
    const Trace& trace = result.trace;
    SourceLines lines;
    for (size_t i = 0; i < trace.events.size(); ++i) {
        const Event& event = trace.events[i];
        if (i == trace.resumesAt)
            console.say("  … The middle of the record is missing. …");
        const std::string place =
            fmt::format("{}:{}", std::filesystem::path(event.place.file).filename().string(), event.place.line);
        const std::string indent(2 * size_t{event.depth}, ' ');
        const bool isFocus = i == result.focus && !result.remark.empty();
        console.say(fmt::format("{} {:<18} {}{}", isFocus ? '>' : ' ', place, indent, lines.at(event.place)));
        if (const std::string summary = summaryOf(event); !summary.empty())
            console.say(fmt::format("  {:<18} {}    {}", "", indent, summary));
    }
}

class TraceCommand final : public Command {
public:
    TraceCommand() : Command("trace", "Record one work-item on the device, line by line") {}

    void addFlags(Flags& flags) override
    {
        m_device.addTo(flags, options);
        m_project.addWithLaunchTo(flags);
        flags.addText("--item", "X[,Y[,Z]]", m_itemText, "The global id of the work-item");
        flags.addAssignments("--element", "NAME=I|X,Y", m_elements, "The work-item that last wrote this element");
        flags.addSwitch("--first-nan", m_findsNan, "The work-item that made the first NaN or infinity");
        flags.addCount("--launch", m_item.launch, 0, UINT32_MAX,
                       "The launch of --item (default 0), or the last that counts for --element");
        flags.noteUse("--launch", m_hasLaunch);
        flags.addCount("--piece", m_item.piece, 0, UINT32_MAX, "The piece of --item, in a step with a stated chunk");
        flags.addText("--other-device", "TEXT", m_otherDevice, "Record it there too, and show where the values part");
        flags.addUntuned(options);
    }

    Status run(const TaskContext& context, Console& console) override
    {
        console.json = toJson(TraceResult{});
        chooseTarget();
        m_request.project = m_project.load();
        if (m_otherDevice.empty()) {
            m_request.device = m_device.open(context, console);
        } else {
            const DeviceList list = context.runner().listDevices(context.options);
            console.report(list.failures);
            m_request.device = chooseDevice(list, m_device.wanted);
            m_request.otherDevice = chooseDevice(list, m_otherDevice);
            if (m_request.otherDevice == m_request.device)
                refuse({}, "--other-device names {}, which is the chosen device.", m_request.device.name);
        }
        const TraceResult result = m_project.inferAndRun(m_request, m_request.device, context, console);
        showRemarks(result.report, console);
        if (!result.report.finished())
            return result.report.status;
        if (!result.trace.events.empty())
            console.say(fmt::format("Recorded {}, on {}.", titleOf(result.trace), result.report.deviceTitle()));
        sayEvents(result, console);
        if (result.trace.events.empty()) {
            console.say(result.remark);
        } else if (!result.remark.empty()) {
            const Place& place = result.trace.events[result.focus].place;
            console.say(fmt::format("{}:{}: {}", place.file, place.line, result.remark));
        }
        return result.report.status;
    }

private:
    void chooseTarget()
    {
        if (m_elements.size() + (m_itemText.empty() ? 0 : 1) + (m_findsNan ? 1 : 0) != 1)
            refuse({}, "trace needs exactly one of --item, --element and --first-nan.");
        if (m_itemText.empty() && (m_item.piece != 0 || (m_findsNan && m_hasLaunch)))
            refuse({}, "{} cannot be given with {}.", m_item.piece != 0 ? "--piece" : "--launch",
                   m_findsNan ? "--first-nan" : "--element");
        if (m_findsNan) {
            m_request.target = FirstNan{};
        } else if (m_elements.empty()) {
            m_item.id = coordinatesIn("--item", m_itemText);
            m_request.target = m_item;
        } else {
            m_request.target = WriterOfElement{m_elements[0].name, coordinatesIn("--element", m_elements[0].value),
                                               m_hasLaunch ? std::optional(m_item.launch) : std::nullopt};
        }
    }

    DeviceFlags m_device;
    ProjectFlags m_project;
    TraceRequest m_request;
    WorkItem m_item;
    std::string m_itemText;
    std::string m_otherDevice;
    Assignments m_elements;
    bool m_findsNan = false;
    bool m_hasLaunch = false;
};

} // namespace

std::unique_ptr<Command> makeTraceCommand()
{
    return std::make_unique<TraceCommand>();
}

} // namespace kernlathe::cli

#include "ui/editor/DebugMarks.h"

#include "core/tasks/trace/Values.h"
#include "ui/widgets/Text.h"

namespace kernlathe::ui {

namespace {

void revealPosition(EditorTabs& tabs, Session& session)
{
    const Debugger& debugger = session.debugger;
    const Event& event = debugger.trace()->events[debugger.position()];
    const Place place = debugger.placeOf(event);
    if (auto* editor = dynamic_cast<SourceEditor*>(tabs.Editors::find(place.file))) {
        tabs.select(*editor, false);
        editor->setCursorPosition(place.line - 1, 0);
        editor->ensureLineVisible(place.line);
        editor->ensureLineVisible(place.line - 1);
    } else if (place.line > 0) {
        session.jumpTo(event.place);
    }
}

} // namespace

void showDebugMarks(SourceEditor& editor, const Debugger& debugger)
{
    std::map<int, QString> values;
    std::optional<int> current;
    if (debugger.isCurrent()) {
        const Trace& trace = *debugger.trace();
        for (const size_t index : latestOfEachLine(trace, debugger.position())) {
            const Place place = debugger.placeOf(trace.events[index]);
            if (place.file != editor.path())
                continue;
            values[place.line - 1] = toQt(summaryOf(trace.events[index], 60));
            current = index == debugger.position() ? place.line - 1 : current;
        }
    }
    editor.showValues(std::move(values), current);
}

void addDebugMarks(EditorTabs& tabs, Session& session, Commands& commands)
{
    Debugger& debugger = session.debugger;
    QObject::connect(&debugger, &Debugger::changed, &tabs, [&] {
        for (OpenSource* source : tabs.all())
            showDebugMarks(dynamic_cast<SourceEditor&>(*source), debugger);
    });
    QObject::connect(&debugger, &Debugger::moved, &tabs, [&] { revealPosition(tabs, session); });

    const auto hasEditor = [&] { return tabs.current() != nullptr; };
    const auto canRun = [&] { return tabs.current() && debugger.isCurrent(); };
    const auto toBreakpoint = [&](Direction direction) {
        return [&tabs, &debugger, direction] {
            std::vector<Place> lines;
            for (OpenSource* source : tabs.all()) {
                for (const int line : dynamic_cast<SourceEditor&>(*source).breakpoints())
                    lines.push_back({source->path(), line + 1});
            }
            debugger.runTo(lines, direction, true);
        };
    };
    const auto toCursor = [&](Direction direction) {
        return [&tabs, &debugger, direction] { debugger.runTo({tabs.current()->caret()}, direction, false); };
    };
    commands.add(
        {Menu::Debug, 310}, "toggleBreakpoint", EditorTabs::tr("Toggle &Breakpoint"), EditorTabs::tr("Ctrl+Shift+B"),
        [&] { tabs.current()->toggleBreakpoint(tabs.current()->caret().line - 1); }, hasEditor);
    commands.add({Menu::Debug, 320}, "toBreakpoint", EditorTabs::tr("&Continue to Breakpoint"), Qt::Key_F12,
                 toBreakpoint(Direction::Forward), canRun);
    commands.add({Menu::Debug, 330}, "backToBreakpoint", EditorTabs::tr("Back to Breakpoint"),
                 EditorTabs::tr("Ctrl+F12"), toBreakpoint(Direction::Back), canRun);
    commands.add({Menu::Debug, 340}, "toCursor", EditorTabs::tr("Run to C&ursor"), Qt::Key_F4,
                 toCursor(Direction::Forward), canRun);
    commands.add({Menu::Debug, 350}, "backToCursor", EditorTabs::tr("Back to Cursor"), EditorTabs::tr("Shift+F4"),
                 toCursor(Direction::Back), canRun);
}

} // namespace kernlathe::ui

#include "ui/editor/RenameSymbol.h"

#include "core/base/Refuse.h"
#include "core/editor/Renaming.h"
#include "core/project/edit/Editing.h"
#include "ui/widgets/Text.h"

#include <QInputDialog>

namespace kernlathe::ui {
namespace {

/// A use could be missed in a program that is out of date, or that Clang could not read.
std::shared_ptr<const Program> currentProgram(const Session& session)
{
    const std::shared_ptr<const Program>& program = session.scheduler.program();
    if (!program || !session.scheduler.isProgramCurrent())
        refuse({}, "the source is still being read. Try again in a moment.");
    if (hasErrors(program->diagnostics))
        refuse({}, "the source has errors, so not all uses can be found.");
    return program;
}

QString renameEverywhere(const Program& program, const NameUses& thing, const std::string& to, Session& session)
{
    const Renaming renaming = planRenaming(program, thing, to);
    std::map<std::string, std::vector<Place>> byFile;
    for (const Place& place : renaming.places)
        byFile[place.file].push_back(place);

    const uint64_t edits = session.editCount();
    OpenSource* shown = session.editors().current();
    std::map<OpenSource*, std::vector<Place>> bySource;
    for (const auto& [file, places] : byFile) {
        if (file == session.document.path())
            refuse({}, "'{}' comes from the project's defines.", thing.name);
        bySource[&session.files.open(file)] = places;
    }
    session.editors().select(*shown, true);
    const auto fits = [&](const auto& each) { return each.first->hasAt(each.second, thing.name); };
    if (edits != session.editCount() || !std::ranges::all_of(bySource, fits))
        refuse({}, "not every use of '{}' is where Clang saw it.", thing.name);

    session.document.change([&](Project& project) {
        for (const NameUses& each : renaming.things)
            followRenaming(project, program, each, to);
    });
    for (const auto& [source, places] : bySource)
        source->replaceAt(places, thing.name, to);
    const QString done = QObject::tr("Renamed '%1' to '%2'. Places changed: %3.")
                             .arg(toQt(thing.name), toQt(to))
                             .arg(renaming.places.size());
    return program.inactive.empty() ? done : QObject::tr("%1 Inactive #if branches were left as they are.").arg(done);
}

} // namespace

void renameSymbolAt(const Place& place, Session& session, QWidget& window)
{
    session.disk.run([place, &session, &window] {
        try {
            session.files.catchUp();
            const std::shared_ptr<const Program> program = currentProgram(session);
            const NameUses* thing = nameAt(*program, place);
            if (!thing)
                refuse({}, "the caret is not on a name that the sources declare.");
            const std::string to =
                QInputDialog::getText(&window, QObject::tr("Rename Symbol"), QObject::tr("The new name:"),
                                      QLineEdit::Normal, toQt(thing->name))
                    .trimmed()
                    .toStdString();
            if (!to.empty() && to != thing->name)
                session.setStatus(renameEverywhere(*program, *thing, to, session));
        } catch (const Error& error) {
            session.setStatus(QObject::tr("Nothing was renamed: %1").arg(toQt(error.what())));
        }
    });
}

} // namespace kernlathe::ui

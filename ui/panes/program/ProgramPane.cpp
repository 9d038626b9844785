#include "ui/panes/program/ProgramPane.h"

#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/model/BuildOptions.h"
#include "core/project/edit/Editing.h"
#include "ui/widgets/Controls.h"
#include "ui/widgets/Text.h"

#include <QLineEdit>

namespace kernlathe::ui {

ProgramPane::ProgramPane(const Workbench& workbench)
    : ValueForm(workbench, tr("Program"), {tr("Setting"), tr("Value")},
                {key::format, key::program, key::programs, key::tune, key::workarounds})
{
    connect(&document(), &Document::edited, this, &ProgramPane::refresh);
}

void ProgramPane::choosePathFor(const Path& list)
{
    session().disk.run([this, list] {
        const std::string path = list.back() == key::include ? dialogs().askForFolder(tr("Add a Folder"))
                                                             : dialogs().askForFile(tr("Add a File"));
        if (path.empty())
            return;
        if (list.back() == key::sources)
            session().files.open(path);
        document().change(document().prepared(
            [&](Project& project) { appendTo(project.root, list, Value::ofText(pathWithin(project, path))); }));
    });
}

void ProgramPane::openSource(const Path& source)
{
    session().disk.run([this, source, project = document().project()] {
        for (const std::string& path : session().disk.waitFor([&] { return project.filesAt(source); }))
            session().files.open(path).jumpTo({path, 1});
    });
}

void ProgramPane::refresh()
{
    if (!document().isOpen()) {
        present("", [] {});
        return;
    }
    const Path rules{key::tune, key::require};
    std::string outline;
    std::vector<Path> lists{rules};
    for (const Path& program : programsIn(root())) {
        outline += joined(program) + joined(namesOf(root().find(program)->membersOf(key::defines)));
        for (const char* list : {key::sources, key::include, key::binaries})
            lists.push_back(extended(program, list));
    }
    for (const Path& list : lists) {
        for (const Path& item : itemsIn(root(), list))
            outline += joined(item);
    }
    present(outline, [&] {
        addProgram(nullptr, {key::program});
        for (const Value& each : root().membersOf(key::programs))
            addFurtherProgram({key::programs, each.name});
        const auto add = [this] {
            std::string name;
            for (int number = 2; name.empty() || root().find(Path{key::programs, name}); ++number)
                name = "program" + std::to_string(number);
            choosePathFor({key::programs, name, key::sources});
        };
        addRow(nullptr, {}, button({"programs.add", tr("Add a Program…"), add}));
        addList(nullptr, tr("Tuning requires"), rules,
                rebuilding([rules](Project& project) { appendTo(project.root, rules, Value::ofText("1")); }));
        addRow(nullptr, {tr("Tuning goal")},
               choiceField({key::tune, key::goal}, {goalNames.begin(), goalNames.end()}, true));
        addRow(nullptr, {tr("Tuning tolerance")},
               sideBySide(this, {textField({key::tune, key::abs}, key::abs), textField({key::tune, key::rel}, key::rel),
                                 textField({key::tune, key::ulp}, key::ulp)}));
    });
}

void ProgramPane::addProgram(QTreeWidgetItem* parent, const Path& program)
{
    for (const auto& [key, title] :
         {std::pair(key::sources, tr("Sources")), std::pair(key::include, tr("Include folders")),
          std::pair(key::binaries, tr("Binaries"))})
        addList(parent, title, extended(program, key), [this, list = extended(program, key)] { choosePathFor(list); });
    addDefines(parent, program);
    const Path defined = extended(program, key::defineParams);
    addRow(parent, {tr("Define parameters")},
           boundField(
               nameOf(defined), tr("their names, or true for all"), [this, defined] { return textAt(defined); },
               [this, defined](const QString& text) {
                   document().set(defined,
                                  text.trimmed() == "true" ? Value::ofBoolean(true) : valueOf(text, Reading::Names));
               }));
    std::vector<std::string> languages{tr("default").toStdString()};
    languages.insert(languages.end(), standardNames.begin(), standardNames.end());
    addRow(parent, {tr("Language")}, choiceField(extended(program, key::standard), languages, true));
    const Path options = extended(program, key::options);
    addRow(parent, {tr("Options")},
           boundField(
               nameOf(options), "-cl-fast-relaxed-math",
               [this, options] {
                   QStringList words;
                   for (const Path& item : itemsIn(root(), options))
                       words << textAt(item);
                   return words.join(' ');
               },
               [this, options](const QString& text) { document().set(options, valueOf(text, Reading::Text)); }, true));
}

void ProgramPane::addFurtherProgram(const Path& program)
{
    const std::string& name = program.back();
    QWidget* field = boundField(
        nameOf(program) + ".name", {}, [name] { return toQt(name); },
        [this, name](const QString& text) { renameProgram(name, text.trimmed().toStdString()); }, true);
    QWidget* remove =
        button({nameOf(program) + ".remove", tr("Remove"), [this, program] { document().set(program, std::nullopt); }},
               "remove");
    addProgram(addRow(nullptr, {tr("Program")}, sideBySide(this, {field, remove})), program);
}

void ProgramPane::renameProgram(const std::string& from, const std::string& to)
{
    if (to == from)
        return;
    if (!isIdentifier(to) || root().find(Path{key::programs, to}))
        refuse({}, "{}", tr("A program needs a name of its own, made of letters, digits and _.").toStdString());
    document().rebuild([&](Project& project) {
        Value programs = *project.root.find(key::programs);
        findNamed(programs.items, from)->name = to;
        project.root.set({key::programs}, programs);
        for (const Path& step : kernelSteps(project.root)) {
            if (const Value* name = project.root.find(extended(step, key::program)); name && name->text == from)
                project.root.set(extended(step, key::program), Value::ofText(to));
        }
    });
}

void ProgramPane::addList(QTreeWidgetItem* parent, const QString& title, const Path& list,
                          const std::function<void()>& add)
{
    const QString label = list.back() == key::include   ? tr("Add a Folder…")
                          : list.back() == key::require ? tr("Add a Condition")
                                                        : tr("Add a File…");
    QTreeWidgetItem* group = addRow(parent, {title}, button({nameOf(list) + ".add", label, add}));
    const std::vector<Path> items = itemsIn(root(), list);
    for (const Path& item : items) {
        QList<QWidget*> fields{boundField(
            nameOf(item), {}, [this, item] { return textAt(item); },
            [this, item](const QString& text) { document().set(item, Value::ofText(text.toStdString())); }, true)};
        if (list.back() == key::sources)
            fields << button({nameOf(item) + ".open", tr("Edit this source"), [this, item] { openSource(item); }},
                             "open");
        if (item != items.front())
            fields << button({nameOf(item) + ".up", tr("Move up"),
                              rebuilding([item](Project& project) { moveItem(project.root, item, false); })},
                             "up");
        const Path removed = items.size() == 1 ? list : item;
        fields << button({nameOf(item) + ".remove", tr("Remove"),
                          [this, removed] {
                              document().set(removed, std::nullopt);
                              document().endMerging();
                          }},
                         "remove");
        addRow(group, {}, sideBySide(this, fields));
    }
}

void ProgramPane::addDefines(QTreeWidgetItem* parent, const Path& program)
{
    const Path table = extended(program, key::defines);
    const auto add = rebuilding([table](Project& project) {
        std::string name = "NAME";
        while (project.root.find(extended(table, name)))
            name += '_';
        project.root.set(extended(table, name), Value::ofSize(1));
    });
    QTreeWidgetItem* group = addRow(parent, {tr("Defines")}, button({nameOf(table) + ".add", tr("Add a Define"), add}));
    for (const Value& define : root().find(program)->membersOf(key::defines)) {
        const Path path = extended(table, define.name);
        const auto rename = [this, table, path](const QString& text) {
            const Path renamed = extended(table, text.trimmed().toStdString());
            if (renamed != path && (renamed.back().empty() || root().find(renamed)))
                refuse({}, "{}", tr("A define needs a name of its own.").toStdString());
            document().rebuild([&](Project& project) {
                project.root.erase(path);
                project.root.set(renamed, *root().find(path));
            });
        };
        const auto set = [this, path](const QString& text) {
            // A macro keeps its spelling, so only a plain integer is a number.
            const bool isInteger = text == QString::number(text.toLongLong());
            document().set(path, isInteger ? Value::typed(text.toStdString()) : Value::ofText(text.toStdString()));
        };
        addRow(
            group, {},
            sideBySide(this, {boundField(
                                  nameOf(path) + ".name", {}, [path] { return toQt(path.back()); }, rename, true),
                              boundField(
                                  nameOf(path), tr("text or {expression}"), [this, path] { return textAt(path); }, set),
                              button({nameOf(path) + ".remove", tr("Remove"),
                                      [this, path] { document().set(path, std::nullopt); }},
                                     "remove")}));
    }
}

Pane makeProgramPane(const Workbench& workbench)
{
    return {"program", ProgramPane::tr("Program"), Pane::Area::Right, new ProgramPane(workbench)};
}

} // namespace kernlathe::ui

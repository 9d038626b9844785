#include "ui/files/Opener.h"

#include "core/base/FileWriter.h"
#include "core/base/Refuse.h"
#include "core/project/edit/Editing.h"
#include "core/toml/Toml.h"
#include "ui/widgets/Text.h"

#include <QFile>

#include <filesystem>

namespace kernlathe::ui {
namespace {

bool isProgramFile(const std::string& path)
{
    return endingOf(path) == ".cl" || endingOf(path) == ".klathe";
}

std::string templateText(const QString& name)
{
    QFile file(":/templates/" + name);
    file.open(QIODevice::ReadOnly);
    return file.readAll().toStdString();
}

} // namespace

QList<Opener::Template> Opener::templates()
{
    return {{"picture", tr("Picture Filter")}, {"numbers", tr("Array of Numbers")}, {"empty", tr("Empty Project")}};
}

void Opener::open(std::vector<std::string> paths)
{
    m_session.disk.run([this, paths = std::move(paths)] { openAll(paths); });
}

void Opener::chooseAndOpen()
{
    m_session.disk.run([this] {
        std::vector<std::string> endings = imageEndings();
        endings.insert(endings.begin(), {".cl", ".h", ".klathe"});
        openAll(m_dialogs.askForFiles(tr("Open"), filterOf(tr("Sources, projects and pictures"), endings) + ";;" +
                                                      tr("All files (*)")));
    });
}

void Opener::openAll(std::vector<std::string> paths)
{
    std::error_code ignored; // Opening says what is wrong with the path.
    for (std::string& path : paths)
        path = std::filesystem::absolute(path, ignored).string();
    // A picture goes to the program that comes with it, whatever their order.
    std::ranges::stable_sort(paths, std::greater{}, isProgramFile);
    for (const std::string& path : paths) {
        if (m_dialogs.attempt([&] { openOne(path, &path != paths.data()); }) &&
            !m_session.disk.waitFor([&] { return isReadOnly(path); }))
            m_dialogs.startBeside(path);
    }
}

void Opener::openOne(const std::string& path, bool isFurtherSource)
{
    if (!isProgramFile(path) && m_session.disk.waitFor([&] { return kindOfFile(path); }) != FileKind::Raw) {
        m_session.document.openPicture(path);
        m_session.setStatus(m_session.isOpen() ? QString() : tr("Now open a kernel to run on it."));
        return;
    }
    const bool isHeader = !isProgramFile(path) && m_session.isOpen();
    if (endingOf(path) != ".klathe" && (isHeader || isFurtherSource)) {
        m_session.files.open(path);
        return;
    }
    // The first reading keeps what is open if the file is unreadable. The second sees what the user has saved
    // meanwhile.
    ProgramFile file = m_session.files.read(path);
    if (m_saver.mayDiscardAfter([&] { file = m_session.files.read(path); }))
        m_session.files.show(std::move(file));
}

void Opener::createProject(const QString& templateName)
{
    m_session.disk.run([this, templateName] {
        const std::string path =
            m_dialogs.askWhereToSave(tr("New Project"), templateName + ".klathe", tr("Kernlathe projects (*.klathe)"));
        if (!path.empty())
            writeTemplate(templateName, path);
    });
}

void Opener::writeTemplate(const QString& templateName, const std::string& path)
{
    const std::filesystem::path source = std::filesystem::path(path).replace_extension(".cl");
    if (std::error_code ignored; m_session.disk.waitFor([&] { return std::filesystem::exists(source, ignored); }))
        refuse({}, "{}",
               tr("'%1' exists already. Open it, or give the project another name.")
                   .arg(toQt(source.string()))
                   .toStdString());
    m_dialogs.checkOutputs({source, path});
    const auto write = [&] {
        const std::string text = templateText(templateName + ".klathe");
        Value root = parseToml(text, "");
        root.set({key::program, key::sources, "0"}, Value::ofText(source.filename()));
        FileWriter writer(Durability::Work);
        writer.add(source, templateText(templateName + ".cl"));
        writer.add(path, patchToml(text, root));
        writer.commit();
    };
    ProgramFile file;
    const auto writeAndRead = [&] {
        m_session.disk.waitFor(write);
        file = m_session.files.read(path);
    };
    if (!m_saver.mayDiscardAfter(writeAndRead))
        return;
    m_dialogs.startBeside(path);
    m_session.files.show(std::move(file));
}

void Opener::createSource()
{
    m_session.disk.run([this] {
        const std::string path =
            m_dialogs.askWhereToSave(tr("New Source File"), "more.cl", tr("Sources and headers (*.cl *.h)"));
        if (path.empty())
            return;
        m_dialogs.checkOutputs({path});
        m_session.disk.waitFor([&] { writeFile(path, "", Durability::Work); });
        m_session.editors().select(m_session.files.open(path), true);
        if (endingOf(path) == ".cl")
            m_session.document.change(m_session.document.prepared([&](Project& project) {
                appendTo(project.root, {key::program, key::sources}, Value::ofText(pathWithin(project, path)));
            }));
    });
}

void Opener::closeProject()
{
    m_session.disk.run([this] {
        if (!m_saver.mayDiscard())
            return;
        m_session.clear();
        m_session.document.close();
        Q_EMIT m_session.openedOrClosed();
        m_session.files.refresh();
    });
}

} // namespace kernlathe::ui

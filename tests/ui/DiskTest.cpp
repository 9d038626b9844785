#include "tests/app/FileTree.h"
#include "tests/drivers/FullDisk.h"
#include "tests/ui/Driver.h"
#include "ui/editor/EditorTabs.h"

#include <QLineEdit>
#include <QPlainTextEdit>
#include <QRegularExpression>
#include <QStatusBar>

using namespace kernlathe;
using namespace kernlathe::test;
using namespace kernlathe::ui;
namespace fs = std::filesystem;

/// The window against other programs' changes, and against a simulated disk that fills.
class DiskTest : public QObject {
    Q_OBJECT

    std::unique_ptr<Driver> m_ui;

    static std::string source(int k)
    {
        return "#include \"h.h\"\nkernel void k(global const int* a, global int* b, int n)\n{\n    *b = " +
               std::to_string(k) + ";\n    printf(\"%d %d %d %d\", *b, H, n, *a);\n}\n";
    }

    static std::string header(int h) { return "#define H " + std::to_string(h) + "\n"; }

    static std::string project(int n)
    {
        return "format = 1\nprogram.sources = ['k.cl']\ndata.a.file = 'a.csv'\ndata.b.like = 'a'\n[[step]]\n"
               "kernel = 'k'\nglobal = 1\nargs = { a = 'a', b = 'b', n = " +
               std::to_string(n) + " }\n";
    }

    /// The text of that file of the project, with the number that it gives to the kernel.
    static std::string textOf(const std::string& file, int number)
    {
        return file == "k.cl" ? source(number) : file == "h.h" ? header(number) : project(number);
    }

    /// What the kernel prints if that file has the number, and the others have 1.
    static std::string printedWith(const std::string& file, int number)
    {
        std::string text = "1 1 1 1";
        return text.replace(file == "k.cl" ? 0 : file == "h.h" ? 2 : 4, 1, std::to_string(number));
    }

    void open() const { m_ui->open({m_ui->path("w/p.klathe"), m_ui->path("w/h.h")}); }
    SourceEditor& tab(const std::string& file) const { return m_ui->editorOf(m_ui->folder.path("w/" + file)); }
    std::string onDisk(const std::string& file) const { return m_ui->folder.read("w/" + file); }
    std::string tree() const { return treeOf(m_ui->folder.path("w")); }
    void save() const { m_ui->trigger("save"); }

    void edit(const std::string& file, int number) const
    {
        if (file == "p.klathe")
            return m_ui->type("step.0.args.n", QString::number(number));
        tab(file).selectAll();
        tab(file).replaceSelectedText(textOf(file, number).c_str());
    }

    bool shows(const std::string& file, int number) const
    {
        const auto* field = m_ui->find<QLineEdit>("step.0.args.n");
        return file == "p.klathe" ? field && field->text() == QString::number(number)
                                  : tab(file).contents() == textOf(file, number);
    }

    std::string printed() const
    {
        m_ui->run();
        return m_ui->problems() + m_ui->find<QPlainTextEdit>("printed")->toPlainText().toStdString();
    }

    void writeOutside(const std::string& file, const std::string& text, bool replaces = false) const
    {
        const std::string path = m_ui->folder.path("w/" + file);
        // As `cp -p` does it, so that neither the size nor the time tells.
        std::error_code missing;
        const fs::file_time_type time = fs::last_write_time(path, missing);
        const std::string written = m_ui->folder.write(replaces ? "new" : "w/" + file, text);
        if (!missing)
            fs::last_write_time(written, time);
        fs::rename(written, path);
    }

    /// Empty if there is none.
    std::string backup() const
    {
        const QStringList files = QDir(m_ui->path("state/kernlathe/unsaved")).entryList({"*.work"});
        return files.isEmpty() ? "" : m_ui->folder.read("state/kernlathe/unsaved/" + files[0].toStdString());
    }

    void restore(const std::string& backup) const
    {
        m_ui->window.reset();
        m_ui->folder.write("state/kernlathe/unsaved/killed.work", backup);
        m_ui->restart();
        m_ui->click("restore");
    }

    static void addFileRows()
    {
        QTest::addColumn<QString>("name");
        for (const char* file : {"k.cl", "h.h", "p.klathe"})
            QTest::newRow(file) << file;
    }

    static std::string fileOfRow() { return QTest::currentDataTag(); }

private Q_SLOTS:
    void init()
    {
        m_ui = std::make_unique<Driver>();
        for (const std::string file : {"k.cl", "h.h", "p.klathe"})
            m_ui->folder.write("w/" + file, textOf(file, 1));
        m_ui->folder.write("w/a.csv", "1\n");
        m_ui->trigger("live");
    }

    void cleanup() { m_ui.reset(); }

    void aFileThatIsNotEditedFollowsTheDisk_data() { addFileRows(); }
    void aFileThatIsNotEditedFollowsTheDisk()
    {
        const std::string file = fileOfRow();
        open();
        edit(file, 2);
        save();
        QCOMPARE(onDisk(file), textOf(file, 2));
        for (const int number : {3, 4, 5}) {
            writeOutside(file, textOf(file, number), number == 4);
            WAIT_FOR(shows(file, number));
        }
        // With no time to notice.
        writeOutside(file, textOf(file, 6));
        QCOMPARE(printed(), printedWith(file, 6));
        QVERIFY(shows(file, 6) && !m_ui->window->isWindowModified());
        QCOMPARE(m_ui->label("conflict"), "");
    }

    void aConflictIsSettledBeforeAnythingIsWritten_data() { addFileRows(); }
    void aConflictIsSettledBeforeAnythingIsWritten()
    {
        const std::string file = fileOfRow();
        const std::string other = file == "k.cl" ? "h.h" : "k.cl";
        open();
        edit(file, 2);
        writeOutside(file, textOf(file, 3));
        WAIT_FOR(m_ui->label("conflict").starts_with("'" + file + "' has been changed by another program"));
        QCOMPARE(printed(), printedWith(file, 2));

        edit(other, 7);
        const std::string before = tree();
        const QString conflict = Driver::settling([&] { save(); }, "cancel").c_str();
        QVERIFY2(conflict.contains(m_ui->path("w/" + file)) &&
                     conflict.contains(QRegularExpression("\n- .*3.*\n\\+ .*2")),
                 qPrintable(conflict));
        QCOMPARE(tree(), before);
        Driver::settling([&] { save(); }, "leave");
        QCOMPARE(onDisk(file) + onDisk(other), textOf(file, 3) + textOf(other, 7));
        Driver::settling([&] { save(); }, "reload");
        WAIT_FOR(shows(file, 3));
        QVERIFY(!m_ui->window->isWindowModified() && m_ui->label("conflict").empty());

        // The file changes again while the question is open, so it is asked again.
        edit(file, 4);
        writeOutside(file, textOf(file, 5), true);
        std::string again;
        const auto changeAndOverwrite = [&](QDialog& dialog) {
            writeOutside(file, textOf(file, 6));
            Driver::withChoice("overwrite", again)(dialog);
        };
        Driver::answering([&] { save(); }, {changeAndOverwrite, Driver::withChoice("overwrite", again)});
        QVERIFY2(QString(again.c_str()).contains(QRegularExpression("\n- .*6.*\n\\+ .*4")), again.c_str());
        QCOMPARE(onDisk(file), textOf(file, 4));

        edit(file, 8);
        writeOutside(file, textOf(file, 9));
        WAIT_FOR(!m_ui->label("conflict").empty());
        Driver::settling([&] { m_ui->click("conflictCompare"); }, "cancel");
        m_ui->click("conflictReload");
        WAIT_FOR(shows(file, 9));
    }

    void aDeletedFileIsUnsavedWork_data() { addFileRows(); }
    void aDeletedFileIsUnsavedWork()
    {
        const std::string file = fileOfRow();
        open();
        fs::remove(m_ui->folder.path("w/" + file));
        WAIT_FOR(m_ui->label("conflict").starts_with("'" + file + "' has been deleted"));
        QCOMPARE(printed(), "1 1 1 1");
        WAIT_FOR(backup().find(textOf(file, 1)) != npos);
        VERIFY_HAS(Driver::replying([&] { m_ui->window->close(); }, QMessageBox::Cancel), "unsaved changes");
        m_ui->click("conflictSave");
        QCOMPARE(onDisk(file), textOf(file, 1));

        // As when another branch is checked out.
        fs::remove(m_ui->folder.path("w/" + file));
        WAIT_FOR(m_ui->window->isWindowModified());
        writeOutside(file, textOf(file, 2));
        WAIT_FOR(shows(file, 2) && !m_ui->window->isWindowModified());
    }

    void aFileThatCannotBeReadAgainIsAConflict_data() { addFileRows(); }
    void aFileThatCannotBeReadAgainIsAConflict()
    {
        const std::string file = fileOfRow();
        open();
        writeOutside(file, std::string("=\0", 2));
        QCOMPARE(printed(), "1 1 1 1");
        VERIFY_HAS(m_ui->label("conflict"), "'" + file + "' has been changed by another program, and cannot be read");
        Driver::settling([&] { save(); }, "overwrite");
        QCOMPARE(onDisk(file), textOf(file, 1));
    }

    void inputsClosedIncludesAndLinksAreFollowed()
    {
        fs::rename(m_ui->folder.path("w/k.cl"), m_ui->folder.path("w/real.cl"));
        fs::create_symlink("real.cl", m_ui->folder.path("w/k.cl"));
        m_ui->open({m_ui->path("w/p.klathe")});
        QCOMPARE(printed(), "1 1 1 1");
        writeOutside("a.csv", "2\n");
        WAIT_FOR(m_ui->label("caption").starts_with("Stale"));
        m_ui->trigger("live");
        const auto* output = m_ui->find<QPlainTextEdit>("printed");
        WAIT_FOR(output->toPlainText() == "1 1 1 2");
        writeOutside("a.csv", "3\n", true);
        WAIT_FOR(output->toPlainText() == "1 1 1 3");
        writeOutside("h.h", header(4));
        WAIT_FOR(output->toPlainText() == "1 4 1 3");
        // As `sed -i` does, this puts a file in the link's place.
        writeOutside("k.cl", source(5), true);
        WAIT_FOR(output->toPlainText() == "5 4 1 3");
        QCOMPARE(m_ui->editor().contents(), source(5));
    }

    void restoredWorkDoesNotOverwriteWhatHasChangedSince_data() { addFileRows(); }
    void restoredWorkDoesNotOverwriteWhatHasChangedSince()
    {
        const std::string file = fileOfRow();
        open();
        edit(file, 2);
        WAIT_FOR(backup().find(textOf(file, 2)) != npos);
        const std::string kept = backup();
        writeOutside(file, textOf(file, 3));
        restore(kept);
        VERIFY_HAS(m_ui->label("conflict"), "'" + file + "' has been changed by another program");
        Driver::settling([&] { save(); }, "cancel");
        QCOMPARE(onDisk(file), textOf(file, 3));

        writeOutside(file, textOf(file, 1));
        restore(kept);
        QCOMPARE(m_ui->label("conflict"), "");
        save();
        QCOMPARE(onDisk(file), textOf(file, 2));
    }

    void savingOnAFullDiskChangesNoFileAndLosesNoEdit()
    {
        open();
        for (const std::string file : {"k.cl", "h.h", "p.klathe"})
            edit(file, 2);
        const std::string before = tree();
        const long size = std::ssize(source(2) + header(2) + project(2));
        for (long room = size - 1; room >= 0; room -= 19) {
            const FullDisk disk(m_ui->folder.path("w").c_str(), room);
            VERIFY_HAS(Driver::replying([&] { save(); }, QMessageBox::Ok), "': No space left on device.");
            QCOMPARE(tree(), before);
            QCOMPARE(m_ui->find<EditorTabs>()->unsaved().size(), 2U);
        }
        for (const char* action : {"closeSource", "closeProject", "quit"}) {
            const FullDisk disk(m_ui->folder.path("w").c_str(), 3);
            std::string message;
            Driver::answering([&] { m_ui->trigger(action); }, {Driver::withReply(QMessageBox::Save, message),
                                                               Driver::withReply(QMessageBox::Ok, message)});
            VERIFY_HAS(message, "No space left on device");
            QVERIFY(m_ui->window->isVisible() && m_ui->find<EditorTabs>()->unsaved().size() == 2);
        }
        const FullDisk justEnough(m_ui->folder.path("w").c_str(), size);
        save();
        QCOMPARE(onDisk("k.cl") + onDisk("h.h") + onDisk("p.klathe"), source(2) + header(2) + project(2));
    }

    void everyOtherSaveSaysThatTheDiskIsFull()
    {
        open();
        QCOMPARE(printed(), "1 1 1 1");
        for (const char* name : {"q.klathe", "t.csv", "t.json", "b.npy"})
            m_ui->folder.write(std::string("w/") + name, "old");
        const std::string before = tree();
        for (const long room : {0, 30, 100}) {
            for (const auto& [action, name] : {std::pair("saveProjectAs", "q.klathe"),
                                               {"saveCopy", "copy"},
                                               {"new.numbers", "new.klathe"},
                                               {"exportCsv", "t.csv"},
                                               {"exportTrace", "t.json"}}) {
                const FullDisk disk(m_ui->folder.path("w").c_str(), room);
                std::string message;
                Driver::answering(
                    [this, which = action] { m_ui->trigger(which); },
                    {Driver::withFile(m_ui->path("w/") + name), Driver::withReply(QMessageBox::Ok, message)});
                VERIFY_HAS(message, "': No space left on device.");
                QCOMPARE(tree(), before);
            }
            for (const auto& [action, name] :
                 {std::pair("saveOutput", "b.npy"), {"exportCpp", "cpp"}, {"exportPython", "python"}}) {
                const FullDisk disk(m_ui->folder.path("w").c_str(), room);
                Driver::choosingFile([this, which = action] { m_ui->trigger(which); }, m_ui->path("w/") + name);
                WAIT_FOR(m_ui->problems().find(std::string("w/") + name) != npos);
                VERIFY_HAS(m_ui->problems(), "': No space left on device.");
                QCOMPARE(tree(), before);
            }
        }
    }

    void noSaveReplacesAnInput()
    {
        m_ui->open({m_ui->path("w/p.klathe")});
        QCOMPARE(printed(), "1 1 1 1");
        m_ui->editor().setCursorPosition(0, 3);
        WAIT_FOR((m_ui->trigger("definition"), m_ui->editor().path().ends_with("h.h")));
        m_ui->trigger("closeSource");
        fs::create_hard_link(m_ui->folder.path("w/h.h"), m_ui->folder.path("w/link.klathe"));
        const std::string before = tree();
        for (const auto& [action, name] : {std::pair("saveProjectAs", "k.cl"),
                                           {"saveOutput", "a.csv"},
                                           {"exportCsv", "a.csv"},
                                           {"exportTrace", "p.klathe"},
                                           {"newSource", "h.h"},
                                           {"new.empty", "link.klathe"}}) {
            std::string message;
            Driver::answering([this, which = action] { m_ui->trigger(which); },
                              {Driver::withFile(m_ui->path("w/") + name), Driver::withReply(QMessageBox::Ok, message)});
            VERIFY_HAS(message, "would replace an input");
            QCOMPARE(tree(), before);
        }
    }

    void aBackupOrASettingThatCannotBeWrittenIsShownAndTheOldOneStays()
    {
        open();
        edit("k.cl", 2);
        WAIT_FOR(backup().find(source(2)) != npos);
        const std::string kept = backup();
        {
            const FullDisk disk(m_ui->folder.path("state").c_str(), 50);
            edit("k.cl", 3);
            WAIT_FOR(m_ui->label("backup").find("No space left on device") != npos);
            QCOMPARE(backup(), kept);
        }
        WAIT_FOR(m_ui->label("backup").empty() && backup().find(source(3)) != npos);

        const std::string settings = treeOf(m_ui->folder.path("settings"));
        for (const long room : {0, 60, 120, 200}) {
            const FullDisk disk(m_ui->folder.path("settings").c_str(), room);
            m_ui->window->statusBar()->clearMessage();
            m_ui->trigger("zoomIn");
            VERIFY_HAS(m_ui->window->statusBar()->currentMessage().toStdString(), "No space left on device");
            QCOMPARE(treeOf(m_ui->folder.path("settings")), settings);
        }
    }

    void pathsThatAreNotUtf8AreKeptOrRefused()
    {
        fs::rename(m_ui->folder.path("w"), m_ui->folder.path("caf\xE9"));
        const auto drop = [&](const QByteArray& name) {
            m_ui->dropUrls({QUrl::fromEncoded(QUrl::fromLocalFile(m_ui->path("")).toEncoded() + name)});
        };
        drop("caf%E9/p.klathe");
        edit("p.klathe", 2);
        m_ui->editor().append("// Mine.\n");
        save();
        QCOMPARE(m_ui->folder.read("caf\xE9/p.klathe"), project(2));
        QCOMPARE(m_ui->folder.read("caf\xE9/k.cl"), source(1) + "// Mine.\n");
        m_ui->folder.write("new", source(3));
        fs::rename(m_ui->folder.path("new"), m_ui->folder.path("caf\xE9/k.cl"));
        WAIT_FOR(m_ui->editor().contents() == source(3));

        for (const QString& name : {QString("elsewhere.klathe"), QString("caf\uFFFD.klathe")}) {
            std::string message;
            Driver::answering([&] { m_ui->trigger("saveProjectAs"); },
                              {Driver::withFile(m_ui->path("") + name), Driver::withReply(QMessageBox::Ok, message)});
            VERIFY_HAS(message, "UTF-8");
            QVERIFY(!QFile::exists(m_ui->path("") + name));
        }

        // Without a project file, the path is in the backup's own text.
        drop("caf%E9/k.cl");
        m_ui->editor().append("// Unsaved.\n");
        WAIT_FOR(backup().find("// Unsaved.") != npos);
        restore(backup());
        Driver::answering([&] { save(); }, {&QDialog::reject}); // The source is saved before the project gets a name.
        QCOMPARE(m_ui->folder.read("caf\xE9/k.cl"), source(3) + "// Unsaved.\n");
        QCOMPARE(treeOf(m_ui->folder.path()).find("\xEF\xBF\xBD"), npos);
        fs::remove_all(m_ui->folder.path("caf\xE9")); // QTemporaryDir cannot.
    }
};

static const Suite diskSuite = Suite::of<DiskTest>();
#include "DiskTest.moc"

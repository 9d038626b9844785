#include "core/base/Files.h"
#include "tests/drivers/FileCalls.h"
#include "tests/ui/Driver.h"
#include "ui/editor/SourceEditor.h"

#include <QLineEdit>
#include <QScopeGuard>

using namespace kernlathe;
using namespace kernlathe::test;

/// The GUI thread leaves files to other threads, and the user can work on while those wait for a slow disk.
class GuiThreadTest : public QObject {
    Q_OBJECT

    std::unique_ptr<Driver> m_ui;

    const std::string m_source = "#include \"h.h\"\nkernel void k(global const uchar* a, global uchar* b, int n) "
                                 "{ float f = n; f = f * 0.5; *b = *a + H + f; }\n";

    static std::string projectWith(int n)
    {
        return "format = 1\nprogram.sources = ['k.cl']\ndata.a.file = 'a.pgm'\ndata.b.like = 'a'\n[[step]]\n"
               "kernel = 'k'\nglobal = 1\nargs = { a = 'a', b = 'b', n = " +
               std::to_string(n) + " }\n";
    }

    /// `type` is called once a file is being written, and the disk goes on only after it.
    static void whileWriting(const std::function<void()>& start, const std::function<void()>& type)
    {
        QTimer watch;
        QObject::connect(&watch, &QTimer::timeout, [&] {
            if (!isSyncingHeldUp())
                return;
            type();
            holdSyncing(false);
        });
        watch.start(1);
        holdSyncing(true);
        const auto release = qScopeGuard([] { holdSyncing(false); });
        start();
    }

    /// QScintilla's own append() would empty the undo history.
    void addLine(const QString& line) const { m_ui->editor().insertAt(line, m_ui->editor().lines() - 1, 0); }

    /// The backup is synced too, so it must be out of the way before the disk is held.
    void editAndWaitForTheBackup() const
    {
        m_ui->open({m_ui->path("w/p.klathe")});
        m_ui->type("step.0.args.n", "2");
        addLine("// Saved.\n");
        const QDir backups(m_ui->path("state/kernlathe/unsaved"));
        const auto isBackedUp = [&] {
            const QString name = backups.entryList({"*.work"}).value(0);
            return !name.isEmpty() &&
                   readFile(backups.filePath(name).toStdString(), {1 << 20}).find("// Saved.") != npos;
        };
        QVERIFY(QTest::qWaitFor(isBackedUp, 60'000));
        m_ui->settle();
    }

    void typeMore() const
    {
        addLine("// Later.\n");
        m_ui->window->session().document.set({"step", "0", "args", "n"}, Value::ofSize(3));
    }

private Q_SLOTS:
    void init()
    {
        m_ui = std::make_unique<Driver>();
        m_ui->folder.write("w/k.cl", m_source);
        m_ui->folder.write("w/h.h", "#define H 1\n");
        m_ui->folder.write("w/a.pgm", "P2 1 1 255 7\n");
        m_ui->folder.write("w/p.klathe", projectWith(1));
    }

    void cleanup()
    {
        noteFileCalls("");
        m_ui.reset();
    }

    void theWatchSeesCallsThroughEachLibrary()
    {
        const std::string path = m_ui->folder.path("w/h.h");
        noteFileCalls("w/h.h");
        for (const std::function<void()>& call : std::vector<std::function<void()>>{
                 [&] { readSource(path); }, [&] { canonicalPath(path); }, [&] { fileStamp(path); },
                 [&] { QFile(path.c_str()).open(QIODevice::ReadOnly); }, [&] { QFile::exists(path.c_str()); }}) {
            call();
            VERIFY_HAS(takeFileCalls(), "w/h.h");
        }
    }

    void openingEditingRunningAndSavingTouchNoFile()
    {
        const std::string folder = m_ui->folder.path();
        noteFileCalls(folder);
        m_ui->restart();
        m_ui->drop({m_ui->path("w/p.klathe"), m_ui->path("w/a.pgm"), m_ui->path("w/h.h")});
        m_ui->type("step.0.args.n", "2");
        m_ui->run();
        QCOMPARE(m_ui->runCount(), 1U);
        WAIT_FOR(m_ui->problems().find("[double-literal]") != npos);
        m_ui->click("fix");
        for (const char* action :
             {"addStep", "nextProblem", "definition", "zoomIn", "theme.dark", "save", "closeSource"})
            m_ui->trigger(action);
        m_ui->click("program.sources.0.open");
        QVERIFY(!m_ui->window->isWindowModified());

        noteFileCalls("");
        m_ui->folder.write("w/k.cl", m_source + "// Changed elsewhere.\n");
        noteFileCalls(folder);
        WAIT_FOR(m_ui->editor().contents().ends_with("elsewhere.\n"));
        m_ui->trigger("closeProject");
        m_ui->window->close();
        m_ui->settle();
        QVERIFY(!m_ui->window->isVisible());
        QCOMPARE(takeFileCalls(), "");
    }

    void theGalleryAndTheManualTouchNoFile()
    {
        noteFileCalls("share/kernlathe");
        m_ui->restart();
        m_ui->trigger("manual");
        QCOMPARE(takeFileCalls(), "");
    }

    void commandsThatAskForAPathTouchNoFileBeyondTheirDialog()
    {
        m_ui->open({m_ui->path("w/p.klathe")});
        m_ui->run();
        noteFileCalls(m_ui->folder.path(), true);
        Driver::choosingFile([&] { m_ui->click("step.0.args.a.file"); }, m_ui->path("w/a.pgm"));
        Driver::choosingFile([&] { m_ui->click("data.a.file.choose"); }, m_ui->path("w/a.pgm"));
        Driver::choosingFile([&] { m_ui->click("program.include.add"); }, m_ui->path("w"));
        for (const auto& [action, name] : {std::pair("saveOutput", "b.npy"),
                                           {"exportCsv", "t.csv"},
                                           {"exportPython", "host"},
                                           {"newSource", "w/more.cl"},
                                           {"saveProjectAs", "q.klathe"},
                                           {"saveCopy", "copy"},
                                           {"new.numbers", "new.klathe"}}) {
            Driver::choosingFile([this, which = action] { m_ui->trigger(which); }, m_ui->path(name));
            WAIT_FOR(QFile::exists(m_ui->path(name)));
        }
        QCOMPARE(takeFileCalls(), "");
    }

    void whatIsTypedDuringASaveStaysAndIsUnsaved()
    {
        editAndWaitForTheBackup();
        whileWriting([&] { m_ui->trigger("save"); }, [&] { typeMore(); });
        QCOMPARE(m_ui->folder.read("w/k.cl") + m_ui->folder.read("w/p.klathe"),
                 m_source + "// Saved.\n" + projectWith(2));
        QCOMPARE(m_ui->label("conflict"), "");
        QVERIFY(m_ui->editor().isUnsaved() && m_ui->window->session().document.isUnsaved());

        // Back at the text that the file had before the save, which it no longer has.
        while (m_ui->editor().isUndoAvailable())
            m_ui->editor().undo();
        QVERIFY(m_ui->editor().isUnsaved());
        m_ui->trigger("save");
        QCOMPARE(m_ui->folder.read("w/k.cl") + m_ui->folder.read("w/p.klathe"), m_source + projectWith(3));
        QVERIFY(!m_ui->window->isWindowModified());
    }

    void whatIsTypedWhileAProjectMovesFollowsIt()
    {
        editAndWaitForTheBackup();
        Driver::choosingFile([&] { whileWriting([&] { m_ui->trigger("saveProjectAs"); }, [&] { typeMore(); }); },
                             m_ui->path("q.klathe"));
        VERIFY_HAS(m_ui->folder.read("q.klathe"), "n = 2");
        m_ui->trigger("save");
        VERIFY_HAS(m_ui->folder.read("q.klathe"), "n = 3");
        QCOMPARE(m_ui->cli("run q.klathe").code, 0);
    }

    void whatIsTypedDuringTheLastSaveKeepsTheProjectOpen()
    {
        editAndWaitForTheBackup();
        Driver::replying([&] { whileWriting([&] { m_ui->trigger("closeProject"); }, [&] { typeMore(); }); },
                         QMessageBox::Save);
        QVERIFY(m_ui->window->session().isOpen());
        QCOMPARE(m_ui->editor().contents(), m_source + "// Saved.\n// Later.\n");
    }
};

static const Suite guiThreadSuite = Suite::of<GuiThreadTest>();
#include "GuiThreadTest.moc"

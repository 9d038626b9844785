#include "tests/support/Simulation.h"

#include <QImage>
#include <QJsonArray>

#include <csignal>
#include <filesystem>

using namespace kernlathe;
using namespace kernlathe::test;

/// `batch`, through the command line.
class BatchTest : public QObject {
    Q_OBJECT

    /// The kernel adds to red. It crashes where blue is 13, and never ends where blue is 14.
    static void prepare(const Folder& folder, int pictures)
    {
        folder.write("k.cl",
                     "kernel void k(volatile global const uchar4* src, global uchar4* dst, int add) {\n"
                     "size_t i = get_global_id(0); if (src[i].z == 13) dst[1L << 45] = 0; while (src[i].z == 14) {}\n"
                     "dst[i] = src[i] + (uchar4)(add, 0, 0, 0); }");
        folder.write("p.klathe", "format = 1\nprogram.sources = ['k.cl']\nparams.add = 1\n"
                                 "data.src = { file = 'missing.png', pixels = 'rgba8' }\ndata.dst.like = 'src'\n"
                                 "[[step]]\nkernel = 'k'\nglobal = 'src.count'\nlocal = 1\nargs = { src = 'src', dst = "
                                 "'dst', add = 'add' }");
        for (int i = 0; i < pictures; ++i)
            paint(folder, QString("in/%1.png").arg(i, 3, 10, QChar('0')), i, 0);
    }

    static void paint(const Folder& folder, const QString& name, int red, int blue)
    {
        QImage picture(3 + red % 3, 2, QImage::Format_RGB888);
        picture.fill(qRgb(red % 200, 0, blue));
        picture.save(folder.write(name.toStdString(), "").c_str());
    }

    static int redOf(const Folder& folder, const QString& name)
    {
        const QImage picture(folder.path(name.toStdString()).c_str());
        return picture.isNull() ? -1 : qRed(picture.pixel(picture.width() - 1, 1));
    }

    static QStringList filesIn(const Folder& folder, const std::string& name)
    {
        return QDir(folder.path(name).c_str()).entryList(QDir::Files | QDir::Hidden);
    }

    static std::string countsOf(const Simulation::Answer& answer)
    {
        std::string text = answer.status;
        for (const char* key : {"done", "resumed"})
            text += " " + std::to_string(answer.json[key].toInt());
        for (const QJsonValueConstRef failure : answer.json["failed"].toArray())
            text += " " + failure.toObject()["file"].toString().toStdString();
        return text;
    }

    const QString m_batch = "batch p.klathe --in src=in --out dst=out";

private Q_SLOTS:
    void eachFileGetsItsOwnResultAndBadOnesAreSkipped()
    {
        for (const QString faults : {"", "platform=Acme;gpu=1"}) {
            const Simulation simulation{faults};
            const Folder& folder = simulation.folder;
            prepare(folder, 40);
            folder.write("in/000 cut.png", folder.read("in/001.png").substr(0, 50));
            folder.write("in/Thumbs.db", "12345678");
            folder.write("in/empty.png", "");
            folder.write("in/.hidden", "");
            paint(folder, "in/below/a.png", 1, 0);
            paint(folder, "in/020 crash.png", 1, 13);
            paint(folder, "in/Größe $x.BMP", 77, 0);
            const auto answer = simulation.cli(m_batch + " --jobs 6");
            QCOMPARE(countsOf(answer), "crashed 41 0 in/000 cut.png in/020 crash.png in/Thumbs.db in/empty.png");
            VERIFY_HAS(answer.text, "cannot read 'in/000 cut.png'");
            QCOMPARE(filesIn(folder, "out").size(), 41);
            for (int i = 0; i < 40; ++i)
                QCOMPARE(redOf(folder, QString("out/%1.png").arg(i, 3, 10, QChar('0'))), i + 1);
            QCOMPARE(redOf(folder, "out/Größe $x.BMP"), 78);
        }
    }

    void resumingRedoesOnlyWhatIsMissingOrOutOfDate()
    {
        const Simulation simulation;
        const Folder& folder = simulation.folder;
        prepare(folder, 5);
        const QString resume = m_batch + " --resume";
        QCOMPARE(countsOf(simulation.cli(resume)), "ok 5 0");
        QCOMPARE(countsOf(simulation.cli(resume)), "ok 0 5");
        QFile::remove(folder.path("out/001.png").c_str());
        folder.write("out/002.png", "spoilt");
        paint(folder, "in/000.png", 50, 0);
        QCOMPARE(countsOf(simulation.cli(resume)), "ok 3 2");
        QCOMPARE(redOf(folder, "out/000.png"), 51);
        QCOMPARE(countsOf(simulation.cli(resume + " --set add=2")), "ok 5 0");
        folder.write("k.cl", folder.read("k.cl") + "\n");
        QCOMPARE(countsOf(simulation.cli(resume + " --set add=2")), "ok 5 0");
        QCOMPARE(countsOf(simulation.cli(m_batch + " --set add=2")), "ok 5 0");
    }

    void allThatDecidesTheOutputsIsInTheJournal()
    {
        Simulation simulation;
        const Folder& folder = simulation.folder;
        folder.write("n.h", "#define N 1\n");
        folder.write(
            "k.cl",
            "#include \"n.h\"\nkernel void k(global const int* a, global const int* bias, global int* b, int way)\n"
            "{ for (volatile int i = 0; way == 0 && i < 3000000; ++i) {} *b = *a + *bias + N; }");
        folder.write("p.klathe", "format = 1\nprogram.sources = ['k.cl']\ndata.a.file = 'in/1.csv'\n"
                                 "data.bias.file = 'bias.csv'\ndata.b.like = 'a'\n[[step]]\nkernel = 'k'\nglobal = 1\n"
                                 "local = 1\nargs = { a = 'a', bias = 'bias', b = 'b', way = 'way' }\n[params]\nway = "
                                 "{ value = 0, tune = [0, 1] }");
        for (const char* name : {"in/1.csv", "more/2.csv", "bias.csv"})
            folder.write(name, "1\n");
        const QString resume = "batch p.klathe --in a=in --out b=out --resume";
        QCOMPARE(countsOf(simulation.cli(resume)), "ok 1 0");
        // Other batches into the same folder.
        QCOMPARE(countsOf(simulation.cli("batch p.klathe --in a=more --out b=out")), "ok 1 0");
        QCOMPARE(countsOf(simulation.cli("batch p.klathe --in a=in --out b=out --format npy")), "ok 1 0");
        QCOMPARE(countsOf(simulation.cli(resume)), "ok 0 1");

        for (const char* name : {"n.h", "bias.csv"}) {
            // With the size and the time that it had, as after `cp -p`.
            const auto time = std::filesystem::last_write_time(folder.path(name));
            std::string text = folder.read(name);
            std::filesystem::last_write_time(folder.write(name, text.replace(text.size() - 2, 1, "2")), time);
            QCOMPARE(countsOf(simulation.cli(resume)), "ok 1 0");
        }
        QVERIFY(folder.read("out/1.csv").ends_with("5\n"));
        QCOMPARE(countsOf(simulation.cli(resume + " --workaround struct-by-field=on")), "ok 1 0");
        QCOMPARE(countsOf(simulation.cli(resume)), "ok 1 0");

        // Only a winner that is used counts.
        QCOMPARE(simulation.cli("tune p.klathe --budget 5").json["winner"].toObject()["params"].toObject()["way"], 1);
        QCOMPARE(countsOf(simulation.cli(resume + " --untuned")), "ok 0 1");
        QCOMPARE(countsOf(simulation.cli(resume)), "ok 1 0");
        QCOMPARE(countsOf(simulation.cli(resume)), "ok 0 1");
        QCOMPARE(countsOf(simulation.cli(resume + " --untuned")), "ok 1 0");

        folder.write("config/kernlathe/rules.toml", "# Mine.\n");
        QCOMPARE(countsOf(simulation.cli(resume + " --untuned")), "ok 1 0");
        simulation.faults = "platform=Acme";
        QCOMPARE(countsOf(simulation.cli(resume + " --untuned")), "ok 1 0");
    }

    void aBatchThatIsStoppedOrKilledResumes()
    {
        for (const int signal : {SIGINT, SIGKILL}) {
            const Simulation simulation;
            const Folder& folder = simulation.folder;
            prepare(folder, 6);
            paint(folder, "in/003.png", 3, 14);
            const auto process = startProgram(QCoreApplication::applicationDirPath() + "/kernlathe-cli",
                                              (m_batch + " --jobs 1").split(' '), folder, simulation.environment());
            QTRY_VERIFY_WITH_TIMEOUT(filesIn(folder, "out").contains("002.png"), 60'000);
            ::kill(static_cast<pid_t>(process->processId()), signal);
            QCOMPARE(finish(*process).code, signal == SIGINT ? 130 : -1);
            paint(folder, "in/003.png", 3, 0);
            const auto answer = simulation.cli(m_batch + " --resume");
            // The kill may fall between an output and its line in the journal.
            QVERIFY2(countsOf(answer) == "ok 3 3" || (signal == SIGKILL && countsOf(answer) == "ok 4 2"),
                     answer.text.c_str());
            QCOMPARE(redOf(folder, "out/005.png"), 6);
        }
    }

    void aSimulatedHangCostsNoFile()
    {
        const Simulation simulation{"platform=Acme;gpu=1;hang=300"};
        prepare(simulation.folder, 190);
        const auto answer = simulation.cli(m_batch + " --timeout 3");
        VERIFY_ANSWER(answer, "ok", "recycle-context");
        QCOMPARE(countsOf(answer), "ok 190 0");
        QCOMPARE(answer.trace.count("hang"), 1);
        for (int i = 0; i < 190; ++i)
            QCOMPARE(redOf(simulation.folder, QString("out/%1.png").arg(i, 3, 10, QChar('0'))), i + 1);
    }

    void whatWouldFailForEveryFileEndsTheBatch()
    {
        const Simulation simulation;
        prepare(simulation.folder, 0);
        for (const QString name : {"a", "b", "c", "d", "e"})
            paint(simulation.folder, "in/" + name + ".png", 1, 13);
        QCOMPARE(countsOf(simulation.cli(m_batch)), "crashed 0 0 in/a.png in/b.png in/c.png");
        simulation.folder.write("k.cl", "kernel void k(");
        QCOMPARE(countsOf(simulation.cli(m_batch)), "build-failed 0 0 in/a.png");
    }

    void aBareFileTakesSeveralFoldersAndAFixedFile()
    {
        const Simulation simulation;
        const Folder& folder = simulation.folder;
        folder.write("add.cl", "kernel void add(global const uchar4* a, global const uchar4* b, global const uchar4* "
                               "c, global uchar4* sum)\n"
                               "{ size_t i = get_global_id(0); sum[i] = add_sat(add_sat(a[i], b[i]), *c); }");
        folder.write("a/0.png", "not a picture");
        for (const auto& [name, red] : std::map<QString, int>{{"a/x.png", 3},
                                                              {"a/x.bmp", 6},
                                                              {"a/y.png", 1},
                                                              {"a/z.png", 2},
                                                              {"b/X.bmp", 30},
                                                              {"b/y.png", 10},
                                                              {"c.png", 100}})
            paint(folder, name, red, 0);
        const auto answer =
            simulation.cli("batch add.cl --in a=a --in b=b --in c=c.png --out sum=new/out --format .PNG");
        QCOMPARE(countsOf(answer), "bad-input 3 0 a/0.png a/z.png");
        VERIFY_HAS(answer.text, "'b' has no file named 'z'");
        QCOMPARE(filesIn(folder, "new/out").join(' '), "x.bmp.png x.png.png y.png");
        QCOMPARE(redOf(folder, "new/out/x.bmp.png"), 136);
        QCOMPARE(redOf(folder, "new/out/y.png"), 111);
    }

    void wrongUsageIsRefusedAndNothingIsReplaced()
    {
        const Simulation simulation;
        prepare(simulation.folder, 1);
        simulation.folder.write("none/.keep", "");
        for (const auto& [options, words] :
             std::map<QString, std::string>{{"--in src=in --out dst=in/../in", "would replace an input"},
                                            {"--in src=in --out dst=out --out src=out", "two outputs"},
                                            {"--in src=in", "needs --in NAME=FOLDER and --out"},
                                            {"--in src=in/000.png --out dst=out", "For one file, use run"},
                                            {"--in src=nowhere --out dst=out", "cannot read the folder 'nowhere'"},
                                            {"--in src=none --out dst=out", "no files in 'none'"},
                                            {"--in scr=in --out dst=out", "no data 'scr'"},
                                            {"--in src=in --out dts=out", "no data 'dts'"},
                                            {"--in src=in --out dst=k.cl", "cannot make the folder"},
                                            {"--in src=in --out dst=out --format gif", "--format takes"}}) {
            const auto answer = simulation.cli("batch p.klathe " + options);
            QCOMPARE(countsOf(answer), "bad-input 0 0");
            VERIFY_HAS(answer.text, words);
        }
        QCOMPARE(redOf(simulation.folder, "in/000.png"), 0);
    }
};

static const Suite batchSuite = Suite::of<BatchTest>();
#include "BatchTest.moc"

#include "core/base/FileWriter.h"
#include "tests/app/FileTree.h"
#include "tests/drivers/FullDisk.h"
#include "tests/support/Support.h"

#include <fmt/core.h>
#include <sys/resource.h>

using namespace kernlathe;
using namespace kernlathe::test;
namespace fs = std::filesystem;

/// How files are written, and which may not be. The disk that fills is simulated.
class WritingTest : public QObject {
    Q_OBJECT

    /// In the script, `k` is kernlathe-cli, and `full N FOLDER k …` leaves it N bytes in that folder.
    static Finished shell(const Folder& folder, const std::string& script)
    {
        folder.write("script", "k() { \"$CLI\" \"$@\"; }\n"
                               "full() { KERNLATHE_FULL_DISK=$1:$2 LD_PRELOAD=$FULL \"${@:3}\"; }\n" +
                                   script);
        return finish(*startProgram("bash", {"script"}, folder,
                                    {"CLI=" + QCoreApplication::applicationDirPath() + "/kernlathe-cli",
                                     "FULL=" KERNLATHE_FULL_DISK_LIBRARY,
                                     "ASAN_OPTIONS=verify_asan_link_order=0:" + qEnvironmentVariable("ASAN_OPTIONS")}));
    }

    /// b = a + N + n, where N is 10.
    static void prepare(const Folder& folder)
    {
        folder.write("w/n.h", "#define N 10\n");
        folder.write("w/k.cl", "#include \"n.h\"\nkernel void k(global const int* a, global int* b, int n)\n"
                               "{ b[get_global_id(0)] = a[get_global_id(0)] + N + n; }\n");
        folder.write("w/a.csv", "1\n2\n");
        folder.write("w/want.csv", "12\n13\n");
        folder.write("w/in/1.csv", "1\n2\n");
        folder.write(
            "w/p.klathe",
            "format = 1\nprogram.sources = ['k.cl']\nparams.n = 1\nparams.tile = 4\n"
            "tune.require = ['tile < 8']\ndata.a.file = 'a.csv'\ndata.b.like = 'a'\nexpect.b.file = 'want.csv'\n"
            "[[step]]\nkernel = 'k'\nglobal = 'a.count'\nargs = { a = 'a', b = 'b', n = 'n' }\n");
    }

    static long bytesIn(const std::string& folder)
    {
        uintmax_t sum = 0;
        for (const auto& entry : fs::recursive_directory_iterator(folder))
            sum += entry.is_regular_file() ? entry.file_size() : 0;
        return static_cast<long>(sum);
    }

private Q_SLOTS:
    void noEncoderLosesTheErrorOfADiskThatFills()
    {
        const Folder folder;
        const Folder source;
        // More than the writer's buffer, so that the disk fills while an encoder is at work.
        imageMagick(source, "-seed 1 -size 400x300 xc: +noise Random -depth 8 noise.ppm");
        Warnings warnings;
        const Array pixels = readData(source.path("noise.ppm"), {}, warnings);
        for (const std::string ending : {"png", "jpg", "bmp", "ppm", "tiff", "webp", "npy", "csv", "raw"}) {
            const std::string path = folder.path("a." + ending);
            writeData({{path, pixels}}, warnings);
            const auto size = static_cast<long>(fs::file_size(path));
            folder.write("a." + ending, "old");
            const std::string before = treeOf(folder.path());
            for (const long room : {0L, 7L, size / 3, size * 9 / 10, size - 100, size - 1}) {
                const FullDisk disk(folder.path().c_str(), room);
                QCOMPARE(refusalOf([&] { writeData({{path, pixels}}, warnings); }),
                         "error: cannot write '" + path + "': No space left on device.");
                QCOMPARE(treeOf(folder.path()), before);
            }
        }
    }

    void aFailureThatIsIgnoredStillFailsTheCommit()
    {
        const Folder folder;
        FileWriter writer(Durability::Result);
        StagedFile& file = writer.add(folder.write("a", "old"));
        {
            const FullDisk disk(folder.path().c_str(), 5);
            VERIFY_HAS(refusalOf([&] { file.write(std::string(1 << 20, 'x')); }), "No space left");
        }
        VERIFY_HAS(refusalOf([&] { writer.commit(); }), "No space left");
        QCOMPARE(folder.read("a"), "old");
    }

    void aRenameThatFailsTakesBackTheEarlierOnes()
    {
        const Folder folder;
        folder.write("old", "old");
        {
            FileWriter writer(Durability::Work);
            writer.makeFolder(folder.path("made/below"));
            for (const char* name : {"old", "made/below/new", "last"})
                writer.add(folder.path(name), "new");
            fs::create_directory(folder.path("last"));
            VERIFY_HAS(refusalOf([&] { writer.commit(); }), "last': Is a directory");
        }
        QCOMPARE(treeOf(folder.path()), "last \nold " + fingerprintOf("old") + "\n");
    }

    void permissionsAndLinksStay()
    {
        const Folder folder;
        const fs::perms own = fs::perms::owner_all | fs::perms::group_read;
        fs::permissions(folder.write("far/file", "old"), own);
        fs::create_symlink("far/file", folder.path("link"));
        fs::create_symlink("far/later", folder.path("dangling"));
        fs::create_symlink("loop", folder.path("loop"));
        writeFile(folder.path("link"), "one");
        writeFile(folder.path("dangling"), "two");
        QCOMPARE(folder.read("far/file") + folder.read("far/later"), "onetwo");
        QVERIFY(fs::is_symlink(folder.path("link")) && fs::is_symlink(folder.path("dangling")));
        QVERIFY(fs::status(folder.path("far/file")).permissions() == own);
        writeFile(folder.path(std::string(255, 'x')), "the longest name");
        VERIFY_HAS(refusalOf([&] { writeFile(folder.path("loop"), ""); }), "Too many levels of symbolic links");
        VERIFY_HAS(refusalOf([&] { writeFile(folder.path("far"), ""); }), "it is a folder");
        VERIFY_HAS(refusalOf([&] { writeFile(folder.path("none/a"), ""); }), "No such file or directory");
    }

    void aLimitOnFileSizesRaisesNoSignal()
    {
        const Folder folder;
        const std::string path = folder.write("a", "old");
        rlimit limit{};
        ::getrlimit(RLIMIT_FSIZE, &limit);
        const rlimit lowered{100, limit.rlim_max};
        ::setrlimit(RLIMIT_FSIZE, &lowered);
        const std::string replacing = refusalOf([&] { writeFile(path, std::string(101, 'x')); });
        const std::string appending = refusalOf([&] { appendToFile(path, std::string(98, 'x')); });
        ::setrlimit(RLIMIT_FSIZE, &limit);
        VERIFY_HAS(replacing, "File too large");
        VERIFY_HAS(appending, "File too large");
        QCOMPARE(folder.read("a"), "old");

        // Shared memory falls under the limit too.
        prepare(folder);
        const Finished finished = shell(folder, "ulimit -f 1; k compile w/k.cl --target spir64 -o a; echo $?\n"
                                                "k run w/p.klathe --out b=b.csv");
        QCOMPARE(finished.out, "2\n");
        QVERIFY(finished.code == 2 || finished.code == 4);
        QCOMPARE(QString(finished.errors.c_str()).count("File too large"), 2);
    }

    void eachCommandSaysThatTheDiskIsFullAndKeepsTheOldFiles_data()
    {
        QTest::addColumn<QString>("command");
        for (const char* command :
             {"run w/p.klathe --out a=d/a.npy --out b=d/b.csv", "bench w/p.klathe --quick --runs 1 --out b=d/b.csv",
              "bench w/p.klathe --quick --runs 1 --trace d/t.json", "compile w/k.cl --target spir64 -o d/k.bc",
              "compare w/p.klathe --device pocl --device oclgrind --diff b=d/b.npy",
              "export w/p.klathe --to cpp --force -o d", "batch w/p.klathe --in a=w/in --out b=d"})
            QTest::newRow(command) << command;
    }

    void eachCommandSaysThatTheDiskIsFullAndKeepsTheOldFiles()
    {
        const QFETCH(QString, command);
        const Folder folder;
        prepare(folder);
        fs::create_directory(folder.path("d"));
        const Finished roomy = shell(folder, "k " + command.toStdString());
        QVERIFY2(roomy.code == 0, roomy.errors.c_str());
        const long size = bytesIn(folder.path("d"));
        for (const auto& entry : fs::recursive_directory_iterator(folder.path("d"))) {
            if (entry.is_regular_file())
                folder.write(entry.path(), "old");
        }
        const std::string before = treeOf(folder.path("d"));
        // A trace's size depends on its times.
        for (const long room : {0L, size / 2, command.contains("trace") ? size * 3 / 4 : size - 1}) {
            const Finished finished = shell(folder, fmt::format("full {} d k {}", room, command.toStdString()));
            VERIFY_HAS(finished.errors, "': No space left on device.");
            QCOMPARE(finished.code, 2);
            QCOMPARE(treeOf(folder.path("d")), before);
        }
    }

    void aFullDiskForItsOwnFilesCostsNoResult()
    {
        const Folder folder;
        prepare(folder);
        const std::string batch = "k batch w/p.klathe --in a=w/in --out b=out --resume";
        const Finished finished =
            shell(folder, "mkdir state; export XDG_STATE_HOME=$PWD/state; full 20 state " + batch);
        VERIFY_HAS(finished.errors, "No space left on device. So --resume will do some files again.");
        QCOMPARE(finished.code, 0);
        QVERIFY(folder.read("out/1.csv").ends_with("12\n13\n"));
        VERIFY_HAS(shell(folder, "export XDG_STATE_HOME=$PWD/state; " + batch).out, "1 of 1 file done");
    }

    void outputThatIsLostIsAFailure()
    {
        const Folder folder;
        prepare(folder);
        for (const auto& [script, reason] : {std::pair("k inspect w/k.cl --json >/dev/full", "No space left on device"),
                                             {"k inspect w/k.cl >/dev/full", "No space left on device"},
                                             {"k --help >&-", "Bad file descriptor"},
                                             {"ulimit -f 1; k run --help >help", "File too large"}}) {
            const Finished finished = shell(folder, script);
            QCOMPARE(finished.errors, fmt::format("error: cannot write to standard output: {}.\n", reason));
            QCOMPARE(finished.code, 2);
        }
    }

    void allPathsToAFileAreKnownForOne()
    {
        const Folder folder;
        folder.write("d/e/file", "");
        fs::create_hard_link(folder.path("d/e/file"), folder.path("hard"));
        fs::create_symlink("d/e", folder.path("far"));
        fs::create_symlink("far/../new", folder.path("dangling"));
        fs::create_symlink("dangling", folder.path("chain"));
        fs::create_symlink("later", folder.path("later link"));
        const auto identity = [&](const char* name) { return fileIdentity(folder.path(name)); };
        for (const char* name : {"hard", "far/file", "far/../e/./file", "later/../hard"})
            QCOMPARE(identity(name), identity("d/e/file"));
        for (const char* name : {"dangling", "chain", "far/../new", "d//new"})
            QCOMPARE(identity(name), identity("d/new"));
        QCOMPARE(identity("later link/a"), identity("later/a"));
        QVERIFY(identity("far/../new") != identity("new"));
    }

    void noCommandReplacesAnInputOrAnotherOutput()
    {
        const Folder folder;
        prepare(folder);
        fs::create_hard_link(folder.path("w/n.h"), folder.path("w/header.raw"));
        fs::create_symlink("later.csv", folder.path("w/link.csv"));
        fs::create_directory(folder.path("w/host"));
        fs::create_symlink("../k.cl", folder.path("w/host/host.py"));
        folder.write("w/out/1.csv", "1\n2\n");
        folder.write("w/config/kernlathe/rules.toml", "");
        const std::string before = treeOf(folder.path("w"));
        for (const auto& [command, words] :
             {std::pair("run p.klathe --out b=in/../a.csv", "the file of 'a'"),
              {"run p.klathe --out b=want.csv", "expected to match"},
              {"run p.klathe --out b=header.raw", "that the program includes"},
              {"run p.klathe --out a=link.csv --out b=later.csv", "two outputs"},
              {"bench p.klathe --trace p.klathe", "the project file"},
              {"bench p.klathe --trace config/kernlathe/rules.toml", "your own rules"},
              {"bench p.klathe --trace later.csv --out b=link.csv", "two outputs"},
              {"bench p.klathe --out b=a.csv", "the file of 'a'"},
              {"compare p.klathe --diff a=a.csv", "the file of 'a'"},
              {"compile k.cl --target spir64 -o header.raw", "that the program includes"},
              {"export p.klathe --to python --force -o host", "a source of the program"},
              {"batch k.cl --in a=in --in b=out/1.csv --out b=out --set n=1", "would replace an input"}}) {
            const Finished finished = shell(folder, fmt::format("cd w; XDG_CONFIG_HOME=$PWD/config k {}", command));
            VERIFY_HAS(finished.errors, words);
            QCOMPARE(finished.code, 2);
            QCOMPARE(treeOf(folder.path("w")), before);
        }
        folder.write("twice.cl", "kernel void k(global int* a) { a[get_global_id(0)] *= 2; }");
        QCOMPARE(shell(folder, "k run twice.cl --in a=w/a.csv --out a=w/./a.csv").code, 0);
        QVERIFY(folder.read("w/a.csv").ends_with("2\n4\n"));
    }

    void pathsAreBytes()
    {
        const Folder folder;
        folder.write("k.cl", "kernel void k(global int* b) { b[get_global_id(0)] = 7; }");
        const Finished finished =
            shell(folder, "set -e; mkdir caf\xE9; cp k.cl caf\xE9/\xE4.cl\n"
                          "k run caf\xE9/\xE4.cl --global 1 --out b=caf\xE9/\xF6.csv --json >run.json\n"
                          "k run k.cl --global 1 --out b=:b.csv\n"
                          "k compile k.cl --target spir64 -o caf\xE9/\xFC.bc --json >compile.json\n"
                          "k export k.cl --global 1 --to python -o caf\xE9/\xDF");
        QVERIFY2(finished.code == 0, finished.errors.c_str());
        QVERIFY(folder.read("caf\xE9/\xF6.csv").ends_with("7\n") && folder.read(":b.csv").ends_with("7\n"));
        QVERIFY(fs::exists(folder.path("caf\xE9/\xFC.bc")) && fs::exists(folder.path("caf\xE9/\xDF/host.py")));
        QCOMPARE(python(folder, "import json\nprint([json.load(open(f, encoding='utf-8'))['status'] "
                                "for f in ('run.json', 'compile.json')])"),
                 "['ok', 'ok']\n");

        prepare(folder);
        folder.write("w/in/\xE5.csv", "1\n2\n");
        fs::remove_all(folder.path("caf\xE9"));
        fs::rename(folder.path("w"), folder.path("caf\xE9"));
        folder.write(":a.csv", "1\n2\n");
        const Finished reading = shell(folder, "set -e; k run caf\xE9/p.klathe --in a=:a.csv\n"
                                               "k batch caf\xE9/p.klathe --in a=caf\xE9/in --out b=caf\xE9/\xF8");
        QVERIFY2(reading.code == 0, reading.errors.c_str());
        QVERIFY(folder.read("caf\xE9/\xF8/\xE5.csv").ends_with("12\n13\n"));
        QCOMPARE(treeOf(folder.path()).find("\xEF\xBF\xBD"), npos);
        fs::remove_all(folder.path("caf\xE9")); // QTemporaryDir cannot.
    }

    void aRelativeXdgFolderIsIgnored()
    {
        const Folder folder;
        prepare(folder);
        folder.write("w/config/kernlathe/rules.toml", "not TOML");
        const std::string before = treeOf(folder.path("w"));
        const Finished finished = shell(folder, "export HOME=$PWD/home XDG_CACHE_HOME=cache XDG_CONFIG_HOME=config "
                                                "XDG_STATE_HOME=state; cd w; k run p.klathe");
        QVERIFY2(finished.code == 0, finished.errors.c_str());
        QCOMPARE(treeOf(folder.path("w")), before);
        QVERIFY(fs::exists(folder.path("home/.local/state/kernlathe/kernlathe-cli.log")));
    }
};

static const Suite writingSuite = Suite::of<WritingTest>();
#include "WritingTest.moc"

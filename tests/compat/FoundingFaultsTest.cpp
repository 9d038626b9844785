#include "tests/support/Simulation.h"

using namespace kernlathe;
using namespace kernlathe::test;

/// The five founding failures, simulated. Every project has expectations, so "ok" means that its output is right.
class FoundingFaultsTest : public QObject {
    Q_OBJECT

    const QString m_hd530 = "platform=Intel(R) OpenCL;device=Intel(R) HD Graphics 530 ;driver=20.19.15.4380;gpu=1;";
    const QString m_hd4000 = "platform=Intel(R) OpenCL;device=Intel(R) HD Graphics 4000;driver=10.18.10.5069;gpu=1;";
    const QString m_hd4600 = "platform=Intel(R) OpenCL;device=Intel(R) HD Graphics 4600;driver=20.19.15.4531;gpu=1;";
    const QString m_rv730 = "platform=ATI Stream;device=ATI RV730;driver=CAL 1.4.1734;gpu=1;";
    const QString m_intelCpu = "platform=Intel(R) OpenCL;old=1;";
    const QString m_unknown = "platform=Acme Compute;device=Anvil 9;driver=4.2;";

    static void writeProjects(const Folder& folder)
    {
        std::string chains;
        for (int i = 1; i <= 30; ++i)
            chains += QString("    n += v % (d + %1) != 1 && v > %1 && i != %1;\n").arg(i).toStdString();
        folder.write("chains.cl", "kernel void k(global long* out, long d)\n{\n    int i = get_global_id(0), n = 0;\n"
                                  "    long v = i * 10000000000;\n" +
                                      chains + "    out[i] = n + v / d;\n}\n");
        std::string wanted;
        for (int64_t i = 0; i < 8; ++i) {
            const int64_t v = i * 10000000000;
            int64_t n = v / 7;
            for (int k = 1; k <= 30; ++k)
                n += v > k && v % (7 + k) != 1 && i != k ? 1 : 0;
            wanted += std::to_string(n) + ", ";
        }
        folder.write("chains.klathe",
                     "format = 1\nprogram.sources = ['chains.cl']\ndata.out.count = 8\n[[step]]\n"
                     "kernel = 'k'\nglobal = 8\nargs = { out = 'out', d = 7 }\n[expect.out]\nvalues = [" +
                         wanted + "]");

        folder.write("add.cl", "kernel void add(global const int* a, global int* b) { int i = get_global_id(0); "
                               "b[i] = a[i] + 1; }");
        const auto adding = [](const std::string& program, int count) {
            return "format = 1\n[program]\n" + program +
                   "\n[data]\na = { type = 'int', formula = 'i', count = " + std::to_string(count) +
                   " }\nb.like = 'a'\n[[step]]\nkernel = 'add'\nglobal = 'a.count'\nargs = { a = 'a', b = 'b' }\n"
                   "[expect.b]\nformula = 'i + 1'";
        };
        folder.write("large.klathe", adding("sources = ['add.cl']", 750'001));
        folder.write("small.klathe", adding("sources = ['add.cl']", 64));
        folder.write("binaries.klathe", adding("binaries = ['32.bc', '64.bc']", 64));
        folder.write("reversed.klathe", adding("binaries = ['64.bc', '32.bc']", 64));
        folder.write("both.klathe", adding("binaries = ['32.bc', '64.bc']\nsources = ['add.cl']", 64));
    }

    static void prepare(const Simulation& simulation, const QString& command)
    {
        writeProjects(simulation.folder);
        if (!command.contains("binaries") && !command.contains("both") && !command.contains("reversed"))
            return;
        QCOMPARE(simulation.cli("compile add.cl --target spir -o 32.bc").status, "ok");
        QCOMPARE(simulation.cli("compile add.cl --target spir64 -o 64.bc").status, "ok");
    }

    /// Under a time limit, the runtime is one whose builds take no time.
    static QString runtimeFor(const QString& command) { return command.contains("--timeout") ? "oclgrind" : "pocl"; }

    static void addColumns()
    {
        for (const char* name : {"faults", "command", "first", "second"})
            QTest::addColumn<QString>(name);
    }

    static void row(const char* name, const QString& faults, const QString& command, const QString& first,
                    const QString& second)
    {
        QTest::newRow(name) << faults << command << first << second;
    }

private Q_SLOTS:
    void withWorkaroundsOffTheFaultShows_data()
    {
        addColumns();
        row("1: pins", m_hd530 + "pin=131072;pin_percent=70", "run large.klathe", "device-error",
            "CL_MEM_OBJECT_ALLOCATION_FAILURE to clCreateBuffer while pinning");
        row("1: silently", m_hd530 + "pin=131072;pin_symptom=wrong", "run large.klathe", "mismatch", "'b' differs");
        row("2: memory", m_hd4000 + "logic=20", "run chains.klathe --build-memory 300MiB", "build-failed",
            "took more than 314572800 bytes");
        row("2: error", m_hd4000 + "logic=20;logic_symptom=error", "run chains.klathe", "build-failed",
            "internal error");
        row("3: HD 4600", m_hd4600 + "spir=64;spir_symptom=call", "run binaries.klathe", "build-failed",
            "unhandled function call");
        row("3: HD 530", m_hd530 + "spir=64", "run binaries.klathe", "device-error", "CL_INVALID_BINARY");
        row("3: qualifiers", m_hd4600, "run " + caseFile("grey.klathe"), "build-failed", "access qualifier");
        row("4: hang", m_rv730 + "hang=1400", "run --timeout 3 " + caseFile("copy.klathe"), "timed-out", "was stopped");
        row("5: refused", m_intelCpu + "struct=8", "run " + caseFile("structs.klathe"), "device-error",
            "CL_INVALID_ARG_SIZE");
        row("5: crash", m_intelCpu + "struct=16", "run " + caseFile("structs.klathe"), "crashed", "kernel 'unpack'");
    }

    void withWorkaroundsOffTheFaultShows()
    {
        QFETCH(QString, faults);
        QFETCH(QString, command);
        QFETCH(QString, first);
        QFETCH(QString, second);
        const Simulation simulation{faults, runtimeFor(command)};
        prepare(simulation, command);
        const auto answer = simulation.cli(command + " --workaround all=off");
        VERIFY_ANSWER(answer, first.toStdString(), "");
        VERIFY_HAS(answer.text, second.toStdString());
        QVERIFY(answer.trace.count("build") <= 1);
    }

    void theFaultIsCured_data()
    {
        addColumns();
        const QString rule = "a built-in rule";
        const QString probe = "in a probe";
        const QString recovery = "it cured this failure";
        const QString rewrites = "flatten-logic compact-div64";
        const QString structs = "run " + caseFile("structs.klathe");
        const QString copy = "run --timeout 3 " + caseFile("copy.klathe");

        row("1: rule", m_hd530 + "pin=131072;pin_percent=70", "run large.klathe", "pin-limit", rule);
        row("1: rule, sepia", m_hd530 + "pin=131072", "run " + caseFile("sepia.klathe"), "pin-limit", rule);
        row("1: now and then", m_unknown + "gpu=1;pin=532480;pin_percent=40", "run large.klathe", "pin-limit",
            "Pins of 524288 bytes (512 KiB) worked");
        row("1: silently", m_unknown + "gpu=1;pin=70000;pin_percent=40;pin_symptom=wrong", "run large.klathe",
            "pin-limit", "wrong values came back");
        row("1: in place", m_unknown + "pin=300000", "run large.klathe", "pin-limit", probe);
        row("1: after the probe", m_unknown + "gpu=1;pin=40000;pin_grace=14;pin_symptom=map", "run large.klathe",
            "pin-limit", recovery);
        row("1: no pin at all", m_unknown + "gpu=1;pin=0", "run large.klathe", "pin-limit", "Only pageable");

        row("2: rule", m_hd4000 + "logic=20", "run chains.klathe", rewrites, rule);
        row("2: memory", m_unknown + "logic=50", "run chains.klathe --build-memory 400MiB", rewrites, "of memory");
        row("2: error", m_unknown + "logic=9;logic_symptom=error", "run chains.klathe", rewrites, "internal error");
        row("2: crash", m_unknown + "logic=9;logic_symptom=crash", "run chains.klathe", rewrites, "crashed");
        row("2: at the launch", m_unknown + "logic=9;logic_at=launch", "run chains.klathe --build-memory 400MiB",
            rewrites, "of memory while running");

        row("3: rule", m_hd4600 + "spir=64;spir_symptom=call", "run binaries.klathe", "binary-width", rule);
        row("3: qualifiers", m_hd4600, "run " + caseFile("grey.klathe"), "legacy-qualifiers", "that are not images");
        row("3: refused", m_unknown + "spir=32", "run both.klathe", "binary-width", "CL_INVALID_BINARY");
        row("3: crash", m_unknown + "spir=32;spir_symptom=crash", "run both.klathe", "binary-width", "crashed");
        row("3: silently", m_unknown + "spir=32;spir_symptom=wrong", "run both.klathe", "binary-width",
            "wrong values in a probe");

        row("4: rule", m_rv730 + "hang=1400", copy, "recycle-context", "Catalyst 9.4 does not");
        row("4: transfers", m_unknown + "gpu=1;hang=900", copy, "recycle-context", recovery);
        row("4: launches", m_unknown + "hang_launch=333", copy, "recycle-context", recovery);

        row("5: rule", m_intelCpu + "struct=8", structs, "struct-by-buffer", rule);
        row("5: refused", m_unknown + "old=1;struct=32", structs, "struct-by-buffer", "CL_INVALID_ARG_SIZE");
        row("5: silently", m_unknown + "struct=24;struct_symptom=wrong", structs, "struct-by-buffer", "wrong values");
        row("5: one size", m_unknown + "struct_only=80", structs, "struct-by-buffer", "crashed");
    }

    void theFaultIsCured()
    {
        QFETCH(QString, faults);
        QFETCH(QString, command);
        QFETCH(QString, first);
        QFETCH(QString, second);
        const Simulation simulation{faults, runtimeFor(command)};
        prepare(simulation, command);
        const auto answer = simulation.cli(command);
        VERIFY_ANSWER(answer, "ok", first.toStdString());
        VERIFY_HAS(answer.reasons, second.toStdString());
        QVERIFY(answer.trace.count("hang") <= 1);

        // The next run neither probes nor fails first.
        const auto again = simulation.cli(command);
        VERIFY_ANSWER(again, "ok", first.toStdString());
        QCOMPARE(again.trace.count("build"), again.trace.count("context"));
        QCOMPARE(again.trace.count("hang"), 0);
        QVERIFY(first == "recycle-context" || again.trace.count("context") == 1);
    }

    void aBuildThatHangsIsCured()
    {
        const Simulation simulation{m_unknown + "logic=9;logic_symptom=hang", "oclgrind"};
        writeProjects(simulation.folder);
        VERIFY_ANSWER(simulation.cli("run chains.klathe --timeout 2"), "ok", "flatten-logic compact-div64");
        QCOMPARE(simulation.cli("run chains.klathe").trace.count("hang"), 0);
        // A far smaller program is left alone.
        simulation.folder.write("few.cl", "kernel void k(global long* a, long n) { a[0] = n && n / (n + 4); }");
        VERIFY_ANSWER(simulation.cli("run few.cl --global 1 --set n=3 --out a=a.npy"), "ok", "");
    }

    void theDeviceChoosesTheWidthAndThirtyTwoBitsReallyRun()
    {
        const Simulation simulation{m_unknown + "bits=32;spir=32", "oclgrind"};
        prepare(simulation, "reversed");
        const auto answer = simulation.cli("run reversed.klathe");
        VERIFY_ANSWER(answer, "ok", "binary-width");
        VERIFY_HAS(answer.reasons, "is for 64 address bits, and the device has 32");
        QVERIFY(answer.trace.contains("spir32") && !answer.trace.contains("spir64"));
    }

    void aRefusedBinaryWithNoSourceSaysWhy()
    {
        const Simulation simulation{m_unknown + "spir=32;spir_symptom=call"};
        prepare(simulation, "binaries");
        const auto answer = simulation.cli("run binaries.klathe");
        QCOMPARE(answer.status, "build-failed");
        VERIFY_HAS(answer.text, "unhandled function call");
    }

    void aStreamResumesAtTheLastFinishedPiece()
    {
        const Simulation simulation{m_unknown + "gpu=1;hang=1800", "oclgrind"};
        const auto answer = simulation.cli("run --timeout 3 " + caseFile("copy.klathe"));
        VERIFY_ANSWER(answer, "ok", "recycle-context");
        // Of 1,000 pieces, nearly 900 came before the hang.
        QVERIFY2(answer.json["launches"].toInt() < 400, answer.text.c_str());
    }

    void aRenewedContextKeepsAllThatWasOnTheDevice()
    {
        for (const char* faults : {"", "gpu=1"}) {
            const Simulation simulation{faults};
            simulation.folder.write("config/kernlathe/rules.toml",
                                    "[[rule]]\ndevice = '*'\nworkarounds = 'recycle-context'\nlimit = 4");
            for (const char* name : {"pipeline.klathe", "rows.klathe", "mirror.klathe"}) {
                const auto answer = simulation.cli("run " + caseFile(name));
                QVERIFY2(answer.status == "ok", answer.text.c_str());
                QVERIFY2(answer.workarounds == "recycle-context" || answer.json["launches"] == 1, answer.text.c_str());
            }
        }
    }

    void aSoakFindsTheRoundAtWhichADriverFails()
    {
        // Each run makes three transfers, as the guard bytes are read too, and the first makes one more.
        const Simulation simulation{m_unknown + "gpu=1;hang=1800", "oclgrind"};
        writeProjects(simulation.folder);
        const auto bare = simulation.cli("soak small.klathe --runs 1000 --timeout 3 --workaround all=off");
        VERIFY_ANSWER(bare, "timed-out", "");
        QCOMPARE(bare.json["first_failure"]["run"].toInt(), 600);
        QCOMPARE(bare.json["runs"].toInt(), 599);

        const auto cured = simulation.cli("soak small.klathe --runs 1500 --timeout 3");
        VERIFY_ANSWER(cured, "ok", "recycle-context");
        QCOMPARE(cured.json["runs"].toInt(), 1500);
        QVERIFY(cured.json["first_failure"]["overcome"].toBool());
        QCOMPARE(cured.trace.count("hang"), 1);
    }

    void aSoakNoticesResultsThatStopComing()
    {
        const Simulation simulation{"gpu=1;stale=30"};
        writeProjects(simulation.folder);
        simulation.folder.write("a.csv", "1\n2\n3\n");
        const auto answer = simulation.cli("soak add.cl --in a=a.csv --runs 50 --workaround all=off");
        VERIFY_ANSWER(answer, "mismatch", "");
        QCOMPARE(answer.json["first_failure"]["run"].toInt(), 10);
    }

    void aSoakAsksFirstOnAListedDriverAndTheDoctorProvokesNothing()
    {
        const Simulation simulation{m_rv730 + "hang=1000"};
        writeProjects(simulation.folder);
        for (const QByteArray& answer : {QByteArray(), QByteArray("n\n")}) {
            const auto declined = simulation.cli("soak small.klathe", answer);
            QCOMPARE(declined.status, "bad-input");
            VERIFY_HAS(declined.text, "Catalyst 9.4 does not");
            QVERIFY(declined.trace.isEmpty());
        }
        VERIFY_ANSWER(simulation.cli("soak small.klathe --runs 700", "y\n"), "ok", "recycle-context");
        QCOMPARE(simulation.cli("soak small.klathe --runs 2 --yes").status, "ok");

        for (const QString& faults : {m_rv730 + "hang=100", m_unknown + "gpu=1;hang=100"}) {
            const auto examined = Simulation{faults}.cli("doctor");
            QCOMPARE(examined.status, "ok");
            QCOMPARE(examined.trace.count("hang"), 0);
        }
    }

    void allCasesRunOnARuntimeThatRefusesNewerCalls()
    {
        const auto answer = Simulation{m_intelCpu + "struct=8"}.cli(
            "test " + caseFile("copy.klathe") + " " + caseFile("grey.klathe") + " " + caseFile("logic.klathe") + " " +
            caseFile("mirror.klathe") + " " + caseFile("pipeline.klathe") + " " + caseFile("rows.klathe"));
        QVERIFY2(answer.json["passed"].toInt() == 6, answer.text.c_str());
    }
};

static const Suite foundingFaultsSuite = Suite::of<FoundingFaultsTest>();
#include "FoundingFaultsTest.moc"

#include "core/base/Files.h"
#include "core/base/Text.h"
#include "core/compat/Findings.h"
#include "tests/support/Simulation.h"

#include <QDir>
#include <QJsonArray>

using namespace kernlathe;
using namespace kernlathe::test;

/// Rules, caches and switches, the lesser faults (simulated), and what must not be blamed on a driver.
class EngineTest : public QObject {
    Q_OBJECT

    static std::string neededBy(const Device& device, const Rules& rules = builtInRules())
    {
        std::vector<std::string> ids;
        for (const auto& [workaround, decision] : decisionsByRules(rules, device)) {
            if (decision.needed && decision.origin == Decision::Origin::Rule)
                ids.emplace_back(idOf(workaround));
        }
        return joined(ids, " ");
    }

    static void writeProject(const Simulation& simulation, const std::string& source, const std::string& rest)
    {
        simulation.folder.write("k.cl", source);
        simulation.folder.write("p.klathe", "format = 1\nprogram.sources = ['k.cl']\n" + rest);
    }

    static std::string oneStep(const std::string& data, const std::string& wanted, const std::string& arguments = "")
    {
        return "[data]\n" + data + "\n[[step]]\nkernel = 'k'\nglobal = 1\nargs = { a = 'a'" + arguments +
               " }\n[expect.a]\n" + wanted;
    }

private Q_SLOTS:
    void rulesMatchTheReportedDriversAndNoOthers()
    {
        const auto intel = [](const char* name, const char* driver, const char* platform = "Intel(R) OpenCL") {
            return neededBy({.name = name, .platform = platform, .driver = driver, .type = DeviceType::Gpu});
        };
        QCOMPARE(intel("Intel(R) HD Graphics 4000", "10.18.10.5100"), "flatten-logic compact-div64");
        QCOMPARE(intel("intel(r) hd graphics p530 ", "20.19.15.4380"), "pin-limit");
        QCOMPARE(intel("Intel(R) HD Graphics P530", "21.20.16.4590"), "");
        QCOMPARE(intel("Intel(R) HD Graphics 520", "20.19.15.4380"), "");
        QCOMPARE(intel("Intel(R) HD Graphics 5300", "20.19.15.4380"), "");
        QCOMPARE(intel("HD Graphics 4000", "1.2(Jun 23 2019 22:18:31)", "Apple"), "");
        QCOMPARE(intel("Intel(R) HD Graphics 530", "20.19.15", "Intel(R) OpenCL HD Graphics"), "large-buffers");
        QCOMPARE(neededBy({.name = "ATI RV730", .driver = "CAL 1.4.1734 (VM)"}), "recycle-context");
        QCOMPARE(neededBy({.name = "Cypress", .driver = "CAL 1.4.1734"}), "");
        Device cpu{.platform = "Intel(R) OpenCL", .platformVersion = "OpenCL 1.1 LINUX", .type = DeviceType::Cpu};
        QCOMPARE(neededBy(cpu), "struct-by-buffer");
        cpu.platformVersion = "OpenCL 3.0 LINUX";
        QCOMPARE(neededBy(cpu), "");
        QCOMPARE(neededBy({.name = "Apple M1", .platform = "Apple", .system = "macos"}), "host-clock");
        QCOMPARE(neededBy({.name = "Apple M1", .platform = "Apple", .system = "linux"}), "");
        QCOMPARE(neededBy({.name = "llvmpipe", .platform = "rusticl", .driver = "22.30.1"}), "");
    }

    void everyBuiltInRuleHasItsEvidenceAndEveryWorkaroundItsRowInTheManual()
    {
        for (const Rule& rule : builtInRules())
            QVERIFY2(!rule.symptom.empty() && !rule.evidence.empty(), rule.account().c_str());
        const std::string manual = readFile(KERNLATHE_SOURCE_DIR "/docs/workarounds.md", {1 << 20});
        for (const std::string_view id : workaroundIds)
            QVERIFY2(manual.find("| `" + std::string(id) + "` |") != npos, std::string(id).c_str());
    }

    void mistakesInRulesAreNamed()
    {
        const auto refusal = [](const std::string& keys) {
            return refusalOf([&] { parseRules("[[rule]]\n" + keys, "rules.toml"); });
        };
        VERIFY_HAS(refusal("devise = 'x'"), "rules.toml:2:1: error: unknown key 'devise'");
        VERIFY_HAS(refusal("device = 'x'\nworkarounds = ['pin-limt']"), "pin-limit");
        VERIFY_HAS(refusal("workarounds = 'pin-limit'"), "which drivers");
        VERIFY_HAS(refusal("device = 'x'"), "does nothing");
        VERIFY_HAS(refusal("device = 'x'\nworkarounds = 'pin-limit'\nlimit = -1"), "limit must be");
        VERIFY_HAS(refusal("device = 'x'\nworkarounds = 'pin-limit'\ndriver_to = 'new'"), "must be a version");
    }

    void aUsersRulesExtendAndOverruleAndSwitchesWinOverBoth()
    {
        Simulation simulation{"device=Anvil 9;driver=4.2.7", "oclgrind"};
        const QString run = "run " + caseFile("structs.klathe");
        simulation.folder.write(
            "config/kernlathe/rules.toml",
            "\xEF\xBB\xBF[[rule]]\r\ndevice = 'ANVIL*'\r\ndriver_from = '4.1'\r\nsystem = 'linux'\r\n"
            "workarounds = ['struct-by-buffer']\r\nsymptom = 'structs melt'\r\n");
        const auto ruled = simulation.cli(run);
        VERIFY_ANSWER(ruled, "ok", "struct-by-buffer");
        VERIFY_HAS(ruled.reasons, "rules.toml:1 says that on this driver structs melt");
        VERIFY_ANSWER(simulation.cli(run + " --workaround struct-by-buffer=OFF"), "ok", "");
        qputenv("KERNLATHE_SYSTEM", "windows");
        const auto elsewhere = simulation.cli(run);
        qunsetenv("KERNLATHE_SYSTEM");
        VERIFY_ANSWER(elsewhere, "ok", "");

        simulation.faults = "platform=Intel(R) OpenCL;platform_version=OpenCL 1.1";
        VERIFY_ANSWER(simulation.cli(run), "ok", "struct-by-buffer");
        simulation.folder.write("config/kernlathe/rules.toml",
                                "[[rule]]\nplatform = 'intel*'\nworkarounds = 'struct-by-buffer'\nneeded = false");
        VERIFY_ANSWER(simulation.cli(run), "ok", "");

        const QString logic = "run " + caseFile("logic.klathe");
        VERIFY_ANSWER(simulation.cli(logic), "ok", "flatten-logic compact-div64");
        VERIFY_ANSWER(simulation.cli(logic + " --workaround all=auto"), "ok", "");
        VERIFY_ANSWER(simulation.cli(logic + " --workaround compact-div64=on --workaround all=off"), "ok",
                      "compact-div64");
        VERIFY_HAS(simulation.cli(logic + " --workaround flatten=on").text, "there is no workaround 'flatten'");
        VERIFY_HAS(simulation.cli(logic + " --workaround all=yes").text, "takes ID=on");

        simulation.folder.write("config/kernlathe/rules.toml", "[[rule]\n");
        VERIFY_ANSWER(simulation.cli(run), "bad-input", "");
    }

    void aHealthyDriverGetsNoneAndIsProbedOnce()
    {
        for (const char* runtime : {"pocl", "oclgrind"}) {
            const Simulation simulation{"", runtime};
            for (const char* name : {"structs.klathe", "sepia.klathe"}) {
                const auto first = simulation.cli("run " + caseFile(name));
                VERIFY_ANSWER(first, "ok", "");
                QVERIFY(first.trace.count("launch") > 1);
                QCOMPARE(simulation.cli("run " + caseFile(name)).trace.join(' '), "context build launch");
            }
            const auto examined = simulation.cli("doctor");
            VERIFY_ANSWER(examined, "ok", "");
            QCOMPARE(examined.json["probes"].toArray().size(), 7);
            QCOMPARE(examined.json["loop_cap"].toInt(), 0);
        }
    }

    void aDamagedCacheIsDroppedAndANewDriverIsProbedAnew()
    {
        Simulation simulation{"driver=1;struct=8", "oclgrind"};
        const QString run = "run " + caseFile("structs.klathe");
        VERIFY_ANSWER(simulation.cli(run), "ok", "struct-by-buffer");
        const std::string name =
            "cache/kernlathe/drivers/" +
            QDir(simulation.folder.path("cache/kernlathe/drivers").c_str()).entryList(QDir::Files).at(0).toStdString();
        const std::string whole = simulation.folder.read(name);
        QVERIFY(parseFindings(whole).decisions.contains(Workaround::StructByBuffer));
        for (const std::string& damaged : {whole.substr(0, whole.find("needed =")), std::string("\xff\0\1", 3)}) {
            simulation.folder.write(name, damaged);
            const auto answer = simulation.cli(run);
            VERIFY_ANSWER(answer, "ok", "struct-by-buffer");
            QVERIFY(answer.trace.count("launch") > 1);
        }
        simulation.faults = "driver=2";
        VERIFY_ANSWER(simulation.cli(run), "ok", "");
    }

    void theDoctorRemembersRecoveriesUntilToldToForget()
    {
        const Simulation simulation{"rejects=inline", "oclgrind"};
        writeProject(simulation,
                     "inline int twice(int x) { return 2 * x; }\nkernel void k(global int* a) { *a = twice(*a); }",
                     oneStep("a.values = [4]", "values = [8]"));
        VERIFY_ANSWER(simulation.cli("run p.klathe"), "ok", "static-inline");
        VERIFY_ANSWER(simulation.cli("doctor"), "ok", "static-inline");
        VERIFY_ANSWER(simulation.cli("doctor --forget"), "ok", "");
    }

    void lesserFaultsShowAndAreCured_data()
    {
        for (const char* name : {"id", "faults", "source", "project"})
            QTest::addColumn<QString>(name);
        const auto row = [](const char* id, const QString& faults, const QString& source, const std::string& project) {
            QTest::newRow(qPrintable(id + (", " + faults)))
                << id << faults << source << QString::fromStdString(project);
        };
        const QString sets = "kernel void k(global int* a) { a[3] = 1; }";
        const std::string zeros = oneStep("a.count = 100003", "formula = 'i == 3'");
        for (const char* name : {"", "platform=Intel(R) OpenCL;platform_version=OpenCL 1.2 LINUX;"})
            row("fp64-pragma", name + QString("rejects=double"), "kernel void k(global double* a) { *a /= 4; }",
                oneStep("a.values = [1]", "values = [0.25]"));
        row("static-inline", "rejects=inline",
            "inline int twice(int x);\ninline int twice(int x) { return 2 * x; }\n"
            "kernel void k(global int* a) { *a = twice(*a); }",
            oneStep("a.values = [4]", "values = [8]"));
        row("newer-standard", "rejects=images",
            "kernel void k(global uint* a, image2d_t i) { *a = read_imageui(i, (int2)(0)).y; }",
            oneStep("a.count = 1\ni = { type = 'uchar4', size = [1, 1], fill = [1, 2, 3, 4] }", "values = [2]",
                    ", i = 'i'"));
        row("host-clock", "clock=0", sets, zeros);
        row("large-buffers", "platform=Intel(R) OpenCL HD Graphics;gpu=1;allocation=300000", sets, zeros);
        row("struct-layout", "pack=4",
            "typedef struct { char c; long n; } Inner;\nstruct S { char c; Inner in[2]; union { short h; struct { char "
            "p; "
            "long q; }; }; };\nkernel void k(global Inner* a, struct S s) { a[1].n = s.in[1].n + s.q; }",
            oneStep("a.count = 2", "values = [{}, { n = 12 }]", ", s = { in = [{}, { n = 5 }], q = 7 }"));
    }

    void lesserFaultsShowAndAreCured()
    {
        QFETCH(QString, id);
        QFETCH(QString, faults);
        QFETCH(QString, source);
        QFETCH(QString, project);
        const Simulation simulation{faults};
        writeProject(simulation, source.toStdString(), project.toStdString());
        const auto bare = simulation.cli("run p.klathe --workaround all=off");
        QVERIFY2(bare.status != "ok", bare.text.c_str());
        const auto cured = simulation.cli("run p.klathe");
        VERIFY_ANSWER(cured, "ok", id.toStdString());
        QCOMPARE(cured.trace.contains("large"), id == "large-buffers");
    }

    void largeFillsAreMadeByAKernel()
    {
        const Simulation simulation{"gpu=1;fill=100000"};
        writeProject(
            simulation, "kernel void k(global uchar* a) { a[100002] += 1; }",
            "data.a.count = 100003\n[[step]]\nrepeat = 2\nsteps = [{ reset = ['a'] }, { kernel = 'k', global = 1, "
            "args.a = 'a' }]\n[expect.a]\nformula = 'i == 100002'");
        QCOMPARE(simulation.cli("run p.klathe").status, "device-error");
        simulation.folder.write("config/kernlathe/rules.toml",
                                "[[rule]]\ndevice = '*'\nworkarounds = 'fill-by-kernel'\nlimit = 100000");
        VERIFY_ANSWER(simulation.cli("run p.klathe"), "ok", "fill-by-kernel");
    }

    void eventTimesThatAreTooShortAreFound()
    {
        const auto answer = Simulation{"clock=42"}.cli("run " + caseFile("structs.klathe"));
        VERIFY_ANSWER(answer, "ok", "host-clock");
        VERIFY_HAS(answer.reasons, "the kernel's event gave");
    }

    void aBufferThatCannotBeBackedIsNamedBeforeAnyLaunch()
    {
        const Simulation simulation{"gpu=1;lazy=300000"};
        writeProject(simulation, "kernel void k(global int* a) { a[get_global_id(0)] = 1; }",
                     "data.a.count = 100000\n[[step]]\nkernel = 'k'\nglobal = 100000\nargs.a = 'a'");
        const auto answer = simulation.cli("run p.klathe");
        VERIFY_ANSWER(answer, "device-error", "");
        VERIFY_HAS(answer.text, "while allocating 'a'. The device is out of memory");
    }

    void aDriverOfLastResortSaysWhy()
    {
        const Simulation simulation{"platform=Clover", "oclgrind"};
        const auto answer = simulation.cli("run " + caseFile("structs.klathe"));
        VERIFY_ANSWER(answer, "ok", "");
        VERIFY_HAS(answer.text, "is ranked last: a built-in rule says that on this driver wrong results");
    }

    void aUsersOwnBugIsNotBlamedOnTheDriver()
    {
        Simulation simulation{};
        const std::string project = oneStep("a.count = 1", "values = [0]", ", s = { at = 35184372088832 }");
        const auto runWith = [&](const std::string& body, const QString& options = "") {
            writeProject(simulation,
                         "typedef struct { long at, n; } S;\nkernel void k(volatile global long* a, S s) { " + body +
                             " }",
                         project);
            return simulation.cli("run p.klathe " + options);
        };
        QCOMPARE(runWith("while (a[0] != s.n) {}").status, "ok");

        QCOMPARE(runWith("a[s.at] = s.n && s.at / (s.n + 3);").status, "crashed");
        const auto crash = runWith("a[s.at] = s.n && s.at / (s.n + 3);");
        VERIFY_ANSWER(crash, "crashed", "");
        QCOMPARE(crash.trace.join(' '), "context build launch");

        const auto typo = runWith("a[0] = s.n && nothing / s.at;");
        VERIFY_ANSWER(typo, "build-failed", "");
        QCOMPARE(typo.trace.join(' '), "context build");

        VERIFY_ANSWER(simulation.cli("doctor"), "ok", "");

        simulation.runtime = "oclgrind";
        QCOMPARE(runWith("while (a[0] != s.n) {}").status, "ok");
        const auto endless = runWith("while (a[0] == 0 && s.at / (s.n + 3)) {}", "--timeout 2");
        VERIFY_ANSWER(endless, "timed-out", "");
        QCOMPARE(endless.trace.count("launch"), 1);
        VERIFY_ANSWER(simulation.cli("doctor"), "ok", "");
    }

    void aRemedyThatDoesNotHelpIsNotRemembered()
    {
        const Simulation simulation{"", "oclgrind"};
        writeProject(
            simulation, "kernel void k(volatile global int* a, int n) { while (n == 40 && *a == 0) {} }",
            "data.a.count = 1\n[[step]]\nkernel = 'k'\nglobal = 1\nrepeat = 50\nargs = { a = 'a', n = 'iteration' }");
        const auto answer = simulation.cli("run p.klathe --timeout 1");
        VERIFY_ANSWER(answer, "timed-out", "");
        VERIFY_HAS(answer.text, "recycle-context did not help");
        VERIFY_ANSWER(simulation.cli("doctor"), "ok", "");
    }
};

static const Suite engineSuite = Suite::of<EngineTest>();
#include "EngineTest.moc"

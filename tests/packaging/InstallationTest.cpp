#include "core/base/Files.h"
#include "tests/support/Support.h"

#include <QDir>
#include <QRegularExpression>

using namespace kernlathe;
using namespace kernlathe::test;

/// What `cmake --install` gives, after it has been moved. packaging/proof tries the packages themselves.
class InstallationTest : public QObject {
    Q_OBJECT

    Folder m_folder;
    const std::string m_numbers = "10.5\n20.5\n30.5\n40.5\n";

    /// The script starts in the folder, with the source's in $SOURCE. Returns what it printed, or all that went wrong.
    std::string shell(const QString& script) const
    {
        const auto process = startProgram("bash", {"-ec", script}, m_folder, {"SOURCE=" KERNLATHE_SOURCE_DIR});
        process->waitForFinished(-1);
        const Finished finished = finish(*process);
        return finished.code == 0 ? finished.out : "failed: " + finished.out + finished.errors;
    }

    static std::string sourceFile(const std::string& name) { return readSource(KERNLATHE_SOURCE_DIR "/" + name); }

private Q_SLOTS:
    void initTestCase()
    {
        QCOMPARE(shell("cmake --install '" KERNLATHE_TEST_DIR "/..' --prefix first >&2; mv first 'the prefix'"), "");
    }

    void anExampleRuns()
    {
        VERIFY_HAS(
            shell("'the prefix'/bin/kernlathe-cli run 'the prefix'/share/kernlathe/kernels/sepia/sepia.klathe --json"),
            "\"status\": \"ok\"");
    }

    void anOutsideProjectFindsBothLibraries()
    {
        const QString build = "cmake -S line -B line/build -G Ninja -DCMAKE_PREFIX_PATH=\"$PWD/the prefix\" >&2\n"
                              "cmake --build line/build >&2; line/build/line";
        QCOMPARE(shell("cp -r 'the prefix'/share/doc/libkernlathe-dev/example line\n" + build), m_numbers);
        QCOMPARE(shell("readelf -d 'the prefix'/lib/libkernlathe-offload.so | grep -ciE 'qt|clang|llvm' || true"),
                 "0\n");
        QCOMPARE(
            shell("sed -i 's/::offload/::core/; s/\\bOffload/IsolatedOffload/' line/CMakeLists.txt line/main.cpp\n" +
                  build),
            m_numbers);

        // All that the headers declare beside the offloaders, and the manual's other examples.
        const QString manual = QString::fromStdString(sourceFile("docs/library.md"));
        QString body;
        for (const auto& block : QRegularExpression("```cpp\n([^#][^`]*)```").globalMatch(manual))
            body += block.captured(1);
        m_folder.write(
            "line/main.cpp",
            "#include <kernlathe/IsolatedOffload.h>\n#include <iostream>\nusing namespace kernlathe;\nint main() {\n" +
                body.toStdString() +
                "std::cout << severityName(Severity::Note) << toString(Diagnostic{{\"f\", 2}}) << "
                "nameOf(DeviceType::Cpu) << offload.device().has(\"x\"); }");
        QCOMPARE(shell("cp -r \"$SOURCE\"/kernels/{grey,common} .\n" + build),
                 "14\n76\nok\ncrashed\nnotef:2: error: cpu0");
    }

    void anOutsideProjectFetchesTheSource()
    {
        QCOMPARE(
            shell(
                "mkdir repository; cp -r \"$SOURCE\"/{CMakeLists.txt,core,resources} repository; cd repository\n"
                "git init -q -b main; git add .; git -c user.name=test -c user.email=test@test.invalid commit -qm All\n"
                "cd ..; cmake -S \"$SOURCE\"/docs/example -B fetched -G Ninja "
                "-DKERNLATHE_URL=\"file://$PWD/repository\" "
                "-DCMAKE_DISABLE_FIND_PACKAGE_Qt6=ON >&2\ncmake --build fetched --parallel 2 >&2; fetched/line"),
            m_numbers);
    }

    void theManualShowsTheExampleAsItIs()
    {
        VERIFY_HAS(sourceFile("docs/library.md"), sourceFile("docs/example/main.cpp"));
        VERIFY_HAS(sourceFile("docs/library.md"), sourceFile("docs/example/CMakeLists.txt"));
    }

    void theTutorialsStoryHolds()
    {
        const QString tutorial = QString::fromStdString(sourceFile("docs/tutorial.md"));
        for (const auto& file : QRegularExpression("`([^`\n]+)`:\n\n```\\w+\n([^`]*)```").globalMatch(tutorial))
            m_folder.write("tutorial/" + file.captured(1).toStdString(), file.captured(2).toStdString());
        const auto commandsIn = [&](const QString& section) {
            QString commands = "PATH=\"$PWD/the prefix/bin:/usr/bin:$PATH\"; cd tutorial; exec 2>&1\n"
                               "export OCL_ICD_VENDORS=libpocl.so.2\n";
            for (const auto& line : QRegularExpression("\n    ((kernlathe-cli|cd|cp) .*)").globalMatch(section))
                commands += line.captured(1) + "\n";
            return commands;
        };
        VERIFY_HAS(shell(commandsIn(tutorial.section("## Find the bug", 0, 0))), "[ 90   0 165 255]");
        VERIFY_HAS(shell(commandsIn("\n    kernlathe-cli profile captures/0000-blur/blur.klathe")),
                   "blur.cl:8: double-arithmetic");

        const std::string project = "tutorial/captures/0000-blur/blur";
        QString source = QString::fromStdString(m_folder.read(project + ".cl"));
        for (const auto& edit : QRegularExpression("Change `([^`]+)` to `([^`]+)`").globalMatch(tutorial))
            source.replace(edit.captured(1), edit.captured(2));
        m_folder.write(project + ".cl", source.toStdString());
        const std::string text = m_folder.read(project + ".klathe");
        m_folder.write(project + ".klathe", text.substr(0, text.find("[expect.dst]")));

        const std::string printed = shell(commandsIn(tutorial.section("## Find the bug", 1)) + "ls host/main.cpp");
        VERIFY_HAS(printed, "dst[154239] = (0, 0, 255, 255)");
        VERIFY_HAS(printed, "[  0   0 255 255]");
        QVERIFY2(printed.ends_with("\nhost/main.cpp\n"), printed.c_str());
    }

    void theManPageAndTheCompletionKnowTheOptions()
    {
        VERIFY_HAS(m_folder.read("the prefix/share/man/man1/kernlathe-cli.1"),
                   ".TP\n\\fB\\-\\-workaround ID=on|off|auto ...\\fR\n\\&Turn a workaround on or off");
        const auto completed = [&](const QString& line) {
            return shell("set +e; PATH=\"$PWD/the prefix/bin:$PATH\"; . /usr/share/bash-completion/bash_completion\n"
                         ". 'the prefix'/share/bash-completion/completions/kernlathe-cli\nCOMP_LINE='kernlathe-cli " +
                         line +
                         "'; COMP_WORDS=($COMP_LINE); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); COMP_POINT=${#COMP_LINE}\n"
                         "_kernlathe_cli kernlathe-cli; echo ${COMPREPLY[@]}");
        };
        m_folder.write("picture.png", "");
        QCOMPARE(completed("co"), "compare compile\n");
        QCOMPARE(completed("tune --bu"), "--build-memory --budget\n");
        QCOMPARE(completed("compile --target spirv"), "spirv32 spirv64\n");
        QCOMPARE(completed("run --in src=pict"), "picture.png\n");
    }
};

static const Suite installationSuite = Suite::of<InstallationTest>();
#include "InstallationTest.moc"

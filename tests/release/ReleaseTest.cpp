#include "core/base/Files.h"
#include "tests/support/Support.h"

using namespace kernlathe;
using namespace kernlathe::test;

/// What was written for a release, or recorded from it, still works. SavedWorkTest does the same for the window.
class ReleaseTest : public QObject {
    Q_OBJECT

    const std::string m_releases = KERNLATHE_SOURCE_DIR "/tests/release/";
    Folder m_folder;

    std::string promisesOf(const std::string& release) const
    {
        const Finished checked = finish(
            *startProgram("/usr/bin/python3",
                          {KERNLATHE_SOURCE_DIR "/tests/release/promises.py", "check", QString::fromStdString(release),
                           QCoreApplication::applicationDirPath() + "/kernlathe-cli"},
                          m_folder));
        return checked.out + checked.errors;
    }

private Q_SLOTS:
    void itsExamplesFlagsJsonAndRulesFileWork()
    {
        QCOMPARE(promisesOf(m_releases + "0.1.0"), "Checked 41 commands.\n");
        QCOMPARE(promisesOf(m_releases + "0.2.0"), "Checked 19 commands.\n");
    }

    void aBrokenPromiseIsNamed()
    {
        m_folder.write("invented/rules.toml", "");
        m_folder.write("invented/commands.txt", "devices\n");
        m_folder.write("invented/promises.json",
                       R"({"--help": ["run has --out", "run has --gone"],
                           "devices": [".devices[].name is string", ".devices[].index is string"]})");
        QCOMPARE(promisesOf(m_folder.path("invented")), "Broken by '--help': run has --gone\n"
                                                        "Broken by 'devices': .devices[].index is string\n"
                                                        "Checked 2 commands.\n");
    }

    void aProgramWrittenAgainstItsHeadersPrintsTheSame()
    {
        for (const std::string release : {"0.1.0", "0.2.0"}) {
            const QString program =
                QCoreApplication::applicationDirPath() + "/release-program-" + QString::fromStdString(release);
            const Finished ran =
                finish(*startProgram("env", {"-C", QString::fromStdString(m_releases + release), program}, m_folder));
            QCOMPARE(ran.out, readSource(m_releases + release + "/printed.txt"));
            QCOMPARE(ran.code, 0);
        }
    }
};

static const Suite releaseSuite = Suite::of<ReleaseTest>();
#include "ReleaseTest.moc"

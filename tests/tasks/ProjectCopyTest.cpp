#include "core/tasks/export/ProjectCopy.h"

#include "core/base/Files.h"
#include "tests/support/Support.h"

#include <QDir>
#include <QDirIterator>

using namespace kernlathe;
using namespace kernlathe::test;

class ProjectCopyTest : public QObject {
    Q_OBJECT

    Workbench m_bench;

    std::string filesIn(const std::string& name) const
    {
        const QDir folder(m_bench.folder.path(name).c_str());
        QStringList files;
        for (QDirIterator each(folder.path(), QDir::Files, QDirIterator::Subdirectories); each.hasNext();)
            files << folder.relativeFilePath(each.next());
        files.sort();
        return files.join(' ').toStdString();
    }

    std::vector<int> resultOf(const std::string& path)
    {
        const Report report = m_bench.projects.run(loadProject(path), m_bench.device(), {{"a"}});
        return report.finished() ? numbersIn<int>(report.outputs.at("a")) : std::vector<int>();
    }

private Q_SLOTS:
    void anExampleTakesItsHeadersAndItsPictureAlong()
    {
        const std::string path = KERNLATHE_SOURCE_DIR "/kernels/sepia/sepia.klathe";
        const std::string text = readFile(path, {limits::projectBytes});
        QCOMPARE(copyProject(loadProject(path), text, m_bench.folder.path("mine"), m_bench.projects),
                 m_bench.folder.path("mine/sepia/sepia.klathe"));
        QCOMPARE(filesIn("mine"), "common/words.h samples/hills.png sepia/sepia.cl sepia/sepia.klathe");
        QCOMPARE(m_bench.folder.read("mine/sepia/sepia.klathe"), text);
        VERIFY_HAS(
            refusalOf([&] { copyProject(loadProject(path), text, m_bench.folder.path("mine"), m_bench.projects); }),
            "exists already");
        QCOMPARE(m_bench.folder.read("mine/sepia/sepia.klathe"), text);
    }

    void absolutePathsLeadIntoTheCopyAndTheUsersOwnDataStays()
    {
        const Folder& folder = m_bench.folder;
        folder.write("old/inc/n.h", "#define N 4");
        folder.write("old/more/m.h", "#define M 100");
        const std::string source = folder.write("old/k.cl", "#include <n.h>\n#include <m.h>\n"
                                                            "kernel void k(global int* a) { *a += N + M; }");
        const std::string text = "format = 1\n[program]\nsources = ['" + source + "']\ninclude = ['" +
                                 folder.path("old/inc") +
                                 "']\noptions = '-I.\\more'\n[data.a]\nvalues = [1]\n"
                                 "[[step]]\nkernel = 'k'\nglobal = 1\nargs.a = 'a'\n";
        Project project = loadProject(folder.write("old/p.klathe", text));
        replaceContents(project, "a", folder.write("photos/a.csv", "20\n"));
        project.unsaved[canonicalPath(folder.path("old/inc/n.h"))] = "#define N 7";
        const std::string copy = copyProject(project, text, folder.path("deep/new"), m_bench.projects);
        QCOMPARE(filesIn("deep/new"), "inc/n.h k.cl more/m.h p.klathe");
        QCOMPARE(folder.read("old/inc/n.h"), "#define N 4");
        QVERIFY(QDir(folder.path("old").c_str()).removeRecursively());
        QCOMPARE(resultOf(copy), std::vector{127});
    }

    void aBareSourceGetsAProjectOnceItHasAStep()
    {
        const std::string source = m_bench.folder.write("bare/twice.cl", "kernel void k(global int* a) { *a = 2; }");
        Project project = bareProject(source);
        QCOMPARE(copyProject(project, "", m_bench.folder.path("early"), m_bench.projects),
                 m_bench.folder.path("early/twice.cl"));
        QCOMPARE(filesIn("early"), "twice.cl");
        project.root.set(stepPath(project, "kernel"), Value::ofText("k"));
        const std::string copy = copyProject(project, "", m_bench.folder.path("kept"), m_bench.projects);
        QCOMPARE(filesIn("kept"), "twice.cl twice.klathe");
        QCOMPARE(loadProject(copy).root.find(Path{"program", "sources", "0"})->text, "twice.cl");
    }

    void aProjectWithAMissingSourceLeavesNothing()
    {
        VERIFY_HAS(
            refusalOf([&] { copyProject(bareProject("gone.cl"), "", m_bench.folder.path("none"), m_bench.projects); }),
            "no copy is made: cannot read 'gone.cl'");
        QVERIFY(!QFile::exists(m_bench.folder.path("none").c_str()));
    }
};

static const Suite projectCopySuite = Suite::of<ProjectCopyTest>();
#include "ProjectCopyTest.moc"

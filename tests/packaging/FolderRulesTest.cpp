#include "tests/support/Support.h"

using namespace kernlathe;
using namespace kernlathe::test;

/// The linter that holds includes against the table of folders.
class FolderRulesTest : public QObject {
    Q_OBJECT

    static Finished linted(const std::string& file, const std::string& include, const std::string& moreRows = "")
    {
        const Folder tree;
        tree.write("docs/architecture.md",
                   "| core/base | Text | POSIX |\n| core/model | Plans | core/base |\n"
                   "| core/tasks | Tasks | core/model, Qt |\n| core/tasks/* | One | core/tasks |\n"
                   "| ui | The window | core/tasks/* |\n" +
                       moreRows);
        tree.write(file, "\n#include " + include + "\n");
        return finish(*startProgram("/usr/bin/python3", {KERNLATHE_SOURCE_DIR "/.ci/folders.py", "."}, tree));
    }

private Q_SLOTS:
    void whatTheTableAllowsPasses()
    {
        for (const auto& [file, include] : {std::pair("core/base/a.cpp", "<unistd.h>"),
                                            {"core/model/a.h", "<vector>"},
                                            {"core/tasks/run/a.cpp", "\"core/base/a.h\""},
                                            {"core/tasks/run/a.cpp", "\"core/tasks/run/a.h\""},
                                            {"ui/deep/a.cpp", "\"core/tasks/run/a.h\""}}) {
            const Finished finished = linted(file, include);
            QCOMPARE(finished.out, "folders: clean\n");
            QCOMPARE(finished.code, 0);
        }
    }

    void anythingElseIsNamedWithItsLine()
    {
        for (const auto& [file, include, complaint] :
             {std::tuple("core/base/a.h", "\"core/model/a.h\"", "core/base/a.h:2: core/base may not use core/model"),
              {"core/model/a.h", "<unistd.h>", "core/model may not use POSIX"},
              {"core/tasks/run/a.h", "\"core/tasks/tune/a.h\"", "core/tasks/run may not use core/tasks/tune"},
              {"core/tasks/a.h", "\"core/tasks/run/a.h\"", "core/tasks may not use core/tasks/run"},
              {"core/model/a.h", "\"../tasks/a.h\"", "is neither a path from the project's root"},
              {"core/new/a.h", "<vector>", "its folder has no row"}}) {
            const Finished finished = linted(file, include);
            VERIFY_HAS(finished.out, complaint);
            QCOMPARE(finished.code, 1);
        }
    }

    void aTableWithACircleOrAMisspellingIsRefused()
    {
        VERIFY_HAS(linted("ui/a.h", "<vector>", "| app/a | | app/b |\n| app/b | | app/a |\n").out, "app/a uses itself");
        VERIFY_HAS(linted("ui/a.h", "<vector>", "| app/a | | core/modle |\n").out, "'core/modle', which is neither");
    }
};

static const Suite folderRulesSuite = Suite::of<FolderRulesTest>();
#include "FolderRulesTest.moc"

#include "core/base/Version.h"
#include "core/platform/System.h"
#include "core/protocol/Channel.h"
#include "core/supervision/Workers.h"
#include "tests/support/Support.h"

#include <fcntl.h>
#include <unistd.h>

using namespace kernlathe;
using namespace kernlathe::test;

class ProtocolTest : public QObject {
    Q_OBJECT

    Workbench m_bench;

    Finished compiled(const std::string& members)
    {
        m_bench.folder.write("note.cpp",
                             "#include \"core/protocol/Members.h\"\nstruct Note { int a; std::string b; };\n"
                             "KERNLATHE_MEMBERS(Note, " +
                                 members + ")\n");
        const QString root = KERNLATHE_SOURCE_DIR;
        const QStringList arguments{"-std=c++20", "-fsyntax-only",        "-I",      root,
                                    "-I",         root + "/core/include", "note.cpp"};
        return finish(*startProgram(KERNLATHE_COMPILER, arguments, m_bench.folder));
    }

    static std::string refusalOfHelper(const std::string& script)
    {
        Helper helper({"/bin/sh", "-c", script}, "the driver", {}, ProcessLink::StandardStreams);
        return refusalOf([&] { helper.send(message::ListDevices{}, {"starting"}); });
    }

private Q_SLOTS:
    void aListOfMembersThatLeavesOneOutDoesNotCompile()
    {
        QCOMPARE(compiled("a, b").errors, "");
        const Finished incomplete = compiled("a");
        QCOMPARE(incomplete.code, 1);
        VERIFY_HAS(incomplete.errors, "decomposes into 2 elements");
    }

    void aHelperOfAnotherVersionIsRefusedByName()
    {
        VERIFY_HAS(refusalOfHelper("printf '%-47s\\n' 'Kernlathe 9.9.9 (0123456789abcdef)'; cat >/dev/null"),
                   "is from Kernlathe 9.9.9 (0123456789abcdef), but this is Kernlathe " +
                       std::string(productVersion()));
        VERIFY_HAS(refusalOfHelper("yes"), "is from an unknown version");
        VERIFY_HAS(refusalOfHelper("exit 3"), "the driver crashed while starting (exit code 3)");
    }

    void aWorkerRefusesAParentWhoseMessagesDiffer()
    {
        std::string other = ownHandshake();
        other.replace(other.find('(') + 1, 16, 16, '0');
        const auto worker = startProgram(helperPath("kernlathe-worker").c_str(), {"--stdio"}, m_bench.folder);
        worker->write(other.c_str());
        const Finished finished = finish(*worker);
        QCOMPARE(finished.code, 2);
        QCOMPARE(finished.out, ownHandshake());
        VERIFY_HAS(finished.errors, "(0000000000000000), but this is");
    }

    void aHelperInheritsNoDescriptorOfItsCaller()
    {
        std::array<int, 2> ends{};
        QCOMPARE(::pipe2(ends.data(), O_NONBLOCK), 0);
        Runner runner;
        QVERIFY(!runner.listDevices().devices.empty());
        ::close(ends[1]);
        char byte = 0;
        QCOMPARE(::read(ends[0], &byte, 1), 0);
        ::close(ends[0]);
    }

    void thePipeCopiesOnlyWhatHasChanged()
    {
        Report report;
        const Device device = m_bench.device();
        Job job = m_bench.projects.plan(
            m_bench.project("kernel void k(global const int* a, global int* b) { b[0] = a[0] + a[1000000]; }",
                            "[data]\na = { count = 1000001, formula = 'i + 1' }\nb = { count = 1 }\n"
                            "[[step]]\nkernel = 'k'\nglobal = 1\nargs = { a = 'a', b = 'b' }"),
            device, {{"b"}}, report);
        Workers workers(pipeTransport());
        const auto result = [&] {
            const Report run = workers.execute(job.plan, device, false, {}).report;
            return run.finished() ? numbersIn<int>(job.outputs.at("b")).at(0) : -1;
        };
        QCOMPARE(result(), 1000002);

        // Shared memory would show this change at once.
        Memory& input = *job.plan.data[0].initial;
        input.bytes()[0] = std::byte{5};
        QCOMPARE(result(), 1000002);
        input.touch();
        QCOMPARE(result(), 1000006);
    }

    void theEnvironmentChoosesTheConnection()
    {
        qputenv("KERNLATHE_CONNECTION", "Pipe");
        QCOMPARE(defaultTransport().allocate(1)->sharingHandle(), -1);
        qputenv("KERNLATHE_CONNECTION", "wire");
        VERIFY_HAS(refusalOf([] { defaultTransport(); }), "must be shared-memory or pipe, not 'wire'");
        qunsetenv("KERNLATHE_CONNECTION");
        QVERIFY(defaultTransport().allocate(1)->sharingHandle() >= 0);
    }
};

static const Suite protocolSuite = Suite::of<ProtocolTest>();
#include "ProtocolTest.moc"

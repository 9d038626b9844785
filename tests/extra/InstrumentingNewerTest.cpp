#include "core/tasks/check/DevicePass.h"
#include "core/tasks/trace/Trace.h"
#include "core/tasks/trace/Values.h"
#include "tests/support/Support.h"

using namespace kernlathe;
using namespace kernlathe::test;

/// Tracing and checking OpenCL C 2.0, which Oclgrind cannot run, on Intel's CPU runtime.
class InstrumentingNewerTest : public QObject {
    Q_OBJECT

    Workbench m_bench;

    Project projectOf(const std::string& source) const
    {
        return m_bench.project(source, "standard = 'CL2.0'\n[data]\nb.count = 20\n[[step]]\nkernel = 'k'\nglobal = 20\n"
                                       "local = 8\nargs.b = 'b'");
    }

    std::string checked(const std::string& source)
    {
        CheckResult result;
        const Job job = m_bench.projects.plan(projectOf(source), m_bench.device(), {.allWritten = true}, result.report);
        checkOnDevice(job, m_bench.device(), {m_bench.projects}, result);
        Diagnostics faults;
        for (const Fault& fault : result.faults)
            append(faults, diagnosticsOf(fault));
        return describe(faults) + leftOutOf(result);
    }

private Q_SLOTS:
    void groupFunctionsHalfAndGenericPointersAreTraced()
    {
        const std::string source =
            "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
            "global int offset = 100; void put(int* to, int n) { *to = n; }\n"
            "kernel void k(global int* b) { local int t[8]; local atomic_int n; int i = get_global_id(0), own;\n"
            "half h = (half)i / 4;\n"
            "put(&own, work_group_reduce_add(1)); put(t + get_local_id(0), i); atomic_store(&n, 1);\n"
            "int ones = sub_group_reduce_add(1) - get_sub_group_size();\n"
            "put(b + i, own + t[get_local_id(0)] + offset + ones); }";
        const TraceResult result =
            m_bench.perform(TraceRequest{projectOf(source), m_bench.device(), WriterOfElement{"b", {18}}});
        QCOMPARE(describe(result.report.diagnostics), "");
        std::string text;
        for (const Event& event : result.trace.events)
            text += summaryOf(event) + "\n";
        for (const char* wanted :
             {"h = 4.5", "to → own; n = 4; own = 4", "t[2] = 18", "ones = 0", "read offset = 100", "b[18] = 122"})
            VERIFY_HAS(text, wanted);
        QCOMPARE(checked(source), "");
    }

    void aGenericPointerKeepsItsBounds()
    {
        const std::string found =
            checked("void put(int* to, int i) { to[i] = 1; }\n"
                    "kernel void k(global int* b) { local int t[8]; int own[2], i = get_global_id(0);\n"
                    "put(b, i + 1); put(i & 1 ? (int*)t : (int*)own, i); }");
        VERIFY_HAS(found, "work-item 19 writes b[20]");
        VERIFY_HAS(found, "work-item 2 writes own[2]");
    }

    void aKernelThatEnqueuesIsNamed()
    {
        VERIFY_HAS(
            checked("kernel void k(global int* b) { if (get_global_id(0) == 0) enqueue_kernel(get_default_queue(), "
                    "CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(1), ^{ b[0] = 1; }); }"),
            "'k' is not instrumented, since it uses blocks");
    }
};

static const Suite instrumentingNewerTest = Suite::of<InstrumentingNewerTest>();

#include "InstrumentingNewerTest.moc"

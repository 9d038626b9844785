#include "tests/support/Support.h"

using namespace kernlathe;
using namespace kernlathe::test;

/// What is said of a source that cannot be built as it is set up, or on that device.
class RequirementsTest : public QObject {
    Q_OBJECT

    Workbench m_bench;
    const std::string m_step = "\n[data.a]\ntype = 'int'\ncount = 4\n[[step]]\nkernel = 'k'\nglobal = 4\nargs.a = 'a'";

    /// Clang's view, for an invented device of that version with those extensions.
    std::string remarksOn(const std::string& source, int version, const std::string& extensions, int standard = 0)
    {
        Device device = typicalDevice();
        device.name = "Invented";
        device.version = version;
        device.languageVersion = version == 200 ? 200 : 120;
        device.extensions = {"__opencl_c_int64", "cl_khr_global_int32_base_atomics"};
        for (const std::string_view extension : split(extensions))
            device.extensions.emplace_back(extension);
        Sources sources{.files = {m_bench.folder.path("k.cl")}, .standard = standard};
        sources.unsaved[sources.files[0]] = source;
        return describe(m_bench.runner.read(sources, device)->diagnostics);
    }

private Q_SLOTS:
    void aNewerFeatureNamesTheStandardOrWhatTheDeviceLacks_data()
    {
        QTest::addColumn<QString>("source");
        QTest::addColumn<QString>("feature");
        const auto row = [](const char* source, const char* feature) { QTest::newRow(source) << source << feature; };
        row("kernel void k(global atomic_uint* a) {}", "");
        row("void f() { work_group_barrier(CLK_LOCAL_MEM_FENCE); }", "");
        row("int f() { return work_group_reduce_add(1); }", "__opencl_c_work_group_collective_functions");
        row("global int calls;", "__opencl_c_program_scope_global_variables");
        row("void f(int* p); void g(global int* p) { f(p); }", "__opencl_c_generic_address_space");
        row("void f(generic int* p);", "__opencl_c_generic_address_space");
        row("void f() { get_default_queue(); }", "__opencl_c_device_enqueue");
    }

    void aNewerFeatureNamesTheStandardOrWhatTheDeviceLacks()
    {
        QFETCH(QString, source);
        QFETCH(QString, feature);
        const std::string text = source.toStdString();
        const std::string needed = feature.toStdString();
        VERIFY_HAS(remarksOn(text, 300, needed),
                   "standard = \"CL3.0\" in [program], or give a bare file --standard CL3.0");
        VERIFY_HAS(remarksOn(text, 200, needed), "standard = \"CL2.0\"");
        VERIFY_HAS(remarksOn(text, 120, ""), "OpenCL C 2.0 or 3.0, which Invented lacks");
        if (!needed.empty())
            VERIFY_HAS(remarksOn(text, 300, "", 300), needed + ", which Invented lacks");
    }

    void anExtensionIsNamed()
    {
        for (const auto& [source, extension] : std::initializer_list<std::pair<const char*, std::string>>{
                 {"double f();", "cl_khr_fp64"},
                 {"void f() { double4 v; }", "cl_khr_fp64"},
                 {"void f() { half h; }", "cl_khr_fp16"},
                 {"void f(global half* h) { h[0] = h[1]; }", "cl_khr_fp16"},
                 {"void f(global long* p) { atom_add(p, 1L); }", "cl_khr_int64_base_atomics"},
                 {"kernel void k(write_only image3d_t m) {}", "cl_khr_3d_image_writes"}})
            VERIFY_HAS(remarksOn(source, 120, ""), extension + ", which Invented lacks");
        VERIFY_HAS(remarksOn("void f() { half h; }", 120, "cl_khr_fp16"),
                   "#pragma OPENCL EXTENSION cl_khr_fp16 : enable");
        VERIFY_HAS(remarksOn("int f() { return sub_group_reduce_add(1); }", 300, ""),
                   "cl_khr_subgroups, which Invented");
        VERIFY_HAS(remarksOn("template <typename T> T f(T v);", 120, ""), "C++ for OpenCL");
    }

    void aVariableThatASyntaxErrorLeftOutsideItsFunctionGetsNoAdvice()
    {
        const std::string remarks = remarksOn("void f() { int i = ; } int j; }", 300, "");
        VERIFY_HAS(remarks, "program scope variable must reside");
        QVERIFY2(remarks.find("Choose another device") == npos, remarks.c_str());
    }

    void anOrdinaryMistakeGetsNoSuchAdvice()
    {
        for (const char* source : {"int f() { return work_group_count; }", "void f(int* p); void g() { f(1.5f); }",
                                   "void f(global float* p) { atom_add(p, 1.0f); }"}) {
            const std::string remarks = remarksOn(source, 300, "cl_khr_int64_base_atomics");
            QVERIFY2(remarks.find("error") != npos && remarks.find(" need ") == npos, remarks.c_str());
        }
    }

    void theAdviceOutlivesTheDriversOwnErrors()
    {
        const std::string source = "kernel void k(global int* a) { a[get_global_linear_id()] = 1; }";
        const Report report = m_bench.run(source, m_step);
        VERIFY_STATUS(report, BuildFailed);
        VERIFY_HAS(describe(report.diagnostics), "standard = \"CL3.0\"");
        VERIFY_STATUS(m_bench.run(source, "standard = 'CL3.0'" + m_step), Ok);
    }

    void callsThatCrashDriversAreOneErrorAtTheirLine()
    {
        for (const char* device : {"pocl", "rusticl", "oclgrind"}) {
            for (const auto& [helper, wanted] : std::initializer_list<std::pair<std::string, const char*>>{
                     {"int f(int n) { return n < 2 ? 1 : f(n - 1) * n; }", "k.cl:1:35: error: 'f' calls itself"},
                     {"int f(int n);", "k.cl:2:39: error: 'f' is declared, but none of the sources defines it"}}) {
                const Report report =
                    m_bench.run(helper + "\nkernel void k(global int* a) { a[0] = f(a[1]); }", m_step, device);
                VERIFY_STATUS(report, BuildFailed);
                VERIFY_HAS(describe(report.diagnostics), wanted);
                QVERIFY2(report.diagnostics.size() == 1, describe(report.diagnostics).c_str());
            }
        }
    }
};

static const Suite requirementsSuite = Suite::of<RequirementsTest>();
#include "RequirementsTest.moc"

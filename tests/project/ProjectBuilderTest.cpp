#include "core/project/import/ProjectBuilder.h"

#include "core/toml/Toml.h"
#include "tests/support/Support.h"

using namespace kernlathe;
using namespace kernlathe::test;

class ProjectBuilderTest : public QObject {
    Q_OBJECT

    Workbench m_bench;

    Array intsOf(const std::vector<int32_t>& numbers) const
    {
        const Array array = makeArray({scalarType(Scalar::Int), {numbers.size()}}, m_bench.runner.allocator());
        std::memcpy(array.memory->data(), numbers.data(), array.shape.bytes());
        return array;
    }

    /// Its kernel turns {1, 2} into {1 * 3 - 4 + 5, 2 * 3 - 4 + 5}.
    Project projectThatExpects(const std::vector<int32_t>& wanted)
    {
        const std::string source = m_bench.folder.write(
            "k.cl", "typedef struct { char gain; union { short low; int2 add; }; } Terms;\n"
                    "kernel void k(global int* a, Terms t, local int* spare, global int* none) {\n"
                    "    const int more[] = MORE;\n    *spare = more[1];\n"
                    "    a[get_global_id(0)] = none ? 0 : a[get_global_id(0)] * t.gain + t.add.y + *spare;\n}");
        ProjectBuilder builder({.files = {source}, .defines = {{"MORE", "{0, 5}"}}, .standard = 120}, {"test", 1});
        Report build;
        const Type terms = *m_bench.projects.compile(builder.project(), m_bench.device(), build)->typeNamed("Terms");
        const std::span<const std::byte> bytes = std::as_bytes(std::span(m_terms));
        const Array input = intsOf({1, 2});
        builder.addData({"a", input.shape, input.memory, {}, {"test", 2}});
        builder.addExpectation({"a", intsOf(wanted), {}, {"test", 3}});
        ProjectBuilder::Launch launch{"k", {2}, {1}};
        launch.arguments = {{"a", ProjectBuilder::DataName{"a"}},
                            {"t", ProjectBuilder::ByValue{terms, {bytes.begin(), bytes.end()}}},
                            {"spare", ProjectBuilder::LocalMemory{{1}}},
                            {"none", ProjectBuilder::NullPointer{}}};
        builder.addLaunch(launch);
        return builder.project();
    }

    const std::array<int32_t, 4> m_terms{3, 0, 0, -4};

private Q_SLOTS:
    void aBuiltProjectRunsAndItsMessagesPointToTheGivenPlaces()
    {
        const Report right = m_bench.projects.run(projectThatExpects({4, 7}), m_bench.device());
        VERIFY_STATUS(right, Ok);
        const Report wrong = m_bench.projects.run(projectThatExpects({4, 8}), m_bench.device());
        VERIFY_HAS(describe(wrong.diagnostics), "test:3: error: 'a' differs in 1 of 2 elements");
    }

    void aBuiltProjectRunsFromFilesOnceItIsSaved()
    {
        const Project project = projectThatExpects({4, 7});
        for (const auto& [name, array] : project.unsavedData)
            m_bench.folder.write(name, {reinterpret_cast<const char*>(array.memory->data()), array.shape.bytes()});
        const Project saved = loadProject(m_bench.folder.write("p.klathe", patchToml("", project.root)));
        const Report report = m_bench.projects.run(saved, m_bench.device());
        VERIFY_STATUS(report, Ok);
        QCOMPARE(numbersIn<int32_t>(report.outputs.at("a")), (std::vector<int32_t>{4, 7}));
    }
};

static const Suite projectBuilderSuite = Suite::of<ProjectBuilderTest>();
#include "ProjectBuilderTest.moc"

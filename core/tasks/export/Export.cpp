#include "core/tasks/export/Export.h"

#include "core/base/FileWriter.h"
#include "core/base/Files.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/model/Programs.h"
#include "core/tasks/Repetition.h"
#include "core/tasks/ReportJson.h"
#include "core/tasks/export/HostSteps.h"

#include <filesystem>

namespace kernlathe {
namespace {

constexpr std::string_view cppHost =
#include "host.h.inc"
    ;
constexpr std::string_view pythonHost =
#include "host.py.inc"
    ;
constexpr std::string_view cppBuild =
#include "build.cmake.inc"
    ;

constexpr std::string_view cppMain = R"(
int main(int argc, char** argv)
{
    try {
        return run(argc, argv);
    } catch (const cl::Error& error) {
        std::cerr << "error: " << error.what() << " answered " << error.err() << std::endl;
    } catch (const std::exception& error) {
        std::cerr << "error: " << error.what() << std::endl;
    }
    return 2;
}
)";

std::string_view bytesOf(const Memory& memory)
{
    return {reinterpret_cast<const char*>(memory.data()), memory.size()};
}

std::string fileOf(const Code& code)
{
    static constexpr std::array endings{".cl", ".bc", ".spv"};
    return (code.name.empty() ? "program" : "program-" + code.name) + endings.at(static_cast<size_t>(code.form));
}

/// Makes the files of an export. They refer to the job's memory.
class Exporter {
public:
    Exporter(const Job& job, const Device& device, const std::vector<WorkaroundUse>& workarounds, HostLanguage language)
        : m_job(job), m_device(device), m_workarounds(workarounds), m_text{language}, m_types(m_text)
    {
        for (const Code* code : partsOf(job.plan.code))
            files["data/" + fileOf(*code)] = code->text;
        std::string body = hostOf();
        body += dataOf();
        body += hostStepsOf(job.plan, *job.program, device, m_variables, m_text, m_types);
        body += "\n" + resultsOf() + statement("return host.finish()");
        if (m_text.isPython()) {
            keep("host.py", fmt::format("#!/usr/bin/env python3\n#\n{}\n{}\n\n{}\ndef main() -> int:\n{}\n\nif "
                                        "__name__ == \"__main__\":\n    sys.exit(main())\n",
                                        heading(), pythonHost, m_types.declarations(), body));
            return;
        }
        files["CMakeLists.txt"] = cppBuild;
        files["host.h"] = cppHost;
        keep("types.h", fmt::format("// The program's structs, as the device lays them out. Each field's name has _ "
                                    "added.\n\n#pragma once\n\n#include <array>\n#include <cstddef>\n"
                                    "#include <cstdint>\n\n#pragma pack(push, 1)\n\n{}#pragma pack(pop)\n",
                                    m_types.declarations()));
        keep("main.cpp",
             fmt::format(
                 "{}\n#include \"host.h\"\n#include \"types.h\"\n\nstatic int run(int argc, char** argv)\n{{\n{}}}\n{}",
                 heading(), body, cppMain));
    }

    std::map<std::string, std::string_view> files;

private:
    void keep(const std::string& name, std::string text) { files[name] = m_texts.emplace_back(std::move(text)); }
    std::string statement(const std::string& text) const { return "    " + text + m_text.either(";\n", "\n"); }

    std::string heading() const
    {
        std::vector<std::string> lines{
            fmt::format("Exported by Kernlathe for {} on {}, driver {}.", m_device.name, m_device.platform,
                        m_device.driver),
            m_text.either("Needs OpenCL-CLHPP: cmake -B build && cmake --build build && build/host [DEVICE]",
                          "Needs PyOpenCL and NumPy: python3 host.py [DEVICE]"),
            "It writes its outputs to the current folder, and exits with 1 if one is not as expected."};
        for (const WorkaroundUse& use : m_workarounds)
            lines.push_back(fmt::format("Workaround {}, because {}", idOf(use.which), use.reason));
        if (!m_job.tuned.isEmpty())
            lines.push_back("Tuned: " + toString(m_job.tuned));
        std::string text;
        for (const std::string& line : lines)
            text += m_text.comment(line) + "\n";
        return text;
    }

    std::string hostOf() const
    {
        const Remedies remedies = m_job.plan.remedies.value_or(Remedies{});
        const Code& code = m_job.plan.code;
        HostNeeds needs;
        std::string further;
        for (const Code* part : partsOf(code)) {
            needs.freshVariables |= part->needs && part->needs->freshVariables;
            needs.deviceQueue |= part->needs ? part->needs->deviceQueue : part->text.find("enqueue_kernel") != npos;
            if (part != &code)
                further += statement(fmt::format("host.{}({}, {}, {})", m_text.either("addProgram", "add_program"),
                                                 m_text.quoted(part->name), m_text.quoted(fileOf(*part)),
                                                 m_text.quoted(part->options)));
        }
        // A new context would lose the program's variables.
        const uint64_t contextLife = needs.freshVariables ? 0 : remedies.contextLife;
        const std::string settings =
            joined({m_text.quoted(m_device.platform), m_text.quoted(m_device.name), m_text.quoted(fileOf(code)),
                    m_text.quoted(code.options), remedies.largeBuffers ? "1 << 23" : "0", std::to_string(contextLife),
                    m_text.truth(needs.deviceQueue)});
        return statement(m_text.isPython() ? fmt::format("host = Host({})", settings)
                                           : fmt::format("Host host(argc, argv, {{{}}})", settings)) +
               further;
    }

    std::string dataOf()
    {
        Identifiers names;
        std::string text =
            "\n    " +
            m_text.comment("Each has the bytes of an element, its width, height and depth, and the bytes of a row.") +
            "\n";
        for (const Data& data : m_job.plan.data) {
            const Shape& shape = data.shape;
            if (shape.bytes() > m_device.allocationBytes && !m_job.plan.remedies.value_or(Remedies{}).largeBuffers)
                refuse(data.place,
                       "'{}' is larger than the device's largest allocation, and an exported program keeps all data on "
                       "the device.",
                       data.name);
            const std::string& stem = m_stems.emplace_back(names.fresh(data.name, ""));
            const std::string& variable = m_variables.emplace_back(stem + "_data");
            std::string size = std::to_string(shape.element.size);
            if (shape.element.kind == Type::Kind::Struct)
                size = m_text.isPython() ? m_types.spellingOf(shape.element) + ".itemsize"
                                         : fmt::format("sizeof({})", m_types.spellingOf(shape.element));
            if (data.initial)
                files["data/" + stem + ".first"] = bytesOf(*data.initial);
            text += "    " + m_text.comment(fmt::format("{}: {}", data.name, toString(shape))) + "\n";
            text += statement(fmt::format(
                "{}{} = host.data({}{}, {}, {}, {}, {}{}{})", m_text.either("[[maybe_unused]] Data& ", ""), variable,
                m_text.either("{", "("), size, shape.width(), shape.height(), shape.depth(), shape.pitch(),
                m_text.either("}", ")"), data.initial ? ", " + m_text.quoted(stem + ".first") : ""));
        }
        return text;
    }

    std::string resultsOf()
    {
        std::string text;
        for (size_t i = 0; i < m_stems.size(); ++i) {
            const std::string& name = m_job.plan.data[i].name;
            if (m_job.outputs.contains(name))
                text += statement(fmt::format("host.save({}, {})", m_variables[i], m_text.quoted(m_stems[i] + ".raw")));
            for (const Expectation& expectation : m_job.expectations)
                text += expectation.data == name ? checksOf(expectation, i) : "";
        }
        return text;
    }

    /// One for each scalar in the element.
    std::string checksOf(const Expectation& expectation, size_t data)
    {
        const std::string file = m_stems[data] + ".expected";
        files["data/" + file] = bytesOf(*expectation.wanted.memory);
        std::map<Scalar, std::vector<std::string>> offsets;
        for (const Leaf& leaf : leavesOf(expectation.wanted.shape.element))
            offsets[leaf.scalar].push_back(std::to_string(leaf.offset));
        std::string text;
        for (const auto& [scalar, list] : offsets) {
            const auto [absolute, relative, ulps] = expectation.tolerance;
            if (scalar == Scalar::Half && !m_text.isPython()) {
                text += "    " + m_text.comment("C++ has no halves, so those are not compared.") + "\n";
                continue;
            }
            const std::string type = scalar == Scalar::Half ? "np.float16" : m_text.typeOf(scalar);
            text += statement(fmt::format(
                "host.expect{}{}, {}, sizes({}), {}, {}, {})", m_text.either("<" + type + ">(", "(" + type + ", "),
                m_variables[data], m_text.quoted(file), joined(list), m_text.literal(Number::ofReal(absolute)),
                m_text.literal(Number::ofReal(relative)), m_text.literal(Number::ofReal(static_cast<double>(ulps)))));
        }
        return text;
    }

    const Job& m_job;
    const Device& m_device;
    const std::vector<WorkaroundUse>& m_workarounds;
    HostText m_text;
    HostTypes m_types;
    std::list<std::string> m_texts;
    std::vector<std::string> m_stems; ///< Of each data's files.
    std::vector<std::string> m_variables;
};

void writeFiles(const std::map<std::string, std::string_view>& files, const ExportRequest& request, OutputCheck check)
{
    for (const auto& [name, bytes] : files) {
        const std::string path = pathFrom(request.folder, name);
        check.addOutput(path);
        if (std::error_code ignored; !request.overwrites && std::filesystem::exists(path, ignored))
            refuse({}, "'{}' exists already. Export to another folder.", path);
    }
    FileWriter writer(Durability::Result);
    writer.makeFolder(pathFrom(request.folder, "data"));
    for (const auto& [name, bytes] : files)
        writer.add(pathFrom(request.folder, name), bytes);
    writer.commit();
}

} // namespace

ExportResult runTask(const ExportRequest& request, const TaskContext& context)
{
    const Device& device = request.device;
    ExportResult result;
    Report& report = result.report;
    reporting(report, [&] {
        Job job = context.projects.plan(request.project, device, {.allOutputs = true}, report, context.options);
        job.plan = inOnePiece(job.plan, device);
        job.plan = context.runner().patchedPlan(job, device, report, context.options);
        job.tuned = report.tuned;
        const Exporter exporter(job, device, report.workarounds, request.language);
        writeFiles(exporter.files, request, outputCheckOf(request.project, job.program.get()));
        for (const auto& [name, bytes] : exporter.files)
            result.files.push_back(name);
    });
    return result;
}

Json toJson(const ExportResult& result)
{
    return taskJson(result.report, deviceJson(result.report, {{"files", result.files}}));
}

} // namespace kernlathe

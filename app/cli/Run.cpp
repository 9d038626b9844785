#include "app/cli/Commands.h"
#include "core/model/Files.h"
#include "core/model/Refuse.h"
#include "core/model/Text.h"
#include "core/project/Toml.h"

namespace kernlathe::cli {
namespace {

void checkNames(const Options& options, const Kernel& kernel)
{
    for (const std::vector<Assignment>* list : {&options.inputs, &options.outputs, &options.settings}) {
        for (const Assignment& given : *list) {
            const std::string name = given.name.substr(0, given.name.find('.'));
            const Parameter* parameter = findNamed(kernel.parameters, name);
            if (!parameter)
                refuse({}, "kernel '{}' has no parameter '{}'. {}", kernel.name, name,
                       suggestion(name, namesOf(kernel.parameters)));
            if (list != &options.settings && !parameter->takesData())
                refuse({}, "'{0}' is a {1}, and holds no file. Give it with --set {0}=VALUE.", name,
                       parameter->spelling);
        }
    }
}

std::string requestFor(const Inference::Question& question)
{
    if (question.name.empty())
        return "the range cannot be inferred. Give it with --global.";
    return fmt::format("'{0}' ({1}) cannot be inferred. Give it with {2} {0}={3}.", question.name, question.spelling,
                       question.needsData ? "--in" : "--set", question.needsData ? "FILE" : "VALUE");
}

Inference completeBare(Project& project, const Kernel& kernel, const Options& options)
{
    checkNames(options, kernel);
    // On a command line, a local pointer takes just its count.
    for (const Parameter& parameter : kernel.parameters) {
        Path path = argumentPath(project, parameter.name);
        if (const Value* given = project.root.find(path);
            given && parameter.space == AddressSpace::Local && !given->isTable()) {
            path.emplace_back("local");
            project.root.set(path, Value(*given));
        }
    }
    const std::vector<std::string> outputs = namesOf(options.outputs);
    return completeStep(project, kernel, {outputs.begin(), outputs.end()});
}

/// Completes the project of a bare file, and says what was inferred.
Report infer(Project& project, const Options& options, const Device& device, Runner& runner, Console& console)
{
    const auto complete = [&](Project& bare, const Program& program) {
        return completeBare(bare, chosenKernel(bare, program), options);
    };
    const Outline outline = runner.outline(project, {device, true, complete}, options.control);
    Report report = outline.report;
    report.inputs.clear();
    for (const Inference::Addition& addition : outline.inference.additions) {
        const Path& path = addition.path;
        if (addition.value.isText() && addition.value.text == path.back())
            continue;
        const std::string line = fmt::format("{} = {}", path[0] == "data" ? path[1] + "." + path[2] : path.back(),
                                             formatValue(addition.value));
        console.json["inferred"].push_back(line);
        console.say("Inferred: " + line);
    }
    for (const Inference::Question& question : outline.inference.questions)
        report.fail({Status::BadInput, requestFor(question)});
    return report;
}

void putInJson(const Report& report, Json& json)
{
    const Timings& ms = report.timings;
    json["device"] = report.device;
    json["workarounds"] = Json::array();
    for (const WorkaroundUse& use : report.workarounds)
        json["workarounds"].push_back({{"id", use.id}, {"reason", use.reason}});
    json["printed"] = report.printed;
    json["timings"] = {{"build_ms", ms.buildMs},
                       {"upload_ms", ms.uploadMs},
                       {"kernel_ms", ms.kernelMs},
                       {"download_ms", ms.downloadMs},
                       {"total_ms", ms.totalMs}};
    json["bytes_uploaded"] = report.bytesUploaded;
    json["bytes_downloaded"] = report.bytesDownloaded;
    json["launches"] = report.launches;
    json["build_log"] = report.buildLog;
    json["memory"] = Json::array();
    for (const Placement& placement : report.placements)
        json["memory"].push_back({{"name", placement.name},
                                  {"mode", memoryModeNames.at(static_cast<size_t>(placement.mode))},
                                  {"window_bytes", placement.window.count}});
}

} // namespace

Status run(const Options& options, Runner& runner, Console& console)
{
    putInJson({}, console.json);
    readableSize(options.paths.at(0));
    Project project = projectOf(options);
    const Device device = chosenDevice(options, runner, console);
    Report report = isBareFile(options) ? infer(project, options, device, runner, console) : Report{};
    if (report.status == Status::Ok) {
        RunRequest request;
        for (const Assignment& output : options.outputs)
            request.saveAs[output.name] = output.value;
        const double earlierBuildMs = report.timings.buildMs;
        report = runner.run(project, device, request, options.control);
        report.timings.buildMs += earlierBuildMs;
    }
    putInJson(report, console.json);
    if (const std::string_view printed = report.printed; !printed.empty())
        console.say(printed.substr(0, printed.size() - (printed.ends_with('\n') ? 1 : 0)));
    console.report(report.diagnostics);
    if (!report.finished())
        return report.status;

    const Timings& ms = report.timings;
    console.say(fmt::format(
        "Ran on {} in {:.3f} ms: upload {:.3f} ms, kernel {:.3f} ms, download {:.3f} ms. The build took {:.0f} ms.",
        report.device, ms.totalMs, ms.uploadMs, ms.kernelMs, ms.downloadMs, ms.buildMs));
    console.say(fmt::format("Uploaded {}, downloaded {}.", toString(Bytes{report.bytesUploaded}),
                            toString(Bytes{report.bytesDownloaded})));
    for (const Assignment& output : options.outputs)
        console.say(fmt::format("Wrote {} ({}) to {}", output.name, toString(report.outputs.at(output.name).shape),
                                output.value));
    return report.status;
}

} // namespace kernlathe::cli

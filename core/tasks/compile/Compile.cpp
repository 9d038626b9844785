#include "core/tasks/compile/Compile.h"

#include "core/base/FileWriter.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/tasks/ReportJson.h"

namespace kernlathe {

CompileResult runTask(const CompileRequest& request, const TaskContext& context)
{
    CompileResult result;
    reporting(result.report, [&] {
        const Project& project = request.project;
        const RunOptions options = context.options.withDefaults(switchesOf(project));
        Runner& runner = context.runner();
        Sources sources;
        const Analyser analyse = [&](const Sources& given) {
            if (given.files.empty())
                refuse({project.path}, "the project has only binaries, so there is nothing to compile.");
            if (!given.further.empty())
                refuse({project.path}, "the project has several programs, and a binary holds only one.");
            sources = given;
            sources.binaries.clear();
            return runner.read(sources, request.device, options);
        };
        DataCache cache(allocateOnHeap);
        const auto program = Scope(project, request.device, analyse, cache, options.stop).sharedProgram();
        Binary binary = runner.compileOffline(sources, request.device, request.form, result.report, options);
        outputCheckOf(project, program.get()).addOutput(request.path);
        writeFile(request.path, binary.code.text);
        binary.path = request.path;
        result.binary = std::move(binary);
    });
    return result;
}

Json toJson(const CompileResult& result)
{
    if (result.report.status != Status::Ok)
        return taskJson(result.report, Json::object());
    const Binary& binary = result.binary;
    const bool is64 = binary.addressBits == 64;
    const char* target = binary.code.form == Code::Form::Spir ? (is64 ? "spir64" : "spir")
                         : is64                               ? "spirv64"
                                                              : "spirv32";
    return taskJson(result.report, {{"workarounds", deviceJson(result.report, Json::object())["workarounds"]},
                                    {"output", binary.path},
                                    {"target", target},
                                    {"bytes", binary.code.text.size()},
                                    {"kernels", namesOf(binary.kernels)}});
}

} // namespace kernlathe

// kernlathe-frontend: reads kernels with Clang, away from the drivers and the window.

#include "core/language/Analysis.h"
#include "core/language/binary/Compile.h"
#include "core/language/instrument/Instrument.h"
#include "core/language/optimise/Footprints.h"
#include "core/language/optimise/Optimise.h"
#include "core/language/parse/Dialect.h"
#include "core/language/rewrite/PointerOffsets.h"
#include "core/language/rewrite/Rewrite.h"
#include "core/protocol/Parent.h"

using namespace kernlathe;

int main()
{
    Parent::serve(ProcessLink::Socket, [](message::Any& request, Parent& parent) {
        if (auto* change = std::get_if<message::Rewrite>(&request)) {
            const std::vector<std::string> arguments = clangArguments(change->sources, change->device);
            Rewritten result = rewrite(std::move(change->code), arguments, change->workarounds, change->capsLoops);
            addPointerOffsets(result.code, arguments, change->offsets);
            parent.send(std::move(result));
        } else if (const auto* wanted = std::get_if<message::Instrument>(&request)) {
            parent.send(
                instrument(wanted->code, wanted->sources, wanted->device, wanted->instruments, wanted->kernels));
        } else if (auto* tuned = std::get_if<message::Optimise>(&request)) {
            parent.send(
                optimiseKernels(std::move(tuned->code), clangArguments(tuned->sources, tuned->device), tuned->kernels));
        } else if (auto* cut = std::get_if<message::FindFootprints>(&request)) {
            parent.send(footprintsOf(cut->written, std::move(cut->running), clangArguments(cut->sources, cut->device),
                                     cut->facts, cut->pieces));
        } else if (const auto* build = std::get_if<message::Compile>(&request)) {
            parent.send(compileToSpir(build->code, build->sources, build->device));
        } else {
            const auto& job = std::get<message::Analyse>(request);
            parent.send(analyse(job.sources, job.device, job.textOnly));
        }
    });
}

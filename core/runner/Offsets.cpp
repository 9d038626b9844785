#include "core/runner/Offsets.h"

#include "core/model/Programs.h"
#include "core/runner/Frontend.h"

#include <set>

namespace kernlathe {

void moveOffsetsIntoKernels(Plan& plan, const Program& program, const Device& device, Frontend& frontend,
                            const RunOptions& runOptions)
{
    std::map<std::string, std::set<uint64_t>> moved;
    forEachLaunch(plan.steps, [&](const Launch& launch) {
        for (size_t i = 0; i < launch.arguments.size(); ++i) {
            if (launch.arguments[i].offset)
                moved[launch.kernel].insert(i);
        }
    });
    const std::vector<Code*> codes = partsOf(plan.code);
    for (size_t i = 0; i < codes.size() && !moved.empty(); ++i) {
        const Program& part = *partsOf(program).at(i);
        const auto isOwn = [&](const auto& entry) { return partWith(plan.code, entry.first) == i; };
        if (codes[i]->form != Code::Form::Source || !part.traits)
            std::erase_if(moved, isOwn);
        message::Rewrite request{alone(*codes[i]), alone(part.sources), device};
        for (const auto& entry : moved) {
            if (isOwn(entry))
                request.offsets[std::string(kernelNameIn(entry.first))] = {entry.second.begin(), entry.second.end()};
        }
        if (!request.offsets.empty())
            replacePart(*codes[i], frontend.rewrite(request, runOptions)->code);
    }
    changeLaunches(plan.steps, [&](Launch& launch) {
        for (const uint64_t index : moved[launch.kernel]) {
            Argument& pointer = launch.arguments[index];
            pointer.addsOwnOffset = true;
            const std::string name = pointer.name + "_offset";
            const Patch bytes{0, Scalar::ULong, pointer.offset.value_or(Formula::ofSize(0)), name};
            launch.arguments.push_back({.name = name, .value = {std::vector<std::byte>(sizeof(uint64_t)), {bytes}}});
        }
    });
}

} // namespace kernlathe

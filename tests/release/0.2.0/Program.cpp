// Uses what release 0.2.0 added to the public headers. It runs in this folder.

#include <kernlathe/IsolatedOffload.h>

#include <iostream>

using namespace kernlathe;

int main()
{
    try {
        IsolatedOffload offload("portable", {"local"});
        std::cout << offload.device().host << '\n';
        const std::vector<int> numbers{5, 6, 7, 8};
        const ProjectCall call{
            .path = "cases/logic.klathe", .arrays = {{"src", numbers, {4}}}, .parameters = {{"amount", "3"}}};
        const auto show = [](const TaskResult& result, std::string_view key) {
            std::cout << statusName(result.status) << ' ' << (result.json.find(key) != std::string::npos) << '\n';
        };
        show(offload.check(call), "faults");
        show(offload.trace(call, {1}, 2), "events");
        show(offload.bench(call), "timings");
        show(offload.profile(call), "findings");
        show(offload.tune(call, 1), "gain");
        show(offload.compare(call, {"portable", "oclgrind"}), "differences");
    } catch (const Error& error) {
        std::cout << error.what() << '\n';
        return 1;
    }
}

// kernlathe-frontend: reads kernels with Clang, away from the drivers and the window.

#include "core/ipc/Parent.h"
#include "core/language/Analysis.h"

using namespace kernlathe;

int main()
{
    Parent::serve([](message::Any& request, Parent& parent) {
        const auto& job = std::get<message::Analyse>(request);
        parent.send(analyse(job.sources, job.device, job.textOnly));
    });
}

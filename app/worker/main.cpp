// kernlathe-worker: hosts one OpenCL driver, so that its crashes and hangs stay in this process. With --serve, it
// offers a whole machine's drivers to a Kernlathe elsewhere.

#include "app/worker/Roles.h"

using namespace kernlathe;

int main(int argc, char** argv)
{
    const std::string_view flag = argc > 1 ? argv[1] : "";
    if (flag == "--serve")
        serveHost();
    serveDriver(flag == "--stdio" ? ProcessLink::StandardStreams : ProcessLink::Socket);
}

// A program written against the headers of release 0.1.0. It uses every name that they declare, and must not be edited.
#include <kernlathe/IsolatedOffload.h>
#include <kernlathe/Offload.h>

#include <algorithm>
#include <array>
#include <iostream>

using namespace kernlathe;

namespace {

constexpr const char* sourceText = R"(
    typedef struct { int factor, bias; } Line;
    kernel void apply(global const int* in, global int* out, Line line, local int* room, global int* none) {
        size_t i = get_global_id(0);
        room[get_local_id(0)] = in[i];
        out[i] = line.factor * room[get_local_id(0)] + line.bias + (none ? 100 : 0);
    }
    kernel void twice(global const int* in, global int* out) { out[get_global_id(0)] = FACTOR * in[get_global_id(0)]; })";

struct Line {
    int factor, bias;
};

template <typename... Values>
void show(const Values&... values)
{
    ((std::cout << values << ' '), ...) << '\n';
}

void showDevice(const Device& d)
{
    const std::vector<std::string> texts{d.library, d.name, d.vendor, d.platformVersion, d.driver, d.extensions.at(0)};
    const std::vector<uint64_t> limits{d.computeUnits,    d.globalBytes,       d.allocationBytes, d.localBytes,
                                       d.constantBytes,   d.constantArguments, d.argumentBytes,   d.groupSize,
                                       d.groupSides[2],   d.image2dSides[1],   d.image3dSides[2], d.imageLayers,
                                       d.imageBufferWidth};
    show(d.platform, d.system, nameOf(d.type), d.position >= 0, d.version >= 120, d.languageVersion >= 120,
         d.addressBits, d.sharesHostMemory, d.hasImages, d.worksInPlace(), d.has("cl_khr_fp64"), d.has("none"),
         d == Device{}, Device{}.takesSpirv, texts.size(), std::ranges::min(limits) > 0);
}

void showRuns(Offloader& offloader)
{
    showDevice(offloader.device());
    const Source source(sourceText, "-D FACTOR=2");
    const std::vector<int> in{1, 2, 3, 4};
    std::array<int, 4> out{};
    const Completed run =
        offloader.run(source, "apply", Grid(4).inGroupsOf(2), in, output(out), Line{10, 5}, local(2), nullptr);
    const Timings& t = run.timings;
    show(out[0], out[3], run.warnings.size(), run.workarounds.size(), run.printed.size(),
         run.bytesUploaded + run.bytesDownloaded <= 32,
         t.buildMs + t.uploadMs + t.kernelMs + t.downloadMs + t.totalMs + t.firstLaunchMs > 0);

    const PinnedArray<int> pinned = offloader.allocate<int>(4);
    offloader.runWith(source, "twice", 4, {streamed(in), streamed(output(pinned))});
    show(pinned[3], PinnedArray<int>().size());

    try {
        offloader.run("kernel void k(global int* p) { *p = missing; }", "k", 1, out);
    } catch (const Error& error) {
        show(statusName(error.status()));
    }
}

void showValues()
{
    for (const Status status : {Status::Ok, Status::Mismatch, Status::BadInput, Status::BuildFailed, Status::Crashed,
                                Status::TimedOut, Status::DeviceError, Status::Cancelled})
        show(static_cast<int>(status), statusName(status));
    for (const Severity severity : {Severity::Note, Severity::Warning, Severity::Error})
        show(severityName(severity));
    for (const DeviceType type : {DeviceType::Gpu, DeviceType::Accelerator, DeviceType::Cpu, DeviceType::Other})
        show(nameOf(type));

    const Place place{"f.cl", 2, 3};
    const Error error(Status::BadInput, "a sentence.", place, {Fix{"Title", "text", place, 4, {"key"}}});
    const Diagnostics diagnostics{error.diagnostic(), Diagnostic{place, Severity::Note, "a note.", 7, {}}};
    const Fix& fix = diagnostics[0].fixes.at(0);
    show(toString(diagnostics[0]), error.what(), error.place() == fix.place, fix.title, fix.text, fix.length,
         fix.key.at(0), place.file, place.line, place.column);
    show(diagnostics[1].place.line, severityName(diagnostics[1].severity), diagnostics[1].message,
         diagnostics[1].logLine);

    const Source file = Source::fromFile("cases/broken.cl", "-w");
    const Grid grid = Grid(4, 6, 8).inGroupsOf({2, 3, 4});
    show(file.text.size(), file.options, file.name, Source("").name, grid.global[2], grid.local[1], grid.offset.size(),
         Grid(1, 2).global.size());

    const float real = 1;
    const Operand value(real);
    show(value.kind == Operand::Kind::Value, value.holds == Operand::Holds::Real, value.bytes.size(), value.elementSize,
         value.count, value.isConst, value.isOverwritten, value.isStreamed, Operand().kind == Operand::Kind::Null,
         local(1).kind == Operand::Kind::Local, Operand(grid.global).kind == Operand::Kind::Array,
         Operand(grid.global).holds == Operand::Holds::Unsigned, Operand(place.line).holds == Operand::Holds::Signed,
         Operand().holds == Operand::Holds::Other);
}

void showProjects(IsolatedOffload& isolated)
{
    const std::vector<uint8_t> rgb{255, 0, 0, 0, 255, 0};
    std::vector<uint8_t> grey(2);
    const NamedArray picture{.name = "src", .array = rgb, .size = {2, 1}};
    const std::stop_source stop;
    isolated.setTimeoutSeconds(100);
    isolated.setStopToken(stop.get_token());
    isolated.runProject("kernels/grey/grey.klathe", {picture, {"dst", grey}}, {{"words", "0"}});
    show(int{grey[0]}, int{grey[1]});
    stop.request_stop();
    try {
        isolated.runProject("kernels/grey/grey.klathe", {});
    } catch (const Error& error) {
        show(statusName(error.status()));
    }
}

} // namespace

int main()
{
    showValues();
    IsolatedOffload isolated("portable");
    showRuns(isolated);
    showProjects(isolated);
    Offload offload("portable");
    showRuns(offload);
    show(IsolatedOffload::devices().empty(), Offload::devices().empty());
}

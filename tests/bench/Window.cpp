// Measures how quickly the window answers. It needs a display: xvfb-run -s "-screen 0 1920x1080x24" bench-window
// Arguments such as "slider" choose some of its parts.

#include "core/base/Stopwatch.h"
#include "core/formats/DataFile.h"
#include "tests/ui/Driver.h"
#include "ui/editor/SourceEditor.h"
#include "ui/panes/preview/ImageView.h"
#include "ui/panes/preview/PlotView.h"

#include <QComboBox>
#include <QSlider>
#include <QWheelEvent>

#include <fmt/core.h>

#include <fstream>

using namespace kernlathe;
using namespace kernlathe::test;

namespace {

void waitUntil(const std::function<bool()>& isDone)
{
    QTimer tick;
    tick.start(50);
    for (const Stopwatch watch; !isDone(); QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents)) {
        if (watch.ms() > 120'000)
            throw std::runtime_error("the window did not answer");
    }
}

void show(std::string_view what, std::vector<double> times)
{
    std::ranges::sort(times);
    fmt::print("{}: median {:.1f} ms, 95th percentile {:.1f}, worst {:.1f}, of {}\n", what, times[times.size() / 2],
               times[times.size() * 95 / 100], times.back(), times.size());
}

/// The longest that the event loop is held up while this lives.
class StallWatch {
public:
    explicit StallWatch(std::string what) : m_what(std::move(what))
    {
        QObject::connect(&m_timer, &QTimer::timeout,
                         [this] { m_longest = std::max(m_longest, std::exchange(m_since, {}).ms()); });
        m_timer.start(2);
    }
    ~StallWatch() { fmt::print("Longest stall while {}: {:.0f} ms\n", m_what, m_longest); }
    StallWatch(const StallWatch&) = delete;
    StallWatch& operator=(const StallWatch&) = delete;

private:
    std::string m_what;
    QTimer m_timer;
    Stopwatch m_since;
    double m_longest = 0;
};

std::string useOfResources()
{
    std::vector<int> processes = childrenOf(QCoreApplication::applicationPid());
    processes.push_back(static_cast<int>(QCoreApplication::applicationPid()));
    uint64_t pages = 0;
    qsizetype descriptors = 0;
    for (const int process : processes) {
        uint64_t resident = 0;
        std::ifstream(fmt::format("/proc/{}/statm", process)) >> resident >> resident;
        pages += resident;
        descriptors += QDir(QString("/proc/%1/fd").arg(process))
                           .entryList(QDir::AllEntries | QDir::System | QDir::NoDotAndDotDot)
                           .size();
    }
    return fmt::format("{} MiB resident and {} descriptors in {} processes", pages / 256, descriptors,
                       processes.size());
}

void openSepia(const Driver& ui, uint64_t width, uint64_t height)
{
    const Array picture = makeArray({pixelType(Channels::Rgb, Scalar::UChar), {width, height}});
    for (uint64_t i = 0; i < picture.memory->size(); ++i)
        picture.memory->data()[i] = std::byte(i / 3 % width / 7 + i / 3 / width / (3 + i % 3));
    writeOutputs({{ui.folder.path("in.png"), picture}});
    const StallWatch watch(fmt::format("opening, loading and running {}x{}", width, height));
    ui.open({KERNLATHE_SOURCE_DIR "/kernels/sepia/sepia.klathe", ui.path("in.png")});
    waitUntil([&] { return ui.label("caption").starts_with(std::to_string(width)); });
    waitUntil([&] { return ui.runCount() > 0 && ui.label("caption").find(" to ") != std::string::npos; });
}

void measureStart()
{
    const Stopwatch watch;
    const Driver ui({"OCL_ICD_FILENAMES=" KERNLATHE_BROKEN_DRIVER, "BROKEN_DRIVER_HANGS=1"});
    ui.window->repaint();
    fmt::print("Window painted, with a driver that hangs: {:.0f} ms; devices listed by then: {}\n", watch.ms(),
               ui.find<QComboBox>("devices")->count());
}

void measureSlider()
{
    const Driver ui;
    openSepia(ui, 1920, 1080);
    auto* slider = ui.find<QSlider>("params.strength.slider");
    std::vector<double> beyondKernel;
    for (int move = 1; move <= 1300; ++move) {
        const double before = ui.lastRun().timings.totalMs;
        const Stopwatch watch;
        slider->setValue(move % 100);
        waitUntil([&] { return ui.lastRun().timings.totalMs != before; });
        QCoreApplication::sendPostedEvents();
        ui.find<ui::ImageView>()->update();
        QCoreApplication::sendPostedEvents();
        beyondKernel.push_back(watch.ms() - ui.lastRun().timings.kernelMs);
        if (move == 300 || move == 1300)
            fmt::print("After {} live reruns: {}\n", move, useOfResources());
    }
    show("Slider to painted 1920x1080 result, less the kernel", beyondKernel);
}

void measurePlaying()
{
    const Driver ui;
    ui.folder.write("fade.cl", "kernel void fade(global const uchar4* src, global uchar4* dst) { size_t i = "
                               "get_global_id(0); dst[i] = src[i] + (uchar4)(1, 2, 3, 0); }");
    ui.open({ui.folder
                 .write("fade.klathe",
                        "format = 1\nprogram.sources = ['fade.cl']\nplay = { carry.src = 'dst', rate = 10000 }\n"
                        "data.src = { pixels = 'rgba8', size = [1920, 1080], formula = ['x & 255', 'y & 255', 0, 255] "
                        "}\ndata.dst.like = 'src'\n"
                        "[[step]]\nkernel = 'fade'\nglobal = 'src.count'\nargs = { src = 'src', dst = 'dst' }\n")
                 .c_str()});
    const StallWatch stalls("playing 1920x1080");
    std::vector<double> beyondKernel;
    Stopwatch sinceFrame;
    const QObject receiver;
    QObject::connect(&ui.window->session(), &ui::Session::outputsReady, &receiver, [&](const Report& report) {
        // Qt would paint only the last of several frames that come close together.
        ui.find<ui::ImageView>()->repaint();
        beyondKernel.push_back(std::exchange(sinceFrame, {}).ms() - report.timings.kernelMs);
    });
    ui.trigger("play");
    for (const size_t frames : {1000, 10'000}) {
        while (beyondKernel.size() < frames)
            waitUntil([&, before = beyondKernel.size()] { return beyondKernel.size() > before; });
        fmt::print("After {} frames: {}\n", frames, useOfResources());
    }
    show("From one painted 1920x1080 frame to the next, less the kernel",
         {beyondKernel.begin() + 1, beyondKernel.end()});
}

void measurePlotting()
{
    const Driver ui;
    ui.folder.write("wave.cl", "kernel void wave(global float2* dst) { float t = get_global_id(0); "
                               "dst[get_global_id(0)] = (float2)(sin(t / 7e5f) * cos(t), sin(t * 1.7f)); }");
    ui.open({ui.folder
                 .write("wave.klathe", "format = 1\nprogram.sources = ['wave.cl']\ndata.dst.count = "
                                       "10000000\n[[step]]\nkernel = 'wave'\nglobal = 'dst.count'\nargs.dst = 'dst'\n")
                 .c_str()});
    ui.run();
    auto& view = *ui.find<ui::PlotView>();
    const StallWatch stalls("plotting ten million points");
    for (const char* kind : {"Line", "Histogram", "Scatter"}) {
        ui.choose("previewView", kind);
        std::vector<double> painted;
        std::vector<double> exact;
        for (int turn = 0; turn < 20; ++turn) {
            waitUntil([&] { return view.isUpToDate(); });
            const Stopwatch watch;
            QTest::keyClick(&view, turn % 4 < 2 ? Qt::Key_Plus : Qt::Key_Minus);
            QCoreApplication::sendPostedEvents();
            painted.push_back(watch.ms());
            waitUntil([&] { return view.isUpToDate(); });
            exact.push_back(watch.ms());
        }
        show(fmt::format("{} of ten million points, from a zoom to its frame", kind), painted);
        show("    and to its exact marks", exact);
    }
}

void measureTyping()
{
    const Driver ui;
    std::string source;
    for (int i = 0; i < 600; ++i)
        source += fmt::format("float f{0}(float x, int n)\n{{\n    float4 v = (float4)(sin(x), {0}, n, 1);\n    return "
                              "dot(v, v) + x;\n}}\n",
                              i);
    ui.open({ui.folder.write("long.cl", source + "kernel void k(global float* a) { *a = f7(1, 2); }\n").c_str()});
    QTest::qWait(2000);
    ui::SourceEditor& editor = ui.editor();
    const StallWatch stalls("typing in 3,000 lines");
    std::vector<double> times;
    for (int line = 3; line < 3000; line += 150) {
        editor.setCursorPosition(line, 11);
        const Stopwatch watch;
        QTest::keyClicks(&editor, "q");
        waitUntil([&] { return !editor.diagnosticsOn(line).empty(); });
        times.push_back(watch.ms());
        QTest::keyClick(&editor, Qt::Key_Backspace);
        QTest::qWait(600);
    }
    show("Key to underline in 3,000 lines", times);
}

void measurePanning()
{
    const Driver ui;
    openSepia(ui, 7680, 4320);
    auto& view = *ui.find<ui::ImageView>();
    std::vector<double> times;
    for (int frame = 0; frame < 360; ++frame) {
        const QPointF at(view.width() * (frame % 7 + 1) / 8.0, view.height() / 3.0);
        QWheelEvent wheel(at, at, {}, {0, frame / 90 % 2 == 0 ? 30 : -30}, {}, {}, Qt::NoScrollPhase, false);
        const Stopwatch watch;
        QCoreApplication::sendEvent(&view, &wheel);
        QTest::keyClick(&view, frame % 20 < 10 ? Qt::Key_Left : Qt::Key_Right);
        QCoreApplication::sendPostedEvents();
        times.push_back(watch.ms());
    }
    show(fmt::format("Pan and zoom on 7680x4320 in {}x{}, a frame", view.width(), view.height()), times);
}

} // namespace

int main(int argc, char** argv)
{
    prepareEnvironment();
    const QApplication application(argc, argv);
    const std::initializer_list<std::pair<const char*, void (*)()>> parts{
        {"start", measureStart},       {"slider", measureSlider}, {"playing", measurePlaying},
        {"plotting", measurePlotting}, {"typing", measureTyping}, {"panning", measurePanning}};
    for (const auto& [name, measure] : parts) {
        if (argc == 1 || QApplication::arguments().contains(name))
            measure();
    }
}

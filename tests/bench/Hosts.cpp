// Measures what a host costs, for docs/performance.md. Run it as
//
//     tests/extra/ClusterTest.sh build/bin/bench-hosts

#include "core/base/FileWriter.h"
#include "core/base/Refuse.h"
#include "core/compat/DeviceChoice.h"
#include "core/compat/Recovery.h"
#include "core/statistics/Spread.h"
#include "core/tasks/batch/Batch.h"

#include <QCoreApplication>
#include <QProcess>
#include <QTemporaryDir>

#include <cstdio>

using namespace kernlathe;

namespace {

constexpr uint64_t largeMiB = 512;

void requireOk(const Report& report)
{
    if (report.status != Status::Ok)
        throw Error(report.status, symptomOf(report));
}

struct Bench {
    Project project(const std::string& data, const std::string& rounds) const
    {
        writeFile(folder + "/k.klathe",
                  fmt::format("format = 1\n[program]\nsources = ['k.cl']\n[params]\nn = {}\n[data]\n{}\n"
                              "[[step]]\nkernel = 'k'\nglobal = 1\nargs = {{ a = 'a', b = 'b', n = 'n' }}\n",
                              rounds, data));
        return loadProject(folder + "/k.klathe");
    }

    Device deviceAt(const std::string& host) { return chooseDevice(runner.listDevices({.hosts = {host}}), "pocl"); }

    void reruns()
    {
        Project small = project("a = { count = 4000000, formula = 'i' }\nb = { count = 256 }", "1");
        const std::array devices{deviceAt("local"), deviceAt("lab")};
        std::array<std::vector<double>, 2> ms;
        for (uint64_t round = 0; round < 600; ++round) {
            small.root.set({"params", "n"}, Value::ofSize(round));
            const Stopwatch watch;
            requireOk(projects.run(small, devices.at(round % 2), {{"b"}}));
            ms.at(round % 2).push_back(watch.ms());
        }
        fmt::print("A rerun: {:.2f} ms here, {:.2f} ms over ssh\n", Spread::of(ms[0]).median, Spread::of(ms[1]).median);
    }

    static double msOfShell(const std::string& command)
    {
        const Stopwatch watch;
        if (QProcess::execute("sh", {"-c", QString::fromStdString(command)}) != 0)
            refuse({}, "'{}' has failed.", command);
        return watch.ms();
    }

    /// Each round moves new memory, as a first run does. `ssh cat` and its login take their turns in between.
    void throughput(bool isUp)
    {
        const std::string large = fmt::format("{{ count = {}, formula = '1' }}", largeMiB * limits::MiB / 4);
        const Project moving = project(isUp ? "b = { count = 1 }\na = " + large
                                            : "a = { count = 1 }\nb = " + large.substr(0, large.find(',')) + "}",
                                       "1");
        const std::string file = folder + "/large";
        msOfShell(fmt::format("head -c {}M /dev/zero > {}", largeMiB, file));
        const Device device = deviceAt("lab");
        std::vector<double> ours;
        std::vector<double> discarded;
        std::vector<double> stored;
        const auto msOfCat = [&](const std::string& to) {
            return msOfShell(fmt::format(fmt::runtime(isUp ? "ssh lab 'cat > {1}' < {0}" : "ssh lab cat {0} > {1}"),
                                         file, to)) -
                   msOfShell("ssh lab true");
        };
        for (int round = 0; round < 5; ++round) {
            const Report report = ProjectRunner(runner).run(moving, device, {{"b"}});
            requireOk(report);
            ours.push_back(report.network.ms);
            discarded.push_back(msOfCat("/dev/null"));
            const QTemporaryDir inMemory("/dev/shm/kernlathe");
            stored.push_back(msOfCat(inMemory.filePath("large").toStdString()));
        }
        const auto rate = [](const std::vector<double>& ms) { return largeMiB * 1000.0 / Spread::of(ms).median; };
        fmt::print("{}: {:.0f} MiB/s, and ssh cat {:.0f} MiB/s into /dev/null, {:.0f} MiB/s into /dev/shm\n",
                   isUp ? "Up" : "Down", rate(ours), rate(discarded), rate(stored));
    }

    void batches()
    {
        for (int i = 0; i < 64; ++i)
            writeFile(fmt::format("{}/in/{}.csv", folder, i), "1\n", Durability::Cache);
        BatchRequest request{project("a = { type = 'int', file = 'in/0.csv' }\nb = { count = 1 }", "100000000"),
                             deviceAt("lab"), listBatch({{"a", folder + "/in"}}, {{"b", folder + "/out"}}, "")};
        for (const std::vector<Device>& further : {std::vector<Device>(), {deviceAt("lab2")}}) {
            request.furtherDevices = further;
            const BatchResult result = runTask(request, {projects});
            requireOk(result.report);
            fmt::print("A batch on {} of one core: {:.2f} s\n", further.empty() ? "one host" : "two hosts",
                       result.totalMs / 1000);
        }
    }

    QTemporaryDir temporary;
    std::string folder = temporary.path().toStdString();
    Runner runner;
    ProjectRunner projects{runner};
};

} // namespace

int main(int argc, char** argv)
try {
    const QCoreApplication application(argc, argv);
    Bench bench;
    writeFile(bench.folder + "/k.cl", "kernel void k(global const int* a, global int* b, int n) {\n"
                                      "    uint x = a[0];\n"
                                      "    for (int i = 0; i < n; ++i) x = x * x + i;\n"
                                      "    b[0] = x;\n"
                                      "}\n");
    bench.reruns();
    bench.throughput(true);
    bench.throughput(false);
    bench.batches();
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}

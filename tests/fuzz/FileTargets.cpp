// The readers of users' text files, and of what other programs have written.

#include "core/base/FileWriter.h"
#include "core/base/Text.h"
#include "core/compat/Rules.h"
#include "core/language/binary/Binary.h"
#include "core/model/BuildOptions.h"
#include "core/project/plan/Planner.h"
#include "core/tasks/HiddenFolder.h"
#include "core/tasks/capture/Events.h"
#include "core/tasks/capture/Snapshots.h"
#include "core/tasks/check/SimulatorLog.h"
#include "core/tasks/import/InterceptCapture.h"
#include "core/toml/Toml.h"
#include "tests/fuzz/Targets.h"

#include <fmt/core.h>

#include <filesystem>

namespace kernlathe::test {
namespace {

constexpr char partMark = '\x1E';

/// Gives each of the files its part of the bytes, and returns their folder. The last file takes the rest.
std::string folderWith(const std::vector<std::string>& names, std::string_view bytes)
{
    static const HiddenFolder all(std::filesystem::temp_directory_path());
    std::string folder = all.pathOf(names[0]);
    for (const std::string& name : names) {
        const size_t end = &name == &names.back() ? npos : bytes.find(partMark);
        writeFile(fmt::format("{}/{}", folder, name), bytes.substr(0, end), Durability::Cache);
        bytes.remove_prefix(end == npos ? bytes.size() : end + 1);
    }
    return folder;
}

std::string inParts(const std::vector<std::string>& parts)
{
    return joined(parts, std::string(1, partMark));
}

/// The first text is patched to say what the second does.
void fuzzPatch(std::string_view bytes)
{
    const std::string_view old = bytes.substr(0, bytes.find(partMark));
    const Value wanted = parseToml(bytes.substr(std::min(old.size() + 1, bytes.size())), "");
    parseToml(old, "");
    const std::string patched = patchToml(std::string(old), wanted);
    try {
        if (parseToml(patched, "") == wanted)
            return;
    } catch (const Error& error) {
        throw std::logic_error(error.what());
    }
    throw std::logic_error("a patched text says something else");
}

void fuzzProject(std::string_view bytes)
{
    Project project = parseProject(bytes, "/none/p.klathe");
    project.unsaved["/none/k.cl"] = "";
    auto program = std::make_shared<const Program>(
        Program{.kernels = {{"k", {parameterSpelled("a", "int*"), parameterSpelled("n", "int2")}}}});
    DataCache cache(allocateLittle);
    Device device = typicalDevice();
    device.groupSides.fill(device.groupSize);
    device.globalBytes = device.allocationBytes = device.argumentBytes = 1 << 20;
    Scope scope(project, device, [&](const Sources&) { return program; }, cache, {});
    planProject(project, device, {.allWritten = true}, scope, cache);
}

void fuzzSettings(std::string_view bytes)
{
    Sources sources;
    if (bytes.starts_with('-'))
        addOptions(bytes, "/none", {}, sources);
    else
        decisionsByRules(parseRules(bytes, "rules.toml"), typicalDevice());
}

void fuzzSimulator(std::string_view bytes)
{
    const Argument pointer = dataArgument(parameterSpelled("a", "int*"), 0, 4);
    const Plan plan{{},
                    {{"a", {}, {scalarType(Scalar::Int), {4}}}},
                    {{.launches = {{"k", {}, {Formula::ofSize(4)}, {}, {}, {pointer}}}}}};
    SimulatorLog log(plan, bytes.size() % 2 == 0);
    log.read(bytes);
    log.finish();
}

void readAllData(const CapturedLaunch& captured)
{
    for (size_t i = 0; i < 2 * captured.launch.memories.size(); ++i)
        captured.read(i / 2, i % 2 == 1);
}

void fuzzSpool(std::string_view bytes)
{
    const std::string folder = folderWith({"events-1-0", "program-0", "launch-0"}, bytes);
    std::filesystem::resize_file(folder + "/events-1-0", spool::chunkBytes);
    readEvents(folder);
    std::ranges::for_each(readSnapshots(folder).chosen, readAllData);
}

template <typename Record>
std::string spooledRecord(const Record& record)
{
    const std::string body = spool::encoded(Record::tag) + spool::encoded(record);
    return std::string{static_cast<char>(body.size()), 0, 0, 0} + body;
}

std::string spoolSeed()
{
    const std::string launch = spool::encoded(
        spool::Launch{.kernel = "k", .global = {4}, .arguments = {{true, 8, "", 0}}, .memories = {{1, 16}}});
    const spool::SnapshotHeader header{spool::SnapshotHeader::State::Finished, launch.size()};
    return inParts(
        {spooledRecord(spool::Enqueued{.name = "k", .global = {4}}) + spooledRecord(spool::Finished{.ns = 5}) +
             spooledRecord(spool::Skipped{1, "k", "why"}),
         spool::encoded(spool::Program{.units = {{"text", "-w"}}}),
         std::string(reinterpret_cast<const char*>(&header), sizeof header) + launch + std::string(300, 'a')});
}

void fuzzIntercept(std::string_view bytes)
{
    CapturedLaunch captured;
    readInterceptCapture(folderWith({"kernelName.txt", "kernel.cl", "worksizes.txt", "Argument0.bin", "Local1.txt",
                                     "Sampler2.txt", "Image_MetaData_0.txt", "Pre/Arg_0.bin", "Post/Arg_0.bin"},
                                    bytes),
                         captured);
    readAllData(captured);
}

void fuzzSpirv(std::string_view bytes)
{
    readSpirv(std::string(bytes));
}

/// A kernel that takes a pointer to a struct of an int and an array of vectors.
std::string spirvSeed()
{
    const std::vector<std::vector<uint32_t>> instructions{
        {14, 2, 2},     {15, 6, 1, 'k'},  {16, 1, 17, 1, 1, 1}, {5, 9, 'p'},   {71, 7, 10},
        {21, 3, 32, 0}, {23, 4, 3, 4},    {43, 3, 5, 2},        {28, 6, 4, 5}, {30, 7, 3, 6},
        {32, 8, 5, 7},  {54, 2, 1, 0, 2}, {55, 8, 9},           {56}};
    std::vector<uint32_t> words(5);
    for (std::vector<uint32_t> each : instructions) {
        each[0] |= static_cast<uint32_t>(each.size()) << 16;
        words.insert(words.end(), each.begin(), each.end());
    }
    return {reinterpret_cast<const char*>(words.data()), 4 * words.size()};
}

} // namespace

std::vector<FuzzTarget> fileFuzzTargets()
{
    return {
        {"patch",
         fuzzPatch,
         {inParts({"# c\r\na = [1, 2] # d\r\n[t]\r\nb.c = 'x'\r\n[[s]]\r\nd = { e = 1 }\r\n",
                   "a = [1]\nt = { b.f = 2.5 }\ns = [{ d = { e = 2, g = true } }, {}]"})}},
        {"project",
         fuzzProject,
         {"format = 1\nprogram = { sources = ['k.cl'], defines.N = '{p}' }\nparams.p = { value = 2, min = 0, max = 3, "
          "tune = [1] }\n"
          "data.a = { type = 'int', size = [4, 'p'], formula = 'x + y', pin = '8 bytes' }\n"
          "data.b = { like = 'a', random = { min = 1 } }\nexpect.b = { fill = 1, abs = 2 }\nplay.carry.a = 'b'\n"
          "[[step]]\nname = 's'\nrepeat = 2\nswap = ['a', 'b']\nsteps = [{ set = { 'b[1]' = 's.iteration' } }, { "
          "kernel = 'k', "
          "global = 'a.count', local = 2, args = { a = { data = 'a', offset = 1 }, n = [1, 'iteration'] } }]\n"
          "[[step]]\nkernel = 'k'\nglobal = 'a.count'\nsplit = { by = 'rows' }\nrest = 'by-name'\nargs.n = 1"}},
        {"settings",
         fuzzSettings,
         {"-D A=1 -DB -I \"a b\" -cl-std=CL2.0 -w", "[[rule]]\nplatform = 'a'\ndevice = ['b']\ndriver_from = "
                                                    "'1.2'\nworkarounds = ['pin-limit']\nlimit = 4096\nsymptom = 's'"}},
        {"simulator",
         fuzzSimulator,
         {"kernlathe-launch 0 0 0 0x1000000000000\nInvalid read of size 4 at global memory address "
          "0x1000000000010\n\tKernel: k\n"
          "\tEntity: Global(3,0,0) Local(0,0,0) Group(3,0,0)\n\t  call i32 @_Z10atomic_inc(\n\tAt line 2 (column 3) of "
          "a:\n\t  x\n"
          "Write-write data race at local memory address 0x1000000000004\n\tKernel: k\n\tFirst entity: Global(1,0,0) "
          "Group(0,0,0)\n"
          "Work-group divergence detected\n\tKernel: k\n\tOnly 1 out of 4\nIndex (5) exceeds static array size "
          "(2)\n\tKernel: k\n"}},
        {"spool", fuzzSpool, {spoolSeed()}, 300},
        {"intercept",
         fuzzIntercept,
         {inParts({"k", "text", "4 2\n0 0\n0 0\n", "12345678", "64", "CLK_ADDRESS_REPEAT", "2 1 0 4 8 0 4306 4277",
                   "abcdefgh", "ABCDEFGH"})},
         300},
        {"spirv", fuzzSpirv, {spirvSeed()}}};
}

} // namespace kernlathe::test

#include "core/base/Text.h"
#include "core/compat/ProbePlans.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

namespace kernlathe {
namespace {

/// A struct to pass by value, and the numbers to read back from it.
struct Specimen {
    struct Reading {
        std::string member; ///< `one` is 1, which the compiler cannot know.
        uint64_t offset = 0;
        uint64_t size = 0;
    };

    std::string declaration;
    uint64_t size = 0;
    std::vector<Reading> readings;
};

using Specimens = std::vector<Specimen>;

Specimen specimenOfSize(uint64_t size)
{
    const uint64_t width = size % 4 == 0 ? 4 : 1;
    const uint64_t count = size / width;
    return {fmt::format("{{ {} v[{}]; }}", width == 4 ? "uint" : "uchar", count),
            size,
            {{"v[one - 1]", 0, width}, {fmt::format("v[{}]", count - 1), size - width, width}}};
}

std::string kernelTaking(const Specimens& specimens, const std::string& name)
{
    std::string types;
    std::string parameters;
    std::string body;
    for (size_t i = 0; i < specimens.size(); ++i) {
        types += fmt::format("typedef struct {} {}{};\n", specimens[i].declaration, name, i);
        parameters += fmt::format(", {0}{1} s{1}", name, i);
        for (const Specimen::Reading& reading : specimens[i].readings)
            body += fmt::format("    *words++ = s{}.{};\n", i, reading.member);
    }
    return fmt::format("{}kernel void {}(global uint* words, uint one{})\n{{\n{}}}\n", types, name, parameters, body);
}

std::string passingFault(const ProbeHost& host, const std::string& source, const std::string& kernel,
                         const Specimens& specimens, const std::vector<Workaround>& rewrites)
{
    std::vector<std::vector<std::byte>> values;
    std::vector<uint32_t> wanted;
    uint8_t next = 1;
    for (const Specimen& specimen : specimens) {
        std::vector<std::byte>& bytes = values.emplace_back(specimen.size);
        std::ranges::generate(bytes, [&] { return std::byte(next = static_cast<uint8_t>(next * 5 + 3)); });
        for (const Specimen::Reading& reading : specimen.readings)
            std::memcpy(&wanted.emplace_back(), &bytes.at(reading.offset), reading.size);
    }
    ProbePlan probe(host, source, kernel, wanted.size());
    probe.addArgument(1);
    for (const std::vector<std::byte>& bytes : values)
        probe.addArgument(bytes);
    return probe.faultAgainst(wanted, rewrites);
}

/// Each group goes to a kernel of its own.
Findings probePassing(const ProbeHost& host, const std::vector<Specimens>& groups, std::string source)
{
    const auto nameOfGroup = [](size_t i) { return fmt::format("group{}_", i); };
    for (size_t i = 0; i < groups.size(); ++i)
        source += kernelTaking(groups[i], nameOfGroup(i));
    for (size_t i = 0; i < groups.size(); ++i) {
        const std::string fault = passingFault(host, source, nameOfGroup(i), groups[i], {});
        if (!fault.empty() && passingFault(host, source, nameOfGroup(i), groups[i],
                                           {Workaround::StructByBuffer, Workaround::StructByField})
                                  .empty())
            return foundNeeded(Workaround::StructByBuffer, "with structs by value, " + fault);
    }
    return {};
}

constexpr const char* structsSource = R"(
typedef struct { uchar r, g, b; } Three;
typedef struct __attribute__((packed)) { uchar r; uint g; } Five;

typedef struct { uint n; } Four;

Three turned(Three p) { Three q = p; q.r = p.g; q.g = p.r; return q; }
uint next(Four own) { return ++own.n; }

kernel void copies(global uint* words)
{
    global Three* threes = (global Three*)words + get_global_id(0);
    global Five* fives = (global Five*)(words + 8) + get_global_id(0);
    Three p = threes[0];
    Three q = p;
    q.r = p.b;
    q.b = p.r;
    threes[0] = q;
    threes[4] = turned(threes[4]);
    Five f = *fives;
    Four four = {f.r};
    f.g = next(four);
    f.g = 2 * four.n + 1 - f.g;
    *fives = f;
}

enum Choice { first };
kernel void layout(global uint* words)
{
    words[0] = sizeof(Three);
    words[1] = sizeof(Five);
    words[2] = sizeof(struct { uchar a; ushort b; });
    words[3] = sizeof(struct { uchar a; float b; });
    words[4] = sizeof(struct { uchar a; ulong b; });
    words[5] = sizeof(struct { uchar a; float3 b; });
    words[6] = sizeof(struct { uchar a; float16 b; });
    words[7] = sizeof(struct { uchar a; enum Choice b; });
    words[8] = sizeof(struct { ulong a; uchar b; });
    words[9] = sizeof(struct { uchar a; uchar4 b; });
}
)";

} // namespace

Findings probeStructArguments(const ProbeHost& host)
{
    constexpr uint64_t otherArguments = 128;
    const uint64_t largest = std::clamp<uint64_t>(host.device.argumentBytes, 256, 2048) - otherArguments;
    const Specimens shapes{
        {"{ ulong big; uchar last; }", 16, {{"big", 0, 4}, {"last", 8, 1}}},
        {"{ uchar tag; uint4 at; ushort steps[3]; }", 48, {{"tag", 0, 1}, {"at.w", 28, 4}, {"steps[one]", 34, 2}}},
        {"__attribute__((packed)) { uchar tag; uint word; ushort last; }", 7, {{"word", 1, 4}, {"last", 5, 2}}}};
    return probePassing(host,
                        {{specimenOfSize(8), specimenOfSize(16), specimenOfSize(32), specimenOfSize(64)},
                         shapes,
                         {specimenOfSize(largest)}},
                        "");
}

FeatureProbe structSizeProbe(const std::vector<uint64_t>& sizes)
{
    std::string name = "struct-arguments";
    Specimens specimens;
    for (const uint64_t size : sizes) {
        name += fmt::format("-{}", size);
        specimens.push_back(specimenOfSize(size));
    }
    return {name, Workaround::StructByBuffer,
            [specimens](const ProbeHost& host) { return probePassing(host, {specimens}, ""); }};
}

Findings probeStructCopies(const ProbeHost& host)
{
    constexpr size_t workItems = 4;
    ProbePlan probe(host, structsSource, "copies", 16, workItems);
    const std::span<std::byte> input = std::as_writable_bytes(probe.input());
    std::ranges::generate(input, [next = 0]() mutable { return std::byte(++next); });
    std::vector<uint32_t> wanted(probe.input().begin(), probe.input().end());
    const std::span<std::byte> bytes = std::as_writable_bytes(std::span(wanted));
    for (size_t i = 0; i < workItems; ++i) {
        std::swap(bytes[3 * i], bytes[3 * i + 2]);
        std::swap(bytes[3 * (i + 4)], bytes[3 * (i + 4) + 1]);
        const auto tag = std::to_integer<uint32_t>(bytes[32 + 5 * i]);
        std::memcpy(&bytes[33 + 5 * i], &tag, sizeof tag);
    }
    const std::string fault = probe.faultAgainst(wanted);
    if (fault.empty() || !probe.faultAgainst(wanted, {Workaround::StructByField}).empty())
        return {};
    return foundNeeded(Workaround::StructByField, "that copies small structs, " + fault);
}

Findings probeStructLayout(const ProbeHost& host)
{
    const std::vector<uint32_t> byTheSpecification{3, 5, 4, 8, 16, 32, 128, 8, 16, 8};
    const ProbePlan probe(host, structsSource, "layout", byTheSpecification.size());
    if (probe.run().status != Status::Ok || std::ranges::equal(probe.output(), byTheSpecification))
        return {};
    return foundNeeded(Workaround::StructLayout, "the device lays structs out differently from Clang.");
}

} // namespace kernlathe

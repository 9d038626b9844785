#include "tests/fuzz/Targets.h"

#include "core/base/Refuse.h"
#include "core/compat/BuildLog.h"
#include "core/compat/DeviceChoice.h"
#include "core/compat/Recovery.h"
#include "core/formats/Codecs.h"
#include "core/formats/Csv.h"
#include "core/formats/Npy.h"
#include "core/project/import/PiglitFile.h"
#include "core/project/plan/Expression.h"
#include "core/protocol/Blocks.h"
#include "core/protocol/Messages.h"
#include "core/runner/hosts/Vetting.h"

namespace kernlathe::test {
namespace {

Type recordToFuzz()
{
    return {.kind = Type::Kind::Struct,
            .name = "S",
            .size = 32,
            .fields = {{"a", 0, scalarType(Scalar::Short)}, {"v", 16, vectorType(Scalar::Float, 3)}}};
}

void fuzzExpression(std::string_view bytes)
{
    const Names names{[](std::string_view name) {
                          return Formula::ofVariable(name.size() % 3, static_cast<Number::Kind>(name.size() % 3));
                      },
                      [](std::string_view type) { return Program().typeNamed(type).value_or(Type{}).size; },
                      [](std::string_view, Formula index, std::string_view) { return index; }};
    parseExpression(bytes, names)
        .evaluate(std::array{Number::ofSigned(INT64_MIN), Number::ofUnsigned(3), Number::ofReal(-0.5)});
}

void fuzzNpy(std::string_view bytes)
{
    Warnings warnings;
    const std::array<std::optional<Type>, 4> elements{std::nullopt, recordToFuzz(), pixelTypeNamed("rgbf"),
                                                      builtInType("int")};
    readNpy(Input::ofBytes(bytes), {.element = elements.at(bytes.size() % 4), .allocate = allocateLittle}, warnings);
}

void fuzzCsv(std::string_view bytes)
{
    Warnings warnings;
    readCsv(Input::ofBytes(bytes),
            {.element = bytes.size() % 2 == 0 ? recordToFuzz() : scalarType(Scalar::Float), .allocate = allocateLittle},
            warnings);
}

Array prepareLittle(const Shape& shape, Orientation /*orientation*/)
{
    return makeArray(shape, allocateLittle);
}

void fuzzPnm(std::string_view bytes)
{
    Warnings warnings;
    if (const Codec pnm = describePnm(); pnm.signatureIn(bytes) != Signature::Absent)
        pnm.decode(Input::ofBytes(bytes), prepareLittle, warnings);
}

void fuzzBmp(std::string_view bytes)
{
    Warnings warnings;
    describeBmp().decode(Input::ofBytes(bytes), prepareLittle, warnings);
}

/// A picture of 4x2 pixels. `table` is its palette or its masks.
std::string bmpSeed(uint32_t bits, uint32_t compression, const std::vector<uint32_t>& table, std::string_view pixels)
{
    std::vector<uint32_t> words{0,          0, static_cast<uint32_t>(54 + 4 * table.size()), 40, 4, 2, 1 | bits << 16,
                                compression};
    words.resize(13);
    words.insert(words.end(), table.begin(), table.end());
    return std::string("BM").append(reinterpret_cast<const char*>(words.data()), 4 * words.size()).append(pixels);
}

std::vector<std::string> bmpSeeds()
{
    using namespace std::string_view_literals;
    return {bmpSeed(24, 0, {}, std::string(24, 'a')), bmpSeed(16, 3, {0xF800, 0x7E0, 0x1F}, std::string(16, 'b')),
            bmpSeed(1, 0, {0, 0xFF00}, "abcdefgh"), bmpSeed(8, 1, {0, 0xFF}, "\0\3\1\0\1\0\1\1\0\0\0\2\1\0\2\1\0\1"sv),
            bmpSeed(4, 2, {0, 0xFFFFFF}, "\4\x10\0\0\0\4\x11\1"sv)};
}

void fuzzPiglit(std::string_view bytes)
{
    parsePiglit(bytes, bytes.starts_with('/') ? "a.cl" : "a.program_test");
}

void fuzzLog(std::string_view bytes)
{
    if (!hasErrors(parseBuildLog(bytes, {{{1, {"a", 1}}, {3, {"b", 40}}}}, true)))
        throw std::logic_error("a failed build has no error");
}

void fuzzMessage(std::string_view bytes)
{
    const std::string again = message::encode(message::decode(bytes));
    if (message::encode(message::decode(again)) != again)
        throw std::logic_error("a message changes each time it is sent");
}

/// What a host may answer, as far as it gets before the runner works with it.
void fuzzHost(std::string_view bytes)
{
    message::Any answer = message::decode(bytes);
    if (auto* list = std::get_if<DeviceList>(&answer)) {
        vet(*list);
        rankDevices(list->devices, builtInRules());
        for (const Device& device : list->devices) {
            decisionsByRules(builtInRules(), device);
            if (device.name.find('\033') != std::string::npos || device.groupSize == 0)
                throw std::logic_error("a device has not been vetted");
        }
    } else if (auto* outcome = std::get_if<message::Outcome>(&answer)) {
        vet(*outcome, {.data = {{"a"}}, .observation = Observation{}});
        const Report& report = outcome->report;
        symptomOf(report);
        recognise(report, {}, nullptr, typicalDevice(), {});
        if (!(report.timings.kernelMs >= 0) || !report.outputs.empty())
            throw std::logic_error("a report has not been vetted");
    } else if (auto* block = std::get_if<message::Block>(&answer)) {
        const MemoryPtr memory = allocateOnHeap(4);
        block->id += memory->id();
        takeBlock(*block, *memory, 0);
    } else if (auto* progress = std::get_if<Progress>(&answer)) {
        vet(*progress);
        toString(*progress);
    } else if (auto* failure = std::get_if<message::Failure>(&answer)) {
        vet(*failure);
    }
}

std::vector<std::string> hostSeeds()
{
    Device device = typicalDevice();
    device.groupSides = {1, 1, 1};
    device.globalBytes = device.allocationBytes = 1;
    const Report report{.diagnostics = {{{"a.cl", 1, 2}, Severity::Warning, "w"}},
                        .totals = {{"k", {}}},
                        .observed = {{{"k", {4}, {0}}}, 0, {0}},
                        .spans = {{}}};
    return {message::encode(DeviceList{{device}, {{}}}),
            message::encode(message::Outcome{report, {{"k", {parameterSpelled("a", "int4*")}}}}),
            message::encode(message::Block{0, 0, "abcd"}), message::encode(Progress{}),
            message::encode(message::Failure{})};
}

std::vector<std::string> messageSeeds()
{
    const Formula sum = Formula::apply(Formula::Op::Add, {Formula::ofVariable(4), Formula::ofSize(1)});
    const Argument argument{.name = "n", .value = {{std::byte{1}}, {{0, Scalar::Char, sum, "n"}}}};
    const Plan plan{{},
                    {{"a", {"p", 1, 2}, {recordToFuzz()}}},
                    {{.launches = {{"k", {}, {sum}, {}, {}, {argument}, Split{}}}, .repeat = sum}}};
    return {message::encode(message::Execute{0, plan, {{1, 2, 3}}}), message::encode(DeviceList{{Device{}}, {{}}}),
            message::encode(
                Program{.traits = Traits{}, .kernels = {{"k", {Parameter{}}}}, .types = {{"S", recordToFuzz()}}}),
            message::encode(message::Outcome{})};
}

std::vector<FuzzTarget> withFileTargets(std::vector<FuzzTarget> targets)
{
    std::ranges::move(fileFuzzTargets(), std::back_inserter(targets));
    return targets;
}

} // namespace

MemoryPtr allocateLittle(uint64_t size)
{
    if (size > 1 << 20)
        refuse({}, "too large to fuzz.");
    return allocateOnHeap(size);
}

const std::vector<FuzzTarget>& fuzzTargets()
{
    static const std::vector<FuzzTarget> targets = withFileTargets(
        {{"expression",
          fuzzExpression,
          {"x ? min(1.5e3f, ab) / -ab : round_up(0x1F << 2, sizeof(int[2])) % 7u", "d[x + 1].at.x >= ~x && !abc"}},
         {"npy",
          fuzzNpy,
          {formatNpyHeader(scalarType(Scalar::Short), {2, 2, 3}) + std::string(24, '\1'),
           formatNpyHeader(recordToFuzz(), {2}) + std::string(65, '\2')}},
         {"csv",
          fuzzCsv,
          {"Title\r\na;v.x;v.y;v.z\r\n1;\"2,5\";3;4\r\n\r\n5;6;7;8", "sep=,\n,a,b,c,d\n0,1,2,3,4\n",
           "# name,a,v.x,v.y,v.z\n# 1\n,,\n1,2,3,4,5\n#6,7,8,9,10\n"}},
         {"pnm",
          fuzzPnm,
          {"P6 2 1 255\nabcdef", "P2 # c\n2 1 1000 7 8", "P4 9 1 ab",
           "P7\nWIDTH 1\nHEIGHT 1\nDEPTH 2\nMAXVAL 65535\nENDHDR\nabcd"}},
         {"bmp", fuzzBmp, bmpSeeds()},
         {"piglit",
          fuzzPiglit,
          {"/*!\n[config]\nbuild_options: -D A=1 -I x\nglobal_size: 2 0 0\n[test]\narg_in: 0 buffer int2[1] 1 \\\n 0x2 "
           "tolerance 1 ulp\n!*/",
           "[test]\narg_in: 1 sampler filter_mode LINEAR\narg_out: 0 image float repeat nan image_width 2 image_height "
           "1\n[program source]\nx"}},
         {"log",
          fuzzLog,
          {"error: a.cl:3:4 <Spelling=a:1:2>: x\n1:3:14: warning: y\n\"f\", line 3: error #2: z\n          w\nptxas a; "
           "error : v"}},
         {"host", fuzzHost, hostSeeds()},
         {"message", fuzzMessage, messageSeeds()}});
    return targets;
}

} // namespace kernlathe::test

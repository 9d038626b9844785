#include "core/ipc/Messages.h"

#include "core/model/Refuse.h"

#include <nlohmann/json.hpp>

#include <tuple>

namespace kernlathe::message {
namespace {

using Json = nlohmann::json;

// A struct travels as the array of these members. Memory stays behind.
// clang-format off
auto members(Place& v) { return std::tie(v.file, v.line, v.column); }
auto members(Fix& v) { return std::tie(v.title, v.text, v.place, v.length, v.key); }
auto members(Diagnostic& v) { return std::tie(v.place, v.severity, v.message, v.logLine, v.fixes); }
auto members(Bytes& v) { return std::tie(v.count); }
auto members(Number& v) { return std::tie(v.kind, v.bits); }
auto members(Enumerator& v) { return std::tie(v.name, v.value); }
auto members(Field& v) { return std::tie(v.name, v.offset, v.type); }
auto members(Type& v) { return std::tie(v.kind, v.name, v.size, v.align, v.scalar, v.count, v.channels, v.fields, v.enumerators); }
auto members(Leaf& v) { return std::tie(v.offset, v.scalar); }
auto members(Shape& v) { return std::tie(v.element, v.extent, v.rowAlign); }
auto members(Patch& v) { return std::tie(v.offset, v.scalar, v.value, v.name); }
auto members(Packed& v) { return std::tie(v.bytes, v.patches); }
auto members(LineMap::Run& v) { return std::tie(v.line, v.origin, v.column, v.shift); }
auto members(Define& v) { return std::tie(v.name, v.value, v.place); }
auto members(Sources& v) { return std::tie(v.files, v.includeFolders, v.defines, v.options, v.standard, v.binaries, v.unsaved, v.dropsLegacyQualifiers, v.wantsSymbols); }
auto members(Code& v) { return std::tie(v.form, v.text, v.options, v.lines.runs, v.structsInBuffers); }
auto members(Parameter& v) {
    return std::tie(v.name, v.spelling, v.kind, v.space, v.type, v.access, v.image, v.readsReals, v.readsIntegers,
                    v.fillsOwnElement, v.place);
}
auto members(Kernel& v) { return std::tie(v.name, v.parameters, v.requiredGroup, v.dimensions, v.usesLocalMemory, v.place, v.loopRounds, v.longestLoop, v.privateBytes); }
auto members(Binary& v) { return std::tie(v.code, v.addressBits, v.kernels, v.path); }
auto members(Traits& v) {
    return std::tie(v.shortCircuits, v.longDivisions, v.hasRiskyCopies, v.usesDouble, v.usesImages, v.hasPlainInline,
                    v.droppedQualifiers);
}
auto members(Rewritten& v) { return std::tie(v.code, v.changedBy, v.hints); }
auto members(Symbol& v) { return std::tie(v.name, v.kind, v.detail, v.place, v.lastLine, v.owner, v.record, v.lanes); }
auto members(Program& v) { return std::tie(v.sources, v.code, v.writtenText, v.symbols, v.binaries, v.traits, v.kernels, v.types, v.diagnostics, v.testedMacros, v.stamps); }
auto members(Device& v) {
    return std::tie(v.library, v.position, v.name, v.vendor, v.platform, v.platformVersion, v.driver, v.system, v.type, v.version,
                    v.languageVersion, v.addressBits, v.extensions, v.sharesHostMemory, v.takesSpirv, v.computeUnits,
                    v.globalBytes, v.allocationBytes, v.localBytes, v.constantBytes, v.constantArguments,
                    v.argumentBytes, v.groupSize, v.groupSides, v.hasImages, v.image2dSides, v.image3dSides,
                    v.imageLayers, v.imageBufferWidth);
}
auto members(DeviceList& v) { return std::tie(v.devices, v.failures); }
auto members(Data& v) { return std::tie(v.name, v.place, v.shape, v.normalized, v.mode, v.pin); }
auto members(Sampler& v) { return std::tie(v.normalized, v.address, v.linear); }
auto members(Argument& v) {
    return std::tie(v.name, v.kind, v.value, v.data, v.access, v.isConstant, v.fillsOwnElement, v.image, v.localBytes,
                    v.sampler);
}
auto members(Split& v) { return std::tie(v.byRows, v.halo, v.chunk, v.cut); }
auto members(Launch& v) { return std::tie(v.kernel, v.place, v.global, v.local, v.offset, v.arguments, v.split, v.largestGroup); }
auto members(Probe& v) { return std::tie(v.data, v.element, v.leaf); }
auto members(Step& v) { return std::tie(v.place, v.launches, v.steps, v.reset, v.repeat, v.swap, v.until, v.untilText, v.probes); }
auto members(Remedies& v) {
    return std::tie(v.pinLimit, v.lowersPinLimit, v.contextLife, v.finishedPieces, v.hostClock, v.fillByKernelFrom, v.largeBuffers);
}
auto members(Plan& v) { return std::tie(v.code, v.data, v.steps, v.toleratesOverrun, v.wantsDetails, v.remedies); }
auto members(Timings& v) { return std::tie(v.buildMs, v.uploadMs, v.kernelMs, v.downloadMs, v.totalMs, v.firstLaunchMs); }
auto members(Span& v) { return std::tie(v.kind, v.name, v.queue, v.startMs, v.ms); }
auto members(KernelLimits& v) { return std::tie(v.groupSize, v.localBytes, v.parameters, v.privateBytes, v.preferredMultiple); }
auto members(WorkaroundUse& v) { return std::tie(v.which, v.reason); }
auto members(Placement& v) { return std::tie(v.name, v.mode, v.window); }
auto members(Progress& v) { return std::tie(v.phase, v.subject, v.launches, v.isFirstLaunch, v.contextAge, v.finishedPieces); }
auto members(Report& v) {
    return std::tie(v.status, v.diagnostics, v.device, v.buildLog, v.buildOptions, v.timings, v.bytesUploaded,
                    v.bytesDownloaded, v.bytesPinned, v.launches, v.rebuilt, v.placements, v.workarounds,
                    v.loweredPinLimit, v.reached, v.overcome, v.spans, v.kernels, v.imageFormats, v.assembly);
}
auto members(Analyse& v) { return std::tie(v.sources, v.device, v.textOnly); }
auto members(Rewrite& v) { return std::tie(v.code, v.sources, v.device, v.workarounds, v.capsLoops); }
auto members(Compile& v) { return std::tie(v.code, v.sources, v.device); }
auto members(ListDevices& v) { return std::tie(v.library); }
auto members(Attach& v) { return std::tie(v.id, v.size); }
auto members(Binding& v) { return std::tie(v.initial, v.revision, v.result); }
auto members(Execute& v) { return std::tie(v.device, v.plan, v.bindings, v.released, v.describe); }
auto members(Outcome& v) { return std::tie(v.report, v.kernels); }
auto members(Failure& v) { return std::tie(v.status, v.diagnostic); }

constexpr auto last(Status /*unused*/) { return Status::Cancelled; }
constexpr auto last(Severity /*unused*/) { return Severity::Error; }
constexpr auto last(Scalar /*unused*/) { return Scalar::Double; }
constexpr auto last(Number::Kind /*unused*/) { return Number::Kind::Real; }
constexpr auto last(Channels /*unused*/) { return Channels::Bgra; }
constexpr auto last(Type::Kind /*unused*/) { return Type::Kind::Opaque; }
constexpr auto last(Formula::Op /*unused*/) { return Formula::Op::Select; }
constexpr auto last(Access /*unused*/) { return Access::ReadWrite; }
constexpr auto last(AddressSpace /*unused*/) { return AddressSpace::Local; }
constexpr auto last(ImageKind /*unused*/) { return ImageKind::Image3d; }
constexpr auto last(Parameter::Kind /*unused*/) { return Parameter::Kind::Unsupported; }
constexpr auto last(Code::Form /*unused*/) { return Code::Form::Spirv; }
constexpr auto last(DeviceType /*unused*/) { return DeviceType::Other; }
constexpr auto last(MemoryMode /*unused*/) { return MemoryMode::ZeroCopy; }
constexpr auto last(Sampler::Address /*unused*/) { return Sampler::Address::MirroredRepeat; }
constexpr auto last(Argument::Kind /*unused*/) { return Argument::Kind::Sampler; }
constexpr auto last(Workaround /*unused*/) { return Workaround::CompactDiv64; }
constexpr auto last(Symbol::Kind /*unused*/) { return Symbol::Kind::Include; }
constexpr auto last(Span::Kind /*unused*/) { return Span::Kind::Download; }
constexpr auto last(Progress::Phase /*unused*/) { return Progress::Phase::Downloading; }
// clang-format on

[[noreturn]] void malformed(std::string_view why)
{
    throw Error(Status::Crashed, fmt::format("a helper sent a damaged message: {}.", why));
}

template <typename T>
concept Optional = std::same_as<T, std::optional<typename T::value_type>>;

template <typename T>
concept Map = requires { typename T::mapped_type; };

template <typename T>
concept Plain = std::is_arithmetic_v<T> || std::same_as<T, std::string>;

template <typename T>
concept Sequence = requires(T value) { value.data(); };

template <typename T>
Json written(const T& value)
{
    if constexpr (Plain<T>) {
        return value;
    } else if constexpr (std::is_enum_v<T>) {
        return static_cast<unsigned>(value);
    } else if constexpr (std::same_as<T, std::vector<std::byte>>) {
        return std::string(reinterpret_cast<const char*>(value.data()), value.size());
    } else if constexpr (std::same_as<T, Formula>) {
        return Json::array({written(value.op()), written(value.payload()), written(value.operands())});
    } else if constexpr (Optional<T>) {
        return value ? written(*value) : Json();
    } else if constexpr (Map<T>) {
        Json object = Json::object();
        for (const auto& [key, item] : value)
            object[key] = written(item);
        return object;
    } else {
        Json array = Json::array();
        if constexpr (Sequence<T>) {
            for (const auto& item : value)
                array.push_back(written(item));
        } else {
            // members() only forms references, which are not written through here.
            std::apply([&](const auto&... each) { (array.push_back(written(each)), ...); },
                       members(const_cast<T&>(value)));
        }
        return array;
    }
}

template <typename T>
void read(const Json& json, T& value)
{
    if constexpr (std::is_integral_v<T> && !std::same_as<T, bool>) {
        if (!json.is_number_integer())
            malformed("an integer was expected");
        value = json.get<T>();
    } else if constexpr (Plain<T>) {
        value = json.get<T>();
    } else if constexpr (std::is_enum_v<T>) {
        uint64_t number = 0;
        read(json, number);
        if (number > static_cast<uint64_t>(last(T{})))
            malformed("an enum is out of range");
        value = static_cast<T>(number);
    } else if constexpr (std::same_as<T, std::vector<std::byte>>) {
        const auto bytes = std::as_bytes(std::span(json.get_ref<const std::string&>()));
        value.assign(bytes.begin(), bytes.end());
    } else if constexpr (std::same_as<T, Formula>) {
        Formula::Op op{};
        Number payload;
        std::vector<Formula> operands;
        read(json.at(0), op);
        read(json.at(1), payload);
        read(json.at(2), operands);
        if (op == Formula::Op::Constant)
            value = Formula::constant(payload);
        else if (op == Formula::Op::Variable)
            value = Formula::ofVariable(payload.bits, payload.kind);
        else
            value = Formula::apply(op, std::move(operands));
    } else if constexpr (Optional<T>) {
        if (!json.is_null())
            read(json, value.emplace());
    } else if constexpr (Map<T>) {
        for (const auto& [key, item] : json.get_ref<const Json::object_t&>())
            read(item, value[key]);
    } else if constexpr (Sequence<T>) {
        if constexpr (requires { value.clear(); })
            value.resize(json.size());
        for (size_t i = 0; i < value.size(); ++i)
            read(json.at(i), value[i]);
    } else {
        size_t next = 0;
        std::apply([&](auto&... each) { (read(json.at(next++), each), ...); }, members(value));
    }
}

template <size_t Index = 0>
Any readAlternative(size_t wanted, const Json& json)
{
    if constexpr (Index == std::variant_size_v<Any>) {
        malformed("its kind is unknown");
    } else {
        if (wanted != Index)
            return readAlternative<Index + 1>(wanted, json);
        Any message(std::in_place_index<Index>);
        read(json, std::get<Index>(message));
        return message;
    }
}

/// The library reads binary formats by recursion, with no limit of its own.
class DepthCheck final : public nlohmann::json_sax<Json> {
public:
    bool start_object(size_t /*size*/) override { return ++m_depth < deepest; }
    bool start_array(size_t /*size*/) override { return ++m_depth < deepest; }
    bool end_object() override { return --m_depth >= 0; }
    bool end_array() override { return --m_depth >= 0; }
    bool null() override { return true; }
    bool boolean(bool /*value*/) override { return true; }
    bool number_integer(number_integer_t /*value*/) override { return true; }
    bool number_unsigned(number_unsigned_t /*value*/) override { return true; }
    bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return true; }
    bool string(string_t& /*value*/) override { return true; }
    bool binary(binary_t& /*value*/) override { return true; }
    bool key(string_t& /*value*/) override { return true; }
    bool parse_error(size_t /*position*/, const std::string& /*token*/, const Json::exception& /*error*/) override
    {
        return false;
    }

private:
    static constexpr int deepest = 1000;
    int m_depth = 0;
};

} // namespace

// MessagePack, because sources and file names need not be UTF-8.
std::string encode(const Any& message)
{
    Json json = Json::array({message.index()});
    std::visit([&](const auto& each) { json.push_back(written(each)); }, message);
    std::string bytes;
    Json::to_msgpack(json, bytes);
    return bytes;
}

Any decode(std::string_view bytes)
{
    try {
        DepthCheck check;
        if (!Json::sax_parse(bytes, &check, Json::input_format_t::msgpack))
            malformed("it cannot be parsed");
        const Json json = Json::from_msgpack(bytes);
        size_t kind = 0;
        read(json.at(0), kind);
        return readAlternative(kind, json.at(1));
    } catch (const Json::exception& failure) {
        malformed(failure.what());
    }
}

} // namespace kernlathe::message

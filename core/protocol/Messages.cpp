#include "core/protocol/Messages.h"

#include "core/base/Refuse.h"

#include <cstring>
#include <tuple>
#include <utility>

namespace kernlathe::message {
namespace {

// A struct travels as these members, one after the other. Memory stays behind.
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
auto members(Sources& v) { return std::tie(v.files, v.includeFolders, v.defines, v.options, v.standard, v.binaries, v.unsaved, v.driverMacros, v.dropsLegacyQualifiers, v.wantsSymbols, v.lintsDivisions, v.lintsChains); }
auto members(HostNeeds& v) { return std::tie(v.freshVariables, v.deviceQueue); }
auto members(Code& v) { return std::tie(v.form, v.text, v.options, v.lines.runs, v.structsInBuffers, v.clangPrelude, v.needs); }
auto members(Parameter& v) {
    return std::tie(v.name, v.spelling, v.kind, v.space, v.type, v.access, v.isAccessProven, v.image, v.readsReals,
                    v.readsSigned, v.readsUnsigned, v.readsAtIntegers, v.fillsOwnElement, v.place);
}
auto members(Kernel& v) { return std::tie(v.name, v.parameters, v.requiredGroup, v.dimensions, v.usesLocalMemory, v.place, v.loopRounds, v.longestLoop, v.privateBytes); }
auto members(Binary& v) { return std::tie(v.code, v.addressBits, v.kernels, v.path); }
auto members(Traits& v) {
    return std::tie(v.shortCircuits, v.longDivisions, v.hasRiskyCopies, v.usesDouble, v.usesImages, v.hasPlainInline,
                    v.hasVariadicMacros);
}
auto members(Rewritten& v) { return std::tie(v.code, v.changedBy, v.hints); }
auto members(Symbol& v) { return std::tie(v.name, v.kind, v.detail, v.place, v.lastLine, v.owner, v.record, v.lanes); }
auto members(Program& v) {
    return std::tie(v.sources, v.code, v.writtenText, v.symbols, v.binaries, v.traits, v.kernels, v.types, v.diagnostics,
                    v.testedMacros, v.stamps, v.foreignMacros, v.openMacros, v.doubt);
}
auto members(Device& v) {
    return std::tie(v.library, v.position, v.name, v.vendor, v.platform, v.platformVersion, v.driver, v.system, v.type, v.version,
                    v.languageVersion, v.addressBits, v.extensions, v.sharesHostMemory, v.takesSpirv, v.hasNonUniformGroups,
                    v.computeUnits, v.globalBytes, v.allocationBytes, v.localBytes, v.constantBytes, v.constantArguments,
                    v.argumentBytes, v.groupSize, v.groupSides, v.hasImages, v.image2dSides, v.image3dSides,
                    v.imageLayers, v.imageBufferWidth);
}
auto members(DeviceList& v) { return std::tie(v.devices, v.failures); }
auto members(Data& v) { return std::tie(v.name, v.place, v.shape, v.mode, v.pin, v.isOverwritten); }
auto members(Sampler& v) { return std::tie(v.normalized, v.address, v.linear); }
auto members(Argument& v) {
    return std::tie(v.name, v.kind, v.value, v.data, v.access, v.isAccessProven, v.isConstant, v.fillsOwnElement, v.image,
                    v.normalized, v.localBytes, v.sampler);
}
auto members(Split& v) { return std::tie(v.byRows, v.halo, v.chunk, v.cut); }
auto members(Launch& v) { return std::tie(v.kernel, v.place, v.global, v.local, v.offset, v.arguments, v.split, v.largestGroup, v.tunedLocal); }
auto members(UntilRead& v) { return std::tie(v.data, v.element, v.leaf); }
auto members(Step& v) { return std::tie(v.place, v.launches, v.steps, v.reset, v.repeat, v.swap, v.until, v.untilText, v.untilReads); }
auto members(Remedies& v) {
    return std::tie(v.pinLimit, v.lowersPinLimit, v.contextLife, v.finishedPieces, v.hostClock, v.fillByKernelFrom, v.largeBuffers,
                    v.ignoresKernelGroupLimit, v.ignoresDeviceGroupLimit, v.imagesByHost);
}
auto members(Plan& v) { return std::tie(v.code, v.data, v.steps, v.toleratesOverrun, v.wantsDetails, v.isSimulated, v.remedies); }
auto members(Timings& v) { return std::tie(v.buildMs, v.uploadMs, v.kernelMs, v.downloadMs, v.totalMs, v.firstLaunchMs); }
auto members(Span& v) { return std::tie(v.kind, v.name, v.queue, v.startMs, v.ms); }
auto members(KernelLimits& v) { return std::tie(v.groupSize, v.localBytes, v.parameters, v.privateBytes, v.preferredMultiple); }
auto members(WorkaroundUse& v) { return std::tie(v.which, v.reason); }
auto members(Placement& v) { return std::tie(v.name, v.mode, v.window); }
auto members(Progress& v) { return std::tie(v.phase, v.subject, v.launches, v.isFirstLaunch, v.contextAge, v.finishedPieces); }
auto members(Report& v) {
    return std::tie(v.status, v.diagnostics, v.device, v.buildLog, v.buildOptions, v.timings, v.bytesUploaded,
                    v.bytesDownloaded, v.bytesPinned, v.kernelBytes, v.launches, v.rebuilt, v.placements, v.workarounds,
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
constexpr auto last(Workaround /*unused*/) { return static_cast<Workaround>(workaroundIds.size() - 1); }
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
concept Resizable = requires(T value) { value.resize(0); };

template <typename T>
concept Sequence = requires(T value) { value.data(); };

template <typename T>
concept Text = std::same_as<T, std::string> || std::same_as<T, std::vector<std::byte>>;

template <typename T>
void write(const T& value, std::string& bytes)
{
    if constexpr (std::is_arithmetic_v<T>) {
        bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else if constexpr (std::is_enum_v<T>) {
        write(static_cast<uint8_t>(value), bytes);
    } else if constexpr (Text<T>) {
        write(uint64_t{value.size()}, bytes);
        bytes.append(reinterpret_cast<const char*>(value.data()), value.size());
    } else if constexpr (std::same_as<T, Formula>) {
        write(value.op(), bytes);
        write(value.payload(), bytes);
        write(value.operands(), bytes);
    } else if constexpr (Optional<T>) {
        write(value.has_value(), bytes);
        if (value)
            write(*value, bytes);
    } else if constexpr (Map<T>) {
        write(uint64_t{value.size()}, bytes);
        for (const auto& [key, item] : value) {
            write(key, bytes);
            write(item, bytes);
        }
    } else if constexpr (Sequence<T>) {
        if constexpr (Resizable<T>)
            write(uint64_t{value.size()}, bytes);
        for (const auto& item : value)
            write(item, bytes);
    } else {
        // members() only forms references, which are not written through here.
        std::apply([&](const auto&... each) { (write(each, bytes), ...); }, members(const_cast<T&>(value)));
    }
}

/// Allocates only for what it has read, so a damaged count costs no memory.
class Reader {
public:
    explicit Reader(std::string_view bytes) : m_rest(bytes) {}

    template <size_t Index = 0>
    Any message(uint8_t kind)
    {
        if constexpr (Index == std::variant_size_v<Any>) {
            malformed("its kind is unknown");
        } else {
            if (kind != Index)
                return message<Index + 1>(kind);
            Any found(std::in_place_index<Index>);
            read(std::get<Index>(found));
            if (!m_rest.empty())
                malformed("it goes on after its end");
            return found;
        }
    }

    template <typename T>
    T next()
    {
        T value{};
        read(value);
        return value;
    }

private:
    std::string_view take(uint64_t size)
    {
        if (size > m_rest.size())
            malformed("it is cut short");
        return std::exchange(m_rest, m_rest.substr(size)).substr(0, size);
    }

    template <typename T>
    void read(T& value)
    {
        constexpr int deepest = 1000;
        if (++m_depth > deepest)
            malformed("it is nested too deeply");
        if constexpr (std::same_as<T, bool>) {
            value = next<uint8_t>() != 0;
        } else if constexpr (std::is_arithmetic_v<T>) {
            std::memcpy(&value, take(sizeof value).data(), sizeof value);
        } else if constexpr (std::is_enum_v<T>) {
            const auto number = next<uint8_t>();
            if (number > static_cast<uint8_t>(last(T{})))
                malformed("an enum is out of range");
            value = static_cast<T>(number);
        } else if constexpr (Text<T>) {
            const std::string_view text = take(next<uint64_t>());
            const auto* first = reinterpret_cast<const typename T::value_type*>(text.data());
            value.assign(first, first + text.size());
        } else if constexpr (std::same_as<T, Formula>) {
            value = formula();
        } else if constexpr (Optional<T>) {
            if (next<bool>())
                read(value.emplace());
        } else if constexpr (Map<T>) {
            for (auto left = next<uint64_t>(); left > 0; --left)
                read(value[next<std::string>()]);
        } else if constexpr (Resizable<T>) {
            value.clear();
            for (auto left = next<uint64_t>(); left > 0; --left)
                read(value.emplace_back());
        } else if constexpr (Sequence<T>) {
            for (auto& item : value)
                read(item);
        } else {
            std::apply([this](auto&... each) { (this->read(each), ...); }, members(value));
        }
        --m_depth;
    }

    Formula formula()
    {
        const auto op = next<Formula::Op>();
        const auto payload = next<Number>();
        auto operands = next<std::vector<Formula>>();
        if (op == Formula::Op::Constant)
            return Formula::constant(payload);
        if (op == Formula::Op::Variable)
            return Formula::ofVariable(payload.bits, payload.kind);
        return Formula::apply(op, std::move(operands));
    }

    std::string_view m_rest;
    int m_depth = 0;
};

} // namespace

// Both ends are one build on one machine, so numbers travel as they lie in memory. Each run waits for two of these.
std::string encode(const Any& message)
{
    std::string bytes(1, static_cast<char>(message.index()));
    std::visit([&](const auto& each) { write(each, bytes); }, message);
    return bytes;
}

Any decode(std::string_view bytes)
{
    Reader reader(bytes);
    return reader.message(reader.next<uint8_t>());
}

} // namespace kernlathe::message

#include "core/protocol/Messages.h"

#include "core/base/Fingerprint.h"
#include "core/base/Refuse.h"
#include "core/protocol/Members.h"

#include <bit>
#include <cstring>
#include <tuple>
#include <utility>

namespace kernlathe::message {
namespace {

/// The compiler spells a value that has no enumerator as a cast, such as "(Status)9".
template <auto Value>
constexpr bool isEnumerator()
{
    const std::string_view signature = __PRETTY_FUNCTION__;
    return signature.at(signature.find("Value = ") + 8) != '(';
}

/// The enumerators must count up from 0. A new one is counted without any change here.
template <typename Enum, int Count = 0>
constexpr int enumeratorCount()
{
    if constexpr (isEnumerator<static_cast<Enum>(Count)>())
        return enumeratorCount<Enum, Count + 1>();
    else
        return Count;
}

static_assert(enumeratorCount<Severity>() == 3 && enumeratorCount<Span::Kind>() == 4);

[[noreturn]] void malformed(std::string_view why)
{
    throw Error(Status::Crashed, fmt::format("a helper process sent a damaged message: {}.", why));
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
concept Text =
    std::same_as<T, std::string> || std::same_as<T, std::string_view> || std::same_as<T, std::vector<std::byte>>;

template <typename T>
void write(const T& value, std::string& bytes)
{
    if constexpr (StaysBehind<T>) {
        return;
    } else if constexpr (std::is_arithmetic_v<T>) {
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

/// Appends a text that tells how values of the type are written. A struct that is in it already is only named.
template <typename T>
void describe(const T* /*which*/, std::string& layout)
{
    const auto describeType = [&]<typename Part>(const Part* part) { describe(part, layout); };
    if constexpr (StaysBehind<T>) {
        layout += '-';
    } else if constexpr (std::is_arithmetic_v<T>) {
        layout += fmt::format("{}{} ", std::is_floating_point_v<T> ? 'f' : 'i', sizeof(T));
    } else if constexpr (std::is_enum_v<T>) {
        layout += fmt::format("e{} ", enumeratorCount<T>());
    } else if constexpr (std::same_as<T, Formula>) {
        describeType(static_cast<const Formula::Op*>(nullptr));
    } else if constexpr (Map<T>) {
        layout += 'm';
        describeType(static_cast<const typename T::key_type*>(nullptr));
        describeType(static_cast<const typename T::mapped_type*>(nullptr));
    } else if constexpr (Optional<T> || Sequence<T>) {
        layout += Optional<T> ? 'o' : Text<T> ? 't' : 's';
        if constexpr (!Text<T>)
            describeType(static_cast<const typename T::value_type*>(nullptr));
    } else {
        const std::string_view names = memberNames(static_cast<const T*>(nullptr));
        const bool isNew = layout.find(names) == std::string::npos;
        layout += isNew ? names : names.substr(0, names.find('('));
        if (T value{}; isNew)
            std::apply([&](const auto&... each) { (describeType(&each), ...); }, members(value));
    }
}

template <typename... Messages>
std::string layoutOf(const std::variant<Messages...>* /*which*/)
{
    std::string layout = std::endian::native == std::endian::little ? "little" : "big";
    (describe(static_cast<const Messages*>(nullptr), layout), ...);
    return layout;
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
        if constexpr (StaysBehind<T>) {
            value = {};
        } else if constexpr (std::same_as<T, bool>) {
            value = next<uint8_t>() != 0;
        } else if constexpr (std::is_arithmetic_v<T>) {
            std::memcpy(&value, take(sizeof value).data(), sizeof value);
        } else if constexpr (std::is_enum_v<T>) {
            const auto number = next<uint8_t>();
            if (number >= enumeratorCount<T>())
                malformed("an enum is out of range");
            value = static_cast<T>(number);
        } else if constexpr (std::same_as<T, std::string_view>) {
            value = take(next<uint64_t>());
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
                read(value[next<typename T::key_type>()]);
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

// Each run waits for two messages, so numbers are copied as they lie in memory. The handshake covers their byte order.
void encode(const Any& message, std::string& bytes)
{
    bytes += static_cast<char>(message.index());
    std::visit([&](const auto& each) { write(each, bytes); }, message);
}

std::string encode(const Any& message)
{
    std::string bytes;
    encode(message, bytes);
    return bytes;
}

const std::string& layoutFingerprint()
{
    static const std::string fingerprint = fingerprintOf(layoutOf(static_cast<const Any*>(nullptr)));
    return fingerprint;
}

Any decode(std::string_view bytes)
{
    Reader reader(bytes);
    return reader.message(reader.next<uint8_t>());
}

} // namespace kernlathe::message

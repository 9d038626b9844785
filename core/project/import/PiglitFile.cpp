#include "core/project/import/PiglitFile.h"

#include "core/base/Files.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/model/BuildOptions.h"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace kernlathe {
namespace {

/// The words of a value, taken from the front.
class Words {
public:
    explicit Words(std::string_view text) : m_words(split(text)) {}

    bool empty() const { return m_next == m_words.size(); }
    std::string_view peek() const { return empty() ? "" : m_words[m_next]; }

    std::string_view take()
    {
        if (empty())
            refuse({}, "the line ends too early.");
        return m_words[m_next++];
    }

    bool take(std::string_view word)
    {
        const bool matches = lowered(peek()) == word;
        m_next += matches ? 1 : 0;
        return matches;
    }

private:
    std::vector<std::string_view> m_words;
    size_t m_next = 0;
};

Number numberIn(std::string_view word)
{
    const std::optional<Number> number = parseNumber(word);
    if (!number)
        refuse({}, "'{}' is not a number.", excerpt(word));
    return *number;
}

uint64_t countIn(std::string_view word)
{
    return evaluateCount(Formula::constant(numberIn(word)), {}, "a size or index", 0);
}

bool truthIn(std::string_view word)
{
    const std::string lower = lowered(word);
    if (lower != "true" && lower != "false" && lower != "1" && lower != "0")
        refuse({}, "'{}' is neither true nor false.", excerpt(word));
    return lower == "true" || lower == "1";
}

/// As C converts them: an integer with a leading zero is octal, one that is too wide loses its high bits, and a real
/// that is too large is infinite.
Number sampleIn(std::string_view word, Scalar scalar)
{
    Number number = numberIn(word);
    std::array<std::byte, sizeof(double)> bytes{};
    if (isReal(scalar))
        return store(number, scalar, bytes.data()) ? number : Number::ofReal(std::copysign(HUGE_VAL, number.asReal()));
    if (int64_t octal = 0;
        word.size() > 1 && word[0] == '0' &&
        std::from_chars(word.data(), word.data() + word.size(), octal, 8).ptr == word.data() + word.size())
        number = Number::ofSigned(octal);
    if (number.kind != Number::Kind::Real)
        bytes = std::bit_cast<decltype(bytes)>(number.bits);
    else if (!store(number, scalar, bytes.data()))
        refuse({}, "{}.", doesNotFit(number, scalar));
    return load(scalar, bytes.data());
}

void readContents(Words& words, PiglitArgument& argument)
{
    using Contents = PiglitArgument::Contents;
    if (words.take("null"))
        argument.contents = Contents::Null;
    else if (words.take("random"))
        argument.contents = Contents::Random;
    else if (words.take("repeat"))
        argument.contents = Contents::Repeated;
    while (!words.empty() && words.peek() != "tolerance" && !words.peek().starts_with("image_"))
        argument.numbers.push_back(sampleIn(words.take(), argument.shape.element.scalar));
}

void readImageKey(Words& words, PiglitArgument& argument)
{
    const std::string_view key = words.take();
    const std::string_view value = words.take();
    Extent& extent = argument.shape.extent;
    static constexpr std::array<std::string_view, 3> sides{"image_width", "image_height", "image_depth"};
    if (const auto axis = static_cast<size_t>(std::ranges::find(sides, key) - sides.begin()); axis < sides.size()) {
        extent.resize(std::max(extent.size(), axis + 1), 1);
        extent[axis] = countIn(value);
    } else if (key == "image_channel_data_type") {
        argument.normalized = value.starts_with("UNORM") || value.starts_with("SNORM");
    } else if (key == "image_channel_order" && value == "BGRA" && argument.shape.element.count == 4) {
        argument.shape.element.channels = Channels::Bgra;
    } else if (key == "image_channel_order" && value != "R" && value != "RG" && value != "RGBA") {
        refuse({}, "the channel order '{}' is not supported.", excerpt(value));
    } else if (key != "image_type" && key != "image_channel_order") {
        refuse({}, "'{}' was not expected here.", excerpt(key));
    }
}

Sampler samplerIn(Words& words)
{
    Sampler sampler;
    while (!words.empty()) {
        const std::string_view key = words.take();
        const std::string value = lowered(words.take());
        const auto* address = std::ranges::find(samplerAddressNames, value);
        if (key == "normalized_coords")
            sampler.normalized = truthIn(value);
        else if (key == "addressing_mode" && address != samplerAddressNames.end())
            sampler.address = static_cast<Sampler::Address>(address - samplerAddressNames.begin());
        else if (key == "filter_mode" && (value == "nearest" || value == "linear"))
            sampler.linear = value == "linear";
        else
            refuse({}, "a sampler has no '{} {}'.", excerpt(key), excerpt(value));
    }
    return sampler;
}

PiglitArgument argumentIn(std::string_view text, const Place& place)
{
    using Kind = PiglitArgument::Kind;
    Words words(text);
    PiglitArgument argument{countIn(words.take())};
    argument.place = place;
    if (words.take("sampler")) {
        argument.kind = Kind::Sampler;
        argument.sampler = samplerIn(words);
        return argument;
    }
    if (words.take("buffer"))
        argument.kind = Kind::Buffer;
    else if (words.take("image"))
        argument.kind = Kind::Image;
    const std::string_view spelling = words.take();
    const size_t bracket = spelling.find('[');
    const std::optional<Type> type = builtInType(spelling.substr(0, bracket));
    if (!type || type->scalar == Scalar::Bool || (bracket != npos) != (argument.kind == Kind::Buffer) ||
        (bracket != npos && !spelling.ends_with(']')))
        refuse({}, "'{}' is not a type such as float4, or after 'buffer' float4[16].", excerpt(spelling));
    argument.shape = {*type,
                      {bracket == npos ? 1 : countIn(spelling.substr(bracket + 1, spelling.size() - bracket - 2))}};
    readContents(words, argument);
    while (!words.empty()) {
        if (!words.take("tolerance")) {
            readImageKey(words, argument);
        } else if (const std::string_view amount = words.take(); words.take("ulp")) {
            argument.tolerance.ulps = countIn(amount);
        } else {
            argument.tolerance.absolute = numberIn(amount).asReal();
        }
    }
    checkShape(argument.shape);
    const uint64_t needed = argument.shape.count() * type->count;
    if ((argument.contents == PiglitArgument::Contents::Listed && argument.numbers.size() != needed) ||
        (argument.contents == PiglitArgument::Contents::Repeated && argument.numbers.empty()))
        refuse({}, "{} needs {}, and {} are given.", excerpt(spelling), counted(needed, "number"),
               argument.numbers.size());
    return argument;
}

Extent sizesIn(std::string_view text)
{
    Extent sizes;
    for (Words words(text); !words.take("null") && !words.empty();)
        sizes.push_back(countIn(words.take()));
    return sizes;
}

/// Returns false if the key is not one that both [config] and [test] have.
bool readTestKey(std::string_view key, std::string_view value, PiglitTest& test)
{
    if (key == "name")
        test.name = value;
    else if (key == "kernel_name")
        test.kernel = value;
    else if (key == "expect_test_fail")
        test.expectsFailure = truthIn(value);
    else if (key == "dimensions")
        test.dimensions = countIn(value);
    else if (key == "global_size")
        test.global = sizesIn(value);
    else if (key == "local_size")
        test.local = sizesIn(value);
    else if (key == "global_offset")
        test.offset = sizesIn(value);
    else
        return false;
    return true;
}

class Reader {
public:
    Reader(std::string_view text, const std::string& path) : m_rest(text), m_place{path}
    {
        m_file.sources.files = {path};
    }

    PiglitFile read(int firstLine)
    {
        int next = firstLine;
        while (!m_rest.empty()) {
            m_place.line = next;
            std::string line;
            do {
                line.resize(std::min(line.size(), line.rfind('\\')));
                const std::string_view physical = takeLine(m_rest);
                line.append(" ").append(trimmed(physical.substr(0, physical.find('#'))));
                ++next;
            } while (line.ends_with('\\') && !m_rest.empty());
            withErrorPlace(m_place, "", [&] { readLine(trimmed(line)); });
        }
        return std::move(m_file);
    }

private:
    void readLine(std::string_view line)
    {
        const size_t colon = line.find(':');
        if (line == "[test]") {
            m_file.tests.push_back(m_defaults);
            m_file.tests.back().name = fmt::format("test {}", m_file.tests.size());
            m_file.tests.back().place = m_place;
        } else if (line == "[program source]") {
            // Empty lines stand for the header, so that diagnostics have the file's own line numbers.
            m_file.sources.unsaved[canonicalPath(m_place.file)] =
                std::string(static_cast<size_t>(m_place.line), '\n').append(m_rest);
            m_rest = {};
        } else if (line == "[program binary]") {
            refuse({}, "a program binary is for one driver only, and is not supported.");
        } else if (colon != npos) {
            readKey(trimmed(line.substr(0, colon)), trimmed(line.substr(colon + 1)));
        } else if (!line.empty() && line != "[config]") {
            refuse({}, "'{}' is neither a section nor 'key: value'.", excerpt(line));
        }
    }

    void readKey(std::string_view key, std::string_view value)
    {
        if (value.size() >= 2 && value.starts_with('"') && value.ends_with('"'))
            value = value.substr(1, value.size() - 2);
        if (readTestKey(key, value, m_file.tests.empty() ? m_defaults : m_file.tests.back()))
            return;
        if (m_file.tests.empty())
            readConfigKey(key, value);
        else if (key == "arg_in" || key == "arg_out")
            (key == "arg_in" ? m_file.tests.back().inputs : m_file.tests.back().outputs)
                .push_back(argumentIn(value, m_place));
        else
            refuse({}, "a [test] has no key '{}'.", excerpt(key));
    }

    void readConfigKey(std::string_view key, std::string_view value)
    {
        if (key == "clc_version_min" || key == "clc_version_max")
            (key.ends_with("min") ? m_file.leastVersion : m_file.greatestVersion) =
                10 * static_cast<int>(std::min<uint64_t>(countIn(value), 99));
        else if (key == "platform_regex" || key == "device_regex")
            (key.starts_with("device") ? m_file.devicePattern : m_file.platformPattern) = value;
        else if (key == "require_device_extensions" || key == "require_platform_extensions")
            std::ranges::for_each(split(value), [&](std::string_view name) { m_file.extensions.emplace_back(name); });
        else if (key == "need_image_support")
            m_file.needsImages = truthIn(value);
        else if (key == "expect_build_fail")
            m_file.expectsBuildFailure = truthIn(value);
        else if (key == "build_options")
            addOptions(value, folderOf(m_place.file), {m_place.file, m_place.line, 1}, m_file.sources);
        else if (key == "program_source_file")
            m_file.sources.files = {pathFrom(folderOf(m_place.file), std::string(value))};
        else
            refuse({}, "[config] has no key '{}' that Kernlathe supports.", excerpt(key));
    }

    std::string_view m_rest;
    Place m_place;
    PiglitFile m_file;
    PiglitTest m_defaults;
};

} // namespace

bool hasPiglitHeader(std::string_view text)
{
    const size_t open = text.find("/*!");
    const size_t close = open == npos ? npos : text.find("!*/", open + 3);
    return close != npos && text.substr(open, close - open).find("[config]") != npos;
}

PiglitFile parsePiglit(std::string_view text, const std::string& path)
{
    text = withoutByteOrderMark(text);
    if (endingOf(path) == ".program_test")
        return Reader(text, path).read(1);
    if (!hasPiglitHeader(text))
        refuse({path}, "it has no piglit header: /*! [config] ... !*/.");
    const size_t start = text.find("/*!") + 3;
    return Reader(text.substr(start, text.find("!*/", start) - start), path)
        .read(1 + static_cast<int>(std::ranges::count(text.substr(0, start), '\n')));
}

} // namespace kernlathe

#include "core/project/edit/Inference.h"

#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/formats/DataFile.h"
#include "core/project/edit/Editing.h"
#include "core/project/import/ProjectBuilder.h"
#include "core/project/schema/Steps.h"
#include "core/toml/Toml.h"

#include <algorithm>

namespace kernlathe {
namespace {

/// "width" or "height" for a name such as imageWidth or src_rows; empty for any other, such as blur_width.
std::string sizeNamedBy(std::string_view parameter, const Kernel& kernel)
{
    const auto loose = [](std::string_view name) {
        std::string lower = lowered(name);
        std::erase(lower, '_');
        return lower;
    };
    std::vector<std::string> prefixes{""};
    for (const std::string_view prefix : split("n num i u img image im frame src source in input dst dest out output"))
        prefixes.emplace_back(prefix);
    for (const Parameter& each : kernel.parameters) {
        if (each.takesData())
            prefixes.push_back(loose(each.name));
    }
    for (const auto& [size, words] :
         {std::pair("width", "width w cols columns"), std::pair("height", "height h rows")}) {
        for (const std::string_view word : split(words)) {
            if (std::ranges::any_of(prefixes, [&](const std::string& prefix) {
                    return loose(parameter) == prefix + std::string(word);
                }))
                return size;
        }
    }
    return "";
}

/// The pixels that a pointer to `pointee` stands for, in a picture with those channels. Nothing if it is no pixel.
std::optional<Type> pixelsFor(const Type& pointee, const std::function<Channels()>& own)
{
    const std::optional<Scalar> sample = commonScalar(pointee);
    if (sample != Scalar::UChar && sample != Scalar::UShort && sample != Scalar::Float)
        return std::nullopt;
    const Channels channels = pointee.kind == Type::Kind::Scalar ? own() : channelsOf(pointee);
    if (channels == Channels::None)
        return std::nullopt;
    // A vector of three is padded to four lanes, which no pixel layout is.
    return pointee.kind != Type::Kind::Scalar && pixelType(channels, *sample).size != pointee.size
               ? pointee
               : pixelType(channels, *sample);
}

bool hasSize(const Value& data)
{
    return std::ranges::any_of(std::array{key::like, key::count, key::size, key::file, key::values},
                               [&](std::string_view name) { return data.find(name); });
}

class Completer {
public:
    Completer(Project& project, const Kernel& kernel, const std::set<std::string>& outputs, Path step, bool isLater)
        : m_project(project), m_kernel(kernel), m_outputs(outputs), m_step(std::move(step)), m_isLater(isLater)
    {
    }

    Inference complete()
    {
        add(extended(m_step, key::kernel), Value::ofText(m_kernel.name));
        for (const Parameter& parameter : m_kernel.parameters)
            completeInput(parameter);
        for (const Parameter& parameter : m_kernel.parameters) {
            if (!argument(parameter) && parameter.takesData())
                completeOutput(parameter);
        }
        completeRange();
        for (const Parameter& parameter : m_kernel.parameters) {
            if (!argument(parameter))
                completeValue(parameter);
            if (!argument(parameter))
                m_result.questions.push_back({parameter.name, parameter.spelling, parameter.takesData()});
        }
        return std::move(m_result);
    }

private:
    Path pathOf(const std::string& parameter) const { return extended(extended(m_step, key::args), parameter); }

    const Value* argument(const Parameter& parameter) const { return m_project.root.find(pathOf(parameter.name)); }

    void add(const Path& path, const Value& value)
    {
        if (m_project.root.find(path))
            return;
        m_project.root.set(path, value);
        m_result.additions.push_back({path, value});
    }

    void addElement(const std::string& data, const Type& element)
    {
        add({key::data, data, element.channels == Channels::None ? key::type : key::pixels},
            Value::ofText(element.name));
    }

    Channels channelsOfFirst()
    {
        if (m_firstChannels == Channels::None)
            m_firstChannels = imageShape(m_firstFile).element.channels;
        return m_firstChannels;
    }

    void completeInput(const Parameter& parameter)
    {
        const Value* name = parameter.takesData() ? argument(parameter) : nullptr;
        const Value* table = name && name->isText() ? m_project.root.find(Path{key::data, name->text}) : nullptr;
        if (!table || !hasSize(*table))
            return;
        const std::string data = table->name;
        const std::string file = table->find(key::file) ? m_project.resolve(*table->find(key::file)) : "";
        const bool hasElement = table->find(key::type) || table->find(key::pixels) || table->find(key::like);
        const bool isPicture = !file.empty() && kindOfFile(file) == FileKind::Image;
        const bool isFirst = m_first.empty() && (m_isLater || !table->find(key::like));
        if (isFirst) {
            m_first = data;
            m_firstTakesPixels = channelCount(channelsOf(parameter.type)) > 1;
            m_firstFile = isPicture ? file : "";
            if (const Value* pixels = isPicture ? nullptr : table->find(key::pixels))
                m_firstChannels = pixelTypeNamed(pixels->text).value_or(Type{}).channels;
        }
        if (hasElement || parameter.kind == Parameter::Kind::Image)
            return;
        if (!isPicture) {
            if (parameter.type.kind != Type::Kind::Opaque)
                addElement(data, parameter.type);
            return;
        }
        const std::optional<Type> pixel =
            pixelsFor(parameter.type, [&] { return isFirst ? channelsOfFirst() : imageShape(file).element.channels; });
        if (!pixel)
            refuse(parameter.place,
                   "the pixels of '{}' cannot be inferred from {}. Point to uchar, ushort or float, or to three or "
                   "four of them; or give its pixels in a project.",
                   parameter.name, parameter.spelling);
        addElement(data, *pixel);
        if (isFirst && parameter.type.kind != Type::Kind::Scalar)
            m_firstChannels = channelsOf(*pixel);
    }

    /// Where there is no input, an output is as large as the range, or as the width and height that are given.
    std::optional<Value> sizeWithoutInput() const
    {
        std::map<std::string, Value> sides;
        for (const Parameter& parameter : m_kernel.parameters) {
            if (const Value* given = argument(parameter); given && parameter.kind == Parameter::Kind::Value)
                sides[sizeNamedBy(parameter.name, m_kernel)] = *given;
        }
        if (sides.contains("width") && sides.contains("height"))
            return Value::ofArray({sides["width"], sides["height"]});
        const Value* global = m_project.root.find(extended(m_step, key::global));
        return global ? std::optional(*global) : std::nullopt;
    }

    void completeOutput(const Parameter& parameter)
    {
        // What the kernel reads before it writes is an input, unless the user says otherwise.
        const bool isImage = parameter.kind == Parameter::Kind::Image;
        const bool isOutput = m_outputs.contains(parameter.name) || !reads(parameter.access) ||
                              (writes(parameter.access) && !m_first.empty());
        const std::optional<Value> size = m_first.empty() ? sizeWithoutInput() : std::nullopt;
        if (!isOutput || (m_first.empty() && !size) || (!isImage && parameter.type.kind == Type::Kind::Opaque))
            return;
        const std::string data = m_isLater ? freshName(m_project, parameter.name) : parameter.name;
        add(pathOf(parameter.name), Value::ofText(data));
        if (const Value* table = m_project.root.find(Path{key::data, data}); table && hasSize(*table))
            return;
        add({key::data, data, size ? key::size : key::like}, size.value_or(Value::ofText(m_first)));
        const bool followsPicture = !m_firstFile.empty() || m_firstChannels != Channels::None;
        // A work-item that takes a whole pixel and gives one number makes a gray picture.
        const bool isOneEach = parameter.fillsOwnElement && m_firstTakesPixels;
        const bool isPicture = followsPicture || (m_first.empty() && size && size->asList().size() == 2);
        if (isImage && m_first.empty())
            addElement(data, pixelType(Channels::Rgba, Scalar::UChar));
        if (!isImage) {
            const std::optional<Type> pixel =
                isPicture ? pixelsFor(parameter.type,
                                      [&] { return followsPicture && !isOneEach ? channelsOfFirst() : Channels::Gray; })
                          : std::nullopt;
            addElement(data, pixel.value_or(parameter.type));
        }
        if (m_first.empty())
            m_first = data;
    }

    void completeRange()
    {
        const Path path = extended(m_step, key::global);
        if (m_project.root.find(path))
            return;
        if (m_first.empty() || m_kernel.dimensions == 0 || !isIdentifier(m_first)) {
            m_result.questions.emplace_back();
            return;
        }
        std::vector<Value> sizes;
        for (const char* size : {m_kernel.dimensions == 1 ? "count" : "width", "height", "depth"})
            sizes.push_back(Value::ofText(fmt::format("{}.{}", m_first, size)));
        sizes.resize(static_cast<size_t>(m_kernel.dimensions));
        add(path, Value::ofArray(sizes));
    }

    void completeValue(const Parameter& parameter)
    {
        const Path path = pathOf(parameter.name);
        const std::string size = sizeNamedBy(parameter.name, m_kernel);
        const bool isInteger = parameter.kind == Parameter::Kind::Value && parameter.type.kind == Type::Kind::Scalar &&
                               !isReal(parameter.type.scalar);
        if (isInteger && !size.empty() && isIdentifier(m_first))
            add(path, Value::ofText(fmt::format("{}.{}", m_first, size)));
        if (parameter.kind == Parameter::Kind::Sampler)
            add(path, tableOf(Sampler{}));
    }

    Project& m_project;
    const Kernel& m_kernel;
    const std::set<std::string>& m_outputs;
    Path m_step;
    bool m_isLater;
    Inference m_result;
    std::string m_first;     ///< The first input, which outputs and the range follow.
    std::string m_firstFile; ///< Its file, if that is a picture.
    bool m_firstTakesPixels = false;
    Channels m_firstChannels = Channels::None;
};

} // namespace

Inference completeStep(Project& project, const Kernel& kernel, const std::set<std::string>& outputs)
{
    Path step = stepPath(project, "");
    step.pop_back();
    return Completer(project, kernel, outputs, step, false).complete();
}

void wrapLocalCounts(Project& project, const Kernel& kernel)
{
    for (const Parameter& parameter : kernel.parameters) {
        const Path path = argumentPath(project, parameter.name);
        if (const Value* given = project.root.find(path);
            given && parameter.space == AddressSpace::Local && !given->isTable())
            project.root.set(extended(path, key::local), Value(*given));
    }
}

std::vector<std::string> linesOf(const Inference& inference)
{
    std::vector<std::string> lines;
    for (const auto& [path, value] : inference.additions) {
        if (!value.isText() || value.text != path.back())
            lines.push_back(fmt::format("{} = {}", path[0] == key::data ? path[1] + "." + path[2] : path.back(),
                                        formatValue(value)));
    }
    return lines;
}

void completeLaterStep(Project& project, const Path& step, const Kernel& kernel)
{
    Completer(project, kernel, {}, step, true).complete();
}

const Kernel& chosenKernel(const Project& project, const Program& program)
{
    if (const Value* name = project.root.find(stepPath(project, key::kernel)))
        return program.kernelNamed(name->asText(), name->place());
    if (program.kernels.empty())
        refuse({}, "{}", program.whyNoKernels());
    if (program.kernels.size() > 1)
        refuse({}, "the source has several kernels: {}. Choose one with --kernel.", joined(namesOf(program.kernels)));
    return program.kernels[0];
}

void replaceFile(Project& project, const std::string& data, const std::string& file)
{
    replaceContents(project, data, file);
    if (kindOfFile(file) == FileKind::Image) {
        project.root.erase({key::data, data, key::size});
        project.root.erase({key::data, data, key::count});
    }
}

void bindFile(Project& project, const Path& argument, const std::string& file)
{
    const Value* bound = project.root.find(argument);
    const Value* name = bound ? dataNameIn(*bound) : nullptr;
    const std::string data = name ? name->text : argument.back();
    if (!name)
        project.root.set(argument, Value::ofText(data));
    if (!project.root.find(Path{key::data, data}))
        project.root.set({key::data, data}, {});
    replaceFile(project, data, file);
}

Path stepPath(const Project& project, const std::string& key)
{
    const Value* steps = project.root.find(key::step);
    return steps && steps->isArray() ? Path{key::step, "0", key} : Path{key::step, key};
}

Path argumentPath(const Project& project, const std::string& parameter)
{
    return extended(stepPath(project, key::args), parameter);
}

} // namespace kernlathe

#include "app/python/Call.h"

#include "core/base/Files.h"
#include "core/base/Limits.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/project/edit/Inference.h"
#include "core/project/import/ProjectBuilder.h"
#include "core/project/plan/Expression.h"

#include <algorithm>

namespace kernlathe::python {
namespace {

std::string quoted(const std::string& name)
{
    return "'" + name + "'";
}

std::optional<Type> pixelIn(const CallerArray& array, uint64_t channels)
{
    const Type& item = array.item;
    const bool isSample =
        item.kind == Type::Kind::Scalar &&
        (item.scalar == Scalar::UChar || item.scalar == Scalar::UShort || item.scalar == Scalar::Float);
    if (!isSample || channelsFor(channels) == Channels::None)
        return std::nullopt;
    return pixelType(channelsFor(channels), item.scalar);
}

Type elementOfImage(const Parameter& parameter, const CallerArray& array)
{
    static constexpr std::array<size_t, 6> dimensions{1, 1, 2, 2, 3, 3};
    const uint64_t channels =
        array.axes.size() > dimensions.at(static_cast<size_t>(parameter.image)) ? array.axes.back() : 1;
    if (const std::optional<Type> pixel = pixelIn(array, channels))
        return *pixel;
    if (array.item.kind != Type::Kind::Scalar || (channels != 1 && channels != 2 && channels != 4))
        refuse({}, "an {} cannot hold {} of {}.", parameter.spelling, counted(channels, "channel"), array.item.name);
    return channels == 1 ? scalarType(array.item.scalar) : vectorType(array.item.scalar, channels);
}

/// What the parameter points to, unless the array is a picture and the kernel takes its samples one by one.
Type elementFor(const Kernel& kernel, const Parameter& parameter, const CallerArray& array, bool hasRange)
{
    if (parameter.kind == Parameter::Kind::Image)
        return elementOfImage(parameter, array);
    if (parameter.type.kind == Type::Kind::Opaque)
        return scalarType(array.item.kind == Type::Kind::Scalar ? array.item.scalar : Scalar::UChar);
    const bool mayBePicture = parameter.type.kind == Type::Kind::Scalar && array.item.scalar == parameter.type.scalar &&
                              array.axes.size() == 3 && array.axes.back() > 1 && kernel.dimensions < 3 &&
                              !parameter.usesOnlyOwnElement;
    const std::optional<Type> pixel = mayBePicture ? pixelIn(array, array.axes.back()) : std::nullopt;
    if (pixel && isReal(pixel->scalar) && kernel.dimensions == 1 && !hasRange)
        refuse({}, "the array may be a picture, so the kernel may need a work-item for each pixel or for each number. "
                   "Give global_size.");
    return pixel.value_or(parameter.type);
}

const Parameter& parameterNamed(const Kernel& kernel, const std::string& name)
{
    const Parameter* parameter = findNamed(kernel.parameters, name);
    if (!parameter)
        refuse({}, "kernel '{}' has no parameter '{}'. {}", kernel.name, name,
               suggestion(name, namesOf(kernel.parameters)));
    return *parameter;
}

Value valueOfOne(const CallerArray& array, const Type& type)
{
    const Array one = makeArray({type, extentOf(array, type)});
    if (one.shape.count() != 1)
        refuse({}, "it takes one {}, but the array holds {}.", type.name, one.shape.count());
    copyElements(one.shape, array.bytes, one.memory->bytes());
    return unpacked(type, one.memory->data());
}

std::string requestFor(const Inference::Question& question)
{
    if (question.name.empty())
        return "the range cannot be inferred. Give it as global_size.";
    return fmt::format("'{}' ({}) cannot be inferred. Give it {}.", question.name, question.spelling,
                       question.needsData ? "an array" : "a value");
}

} // namespace

Call Call::ofFile(const std::string& path)
{
    Call call;
    call.savedText = readFile(path, {limits::projectBytes});
    call.project = parseProject(call.savedText, path);
    return call;
}

Call Call::ofSource(const std::string& path, const std::optional<std::string>& text, const py::dict& program,
                    const py::dict& tuned)
{
    Call call;
    call.project = bareProject(path);
    if (text)
        call.project.unsaved[canonicalPath(path)] = *text;
    Value& root = call.project.root;
    for (const Value& member : valueFrom(program, "the program").items)
        root.set({key::program, member.name}, member);
    const Value table = *root.find(key::program);
    for (const Value& define : table.membersOf(key::defines)) {
        if (define.isText())
            root.set({key::program, key::defines, define.name}, literalTemplate(define.text));
    }
    for (const Value& list : valueFrom(tuned, "a define").items) {
        if (list.items.empty() || !isIdentifier(list.name) || isReservedName(list.name))
            refuse({}, "'{}' cannot be tuned: {}.", list.name,
                   list.items.empty() ? "its list is empty" : "a parameter of a project cannot have that name");
        root.set({key::params, list.name, key::value}, list.items[0]);
        root.set({key::params, list.name, key::tune}, list);
        root.set({key::program, key::defines, list.name}, Value::ofText("{" + list.name + "}"));
    }
    return call;
}

const CallerArray& Call::addArray(const std::string& name, py::handle given)
{
    const auto [array, hasContents] = given.cast<std::pair<py::buffer, bool>>();
    const auto described = std::make_shared<CallerArray>(callerArrayOf(array));
    if (!hasContents)
        described->bytes = {};
    m_arrays[name] = array;
    project.arrays[name] = described;
    return *described;
}

Call Call::withData(const py::dict& arrays, const py::dict& parameters) const
{
    Call call = *this;
    if (!arrays.empty() || !parameters.empty())
        call.project.root.erase({key::expect});
    for (const auto& [name, given] : arrays)
        call.addArray(dataNamed(project, py::str(name)).name, given);
    for (const auto& [name, given] : parameters)
        setParameter(call.project, py::str(name), valueFrom(given, quoted(py::str(name))));
    return call;
}

void Call::bindArray(const Kernel& kernel, const Parameter& parameter, py::handle given)
{
    const CallerArray& array = addArray(parameter.name, given);
    const Type element = elementFor(kernel, parameter, array, project.root.find(stepPath(project, key::global)));
    project.root.set({key::data, parameter.name, element.channels == Channels::None ? key::type : key::pixels},
                     Value::ofText(element.name));
    project.root.set({key::data, parameter.name, key::size}, Value::ofSizes(extentOf(array, element)));
    project.root.set(argumentPath(project, parameter.name), Value::ofText(parameter.name));
}

void Call::bindValue(const Parameter& parameter, py::handle given)
{
    const Path path = argumentPath(project, parameter.name);
    if (given.is_none() && parameter.takesData()) {
        project.root.set(extended(path, key::null), Value::ofBoolean(true));
        return;
    }
    Value value = valueFrom(given, quoted(parameter.name));
    if (parameter.takesData() && !value.isText()) {
        if (!value.isArray() && !value.isTable())
            refuse({}, "'{}' is a {}. Give it an array.", parameter.name, parameter.spelling);
        project.root.set({key::data, parameter.name, key::values}, value.isArray() ? value : Value::ofArray({value}));
        value = Value::ofText(parameter.name);
    } else if (value.kind == Value::Kind::Number && parameter.type.kind == Type::Kind::Scalar &&
               isReal(parameter.type.scalar) && parameter.kind == Parameter::Kind::Value &&
               !isReservedName(parameter.name) && !project.root.find(Path{key::params, parameter.name})) {
        // As a parameter it can change without the tuner's winner being lost.
        project.root.set({key::params, parameter.name}, value);
        value = Value::ofText(parameter.name);
    }
    project.root.set(path, std::move(value));
}

Call Call::withArguments(const Kernel& kernel, const py::dict& arrays, const py::dict& values,
                         const py::dict& step) const
{
    Call call = *this;
    Project& own = call.project;
    for (const Value& member : valueFrom(step, "a size").items)
        own.root.set(stepPath(own, member.name), member);
    for (const auto& [name, given] : values)
        call.bindValue(parameterNamed(kernel, py::str(name)), given);
    for (const auto& entry : arrays) {
        const Parameter& parameter = parameterNamed(kernel, py::str(entry.first));
        withErrorPlace({}, quoted(parameter.name), [&] {
            if (parameter.takesData())
                call.bindArray(kernel, parameter, entry.second);
            else
                own.root.set(argumentPath(own, parameter.name),
                             valueOfOne(callerArrayOf(entry.second[py::int_(0)]), parameter.type));
        });
    }
    wrapLocalCounts(own, kernel);

    // Sizes follow the first data that the inference is shown. That must not be one struct of settings, nor an output
    // where there is an input.
    const auto rankOf = [&](const Parameter& parameter) {
        const Value* table = own.root.find(Path{key::data, parameter.name});
        const auto array = own.arrays.find(parameter.name);
        if (!table || array == own.arrays.end())
            return !table ? 0 : table->listOf(key::values).size() > 1 ? 3 : 1;
        const bool isOne =
            std::ranges::all_of(table->listOf(key::size), [](const Value& n) { return n.number.bits == 1; });
        return isOne ? 1 : array->second->bytes.empty() ? 2 : 3;
    };
    Kernel ordered = kernel;
    std::ranges::stable_sort(ordered.parameters, std::greater(), rankOf);
    const Inference inference = completeStep(own, ordered);
    if (!inference.questions.empty()) {
        std::vector<std::string> requests;
        std::ranges::transform(inference.questions, std::back_inserter(requests), requestFor);
        refuse({}, "{}", joined(requests, " "));
    }
    call.inferred = linesOf(inference);
    return call;
}

py::handle Call::modelFor(const std::string& name, const Shape& shape) const
{
    if (const auto own = m_arrays.find(name); own != m_arrays.end())
        return own->second;
    const Value* like = project.root.find(Path{key::data, name, key::like});
    const auto other = like ? project.arrays.find(like->text) : project.arrays.end();
    if (other == project.arrays.end())
        return {};
    try {
        return countOf(extentOf(*other->second, shape.element)) == shape.count() ? py::handle(m_arrays.at(other->first))
                                                                                 : py::handle();
    } catch (const Error&) {
        return {};
    }
}

} // namespace kernlathe::python

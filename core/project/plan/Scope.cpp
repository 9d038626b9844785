#include "core/project/plan/Scope.h"

#include "core/base/Files.h"
#include "core/base/Limits.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/project/plan/ProgramSpec.h"
#include "core/project/schema/Steps.h"

#include <algorithm>
#include <cmath>

namespace kernlathe {
namespace {

const std::string theProgram = "[program]";

bool isProgram(const std::string& name)
{
    return name.starts_with(theProgram);
}

[[noreturn]] void refuseChain(const std::string& name, const Place& place)
{
    refuse(place, "'{}' ends a chain of more than {} parameters and data, which is the limit.", name,
           limits::dependencyDepth);
}

/// The first parameter that some step binds this data to.
const Parameter* boundParameter(const Value& root, std::span<const Value> steps, const std::string& data,
                                const Program& program)
{
    for (const Value& step : steps) {
        const Kernel* kernel = kernelOf(step, program);
        const std::span<const Value> given = step.membersOf(key::args);
        for (const Value& argument : given) {
            const Parameter* parameter = kernel ? findNamed(kernel->parameters, argument.name) : nullptr;
            const Value* name = dataNameIn(argument);
            if (parameter && parameter->kind == Parameter::Kind::Pointer && name && name->text == data)
                return parameter;
        }
        const Parameter* namesake = kernel && !findNamed(given, data) ? findNamed(kernel->parameters, data) : nullptr;
        if (namesake && namesake->kind == Parameter::Kind::Pointer &&
            restArgument(root, step, *namesake).value_or(Value{}).isText())
            return namesake;
        if (const Parameter* inner = boundParameter(root, step.listOf(key::steps), data, program))
            return inner;
    }
    return nullptr;
}

} // namespace

Scope::Scope(const Project& project, Device device, Analyser analyse, DataCache& cache, std::stop_token stop)
    : m_project(project), m_device(std::move(device)), m_analyse(std::move(analyse)), m_cache(cache),
      m_stop(std::move(stop))
{
}

template <typename Work>
auto Scope::guarded(const std::string& name, const Place& place, Work work)
{
    if (const auto first = std::ranges::find(m_underWay, name); first != m_underWay.end())
        refuse(place, "these depend on each other in a circle: {} -> {}.", joined({first, m_underWay.end()}, " -> "),
               name);
    // The program does not count towards the limit, and the count starts anew after it.
    const auto start = std::find_if(m_underWay.rbegin(), m_underWay.rend(), isProgram).base();
    if (m_underWay.end() - start >= limits::dependencyDepth && !isProgram(name))
        refuseChain(*start, place);
    m_underWay.push_back(name);
    const std::shared_ptr<void> leave(nullptr, [&](void*) { m_underWay.pop_back(); });
    return work();
}

void Scope::noteUse(const std::string& name, const Place& place)
{
    if (m_underWay.empty() || isProgram(m_underWay.back()))
        return;
    const int below = m_linksBelow[name] + 1;
    int& longest = m_linksBelow[m_underWay.back()];
    longest = std::max(longest, below);
    if (longest >= limits::dependencyDepth)
        refuseChain(m_underWay.back(), place);
}

Names Scope::names(const Where& where)
{
    return {[this, where](std::string_view name) { return valueOf(name, where); },
            [this](std::string_view type) { return typeNamed(type).size; }};
}

Formula Scope::valueOf(std::string_view name, const Where& where)
{
    if (const Value* found = m_project.root.find(Path{key::params, std::string(name)}))
        return parameter(*found, where.split);
    static constexpr std::array<std::string_view, 6> variables{"i", "x", "y", "z", "iteration", "chunk.start"};
    if (const auto place = static_cast<size_t>(std::ranges::find(variables, name) - variables.begin());
        place < variables.size()) {
        if (place <= variable::z && !where.inFormula)
            refuse({}, "'{}' can only be used in a formula.", name);
        if (place > variable::z && !where.inStep)
            refuse({}, "'{}' can only be used in a step.", name);
        // A step that is not split is one piece.
        return place == variable::chunkStart && !where.split ? Formula::ofSize(0) : Formula::ofVariable(place);
    }
    if (name.ends_with(".iteration")) {
        const std::string_view step = name.substr(0, name.rfind('.'));
        const auto found = std::ranges::find(where.namedSteps, step);
        if (found == where.namedSteps.end())
            refuse({}, "'{}' can only be used within a step that has name = \"{}\".", excerpt(name), excerpt(step));
        return Formula::ofVariable(variable::firstNamedStep + static_cast<size_t>(found - where.namedSteps.begin()));
    }
    if (const std::optional<Formula> value = valueOfFrame(name))
        return *value;
    if (name.starts_with("device.") && !m_project.root.find(Path{key::data, "device"}))
        return deviceProperty(name.substr(name.find('.') + 1));
    if (name.find('.') != std::string_view::npos)
        return property(name, where.split);
    if (const std::string lower = lowered(name); lower == "nan" || lower == "inf" || lower == "infinity")
        return Formula::constant(Number::ofReal(lower == "nan" ? std::nan("") : HUGE_VAL));
    if (m_project.root.find(Path{key::data, std::string(name)}))
        refuse({}, "'{0}' is data, not a number. Use one of its sizes, such as {0}.count.", name);
    const std::vector<std::string> known = namesOf(m_project.root.membersOf(key::params));
    refuse({}, "unknown name '{}'.{}{}", excerpt(name), known.empty() ? "" : " ",
           known.empty() ? "" : suggestion(name, known));
}

Formula Scope::parameter(const Value& parameter, const Split* split)
{
    std::pair key(parameter.name, split ? split->cut : std::vector<size_t>());
    if (split)
        key.second.push_back(split->byRows ? 1 : 0);
    if (!m_parameters.contains(key)) {
        const Value& value = parameter.isTable() ? *parameter.find(key::value) : parameter;
        m_parameters[key] = guarded(parameter.name, parameter.place(), [&] {
            return formulaOf(value, names({false, false, split}), fmt::format("parameter '{}'", parameter.name));
        });
    }
    noteUse(parameter.name, parameter.place());
    return m_parameters[key];
}

double Scope::frameRate()
{
    constexpr double usualRate = 60;
    const Value* rate = m_project.root.find(Path{key::play, key::rate});
    if (!rate)
        return usualRate;
    const double number =
        guarded("the rate of [play]", rate->place(), [&] { return numberOf(*rate, names(), key::rate); }).asReal();
    if (!(number >= 0.01 && number <= 10'000))
        refuse(rate->place(), "rate counts frames a second, and must be from 0.01 to 10,000.");
    return number;
}

std::optional<Formula> Scope::valueOfFrame(std::string_view name)
{
    const std::span<const Value> all = data();
    if (findNamed(all, name.substr(0, name.find('.'))))
        return std::nullopt;
    const Mouse& mouse = m_project.mouse;
    if (name == "frame")
        return Formula::ofSize(m_project.frame);
    if (name == "time")
        return Formula::constant(Number::ofReal(static_cast<double>(m_project.frame) / frameRate()));
    if (name == "mouse.x" || name == "mouse.y")
        return Formula::constant(Number::ofSigned(name == "mouse.x" ? mouse.x : mouse.y));
    if (name == "mouse.down")
        return Formula::ofSize(mouse.isDown ? 1 : 0);
    if (name == "mouse" || name.starts_with("mouse."))
        refuse({}, "the mouse has mouse.x, mouse.y and mouse.down, but no '{}'.", excerpt(name));
    return std::nullopt;
}

Formula Scope::deviceProperty(std::string_view name) const
{
    struct Property {
        std::string_view name;
        uint64_t value;
    };
    const std::array properties{
        Property{"cpu", m_device.type == DeviceType::Cpu}, Property{"gpu", m_device.type == DeviceType::Gpu},
        Property{"compute_units", m_device.computeUnits}, Property{"max_group_size", m_device.groupSize},
        Property{"local_bytes", m_device.localBytes}};
    const Property* found = findNamed(properties, name);
    if (!found)
        refuse({}, "a device has no '{}'. {}", excerpt(name), suggestion(name, namesOf(properties)));
    return Formula::ofSize(found->value);
}

Formula Scope::property(std::string_view name, const Split* split)
{
    const size_t index = indexOf(name.substr(0, name.rfind('.')), {});
    const std::string_view wanted = name.substr(name.rfind('.') + 1);
    const Shape& shape = shapeOf(index);
    std::map<std::string, Formula, std::less<>> sizes{
        {"width", Formula::ofSize(shape.width())},
        {"height", Formula::ofSize(shape.height())},
        {"depth", Formula::ofSize(shape.depth())},
        {"count", Formula::ofSize(shape.count())},
        {"bytes", Formula::ofSize(shape.bytes())},
        {"pitch", Formula::ofSize(shape.pitch())},
        {"channels", Formula::ofSize(commonScalar(shape.element) ? leavesOf(shape.element).size() : 1)}};
    if (split && std::ranges::count(split->cut, index) > 0) {
        const Formula length = Formula::ofVariable(variable::chunkLength);
        const auto times = [&](uint64_t factor) {
            return Formula::apply(Formula::Op::Multiply, {length, Formula::ofSize(factor)});
        };
        sizes["count"] = split->byRows ? times(shape.width()) : length;
        sizes["bytes"] = times(split->byRows ? shape.pitch() : shape.element.size);
        sizes[split->byRows ? "height" : "width"] = length;
        if (!split->byRows) {
            sizes["height"] = sizes["depth"] = Formula::ofSize(1);
            sizes["pitch"] = sizes["bytes"];
        }
    }
    const auto found = sizes.find(wanted);
    if (found == sizes.end())
        refuse({}, "data has no '{}'. {}", excerpt(wanted),
               suggestion(wanted, {"width", "height", "depth", "channels", "count", "bytes", "pitch"}));
    return found->second;
}

std::map<std::string, ParameterRange> Scope::checkParameters()
{
    std::map<std::string, ParameterRange> ranges;
    for (const Value& each : m_project.root.membersOf(key::params)) {
        const Formula formula = parameter(each, nullptr);
        withErrorPlace(each.place(), fmt::format("parameter '{}'", each.name), [&] { return formula.evaluate(); });
        if (!each.isTable())
            continue;
        const auto numberAt = [&](const Value& value) {
            return numberOf(value, names(), fmt::format("parameter '{}'", each.name)).asReal();
        };
        for (const Value& member : each.items)
            std::ranges::for_each(member.asList(), numberAt);
        if (!each.find(key::min) || !each.find(key::max))
            continue;
        const bool isWhole =
            std::ranges::none_of(std::array{key::value, key::min, key::max, key::step}, [&](std::string_view name) {
                return each.find(name) && numberOf(*each.find(name), names(), name).kind == Number::Kind::Real;
            });
        const ParameterRange& range =
            ranges[each.name] = {numberAt(*each.find(key::min)), numberAt(*each.find(key::max)),
                                 each.find(key::step) ? numberAt(*each.find(key::step)) : 0, isWhole};
        if (range.least > range.greatest)
            refuse(each.place(), "the min of parameter '{}' is above its max.", each.name);
    }
    if (const Value* rules = m_project.root.find(Path{key::tune, key::require})) {
        for (const Value& rule : rules->asList())
            numberOf(rule, names(), "require");
    }
    return ranges;
}

const Program& Scope::program()
{
    if (m_program)
        return *m_program;
    // A define may need the size of data whose type the program declares. The type seldom depends on the define, so it
    // is taken from a reading with stand-in values, and checked afterwards.
    if (std::ranges::count(m_underWay, theProgram) > 0)
        return provisionalProgram();
    std::shared_ptr<const Program> program =
        guarded(theProgram, {}, [&] { return m_analyse(sourcesOf(m_project, names())); });
    for (const auto& [name, type] : m_provisionalTypes) {
        if (program->typeNamed(name) != type)
            refuse(m_project.root.find(key::program)->place(),
                   "the layout of '{}' depends on a define that in turn depends on '{}'.", name, name);
    }
    m_program = std::move(program);
    return *m_program;
}

const Program& Scope::provisionalProgram()
{
    if (m_provisional)
        return *m_provisional;
    Names standIns = names();
    standIns.sizeOf = [](std::string_view type) { return builtInType(type).value_or(scalarType(Scalar::UChar)).size; };
    standIns.value = [&](std::string_view name) {
        try {
            return valueOf(name, {});
        } catch (const Error&) {
            return Formula::ofSize(1);
        }
    };
    m_provisional = guarded("[program] defines", {}, [&] { return m_analyse(sourcesOf(m_project, standIns)); });
    return *m_provisional;
}

Type Scope::typeNamed(std::string_view name)
{
    if (std::optional<Type> type = Program().typeNamed(name))
        return std::move(*type);
    const Program& known = program();
    std::optional<Type> type = known.typeNamed(name);
    if (!type) {
        std::vector<std::string> names;
        names.reserve(known.types.size());
        for (const auto& [each, unused] : known.types)
            names.push_back(each);
        for (const Scalar scalar : numericScalars)
            names.emplace_back(nameOf(scalar));
        refuse({}, "unknown type '{}'. {}", excerpt(name),
               pixelTypeNamed(name) ? "Write pixels instead of type." : suggestion(name, names));
    }
    if (!m_program)
        m_provisionalTypes[std::string(name)] = *type;
    return std::move(*type);
}

size_t Scope::indexOf(std::string_view name, const Place& place) const
{
    const std::span<const Value> all = data();
    const Value* found = findNamed(all, name);
    if (!found)
        refuse(place, "there is no data '{}'. {}", excerpt(name), suggestion(name, namesOf(all)));
    return static_cast<size_t>(found - all.data());
}

const Shape& Scope::shapeOf(size_t index)
{
    const Value& table = data()[index];
    if (!m_shapes.contains(index)) {
        // The program's defines may ask for this very shape, so they go first.
        const Value* type = table.find(key::type);
        if (type && std::ranges::count(m_underWay, theProgram) == 0 && !Program().typeNamed(type->asText()))
            program();
        m_shapes[index] = guarded(table.name, table.place(), [&] {
            return withErrorPlace(table.place(), table.file ? fmt::format("'{}'", table.name) : "",
                                  [&] { return resolveShape(index); });
        });
    }
    noteUse(table.name, table.place());
    return m_shapes[index];
}

std::optional<Type> Scope::elementOf(const Value& table)
{
    if (const Value* type = table.find(key::type))
        return withErrorPlace(type->place(), "", [&] { return typeNamed(type->asText()); });
    if (const Value* pixels = table.find(key::pixels)) {
        std::optional<Type> pixel = pixelTypeNamed(pixels->asText());
        if (!pixel)
            refuse(pixels->place(), "unknown pixels '{}'. {}", excerpt(pixels->text),
                   suggestion(pixels->text, pixelTypeNames()));
        return pixel;
    }
    if (const Value* like = table.find(key::like))
        return shapeOf(indexOf(like->asText(), like->place())).element;
    if (const Value* file = table.find(key::file)) {
        const FileKind kind = withErrorPlace(file->place(), "", [&] { return kindOfFile(m_project.resolve(*file)); });
        if (kind == FileKind::Image || kind == FileKind::Npy)
            return std::nullopt;
    }
    return boundElement(table);
}

Type Scope::boundElement(const Value& table)
{
    const Parameter* parameter = boundParameter(m_project.root, m_project.steps(), table.name, program());
    if (!parameter || parameter->type.kind == Type::Kind::Opaque)
        refuse(table.place(), "data '{}' needs 'type' or 'pixels', or 'like' to take them from other data.",
               table.name);
    if (!m_program)
        m_provisionalTypes[parameter->type.name] = parameter->type;
    return parameter->type;
}

Shape Scope::resolveShape(size_t index)
{
    const Value& table = data()[index];
    Shape shape{{}, {}};
    if (const Value* like = table.find(key::like))
        shape = shapeOf(indexOf(like->asText(), like->place()));
    shape.element = elementOf(table).value_or(Type{});
    if (const Value* align = table.find(key::rowAlign))
        shape.rowAlign = countOf(*align, names(), "row_align", 1);
    if (const Value* size = table.find(table.find(key::count) ? key::count : key::size)) {
        if (size->asList().empty() || size->asList().size() > (size->name == key::count ? 1 : 3))
            refuse(size->place(), "'count' takes one number, and 'size' takes one to three: [width, height, depth].");
        shape.extent.clear();
        for (const Value& length : size->asList())
            shape.extent.push_back(countOf(length, names(), fmt::format("the {} of '{}'", size->name, table.name), 1));
    }

    if (const auto given = m_project.arrays.find(table.name); given != m_project.arrays.end())
        return shapeFor(*given->second, table, shape);
    if (const Value* file = table.find(key::file)) {
        try {
            m_files[index] = readFile(*file, shape, "data " + table.name);
        } catch (const Error& error) {
            if (!m_project.replaced.contains(table.name) || shape.extent.empty() || error.status() != Status::BadInput)
                throw;
            shape.extent.clear();
            m_files[index] = readFile(*file, shape, "data " + table.name);
        }
        return m_files[index].shape;
    }
    if (const Value* values = table.find(key::values); values && shape.extent.empty())
        shape.extent = {values->asList().size()};
    if (shape.extent.empty())
        refuse(table.place(), "data '{}' needs 'count' or 'size', or 'like' to take its size from other data.",
               table.name);
    checkShape(shape);
    return shape;
}

Shape Scope::shapeFor(const CallerArray& array, const Value& table, Shape stated)
{
    if (stated.element.kind == Type::Kind::Opaque && table.find(key::file))
        stated.element = readFile(*table.find(key::file), stated, "file " + table.name).shape.element;
    Shape own = stated;
    own.extent = extentOf(array, stated.element);
    checkShape(own);
    if (stated.extent.empty())
        return own;
    if (own.count() == stated.count() &&
        (own.rows() == 1 || stated.rows() == 1 || (own.width() == stated.width() && own.height() == stated.height())))
        return stated;
    // The steps are likely to use whatever such a size is worked out from.
    const Value* size = table.find(table.find(key::count) ? key::count : key::size);
    if (!size || std::ranges::any_of(size->asList(), &Value::isText))
        refuse({}, "the project works out its size as {}, but the array is {}.", toString(stated.extent),
               toString(own.extent));
    return own;
}

Array Scope::readFile(const Value& file, const Shape& wanted, const std::string& cacheKey, bool expectsRounding)
{
    if (const auto held = m_project.unsavedData.find(file.asText()); held != m_project.unsavedData.end()) {
        if (wanted.extent.empty() || wanted.bytes() != held->second.shape.bytes())
            refuse(file.place(), "{} has {}, which is not the size of its data.", file.text,
                   counted(held->second.shape.bytes(), "byte"));
        return {wanted, held->second.memory};
    }
    const std::string path = m_project.resolve(file);
    const ContentsRule rule{.kind = ContentsRule::Kind::File,
                            .shape = wanted,
                            .file = path,
                            .stamp = fileStamp(path),
                            .expectsRounding = expectsRounding};
    const DataCache::Entry& entry =
        *withErrorPlace(file.place(), "", [&] { return &m_cache.contents(cacheKey, rule, m_stop); });
    for (const std::string& warning : entry.warnings)
        warnings.push_back({file.place(), Severity::Warning, warning});
    return entry.array;
}

Array Scope::contentsOf(const Value& table, const Shape& shape, const std::string& cacheKey, bool expectsRounding)
{
    if (const Value* file = table.find(key::file))
        return readFile(*file, shape, cacheKey, expectsRounding);
    const std::optional<ContentsRule> rule = contentsRuleOf(table, shape, names({true}));
    if (!rule)
        return {shape};
    const Value* formula = table.find(key::formula);
    return withErrorPlace((formula ? *formula : table).place(), "",
                          [&] { return m_cache.contents(cacheKey, *rule, m_stop).array; });
}

Array Scope::contentsOf(size_t index)
{
    const Shape& shape = shapeOf(index);
    if (const auto given = m_project.arrays.find(data()[index].name); given != m_project.arrays.end()) {
        const ContentsRule rule{.kind = ContentsRule::Kind::Caller, .shape = shape, .array = given->second};
        if (rule.array->bytes.empty())
            return {shape};
        return m_cache.contents("data " + given->first, rule, m_stop, m_project.relay).array;
    }
    const auto read = m_files.find(index);
    return read != m_files.end() ? read->second : contentsOf(data()[index], shape, "data " + data()[index].name);
}

bool Scope::isInput(size_t index) const
{
    const auto given = m_project.arrays.find(data()[index].name);
    return given != m_project.arrays.end() ? !given->second->bytes.empty() : data()[index].find(key::file) != nullptr;
}

} // namespace kernlathe

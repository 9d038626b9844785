#include "core/project/plan/StepPlanner.h"

#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/model/Pieces.h"
#include "core/model/Programs.h"
#include "core/project/plan/Arguments.h"
#include "core/project/plan/Writes.h"
#include "core/project/schema/Steps.h"

#include <algorithm>
#include <utility>

namespace kernlathe {
namespace {

bool dependsOnPiece(const Launch& launch)
{
    const auto uses = [](const Formula& formula) { return formula.uses(variable::chunkLength); };
    return std::ranges::any_of(launch.global, uses) ||
           std::ranges::any_of(launch.arguments, [&](const Argument& argument) {
               return std::ranges::any_of(argument.value.patches, uses, &Patch::value);
           });
}

class StepPlanner {
public:
    StepPlanner(const Plan& plan, const Device& device, Scope& scope) : m_plan(plan), m_device(device), m_scope(scope)
    {
    }

    /// `repeat` is that of the innermost step around these that repeats.
    std::vector<Step> planAll(std::span<const Value> tables, const std::optional<Formula>& repeat)
    {
        std::vector<Step> steps;
        for (const Value& table : tables)
            steps.push_back(withErrorPlace(table.place(), "", [&] { return planStep(table, repeat); }));
        return steps;
    }

private:
    struct NamedStep {
        std::string name;
        std::optional<Formula> repeat;
    };

    Names stepNames(const Split* split = nullptr) const
    {
        return m_scope.names({false, true, split, namesOf(m_named)});
    }

    std::vector<size_t> dataIn(const Value* list) const
    {
        std::vector<size_t> indices;
        for (const Value& name : list ? list->asList() : std::span<const Value>())
            indices.push_back(m_scope.indexOf(name.asText(), name.place()));
        return indices;
    }

    Step planStep(const Value& table, const std::optional<Formula>& outerRepeat)
    {
        Step step{table.place()};
        if (const Value* repeat = table.find(key::repeat))
            step.repeat = formulaOf(*repeat, stepNames(), "repeat");
        const std::optional<Formula>& repeat = step.repeat ? step.repeat : outerRepeat;
        if (const Value* name = table.find(key::name))
            enterNamed(*name, step);
        step.reset = dataIn(table.find(key::reset));
        for (const Value& member : table.membersOf(key::set))
            step.writes.push_back(planWrite(member, m_plan, stepNames(), m_scope));
        if (const Value* inner = table.find(key::steps))
            step.steps = planAll(inner->asList(), repeat);
        if (const Value* kernel = table.find(key::kernel)) {
            for (const std::string& name : kernelNames(*kernel, repeat, step.chooser))
                step.launches.push_back(planLaunch(table, kernelNamed(name, table)));
        }
        if (const Value* swap = table.find(key::swap))
            step.swap = planSwap(*swap);
        if (const Value* until = table.find(key::until))
            planUntil(*until, step);
        if (step.counter)
            m_named.pop_back();
        return step;
    }

    void enterNamed(const Value& name, Step& step)
    {
        if (!isIdentifier(name.asText()))
            refuse(name.place(), "'{}' cannot be a step's name, which is made of letters, digits and _.",
                   excerpt(name.text));
        if (findNamed(m_named, name.text))
            refuse(name.place(), "a step around this one is named '{}' too.", name.text);
        if (m_named.size() == variable::namedSteps)
            refuse(name.place(), "named steps are nested more than {} deep, which is the limit.", m_named.size());
        step.counter = variable::firstNamedStep + m_named.size();
        m_named.push_back({name.text, step.repeat});
    }

    const Kernel& kernelNamed(const std::string& name, const Value& step) const
    {
        const Value* program = step.find(key::program);
        const std::span<const Value> programs = m_scope.root().membersOf(key::programs);
        if (program && !findNamed(programs, program->asText()))
            refuse(program->place(), "there is no [programs.{}]. {}", excerpt(program->text),
                   suggestion(program->text, namesOf(programs)));
        return m_scope.program().kernelNamed(qualifiedName(program ? program->text : "", name),
                                             step.find(key::kernel)->place());
    }

    /// One name, or one for each iteration if it depends on one. `chooser` then gets that variable.
    std::vector<std::string> kernelNames(const Value& kernel, const std::optional<Formula>& innermost,
                                         size_t& chooser) const
    {
        constexpr uint64_t mostNames = 4096;
        std::vector<std::string> found;
        uint64_t count = 1;
        bool isChosen = false;
        const Names outer = stepNames();
        Names names = outer;
        names.value = [&](std::string_view name) {
            Formula value = outer.value(name);
            if (value.op() != Formula::Op::Variable)
                return value;
            if (std::exchange(isChosen, true) && chooser != value.payload().bits)
                refuse({}, "a kernel's name can use the iteration of only one step.");
            chooser = value.payload().bits;
            const std::optional<Formula>& repeat =
                chooser == variable::iteration ? innermost : m_named.at(chooser - variable::firstNamedStep).repeat;
            count = repeat && !repeat->usesVariables() ? evaluateCount(*repeat, {}, "repeat", 0) : 1;
            if ((repeat && repeat->usesVariables()) || count > mostNames)
                refuse({}, "a kernel's name can only use iteration in a fixed repeat of at most {}.", mostNames);
            return Formula::ofSize(found.size());
        };
        kernel.asText();
        while (found.size() < count)
            found.push_back(interpolated(kernel, names));
        return found;
    }

    std::vector<size_t> planSwap(const Value& swap) const
    {
        std::vector<size_t> pair = dataIn(&swap);
        if (pair.size() != 2 || pair[0] == pair[1])
            refuse(swap.place(), "swap takes the names of two different data.");
        const Data& first = m_plan.data[pair[0]];
        const Data& second = m_plan.data[pair[1]];
        if (!haveSameLayout(first.shape, second.shape))
            refuse(swap.place(), "swap needs two data of one shape, but '{}' is {} and '{}' is {}.", first.name,
                   toString(first.shape), second.name, toString(second.shape));
        return pair;
    }

    void planUntil(const Value& until, Step& step) const
    {
        Names names = stepNames();
        names.element = [&](std::string_view name, Formula index, std::string_view member) {
            const size_t data = m_scope.indexOf(name, {});
            const Shape& shape = m_plan.data[data].shape;
            if (!index.usesVariables() && evaluateCount(index, {}, "the index", 0) >= shape.count())
                refuse({}, "'{}' has {}, so there is no element {}.", name, counted(shape.count(), "element"),
                       toString(index.evaluate()));
            const std::vector<std::string> members = leafNamesOf(shape.element);
            const auto found = std::ranges::find(members, member);
            if (found == members.end())
                refuse({}, "an element of '{}' is a {}, and '{}' is not one of its numbers. {}", name,
                       shape.element.name, member, suggestion(member, members));
            const Leaf leaf = leavesOf(shape.element).at(static_cast<size_t>(found - members.begin()));
            step.untilReads.push_back({data, std::move(index), leaf});
            return Formula::ofVariable(variable::firstUntilRead + step.untilReads.size() - 1, kindOf(leaf.scalar));
        };
        step.until = formulaOf(until, names, "until");
        step.untilText = until.text;
    }

    static std::vector<Formula> sizesOf(const Value& table, std::string_view key, const Names& names)
    {
        std::vector<Formula> sizes;
        for (const Value& size : table.listOf(key))
            sizes.push_back(formulaOf(size, names, key));
        return sizes;
    }

    Launch planLaunch(const Value& table, const Kernel& kernel)
    {
        const std::vector<Value> values = argumentValues(m_scope.root(), table, kernel);
        const Value* global = table.find(key::global);
        if (!global)
            refuse(table.place(), "the step of kernel '{}' needs a global size.", kernel.name);
        Launch launch{kernel.name, (table.find(key::local) ? table.find(key::local) : global)->place()};
        std::optional<Split> sized;
        if (const Value* split = table.find(key::split)) {
            launch.split = planSplit(*split, kernel, values);
            sized = withLikeData(*launch.split, dataIn(split->find(key::whole)));
        }
        const Names names = stepNames(sized ? &*sized : nullptr);
        launch.global = sizesOf(table, key::global, names);
        launch.local = sizesOf(table, key::local, names);
        launch.offset = sizesOf(table, key::offset, names);
        if (const Value* flops = table.find(key::flops))
            launch.flops = formulaOf(*flops, stepNames(), key::flops);
        if (const Value* stream = table.find(key::stream))
            launch.streaming = static_cast<Streaming>(stream->asChoice(streamingNames));
        for (size_t i = 0; i < values.size(); ++i)
            launch.arguments.push_back(planArgument(values[i], kernel.parameters[i], m_plan, names, m_scope));
        applyRequiredGroup(kernel, launch);
        if (launch.split)
            checkSplit(launch, *launch.split, table.find(key::split)->place());

        const Place place = table.file ? table.place() : kernel.place;
        if (kernel.usesLocalMemory && launch.local.empty())
            m_scope.warnings.push_back({place, Severity::Warning,
                                        fmt::format("kernel '{}' uses local memory, but the driver chooses its local "
                                                    "size. Give the size that the code expects.",
                                                    kernel.name)});
        if (kernel.dimensions > std::ssize(launch.global))
            m_scope.warnings.push_back({place, Severity::Warning,
                                        fmt::format("kernel '{}' reads {} dimensions of the range, and global has {}.",
                                                    kernel.name, kernel.dimensions, launch.global.size())});
        return launch;
    }

    static void applyRequiredGroup(const Kernel& kernel, Launch& launch)
    {
        for (size_t i = 0; i < kernel.requiredGroup.size(); ++i) {
            const Formula required = Formula::ofSize(kernel.requiredGroup[i]);
            if (i == launch.local.size() && i < launch.global.size())
                launch.local.push_back(required);
            const Formula given = i < launch.local.size() ? launch.local[i] : Formula::ofSize(1);
            if (given.usesVariables() || given.evaluate().asCount() != kernel.requiredGroup[i])
                refuse(launch.place,
                       "kernel '{}' requires a local size of {}, which the step's sizes do not give in dimension {}.",
                       kernel.name, toString(kernel.requiredGroup), i);
        }
    }

    Split planSplit(const Value& table, const Kernel& kernel, const std::vector<Value>& values) const
    {
        if (!table.find(key::by))
            refuse(table.place(), "split needs by = \"elements\" or by = \"rows\".");
        Split split{table.find(key::by)->asChoice(splitNames) == 1};
        if (const Value* halo = table.find(key::halo))
            split.halo = countOf(*halo, m_scope.names(), "halo", 0);
        if (const Value* chunk = table.find(key::chunk))
            split.chunk = countOf(*chunk, m_scope.names(), "chunk", 1);
        const std::vector<size_t> whole = dataIn(table.find(key::whole));
        for (size_t i = 0; i < values.size(); ++i) {
            const Value* name = kernel.parameters[i].takesData() ? dataNameIn(values[i]) : nullptr;
            if (!name)
                continue;
            const size_t data = m_scope.indexOf(name->text, name->place());
            if (std::ranges::count(whole, data) == 0 && std::ranges::count(split.cut, data) == 0)
                split.cut.push_back(data);
        }
        if (split.cut.empty())
            refuse(table.place(), "the step has no data to split.");
        for (const size_t data : split.cut)
            checkCut(m_plan.data[data], m_plan.data[split.cut[0]], split.byRows, table.place());
        return split;
    }

    static uint64_t lengthOf(const Shape& shape, bool byRows) { return byRows ? shape.height() : shape.count(); }

    /// In expressions, data of the same length has a piece's size too, though this step is not given it.
    Split withLikeData(Split split, const std::vector<size_t>& whole) const
    {
        const uint64_t length = lengthOf(m_plan.data[split.cut.at(0)].shape, split.byRows);
        split.cut.clear();
        for (size_t data = 0; data < m_plan.data.size(); ++data) {
            if (lengthOf(m_plan.data[data].shape, split.byRows) == length && std::ranges::count(whole, data) == 0)
                split.cut.push_back(data);
        }
        return split;
    }

    static void checkCut(const Data& data, const Data& first, bool byRows, const Place& place)
    {
        const Shape& shape = data.shape;
        if (lengthOf(shape, byRows) != lengthOf(first.shape, byRows))
            refuse(place,
                   "split data must have equal {}, but '{}' is {} and '{}' is {}. List the data that must not be cut "
                   "under 'whole'.",
                   byRows ? "rows" : "counts", first.name, toString(first.shape.extent), data.name,
                   toString(shape.extent));
        if (byRows && (shape.extent.size() == 1 || shape.depth() > 1))
            refuse(place, "'{}' is {}, and only data of two dimensions can be split by rows.", data.name,
                   toString(shape.extent));
        if (!byRows && shape.pitch() != shape.rowBytes() && shape.rows() > 1)
            refuse(place, "'{}' has padded rows, so it can only be split by rows.", data.name);
    }

    void checkSplit(const Launch& launch, const Split& split, const Place& place) const
    {
        for (const auto& [data, access] : accessesOf(launch)) {
            const std::string& name = m_plan.data[data].name;
            if (writes(access) && std::ranges::count(split.cut, data) == 0)
                refuse(place, "the step writes '{}', which is listed under 'whole', so it cannot be split.", name);
            if (access == Access::ReadWrite && split.halo > 0)
                refuse(place,
                       "the step updates '{}' in place, so it cannot be split with a halo. Let it write other data.",
                       name);
        }
        for (const Argument& argument : launch.arguments) {
            if (argument.offset && launch.cuts(argument.data))
                refuse(place, "'{}' has an offset, so its data cannot be cut. List '{}' under 'whole'.", argument.name,
                       m_plan.data[argument.data].name);
        }
        // Sizes that ignore the piece are only right if all pieces have just that size.
        const Pieces pieces(m_plan, launch, split, m_device);
        const bool areAlike =
            split.chunk != 0 && split.halo == 0 && pieces.at(pieces.count() - 1).length == split.chunk;
        if (pieces.count() > 1 && !areAlike && !dependsOnPiece(launch))
            refuse(place,
                   "nothing in the step depends on the size of a piece. Write global in terms of the data, such as "
                   "\"{}.{}\".",
                   m_plan.data[split.cut[0]].name, split.byRows ? "height" : "count");
    }

    const Plan& m_plan;
    const Device& m_device;
    Scope& m_scope;
    std::vector<NamedStep> m_named; ///< Around the step that is being planned.
};

} // namespace

std::vector<Step> planSteps(std::span<const Value> steps, const Plan& plan, const Device& device, Scope& scope)
{
    return StepPlanner(plan, device, scope).planAll(steps, std::nullopt);
}

} // namespace kernlathe

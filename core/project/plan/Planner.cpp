#include "core/project/plan/Planner.h"

#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/model/Preflight.h"
#include "core/project/plan/StepPlanner.h"
#include "core/project/plan/Tunables.h"

#include <algorithm>

namespace kernlathe {
namespace {

const Value* statedPin(const Value& table)
{
    const Value* pin = table.find(key::pin);
    return pin && !(pin->isText() && lowered(trimmed(pin->text)) == "auto") ? pin : nullptr;
}

Data planData(size_t index, Scope& scope)
{
    const Value& table = scope.data()[index];
    Data data{table.name, table.place(), scope.shapeOf(index)};
    if (const Value* normalized = table.find(key::normalized))
        normalized->asBoolean(); // A wrong value is reported even if the data is not an image.
    data.isOverwritten = table.find(key::overwritten) && table.find(key::overwritten)->asBoolean();
    if (const Value* memory = table.find(key::memory))
        data.mode = static_cast<MemoryMode>(memory->asChoice(memoryModeNames));
    if (const Value* pin = statedPin(table)) {
        if (data.mode != MemoryMode::Auto && data.mode != MemoryMode::Pinned)
            refuse(pin->place(), "'{}' has a pin, so its memory must be \"pinned\" or \"auto\".", data.name);
        data.mode = MemoryMode::Pinned;
        data.pin = pinOf(table, data.shape, scope.names());
    }
    return data;
}

std::map<size_t, size_t> planCarries(const Project& project, Scope& scope)
{
    scope.frameRate();
    std::map<size_t, size_t> carries;
    for (const Value& carry : project.carries()) {
        const size_t to = scope.indexOf(carry.name, carry.keyPlace());
        const size_t from = carries[to] = scope.indexOf(carry.asText(), carry.place());
        if (!haveSameLayout(scope.shapeOf(to), scope.shapeOf(from)))
            refuse(carry.place(), "carry needs two data of one shape, but '{}' is {} and '{}' is {}.", carry.name,
                   toString(scope.shapeOf(to)), carry.text, toString(scope.shapeOf(from)));
    }
    return carries;
}

} // namespace

Tolerance toleranceOf(const Value& table, const Names& names)
{
    const auto real = [&](std::string_view key) {
        const double bound = table.find(key) ? numberOf(*table.find(key), names, key).asReal() : 0;
        if (!(bound >= 0))
            refuse(table.find(key)->place(), "{} cannot be negative.", key);
        return bound;
    };
    return {real(key::abs), real(key::rel), static_cast<uint64_t>(std::min(real(key::ulp), 1e19))};
}

Bytes pinOf(const Value& table, const Shape& shape, const Names& names)
{
    const Value* pin = statedPin(table);
    if (!pin)
        return {};
    const Bytes each{shape.element.size};
    const Elements all{shape.count()};
    const std::string whole =
        fmt::format("'{}' ({} of {})", table.name, counted(all.count, "element"), counted(each.count, "byte"));
    Elements elements;
    if (const std::optional<Amount> amount = pin->isText() ? splitByteUnit(pin->text) : std::nullopt) {
        const double quantity = withErrorPlace(
            pin->place(), key::pin, [&] { return parseExpression(amount->quantity, names).evaluate().asReal(); });
        const double bytes = quantity * static_cast<double>(amount->unit.count);
        if (bytes > static_cast<double>(shape.bytes()))
            refuse(pin->place(), "pin of {} exceeds {}. Write at most \"{} bytes\", or \"auto\".", trimmed(pin->text),
                   whole, shape.bytes());
        if (!(bytes >= static_cast<double>(each.count)))
            refuse(pin->place(), "pin of {} is less than one element of {}.", trimmed(pin->text), whole);
        elements = Bytes{static_cast<uint64_t>(bytes)} / each;
        return static_cast<uint64_t>(bytes) == shape.bytes() ? Bytes{} : elements * each;
    }
    elements = {countOf(*pin, names, "pin", 1)};
    if (elements > all) {
        const Elements meant = std::min(std::max(Bytes{elements.count} / each, Elements{1}), all);
        const Fix fix{
            fmt::format("Pin {}, which is {}", counted(meant.count, "element"), counted((meant * each).count, "byte")),
            std::to_string(meant.count),
            {},
            0,
            {key::data, table.name, key::pin}};
        throw Error(Status::BadInput,
                    fmt::format("pin of {} elements exceeds {}. pin counts elements: write {} or \"{} bytes\".",
                                elements.count, whole, meant.count, (meant * each).count),
                    pin->place(), {fix});
    }
    return elements == all ? Bytes{} : elements * each;
}

Job planProject(const Project& project, const Device& device, const Wanted& wanted, Scope& scope, DataCache& cache,
                const std::function<void(const Job&)>& checkFit)
{
    Job job{{}, scope.sharedProgram(), switchesOf(project)};
    Plan& plan = job.plan;
    plan.code = scope.program().code;
    scope.checkParameters();
    tuningTableOf(project, scope); // Reports mistakes in [tune] even when not tuning.
    for (size_t i = 0; i < scope.data().size(); ++i)
        plan.data.push_back(planData(i, scope));
    if (project.steps().empty())
        refuse({project.path}, "the project has no [[step]], so there is nothing to run.");
    plan.steps = planSteps(project.steps(), plan, device, scope);
    job.carries = planCarries(project, scope);

    std::set<size_t> results;
    for (const std::string& name : wanted.names)
        results.insert(scope.indexOf(name, {project.path}));
    for (const Value& table : project.root.membersOf(key::expect))
        results.insert(scope.indexOf(table.name, table.place()));
    if (checkFit)
        checkFit(job);
    else
        checkPlan(plan, device);

    const std::vector<Usage> usage = usageOf(plan);
    for (size_t i = 0; i < plan.data.size(); ++i) {
        Data& data = plan.data[i];
        data.initial = scope.contentsOf(i).memory;
        const bool isWritten = writes(usage[i].access) || (project.frame > 0 && job.carries.contains(i));
        if (!results.contains(i) && !(wanted.allWritten && isWritten) && !(wanted.allOutputs && usage[i].isOutput))
            continue;
        // What no kernel writes needs no download.
        if (isWritten || !data.initial)
            data.result =
                withErrorPlace(data.place, "", [&] { return cache.result("result " + data.name, data.shape.bytes()); });
        job.outputs[data.name] = {data.shape, data.result ? data.result : data.initial};
    }
    for (const Value& table : project.root.membersOf(key::expect)) {
        const Shape& shape = job.outputs.at(table.name).shape;
        const Tolerance tolerance = toleranceOf(table, scope.names());
        const bool isInexact = tolerance.absolute > 0 || tolerance.relative > 0 || tolerance.ulps > 0;
        job.expectations.push_back(
            {table.name, scope.contentsOf(table, shape, "expect " + table.name, isInexact), tolerance, table.place()});
    }
    job.warnings = scope.warnings;
    return job;
}

} // namespace kernlathe

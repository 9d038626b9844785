#include "core/compat/Layouts.h"

#include "core/compat/ProbePlans.h"
#include "core/compat/Recovery.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace kernlathe {
namespace {

/// Gives each size and offset in a type, with the expression that finds it on the device.
using LayoutVisit = std::function<void(uint64_t& number, const std::string& expression)>;

/// Gives what kind of number it is as one word: its bytes, its lanes, and whether it is real and signed.
void visitNumber(Type& type, const std::string& object, const LayoutVisit& visit)
{
    // No number can be cast to these.
    if (type.scalar == Scalar::Half || type.scalar == Scalar::Bool || !type.enumerators.empty() ||
        type.name.starts_with("atomic_"))
        return;
    const uint64_t lanes = type.kind != Type::Kind::Vector ? 1 : std::bit_ceil(type.count);
    const bool isSigned = isReal(type.scalar) || isSignedInteger(type.scalar);
    const uint64_t clangs =
        sizeOf(type.scalar) | lanes << 8 | uint64_t{isReal(type.scalar)} << 16 | uint64_t{isSigned} << 17;
    uint64_t word = clangs;
    visit(word, fmt::format("sizeof({0}) | vec_step({1}) << 8 | ((__typeof__({0}))0.5f != 0) << 16 | "
                            "((__typeof__({0}))-1 < 0) << 17",
                            lanes > 1 ? object + ".s0" : object, object));
    const std::optional<Scalar> found = scalarWith(8 * (word & 0xFF), word >> 16 == 3, word >> 16 == 2);
    if (word == clangs || !found)
        return;
    const std::string name = type.name;
    type = lanes > 1 ? vectorType(*found, word >> 8 & 0xFF) : scalarType(*found);
    type.name = builtInType(name) ? type.name : name;
}

/// `object` is an expression of that type. The fields of a member without a name count as its parent's.
void visitLayout(Type& type, const std::string& object, Measure measure, const LayoutVisit& visit)
{
    if (measure == Measure::TypesOfParameters && type.isNumeric())
        visitNumber(type, object, visit);
    visit(type.size, fmt::format("sizeof({})", object));
    if (type.kind == Type::Kind::Array) {
        visitLayout(type.fields.at(0).type, object + "[0]", measure, visit);
        return;
    }
    const std::function<void(Type&, const std::string&)> visitFields = [&](Type& record, const std::string& start) {
        for (Field& field : record.fields) {
            const Field* named = &field;
            while (named->name.empty() && !named->type.fields.empty())
                named = named->type.fields.data();
            if (named->name.empty())
                continue;
            const std::string member = fmt::format("{}.{}", object, named->name);
            visit(field.offset, fmt::format("(__global char*)&{} - (__global char*)&{}", member, start));
            if (field.name.empty())
                visitFields(field.type, member);
            else
                visitLayout(field.type, member, measure, visit);
        }
    };
    visitFields(type, object);
}

bool isTypeOfParameter(const std::string& name, const Program& program)
{
    return std::ranges::any_of(program.kernels, [&](const Kernel& kernel) {
        return std::ranges::any_of(kernel.parameters, [&](const Parameter& each) { return each.type.name == name; });
    });
}

void visitLayouts(Program& program, Measure measure, const LayoutVisit& visit)
{
    for (auto& [name, type] : program.types) {
        if (measure == Measure::TypesOfParameters ? isTypeOfParameter(name, program)
                                                  : type.isRecord() || type.kind == Type::Kind::Array)
            visitLayout(type, fmt::format("(*(__global {}*)kernlathe_words)", name), measure, visit);
    }
}

} // namespace

bool passesStructs(const Program& program)
{
    return std::ranges::any_of(program.kernels, [](const Kernel& kernel) {
        return std::ranges::any_of(kernel.parameters, [](const Parameter& each) { return each.type.isRecord(); });
    });
}

std::vector<std::string> adoptDeviceLayouts(Program& program, Measure measure, const ProbeHost& host)
{
    std::string body;
    uint64_t count = 0;
    visitLayouts(program, measure, [&](uint64_t&, const std::string& expression) {
        body += fmt::format("    kernlathe_words[{}] = {};\n", count++, expression);
    });
    if (count == 0)
        return {};
    ProbePlan probe(host, "", "kernlathe_layouts", count);
    probe.plan.code = program.code;
    probe.plan.code.text +=
        fmt::format("__kernel void kernlathe_layouts(__global uint* kernlathe_words)\n{{\n{}}}\n", body);
    if (const Report report = probe.run(); report.status != Status::Ok)
        throw Error(report.status, "the device could not measure the program's types: " + symptomOf(report));

    const std::map<std::string, Type> clangs = program.types;
    count = 0;
    visitLayouts(program, measure, [&](uint64_t& number, const std::string&) { number = probe.output()[count++]; });
    std::vector<std::string> changed;
    for (const auto& [name, type] : program.types) {
        if (type != clangs.at(name))
            changed.push_back(name);
    }
    for (Kernel& kernel : program.kernels) {
        for (Parameter& parameter : kernel.parameters) {
            if (std::ranges::count(changed, parameter.type.name) == 0)
                continue;
            parameter.type = program.types.at(parameter.type.name);
            parameter.fillsOwnElement = false;
        }
    }
    return changed;
}

} // namespace kernlathe

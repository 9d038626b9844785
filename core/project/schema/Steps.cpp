#include "core/project/schema/Steps.h"

#include "core/base/Text.h"
#include "core/model/Programs.h"

#include <algorithm>

namespace kernlathe {

std::string launchedName(const Value& step)
{
    const Value* program = step.find(key::program);
    const Value* kernel = step.find(key::kernel);
    return kernel ? qualifiedName(program ? program->text : "", kernel->text) : "";
}

const Kernel* kernelOf(const Value& step, const Program& program)
{
    const std::string name = launchedName(step);
    const size_t brace = name.find('{');
    const auto found = std::ranges::find_if(program.kernels, [&](const Kernel& kernel) {
        return brace == npos ? kernel.name == name : kernel.name.starts_with(name.substr(0, brace));
    });
    return found == program.kernels.end() ? nullptr : &*found;
}

std::optional<Value> restArgument(const Value& root, const Value& step, const Parameter& parameter)
{
    const bool takesNumber = parameter.kind == Parameter::Kind::Value;
    for (const Value& rule : step.listOf(key::rest)) {
        Value value = rule; // Messages about the argument then point to the rule.
        value.name = value.text = parameter.name;
        if (restNames.at(rule.asChoice(restNames)) == "by-name") {
            if ((takesNumber || parameter.takesData()) &&
                root.find(Path{takesNumber ? key::params : key::data, parameter.name}))
                return value;
        } else if (parameter.takesData() && parameter.kind == Parameter::Kind::Pointer) {
            value.kind = Value::Kind::Table;
            value.set({key::null}, Value::ofBoolean(true));
            return value;
        }
    }
    return std::nullopt;
}

const Value* dataNameIn(const Value& argument)
{
    const Value* name = argument.isTable() ? argument.find(key::data) : &argument;
    return name && name->isText() ? name : nullptr;
}

} // namespace kernlathe

#include "core/tasks/export/HostSteps.h"

#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/model/Pieces.h"
#include "core/model/Programs.h"

#include <algorithm>
#include <utility>

namespace kernlathe {
namespace {

/// A Python expression or an OpenCL macro for that constant, such as ("addressing_mode", "CL_ADDRESS_", "REPEAT").
std::string constantNamed(HostText text, std::string_view group, std::string_view prefix, std::string_view name)
{
    std::string upper(name);
    std::ranges::transform(upper, upper.begin(),
                           [](char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c; });
    return text.isPython() ? fmt::format("cl.{}.{}", group, upper) : fmt::format("{}{}", prefix, upper);
}

std::string channelTypeName(Scalar sample, bool normalized)
{
    if (isReal(sample))
        return sample == Scalar::Half ? "HALF_FLOAT" : "FLOAT";
    const bool isSigned = isSignedInteger(sample);
    return fmt::format("{}_INT{}", normalized ? (isSigned ? "SNORM" : "UNORM") : (isSigned ? "SIGNED" : "UNSIGNED"),
                       8 * sizeOf(sample));
}

class StepWriter {
public:
    StepWriter(const Plan& plan, const Program& program, const Device& device, std::vector<std::string> data,
               HostText text, HostTypes& types)
        : m_plan(plan), m_program(program), m_device(device), m_data(std::move(data)), m_text(text), m_types(types)
    {
    }

    void writeAll(const std::vector<Step>& steps)
    {
        for (const Step& step : steps) {
            if (m_depth == 1)
                lines += '\n';
            withErrorPlace(step.place, "", [&] { writeStep(step); });
        }
    }

    std::string lines;

private:
    void say(const std::string& statement)
    {
        lines += std::string(4 * m_depth, ' ') + statement + m_text.either(";\n", "\n");
    }

    void block(const std::string& cpp, const std::string& python, const std::function<void()>& inside)
    {
        const std::string indent(4 * m_depth++, ' ');
        lines += indent + m_text.either(cpp + " {\n", python + ":\n");
        const size_t before = lines.size();
        inside();
        if (m_text.isPython() && lines.size() == before)
            say("pass");
        --m_depth;
        lines += m_text.either(indent + "}\n", "");
    }

    void when(const std::string& condition, const std::function<void()>& inside)
    {
        block("if (" + condition + ")", "if " + condition, inside);
    }

    /// The formula with the variables that are known here replaced, so that constants fold.
    Formula settled(const Formula& formula) const
    {
        if (formula.op() == Formula::Op::Variable && m_known.contains(formula.payload().bits))
            return Formula::ofSize(m_known.at(formula.payload().bits));
        std::vector<Formula> operands;
        std::ranges::transform(formula.operands(), std::back_inserter(operands),
                               [&](const Formula& each) { return settled(each); });
        return operands.empty() ? formula : Formula::apply(formula.op(), std::move(operands));
    }

    std::string textOf(const Formula& formula) const { return m_text.expression(settled(formula), m_variables); }

    void writeStep(const Step& step)
    {
        if (step.counter)
            m_known[*step.counter] = 0;
        if (!step.repeat && !step.until) {
            writeRound(step);
            return;
        }
        const auto before = std::pair(m_known, m_variables);
        const std::string counter = m_names.fresh("iteration", "");
        const std::string rounds = textOf(step.repeat.value_or(Formula::ofSize(1)));
        if (step.repeat) {
            m_known.erase(variable::iteration);
            m_variables[variable::iteration] = counter;
        }
        if (step.counter) {
            m_known.erase(*step.counter);
            m_variables[*step.counter] = counter;
        }
        const std::string failure =
            fmt::format("host.fail({})", m_text.quoted(fmt::format("'{}' stayed false", step.untilText)));
        const std::string goesOn = step.until ? "" : fmt::format(" {} < {}", counter, rounds);
        block(fmt::format("for (int64_t {0} = 0;{1}; ++{0})", counter, goesOn),
              fmt::format("for {} in range(int({}))", counter, rounds), [&] {
                  if (step.until && !m_text.isPython())
                      when(fmt::format("{} == {}", counter, rounds), [&] {
                          say(failure);
                          say("break");
                      });
                  if (step.swap.size() == 2)
                      when(counter + " > 0",
                           [&] { writeSwap(m_data[step.swap[0]] + ".buffer", m_data[step.swap[1]] + ".buffer"); });
                  writeRound(step);
                  if (step.until)
                      writeUntil(*step.until, step.untilReads);
              });
        if (step.until && m_text.isPython())
            block("", "else", [&] { say(failure); });
        std::tie(m_known, m_variables) = before;
    }

    void writeSwap(const std::string& one, const std::string& other)
    {
        say(m_text.isPython() ? fmt::format("{0}, {1} = {1}, {0}", one, other)
                              : fmt::format("std::swap({}, {})", one, other));
    }

    void writeUntil(const Formula& until, const std::vector<UntilRead>& untilReads)
    {
        for (size_t i = 0; i < untilReads.size(); ++i) {
            const auto& [data, element, leaf] = untilReads[i];
            if (leaf.scalar == Scalar::Half)
                refuse({}, "an 'until' condition that reads a half cannot be exported.");
            const std::string where = fmt::format("{}, {}, {}", m_data[data], textOf(element), leaf.offset);
            const Scalar wide = isReal(leaf.scalar)                           ? Scalar::Double
                                : kindOf(leaf.scalar) == Number::Kind::Signed ? Scalar::Long
                                                                              : Scalar::ULong;
            m_variables[variable::firstUntilRead + i] =
                m_text.isPython()
                    ? fmt::format("host.read({}, {})", m_text.typeOf(leaf.scalar), where)
                    : m_text.converted(fmt::format("host.read<{}>({})", m_text.typeOf(leaf.scalar), where), wide);
        }
        when(textOf(until), [&] { say("break"); });
    }

    void writeRound(const Step& step)
    {
        for (const size_t data : step.reset)
            say(fmt::format("host.reset({})", m_data[data]));
        for (const DataWrite& write : step.writes)
            writeSet(write);
        if (step.launches.size() == 1)
            writeLaunch(step.launches[0]);
        for (size_t i = 0; step.launches.size() > 1 && i < step.launches.size(); ++i)
            when(fmt::format("{} == {}", textOf(Formula::ofVariable(step.chooser)), i),
                 [&] { writeLaunch(step.launches[i]); });
        writeAll(step.steps);
    }

    void writeSet(const DataWrite& write)
    {
        const std::string& data = m_data[write.data];
        if (write.from) {
            say(fmt::format("host.copy({}, {})", m_data[*write.from], data));
            return;
        }
        const std::string value = valueOf({.name = m_plan.data[write.data].name, .value = write.value}, write.type);
        say(fmt::format("host.write({}, {}, {}, {})", data, textOf(write.element), write.offset, value));
    }

    void renewIfOld()
    {
        if (m_plan.remedies && m_plan.remedies->contextLife != 0)
            say(m_text.either("host.renewIfOld()", "host.renew_if_old()"));
    }

    void writeLaunch(const Launch& launch)
    {
        const std::optional<Pieces> pieces =
            launch.split ? std::optional(Pieces(m_plan, launch, *launch.split, m_device)) : std::nullopt;
        if (launch.split && pieces && pieces->count() > 1) {
            writePieces(launch, *launch.split, *pieces);
            return;
        }
        m_known[variable::chunkStart] = 0;
        m_known[variable::chunkLength] = pieces ? pieces->at(0).length : 0;
        renewIfOld();
        writeCall(launch, m_data);
    }

    void writePieces(const Launch& launch, const Split& split, const Pieces& pieces)
    {
        const Piece last = pieces.at(pieces.count() - 1);
        const uint64_t total = last.keptStart + last.keptLength;
        const std::string cuts =
            fmt::format("({}, {}, {})", total, pieces.at(0).keptLength, std::min(split.halo, total));
        for (const auto& [place, text] :
             {std::pair(variable::chunkStart, "piece.start"), std::pair(variable::chunkLength, "piece.length")}) {
            m_known.erase(place);
            m_variables[place] = text;
        }
        block(fmt::format("for (const Piece& piece : piecesOf{})", cuts), "for piece in pieces_of" + cuts, [&] {
            renewIfOld();
            std::vector<std::string> seen = m_data;
            for (const size_t data : split.cut) {
                seen[data] += "_piece";
                say(fmt::format("{}{} = host.cut({}, piece, {})", m_text.either("Data ", ""), seen[data], m_data[data],
                                m_text.truth(split.byRows)));
            }
            writeCall(launch, seen);
            for (const size_t data : split.cut) {
                if (std::ranges::any_of(launch.arguments, [&](const Argument& each) {
                        return each.usesData() && each.data == data && writes(each.possibleAccess());
                    }))
                    say(fmt::format("host.paste({}, piece, {})", seen[data], m_data[data]));
            }
            // These objects would keep an old context alive.
            for (size_t i = 0; m_text.isPython() && i < split.cut.size(); ++i)
                say("del " + seen[split.cut[i]]);
        });
    }

    std::string sizesOf(const std::vector<Formula>& sizes) const
    {
        std::vector<std::string> texts;
        std::ranges::transform(sizes, std::back_inserter(texts), [&](const Formula& size) { return textOf(size); });
        return fmt::format("sizes({})", joined(texts));
    }

    std::string localOf(const Launch& launch) const
    {
        Extent range;
        for (const Formula& side : launch.global)
            range.push_back(settled(side).usesVariables() ? 1 : settled(side).evaluate().asCount().value_or(1));
        const uint64_t largest = launch.groupLimit(m_device.groupSize);
        std::vector<Formula> local = launch.local;
        const auto varies = [&](const Formula& side) { return settled(side).usesVariables(); };
        if (std::ranges::none_of(launch.global, varies) && launch.usesTunedLocal(range, m_device.groupSize))
            std::ranges::transform(launch.tunedLocal, std::back_inserter(local), Formula::ofSize);
        if (local.empty() && launch.largestGroup != 0)
            return fmt::format("{}({}, {})", m_text.either("groupWithin", "group_within"), sizesOf(launch.global),
                               largest);
        return sizesOf(local);
    }

    void writeCall(const Launch& launch, const std::vector<std::string>& data)
    {
        const Kernel& kernel = m_program.kernelNamed(launch.kernel, launch.place);
        const auto& inBuffers = partsOf(m_plan.code).at(partWith(m_plan.code, launch.kernel))->structsInBuffers;
        const auto buffered = inBuffers.find(std::string(kernelNameIn(launch.kernel)));
        std::string call = fmt::format("host.launch({}, {}, {}, {}", m_text.quoted(launch.kernel),
                                       sizesOf(launch.global), localOf(launch), sizesOf(launch.offset));
        std::string remark; // The name of the argument before.
        for (size_t i = 0; i < launch.arguments.size(); ++i) {
            const Argument& argument = launch.arguments[i];
            // The offsets of pointers follow the kernel's own parameters.
            const Type type = i < kernel.parameters.size() ? kernel.parameters[i].type : scalarType(Scalar::ULong);
            std::string passed =
                argument.kind == Argument::Kind::Value ? valueOf(argument, type) : objectOf(argument, data);
            if (buffered != inBuffers.end() && std::ranges::count(buffered->second, i) > 0)
                passed = m_text.isPython() ? fmt::format("InBuffer({})", passed)
                                           : fmt::format("InBuffer<{}>{{{}}}", m_types.spellingOf(type), passed);
            call += fmt::format(",{}\n{}{}", std::exchange(remark, "  " + m_text.comment(argument.name)),
                                std::string(4 * m_depth + 4, ' '), passed);
        }
        say(remark.empty() ? call + ")" : fmt::format("{}{}\n{})", call, remark, std::string(4 * m_depth, ' ')));
    }

    std::string made(std::string_view type, const std::vector<std::string>& parts) const
    {
        return fmt::format("{}{}{}{}", type, m_text.either("{", "("), joined(parts), m_text.either("}", ")"));
    }

    std::string objectOf(const Argument& argument, const std::vector<std::string>& data) const
    {
        const Sampler& sampler = argument.sampler;
        switch (argument.kind) {
        case Argument::Kind::Buffer:
            if (argument.offset && !argument.addsOwnOffset)
                return fmt::format("host.tail({}, {})", data[argument.data], textOf(*argument.offset));
            return data[argument.data];
        case Argument::Kind::Null: return m_text.either("cl::Buffer()", "None");
        case Argument::Kind::Local:
            return fmt::format("{}({}))", m_text.either("cl::Local(size_t", "cl.LocalMemory(int"),
                               textOf(argument.localBytes));
        case Argument::Kind::Sampler:
            return made("Sampler",
                        {m_text.truth(sampler.normalized),
                         constantNamed(m_text, "addressing_mode", "CL_ADDRESS_",
                                       samplerAddressNames.at(static_cast<size_t>(sampler.address))),
                         constantNamed(m_text, "filter_mode", "CL_FILTER_", sampler.linear ? "linear" : "nearest")});
        default: return imageOf(argument, data[argument.data]);
        }
    }

    std::string imageOf(const Argument& argument, const std::string& variable) const
    {
        const Data& data = m_plan.data[argument.data];
        if (m_text.isPython() && argument.image == ImageKind::Image1dArray && data.shape.height() > 1)
            refuse({}, "'{}' is an image1d_array_t, to which PyOpenCL gives only one layer. Export to C++.",
                   argument.name);
        const Type& element = data.shape.element;
        const Scalar sample = commonScalar(element).value_or(Scalar::UChar);
        std::vector<std::byte> one(sizeOf(sample));
        std::ignore =
            store(argument.normalized && !isReal(sample) ? highestOf(sample) : Number::ofSigned(1), sample, one.data());
        std::vector<std::string> bytes;
        std::ranges::transform(one, std::back_inserter(bytes),
                               [](std::byte each) { return std::to_string(static_cast<int>(each)); });
        const std::string_view kind = nameOf(argument.image);
        return made("Image",
                    {variable,
                     constantNamed(m_text, "mem_object_type", "CL_MEM_OBJECT_", kind.substr(0, kind.size() - 2)),
                     constantNamed(m_text, "channel_type", "CL_", channelTypeName(sample, argument.normalized)),
                     std::to_string(leavesOf(element).size()),
                     m_text.either("{", "[") + joined(bytes) + m_text.either("}", "]"),
                     m_text.truth(element.channels == Channels::Bgr || element.channels == Channels::Bgra),
                     m_text.truth(writes(argument.access))});
    }

    /// A scalar is an expression; all else is a variable that is filled in first.
    std::string valueOf(const Argument& argument, Type type)
    {
        const Packed& value = argument.value;
        if (type.size != value.bytes.size())
            type = arrayType(scalarType(Scalar::UChar), value.bytes.size());
        const bool isScalar = type.kind == Type::Kind::Scalar;
        std::string name = isScalar ? "" : m_names.fresh(argument.name, "_value");
        if (!isScalar)
            say(m_text.isPython() ? fmt::format("{} = np.zeros((), {})", name, m_types.spellingOf(type))
                                  : fmt::format("{} {}{{}}", m_types.spellingOf(type), name));
        size_t patched = 0;
        for (const auto& [leaf, path] : m_types.membersOf(type)) {
            const auto patch = std::ranges::find_if(value.patches, [&, &at = leaf](const Patch& each) {
                return Leaf{each.offset, each.scalar} == at && at.scalar != Scalar::Half;
            });
            const Number number =
                load(leaf.scalar == Scalar::Half ? Scalar::UShort : leaf.scalar, value.bytes.data() + leaf.offset);
            patched += patch != value.patches.end() ? 1 : 0;
            const std::string text = m_text.converted(
                patch != value.patches.end() ? textOf(patch->value) : literalOf(number, leaf.scalar), leaf.scalar);
            if (isScalar && patched == value.patches.size())
                return text;
            if (!isScalar && (number.bits != 0 || patch != value.patches.end()))
                say(fmt::format("{}{} = {}", name, path, text));
        }
        if (patched != value.patches.size())
            refuse({}, "'{}' cannot be exported: a half or a union's member in it changes from launch to launch.",
                   argument.name);
        return name;
    }

    /// A float has its shortest digits, and not those of the double that it equals.
    std::string literalOf(Number number, Scalar scalar) const
    {
        const std::optional<Number> shortest =
            scalar == Scalar::Float ? parseNumber(toString(number, scalar)) : std::nullopt;
        return m_text.literal(shortest && number.asReal() != 0 ? Number::ofReal(shortest->asReal()) : number);
    }

    const Plan& m_plan;
    const Program& m_program;
    const Device& m_device;
    std::vector<std::string> m_data;
    HostText m_text;
    HostTypes& m_types;
    Identifiers m_names;
    size_t m_depth = 1;
    std::map<size_t, uint64_t> m_known{{variable::iteration, 0}};
    std::map<size_t, std::string> m_variables;
};

} // namespace

std::string hostStepsOf(const Plan& plan, const Program& program, const Device& device,
                        const std::vector<std::string>& variables, HostText text, HostTypes& types)
{
    StepWriter writer(plan, program, device, variables, text, types);
    writer.writeAll(plan.steps);
    return std::move(writer.lines);
}

} // namespace kernlathe

#include "core/base/Limits.h"
#include "core/base/Refuse.h"
#include "core/language/binary/Binary.h"

#include <cstring>
#include <set>
#include <span>

namespace kernlathe {
namespace {

// Opcodes, as the SPIR-V specification numbers them.
constexpr uint32_t opName = 5, opMemoryModel = 14, opEntryPoint = 15, opExecutionMode = 16, opTypeInt = 21,
                   opTypeFloat = 22, opTypeVector = 23, opTypeImage = 25, opTypeSampler = 26, opTypeArray = 28,
                   opTypeStruct = 30, opTypePointer = 32, opConstant = 43, opFunction = 54, opFunctionParameter = 55,
                   opFunctionEnd = 56, opDecorate = 71;

using Words = std::vector<uint32_t>;

[[noreturn]] void spirvIsDamaged()
{
    refuse({}, "its SPIR-V is damaged or cut short.");
}

std::string textAt(const Words& words, size_t start)
{
    const std::string_view bytes(reinterpret_cast<const char*>(&words.at(start)), 4 * (words.size() - start));
    return std::string(bytes.substr(0, bytes.find('\0')));
}

/// Reads the declarations, which all come before they are used. Integers have no sign there; they are taken as signed.
class SpirvReader {
public:
    Binary read(std::span<const uint32_t> words)
    {
        uint32_t last = 0;
        while (!words.empty()) {
            const uint32_t length = words[0] >> 16;
            if (length == 0 || length > words.size())
                spirvIsDamaged();
            last = words[0] & 0xFFFF;
            take(last, {words.begin() + 1, words.begin() + length});
            words = words.subspan(length);
        }
        if (last != opFunctionEnd || !m_entryPoints.empty())
            spirvIsDamaged();
        if (m_binary.addressBits == 0)
            refuse({}, "it is SPIR-V for a shader, and not for OpenCL.");
        return std::move(m_binary);
    }

private:
    void take(uint32_t op, const Words& words)
    {
        constexpr uint32_t localSize = 17, cPacked = 10, parameterAttribute = 38, noWrite = 6;
        if (op == opName) {
            m_names[words.at(0)] = textAt(words, 1);
        } else if (op == opMemoryModel) {
            m_binary.addressBits = words.at(0) <= 2 ? 32 * static_cast<int>(words[0]) : 0;
        } else if (op == opEntryPoint) {
            m_entryPoints[words.at(1)] = {textAt(words, 2), {}, {}, 0};
        } else if (op == opExecutionMode && words.at(1) == localSize) {
            m_entryPoints.at(words[0]).requiredGroup = {words.at(2), words.at(3), words.at(4)};
        } else if (op == opDecorate &&
                   (words.at(1) == cPacked || (words[1] == parameterAttribute && words.at(2) == noWrite))) {
            (words[1] == cPacked ? m_packed : m_readOnly).insert(words[0]);
        } else if (op == opConstant) {
            m_constants[words.at(1)] = words.at(2);
        } else if (op == opFunction) {
            auto entry = m_entryPoints.extract(words.at(1));
            m_kernel = entry ? &m_binary.kernels.emplace_back(std::move(entry.mapped())) : nullptr;
        } else if (op == opFunctionParameter && m_kernel) {
            addParameter(words.at(0), words.at(1));
        } else if (op >= opTypeInt && op <= opTypePointer) {
            m_types[words.at(0)] = op == opTypeImage || op == opTypeSampler || op == opTypePointer
                                       ? handleOf(op, words)
                                       : Parameter{.type = valueOf(op, words)};
        }
    }

    void addParameter(uint32_t type, uint32_t id)
    {
        Parameter& parameter = m_kernel->parameters.emplace_back(m_types[type]);
        parameter.name = m_names[id].empty() ? fmt::format("arg{}", m_kernel->parameters.size() - 1) : m_names[id];
        if (parameter.spelling.empty())
            parameter.spelling = parameter.type.name;
        if (m_readOnly.contains(id) || parameter.space == AddressSpace::Constant)
            parameter.access = Access::Read;
    }

    /// A pointer within a struct has no size here, which makes the struct Opaque.
    Type memberOf(uint32_t id) { return m_types[id].kind == Parameter::Kind::Value ? m_types[id].type : Type{}; }

    Type valueOf(uint32_t op, const Words& words)
    {
        if (op == opTypeInt || op == opTypeFloat)
            return scalarType(scalarWith(words.at(1), op == opTypeFloat, op == opTypeInt).value_or(Scalar::Char));
        if (op == opTypeVector && words.at(2) >= 2 && words[2] <= 16)
            return vectorType(memberOf(words[1]).scalar, words[2]);
        if (op == opTypeArray && memberOf(words.at(1)).size <= limits::elementBytes)
            return arrayType(memberOf(words[1]), m_constants[words.at(2)]);
        std::vector<Type> members;
        for (size_t i = 1; op == opTypeStruct && i < words.size(); ++i)
            members.push_back(memberOf(words[i]));
        return members.empty()
                   ? Type{}
                   : withFieldsOf(m_names[words[0]], structOf(std::move(members), m_packed.contains(words[0])));
    }

    Parameter handleOf(uint32_t op, const Words& words)
    {
        constexpr uint32_t uniformConstant = 0, workgroup = 4, function = 7, bufferDimension = 5;
        if (op == opTypeSampler)
            return parameterSpelled("", "sampler_t");
        if (op == opTypeImage) {
            const std::string shape = words.at(2) == bufferDimension
                                          ? "1d_buffer"
                                          : fmt::format("{}d{}", words[2] + 1, words.at(4) != 0 ? "_array" : "");
            Parameter image = parameterSpelled("", fmt::format("image{}_t", shape));
            image.space = AddressSpace::Global;
            image.access = static_cast<Access>(std::min(words.at(8), 2U) + 1);
            return image;
        }
        const Type pointee = memberOf(words.at(2));
        // A struct by value is passed as a pointer to the function's own memory.
        if (words[1] == function)
            return {.type = pointee};
        Parameter pointer = parameterSpelled("", (pointee.name.empty() ? "void" : pointee.name) + "*");
        pointer.type = pointee;
        pointer.space = words[1] == workgroup ? AddressSpace::Local : AddressSpace::Global;
        if (words[1] == uniformConstant)
            pointer.space = AddressSpace::Constant;
        return pointer;
    }

    Binary m_binary{{Code::Form::Spirv}};
    Kernel* m_kernel = nullptr;
    std::map<uint32_t, Kernel> m_entryPoints;
    std::map<uint32_t, std::string> m_names;
    std::map<uint32_t, uint32_t> m_constants;
    std::map<uint32_t, Parameter> m_types;
    std::set<uint32_t> m_packed;
    std::set<uint32_t> m_readOnly;
};

} // namespace

Binary readSpirv(const std::string& bytes)
{
    constexpr size_t headerWords = 5;
    if (bytes.size() % 4 != 0 || bytes.size() <= 4 * headerWords)
        spirvIsDamaged();
    Words words(bytes.size() / 4);
    std::memcpy(words.data(), bytes.data(), bytes.size());
    try {
        return SpirvReader().read(std::span(words).subspan(headerWords));
    } catch (const std::out_of_range&) {
        spirvIsDamaged();
    }
}

} // namespace kernlathe

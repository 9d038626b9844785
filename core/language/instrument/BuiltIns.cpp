#include "core/base/Text.h"
#include "core/language/instrument/Guards.h"

#include <regex>

namespace kernlathe {

namespace {

class BuiltInCall {
public:
    BuiltInCall(FunctionEdits& edits, Origins& origins, const clang::CallExpr& call)
        : m_edits(edits), m_origins(origins), m_call(call), m_name(builtInCalledBy(&call))
    {
    }

    void instrument()
    {
        static const std::regex vectorAccess("v(load|store)(a?)(_half)?([0-9]*)(_rt.)?");
        static const std::set<std::string_view> writeResult{"fract", "frexp", "lgamma_r", "modf", "remquo", "sincos"};
        static const std::set<std::string_view> harmless{"printf",   "prefetch",   "wait_group_events", "to_global",
                                                         "to_local", "to_private", "get_fence"};
        const auto takesMemory = [](const clang::Expr* argument) {
            return argument->getType()->isPointerType() || argument->getType()->isImageType() ||
                   argument->getType()->isPipeType();
        };
        if (m_name.empty() || harmless.contains(m_name) || m_name.starts_with("get_image_") ||
            llvm::none_of(m_call.arguments(), takesMemory))
            return;
        if (!m_edits.canEdit(m_call) ||
            !llvm::all_of(m_call.arguments(), [&](const clang::Expr* each) { return m_edits.canEdit(*each); }))
            return;
        bool isDone = true;
        if (std::smatch parts; std::regex_match(m_name, parts, vectorAccess))
            guardVector(parts[1] == "load", parts[2] == "a", parts[4] == "" ? 1 : std::stoul(parts[4]));
        else if (m_name.starts_with("atomic_") || m_name.starts_with("atom_") || writeResult.contains(m_name))
            isDone = guardEachPointer();
        else if (m_name == "async_work_group_copy" || m_name == "async_work_group_strided_copy")
            isDone = guardCopy();
        else
            isDone = (m_name.starts_with("read_image") || m_name.starts_with("write_image")) && guardImage();
        if (!isDone)
            m_edits.addGap(m_call.getBeginLoc(), fmt::format("the accesses of '{}' are not instrumented", m_name));
    }

private:
    const clang::Expr& argument(unsigned index) const { return *m_call.getArg(index); }

    GuardedAccess accessThrough(const clang::Expr& pointer, Access access)
    {
        // A pointer to void takes its type from the function's parameter.
        clang::QualType pointee = writtenTypeOf(pointer, m_edits.context)->getPointeeType();
        if (pointee.isNull() || pointee->isVoidType())
            pointee = pointer.getType()->getPointeeType();
        return {.pointee = pointee,
                .access = access,
                .bounds = m_origins.of(pointer),
                .location = m_call.getBeginLoc(),
                .order = m_edits.orderAfter(m_call)};
    }

    /// The offset and the pointer become one comma expression, so that both are known to the guard.
    void guardVector(bool isLoad, bool isAligned, uint64_t lanes)
    {
        const unsigned last = m_call.getNumArgs() - 1;
        GuardedAccess access = accessThrough(argument(last), isLoad ? Access::Read : Access::Write);
        const uint64_t stride = isAligned && lanes == 3 ? 4 : lanes;
        Type type = m_edits.all.program.types.at(m_edits.typeIndexOf(access.pointee));
        const uint64_t each = type.size;
        if (lanes > 1)
            type = vectorType(type.scalar, lanes);
        type.size = lanes * each;
        access.type = m_edits.all.program.types.size();
        m_edits.all.program.types.push_back(std::move(type));
        access.count = stride;
        access.size = std::to_string(lanes * each);
        access.alignment = std::to_string(isAligned ? stride * each : each);
        const Guard guard = guardFor(m_edits, access);
        if (!guard.stored.empty())
            m_edits.addAfter(m_call, guard.stored);
        const std::string offset = m_edits.temporary("size_t");
        m_edits.wrap(argument(last - 1), fmt::format("(size_t)0, ({} = (", offset), ")");
        m_edits.wrap(argument(last), guard.open + "(", fmt::format(") + {} * {}{})", offset, stride, guard.close));
    }

    bool guardEachPointer()
    {
        const auto has = [&](std::string_view word) { return m_name.find(word) != npos; };
        const bool onlyWrites = !m_name.starts_with("atom") || has("store") || has("init") || has("clear");
        const Access use = onlyWrites ? Access::Write : has("load") ? Access::Read : Access::ReadWrite;
        for (const clang::Expr* pointer : m_call.arguments()) {
            if (!pointer->getType()->isPointerType())
                continue;
            GuardedAccess access = accessThrough(*pointer, use);
            if (m_name.starts_with("atom") && use == Access::ReadWrite)
                access.role = Site::Role::Atomic;
            if (m_edits.spell(access.pointee).empty())
                return false;
            const Guard guard = guardFor(m_edits, access);
            if (!guard.stored.empty())
                m_edits.addAfter(m_call, guard.stored);
            m_edits.wrap(*pointer, guard.open, guard.close);
        }
        return true;
    }

    /// Makes the call's arguments a comma expression, at whose end the function can be called with what they gave.
    bool dropCallee()
    {
        const clang::SourceRange callee = m_call.getCallee()->getSourceRange();
        if (!m_edits.all.tokens.canReplace(callee))
            return false;
        m_edits.all.tokens.replace(callee, "");
        return true;
    }

    /// The whole group must make the call, so an invalid one copies no elements instead.
    bool guardCopy()
    {
        if (!dropCallee())
            return false;
        const bool isStrided = m_call.getNumArgs() == 5;
        const std::string count = m_edits.temporary("size_t");
        const std::string stride = isStrided ? m_edits.temporary("size_t") : "1";
        std::vector<std::string> pointers;
        std::vector<std::string> tests;
        for (const unsigned index : {0U, 1U}) {
            GuardedAccess access = accessThrough(argument(index), index == 0 ? Access::Write : Access::Read);
            const std::string space = spaceNameOf(access.pointee);
            access.flags = space == "local" ? " | KLI_BLOCK | KLI_COPY" : " | KLI_BLOCK";
            access.role = space == "local" ? Site::Role::Copy : Site::Role::Plain;
            access.size = fmt::format("kli_span({}, {}) * sizeof({})", count, space == "local" ? "1" : stride,
                                      m_edits.spell(access.pointee));
            const Guard guard = guardFor(m_edits, access);
            m_edits.wrap(argument(index), fmt::format("{} = (__{} void*)(", guard.pointer, space), ")");
            pointers.push_back(
                fmt::format("({}){}", m_edits.spell(m_edits.context.getPointerType(access.pointee)), guard.pointer));
            tests.push_back(fmt::format("({} == {})", guard.test, guard.pointer));
        }
        m_edits.wrap(argument(2), count + " = (", ")");
        if (isStrided)
            m_edits.wrap(argument(3), stride + " = (", ")");
        m_edits.wrap(argument(m_call.getNumArgs() - 1),
                     fmt::format("{0}({1}, {2} != 0 && {3} ? {2} : 0, {4}", m_name, joined(pointers), count,
                                 joined(tests, " & "), isStrided ? stride + ", " : ""),
                     ")");
        return true;
    }

    /// The call of kli_pixel for the coordinates in `held`.
    std::string pixelTest(const clang::Expr& coordinates, const std::string& held, size_t site, bool isRead)
    {
        const std::string kind = argument(0).getType().getCanonicalType().getAsString();
        const int layer = kind.find("1d_array") != npos ? 1 : kind.find("2d_array") != npos ? 2 : 3;
        const auto* vector = coordinates.getType()->getAs<clang::VectorType>();
        const bool isReal = coordinates.getType()->hasFloatingRepresentation();
        const std::string image = m_origins.of(argument(0));
        const std::string sampler = argument(1).getType()->isSamplerT() ? m_origins.of(argument(1)) : "(ulong2)0";
        const char* rest = !vector ? ", 0, 0, 0" : vector->getNumElements() == 2 ? ", 0, 0" : ".s012, 0";
        std::string at = fmt::format("({}4)({}{})", isReal ? "float" : "int", held, rest);
        if (isReal)
            at = fmt::format("kli_nearest({}, {}, {}, {})", at, image, sampler, layer);
        return fmt::format("kli_pixel(KLI_CONTEXT, {}, {}, {}, {}, {}, {})", site, isRead ? 1 : 2, at, image, sampler,
                           layer);
    }

    bool guardImage()
    {
        const bool isRead = m_name.starts_with("read");
        const unsigned index = argument(1).getType()->isSamplerT() ? 2 : 1;
        const clang::ValueDecl* image = namedBy(&argument(0));
        // Further arguments choose a level of detail or a sample.
        if (!image || m_call.getNumArgs() != index + (isRead ? 1 : 2))
            return false;
        if (!isRead && (!m_edits.all.tokens.canReplace(argument(0).getSourceRange()) || !dropCallee()))
            return false;
        const clang::Expr& coordinates = argument(index);
        const clang::QualType pixel = (isRead ? m_call.getType() : argument(2).getType()).getCanonicalType();
        const std::string coordinateType = m_edits.spell(coordinates.getType().getCanonicalType());
        const std::string at = m_edits.temporary(coordinateType);
        const std::string value = m_edits.temporary(m_edits.spell(pixel));
        const size_t site = m_edits.addSite({.kind = Site::Kind::Pixel,
                                             .type = m_edits.typeIndexOf(pixel),
                                             .access = isRead ? Access::Read : Access::Write,
                                             .space = AddressSpace::Global,
                                             .order = m_edits.orderAfter(m_call)},
                                            m_call.getBeginLoc());
        const std::string test = pixelTest(coordinates, at, site, isRead);
        std::string stored = "(void)0";
        if (m_edits.traces())
            stored = fmt::format("KLI_STORED(kli_copy_private, {0}, ({1} = {2}, &{1}), sizeof {1})", site,
                                 m_edits.temporary(m_edits.spell(pixel)), value);
        if (isRead) {
            // The first pixel is read in place of an invalid one, and dropped.
            const std::string isValid = m_edits.temporary("bool");
            m_edits.wrap(m_call, fmt::format("({} = ", value),
                         fmt::format(", {}, {} ? {} : ({})0)", stored, isValid, value, m_edits.spell(pixel)));
            m_edits.wrap(coordinates, fmt::format("({} = (", at),
                         fmt::format("), ({} = {}) ? {} : ({})0)", isValid, test, at, coordinateType));
            return true;
        }
        m_edits.all.tokens.replace(argument(0).getSourceRange(), "(void)0");
        m_edits.wrap(coordinates, at + " = (", ")");
        m_edits.wrap(argument(2), value + " = (",
                     fmt::format("), {} ? ({}({}, {}, {}), {}) : (void)0", test, m_name, image->getNameAsString(), at,
                                 value, stored));
        return true;
    }

    FunctionEdits& m_edits;
    Origins& m_origins;
    const clang::CallExpr& m_call;
    std::string m_name;
};

} // namespace

void guardBuiltIn(FunctionEdits& edits, Origins& origins, const clang::CallExpr& call)
{
    BuiltInCall(edits, origins, call).instrument();
}

} // namespace kernlathe

#include "core/tasks/check/SimulatedCode.h"

#include "core/base/Text.h"
#include "core/model/BuildOptions.h"
#include "core/model/Programs.h"
#include "core/tasks/check/SimulatorLog.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

namespace kernlathe {
namespace {

constexpr const char* newerBuiltIns =
#include "newer.cl.inc"
    ;

/// Oclgrind cannot run generic pointers, which 2.0 has in most built-ins. In 3.0 they can be left out.
constexpr const char* newerOptions =
    "-cl-std=CL3.0 -cl-ext=+__opencl_c_fp64,+__opencl_c_int64,+__opencl_c_images,+__opencl_c_3d_image_writes,"
    "+__opencl_c_read_write_images,+__opencl_c_program_scope_global_variables,+__opencl_c_atomic_order_acq_rel,"
    "+__opencl_c_atomic_order_seq_cst,+__opencl_c_atomic_scope_device,+__opencl_c_atomic_scope_all_devices";

/// Calls `visit` with each word outside comments, and the last character before it that is no space.
void forEachWord(std::string_view text, const std::function<void(std::string_view, char)>& visit)
{
    char before = ';';
    while (!text.empty()) {
        auto length = static_cast<size_t>(std::ranges::find_if_not(text, isWordCharacter) - text.begin());
        if (text.starts_with("//")) {
            length = text.find('\n');
        } else if (text.starts_with("/*")) {
            length = std::min(text.find("*/", 2), text.size()) + 2;
        } else {
            if (length > 0)
                visit(text.substr(0, length), before);
            before = whitespace.find(text[0]) == npos ? text[0] : before;
        }
        text.remove_prefix(std::clamp<size_t>(length, 1, text.size()));
    }
}

bool isWideVector(std::string_view word)
{
    const std::optional<Type> type = builtInType(word.substr(word.rfind('_') + 1));
    return type ? type->count >= 8 : word == "vload8" || word == "vload16";
}

bool canAcquire(std::string_view word, char before)
{
    if (word == "memory_order_acquire" || word == "memory_order_acq_rel" || word == "memory_order_seq_cst")
        return true;
    // A call without an explicit order is sequentially consistent. If its result is unused, nothing can depend on it.
    const bool isDropped = std::string_view(";{})").find(before) != npos;
    return !word.ends_with("_explicit") &&
           (word == "atomic_load" || word == "atomic_flag_test_and_set" ||
            word.starts_with("atomic_compare_exchange") ||
            (!isDropped && (word == "atomic_exchange" || word.starts_with("atomic_fetch_"))));
}

} // namespace

Code forSimulator(Code code)
{
    if (code.form != Code::Form::Source)
        return code;
    std::string standard;
    std::string kept = " -w";
    for (const std::string& option : optionWords(code.options)) {
        if (option.starts_with("-cl-std="))
            standard = option;
        else if (option == "-cl-uniform-work-group-size")
            kept += " " + option;
    }
    const bool isNewer = standard.starts_with("-cl-std=CL2.") || standard.starts_with("-cl-std=CL3.");
    code.options = (isNewer ? newerOptions : standard) + kept;
    prepend(code, code.clangPrelude + "#define __builtin_assume(condition) ((void)0)\n");
    if (isNewer)
        prepend(code, fmt::format("{}#undef __OPENCL_C_VERSION__\n#define __OPENCL_C_VERSION__ {}{}0\n", newerBuiltIns,
                                  standard.at(standard.find('.') - 1), standard.back()));
    return code;
}

void dropUnlaunchedKernels(Code& code, const Plan& plan, const std::vector<Kernel>& kernels)
{
    // For each kernel, the offsets where its name follows `void`. A kernel whose name also appears elsewhere may be
    // called by another, and is kept.
    std::map<std::string, std::vector<size_t>, std::less<>> unlaunched;
    for (const Kernel& kernel : kernels)
        unlaunched[kernel.name];
    forEachLaunch(plan.steps, [&](const Launch& launch) {
        if (programNameIn(launch.kernel) == code.name)
            unlaunched.erase(std::string(kernelNameIn(launch.kernel)));
    });
    std::string_view previous;
    forEachWord(code.text, [&](std::string_view word, char /*before*/) {
        const auto found = unlaunched.find(word);
        if (found != unlaunched.end() && previous == "void")
            found->second.push_back(static_cast<size_t>(word.data() - code.text.data()));
        else if (found != unlaunched.end())
            unlaunched.erase(found);
        previous = word;
    });
    // Oclgrind compiles with GNU's rules for inline, under which no code is generated for `extern inline`.
    std::vector<TextEdit> edits;
    for (const auto& [name, offsets] : unlaunched) {
        for (const size_t offset : offsets)
            edits.push_back({offset, 0, "extern inline "});
    }
    std::ranges::sort(edits, {}, &TextEdit::offset);
    code.lines.edit(code.text, edits);
}

void shiftIds(Plan& plan)
{
    changeLaunches(plan.steps, [](Launch& launch) {
        if (launch.global.size() == 1 && launch.offset.empty())
            return;
        launch.global.resize(3, Formula::ofSize(1));
        launch.local.resize(launch.local.empty() ? 0 : 3, Formula::ofSize(1));
        launch.tunedLocal.resize(launch.tunedLocal.empty() ? 0 : 3, 1);
        launch.offset.resize(3, Formula::ofSize(0));
        launch.offset[2] = Formula::apply(Formula::Op::Add, {launch.offset[2], Formula::ofSize(idShift)});
    });
    for (const char* function : {"get_global_id", "get_global_offset"})
        prepend(plan.code, fmt::format("#define {0}(d) ((d) == 2 ? {0}(2) % {1} : {0}(d))\n", function, idShift));
}

void prepend(Code& code, const std::string& lines)
{
    for (Code* part : partsOf(code)) {
        if (part->form == Code::Form::Source)
            part->lines.edit(part->text, std::array{TextEdit{0, 0, lines}});
    }
}

void fenceAllBarriers(Code& code)
{
    prepend(code, "#define barrier(flags) barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)\n"
                  "#define work_group_barrier(...) barrier(0)\n");
}

void makeExchangesPlain(Code& code)
{
    prepend(code, "#define KERNLATHE_PLAIN_EXCHANGES\n"
                  "#define atomic_xchg(p, v) ({ __typeof__(&*(p)) kernlathe_to = (p); "
                  "__typeof__(*kernlathe_to + 0) kernlathe_new = (v), kernlathe_old = *kernlathe_to; "
                  "*kernlathe_to = kernlathe_new; kernlathe_old; })\n"
                  "#define atom_xchg(p, v) atomic_xchg(p, v)\n");
}

bool isAllSource(const Code& code)
{
    return std::ranges::all_of(partsOf(code), [](const Code* part) { return part->form == Code::Form::Source; });
}

SourceFeatures featuresOf(const Code& code)
{
    SourceFeatures found;
    if (code.form != Code::Form::Source)
        return found;
    forEachWord(textOfAll(code), [&](std::string_view word, char before) {
        found.hasAssembly |= word == "asm" || word == "__asm" || word == "__asm__";
        found.hasBarriers |= word == "barrier" || word == "work_group_barrier";
        found.hasMemoryFences |= word.ends_with("mem_fence");
        found.hasExchanges |= word.ends_with("_xchg") || word.starts_with("atomic_store") ||
                              word.starts_with("atomic_exchange") || word.starts_with("atomic_flag_");
        found.hasGroupFunctions |= word.starts_with("work_group_") && word != "work_group_barrier";
        found.hasWideVectors |= (word.ends_with('8') || word.ends_with("16")) && isWideVector(word);
        found.hasStridedCopies |= word == "async_work_group_strided_copy";
        found.readsWorkDimensions |= word == "get_work_dim";
        found.acquires |= canAcquire(word, before);
    });
    return found;
}

} // namespace kernlathe

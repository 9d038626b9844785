#include "core/language/parse/Requirements.h"

#include "core/base/Text.h"
#include "core/model/BuildOptions.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace kernlathe {
namespace {

/// A part of the language that OpenCL C 1.2 lacks, or that a device may.
struct Requirement {
    std::string_view title;
    std::string_view names;   ///< That Clang finds undeclared. A * ends one that is only a start.
    std::string_view phrases; ///< Of Clang's other errors, between bars.
    bool needsNewer = false;  ///< OpenCL C 2.0 or 3.0.
    std::string_view support; ///< Extensions, or features of OpenCL C 3.0, of which a device must have one.
};

constexpr std::array<Requirement, 20> requirements{{
    {"sub-group shuffles", "sub_group_shuffle sub_group_shuffle_xor", "", true, "cl_khr_subgroup_shuffle"},
    {"relative sub-group shuffles", "sub_group_shuffle_*", "", true, "cl_khr_subgroup_shuffle_relative"},
    {"sub-group ballots", "sub_group_ballot* sub_group_inverse_ballot sub_group_broadcast_first", "", true,
     "cl_khr_subgroup_ballot"},
    {"Intel's sub-group functions", "intel_sub_group_*", "", false, "cl_intel_subgroups"},
    {"sub-group functions", "sub_group_* get_sub_group_* get_max_sub_group_size get_num_sub_groups", "", true,
     "cl_khr_subgroups __opencl_c_subgroups"},
    {"AMD's media functions", "amd_*", "", false, "cl_amd_media_ops"},
    {"the built-ins that came with 2.0",
     "work_group_barrier get_global_linear_id get_local_linear_id get_enqueued_local_size ctz", "", true, ""},
    {"work-group functions", "work_group_all work_group_any work_group_broadcast work_group_reduce_* work_group_scan_*",
     "", true, "__opencl_c_work_group_collective_functions"},
    {"atomics that have the default order",
     "atomic_load atomic_store atomic_exchange atomic_fetch_add atomic_fetch_sub "
     "atomic_fetch_and atomic_fetch_or atomic_fetch_xor atomic_fetch_min atomic_fetch_max "
     "atomic_compare_exchange_strong atomic_compare_exchange_weak memory_order_seq_cst",
     "", true, "__opencl_c_atomic_order_seq_cst"},
    {"atomics across a device", "memory_scope_device", "", true, "__opencl_c_atomic_scope_device"},
    {"C11 atomics",
     "atomic_int atomic_uint atomic_long atomic_ulong atomic_float atomic_double atomic_flag* atomic_init "
     "atomic_load_* "
     "atomic_store_* atomic_exchange_* atomic_fetch_* atomic_compare_* atomic_work_item_fence memory_order* "
     "memory_scope* ATOMIC_VAR_INIT",
     "", true, ""},
    {"64-bit atomics", "", "call to 'atom_", false, "cl_khr_int64_base_atomics"},
    {"program-scope variables in global memory", "",
     "variable must reside in constant address space|function scope cannot be declared static", true,
     "__opencl_c_program_scope_global_variables"},
    {"generic pointers, which can point to any address space,", "to_global to_local to_private get_fence",
     "the 'generic' type qualifier|the '__generic' type qualifier|to parameter of type '__private", true,
     "__opencl_c_generic_address_space"},
    {"blocks and kernels that enqueue kernels", "enqueue_kernel get_default_queue queue_t ndrange_* clk_event_t",
     "blocks support disabled", true, "__opencl_c_device_enqueue"},
    {"pipes", "pipe read_pipe write_pipe reserve_id_t", "the 'pipe' type qualifier", true, "__opencl_c_pipes"},
    {"images that are read and written", "", "access qualifier 'read_write' can|access qualifier '__read_write' can",
     true, "__opencl_c_read_write_images"},
    {"writes to 3D images", "", "cl_khr_3d_image_writes", false, "cl_khr_3d_image_writes"},
    {"doubles", "double2 double3 double4 double8 double16 convert_double*", "cl_khr_fp64|__opencl_c_fp64", false,
     "cl_khr_fp64"},
    {"values of type half", "half2 half3 half4 half8 half16 convert_half* read_imageh write_imageh",
     "cl_khr_fp16|half' is not allowed|half[", false, "cl_khr_fp16"},
}};

/// The name that the error calls unknown; empty for other errors.
std::string_view unknownNameIn(std::string_view message)
{
    for (const std::string_view start : {"use of undeclared identifier '", "unknown type name '"}) {
        if (message.starts_with(start))
            return message.substr(start.size(), message.find('\'', start.size()) - start.size());
    }
    return "";
}

bool isAmong(std::string_view name, std::string_view names)
{
    return std::ranges::any_of(split(names), [&](std::string_view each) {
        return each.ends_with('*') ? name.starts_with(each.substr(0, each.size() - 1)) : name == each;
    });
}

const Requirement* requirementBehind(std::string_view message)
{
    const std::string_view name = unknownNameIn(message);
    const auto* found = std::ranges::find_if(requirements, [&](const Requirement& each) {
        return isAmong(name, each.names) || std::ranges::any_of(split(each.phrases, "|"), [&](std::string_view phrase) {
                   return message.find(phrase) != npos;
               });
    });
    const bool isOtherMismatch =
        message.find("to parameter of type") != npos && message.find("changes address space") == npos;
    return found == requirements.end() || isOtherMismatch ? nullptr : found;
}

/// Its message is empty if the requirement is met, and the error has another cause.
Diagnostic adviceOn(const Requirement& needed, const Place& place, int standard, const Device& device)
{
    const auto note = [&](const std::string& rest) {
        return Diagnostic{place, Severity::Note, fmt::format("{} need {}", needed.title, rest)};
    };
    const std::vector<std::string_view> support = split(needed.support);
    // What 3.0 makes optional, 2.0 always has.
    const bool isInTwo = device.languageVersion == 200 && needed.support.starts_with("__");
    const bool isSupported = support.empty() || isInTwo ||
                             std::ranges::any_of(support, [&](std::string_view each) { return device.has(each); });
    const bool isChosen = !device.name.empty();
    if (isChosen && needed.needsNewer && device.version < 300 && device.languageVersion < 200)
        return note(fmt::format("OpenCL C 2.0 or 3.0, which {} lacks. Choose another device.", device.name));
    if (isChosen && !isSupported)
        return note(fmt::format("{}, which {} lacks. Choose another device.", support[0], device.name));
    if (needed.needsNewer && standard < 200) {
        const std::string newer = isChosen && device.version < 300 ? "CL2.0" : "CL3.0";
        Diagnostic advice = note(fmt::format("OpenCL C 2.0 or 3.0. Set standard = \"{0}\" in [program], or give a bare "
                                             "file --standard {0}.",
                                             newer));
        advice.fixes.push_back({.title = "Compile as " + newer, .text = newer, .key = {"program", "standard"}});
        return advice;
    }
    if (!isSupported)
        return note(fmt::format("{}. Choose a device that has it.", support[0]));
    if (needed.support == "cl_khr_fp16")
        return note("the line '#pragma OPENCL EXTENSION cl_khr_fp16 : enable' before them.");
    return {};
}

} // namespace

void explainRequirements(Diagnostics& diagnostics, const Sources& sources, const Device& device)
{
    Diagnostics explained;
    std::set<std::string> said;
    bool followsOtherError = false;
    for (const Diagnostic& each : diagnostics) {
        explained.push_back(each);
        if (each.severity != Severity::Error)
            continue;
        // A syntax error can throw the parser out of a function, whose variables then seem to be at program scope.
        if (followsOtherError && each.message.starts_with("program scope variable"))
            continue;
        Diagnostic advice;
        const Requirement* needed = requirementBehind(each.message);
        followsOtherError = followsOtherError || !needed;
        if (needed)
            advice = adviceOn(*needed, each.place, standardFor(sources, device), device);
        else if (isAmong(unknownNameIn(each.message),
                         "template namespace class constexpr using nullptr static_cast reinterpret_cast decltype"))
            advice = {each.place, Severity::Note,
                      "this is C++ for OpenCL, not OpenCL C. Only some drivers compile it: set "
                      "options = \"-cl-std=CLC++\" in [program] for one that has cl_ext_cxx_for_opencl."};
        if (!advice.message.empty() && said.insert(advice.message).second)
            explained.push_back(std::move(advice));
    }
    diagnostics = std::move(explained);
}

} // namespace kernlathe

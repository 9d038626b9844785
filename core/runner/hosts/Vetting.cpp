#include "core/runner/hosts/Vetting.h"

#include "core/protocol/Members.h"

#include <algorithm>
#include <cmath>

namespace kernlathe {
namespace {

void require(bool holds, std::string_view what)
{
    if (!holds)
        throw Error(Status::Crashed, "a host sent " + std::string(what) + " that cannot be true.");
}

/// Reaches every text and every time in a message.
template <typename T>
void tame(T& value)
{
    if constexpr (std::same_as<T, std::string>) {
        value = printable(value);
    } else if constexpr (std::is_floating_point_v<T>) {
        value = std::isfinite(value) ? std::clamp<T>(value, 0, 1e30) : 0;
    } else if constexpr (requires { typename T::mapped_type; }) {
        T tamed;
        for (auto& [key, item] : value) {
            tame(item);
            tamed.emplace(printable(key), std::move(item));
        }
        value = std::move(tamed);
    } else if constexpr (requires { value.has_value(); }) {
        if (value)
            tame(*value);
    } else if constexpr (std::ranges::range<T>) {
        for (auto& item : value)
            tame(item);
    } else if constexpr (requires { message::members(value); }) {
        std::apply([](auto&... each) { (tame(each), ...); }, message::members(value));
    }
    // Only our own Clang offers to edit the user's files.
    if constexpr (std::same_as<T, Diagnostic>)
        value.fixes.clear();
}

void vetObserved(const Observed& observed, const Plan& plan)
{
    require(!observed.recorded || *observed.recorded < observed.forms.size(), "a recorded launch");
    require(observed.owners.size() == plan.data.size() &&
                std::ranges::all_of(observed.owners, [&](size_t owner) { return owner < plan.data.size(); }),
            "owners of data");
    for (const LaunchForm& form : observed.forms) {
        require(!form.global.empty() && form.global.size() <= 3 && std::ranges::count(form.global, 0) == 0 &&
                    form.offset.size() >= form.global.size() &&
                    (form.starts.empty() || form.starts.size() == plan.data.size()),
                "a launch");
    }
}

} // namespace

std::string printable(std::string_view text)
{
    std::string kept(text);
    std::erase_if(kept, [](unsigned char c) { return (c < ' ' && c != '\t' && c != '\n') || c == 0x7F; });
    return kept;
}

void vet(DeviceList& list)
{
    constexpr size_t mostDevices = 256;
    require(list.devices.size() <= mostDevices && list.failures.size() <= mostDevices, "a number of devices");
    tame(list);
    for (const Device& device : list.devices) {
        constexpr uint64_t most = uint64_t{1} << 32;
        const auto isCount = [](uint64_t count) { return count > 0 && count <= most; };
        require((device.addressBits == 32 || device.addressBits == 64) && isCount(device.computeUnits) &&
                    isCount(device.groupSize) && std::ranges::all_of(device.groupSides, isCount) &&
                    device.globalBytes > 0 && device.allocationBytes > 0 && device.version >= 100 &&
                    device.version < 10'000,
                "limits of a device");
    }
}

void vet(Progress& progress)
{
    tame(progress);
}

void vet(message::Failure& failure)
{
    tame(failure);
    require(failure.status > Status::Mismatch, "a failure");
}

void vet(message::Outcome& outcome, const Plan& plan)
{
    Report& report = outcome.report;
    // Only the runner fills these.
    report.inputs = report.outputs = report.expected = {};
    report.tuned = {};
    tame(outcome);
    require(report.status != Status::Mismatch && (!report.loweredPinLimit || !report.overcome.empty()), "a report");
    if (report.finished() && plan.observation)
        vetObserved(report.observed, plan);
    else
        report.observed = {};
    // A driver only knows the names of types.
    for (Kernel& kernel : outcome.kernels) {
        require(kernel.requiredGroup.size() <= 3 && std::ranges::count(kernel.requiredGroup, 0) == 0, "a kernel");
        for (Parameter& parameter : kernel.parameters)
            parameter.type = parameterSpelled(parameter.name, parameter.spelling).type;
    }
}

} // namespace kernlathe

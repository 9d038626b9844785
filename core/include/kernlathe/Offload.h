#pragma once

#include <kernlathe/Offloader.h>

namespace kernlathe {

/// Link Kernlathe::offload for this class. The driver works in the calling process, so a kernel can crash or hang the
/// caller. The built-in workarounds for memory, launches and timing apply; those that rewrite the source do not.
class KERNLATHE_API Offload final : public Offloader {
public:
    /// The best first.
    static std::vector<Device> devices();

    /// `wanted` is an index into devices(), or part of a device's or a platform's name. Empty is the best device.
    explicit Offload(std::string_view wanted = {});
    ~Offload() override;

    const Device& device() const override;
    Completed runWith(const Source& source, std::string_view kernel, const Grid& grid,
                      const std::vector<Operand>& arguments) override;

private:
    struct State;

    std::shared_ptr<std::byte> allocateElements(size_t count, size_t size) override;

    std::unique_ptr<State> m_state;
};

} // namespace kernlathe

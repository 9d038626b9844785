#pragma once

#include <kernlathe/Offloader.h>

#include <map>
#include <stop_token>

namespace kernlathe {

/// An array of the caller's that replaces the data of that name in a project.
struct NamedArray {
    std::string name;
    Operand array;
    std::vector<uint64_t> size = {}; ///< Width, height and depth. Empty keeps the project's.
};

/// A project, with what replaces its data and parameters. See IsolatedOffload::runProject.
struct ProjectCall {
    std::string path;
    std::vector<NamedArray> arrays = {};
    std::map<std::string, std::string> parameters = {};
};

/// What a task has found.
struct TaskResult {
    Status status = Status::Ok; ///< Mismatch if it has found a fault or a difference. Other failures are thrown.
    std::string json;           ///< What kernlathe-cli prints for that command with --json.
};

/// Link Kernlathe::core for this class. The driver and Clang work in helper processes, so a crash or a hang ends in an
/// Error, and the next run works. Every workaround applies, and so do the user's rules. A run that fails changes no
/// array, except a PinnedArray.
class KERNLATHE_API IsolatedOffload final : public Offloader {
public:
    /// The best first.
    static std::vector<Device> devices();

    /// `wanted` is an index into devices(), or part of a device's or a platform's name. Empty is the best device.
    explicit IsolatedOffload(std::string_view wanted = {});
    /// The same among the devices of those hosts, which are named as after --host.
    IsolatedOffload(std::string_view wanted, const std::vector<std::string>& hosts);
    ~IsolatedOffload() override;

    /// The time limit for each build and each launch. The default is 60.
    void setTimeoutSeconds(double seconds);
    /// Once it is stopped, from any thread, runs end with Status::Cancelled.
    void setStopToken(std::stop_token stop);

    const Device& device() const override;
    Completed runWith(const Source& source, std::string_view kernel, const Grid& grid,
                      const std::vector<Operand>& arguments) override;

    /// Runs a .klathe file with what the tuner has found for it, and without its expectations. `parameters` are as
    /// after --set on the command line. An array's rows may be packed, or padded as the project's are.
    Completed runProject(const std::string& path, const std::vector<NamedArray>& arrays,
                         const std::map<std::string, std::string>& parameters = {});

    // These do what the commands of their names do. They change no array. The project's expectations count only if the
    // call replaces nothing.
    TaskResult check(const ProjectCall& call);
    TaskResult trace(const ProjectCall& call, const std::vector<uint64_t>& item, uint64_t launch = 0);
    TaskResult bench(const ProjectCall& call);
    TaskResult profile(const ProjectCall& call);
    TaskResult tune(const ProjectCall& call, double seconds = 30);
    /// Each of `wanted` chooses a device as in the constructor. Without any, all devices are compared.
    TaskResult compare(const ProjectCall& call, const std::vector<std::string>& wanted = {});

private:
    struct State;

    std::shared_ptr<std::byte> allocateElements(size_t count, size_t size) override;

    std::unique_ptr<State> m_state;
};

} // namespace kernlathe

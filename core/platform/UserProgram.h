#pragma once

#include "core/platform/Descriptor.h"

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace kernlathe {

/// A program of the user's, started as a shell would start it. It is killed when this object goes.
class UserProgram {
public:
    struct Start {
        std::vector<std::string> command;
        std::string folder;                   ///< Empty for the current one.
        std::vector<std::string> environment; ///< As ChildProcess takes it.
        bool printsToErrors = false;          ///< Its standard output goes to our standard error.
        /// If set, it gets all that the program prints, and the program has no input.
        std::function<void(std::string_view)> onOutput;
    };

    struct End {
        int code = 0;       ///< As a shell has it: 128 more than the signal's number, if one ended it.
        std::string signal; ///< "segmentation fault"; empty if it exited.
    };

    /// Throws an Error if the program cannot be started.
    explicit UserProgram(Start start);
    ~UserProgram();
    UserProgram(const UserProgram&) = delete;
    UserProgram& operator=(const UserProgram&) = delete;

    /// Waits at most that long for its end.
    std::optional<End> wait(int ms);
    End kill();

private:
    void readOutput();

    int m_id = 0;
    std::optional<End> m_end;
    Descriptor m_output;
    std::function<void(std::string_view)> m_onOutput;
};

/// The processes that were started with that NAME=VALUE entry in their environment, which children inherit.
std::vector<int> processesWith(const std::string& entry);
void killProcess(int id);

} // namespace kernlathe

#pragma once

#include "core/model/Preflight.h"
#include "core/model/Report.h"
#include "core/offload/OpenCl.h"

#include <list>
#include <set>

namespace kernlathe {

/// The driver's answer to some Code, whether or not it took it. It has the kernels of all programs.
struct BuiltProgram {
    Code code;
    bool succeeded = false;
    std::string log;
    cl::Program program;
    std::map<std::string, cl::Kernel> kernels;
    KernelLimitsByName limits;
    std::set<std::string> launched;
    bool hasVariables = false; ///< That outlive a launch.
    /// The log of each program that was built, and whether it succeeded. `log` and `program` are the first one's.
    std::vector<std::pair<std::string, bool>> logs;
};

BuiltProgram buildProgram(const Session& session, const Code& code);

/// Adds the logs, and their diagnostics at the places that `code` gives.
void reportBuild(const BuiltProgram& built, const Code& code, Report& report);

/// Signatures from the driver's own argument information. It names types, but knows no struct's layout.
std::vector<Kernel> describeKernels(const Session& session, const BuiltProgram& built);

/// Empty where the driver has none to give.
std::string assemblyOf(const Session& session, const BuiltProgram& built);

/// Keeps the programs that were used last, so that going back to one costs no build.
class ProgramCache {
public:
    /// A program whose variables a launch may have changed is dropped, since every run starts afresh.
    BuiltProgram* find(const Code& code);
    BuiltProgram& add(BuiltProgram built);

    /// Drops all but the one used last.
    void keepLatest() { m_programs.resize(1); }

private:
    std::list<BuiltProgram> m_programs;
};

} // namespace kernlathe

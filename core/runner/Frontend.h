#pragma once

#include "core/model/RunOptions.h"
#include "core/supervision/Helper.h"

#include <list>

namespace kernlathe {

/// Supervises kernlathe-frontend, and remembers its last answers for as long as their files stay unchanged.
class Frontend {
public:
    /// Starts the helper, unless it is running, and does not wait for it.
    void start();

    /// Errors in the source, and a crash of Clang, are among the Program's diagnostics.
    std::shared_ptr<const Program> analyse(const Sources& sources, const std::optional<Device>& device,
                                           const RunOptions& runOptions);

    /// Replaces the remembered answer for those sources, once the driver has corrected it.
    void amend(const Sources& sources, const Device& device, std::shared_ptr<const Program> program);

    /// These throw an Error if Clang fails.
    std::shared_ptr<const Rewritten> rewrite(const message::Rewrite& request, const RunOptions& runOptions);
    std::shared_ptr<const Instrumented> instrument(const message::Instrument& request, const RunOptions& runOptions);
    std::shared_ptr<const Optimised> optimise(const message::Optimise& request, const RunOptions& runOptions);
    /// The last answer also serves a request that differs only in values which that answer does not depend on.
    std::shared_ptr<const Footprints> findFootprints(const message::FindFootprints& request,
                                                     const RunOptions& runOptions);
    Binary compile(const message::Compile& request, const RunOptions& runOptions);

private:
    struct Entry {
        Sources sources;
        std::optional<Device> device;
        std::shared_ptr<const Program> program;
    };

    template <typename Answer>
    Answer ask(const message::Any& request, const RunOptions& runOptions);

    template <typename Request, typename Answer>
    std::shared_ptr<const Answer> askOnce(const Request& request,
                                          std::list<std::pair<Request, std::shared_ptr<const Answer>>>& answers,
                                          const RunOptions& runOptions);

    /// Relative paths mean other files once the program has changed its current folder.
    void followFolder();

    std::string m_folder;
    std::unique_ptr<Helper> m_helper;
    std::list<Entry> m_answers;
    std::list<std::pair<message::Rewrite, std::shared_ptr<const Rewritten>>> m_rewrites;
    std::list<std::pair<message::Instrument, std::shared_ptr<const Instrumented>>> m_instrumented;
    std::list<std::pair<message::Optimise, std::shared_ptr<const Optimised>>> m_optimised;
    std::pair<message::FindFootprints, std::shared_ptr<const Footprints>> m_footprints;
};

} // namespace kernlathe

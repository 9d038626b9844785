#include "core/runner/Frontend.h"

#include "core/base/Files.h"
#include "core/base/Log.h"
#include "core/platform/System.h"

#include <algorithm>
#include <filesystem>

namespace kernlathe {
namespace {

// Enough for the programs of a large project.
constexpr size_t keptAnswers = 32;
constexpr size_t keptRewrites = 32;

bool isCurrent(const Program& program)
{
    return std::ranges::all_of(program.stamps, [](const auto& file) { return fileStamp(file.first) == file.second; });
}

} // namespace

void Frontend::followFolder()
{
    std::error_code ignored;
    std::string folder = std::filesystem::current_path(ignored);
    if (folder == m_folder)
        return;
    m_folder = std::move(folder);
    m_helper.reset();
    m_answers.clear();
}

void Frontend::start()
{
    followFolder();
    if (!m_helper || !m_helper->isRunning())
        m_helper = std::make_unique<Helper>(std::vector{helperPath("kernlathe-frontend")}, "Clang");
}

template <typename Answer>
Answer Frontend::ask(const message::Any& request, const RunOptions& runOptions)
{
    start();
    // A limit that is meant for launches must leave a cold Clang time to load.
    const WaitLimits waitLimits{"reading the source", std::max(runOptions.timeoutSeconds, 20.0),
                                std::max(runOptions.buildMemory, Bytes{512 * limits::MiB}), runOptions.stop};
    m_helper->send(request, waitLimits);
    return expectAnswer<Answer>(m_helper->receive(waitLimits));
}

std::shared_ptr<const Program> Frontend::analyse(const Sources& sources, const std::optional<Device>& device,
                                                 const RunOptions& runOptions)
{
    followFolder();
    const auto known = std::ranges::find_if(
        m_answers, [&](const Entry& entry) { return entry.sources == sources && entry.device == device; });
    if (known != m_answers.end() && isCurrent(*known->program)) {
        m_answers.splice(m_answers.begin(), m_answers, known);
        return known->program;
    }
    if (known != m_answers.end())
        m_answers.erase(known);

    Program program;
    try {
        program = ask<Program>(message::Analyse{sources, device}, runOptions);
    } catch (const Error& error) {
        if (error.status() != Status::Crashed)
            throw;
        // The driver may still take the source.
        log().warn("{}", error.what());
        program = ask<Program>(message::Analyse{sources, device, true}, runOptions);
        program.diagnostics.push_back(error.diagnostic());
    }
    if (m_answers.size() >= keptAnswers)
        m_answers.pop_back();
    return m_answers.emplace_front(Entry{sources, device, std::make_shared<const Program>(std::move(program))}).program;
}

void Frontend::amend(const Sources& sources, const Device& device, std::shared_ptr<const Program> program)
{
    std::erase_if(m_answers, [&](const Entry& entry) { return entry.sources == sources && entry.device == device; });
    m_answers.push_front({sources, device, std::move(program)});
}

template <typename Request, typename Answer>
std::shared_ptr<const Answer> Frontend::askOnce(const Request& request,
                                                std::list<std::pair<Request, std::shared_ptr<const Answer>>>& answers,
                                                const RunOptions& runOptions)
{
    const auto known = std::ranges::find_if(answers, [&](const auto& entry) { return entry.first == request; });
    if (known != answers.end()) {
        answers.splice(answers.begin(), answers, known);
        return known->second;
    }
    auto answer = std::make_shared<const Answer>(ask<Answer>(request, runOptions));
    if (answers.size() >= keptRewrites)
        answers.pop_back();
    return answers.emplace_front(request, std::move(answer)).second;
}

std::shared_ptr<const Rewritten> Frontend::rewrite(const message::Rewrite& request, const RunOptions& runOptions)
{
    return askOnce(request, m_rewrites, runOptions);
}

std::shared_ptr<const Instrumented> Frontend::instrument(const message::Instrument& request,
                                                         const RunOptions& runOptions)
{
    return askOnce(request, m_instrumented, runOptions);
}

std::shared_ptr<const Optimised> Frontend::optimise(const message::Optimise& request, const RunOptions& runOptions)
{
    return askOnce(request, m_optimised, runOptions);
}

std::shared_ptr<const Footprints> Frontend::findFootprints(const message::FindFootprints& request,
                                                           const RunOptions& runOptions)
{
    auto& [last, answer] = m_footprints;
    for (size_t i = 0; answer && i < std::min(answer->arguments.size(), request.facts.arguments.size()); ++i) {
        if (!answer->arguments[i].isSize)
            last.facts.arguments.at(i).value = request.facts.arguments[i].value;
    }
    if (!answer || last != request)
        m_footprints = {request, std::make_shared<const Footprints>(ask<Footprints>(request, runOptions))};
    return answer;
}

Binary Frontend::compile(const message::Compile& request, const RunOptions& runOptions)
{
    return ask<Binary>(request, runOptions);
}

} // namespace kernlathe

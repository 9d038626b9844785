#include "app/cli/Console.h"

#include "core/base/Text.h"
#include "core/platform/System.h"

#include <cerrno>
#include <iostream>
#include <utility>

namespace kernlathe::cli {
namespace {

int exitCodeOf(Status status)
{
    switch (status) {
    case Status::Ok: return 0;
    case Status::Mismatch: return 1;
    case Status::BadInput: return 2;
    case Status::BuildFailed: return 3;
    case Status::Cancelled: return 130;
    default: return 4;
    }
}

} // namespace

Console::Console(bool wantsJson) : m_wantsJson(wantsJson) {}

void Console::say(std::string_view line)
{
    clearProgress();
    if (!m_wantsJson)
        print(line);
}

void Console::print(std::string_view line)
{
    if (!(std::cout << line << '\n' << std::flush) && m_printFailure == 0)
        m_printFailure = errno;
}

void Console::report(const Diagnostics& diagnostics)
{
    clearProgress();
    append(m_diagnostics, diagnostics);
    for (const Diagnostic& diagnostic : diagnostics) {
        if (!m_wantsJson)
            std::cerr << toString(diagnostic) << '\n';
    }
}

void Console::progress(std::string_view line)
{
    if (m_age.ms() < 300 || !errorsGoToTerminal())
        return;
    std::cerr << "\r\033[K" << line.substr(0, 78);
    m_showsProgress = true;
}

bool Console::confirm(std::string_view question)
{
    clearProgress();
    std::cerr << question << " [y/N] ";
    std::string answer;
    if (!std::getline(std::cin, answer))
        std::cerr << '\n';
    answer = lowered(trimmed(answer));
    return answer == "y" || answer == "yes";
}

void Console::clearProgress()
{
    if (std::exchange(m_showsProgress, false))
        std::cerr << "\r\033[K";
}

int Console::finish(Status status)
{
    clearProgress();
    if (m_wantsJson) {
        const Json outcome = taskJson({status, m_diagnostics}, Json::object());
        Json whole = outcome; // Its keys come first, and its values win.
        for (const auto& member : json.items())
            whole[member.key()] = std::move(member.value());
        whole.update(outcome);
        print(jsonText(whole, 2));
    }
    if (m_printFailure == 0)
        return exitCodeOf(status);
    std::cerr << "error: cannot write to standard output: " << std::generic_category().message(m_printFailure) << ".\n";
    return exitCodeOf(status == Status::Ok ? Status::BadInput : status);
}

} // namespace kernlathe::cli

#pragma once

#include "tests/support/Support.h"

#include <nlohmann/json.hpp>

namespace kernlathe::test {

/// kernlathe-cli on one runtime, with a folder and caches of its own. In a command, APP stands for
/// tests/programs/Application.cpp.
struct Capturing {
    struct Answer {
        Json json;
        std::string printed; ///< Its standard error, which has what the captured program printed.

        std::string status() const { return json.value("status", "no JSON: " + printed); }
        std::string text() const { return json.dump(1) + printed; }
        std::string project(size_t index) const { return json["projects"].at(index); }
        /// The kernels of its launches, with spaces between them.
        std::string kernels() const;
        /// "INDEX: REASON" for each skipped launch.
        std::string skipped() const;
    };

    std::unique_ptr<QProcess> start(const std::string& arguments) const;
    static Answer answerOf(QProcess& process);
    Answer cli(const std::string& arguments) const { return answerOf(*start(arguments)); }
    /// What the application prints without the layer.
    std::string printedBy(const std::string& job) const;
    /// Runs each project of the answer. Returns what was said of those that have no expectation or do not meet it.
    std::string failuresOfReplay(const Answer& answer) const;

    QStringList environment() const;

    std::string driver = "libpocl.so.2"; ///< Empty for all runtimes.
    QStringList settings;
    Folder folder;
};

} // namespace kernlathe::test

#define VERIFY_CAPTURE(answer, wanted)                                                                                 \
    do {                                                                                                               \
        const Capturing::Answer& answered = (answer);                                                                  \
        QVERIFY2(answered.status() == (wanted), answered.text().c_str());                                              \
    } while (false)

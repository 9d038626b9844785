#pragma once

#include "tests/support/Support.h"

#include <QJsonObject>

namespace kernlathe::test {

/// kernlathe-cli on a real runtime under the layer of tests/drivers/faulty, with caches and rules of its own.
struct Simulation {
    struct Answer {
        QJsonObject json;
        std::string status;
        std::string text;        ///< All that it wrote.
        std::string workarounds; ///< Their ids, with spaces between.
        std::string reasons;
        QStringList trace; ///< The layer's.

        bool is(std::string_view wanted, std::string_view ids) const { return status == wanted && workarounds == ids; }
    };

    /// `input` goes to standard input.
    Answer cli(const QString& arguments, const QByteArray& input = {}) const;

    /// The NAME=VALUE entries for that runtime and those faults.
    QStringList environment() const;

    QString faults;
    QString runtime = "pocl";
    Folder folder;
};

/// The path of a file in tests/cases, in quotes.
QString caseFile(const QString& name);

} // namespace kernlathe::test

#define VERIFY_ANSWER(answer, wantedStatus, wantedWorkarounds)                                                         \
    do {                                                                                                               \
        const Simulation::Answer& answered = (answer);                                                                 \
        QVERIFY2(answered.is(wantedStatus, wantedWorkarounds), answered.text.c_str());                                 \
    } while (false)

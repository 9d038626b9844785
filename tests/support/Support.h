#pragma once

#include "core/base/Text.h"
#include "core/tasks/Task.h"

#include <QProcess>
#include <QTemporaryDir>
#include <QTest>

#include <cstring>

namespace kernlathe::test {

/// A static one makes a suite known to the test program, which runs the one that its first argument names.
struct Suite {
    Suite(const char* name, QObject* (*make)()) noexcept;

    template <typename Tests>
    static Suite of() noexcept
    {
        return {Tests::staticMetaObject.className(), []() -> QObject* { return new (std::nothrow) Tests; }};
    }
};

/// Points the loader at PoCL, rusticl and Oclgrind, or at the one library that KERNLATHE_TEST_DRIVER names.
/// Kernlathe's caches, settings and logs start empty in each process.
void prepareEnvironment();
int runSuite(int argc, char** argv);

/// A temporary folder, whose name has a space and an accent in it.
class Folder {
public:
    std::string path(const std::string& name = "") const;
    /// Returns the file's path.
    std::string write(const std::string& name, std::string_view bytes) const;
    std::string read(const std::string& name) const;

private:
    QTemporaryDir m_folder{QDir::tempPath() + "/kernlathe tést XXXXXX"};
};

struct Finished {
    int code = -1;
    std::string out;
    std::string errors;
};

/// `environment` has NAME=VALUE entries.
std::unique_ptr<QProcess> startProgram(const QString& program, const QStringList& arguments, const Folder& folder,
                                       const QStringList& environment = {});
Finished finish(QProcess& process);
/// These throw if the program fails.
std::string imageMagick(const Folder& folder, const QString& arguments);
std::string python(const Folder& folder, const QString& script);

std::string describe(const Diagnostics& diagnostics);
/// The message of the Error that the work throws.
std::string refusalOf(const std::function<void()>& work);
/// The processes that this one has started and that still exist.
std::vector<int> childrenOf(qint64 process);

/// A Runner and a folder to run projects in.
struct Workbench {
    /// Throws if the runtime is not installed: no test is skipped. KERNLATHE_TEST_DEVICE names another to use instead.
    Device device(std::string_view name = "pocl");
    /// The project gets `format` and `[program] sources` in front, so it may begin with more keys of [program].
    Project project(std::string_view source, std::string_view toml) const;
    Report run(std::string_view source, std::string_view toml, std::string_view deviceName = "pocl",
               const RunOptions& runOptions = {});

    /// Runs any task.
    template <typename Request>
    ResultOf<Request> perform(const Request& request, const RunOptions& runOptions = {})
    {
        return runTask(request, {projects, runOptions});
    }

    Folder folder;
    Runner runner;
    ProjectRunner projects{runner};
    DeviceList devices;
};

template <typename T>
std::vector<T> numbersIn(const Array& array)
{
    std::vector<T> numbers(array.memory->size() / sizeof(T));
    std::memcpy(numbers.data(), array.memory->data(), numbers.size() * sizeof(T));
    return numbers;
}

} // namespace kernlathe::test

/// So that a comparison that fails shows the texts.
template <>
inline char* QTest::toString(const std::string& text)
{
    return qstrdup(text.c_str());
}

#define VERIFY_HAS(text, part)                                                                                         \
    do {                                                                                                               \
        const std::string& searched = (text);                                                                          \
        QVERIFY2(searched.find(part) != std::string::npos, searched.c_str());                                          \
    } while (false)

#define VERIFY_STATUS(report, wanted)                                                                                  \
    QVERIFY2((report).status == Status::wanted,                                                                        \
             (std::string(statusName((report).status)) + "\n" + describe((report).diagnostics)).c_str())

#include "tests/support/Hosting.h"

#include "core/base/FileWriter.h"
#include "core/platform/System.h"
#include "core/platform/UserProgram.h"
#include "core/runner/hosts/Host.h"

#include <fmt/core.h>

#include <fstream>

namespace kernlathe::test {

void writeHosts(std::string_view toml)
{
    writeFile(hostsFile(), toml, Durability::Cache);
}

std::string hostMark(const std::string& name)
{
    return fmt::format("TEST_HOST={}-{}", name, QCoreApplication::applicationPid());
}

std::string hostOnThisMachine(const std::string& name, const std::string& before)
{
    return fmt::format("[host.{}]\nlauncher = ['env', '{}', 'OCL_ICD_VENDORS=libpocl.so.2', "
                       "'POCL_MAX_PTHREAD_COUNT=1', 'sh', '-c', '''{}; exec \"$@\" ''', 'sh']\n",
                       name, hostMark(name), before);
}

void cutOff(const std::string& name)
{
    for (const int process : processesWith(hostMark(name))) {
        std::string command;
        std::getline(std::ifstream(fmt::format("/proc/{}/cmdline", process)), command);
        if (command.find("--serve") != npos)
            killProcess(process);
    }
}

void writeBatch(const Folder& folder, int files, int rounds)
{
    folder.write("twice.cl", "kernel void twice(global const int* a, global int* b, int rounds) {\n"
                             "    volatile int busy = 0;\n"
                             "    for (int i = 0; i < rounds; ++i) busy += i & 1;\n"
                             "    b[0] = 2 * a[0];\n"
                             "}\n");
    folder.write("twice.klathe",
                 fmt::format("format = 1\n[program]\nsources = ['twice.cl']\n[data]\na = {{ type = 'int', file = "
                             "'in/0.csv' }}\nb = {{ like = 'a' }}\n"
                             "[[step]]\nkernel = 'twice'\nglobal = 1\nargs = {{ a = 'a', b = 'b', rounds = {} }}\n",
                             rounds));
    for (int i = 0; i < files; ++i)
        writeFile(folder.path(fmt::format("in/{}.csv", i)), fmt::format("{}\n", i), Durability::Cache);
}

std::string wrongOutputs(const Folder& folder, const std::string& outputs, int files)
{
    std::string wrong;
    for (int i = 0; i < files; ++i) {
        int value = -1;
        std::ifstream(folder.path(fmt::format("{}/{}.csv", outputs, i))) >> value;
        wrong += value == 2 * i ? "" : fmt::format("{} ", i);
    }
    return wrong;
}

std::unique_ptr<QProcess> startCli(const Folder& folder, const std::string& arguments)
{
    QStringList words = QProcess::splitCommand(QString::fromStdString(arguments));
    words.insert(1, "--json");
    return startProgram(QString::fromStdString(installedPath("bin/kernlathe-cli")), words, folder);
}

Capturing::Answer askCli(const Folder& folder, const std::string& arguments)
{
    return Capturing::answerOf(*startCli(folder, arguments));
}

std::string failuresOfCases(const Folder& folder, const std::string& flags)
{
    const QFileInfoList cases = QDir(KERNLATHE_SOURCE_DIR "/tests/cases").entryInfoList({"*.klathe"});
    std::string failures = cases.empty() ? "there are no cases" : "";
    for (const QFileInfo& each : cases) {
        const Capturing::Answer answer =
            askCli(folder, fmt::format(R"(run "{}" {})", each.filePath().toStdString(), flags));
        if (answer.status() != "ok" || answer.json["expectations_met"].empty())
            failures += each.fileName().toStdString() + answer.text();
    }
    return failures;
}

} // namespace kernlathe::test

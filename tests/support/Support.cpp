#include "tests/support/Support.h"

#include "core/base/Files.h"
#include "core/base/Limits.h"
#include "core/compat/DeviceChoice.h"

#include <fmt/core.h>

#include <fstream>

namespace kernlathe::test {
namespace {

std::map<std::string, QObject* (*)()>& suites()
{
    static std::map<std::string, QObject* (*)()> all;
    return all;
}

std::string outputOf(const QString& program, const QStringList& arguments, const Folder& folder)
{
    const Finished finished = finish(*startProgram(program, arguments, folder));
    if (finished.code != 0)
        throw std::runtime_error(program.toStdString() + " failed: " + finished.errors);
    return finished.out;
}

} // namespace

Suite::Suite(const char* name, QObject* (*make)()) noexcept
{
    suites()[name] = make;
}

void prepareEnvironment()
{
    const char* driver = std::getenv("KERNLATHE_TEST_DRIVER");
    qputenv("OCL_ICD_VENDORS", driver ? driver : KERNLATHE_TEST_DIR "/vendors");
    qunsetenv("OCL_ICD_FILENAMES");
    qputenv("RUSTICL_ENABLE", "llvmpipe");
    // What an earlier run found out about a driver would hide a broken probe. Only the drivers' own caches last.
    static const QTemporaryDir home;
    for (const char* kind : {"CACHE", "CONFIG", "STATE"})
        qputenv(fmt::format("XDG_{}_HOME", kind).c_str(), home.filePath(kind).toLocal8Bit());
    qputenv("POCL_CACHE_DIR", KERNLATHE_TEST_DIR "/cache/pocl");
    qputenv("MESA_SHADER_CACHE_DIR", KERNLATHE_TEST_DIR "/cache/mesa");
    QDir().mkpath(KERNLATHE_TEST_DIR "/cache");
}

int runSuite(int argc, char** argv)
{
    const auto found = argc > 1 ? suites().find(argv[1]) : suites().end();
    if (found == suites().end()) {
        for (const auto& [name, make] : suites())
            qWarning("Usage: %s %s [Qt Test's arguments]", argv[0], name.c_str());
        return 2;
    }
    const std::unique_ptr<QObject> suite(found->second());
    return QTest::qExec(suite.get(), argc - 1, argv + 1);
}

std::string Folder::path(const std::string& name) const
{
    return pathFrom(m_folder.path().toStdString(), name);
}

std::string Folder::write(const std::string& name, std::string_view bytes) const
{
    QDir().mkpath(QString::fromStdString(folderOf(path(name))));
    std::ofstream(path(name), std::ios::binary) << bytes;
    return path(name);
}

std::string Folder::read(const std::string& name) const
{
    return readFile(path(name), {limits::GiB});
}

std::unique_ptr<QProcess> startProgram(const QString& program, const QStringList& arguments, const Folder& folder,
                                       const QStringList& environment)
{
    auto process = std::make_unique<QProcess>();
    QProcessEnvironment variables = QProcessEnvironment::systemEnvironment();
    for (const QString& entry : environment)
        variables.insert(entry.section('=', 0, 0), entry.section('=', 1));
    process->setProcessEnvironment(variables);
    process->setWorkingDirectory(QString::fromStdString(folder.path()));
    process->start(program, arguments);
    if (!process->waitForStarted())
        throw std::runtime_error("cannot start " + program.toStdString());
    return process;
}

Finished finish(QProcess& process)
{
    process.waitForFinished(300'000);
    return {process.exitStatus() == QProcess::NormalExit ? process.exitCode() : -1,
            process.readAllStandardOutput().toStdString(), process.readAllStandardError().toStdString()};
}

std::string imageMagick(const Folder& folder, const QString& arguments)
{
    return outputOf("/usr/bin/convert", QProcess::splitCommand(arguments), folder);
}

std::string python(const Folder& folder, const QString& script)
{
    return outputOf("/usr/bin/python3", {"-c", "import numpy as np\n" + script}, folder);
}

std::string describe(const Diagnostics& diagnostics)
{
    std::string text;
    for (const Diagnostic& each : diagnostics)
        text += toString(each) + "\n";
    return text;
}

std::string refusalOf(const std::function<void()>& work)
{
    try {
        work();
    } catch (const Error& error) {
        return toString(error.diagnostic());
    }
    return "(nothing was refused)";
}

std::vector<int> childrenOf(qint64 process)
{
    std::vector<int> children;
    for (const QString& name : QDir("/proc").entryList({"[0-9]*"}, QDir::Dirs)) {
        std::string line;
        std::getline(std::ifstream("/proc/" + name.toStdString() + "/stat"), line);
        if (QString::fromStdString(line.substr(line.rfind(')') + 1)).section(' ', 2, 2).toLongLong() == process)
            children.push_back(name.toInt());
    }
    return children;
}

Device Workbench::device(std::string_view name)
{
    if (devices.devices.empty())
        devices = runner.listDevices();
    const char* instead = std::getenv("KERNLATHE_TEST_DEVICE");
    return chooseDevice(devices, instead ? instead : name);
}

Project Workbench::project(std::string_view source, std::string_view toml) const
{
    if (!QFile::exists(QString::fromStdString(folder.path("k.cl"))) || folder.read("k.cl") != source)
        folder.write("k.cl", source);
    return parseProject(std::string("format = 1\n[program]\nsources = ['k.cl']\n").append(toml),
                        folder.path("p.klathe"));
}

Report Workbench::run(std::string_view source, std::string_view toml, std::string_view deviceName,
                      const RunOptions& runOptions)
{
    const Device chosen = device(deviceName);
    try {
        return projects.run(project(source, toml), chosen, {}, runOptions);
    } catch (const Error& error) {
        Report report;
        report.fail(error);
        return report;
    }
}

} // namespace kernlathe::test

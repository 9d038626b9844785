#include "tests/support/Capturing.h"

#include "core/base/Files.h"

namespace kernlathe::test {
namespace {

QString besideTests(const QString& name)
{
    return QCoreApplication::applicationDirPath() + "/" + name;
}

} // namespace

std::string Capturing::Answer::kernels() const
{
    std::vector<std::string> names;
    for (const Json& launch : json["launches"])
        names.push_back(launch["kernel"]);
    return joined(names, " ");
}

std::string Capturing::Answer::skipped() const
{
    std::string lines;
    for (const Json& each : json["skipped"])
        lines += each["index"].dump() + ": " + each["reason"].get<std::string>() + "\n";
    return lines;
}

QStringList Capturing::environment() const
{
    QStringList entries{QString::fromStdString("XDG_CACHE_HOME=" + folder.path("cache"))};
    if (!driver.empty())
        entries << QString::fromStdString("OCL_ICD_VENDORS=" + driver);
    return entries + settings;
}

std::unique_ptr<QProcess> Capturing::start(const std::string& arguments) const
{
    QStringList words = QProcess::splitCommand(QString::fromStdString(arguments));
    std::ranges::replace(words, "APP", besideTests("application"));
    words.insert(1, "--json");
    return startProgram(besideTests("kernlathe-cli"), words, folder, environment());
}

Capturing::Answer Capturing::answerOf(QProcess& process)
{
    const Finished finished = finish(process);
    const Json json = Json::parse(finished.out, nullptr, false);
    return {json.is_object() ? json : Json::object(), finished.errors};
}

std::string Capturing::printedBy(const std::string& job) const
{
    return finish(*startProgram(besideTests("application"), {QString::fromStdString(job)}, folder, environment())).out;
}

std::string Capturing::failuresOfReplay(const Answer& answer) const
{
    std::string failures;
    for (const std::string project : answer.json["projects"]) {
        const std::string text = readSource(pathFrom(folder.path(), project));
        if (const Answer replay = cli("run \"" + project + "\"");
            replay.status() != "ok" || text.find("[expect.") == npos)
            failures += text + replay.text();
    }
    return failures;
}

} // namespace kernlathe::test

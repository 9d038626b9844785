#include "tests/support/Simulation.h"

#include "core/base/Text.h"

#include <QJsonArray>
#include <QJsonDocument>

namespace kernlathe::test {

QStringList Simulation::environment() const
{
    const QString home = QString::fromStdString(folder.path());
    const QString driver =
        qEnvironmentVariable("KERNLATHE_TEST_DRIVER", KERNLATHE_TEST_DIR "/vendors/" + runtime + ".icd");
    return {"OCL_ICD_VENDORS=" + driver, QString("OPENCL_LAYERS=") + KERNLATHE_FAULTY_LAYER,
            "FAULTS=" + faults + ";trace=" + home + "trace", "XDG_CACHE_HOME=" + home + "cache",
            "XDG_CONFIG_HOME=" + home + "config"};
}

Simulation::Answer Simulation::cli(const QString& arguments, const QByteArray& input) const
{
    folder.write("trace", "");
    const std::unique_ptr<QProcess> process =
        startProgram(QCoreApplication::applicationDirPath() + "/kernlathe-cli",
                     QProcess::splitCommand(arguments + " --json"), folder, environment());
    process->write(input);
    process->closeWriteChannel();
    const Finished finished = finish(*process);

    Answer answer{QJsonDocument::fromJson(finished.out.c_str()).object()};
    answer.status = answer.json["status"].toString().toStdString();
    answer.text = QJsonDocument(answer.json).toJson(QJsonDocument::Compact).toStdString() + finished.errors;
    std::vector<std::string> ids;
    for (const QJsonValueRef use : answer.json["workarounds"].toArray()) {
        ids.push_back(use.toObject()["id"].toString().toStdString());
        answer.reasons += use.toObject()["reason"].toString().toStdString() + "\n";
    }
    answer.workarounds = joined(ids, " ");
    answer.trace = QString::fromStdString(folder.read("trace")).split('\n', Qt::SkipEmptyParts);
    return answer;
}

QString caseFile(const QString& name)
{
    return "\"" KERNLATHE_SOURCE_DIR "/tests/cases/" + name + "\"";
}

} // namespace kernlathe::test

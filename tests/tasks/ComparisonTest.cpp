#include "tests/support/Support.h"

#include <QImage>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

using namespace kernlathe;
using namespace kernlathe::test;

/// `compare` on PoCL, rusticl and Oclgrind, which the kernels tell apart by their macros.
class ComparisonTest : public QObject {
    Q_OBJECT

    Folder m_folder;

    struct Answer {
        int code;
        QString results;
        QJsonArray devices;
        std::string text;
    };

    Answer compare(const std::string& type, const std::string& body, const QString& options = "")
    {
        m_folder.write(
            "k.cl",
            "#if !defined(cl_khr_fp64)\n#define DEVICE 1\n#elif defined(POCL_DEVICE_ADDRESS_BITS)\n#define DEVICE 0\n"
            "#else\n#define DEVICE 2\n#endif\nkernel void k(global " +
                type + "* b) { int i = get_global_id(0);\n" + body + " }");
        const Finished finished =
            finish(*startProgram(QCoreApplication::applicationDirPath() + "/kernlathe-cli",
                                 QProcess::splitCommand("compare k.cl --global 6 --json " + options), m_folder));
        Answer answer{
            finished.code, {}, QJsonDocument::fromJson(finished.out.c_str())["devices"].toArray(), finished.out};
        for (const QJsonValueConstRef device : answer.devices)
            answer.results += device.toObject()["result"].toString() + ",";
        return answer;
    }

private Q_SLOTS:
    void devicesThatAgreeAreTimedSideBySide()
    {
        const Answer answer = compare("int", "b[i] = i * i;");
        QCOMPARE(answer.code, 0);
        QCOMPARE(answer.results, "reference,equal,equal,");
        for (const QJsonValueConstRef device : answer.devices)
            QVERIFY(device.toObject()["timings"].toObject()["kernel_ms"].toDouble() > 0);
    }

    void aDifferenceHasItsCountItsWorstErrorAndItsUlps()
    {
        const std::string body = "b[i] = as_float(as_int(1.0f) + (i >= 4 && DEVICE == 1 ? i : 0));";
        const Answer answer = compare("float", body);
        QCOMPARE(answer.code, 0);
        QCOMPARE(answer.results, "reference,within tolerance,equal,");
        const QJsonObject difference = answer.devices.at(1)["differences"][0].toObject();
        QCOMPARE(difference["count"].toInt(), 2);
        QCOMPARE(difference["first"].toInt(), 4);
        QCOMPARE(difference["worst_ulps"].toInt(), 5);
        QCOMPARE(difference["worst_error"].toDouble(), 5.0 / (1 << 23));
        QCOMPARE(compare("float", body, "--ulp 5").code, 0);
        const Answer strict = compare("float", body, "--ulp 4 --device oclgrind --device rusticl");
        QCOMPARE(strict.code, 1);
        QCOMPARE(strict.results, "reference,differs,");
        QCOMPARE(compare("float", "b[i] = DEVICE == 2 && i == 1 ? NAN : 0;").results, "reference,equal,differs,");
    }

    void theDifferenceImageHasTheWorstOfAllDevices()
    {
        QCOMPARE(compare("uchar", "b[i] = 100 + (i == DEVICE ? -20 * DEVICE : 0);", "--diff b=d.png").code, 1);
        const QImage image(m_folder.path("d.png").c_str());
        for (int x = 0; x < 6; ++x)
            QCOMPARE(qGray(image.pixel(x, 0)), x < 3 ? 20 * x : 0);
    }

    void oneDevicesFailureDoesNotStopTheRest()
    {
        const Answer crashed = compare("int", "b[DEVICE == 0 ? 1L << 45 : i] = 1;");
        QCOMPARE(crashed.code, 4);
        QCOMPARE(crashed.results, "crashed,reference,equal,");
        const Answer unbuilt = compare("int", "#if DEVICE == 1\n#error no\n#endif\nb[i] = DEVICE;");
        QCOMPARE(unbuilt.results, "reference,build-failed,differs,");
        VERIFY_HAS(unbuilt.text, "on llvmpipe");
    }

    void wrongUsageIsRefused()
    {
        for (const auto& [options, words] : std::map<QString, std::string>{{"--device pocl", "needs two devices"},
                                                                           {"--device pocl --device 0", "twice"},
                                                                           {"--abs -1", "--abs takes"},
                                                                           {"--diff c=d.png", "no data 'c'"}}) {
            const Answer answer = compare("int", "b[i] = 1;", options);
            QCOMPARE(answer.code, 2);
            VERIFY_HAS(answer.text, words);
        }
    }
};

static const Suite comparisonSuite = Suite::of<ComparisonTest>();
#include "ComparisonTest.moc"

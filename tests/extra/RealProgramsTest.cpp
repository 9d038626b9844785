#include "tests/support/Capturing.h"

using namespace kernlathe;
using namespace kernlathe::test;

/// `capture` on programs that others wrote, and on what only Intel's runtime has.
class RealProgramsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void everyLaunchReplaysThoughTheCachesAreWarm_data()
    {
        QTest::addColumn<QString>("command");
        QTest::addColumn<QString>("script");
        QTest::newRow("OpenCV") << "/usr/bin/python3 script.py"
                                << "import cv2, numpy as np\n"
                                   "a = cv2.UMat(np.random.default_rng(1).integers(0, 256, (48, 64, 3), 'u1'))\n"
                                   "b = cv2.GaussianBlur(cv2.cvtColor(a, cv2.COLOR_BGR2GRAY), (5, 5), 0)\n"
                                   "print(cv2.resize(cv2.threshold(b, 120, 255, 0)[1], (40, 30)).get().sum())";
        QTest::newRow("PyOpenCL")
            << "/usr/bin/python3 script.py"
            << "import numpy as np, pyopencl as cl, pyopencl.array as arrays\n"
               "a = arrays.to_device(cl.CommandQueue(cl.create_some_context(False)), np.arange(5000, dtype='i4'))\n"
               "print(arrays.sum(arrays.cumsum(2 * a + 1)).get())";
        QTest::newRow("FFmpeg")
            << "ffmpeg -v error -init_hw_device opencl=o:0.0 -filter_hw_device o -f lavfi -i "
               "testsrc=s=64x48:d=1:r=1 -vf "
               "format=yuv420p,hwupload,avgblur_opencl=3,unsharp_opencl,hwdownload,format=yuv420p -f framecrc -"
            << "";
    }

    void everyLaunchReplaysThoughTheCachesAreWarm()
    {
        QFETCH(QString, command);
        QFETCH(QString, script);
        const Capturing on{.settings = {"OPENCV_OPENCL_DEVICE=:CPU:", "PYTHONWARNINGS=ignore"}};
        on.folder.write("script.py", script.toStdString());
        QStringList words = command.split(' ');
        const QString program = words.takeFirst();
        const Finished plain = finish(*startProgram(program, words, on.folder, on.environment()));
        QVERIFY2(plain.code == 0 && !plain.out.empty(), plain.errors.c_str());
        for (const bool isTogether : {false, true}) {
            const Capturing::Answer answer =
                on.cli(std::string("capture -o out ") + (isTogether ? "--together" : "--launches 0-") + " -- " +
                       command.toStdString());
            VERIFY_CAPTURE(answer, "ok");
            VERIFY_HAS(answer.printed, plain.out);
            QCOMPARE(answer.skipped(), "");
            QVERIFY(answer.json["launches"].size() >= 4);
            QCOMPARE(answer.json["projects"].size(), isTogether ? 1 : answer.json["launches"].size());
            QCOMPARE(on.failuresOfReplay(answer), "");
        }
    }

    void spirvAndSharedMemoryReplayOnIntel()
    {
        const Capturing on{qEnvironmentVariable("KERNLATHE_TEST_DRIVER").toStdString()};
        on.folder.write("add.cl", "kernel void add(global int* a, int n) { a[get_global_id(0)] += n; }");
        VERIFY_CAPTURE(on.cli("compile add.cl --target spirv64 -o add.spv"), "ok");
        for (const std::string job : {"spirv", "svm", "sub-buffers"}) {
            const Capturing::Answer answer = on.cli("capture -o out -- APP " + job);
            QCOMPARE(answer.printed + answer.skipped(), on.printedBy(job));
            QVERIFY(!answer.json["projects"].empty());
            QCOMPARE(on.failuresOfReplay(answer), "");
        }
    }
};

static const Suite realProgramsSuite = Suite::of<RealProgramsTest>();
#include "RealProgramsTest.moc"

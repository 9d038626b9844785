#include "core/base/Files.h"
#include "tests/support/Support.h"

#include <QImage>

using namespace kernlathe;
using namespace kernlathe::test;

/// The examples in kernels/, against references in NumPy.
class KernelsTest : public QObject {
    Q_OBJECT

    Folder m_folder;

    static QString program() { return QCoreApplication::applicationDirPath() + "/kernlathe-cli"; }

    void runExample(const QString& name, const QString& arguments)
    {
        const QString project = QString(KERNLATHE_SOURCE_DIR "/kernels/%1/%1.klathe").arg(name);
        const Finished finished =
            finish(*startProgram(program(), QStringList{"run", project} + QProcess::splitCommand(arguments), m_folder));
        if (finished.code != 0)
            throw std::runtime_error(finished.errors);
    }

private Q_SLOTS:
    void aBuiltInKernelIsRightAtAnySize_data()
    {
        QTest::addColumn<QString>("name");
        QTest::addColumn<QString>("options");
        const auto row = [](const QString& name, const QString& options) {
            QTest::newRow(qPrintable(name + " " + options)) << name << options;
        };
        // With the words that a GPU takes untuned. Oclgrind also sees reads outside the data.
        for (const auto& [name, words] : std::map<QString, QString>{{"sepia", "2"},
                                                                    {"grey", "2"},
                                                                    {"grey-gamma", "2"},
                                                                    {"gaussian", "4"},
                                                                    {"gaussian-grey", "4"},
                                                                    {"sobel", "2"},
                                                                    {"median", "2"},
                                                                    {"histogram", "4"}}) {
            const QString shorter =
                name.contains(QRegularExpression("gaussian|sobel|median")) ? " --set rows=2 --set group=2" : "";
            row(name, "--device pocl");
            row(name, "--device rusticl");
            row(name, "--device oclgrind");
            row(name, "--device oclgrind --set words=" + words + shorter);
        }
        row("gaussian", "--device pocl --set words=2 --set rows=2");
        row("sobel", "--device pocl --set words=1 --set rows=4");
        row("histogram", "--device pocl --set words=2");
    }

    void aBuiltInKernelIsRightAtAnySize()
    {
        QFETCH(QString, name);
        QFETCH(QString, options);
        const Folder state;
        QStringList environment{QString("XDG_STATE_HOME=") + state.path().c_str()};
        // Oclgrind 21.10 lacks some of the instructions that its optimiser makes of these variants.
        if (options.contains("words"))
            environment << "OCLGRIND_BUILD_OPTIONS=-cl-opt-disable";
        const QStringList arguments{"-B", KERNLATHE_SOURCE_DIR "/tests/kernels/verify.py", program(), name};
        const Finished finished =
            finish(*startProgram("/usr/bin/python3", arguments + options.split(' '), m_folder, environment));
        QVERIFY2(finished.code == 0, finished.errors.c_str());
        const std::string log = state.read("kernlathe/kernlathe-cli.log");
        QVERIFY2(log.find("Invalid ") == npos, log.c_str());
    }

    void eachExampleIsInTheGalleryAndRunsWithNoRemark()
    {
        Workbench bench;
        const QDir examples(KERNLATHE_SOURCE_DIR "/kernels");
        QStringList names = examples.entryList(QDir::Dirs | QDir::NoDotAndDotDot);
        names.removeIf([](const QString& name) { return name == "common" || name == "samples"; });
        QCOMPARE(names.size(), 17);
        for (const QString& name : names) {
            const std::string path = examples.filePath(name + "/" + name + ".klathe").toStdString();
            QVERIFY(readSource(path).starts_with("# "));
            QCOMPARE(QImage(examples.filePath(name + "/thumbnail.png")).size(), QSize(480, 300));
            const Report report = bench.projects.run(loadProject(path), bench.device(), {{"dst"}});
            QCOMPARE(describe(report.diagnostics), "");
            QVERIFY(name == "mandelbrot" || name == "waves" || report.inputs.contains("src"));
        }
    }

    void resizeBlendsTheNearestPixels()
    {
        python(m_folder, "np.save('a.npy', np.repeat(np.uint8([[0, 40, 200], [80, 120, 240]])[..., None], 4, 2))");
        runExample("resize", "--in src=a.npy --set percent=200 --out dst=b.npy");
        python(m_folder, "a = np.load('a.npy')[..., 0]; at = lambda n: (np.arange(2 * n) + 0.5) / 2 - 0.5\n"
                         "rows = np.array([np.interp(at(3), range(3), row) for row in a])\n"
                         "wanted = np.array([np.interp(at(2), range(2), column) for column in rows.T]).T\n"
                         "assert abs(np.load('b.npy')[..., 1] - wanted).max() <= 1");
    }

    void reduceGivesTheSum()
    {
        runExample("reduce", "--set each=7 --out src=a.npy --out dst=b.npy");
        python(m_folder, "assert np.load('a.npy').sum(dtype='u8') == np.load('b.npy')[0] > 0");
    }

    void bitonicSortsAnyCount()
    {
        python(m_folder, "np.save('a.npy', np.random.default_rng(1).integers(0, 256, (13, 79), 'u1'))");
        runExample("bitonic", "--in src=a.npy --out dst=b.npy");
        python(m_folder, "assert (np.load('b.npy').ravel() == np.sort(np.load('a.npy').ravel())).all()");
    }

    void matmulGivesTheProductWhereTilesDoNotFit()
    {
        runExample("matmul", "--set size=37 --out src=a.npy --out other=b.npy --out dst=c.npy");
        python(m_folder, "assert np.allclose(np.load('a.npy') @ np.load('b.npy'), np.load('c.npy'), atol=1e-6)");
    }

    void bodiesMoveAsNewtonSays()
    {
        runExample("nbody", "--set bodies=50 --set steps=1 --out src=a.npy");
        runExample("nbody", "--set bodies=50 --set steps=3 --out next=b.npy --out dst=c.npy");
        python(m_folder,
               "a = np.load('a.npy'); p, v = a['position'][:, :3] * 1.0, a['velocity'][:, :3] * 1.0\n"
               "for step in range(3):\n"
               "    d = p[None] - p[:, None]\n"
               "    v += 0.01 * (d * (a['mass'] / ((d * d).sum(2) + 0.01) ** 1.5)[..., None]).sum(1); p += 0.01 * v\n"
               "b = np.load('b.npy')\n"
               "assert np.allclose(b['position'][:, :3], p, atol=1e-5) and np.allclose(b['velocity'][:, :3], v, "
               "atol=1e-5)\n"
               "assert 150 < np.count_nonzero(np.load('c.npy')) <= 200");
    }

    void lifeFollowsItsRules()
    {
        runExample("life", "--set generations=1 --out src=a.npy");
        runExample("life", "--set generations=6 --out dst=b.npy");
        python(m_folder, "w = np.load('a.npy') >= 128\n"
                         "for generation in range(6):\n"
                         "    n = sum(np.roll(w, (y, x), (0, 1)) * 1 for y in (-1, 0, 1) for x in (-1, 0, 1)) - w\n"
                         "    w = (n == 3) | (w & (n == 2))\n"
                         "assert w.any() and (np.load('b.npy') == w * 255).all()");
    }
};

static const Suite kernelsSuite = Suite::of<KernelsTest>();
#include "KernelsTest.moc"

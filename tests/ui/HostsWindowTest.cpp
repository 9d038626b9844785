#include "tests/support/Hosting.h"
#include "tests/ui/Driver.h"

#include <QComboBox>
#include <QInputDialog>

using namespace kernlathe;
using namespace kernlathe::test;

class HostsWindowTest : public QObject {
    Q_OBJECT

    static void answerHost(const Driver& driver, const QString& action, const QString& name)
    {
        const auto typeName = [&](QDialog& dialog) {
            dynamic_cast<QInputDialog&>(dialog).setTextValue(name);
            dialog.accept();
        };
        Driver::answering([&] { driver.trigger(action); }, {typeName});
    }

    static QString chosen(const Driver& driver) { return driver.find<QComboBox>("devices")->currentText(); }

private Q_SLOTS:
    void initTestCase()
    {
        writeHosts(hostOnThisMachine("lab") + hostOnThisMachine("dead", "echo '<b>down' >&2; exit"));
    }

    void anAddedHostRunsProjectsUntilItIsRemoved()
    {
        Driver driver;
        answerHost(driver, "addHost", "lab");
        WAIT_FOR(chosen(driver).contains(" at lab "));
        driver.restart();
        WAIT_FOR(chosen(driver).contains(" at lab "));

        driver.open({KERNLATHE_SOURCE_DIR "/tests/cases/pipeline.klathe"});
        driver.run();
        VERIFY_STATUS(driver.lastRun(), Ok);
        QCOMPARE(driver.lastRun().host, "lab");
        const uint64_t ofOutputs = driver.lastRun().network.bytesReceived;
        driver.trigger("fetchAllData");
        driver.run();
        WAIT_FOR(driver.lastRun().network.bytesReceived > ofOutputs);
        QCOMPARE(driver.lastRun().network.bytesSent, 0);

        answerHost(driver, "removeHost", "lab");
        QVERIFY(!chosen(driver).contains(" at lab "));
    }

    void aHostThatFailsSaysWhyAndIsNotKept()
    {
        const Driver driver;
        answerHost(driver, "addHost", "dead");
        WAIT_FOR(driver.find<QMessageBox>() != nullptr);
        VERIFY_HAS(driver.find<QMessageBox>()->text().toStdString(), "Its launcher said: <b>down");
        QCOMPARE(driver.find<QMessageBox>()->textFormat(), Qt::PlainText);
        driver.find<QMessageBox>()->close();
        QVERIFY(!driver.find<QAction>("removeHost")->isEnabled());
    }
};

static const Suite hostsWindowSuite = Suite::of<HostsWindowTest>();
#include "HostsWindowTest.moc"

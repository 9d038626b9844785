#include "tests/support/Support.h"

#include <QApplication>

int main(int argc, char** argv)
{
    kernlathe::test::prepareEnvironment();
    QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
    const QApplication application(argc, argv);
    QApplication::setOrganizationName("kernlathe");
    QApplication::setApplicationName("Kernlathe");
    return kernlathe::test::runSuite(argc, argv);
}

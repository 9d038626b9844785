#include "tests/support/Support.h"

int main(int argc, char** argv)
{
    kernlathe::test::prepareEnvironment();
    const QCoreApplication application(argc, argv);
    return kernlathe::test::runSuite(argc, argv);
}

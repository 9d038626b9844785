// kernlathe: the window.

#include "core/ipc/System.h"
#include "core/runner/Logging.h"
#include "ui/MainWindow.h"

#include <QApplication>
#include <QCommandLineParser>
#include <QDir>
#include <QFontDatabase>

int main(int argc, char** argv)
{
    kernlathe::prepareProgram();
    const QApplication application(argc, argv);
    QApplication::setOrganizationName("kernlathe");
    QApplication::setApplicationName("Kernlathe");
    QApplication::setApplicationVersion(KERNLATHE_VERSION);
    QApplication::setDesktopFileName(KERNLATHE_APPLICATION_ID);
    // The self-extracting installer brings fonts, for a machine that has none.
    for (const QFileInfo& font :
         QDir(QString::fromStdString(kernlathe::installedPath("share/kernlathe/fonts"))).entryInfoList({"*.ttf"}))
        QFontDatabase::addApplicationFont(font.filePath());
    QFont::insertSubstitution("monospace", "DejaVu Sans Mono");
    QCommandLineParser options;
    options.setApplicationDescription(QApplication::translate("main", "A workbench for OpenCL kernels."));
    options.addHelpOption();
    options.addVersionOption();
    options.addPositionalArgument("files", QApplication::translate("main", "Projects, sources and pictures to open."),
                                  "[FILE...]");
    options.process(application);

    kernlathe::ui::MainWindow window;
    kernlathe::startLogFile("kernlathe");
    window.show();
    window.openFiles(options.positionalArguments());
    return QApplication::exec();
}

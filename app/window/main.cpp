// kernlathe: the window.

#include "core/platform/System.h"
#include "core/runner/Logging.h"
#include "ui/MainWindow.h"

#include <QApplication>
#include <QCommandLineParser>
#include <QDir>
#include <QFontDatabase>

namespace {

/// Qt decodes arguments as UTF-8, which a path need not be.
std::vector<std::string> asGiven(QStringList decoded, const std::vector<std::string>& arguments)
{
    std::vector<std::string> paths;
    for (const std::string& argument : arguments) {
        if (decoded.removeOne(QString::fromLocal8Bit(argument.c_str())))
            paths.push_back(argument);
    }
    return paths;
}

} // namespace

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
    window.session().disk.post([](const std::stop_token&) {
        kernlathe::startLogFile("kernlathe");
        return nullptr;
    });
    window.show();
    window.open(asGiven(options.positionalArguments(), {argv + 1, argv + argc}));
    return QApplication::exec();
}

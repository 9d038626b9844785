#include "ui/widgets/Text.h"

#include "core/base/Refuse.h"

namespace kernlathe::ui {

std::string pathFromQt(const QString& path)
{
    if (path.contains(QChar::ReplacementCharacter))
        refuse({},
               "'{}' has a name that is not UTF-8, which Qt cannot pass on. Choose another name. To open such a file, "
               "drop it on the window or name it on the command line.",
               path.toStdString());
    return path.toStdString();
}

} // namespace kernlathe::ui

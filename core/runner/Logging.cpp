#include "core/runner/Logging.h"

#include "core/base/Error.h"
#include "core/base/Log.h"
#include "core/base/Version.h"
#include "core/platform/System.h"

namespace kernlathe {

void startLogFile(std::string_view program)
{
    try {
        logToFile(logFilePath(program));
        log().info("{} {} logs to {}", program, productVersion(), logFilePath(program));
    } catch (const Error& error) {
        log().warn("{}", error.what());
    }
}

} // namespace kernlathe

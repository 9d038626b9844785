#include "core/runner/hosts/WorkerCopy.h"

#include "core/base/Files.h"
#include "core/base/Limits.h"
#include "core/supervision/WorkerConnection.h"

#include <QCryptographicHash>

#include <fmt/core.h>

namespace kernlathe {
namespace {

// The braces make the shell read all of it before it runs any, so the program is all that is left on its input.
constexpr std::string_view copyingScript = R"sh({{
folder="${{XDG_CACHE_HOME:-$HOME/.cache}}/kernlathe/workers/{hash}"
worker="$folder/kernlathe-worker"
is_ours() {{ [ -x "$1" ] && [ "$(sha256sum < "$1")" = "{hash}  -" ]; }}
if ! is_ours "$worker"; then
    mkdir -p "$folder" && part=$(mktemp "$folder/part-XXXXXX") || exit
    trap 'rm -f "$part"' EXIT
    printf '\n%s\n' '{request}'
    head -c {size} > "$part" && chmod 700 "$part" && is_ours "$part" && mv -f "$part" "$worker" ||
        {{ echo "The worker cannot be stored as a program in $folder." >&2; exit 1; }}
fi
exec "$worker" --serve
}}
)sh";

} // namespace

const WorkerCopy& workerCopy()
{
    static const WorkerCopy copy = [] {
        WorkerCopy made{readFile(installedWorker(), {limits::GiB})};
        const QByteArray hash = QCryptographicHash::hash(made.program, QCryptographicHash::Sha256);
        made.script = fmt::format(copyingScript, fmt::arg("hash", hash.toHex().toStdString()),
                                  fmt::arg("request", WorkerCopy::request), fmt::arg("size", made.program.size()));
        return made;
    }();
    return copy;
}

} // namespace kernlathe

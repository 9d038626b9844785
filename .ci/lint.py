#!/usr/bin/env python3
"""Runs clang-format and clang-tidy on all C++ in the tree, and ruff and mypy on new Python, after a build with the default preset.
The sources for Windows take their flags from the windows preset, which must be configured.
It also has folders.py check which folder uses which.

Most of clang-tidy's time goes into the headers of Qt, Clang and the standard library. So the sources of each target
are checked as one unit, and a unit that passed is not checked again until a file of it changes.
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
PASSED = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "kernlathe-lint"
FORMAT = "clang-format-19"
TIDY = "clang-tidy-19"
# The scripts of release 0.1.0, which are not linted.
OLDER_PYTHON = {
    ".ci/lint.py",
    "packaging/installer/bundle.py",
    "packaging/proof/prove.py",
    "packaging/proof/root.py",
    "resources/export/host.py",
    "tests/bench/build_cost.py",
    "tests/bench/large_data.py",
    "tests/bench/npp.py",
    "tests/bench/peers.py",
    "tests/bench/processes.py",
    "tests/bench/whole_process.py",
    "tests/kernels/reference.py",
    "tests/kernels/verify.py",
}


def own_files() -> list[Path]:
    folders = (ROOT / name for name in ("app", "core", "docs", "resources", "tests", "ui"))
    return sorted(path for folder in folders for path in folder.rglob("*") if path.suffix in (".cpp", ".h"))


def flags_of(command: str) -> tuple[str, ...]:
    """What decides how a source is parsed. Clang cannot read GCC's precompiled headers."""
    words = shlex.split(command)
    paired = [f"-isystem{after}" for word, after in zip(words, words[1:]) if word == "-isystem"]
    single = [word for word in words if word.startswith(("-D", "-I", "-std=", "-fPIC"))]
    return tuple(single + paired)


def sources_in(compiled: Path) -> set[Path]:
    """A unity build compiles files of CMake's, each of which includes several sources."""
    if compiled.parent.name != "Unity":
        return {compiled}
    return {Path(name).resolve() for name in re.findall(r'^#include "(.+)"', compiled.read_text(), re.MULTILINE)}


def mingw_flags() -> list[str]:
    """Clang does not find MinGW's C++ library by itself."""
    library = next(Path("/usr/lib/gcc/x86_64-w64-mingw32").glob("*-posix")) / "include/c++"
    return ["--target=x86_64-w64-mingw32", "-nostdinc++", f"-isystem{library}", f"-isystem{library / 'x86_64-w64-mingw32'}"]


def units() -> dict[str, tuple[list[Path], list[str]]]:
    """By target: the sources and their flags."""
    own = set(own_files())
    found: dict[str, tuple[list[Path], list[str]]] = {}
    entries = [entry for build in (BUILD, BUILD / "windows") for entry in json.loads((build / "compile_commands.json").read_text())]
    for entry in entries:
        compiled = sources_in(Path(entry["file"]).resolve()) & own
        is_for_windows = Path(entry["directory"]).name == "windows"
        if is_for_windows:
            compiled = {path for path in compiled if path.parent.name == "windows"}
        if not compiled:
            continue
        target = re.findall(r"CMakeFiles/([^/]+)\.dir/", entry["command"])[-1]
        sources, flags = found.setdefault(target + "-windows", ([], mingw_flags())) if is_for_windows else found.setdefault(target, ([], []))
        sources.extend(sorted(compiled))
        flags.extend(flag for flag in flags_of(entry["command"]) if flag not in flags)
    unbuilt = {path for path in own if path.suffix == ".cpp"} - {path for sources, _ in found.values() for path in sources}
    if unbuilt:
        sys.exit(f"No target builds these, so they cannot be checked: {', '.join(map(str, sorted(unbuilt)))}")
    return found


def with_includes(sources: list[Path]) -> set[Path]:
    seen: set[Path] = set()
    waiting = list(sources)
    while waiting:
        path = waiting.pop()
        if path not in seen and path.is_file():
            seen.add(path)
            names = re.findall(r'^#include ["<](.+)[">]', path.read_text(), re.MULTILINE)
            waiting += [folder / name for name in names for folder in (ROOT, ROOT / "core/include")]
    return seen


def check(name: str, sources: list[Path], flags: list[str]) -> bool:
    digest = hashlib.sha256(" ".join([TIDY, *flags]).replace(str(ROOT), "").encode())
    for path in sorted(with_includes(sources) | {ROOT / ".clang-tidy", Path(__file__).resolve()}):
        digest.update(path.read_bytes())
    stamp = PASSED / digest.hexdigest()
    if stamp.exists():
        return True
    # The static analyzer looks into included .cpp files only if the main file has this in its name.
    unit = BUILD / "lint" / f"UnifiedSource-{name}.cpp"
    unit.write_text("".join(f'#include "{source}" // NOLINT(bugprone-suspicious-include)\n' for source in sources))
    own_headers = f"--header-filter=^{re.escape(str(ROOT))}/(app|core|tests|ui)/"
    command = [TIDY, "--quiet", f"--config-file={ROOT / '.clang-tidy'}", own_headers, str(unit)]
    # At its default depth the analyzer spends minutes inside the standard library.
    command += ["--", *flags, "-Xclang", "-analyzer-config", "-Xclang", "mode=shallow"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    print(f"clang-tidy {name}: {'clean' if result.returncode == 0 else 'FAILED'}", flush=True)
    if result.returncode != 0:
        print(result.stdout, result.stderr, flush=True)
        return False
    stamp.touch()
    return True


def check_python() -> bool:
    folders = (ROOT / name for name in (".ci", "app", "packaging", "resources", "tests"))
    found = {str(path.relative_to(ROOT)) for folder in folders for ending in ("py", "pyi") for path in folder.rglob(f"*.{ending}")}
    new = sorted((found | {"setup.py"}) - OLDER_PYTHON)
    ruff = [str(BUILD / "linters/bin/ruff"), "check", "--no-cache"]
    mypy = ["/usr/bin/mypy", "--strict", "--follow-imports=silent", f"--cache-dir={BUILD / 'mypy'}"]
    checks = [(ruff, new), (mypy, [path for path in new if not path.startswith("tests/")])]
    return all([subprocess.run([*command, *files], cwd=ROOT, check=False).returncode == 0 for command, files in checks if files])


def main() -> int:
    formatted = subprocess.run([FORMAT, "--dry-run", "--Werror", *map(str, own_files())], check=False).returncode == 0
    layered = subprocess.run([sys.executable, str(ROOT / ".ci/folders.py")], check=False).returncode == 0
    (BUILD / "lint").mkdir(exist_ok=True)
    PASSED.mkdir(parents=True, exist_ok=True)
    largest_first = sorted(units().items(), key=lambda unit: -len(unit[1][0]))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        tidy = list(pool.map(lambda unit: check(unit[0], *unit[1]), largest_first))
    return 0 if check_python() and formatted and layered and all(tidy) else 1


if __name__ == "__main__":
    sys.exit(main())

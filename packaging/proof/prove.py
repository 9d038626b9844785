#!/usr/bin/env python3
"""Tries what `packaging/bootstrap package` has made, and the README's commands, each in a fresh Debian system.

It needs root, and Debian's debootstrap, xvfb, openbox, xdotool and imagemagick. A system in which a claim fails is kept.
"""

import argparse
import json
import re
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import quote

from root import HOME, Root, Screen, expect, wait_for, window_of

SOURCE = Path(__file__).resolve().parents[2]
PACKAGES = SOURCE / "build/packages"
ENTRY = "applications/org.kernlathe.Kernlathe.desktop"
PYTHON = "~/venv/bin/python"
NUMBERS = "10.5\n20.5\n30.5\n40.5\n"


def platforms(root: Root) -> list[str]:
    return [device["platform"] for device in json.loads(root.run("kernlathe-cli devices --json"))["devices"]]


def use_command_line(root: Root, prefix: str) -> None:
    kernels = shlex.quote(f"{prefix}/share/kernlathe/kernels")
    root.run(f"mkdir work; kernlathe-cli run {kernels}/vignette/vignette.klathe --out dst=work/cli.ppm")
    count = len(list(SOURCE.glob("kernels/*/*.klathe")))
    expect(f"{count} passed, 0 failed" in root.run(f"kernlathe-cli test {kernels}"), "all examples run")
    trace = json.loads(root.run(f"kernlathe-cli trace {kernels}/vignette/vignette.klathe --element dst=30,40 --json"))
    expect(trace["work_item"][:2] == [30, 40] and trace["events"][trace["focus"]]["writes"], "a pixel is traced to its work-item")
    for ending in ("png", "jpg", "tiff", "webp"):
        root.run(f"kernlathe-cli run {kernels}/sepia/sepia.klathe --out dst=work/a.{ending}")
        root.run(f"kernlathe-cli run {kernels}/grey/grey.klathe --in src=work/a.{ending}")


def run_in_window(root: Root, screen: Screen) -> None:
    screen.do("key", "F5")
    log = root.home / ".local/state/kernlathe/kernlathe.log"
    wait_for(lambda: re.search("Run on .*: ok", log.read_text()), "F5 runs it")
    time.sleep(1)


def save_result(root: Root, screen: Screen) -> None:
    run_in_window(root, screen)
    screen.answer("ctrl+e", "Save Data", f"{HOME}/work/window.ppm")
    saved = root.home / "work/window.ppm"
    wait_for(saved.exists, "the result is saved")
    expect(saved.read_bytes() == (root.home / "work/cli.ppm").read_bytes(), "it is the command line's result")


def use_window(root: Root, data_folder: str, screenshot: Path) -> None:
    root.run("rm -rf .cache")
    command = root.run(f"sed -n 's/^Exec=\\(.*\\) %F$/\\1/p' '{data_folder}/{ENTRY}'")
    began = time.monotonic()
    with window_of(root, command, screenshot) as screen:
        window = screen.window("Kernlathe")
        time.sleep(1)
        screen.do("mousemove", "--window", window, 450, 220, "click", 1)
        screen.window("vignette")
        save_result(root, screen)
        print(f"  From the menu entry to a saved result, with cold caches: {time.monotonic() - began:.0f} s")
        screen.window("vignette")
        screen.do("key", "ctrl+1", "ctrl+Home")
        screen.type_line("// Mine.")
        screen.answer("ctrl+s", "Read-Only", f"{HOME}/work/mine")
        wait_for((root.home / "work/mine/vignette/vignette.klathe").exists, "the edited example is saved as a copy")
    expect(root.run("head -n 1 work/mine/vignette/vignette.cl") == "// Mine.\n", "the copy has the edit")
    root.run("kernlathe-cli run work/mine/vignette/vignette.klathe --out dst=work/mine.ppm; cmp work/mine.ppm work/cli.ppm")


def use_libraries(root: Root, prefix: str) -> None:
    root.install("--no-install-recommends g++ cmake make ocl-icd-libopencl1")
    build = f"cmake -B build -DCMAKE_PREFIX_PATH='{prefix}' >log; cmake --build build >log; build/line"
    root.run(f"cp -r '{prefix}/share/doc/libkernlathe-dev/example' work/line")
    expect(root.run(f"cd work/line; {build}") == NUMBERS, "the manual's example works with Kernlathe::offload")
    expect(re.search(r"libOpenCL\S+ => (/usr)?/lib/", root.run("ldd work/line/build/line")), "on the machine's own loader")
    root.run("cd work/line; kernlathe-cli capture -o captures -- build/line")
    replay = json.loads(root.run("kernlathe-cli run work/line/captures/*-apply/apply.klathe --json"))
    expect(replay["expectations_met"] == ["x"], "its launch is captured, and replays")
    to_core = r"sed -i 's/::offload/::core/; s/\bOffload/IsolatedOffload/' CMakeLists.txt main.cpp"
    expect(root.run(f"cd work/line; {to_core}; {build}") == NUMBERS, "and with Kernlathe::core")


def use_python(root: Root, python: str, first: str = "") -> None:
    blocks = re.findall(r"```python\n(.*?)```", (SOURCE / "docs/python.md").read_text(), re.DOTALL)
    (root.path / "srv/manual.py").write_text(first + "".join(blocks))
    package = root.run(f"{python} -c 'import kernlathe; print(kernlathe.__path__[0])'").strip()
    script = f"mkdir -p work/python; cd work/python; ln -s '{package}/share/kernlathe/kernels' .; {python} /srv/manual.py"
    expect("saved" in root.run(script), "the examples of the Python manual run")


def prove_deb(root: Root, screenshot: Path) -> None:
    root.give(*PACKAGES.glob("*.deb"))
    root.install("/srv/kernlathe_*.deb")
    expect(platforms(root) == ["Portable Computing Language"], "PoCL came with it")
    use_command_line(root, "/usr")
    expect("Checked by Oclgrind" in root.run("kernlathe-cli check /usr/share/kernlathe/kernels/life/life.klathe"), "so did Oclgrind")
    use_window(root, "/usr/share", screenshot)
    expect("application/x-kernlathe:*.klathe" in root.run("cat /usr/share/mime/globs"), ".klathe has its type")
    root.install("/srv/libkernlathe-dev_*.deb")
    use_libraries(root, "/usr")
    root.install("/srv/python3-kernlathe_*.deb")
    use_python(root, "python3")
    root.as_root("python3 -c 'import kernlathe'")
    root.as_root("apt-get purge --yes kernlathe")
    expect(not root.as_root("find /usr /etc -iname '*kernlathe*'"), "nothing of it is left")


def prove_installer(root: Root, screenshot: Path) -> None:
    root.give(*PACKAGES.glob("*.run"))
    before = root.files_at_home()
    prefix = f"{HOME}/my programs/kérn lathe"
    install = f"sh /srv/*.run --prefix '{prefix}'"
    root.run(install)
    expect(platforms(root) == ["Portable Computing Language"], "it brings a CPU runtime")
    use_command_line(root, prefix)
    use_window(root, f"{HOME}/.local/share", screenshot)

    code, output = root.attempt(f"head -c 9000000 /srv/*.run >work/cut.run; sh work/cut.run --prefix '{prefix}'")
    expect(code == 2 and "damaged" in output and platforms(root), "a damaged installer leaves the earlier installation")
    code, output = root.attempt("sh /srv/*.run --prefix work")
    expect(code == 2 and "has other files" in output, "a folder with other files is refused")
    root.run(f"echo mine >'{prefix}/bin/notes'; {install}; mv '{prefix}/bin/notes' work")
    root.run(f"mv '{prefix}' moved; moved/bin/kernlathe-cli test moved/share/kernlathe/kernels/life; mv moved '{prefix}'")
    print("  ok: it can be installed again, and moved")

    root.install("--no-install-recommends pocl-opencl-icd shared-mime-info desktop-file-utils")
    root.run(install)
    log = root.run("kernlathe-cli test work/mine >/dev/null; grep Started .local/state/kernlathe/kernlathe-cli.log | tail -n 1")
    expect(log.endswith(" for libpocl.so.2\n") or prefix not in log, "the machine's own driver is used where there is one")
    expect("*.klathe" in root.run("cat .local/share/mime/globs"), ".klathe has its type")
    root.run(f"desktop-file-validate .local/share/{ENTRY}")
    use_libraries(root, prefix)

    root.run(f"'{prefix}/uninstall' --purge; rm -r work")
    # These are PoCL's, Qt's and fontconfig's, and the folders that settings and logs were in.
    others = r"\.cache(/(pocl|fontconfig).*)?|\.config(/QtProject.conf)?|\.local(/state)?"
    left = sorted(path for path in root.files_at_home() - before if not re.fullmatch(others, path))
    expect(not left, f"nothing of it is left {left or ''}")


def install_in_venv(root: Root, wanted: str, from_index: list[str]) -> None:
    """This machine's pip fetches what comes from the index, since only it knows the proxies and certificates."""
    subprocess.run([sys.executable, "-m", "pip", "download", "--quiet", "--dest", root.path / "srv", *from_index], check=True)
    root.run(f"python3 -m venv venv; {PYTHON} -m pip install --no-index --find-links /srv {wanted}")


def prove_wheel(root: Root, screenshot: Path) -> None:
    root.give(*PACKAGES.glob("*.whl"))
    root.install("--no-install-recommends python3-venv libglib2.0-0")
    install_in_venv(root, "/srv/kernlathe-*.whl PySide6-Essentials", ["numpy", "PySide6-Essentials"])
    use_python(root, PYTHON, "import PySide6.QtCore\n")
    source = "kernel void twice(global int* x) { x[get_global_id(0)] *= 2; }"
    call = f'import kernlathe, time; kernlathe.Kernel("{source}").open(x=[1, 2, 3]); time.sleep(600)'
    with window_of(root, f"{PYTHON} -c '{call}'", screenshot) as screen:
        screen.window("kernel.klathe")
        run_in_window(root, screen)


def give_sudo(root: Root) -> None:
    """`packaging/bootstrap` uses it to install packages."""
    root.install("--no-install-recommends sudo")
    root.as_root("echo 'user ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/user")


def prove_git(root: Root, _screenshot: Path) -> None:
    give_sudo(root)
    subprocess.run(["git", "clone", "--quiet", "--no-local", SOURCE, root.home / "kernlathe"], check=True)
    root.as_root(f"chown -R user '{HOME}'")
    root.run("kernlathe/packaging/bootstrap dependencies")
    install_in_venv(root, f"git+file://{quote(HOME)}/kernlathe", ["numpy", "setuptools", "wheel", "pybind11"])
    root.run("rm -rf kernlathe")
    use_python(root, PYTHON)


def prove_readme(root: Root, screenshot: Path) -> None:
    """On the last commit."""
    give_sudo(root)
    subprocess.run(["git", "-C", SOURCE, "archive", "--prefix=kernlathe/", "-o", root.path / "srv/source.tar", "HEAD"], check=True)
    run, test = re.findall(r"^    (packaging/bootstrap \w+)", (SOURCE / "README.md").read_text(), re.MULTILINE)[:2]
    root.run("tar -xf /srv/source.tar; mkdir work")
    expect("The picture is" in root.run(f"cd kernlathe; {run}"), f"{run} runs the example with no display")
    root.run("kernlathe/build/bin/kernlathe-cli run kernlathe/kernels/vignette/vignette.klathe --out dst=work/cli.ppm")
    with window_of(root, f"cd kernlathe; {run}", screenshot) as screen:
        screen.window("vignette", seconds=1800)
        save_result(root, screen)
    expect("100% tests passed" in root.run(f"cd kernlathe; {test} 2>&1 | tee ../test.log"), f"{test} passes")


def main() -> None:
    proofs = {"deb": prove_deb, "installer": prove_installer, "wheel": prove_wheel, "git": prove_git, "readme": prove_readme}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", choices=proofs)
    parser.add_argument("--suite", default="bookworm")
    parser.add_argument("--mirror", default="http://deb.debian.org/debian")
    parser.add_argument("--work", type=Path, default=Path("/var/tmp/kernlathe-proof"), help="for the systems and screenshots")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    for name in options.names:
        root = Root(options.work, options.suite, options.mirror)
        print(f"{name}, in {root.path}", flush=True)
        expect(not any(map(root.has, ["cc", "gcc", "clang", "ld", "as"])), "the system has no compiler and no binutils")
        proofs[name](root, options.work / f"{name}-{options.suite}.png")
        shutil.rmtree(root.path)


if __name__ == "__main__":
    main()

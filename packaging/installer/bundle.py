#!/usr/bin/env python3
"""Makes the self-extracting installer from a build on Debian: bundle.py BUILD_FOLDER OUTPUT_FOLDER.

Each program and library finds what it needs by its own RUNPATH. No variable is set, so a machine's own driver loads its
own LLVM, and never the one that is brought here.
"""

import os
import platform
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

HERE = Path(__file__).resolve().parent
SYSTEM_LIBRARIES = Path(f"/usr/lib/{platform.machine()}-linux-gnu")
# Drivers need the machine's own versions of these.
LEFT_TO_THE_MACHINE = {"libc6", "libgcc-s1", "libstdc++6"}
QT_PLUGINS = [
    "iconengines/libqsvgicon.so",
    "imageformats/libqsvg.so",
    "platforminputcontexts/libcomposeplatforminputcontextplugin.so",
    "platforminputcontexts/libibusplatforminputcontextplugin.so",
    "platforms/libqoffscreen.so",
    "platforms/libqxcb.so",
]
FONTS = ["DejaVuSans.ttf", "DejaVuSans-Bold.ttf", "DejaVuSansMono.ttf", "DejaVuSansMono-Bold.ttf"]


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def files_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_symlink() or path.is_file())


def is_elf(path: Path) -> bool:
    with path.open("rb") as file:
        return not path.is_symlink() and file.read(4) == b"\x7fELF"


def package_of(path: Path) -> str:
    """dpkg knows some files by their names from before /lib became /usr/lib."""
    return re.split("[:,]", output_of("dpkg-query", "--search", "*" + str(path.resolve()).removeprefix("/usr")))[0]


class Bundle:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.libraries = root / "lib/bundled"
        self.loader = self.libraries / "loader"
        # These are all headers, so no file of theirs shows that they are here.
        self.packages: set[str] = {"libcli11-dev", "nlohmann-json3-dev"}

    def take(self, source: Path, target: Path) -> None:
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, target)
        self.packages.add(package_of(source))

    def add_qt(self) -> None:
        for name in QT_PLUGINS:
            self.take(SYSTEM_LIBRARIES / "qt6/plugins" / name, self.libraries / "plugins" / name)
        (self.root / "bin/qt.conf").write_text("[Paths]\nPrefix = ../lib/bundled\nPlugins = plugins\n")
        for name in FONTS:
            self.take(Path("/usr/share/fonts/truetype/dejavu", name), self.root / "share/kernlathe/fonts" / name)

    def add_pocl(self) -> None:
        """PoCL looks for its devices in pocl/ beside its library, and for its data in ../../share/pocl."""
        self.take(SYSTEM_LIBRARIES / "libpocl.so.2", self.root / "lib/pocl/libpocl.so.2")
        for device in files_in(SYSTEM_LIBRARIES / "pocl"):
            self.take(device, self.root / "lib/pocl/pocl" / device.name)
        for path in files_in(Path("/usr/share/pocl")):
            self.take(path, self.root / path.relative_to("/usr"))
        linker = self.root / "libexec/kernlathe/linker"
        self.take(Path("/usr/bin/ld.bfd"), linker / "ld")
        self.take(Path(output_of("g++", "-print-libgcc-file-name").strip()), linker / "libgcc.a")
        # The link names these. A kernel gets their functions from the worker when it is loaded, so they can be empty.
        for name in ("libc.a", "libm.a", "libgcc_s.a"):
            (linker / name).write_text("!<arch>\n")

    def add_needed_libraries(self) -> None:
        listing = output_of("ldd", *filter(is_elf, files_in(self.root)))
        # PoCL's devices need its library and each other, which it loads itself.
        own = {path.name for path in files_in(self.root)}
        if missing := set(re.findall(r"(\S+) => not found", listing)) - own:
            sys.exit(f"These libraries are not installed: {', '.join(sorted(missing))}")
        for name, path in set(re.findall(r"(\S+) => (/.+) \(0x", listing)):
            if name not in own and package_of(Path(path)) not in LEFT_TO_THE_MACHINE:
                self.take(Path(path), (self.loader if name.startswith("libOpenCL") else self.libraries) / name)

    def set_run_paths(self) -> None:
        for path in filter(is_elf, files_in(self.root)):
            # The loader opens drivers by their bare names, and must find the machine's.
            # The capture layer needs no library of ours, and is loaded into users' programs.
            if path.parent == self.loader or path.name == "kernlathe-layer.so":
                continue
            # A user's program keeps the machine's loader, which may find drivers that this one does not.
            folders = [self.libraries] if path.name.startswith("libkernlathe-") else [self.libraries, self.loader]
            run_path = ":".join(f"$ORIGIN/{os.path.relpath(folder, path.parent)}" for folder in folders)
            output_of("patchelf", "--set-rpath", run_path, path)

    def add_licences(self) -> None:
        folder = self.root / "share/doc/kernlathe"
        shutil.copytree("/usr/share/common-licenses", folder / "common-licenses")
        (folder / "bundled").mkdir()
        for package in self.packages:
            shutil.copy(f"/usr/share/doc/{package}/copyright", folder / "bundled" / package)
        form = "${Package}: ${source:Package} ${source:Version}\n"
        (folder / "bundled/README").write_text(
            "This installation has files of the Debian packages below, unchanged but for their RUNPATH. The file of each\n"
            "name here has its licence. Their sources are Debian's source packages, at https://snapshot.debian.org/.\n\n"
            + output_of("dpkg-query", "--show", f"--showformat={form}", *sorted(self.packages))
        )

    def add_all(self) -> None:
        self.add_qt()
        self.add_pocl()
        self.add_needed_libraries()
        self.set_run_paths()
        self.add_licences()

    def finish(self) -> list[Path]:
        """Returns all its files."""
        # An upgrade replaces the examples, so the window must offer to save a copy of them.
        for path in files_in(self.root / "share/kernlathe/kernels"):
            path.chmod(0o444)
        shutil.copy(HERE / "uninstall", self.root)
        listing = self.root / "share/kernlathe/installed/files"
        listing.parent.mkdir()
        listing.touch()
        files = files_in(self.root)
        listing.write_text("".join(f"{path.relative_to(self.root)}\n" for path in files))
        return files


def header_with(values: Iterable[tuple[str, object]]) -> str:
    text = (HERE / "header.sh").read_text()
    for key, value in [*values, ("PAYLOAD_LINE", text.count("\n") + 1)]:
        text = text.replace(f"@{key}@", str(value))
    return text


def main(build: Path, output: Path) -> None:
    root = build / "packaging/installer"
    shutil.rmtree(root, ignore_errors=True)
    output_of("cmake", "--install", build, "--prefix", root, "--strip")
    version = output_of(root / "bin/kernlathe-cli", "--version").split()[-1]
    bundle = Bundle(root)
    bundle.add_all()
    size = sum(path.lstat().st_size for path in bundle.finish())

    (entry,) = (root / "share/applications").iterdir()
    installer = output / f"kernlathe-{version}-{platform.machine()}.run"
    installer.write_text(
        header_with([("VERSION", version), ("MACHINE", platform.machine()), ("MEBIBYTES", size >> 20), ("ID", entry.stem)])
    )
    with installer.open("ab") as file:
        pack = ["tar", "--create", "--use-compress-program=pigz", "--owner=0", "--group=0", "--sort=name", "."]
        subprocess.run(pack, cwd=root, stdout=file, check=True)
    installer.chmod(0o755)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve())

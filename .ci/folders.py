"""Holds every #include in the product against the table of folders in docs/architecture.md.

A row of that table names a folder, its job, and what it may use: other folders, and libraries. A folder may also use
whatever folders those may use, but not their libraries. A row that ends in /* stands for each subfolder separately.
"""

import re
import sys
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

# The headers of each library, by the name that the table has for it. All folders may use the standard library and these.
EVERYWHERE = r"[a-z_]+$|fmt/|spdlog/|emmintrin\.h"
LIBRARIES = {
    "Clang": r"clang/|llvm/|opencl-c-base\.h",
    "CLI11": r"CLI/",
    "image libraries": r"png\.h|jpeglib\.h|jerror\.h|tiffio\.h|webp/|libexif/",
    "nlohmann-json": r"nlohmann/",
    "OpenCL": r"CL/",
    "POSIX": r"sys/|(unistd|fcntl|poll|spawn|dlfcn|link|fnmatch|pthread)\.h",
    "pybind11": r"pybind11/",
    "QScintilla": r"Qsci/",
    "Qt": r"Q\w+$",
    "toml++": r"toml\+\+/",
    "Windows": r"(windows|io|psapi|shlwapi)\.h",
}


@dataclass
class Table:
    uses: dict[str, list[str]]

    def row_of(self, folder: str) -> str | None:
        return next((row for row in self.uses if fnmatch(folder, row) and folder.count("/") == row.count("/")), None)

    def folder_of(self, file: str) -> str | None:
        """The innermost folder above the file that has a row."""
        return next((str(above) for above in Path(file).parents if self.row_of(str(above))), None)

    def reaches(self, row: str, folder: str, visited: tuple[str, ...] = ()) -> bool:
        further = [each for each in self.uses[row] if each not in LIBRARIES and each not in visited]
        return any(
            each in (folder, self.row_of(folder)) or self.reaches(self.row_of(each) or each, folder, (*visited, each))
            for each in further
        )


def read_table(manual: str) -> Table:
    rows = re.findall(r"^\| ((?:core|app|ui)[\w/*]*) \|[^|]*\|([^|]*)\|$", manual, re.MULTILINE)
    return Table({folder: [each.strip() for each in uses.split(",") if each.strip()] for folder, uses in rows})


def mistakes_in_table(table: Table) -> list[str]:
    unknown = [
        f"{row} is said to use '{each}', which is neither a folder in the table nor a known library"
        for row, uses in table.uses.items()
        for each in uses
        if each not in LIBRARIES and not table.row_of(each)
    ]
    return unknown or [f"{row} uses itself through other folders" for row in table.uses if table.reaches(row, row)]


def mistake_in_include(table: Table, folder: str, header: str) -> str | None:
    row = table.row_of(folder) or folder
    if re.match(r"(core|app|ui|tests|kernlathe)/", header):
        used = table.folder_of(f"core/include/{header}" if header.startswith("kernlathe/") else header) or header
        return None if used == folder or table.reaches(row, used) else f"{folder} may not use {used}"
    # A generated file holds the text of a resource.
    if re.match(EVERYWHERE, header) or re.fullmatch(r"[\w.-]+\.(inc|moc)", header):
        return None
    library = next((name for name, headers in LIBRARIES.items() if re.match(headers, header)), None)
    if library is None:
        return f"'{header}' is neither a path from the project's root nor a header of a library in .ci/folders.py"
    return None if library in table.uses[row] else f"{folder} may not use {library}"


def mistakes_in(root: Path) -> list[str]:
    table = read_table((root / "docs/architecture.md").read_text())
    mistakes = [f"docs/architecture.md: {mistake}" for mistake in mistakes_in_table(table)]
    if mistakes:
        return mistakes
    for path in sorted(path for top in ("app", "core", "ui") for path in (root / top).rglob("*")):
        if path.suffix not in (".h", ".cpp", ".inc"):
            continue
        file = str(path.relative_to(root))
        folder = table.folder_of(file)
        if folder is None:
            mistakes.append(f"{file}: its folder has no row in docs/architecture.md")
            continue
        for number, line in enumerate(path.read_text().splitlines(), 1):
            include = re.match(r'\s*#\s*include\s*["<](.+)[">]', line)
            if include and (mistake := mistake_in_include(table, folder, include[1])):
                mistakes.append(f"{file}:{number}: {mistake}")
    return mistakes


def main() -> int:
    mistakes = mistakes_in(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parent.parent)
    print("\n".join(mistakes) or "folders: clean")
    return 1 if mistakes else 0


if __name__ == "__main__":
    sys.exit(main())

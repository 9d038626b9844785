"""A fresh Debian system in a folder, with an ordinary user, and a screen on which that user's windows appear."""

import os
import shlex
import shutil
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

HOME = "/home/a user"
Found = TypeVar("Found")


def expect(holds: object, claim: str) -> None:
    if not holds:
        raise SystemExit(f"NOT SO: {claim}")
    print(f"  ok: {claim}", flush=True)


def wait_for(find: Callable[[], Found], claim: str, seconds: float = 90) -> Found:
    deadline = time.monotonic() + seconds
    while not (found := find()) and time.monotonic() < deadline:
        time.sleep(0.2)
    expect(found, claim)
    return found


class Root:
    def __init__(self, work: Path, suite: str, mirror: str) -> None:
        base = work / suite
        if not (base / "etc/debian_version").exists() or (base / "debootstrap").exists():
            subprocess.run(["debootstrap", "--variant=minbase", suite, base, mirror], check=True, stdout=subprocess.DEVNULL)
        self.path = work / f"root-{os.getpid()}"
        subprocess.run(["cp", "--archive", base, self.path], check=True)
        self.home = self.path / HOME.lstrip("/")
        self.display = ""
        for name in ("hosts", "resolv.conf"):
            shutil.copy(Path("/etc", name), self.path / "etc")
        self.as_root(f"useradd --uid 1000 --create-home --home-dir '{HOME}' user")

    def command(self, script: str, as_user: bool) -> list[str]:
        """Mounts are made in a namespace of their own, so they end with the command, and the root can be deleted."""
        root = shlex.quote(str(self.path))
        mounts = f"mount --bind {root} {root} && mount -t proc proc {root}/proc && mount --rbind /dev {root}/dev"
        mounts += f" && mount --rbind /sys {root}/sys"
        path = f"{HOME}/.local/bin:/usr/bin" if as_user else "/usr/sbin:/usr/bin"
        variables = [f"HOME={HOME if as_user else '/root'}", f"PATH={path}", "LANG=C.UTF-8", "DEBIAN_FRONTEND=noninteractive"]
        variables += [f"DISPLAY={self.display}"] if self.display else []
        user = ["--userspec=1000:1000"] if as_user else []
        enter = ["chroot", *user, str(self.path), "env", "-i", *variables, "bash", "-eo", "pipefail", "-c", f"cd\n{script}"]
        return ["unshare", "--mount", "sh", "-c", f'{mounts} && exec "$@"', "sh", *enter]

    def attempt(self, script: str, as_user: bool = True) -> tuple[int, str]:
        done = subprocess.run(
            self.command(script, as_user), stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        return done.returncode, done.stdout

    def run(self, script: str, as_user: bool = True) -> str:
        code, output = self.attempt(script, as_user)
        if code != 0:
            raise SystemExit(f"{output[-8000:]}\nFAILED with {code}: {script}")
        return output

    def as_root(self, script: str) -> str:
        return self.run(script, as_user=False)

    def install(self, packages: str) -> None:
        self.as_root(f"apt-get update; apt-get install --yes {packages}")

    def give(self, *files: Path) -> None:
        """Puts them in /srv, where the user can read them and no more."""
        for file in files:
            shutil.copy(file, self.path / "srv")

    def has(self, program: str) -> bool:
        return self.attempt(f"command -v {program}")[0] == 0

    def files_at_home(self) -> set[str]:
        return {str(path.relative_to(self.home)) for path in self.home.rglob("*")}


class Screen:
    """Xvfb and its window manager run outside the root, which thus gets no library from them."""

    def __init__(self, display: str) -> None:
        self.environment = {**os.environ, "DISPLAY": display}

    def do(self, *words: object) -> str:
        return subprocess.run(["xdotool", *map(str, words)], env=self.environment, capture_output=True, text=True).stdout

    def window(self, title: str, seconds: float = 90) -> str:
        found = wait_for(lambda: self.do("search", "--onlyvisible", "--name", title).split(), f"a window '{title}' shows", seconds)
        self.do("windowactivate", "--sync", found[0])
        return found[0]

    def answer(self, keys: str, title: str, text: str) -> None:
        """Presses the keys until they open that dialog, and types into it."""
        wait_for(lambda: self.do("search", "--onlyvisible", "--name", title) or self.do("key", keys, "sleep", 1), f"{keys} asks for a name")
        self.window(title)
        self.do("key", "ctrl+a")
        self.type_line(text)

    def type_line(self, text: str) -> None:
        self.do("type", text)
        self.do("key", "Return")

    def photograph(self, path: Path) -> None:
        subprocess.run(["import", "-window", "root", path], env=self.environment, check=True)


@contextmanager
def window_of(root: Root, script: str, screenshot: Path) -> Iterator[Screen]:
    """Runs the script as the user, on a new screen, and photographs that at the end."""
    server = ["Xvfb", "-displayfd", "1", "-screen", "0", "1366x768x24", "-noreset"]
    started = [subprocess.Popen(server, stdout=subprocess.PIPE, text=True, start_new_session=True)]
    try:
        assert started[0].stdout
        root.display = ":" + started[0].stdout.readline().strip()
        screen = Screen(root.display)
        started.append(subprocess.Popen(["openbox"], env=screen.environment, stderr=subprocess.DEVNULL, start_new_session=True))
        with (root.path / "window.log").open("w") as log:
            started.append(subprocess.Popen(root.command(script, True), stdout=log, stderr=log, start_new_session=True))
        try:
            yield screen
        finally:
            screen.photograph(screenshot)
    finally:
        root.display = ""
        for process in reversed(started):
            os.killpg(process.pid, signal.SIGTERM)
            process.wait()

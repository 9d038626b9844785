"""Project files, and saving a call as one."""

import os
import re
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from kernlathe import Kernel, KernelWarning, Project, output
from support import (
    CLI,
    LINE,
    ROOT,
    TWICE,
    assert_same,
    floats,
    picture,
    refusal,
    sepia_of,
    start_python,
)

SEPIA = ROOT / "kernels/sepia/sepia.klathe"


def project_of(data, rest=""):
    Path("twice.cl").write_text(TWICE)
    Path("p.klathe").write_text(f"""format = 1
        program.sources = ["twice.cl"]
        params.n = 4
        data.x = {data}
        step = [{{ kernel = "twice", global = "x.count", args.x = "x" }}]
        {rest}""")
    return Project("p.klathe")


def cli_result(project, name):
    subprocess.run([CLI, "run", project, "--out", f"{name}=out.npy"], check=True)
    return np.load("out.npy")


def test_a_picture_of_any_size_replaces_the_file_of_padded_data():
    sepia = Project(SEPIA)
    src = picture(7, 21)
    result = sepia.run(data={"src": src}, params={"strength": 0.5})
    assert result["dst"].dtype == np.uint8
    np.testing.assert_allclose(result["dst"], (src + sepia_of(src)) / 2, atol=1.5, rtol=0.2)
    assert result.timings["kernel_ms"] > 0
    assert result.workarounds == []
    dst = np.empty_like(src)
    sepia.run({"src": src, "dst": output(dst)}, {"strength": 0})
    assert_same(dst, src)
    assert_same(sepia.run()["dst"], cli_result(SEPIA, "dst"))


def test_mistakes_are_named():
    sepia = Project(SEPIA)
    for given, words in (
        ({"data": {"src": picture(4, 4).astype(np.uint16)}}, ("'src'", "rgb8 (uint8)", "uint16")),
        ({"data": {"src": picture(4, 4, 4)}}, ("3 numbers",)),
        ({"data": {"src": picture(4, 4), "dst": picture(2, 2)}}, ("'dst'", "4x4", "2x2")),
        ({"data": {"scr": picture(4, 4)}}, ("no data 'scr'",)),
        ({"data": {"src": [1, 2]}}, ("not a list",)),
        ({"params": {"strenght": 1}}, ("'strength'",)),
    ):
        with refusal(*words):
            sepia.run(**given)
    with refusal("missing.klathe"):
        Project("missing.klathe")
    with pytest.raises(KeyError, match="It has dst"):
        sepia.run()["tmp"]


def test_a_size_that_is_worked_out_is_not_replaced():
    project = project_of('{ count = "n", fill = 1 }')
    with refusal("4", "the array is 6"):
        project.run({"x": floats(6)})
    assert_same(project.run({"x": floats(2, 3)}, {"n": 6})["x"], 2 * floats(2, 3))


def test_data_keeps_the_type_of_its_file():
    np.save("x.npy", floats(3))
    project = project_of('{ file = "x.npy" }')
    assert_same(project.run({"x": floats(5)})["x"], 2 * floats(5))
    with refusal("float32", "int32"):
        project.run({"x": np.zeros(3, np.int32)})


def test_expectations_count_only_for_the_project_as_written():
    project = project_of("{ count = 4, fill = 1 }", "expect.x.fill = 3")
    with refusal("'x'", status="mismatch"):
        project.run()
    assert_same(project.run({"x": floats(4)})["x"], 2 * floats(4))


def test_frames_carry_their_data_and_an_edited_source_counts():
    project = project_of("{ count = 2, fill = 1 }", 'play.carry.x = "x"')
    assert project.run(frames=3)["x"].tolist() == [8, 8]
    Path("twice.cl").write_text(TWICE.replace("*= 2", "*= 10"))
    assert project.run()["x"].tolist() == [10, 10]


def test_warnings_and_printed_text_are_passed_on(capsys):
    with pytest.warns(KernelWarning, match="break the rule") as warned:
        project_of("{ count = 2, fill = 1 }", 'tune.require = "n > 4"').run()
    assert warned[0].filename == __file__
    assert Kernel('kernel void say(int n) { printf("%d!\\n", n); }').run(n=7, global_size=1).printed == "7!\n"
    assert capsys.readouterr().out == "7!\n"


def test_a_saved_kernel_gives_the_same_on_the_command_line():
    Path("headers").mkdir()
    Path("headers/line.h").write_text(LINE.replace("+ line.offset", "+ line.offset + MORE + sizeof(BRACES)"))
    apply = Kernel('#include "line.h"', include=["headers"], defines={"MORE": 2, "BRACES": "(char[]){1}"})
    given = {"x": floats(3, 4).T, "line": {"slope": 0.1}}
    wanted = apply.run(**given)["x"]
    assert wanted[0, 0] == 3
    saved = apply.save("saved", **given).relative_to(Path.cwd())
    os.rename("saved", "moved")
    Path("headers/line.h").unlink()
    assert_same(cli_result(Path("moved", *saved.parts[1:]), "x"), wanted)
    with refusal("exists already"):
        apply.save("moved", **given)


def test_a_saved_project_has_the_arrays_and_keeps_its_comments():
    given = {"data": {"src": picture(5, 6)}, "params": {"strength": 0.25}}
    saved = Project(SEPIA).save("saved", **given)
    assert_same(cli_result(saved, "dst"), Project(SEPIA).run(**given)["dst"])
    assert saved.read_text().startswith("# Sepia")
    assert not list(Path("saved").rglob("*.png"))


def test_one_call_opens_the_window(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    with refusal("no display"):
        Kernel(TWICE).open(x=floats(4))
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    saved = Kernel(TWICE).open(x=floats(4))
    settings = Path(os.environ["XDG_CONFIG_HOME"], "kernlathe/Kernlathe.conf")

    def is_among_recent_files():
        return settings.exists() and saved.parent.name in settings.read_text()

    try:
        deadline = time.monotonic() + 60
        while not is_among_recent_files() and time.monotonic() < deadline:
            time.sleep(0.1)
        assert is_among_recent_files()
    finally:
        for children in Path("/proc/self/task").glob("*/children"):
            for child in children.read_text().split():
                if os.fsencode(saved) in Path("/proc", child, "cmdline").read_bytes():
                    os.kill(int(child), signal.SIGKILL)
    assert_same(np.load(saved.with_name("x.npy")), floats(4))


def test_the_manual_runs():
    Path("kernels").symlink_to(ROOT / "kernels")
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    python = start_python("\n".join(blocks))
    printed = python.communicate()[0]
    assert python.returncode == 0, printed
    assert "'value': 60" in printed

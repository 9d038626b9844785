"""What was written for a release's Python module still works."""

import runpy
import shutil
from pathlib import Path

import pytest


@pytest.mark.filterwarnings("ignore::kernlathe.KernelWarning")
@pytest.mark.parametrize("release", ["0.2.0"])
def test_its_script_runs(release):
    shutil.copytree(Path(__file__).parents[1] / "release" / release, ".", dirs_exist_ok=True)
    assert runpy.run_path("script.py")["status"] == "bad-input"

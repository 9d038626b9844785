"""CTest names the package, the drivers and their caches. Everything else starts empty."""

import os
import tempfile

import pytest

home = tempfile.TemporaryDirectory(prefix="kernlathe tést ")
for kind in ("CACHE", "CONFIG", "STATE"):
    os.environ[f"XDG_{kind}_HOME"] = f"{home.name}/{kind}"
os.environ.pop("OCL_ICD_FILENAMES", None)


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def pytest_unconfigure():
    home.cleanup()

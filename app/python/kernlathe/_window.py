"""Starting the window."""

import os
import subprocess
import threading
import uuid
from datetime import datetime
from pathlib import Path

from ._errors import bad_input
from .lib import _core

# Other packages, such as OpenCV's, point these at the plugins of their own Qt.
_FOREIGN = ("QT_PLUGIN_PATH", "QT_QPA_PLATFORM_PLUGIN_PATH", "QT_QPA_FONTDIR")


def check_can_open() -> None:
    if not os.path.exists(_core.window_path()):
        raise bad_input("this Kernlathe was built without its window. Use save(), and open the project elsewhere.")
    if not any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")):
        raise bad_input("there is no display for the window. Use save(), and open the project elsewhere.")


def new_folder() -> Path:
    name = f"{datetime.now().astimezone():%Y-%m-%d-%H%M%S}-{uuid.uuid4().hex[:6]}"
    return Path(os.fsdecode(_core.state_folder()), "python", name)


def show(project: Path) -> None:
    window = subprocess.Popen(
        [_core.window_path(), project],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env={name: value for name, value in os.environ.items() if name not in _FOREIGN},
        start_new_session=True,
    )
    threading.Thread(target=window.wait, daemon=True).start()

"""Failures and warnings."""

import warnings
from typing import Any

Report = dict[str, Any]
"""What kernlathe-cli prints for a command with --json."""


def sentence_of(diagnostic: Report) -> str:
    place = ":".join(str(diagnostic[key]) for key in ("file", "line", "column") if diagnostic[key])
    return f"{place}: {diagnostic['message']}" if place else str(diagnostic["message"])


class Error(Exception):
    """Any failure. `status` is the command line's, such as "bad-input", "build-failed", "crashed" or "timed-out".

    `diagnostics` has a dict for each message. `report` has all else that is known, such as the build log.
    """

    def __init__(self, report: Report) -> None:
        super().__init__(report)
        self.report = report
        self.status: str = report["status"]
        self.diagnostics: list[Report] = report["diagnostics"]

    def __str__(self) -> str:
        return "\n".join(sentence_of(each) for each in self.diagnostics if each["severity"] != "warning") or self.status


class KernelWarning(UserWarning):
    """What the command line would print as a warning."""


def bad_input(message: str) -> Error:
    diagnostic = {"file": "", "line": 0, "column": 0, "severity": "error", "message": message}
    return Error({"status": "bad-input", "diagnostics": [diagnostic]})


def warn_of(report: Report, stacklevel: int) -> None:
    for diagnostic in report["diagnostics"]:
        if diagnostic["severity"] == "warning":
            warnings.warn(sentence_of(diagnostic), KernelWarning, stacklevel + 1)

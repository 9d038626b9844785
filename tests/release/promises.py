"""Records what a release's kernlathe-cli does, or checks that a later one still does it.

    promises.py record|check RELEASE_FOLDER KERNLATHE_CLI

Each line of the folder's commands.txt is run in a copy of the folder. A promise is a fact about such a command: its
exit code, a JSON key with the type of its value, the value of a key that programs branch on, or a file that it writes.
A later release may add facts, but must keep all that were recorded.
"""

import hashlib
import json
import math
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

# Keys whose values depend neither on the machine nor on the wording of messages.
STABLE = {
    "access", "align", "column", "complete", "count", "data", "done", "failed", "goal", "id", "index", "kernel", "kind",
    "launches", "limit", "line", "mode", "offset", "origin", "passed", "printed", "result", "resumed", "severity",
    "size", "skipped", "space", "status", "target", "tolerated",
}
TYPES = {dict: "object", list: "array", str: "string", bool: "boolean", int: "number", float: "number", type(None): "null"}


def facts_in(value, path=""):
    facts = {f"{path or '.'} is {TYPES[type(value)]}"}
    if isinstance(value, dict):
        return facts.union(*(facts_in(member, f"{path}.{key}") for key, member in value.items()))
    if isinstance(value, list):
        return facts.union(*(facts_in(element, f"{path}[]") for element in value))
    return {f"{path} = {json.dumps(value)}"} if path.rpartition(".")[2] in STABLE else facts


def fact_of_file(path):
    """Float arithmetic differs between processors, so a file named near-*.npy need only keep its mean."""
    if path.suffix != ".npy":
        return "exists"
    array = np.load(path)
    contents = f"mean {array.mean():.4g}" if path.name.startswith("near-") else hashlib.sha256(array.tobytes()).hexdigest()
    return f"holds {array.dtype} {array.shape} {contents}"


def is_kept(fact, facts):
    file, has_mean, mean = fact.partition(" mean ")
    means = [float(each.partition(" mean ")[2]) for each in facts if has_mean and each.startswith(file + " mean ")]
    return fact in facts or any(math.isclose(each, float(mean), rel_tol=0.005) for each in means)


def flags_of(cli):
    def help_of(*command):
        return subprocess.run([cli, *command, "--help"], capture_output=True, text=True, check=True).stdout

    commands = re.findall(r"^  ([a-z]+) ", help_of().partition("Subcommands:")[2], re.MULTILINE)
    return {
        f"{' '.join(command) or 'kernlathe-cli'} has {flag}"
        for command in [[], *([name] for name in commands)]
        for flags in re.findall(r"^  (-\S+)", help_of(*command), re.MULTILINE)
        for flag in flags.split(",")
    }


def observe(release, cli):
    observed = {"--help": flags_of(cli)}
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(shutil.copytree(release, Path(temporary, "release")))
        (folder / "out").mkdir()
        (folder / "config/kernlathe").mkdir(parents=True)
        for settings in release.glob("*.toml"):
            shutil.copy(settings, folder / "config/kernlathe")
        for line in (release / "commands.txt").read_text().splitlines():
            if not line or line.startswith("#"):
                continue
            words = shlex.split(line)
            variables = {f"XDG_{kind}_HOME": f"{temporary}/{kind}" for kind in ("CACHE", "CONFIG", "STATE")}
            if words[0] == "with-rules":
                variables["XDG_CONFIG_HOME"] = str(folder / "config")
                del words[0]
            before = set(folder.rglob("*"))
            ran = subprocess.run([cli, words[0], "--json", *words[1:]], cwd=folder, env=os.environ | variables, capture_output=True, check=False)
            written = [path for path in set(folder.rglob("*")) - before if path.is_file()]
            files = {f"{path.relative_to(folder)} {fact_of_file(path)}" for path in written}
            observed[line] = {f"exit code = {ran.returncode}"} | facts_in(json.loads(ran.stdout)) | files
    return observed


def main():
    action, release, cli = sys.argv[1], Path(sys.argv[2]), os.path.abspath(sys.argv[3])
    observed = observe(release, cli)
    record = release / "promises.json"
    if action == "record":
        record.write_text(json.dumps({line: sorted(facts) for line, facts in observed.items()}, indent=0) + "\n")
        return
    promises = json.loads(record.read_text())
    for line, facts in promises.items():
        for fact in facts:
            if not is_kept(fact, observed[line]):
                print(f"Broken by '{line}': {fact}")
    print(f"Checked {len(promises)} commands.")


if __name__ == "__main__":
    main()

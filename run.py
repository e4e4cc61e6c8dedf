"""Set up .venv if need be, then run a command of the book.

python run.py build [--strict] [--pdf]   run the notebooks and write _build/html
python run.py study [FILE] --out DIR     the case study, on your plant's file or ours
python run.py lab                        open the notebooks in JupyterLab
python run.py refresh [CHAPTER ...]      store the notebooks' outputs after an edit
python run.py test                       lint, types, tests, notebooks, browser

Add --help to a command for its options.
"""

import hashlib
import os
import sqlite3
import subprocess
import sys
import sysconfig
from contextlib import closing
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
LOCK = ROOT / "requirements.lock"
# Written last, so a set-up that was interrupted has none and is done again.
STAMP = VENV / "installed-lock"

# A relative path, so that the checkout may be moved and its name may hold anything.
LINK_PACKAGE = """
import os, pathlib, sys, sysconfig
folder = pathlib.Path(sysconfig.get_path("purelib"))
path = os.path.relpath(pathlib.Path(sys.prefix).parent, folder)
(folder / "regression_utils.pth").write_text(path)
"""

# The Pythons for which the lock has wheels.
OLDEST, NEWEST = (3, 11), (3, 15)

PARALLEL_PYTEST = ["pytest", "--numprocesses=auto", "--maxprocesses=8"]
NOTEBOOKS = ["--nbval-current-env", "notebooks", "book"]
CHECKS = [
    ["ruff", "check"],
    ["ruff", "format", "--check"],
    ["mypy"],
    [*PARALLEL_PYTEST, "--dist=worksteal", "--ignore=tests/site"],
    [*PARALLEL_PYTEST, "--dist=loadscope", "--nbval", *NOTEBOOKS],
    ["regression_utils", "build"],
    [*PARALLEL_PYTEST, "--dist=worksteal", "tests/site"],
]


def set_up() -> None:
    digest = hashlib.sha256(LOCK.read_bytes()).hexdigest()
    if is_current(digest):
        return
    check_python()
    # Two set-ups at once would ruin each other. SQLite's is the one lock in the
    # standard library that works everywhere and ends with its process.
    (ROOT / "_build").mkdir(exist_ok=True)
    marker = ROOT / "_build" / "set-up-lock"
    with closing(sqlite3.connect(marker, timeout=3600)) as turn:
        turn.execute("BEGIN EXCLUSIVE")
        if not is_current(digest):
            install(digest)


def check_python() -> None:
    ordinary = (
        sys.implementation.name == "cpython"
        and sys.maxsize > 2**32
        and not sysconfig.get_config_var("Py_GIL_DISABLED")
    )
    if not (ordinary and OLDEST <= sys.version_info[:2] <= NEWEST):
        wanted = " to ".join(f"{major}.{minor}" for major, minor in (OLDEST, NEWEST))
        sys.exit(
            f"The book needs the ordinary 64-bit Python {wanted}, from python.org; "
            f"this is {sys.version.split()[0]}, at {sys.executable}."
        )


def is_current(digest: str) -> bool:
    return PYTHON.exists() and STAMP.exists() and STAMP.read_text() == digest


def install(digest: str) -> None:
    print("Setting up .venv. This takes a few minutes, once.", flush=True)
    STAMP.unlink(missing_ok=True)
    # An environment cannot be emptied by its own Python.
    clear = [] if Path(sys.prefix).resolve() == VENV else ["--clear"]
    pinned = ["install", "--quiet", "--require-hashes", "--no-deps", "-r", str(LOCK)]
    for command in (
        [sys.executable, "-m", "venv", *clear, str(VENV)],
        [str(PYTHON), "-P", "-m", "pip", "--disable-pip-version-check", *pinned],
        [str(PYTHON), "-P", "-c", LINK_PACKAGE],
    ):
        if subprocess.call(command):
            sys.exit("The set-up failed, for the reason above. Mend that and rerun.")
    STAMP.write_text(digest)


def test() -> int:
    # While this variable names a folder, even an absent one, nothing is downloaded.
    no_download = {"REGRESSION_UTILS_DATA": str(ROOT / "_build" / "no-data")}
    for check in CHECKS:
        print(f"\n== {' '.join(check)}", flush=True)
        command = [str(PYTHON), "-m", *check]
        status = subprocess.call(command, cwd=ROOT, env=no_download | os.environ)
        if status:
            return status
    return 0


def main(arguments: "list[str]") -> int:  # Quoted, so that an old Python gets this far.
    if "--help" in arguments and arguments[0] in ("--help", "test"):
        print(__doc__)
        return 0
    set_up()
    if not arguments:
        print(__doc__)
        return 0
    if arguments[0] == "test":
        return test()
    if arguments[0] in ("build", "lab", "refresh"):
        arguments = [arguments[0], "--book", str(ROOT), *arguments[1:]]
    # -P keeps Python files in the current folder from replacing real modules.
    command = subprocess.Popen(
        [str(PYTHON), "-P", "-m", "regression_utils", *arguments]
    )
    while True:
        try:
            return command.wait()
        except KeyboardInterrupt:  # The command got it too, and ends in its own way.
            continue


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)

"""The study's output folder: it replaces only what it wrote, and all at once."""

import contextlib
import hashlib
import json
import secrets
import shutil
import signal
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path

from filelock import FileLock

from regression_utils.plant.errors import InputError

FILES = (
    "report.html",
    "report.ipynb",
    "predictions.csv",
    "results.json",
    "equation.xlsx",
)
RECORD = ".study.json"
_LOCK = "lock"
_SCRATCH_FILES = {*FILES, RECORD, _LOCK, "progress"}


def checksum(path: Path) -> str:
    """Return a file's SHA-256."""
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def check_replaceable(folder: Path, sources: Sequence[Path]) -> None:
    """Raise an InputError if writing the report would destroy someone's work."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file: give --out a folder.")
    written = _written(folder)
    for name in FILES:
        path = folder / name
        if not path.exists() and not path.is_symlink():
            continue
        if path.exists() and any(map(path.samefile, sources)):
            reason = "is the file to be studied"
        elif name not in written or path.is_symlink() or not path.is_file():
            reason = "was not written by the study"
        elif not _can_write(path):
            raise InputError(
                f"{path} is open in another program, such as Excel, or is read-only: "
                "close it and run the study again, or give --out another folder."
            )
        elif _fingerprint(path) not in written[name]:
            reason = "has been edited since the study wrote it"
        else:
            continue
        raise InputError(f"{path} {reason}: move it, or give --out another folder.")


@contextlib.contextmanager
def staging(folder: Path, sources: Sequence[Path]) -> Iterator[Path]:
    """Lend a scratch folder, and move its files into ``folder`` on success."""
    made = [each for each in (folder, *folder.parents) if not each.exists()]
    # Inside the folder, so that each move is a rename on one disk. It is no private
    # temporary folder, whose files would stay private on Windows.
    scratch = folder / f".study-{secrets.token_hex(4)}"
    try:
        try:
            check_replaceable(folder, sources)
            _clear_dead_scratch(folder)
            scratch.mkdir(parents=True)
        except OSError as error:
            raise InputError(
                f"The folder {folder} cannot be written ({error.strerror}): give --out "
                "a folder in which you may save files."
            ) from None
        with FileLock(scratch / _LOCK):
            yield scratch
            _move_in(scratch, folder, sources)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
        for each in made:
            with contextlib.suppress(OSError):  # It is empty only after a failure.
                each.rmdir()


def _can_write(path: Path) -> bool:
    try:
        path.open("r+b").close()
    except PermissionError:
        return False
    return True


def _clear_dead_scratch(folder: Path) -> None:
    for scratch in folder.glob(".study-????????"):
        with contextlib.suppress(OSError):  # Also raised while its run holds the lock.
            names = {each.name.removesuffix(".old") for each in scratch.iterdir()}
            if names <= _SCRATCH_FILES and not scratch.is_symlink():
                FileLock(scratch / _LOCK, timeout=0).acquire().lock.release()
                shutil.rmtree(scratch)


def _move_in(scratch: Path, folder: Path, sources: Sequence[Path]) -> None:
    new = {name: [_fingerprint(scratch / name)] for name in FILES}
    # The notebook may have been edited while the study ran.
    check_replaceable(folder, sources)
    old, moved = _written(folder), []
    with _uninterrupted():
        # Should the power fail midway, the next run knows both sets as its own.
        _record(scratch, folder, {n: new[n] + old.get(n, []) for n in FILES})
        try:
            for name in FILES:
                if (folder / name).exists():
                    shutil.copy2(folder / name, scratch / f"{name}.old")
                (scratch / name).replace(folder / name)
                moved.append(name)
        except OSError:  # Windows refuses to replace a file that Excel has open.
            for name in moved:
                if (scratch / f"{name}.old").exists():
                    (scratch / f"{name}.old").replace(folder / name)
                else:
                    (folder / name).unlink()
            raise
        _record(scratch, folder, new)


@contextlib.contextmanager
def _uninterrupted() -> Iterator[None]:
    """Let no Ctrl-C or termination leave old and new files side by side."""
    is_main = threading.current_thread() is threading.main_thread()
    numbers = [signal.SIGINT, signal.SIGTERM] if is_main else []
    handlers = {number: signal.signal(number, signal.SIG_IGN) for number in numbers}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def _fingerprint(path: Path) -> str:
    """Identify a file's content. Rerunning and saving a notebook is no edit."""
    if path.suffix != ".ipynb":
        return checksum(path)
    try:
        cells = json.loads(path.read_text(encoding="utf-8"))["cells"]
        texts = [[cell["cell_type"], "".join(cell["source"])] for cell in cells]
    except (ValueError, KeyError, TypeError):
        return checksum(path)
    return hashlib.sha256(json.dumps([t for t in texts if t[1]]).encode()).hexdigest()


def _written(folder: Path) -> dict[str, list[str]]:
    path = folder / RECORD
    if not path.exists():
        return {}
    try:
        return dict(json.loads(path.read_text(encoding="utf-8"))["fingerprints"])
    except (ValueError, KeyError, TypeError):
        raise InputError(
            f"{path} was not written by the study: give --out another folder."
        ) from None


def _record(scratch: Path, folder: Path, fingerprints: dict[str, list[str]]) -> None:
    record = {"format_version": 1, "fingerprints": fingerprints}
    (scratch / RECORD).write_text(json.dumps(record, indent=1), encoding="utf-8")
    (scratch / RECORD).replace(folder / RECORD)

"""The repository as a zip and the package as a wheel, for readers of the site."""

import io
import os
import shutil
import subprocess
import tempfile
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

from regression_utils.publish.book import Book
from regression_utils.publish.mirror import mirror

BOOK_NAME = "regression-for-water-engineers"


def archives(book: Book) -> dict[str, bytes]:
    """Return the zip and the wheel by file name, if the book is a git checkout.

    Both hold only what git tracks, so a plant's file in the folder is never published.
    """
    marks = [book.root / ".git", book.root / "pyproject.toml"]
    if not (shutil.which("git") and all(path.exists() for path in marks)):
        return {}
    listing = subprocess.run(
        ["git", "ls-files", "-z"], cwd=book.root, capture_output=True, check=False
    )
    if listing.returncode:
        return {}
    files = {
        Path(name): (book.root / name).read_bytes()
        for name in os.fsdecode(listing.stdout).split("\0")
        if (book.root / name).is_file()
    }
    return {f"{BOOK_NAME}.zip": _zip(files), **_wheel(files)}


def _zip(files: dict[Path, bytes]) -> bytes:
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for path, content in files.items():
            entry = zipfile.ZipInfo(f"{BOOK_NAME}/{path.as_posix()}")
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return stream.getvalue()


def _wheel(files: dict[Path, bytes]) -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as scratch:
        mirror(files, Path(scratch))
        (built,) = WheelBuilder(scratch).build(versions=["standard"])
        return {Path(built).name: Path(built).read_bytes()}

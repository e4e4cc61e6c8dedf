"""Making a folder hold certain files, by touching only those that differ."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from regression_utils.publish.book import files_under
from regression_utils.publish.errors import BuildError


def contents(folder: Path) -> dict[Path, bytes]:
    """Return a folder's files by relative path."""
    return {path.relative_to(folder): path.read_bytes() for path in files_under(folder)}


def mirror(files: Mapping[Path, bytes], folder: Path) -> None:
    """Write `files` into `folder`, and remove its others.

    Windows lets no folder be renamed or deleted while a file in it is open.
    """
    for relative, content in files.items():
        write_if_changed(folder / relative, content)
    for path in files_under(folder):
        if path.relative_to(folder) not in files:
            with suppress(PermissionError):  # It is open, and goes the next time.
                path.unlink()


def write_if_changed(path: Path, content: bytes) -> None:
    """Write one file, or say that another program holds it."""
    try:
        if not path.is_file() or path.read_bytes() != content:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
    except PermissionError as error:
        raise BuildError(
            f"{path} cannot be written. If a program has it open, close it and rerun."
        ) from error

"""Replacing the site while Windows holds some of its files open."""

from pathlib import Path

import pytest

from regression_utils.publish.errors import BuildError
from regression_utils.publish.mirror import contents, mirror

OLD = {Path("same"): b"1", Path("deep/gone"): b"2", Path("changed"): b"3"}
NEW = {Path("same"): b"1", Path("changed"): b"4"}


@pytest.fixture
def hold_open(tmp_path, monkeypatch):
    mirror(OLD, tmp_path)

    def hold(*names):
        for method in ("write_bytes", "unlink"):

            def refuse(path, *arguments, real=getattr(Path, method)):  # noqa: B008
                if path.name in names:
                    raise PermissionError
                return real(path, *arguments)

            monkeypatch.setattr(Path, method, refuse)

    return hold


def test_open_files_that_need_no_writing_stop_nothing(tmp_path, hold_open, monkeypatch):
    hold_open("same", "gone")
    mirror(NEW, tmp_path)
    assert contents(tmp_path) == OLD | NEW
    monkeypatch.undo()
    mirror(NEW, tmp_path)
    assert contents(tmp_path) == NEW


def test_an_open_file_that_must_change_is_named(tmp_path, hold_open):
    hold_open("changed")
    with pytest.raises(BuildError, match="changed cannot be written.*close it"):
        mirror(NEW, tmp_path)

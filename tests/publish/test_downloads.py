import io
import shutil
import subprocess
import zipfile

import pytest

from regression_utils.publish.book import Book
from regression_utils.publish.downloads import archives

PROJECT = """\
[project]
name = "tiny"
version = "1"
"""


@pytest.mark.skipif(not shutil.which("git"), reason="git is not on the PATH")
def test_a_file_that_git_does_not_track_is_never_offered(tmp_path):
    (tmp_path / "tiny").mkdir()
    (tmp_path / "tiny" / "__init__.py").write_text("")
    (tmp_path / "pyproject.toml").write_text(PROJECT)
    assert archives(Book(tmp_path)) == {}
    for command in (["init"], ["add", "."]):
        subprocess.run(["git", *command], cwd=tmp_path, check=True, capture_output=True)
    (tmp_path / "tiny" / "my-plant.csv").write_text("secret")
    offered = archives(Book(tmp_path))
    assert [name.rpartition(".")[2] for name in offered] == ["zip", "whl"]
    for content in offered.values():
        names = " ".join(zipfile.ZipFile(io.BytesIO(content)).namelist())
        assert "tiny/__init__.py" in names
        assert "my-plant" not in names

"""run.py on a lock that holds no packages, so that nothing is fetched."""

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from regression_utils.locations import BOOK


def test_set_up_is_repaired_done_once_and_works_from_any_folder(tmp_path):
    root = tmp_path / "my bøøk"
    (root / "regression_utils").mkdir(parents=True)
    (root / "regression_utils" / "__main__.py").write_text(
        "import sys; print(sys.argv[1], sys.prefix.endswith('.venv')); sys.exit(3)"
    )
    (root / "requirements.lock").write_text("")
    shutil.copy(BOOK / "run.py", root)
    # What an interrupted set-up leaves behind.
    (root / ".venv").mkdir()
    (root / ".venv" / "half-installed").touch()

    def run(_=None):
        command = [sys.executable, root / "run.py", "build"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    with ThreadPoolExecutor(2) as pool:
        together = list(pool.map(run, range(2)))
    for one in together:
        assert (one.returncode, one.stdout.splitlines()[-1]) == (3, "build True")
    assert sum("Setting up" in one.stdout for one in together) == 1
    assert not (root / ".venv" / "half-installed").exists()
    assert run().stdout == "build True\n"

    (root / "requirements.lock").write_text("--no-such-option")
    assert "set-up failed" in run().stderr
    assert not (root / ".venv" / "installed-lock").exists()


@pytest.mark.parametrize(
    "disguise",
    ["version_info = (3, 10, 9)", "version_info = (3, 16, 0)", "maxsize = 2**31 - 1"],
)
def test_a_python_that_cannot_work_is_refused_before_any_set_up(tmp_path, disguise):
    shutil.copy(BOOK / "run.py", tmp_path)
    (tmp_path / "requirements.lock").write_text("")
    code = f"import run, sys; sys.{disguise}; run.main(['build'])"
    command = [sys.executable, "-c", code]
    refusal = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    (line,) = refusal.stderr.splitlines()
    assert "64-bit Python 3.11 to 3.15" in line
    assert not (tmp_path / ".venv").exists()

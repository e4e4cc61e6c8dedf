"""``lab FILE`` opens a notebook, and leaves Ctrl-C to JupyterLab."""

import json
import os
import signal
import subprocess
import sys

import pytest

from regression_utils import cli

SETTINGS = {
    "ServerApp": {"ip": "127.0.0.1", "allow_root": True, "open_browser": False},
    "LabApp": {"open_browser": False, "extension_manager": "readonly"},
}


def test_a_missing_file_is_named(tmp_path, capsys):
    pytest.importorskip("jupyterlab")
    assert cli.main(["lab", str(tmp_path / "report.ipynb")]) == 1
    assert "There is no file" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform == "win32", reason="It needs a Unix terminal")
def test_ctrl_c_lets_jupyterlab_ask_before_it_stops(tmp_path):
    pytest.importorskip("jupyterlab")
    (tmp_path / "report.ipynb").write_text("{}")
    (tmp_path / "jupyter_server_config.json").write_text(json.dumps(SETTINGS))
    folders = dict.fromkeys(["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR"], str(tmp_path))
    keyboard, terminal = os.openpty()
    with subprocess.Popen(
        [sys.executable, "-m", "regression_utils", "lab", tmp_path / "report.ipynb"],
        env=os.environ | folders,
        stdin=terminal,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        start_new_session=True,
    ) as lab:

        def logs(text):
            return any(text in line for line in lab.stderr)

        try:
            assert logs(f"local directory: {tmp_path}") and logs("Control-C")
            os.killpg(lab.pid, signal.SIGINT)
            assert logs("interrupted")
            os.write(keyboard, b"y\n")
            assert logs("Shutdown confirmed")
            assert lab.wait(60) == 0
        finally:
            lab.kill()
            os.close(keyboard)
            os.close(terminal)

"""The study replaces only what it wrote, and all of it or none."""

import json
from pathlib import Path

import pytest

from regression_utils.publish.report_folder import FILES, staging

NOTEBOOK = {"cells": [{"cell_type": "code", "source": "x = 1", "outputs": []}]}


def write(folder, text, meanwhile=lambda: None, source=Path(__file__)):
    with staging(folder, source) as scratch:
        for name in FILES:
            (scratch / name).write_text(text)
        (scratch / "report.ipynb").write_text(json.dumps(NOTEBOOK))
        meanwhile()


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def interrupt():
    raise KeyboardInterrupt


@pytest.fixture
def folder(tmp_path):
    write(tmp_path / "report", "first")
    return tmp_path / "report"


def test_a_second_run_replaces_the_first_and_leaves_other_files(folder):
    (folder / "notes.txt").write_text("mine")
    write(folder, "second")
    assert (folder / "results.json").read_text() == "second"
    assert (folder / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("name", FILES)
def test_a_file_that_the_study_did_not_write_is_kept(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(ValueError, match="not written by the study"):
        write(tmp_path, "new")
    assert contents(tmp_path) == {name: b"mine"}


@pytest.mark.parametrize("name", FILES)
def test_a_file_edited_even_during_the_run_is_kept(folder, name):
    edited = json.dumps(NOTEBOOK).replace("x = 1", "x = 2")
    expected = contents(folder) | {name: edited.encode()}
    with pytest.raises(ValueError, match="has been edited"):
        write(folder, "second", lambda: (folder / name).write_text(edited))
    assert contents(folder) == expected


def test_rerunning_the_notebook_is_no_edit(folder):
    rerun = {"cells": [NOTEBOOK["cells"][0] | {"execution_count": 7}]}
    (folder / "report.ipynb").write_text(json.dumps(rerun, indent=1))
    write(folder, "second")
    assert (folder / "report.html").read_text() == "second"


def test_the_input_is_never_replaced(folder):
    with pytest.raises(ValueError, match="the file to be studied"):
        write(folder, "second", source=folder / "predictions.csv")


def test_an_interruption_leaves_things_as_they_were(folder):
    before = contents(folder)
    for each in (folder, folder / "new" / "deeper"):
        with pytest.raises(KeyboardInterrupt):
            write(each, "second", interrupt)
    assert contents(folder) == before


def test_a_locked_file_undoes_the_moves_before_it(folder, monkeypatch):
    def replace(path, target, move=Path.replace):
        if target.name == "predictions.csv":
            raise PermissionError
        return move(path, target)

    with monkeypatch.context() as patch, pytest.raises(PermissionError):
        patch.setattr(Path, "replace", replace)
        write(folder, "second")
    assert (folder / "report.html").read_text() == "first"
    write(folder, "third")
    assert (folder / "report.html").read_text() == "third"

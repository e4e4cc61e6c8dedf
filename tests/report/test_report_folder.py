"""The study replaces only what it wrote, and all of it or none."""

import json
import sys
import zipfile
from pathlib import Path

import pytest

from regression_utils.plant.errors import InputError
from regression_utils.plant.report.folder import FILES, staging

NOTEBOOK = {"cells": [{"cell_type": "code", "source": "x = 1", "outputs": []}]}


def write(folder, text, meanwhile=lambda: None, source=Path(__file__)):
    with staging(folder, [source]) as scratch:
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
    with pytest.raises(InputError, match="not written by the study"):
        write(tmp_path, "new")
    assert contents(tmp_path) == {name: b"mine"}


@pytest.mark.parametrize("name", FILES)
def test_a_file_edited_even_during_the_run_is_kept(folder, name):
    edited = json.dumps(NOTEBOOK).replace("x = 1", "x = 2")
    expected = contents(folder) | {name: edited.encode()}
    with pytest.raises(InputError, match="has been edited"):
        write(folder, "second", lambda: (folder / name).write_text(edited))
    assert contents(folder) == expected


def test_rerunning_the_notebook_is_no_edit(folder):
    rerun = {"cells": [NOTEBOOK["cells"][0] | {"execution_count": 7}]}
    (folder / "report.ipynb").write_text(json.dumps(rerun, indent=1))
    write(folder, "second")
    assert (folder / "report.html").read_text() == "second"


def test_the_input_is_never_replaced(folder):
    with pytest.raises(InputError, match="the file to be studied"):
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


def test_a_file_open_in_excel_is_reported_before_the_work(folder, monkeypatch):
    def locked(path, mode="r", *args, opener=Path.open, **options):
        if path.name == "predictions.csv" and "+" in mode:
            raise PermissionError
        return opener(path, mode, *args, **options)

    monkeypatch.setattr(Path, "open", locked)
    with pytest.raises(InputError, match=r"predictions\.csv is open in .* close it"):
        write(folder, "second", meanwhile=pytest.fail)


def test_a_folder_that_cannot_be_made_is_reported_before_the_work(folder):
    with pytest.raises(InputError, match="cannot be written .* give --out"):
        write(folder / "results.json" / "inside", "second", meanwhile=pytest.fail)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")
def test_files_are_made_in_a_folder_with_ordinary_permissions(tmp_path):
    (tmp_path / "ordinary").mkdir()
    with staging(tmp_path, []) as scratch:
        assert scratch.stat().st_mode == (tmp_path / "ordinary").stat().st_mode
        for name in FILES:
            (scratch / name).write_text("")


def test_only_the_scratch_folders_of_dead_runs_are_cleared(folder):
    for name, file in [(".study-ab_12xyz", "progress"), (".study-my_notes", "a.txt")]:
        (folder / name).mkdir()
        (folder / name / file).write_text("")
    write(folder, "second", meanwhile=lambda: write(folder, "beside it"))
    assert [each.name for each in folder.glob(".study-*")] == [".study-my_notes"]
    assert (folder / "report.html").read_text() == "second"


@pytest.fixture
def format_1(tmp_path):
    """Files as version 1.0.0 wrote them, but for the notebook's outputs."""
    with zipfile.ZipFile(Path(__file__).with_name("format-1-folder.zip")) as stored:
        stored.extractall(tmp_path)
    return tmp_path


def test_a_folder_of_the_first_release_is_recognized(format_1):
    write(format_1, "new")
    assert (format_1 / "results.json").read_text() == "new"


def test_an_edited_notebook_of_the_first_release_is_kept(format_1):
    path = format_1 / "report.ipynb"
    path.write_text(path.read_text().replace("horizon = None", "horizon = 2"))
    before = contents(format_1)
    with pytest.raises(InputError, match="report.ipynb has been edited"):
        write(format_1, "new")
    assert contents(format_1) == before

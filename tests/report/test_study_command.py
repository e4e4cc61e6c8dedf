"""The ``study`` command, from a file to its results."""

import ast
import hashlib
import json
import re
import shlex
import shutil
import signal
import subprocess
import sys
from html.parser import HTMLParser

import nbformat
import numpy as np
import pandas as pd
import pytest

from regression_utils import cli, run_study
from regression_utils.datasets import load_simulated_plant
from regression_utils.plant.files.size import MAX_BYTES
from regression_utils.publish.kernel import run_notebook

COMMAND = [sys.executable, "-m", "regression_utils", "study"]
TARGET = '=1+1 <script>alert("y")</script> $\\bad{$'
INPUT = '<b>it\'s</b> | *a* `b` ![c](d) $5 & $6 """ {e}'
FILE = "it's $HOME &amp; [a](b) {c}.csv"
if sys.platform != "win32":
    FILE = f'<i>"\\{FILE}'
OPTIONS = ["--target", TARGET, "--inputs", INPUT, "--limit", f"{TARGET}=1"]


def study(*arguments):
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


class Page(HTMLParser):
    def __init__(self, folder):
        super().__init__()
        self.tags, self.addresses, self.text = set(), [], ""
        self.feed((folder / "report.html").read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [text for key, text in attributes if key in ("src", "href")]

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def odd(tmp_path_factory):
    """The study of an undated table whose names are markup, quotes and formulas."""
    file = tmp_path_factory.mktemp("odd") / FILE
    dose, noise = np.random.default_rng(0).normal(size=(2, 150)).round(3)
    table = pd.DataFrame({INPUT: dose, TARGET: 3 * dose + noise})
    table.iloc[-2:, 1] = np.nan
    table.to_csv(file, index=False)
    original = file.read_bytes()
    done = study(file, "--out", file.parent / "out", *OPTIONS)
    assert (done.returncode, done.stderr) == (0, "")
    assert file.read_bytes() == original
    return file, file.parent / "out"


def test_names_stay_text_in_a_page_that_needs_nothing_else(odd):
    page = Page(odd[1])
    for text in (FILE, TARGET, INPUT, "row order was taken as time order"):
        assert text in page.text
    assert not page.tags & {"script", "b", "i", "iframe", "object"}
    assert sum(each.startswith("data:image/") for each in page.addresses) >= 6
    assert all(each.startswith(("data:", "#")) for each in page.addresses)
    assert not re.search(r"url\(|@import|\bnan\b|simulated", page.text)


def test_names_stay_text_in_the_csv(odd):
    rows = pd.read_csv(odd[1] / "predictions.csv")
    assert set(rows.target) == {f"'{TARGET}"}
    assert all(name[0].isalpha() for name in rows)
    assert rows.time.tolist()[-2:] == [149, 150]
    assert rows.kind.tolist()[-3:] == ["test", "new", "new"]


def test_the_notebook_holds_names_as_text_and_reruns_by_itself(odd, tmp_path):
    notebook = nbformat.read(odd[1] / "report.ipynb", as_version=4)
    nbformat.validate(notebook)
    (cell,) = (c for c in notebook.cells if c.metadata.get("tags") == ["parameters"])
    values = [ast.literal_eval(line.value) for line in ast.parse(cell.source).body[1:]]
    assert values[:3] == [[str(odd[0])], [TARGET], [INPUT]]

    def shown(cells):
        outputs = [output for cell in cells for output in cell.get("outputs", [])]
        return [output.data["text/html"] for output in outputs]

    stored = shown(notebook.cells)
    assert (
        shown(run_notebook(notebook, name="rerun", cwd=tmp_path, environment={}).cells)
        == stored
    )
    assert not list(tmp_path.iterdir())


def test_a_rerun_gives_the_same_files(odd, tmp_path):
    folder = shutil.copytree(odd[1], tmp_path / "out")
    assert study(odd[0], "--out", folder, *OPTIONS).returncode == 0
    assert contents(folder) == contents(odd[1])


def test_an_edited_notebook_is_kept(odd, tmp_path):
    folder = shutil.copytree(odd[1], tmp_path / "out")
    notebook = nbformat.read(folder / "report.ipynb", as_version=4)
    notebook.cells.append(nbformat.v4.new_markdown_cell("My own notes"))
    nbformat.write(notebook, folder / "report.ipynb")
    before, done = contents(folder), study(odd[0], "--out", folder, *OPTIONS)
    assert done.returncode == 1 and "has been edited" in done.stderr
    assert contents(folder) == before


@pytest.mark.skipif(sys.platform == "win32", reason="Signals differ on Windows")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_earlier_results_whole(odd, tmp_path, stop):
    folder = shutil.copytree(odd[1], tmp_path / "out")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    # A shell's background job ignores Ctrl-C, and so would its children.
    pipes["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen([*COMMAND, "--out", folder], **pipes) as running:
        assert running.stdout.readline()
        running.send_signal(stop)
        _, errors = running.communicate()
    assert running.returncode != 0 and "Traceback" not in errors
    assert contents(folder) == contents(odd[1])


def test_a_fault_of_the_program_keeps_its_traceback(odd, tmp_path, monkeypatch):
    def fault(*_):
        raise ValueError("a fault of ours")

    monkeypatch.setattr("regression_utils.plant.report.writing.page", fault)
    with pytest.raises(ValueError, match="a fault of ours"):
        cli.main(["study", str(odd[0]), "--out", str(tmp_path / "out"), *OPTIONS])
    assert not (tmp_path / "out").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="The quoting differs on Windows")
def test_with_no_known_target_the_command_given_can_be_pasted(odd, tmp_path):
    done = study(odd[0], "--out", tmp_path)
    assert done.returncode == 1 and "The columns are" in done.stderr
    pasted = shlex.split(done.stderr.splitlines()[-1])
    assert subprocess.run(pasted, capture_output=True, check=False).returncode == 0
    assert list(json.loads((tmp_path / "results.json").read_bytes())["targets"]) == [
        TARGET
    ]


def test_python_writes_what_the_command_writes(odd, tmp_path):
    options = {"targets": [TARGET], "inputs": [INPUT], "limits": {TARGET: 1}}
    run_study(odd[0], **options).report(tmp_path)
    for name in ("report.html", "predictions.csv", "equation.xlsx"):
        assert (tmp_path / name).read_bytes() == (odd[1] / name).read_bytes()


def test_predict_prints_the_new_rows_and_loads_no_slow_library(odd):
    command = [sys.executable, "-X", "importtime", *COMMAND[1:-1], "predict", odd[0]]
    done = subprocess.run([*command, *OPTIONS], capture_output=True, check=True)
    header, *_, before, last = (odd[1] / "predictions.csv").read_bytes().splitlines()
    assert done.stdout.splitlines() == [header, before, last]
    assert not re.search(rb"\| +(matplotlib|sklearn|IPython)\b", done.stderr)


def plant_csv(rows, **columns):
    table = load_simulated_plant().iloc[:rows].assign(**columns)
    return table[["do", "re_tn"]].to_csv().encode()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: plant_csv(20), "Too few rows"),
        (lambda: plant_csv(200, re_tn=70.0), "is constant"),
        (lambda: b"Dear Sir,\nplease find the data attached.\n", "table"),
    ],
)
def test_an_unusable_file_gets_one_sentence(odd, tmp_path, capsys, content, message):
    folder = shutil.copytree(odd[1], tmp_path / "out")
    (tmp_path / "plant.csv").write_bytes(content())
    assert cli.main(["study", str(tmp_path / "plant.csv"), "--out", str(folder)]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert contents(folder) == contents(odd[1])


@pytest.mark.skipif(sys.platform == "win32", reason="The file would not be sparse")
def test_a_file_past_the_limit_is_refused_before_the_study_starts(tmp_path):
    with (tmp_path / "plant.csv").open("wb") as stream:
        stream.truncate(MAX_BYTES + 1)
    done = study(tmp_path / "plant.csv", "--out", tmp_path / "out")
    assert (done.returncode, done.stdout) == (1, "")
    assert "past the limit" in done.stderr and not (tmp_path / "out").exists()


def test_results_hold_the_checksum_and_the_options(odd):
    results = json.loads((odd[1] / "results.json").read_text("utf-8"))
    assert results["input"]["sha256"] == hashlib.sha256(odd[0].read_bytes()).hexdigest()
    assert results["options"]["limits"] == {TARGET: 1}
    assert results["versions"]["numpy"] == np.__version__
    assert results["targets"][TARGET]["carried_by"] == [INPUT]


def test_with_no_file_it_studies_the_simulated_plant(tmp_path):
    done = study("--out", tmp_path, "--limit", "tn_out=15")
    assert (done.returncode, done.stderr) == (0, "")
    results = json.loads((tmp_path / "results.json").read_text("utf-8"))
    assert (results["format_version"], results["rows"]) == (2, 7876)
    assert list(results["targets"]) == ["re_nh4", "re_tn", "re_tp"]
    rows = pd.read_csv(tmp_path / "predictions.csv", parse_dates=["time"])
    assert " ".join(rows).startswith(
        "time target observed predicted lower upper kind result_age "
    )
    assert rows.p_tn_out_above_limit.between(0, 1).any()
    plant = load_simulated_plant()
    for name, found in results["targets"].items():
        own = rows[rows.target == name]
        assert own.observed.tolist() == pytest.approx(plant[name][own.time].tolist())
        rmse = ((own.observed - own.predicted) ** 2).mean() ** 0.5
        assert found["scores"][found["chosen"]]["rmse"] == pytest.approx(rmse)
        assert set(found["scores"][found["best_baseline"]]) == {"r2", "rmse", "mae"}
        covered = own.observed.between(own.lower, own.upper).mean()
        assert found["interval_coverage"] == pytest.approx(covered, abs=0.002)
        assert covered == pytest.approx(0.9, abs=0.02)
    text = Page(tmp_path).text
    marks = [
        "simulated",
        "typically off by",
        "Permit.",
        "Table 1",
        "Shuffled or forward",
    ]
    assert sorted(marks, key=text.index) == marks


@pytest.mark.parametrize("option", ["--horizon", "--average", "--ahead"])
def test_a_decimal_comma_in_a_time_is_not_dropped(tmp_path, capsys, option):
    out = tmp_path / "out"
    assert cli.main(["study", f"--out={out}", "--limit=tn_out=15", option, "1,5d"]) == 1
    assert "1,5d" in capsys.readouterr().err and not out.exists()

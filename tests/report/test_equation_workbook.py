"""``equation.xlsx``, recalculated by LibreOffice, gives the plant's true answer."""

import shutil
import subprocess

import numpy as np
import openpyxl
import pandas as pd
import pytest

from regression_utils import run_study
from regression_utils.plant.report.spreadsheet import write_workbook

DOSE, TEMPERATURE, INFLUENT = "=1+1 dose ($/d)", "Temp (°F)", "Influent TP (g/L)"


def true_effluent(dose, fahrenheit, hour):
    """In µg/L."""
    return 900 - 40 * dose + 8 * (fahrenheit - 60) + 90 * np.sin(2 * np.pi * hour / 24)


@pytest.fixture(scope="module")
def folder(tmp_path_factory, absent):
    """The workbook, and copies that LibreOffice recalculated, one after typing."""
    if not (office := shutil.which("soffice")):
        absent("libreoffice", "LibreOffice is not on the PATH")
    rng, folder = np.random.default_rng(0), tmp_path_factory.mktemp("workbook")
    times = pd.date_range("2024-01-13", periods=900, freq="h", name="time")
    draws = rng.normal([8, 60, 0.006], [2, 7, 0.001], (900, 3))
    table = pd.DataFrame(draws, times, [DOSE, TEMPERATURE, INFLUENT])
    truth = true_effluent(table[DOSE], table[TEMPERATURE], times.hour)
    table["Effluent TP (µg/L)"] = truth + rng.normal(0, 10, 900)
    table["Effluent TN"] = 9 + 3 * (times.hour == 7) + rng.normal(0, 0.1, 900)
    write_workbook(run_study(table, targets=["re_tp", "tn_out"]), folder / "own.xlsx")

    book = openpyxl.load_workbook(folder / "own.xlsx")
    book.save(folder / "untouched.xlsx")  # This drops the stored values.
    typed = {DOSE: 5, TEMPERATURE: 95, INFLUENT: 0.005}
    typed["Date and time"] = pd.Timestamp("2025-03-02 07:00")
    for label, value in (row[:2] for sheet in book for row in sheet.iter_rows()):
        if label.value in typed and value.data_type != "f":
            value.value = typed[label.value]
    book.save(folder / "typed.xlsx")
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    convert = ["--headless", "--convert-to", "xlsx", "--outdir", folder / "done"]
    copies = [folder / "typed.xlsx", folder / "untouched.xlsx"]
    subprocess.run([office, profile, *convert, *copies], check=True)
    return folder


def read(path):
    """Return each sheet's rows by their labels."""
    book = openpyxl.load_workbook(path, data_only=True)
    return [{row[0]: row[1:] for row in sheet.values} for sheet in book]


@pytest.fixture
def sheets(folder):
    return read(folder / "done" / "typed.xlsx")


def test_a_viewer_that_does_not_calculate_shows_what_the_formulas_give(folder):
    stored, fresh = read(folder / "own.xlsx"), read(folder / "done" / "untouched.xlsx")
    assert stored[0]["Predicted: TP removal (%)"][0] == pytest.approx(90, abs=3)
    for own, calculated in zip(stored, fresh, strict=True):
        for label in own.keys() - {"Date and time"}:
            assert own[label] == pytest.approx(calculated[label], abs=1e-6)


def test_the_formulas_give_the_truth_in_the_files_own_units(sheets):
    truth, rows = true_effluent(5, 95, 7), sheets[0]
    assert rows["Predicted: Effluent TP (µg/L)"][0] == pytest.approx(truth, rel=0.01)
    removal = 100 * (1 - truth / 5000)
    assert rows["Predicted: TP removal (%)"][0] == pytest.approx(removal, abs=0.3)


def test_a_header_stays_text_beside_its_slope_and_range(sheets):
    _, slope, low, high, check, lower, upper = sheets[0][DOSE]
    assert lower < slope < upper and slope == pytest.approx(-40, abs=1)
    assert low < 5 < high and check == "ok"
    assert sheets[0][TEMPERATURE][4] == "OUT OF RANGE"


def test_an_equation_that_loses_gives_way_to_the_simple_rule(sheets):
    assert sheets[1]["Simple rule: Effluent TN (mg/L)"][0] == pytest.approx(12, abs=0.1)

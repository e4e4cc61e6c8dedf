"""read_plant on Excel workbooks."""

from datetime import date, datetime, time
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from regression_utils.plant.reading import read_plant

DATA = [
    ["Monthly report"],
    [],
    [None, "Date", "Time", "Influent TP", "Effluent TP", "MLSS"],
    [None, None, None, "mg/L", "mg/L", "g/L"],
    [None, date(2024, 1, 2), time(8, 30), 5.125, "<0,05", 3.5],
    [None, datetime(2024, 1, 3), time(0), 4, 1, "n/a"],
    [None, "Average", None, 4.5625, 0.5, 3.5],
]
NOTES = [["Exported by the laboratory"], ["Version", 2]]


def save(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_the_one_table_is_found(tmp_path):
    path = save(tmp_path / "plant.xls", Notes=NOTES, Data=DATA, Empty=[])
    plant = read_plant(path)
    assert list(plant.table.index) == [
        pd.Timestamp("2024-01-02 08:30"),
        pd.Timestamp("2024-01-03"),
    ]
    assert plant.table.fillna(-1).iloc[:, :3].to_dict("list") == {
        "tp_in": [5.125, 4],
        "tp_out": [0.025, 1],
        "mlss": [3500, -1],
    }
    assert 'Did not read 2 sheets: "Notes" and "Empty".' in plant.notes


def test_several_tables_need_the_option(tmp_path):
    west = [*DATA[:4], [*DATA[4][:3], 7, 2, 3]]
    path = save(tmp_path / "plant.xlsx", East=DATA, West=west)
    with pytest.raises(ValueError, match='"East".*"West".*--sheet'):
        read_plant(path)
    assert len(read_plant(path, sheet="west").table) == 1
    assert len(read_plant(path, sheet=1).table) == 2
    with pytest.raises(ValueError, match='no sheet "North"'):
        read_plant(path, sheet="North")


def test_errors_give_the_sheets_row_number(tmp_path):
    rows = [[], [], ["a", "do"], [1, 2], [1, "2..5"]]
    with pytest.raises(ValueError, match="row 5"):
        read_plant(save(tmp_path / "plant.xlsx", Data=rows))


def test_workbook_without_a_table(tmp_path):
    with pytest.raises(ValueError, match="not a table"):
        read_plant(save(tmp_path / "plant.xlsx", Notes=NOTES[:1]))


@pytest.mark.parametrize("sheet", ["Data", "Notes"])
@pytest.mark.parametrize("cell", ["XFD1", "Z1048576", "XFD1048576"])
def test_a_stray_cell_is_ignored(tmp_path, sheet, cell):
    path = save(tmp_path / "plant.xlsx", Notes=NOTES, Data=DATA)
    clean = read_plant(path).table
    book = openpyxl.load_workbook(path)
    book[sheet][cell] = " "
    book.save(path)
    plant = read_plant(path)
    pd.testing.assert_frame_equal(plant.table, clean)
    assert f"Ignored cells far from any table: {cell}." in plant.notes


@pytest.mark.parametrize("kind", ["xls", "ods", "xlsx"])
def test_files_that_libreoffice_wrote(kind):
    """Made-up rows with 24:00 as h:mm, a cell in percent, #DIV/0! and a stray space."""
    plant = read_plant(Path(__file__).parent / "workbooks" / f"plant.{kind}")
    assert list(plant.table.index) == list(
        pd.date_range("2024-01-31 22:00", periods=4, freq="h")
    )
    assert plant.table.fillna(-1).to_dict("list") == {
        "tp_out": [0.5, 0.025, 0.25, 0.5],
        "re_tn": [85, 86, 84, -1],
        "temperature": [10, 10, 10, 15],
    }


@pytest.mark.parametrize(
    ("style", "read"), [("0%", 86), ("0.0%", 86), ('0.00"%"', 0.86), ("General", 0.86)]
)
def test_a_cell_typed_in_percent_under_any_header(tmp_path, style, read):
    rows = [
        ["UVT", "Effluent COD", "Dose", "Share"],
        [85, 85, 12, 0.5],
        [0.86, 0.86, 0.86, 0.25],
        [84, 84, 9, 0.75],
    ]
    book = openpyxl.load_workbook(path := save(tmp_path / "plant.xlsx", Data=rows))
    for cell in ("A3", "D2", "D3"):
        book["Data"][cell].number_format = style
    book.save(path)
    assert read_plant(path).table.values.tolist() == [
        rows[1],
        [read, *rows[2][1:]],
        rows[3],
    ]


@pytest.mark.parametrize("kind", ["ods", "xlsx"])
def test_libreoffices_cell_in_percent_is_known_by_its_format(kind):
    plant = read_plant(Path(__file__).parent / "workbooks" / f"plant.{kind}")
    assert any("in percent, as the workbook shows" in note for note in plant.notes)

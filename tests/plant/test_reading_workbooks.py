"""read_plant on Excel workbooks."""

from datetime import date, datetime, time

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
    assert 'Read only the sheet "Data".' in plant.notes


def test_several_tables_need_the_option(tmp_path):
    path = save(tmp_path / "plant.xlsx", East=DATA, West=DATA[:5])
    with pytest.raises(ValueError, match='"East" and "West".*--sheet'):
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

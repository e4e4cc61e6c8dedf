"""read_plant on dates and times."""

import numpy as np
import pandas as pd
import pytest

from regression_utils.plant.reading import read_plant


@pytest.fixture
def read(tmp_path):
    def read(*cells, header="Date", **options):
        lines = [f"{header};do", *(f"{cell};{n}" for n, cell in enumerate(cells))]
        path = tmp_path / "plant.csv"
        path.write_text("\n".join(lines), encoding="utf-8")
        return read_plant(path, **options)

    return read


def times(plant):
    return list(plant.table.index.strftime("%Y-%m-%d %H:%M"))


@pytest.mark.parametrize(
    "form",
    [
        "%d/%m/%Y %H:%M",
        "%m/%d/%Y %I:%M:%S %p",
        "%d.%m.%y %H:%M",
        "%d.%m.%Y %H.%M",
        "%y-%m-%d %H:%M",
        "%Y/%m/%d %Hh%M",
        "%d-%b-%y %H:%M",
        "%d%b%Y:%H:%M:%S",
        "%A, %B %d, %Y %I:%M %p",
        "%a %d/%m/%Y, %H:%M",
        "%Y-%m-%dT%H:%M:%S.000Z",
        "%Y-%m-%d %H:%M:%S+05:30",
        "%Y%m%d%H%M",
        "%Y%m%dT%H%M%S",
        "%Y%m%d %H:%M",
        "%m/%d/%Y %H%M",
    ],
)
def test_spellings(read, form):
    truth = pd.date_range("2024-01-30 00:30", periods=8, freq="12h")
    assert list(read(*truth.strftime(form)).table.index) == list(truth)


@pytest.mark.parametrize(
    ("header", "cell"),
    [
        ("Date", "45322.75"),
        ("Timestamp", "1706724000"),
        ("Timestamp", "1706724000000"),
        ("Date;Time", "31/01/2024;6:00 PM"),
        ("Time;Date", "18:00;2024-01-31 00:00:00"),
        ("Date;Hour", "2024-01-31;18"),
        ("Date;Time", "20240131;1800"),
        ("Date;Time", "45322;0.75"),
        ("Year;Month;Day;Hour", "2024;1;31;18"),
        ("Date;Time", "2024-01-31;2024-01-31 18:00"),
        ("Date;Time", "2024-01-31;1899-12-30 18:00"),
    ],
)
def test_numbers_and_several_columns(read, header, cell):
    plant = read(cell, header=header)
    assert times(plant) == ["2024-01-31 18:00"]
    assert list(plant.table) == ["do"]


def test_date_given_once_a_day_and_hour_24(read):
    plant = read("2024-01-31;23:00", ";24:00", header="Date;Time")
    assert times(plant) == ["2024-01-31 23:00", "2024-02-01 00:00"]


def test_trap_day_and_month(read):
    cells = ["01/02/2024", "01/03/2024"]
    with pytest.raises(ValueError, match="--date-order dmy"):
        read(*cells)
    assert times(read(*cells, date_order="dmy"))[0] == "2024-02-01 00:00"
    assert times(read(*cells, date_order="mdy"))[0] == "2024-01-02 00:00"
    assert times(read(*cells, "13/03/2024"))[0] == "2024-02-01 00:00"
    assert times(read(*cells, "01/13/2024"))[0] == "2024-01-02 00:00"


@pytest.mark.parametrize("cell", ["2024-01-02", "2024/1/2"])
def test_trap_iso_stays_iso(read, cell):
    assert times(read(cell, date_order="dmy")) == ["2024-01-02 00:00"]


@pytest.mark.parametrize("step", [1, -1])
def test_trap_clock_change_keeps_both_rows(read, step):
    cells = [f"2024-10-27 0{hour}:00" for hour in (1, 2, 2, 3)]
    plant = read(*cells[::step])
    assert times(plant) == cells
    assert plant.table["do"].tolist() == [0, 1, 2, 3][::step]
    assert "repeated time" in " ".join(plant.notes)


def test_clock_change_keeps_equal_rows(tmp_path):
    path = tmp_path / "plant.csv"
    path.write_text("time,do\n" + "2024-10-27 02:00,2\n" * 2, encoding="utf-8")
    assert len(read_plant(path).table) == 2


def test_offsets_give_standard_time(read):
    plant = read("2024-10-27T02:00+02:00", "2024-10-27T02:00+01:00")
    assert times(plant) == ["2024-10-27 01:00", "2024-10-27 02:00"]


def test_gaps_and_daily_results_are_left_empty(read):
    cells = [
        f"2024-01-01 0{hour}:00;{40 if hour == 1 else ''}" for hour in (0, 1, 2, 9)
    ]
    plant = read(*cells, header="Date;tn_in")
    np.testing.assert_array_equal(plant.table["tn_in"], [np.nan, 40, np.nan, np.nan])
    assert "1 gap" in " ".join(plant.notes)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["13/01/2024", "01/14/2024"], "mix day first"),
        (["2024-02-28", "2024-02-30"], '"2024-02-30" in row 3'),
        (["2024-02-28 10:00", "2024-02-28 25:00"], "row 3"),
        (["Jan 30", "Jan 31"], "--year"),
        (["30-Jan", "31-Jan"], "--year"),
        (["2024-11-01", "2024-12-01", "13/01/2024"], "swaps day and month"),
    ],
)
def test_messages(read, cells, message):
    with pytest.raises(ValueError, match=message):
        read(*cells)


def test_two_date_columns(read):
    cell, header = "2024-01-01;2024-01-05", "Received;Reported"
    with pytest.raises(ValueError, match="--time"):
        read(cell, header=header)
    assert times(read(cell, header="Sampled;Reported")) == ["2024-01-01 00:00"]
    assert times(read(cell, header=header, time="reported")) == ["2024-01-05 00:00"]


def test_elapsed_time_is_a_number(read):
    table = read("0", "5", header="Time").table
    assert table["Time"].tolist() == [0, 5]
    assert isinstance(table.index, pd.RangeIndex)


def test_two_digit_years_keep_the_rows_in_order(read):
    weeks = pd.date_range("2015-01-05", periods=365, freq="7D")
    assert list(read(*weeks.strftime("%y/%m/%d")).table.index) == list(weeks)
    months = pd.date_range("2015-01-01", periods=84, freq="MS")
    with pytest.raises(ValueError, match="--date-order"):
        read(*months.strftime("%d/%m/%y"))
    for order, form in {"dmy": "%d/%m/%y", "ymd": "%y/%m/%d"}.items():
        plant = read(*months.strftime(form), date_order=order)
        assert list(plant.table.index) == list(months)


def test_dates_that_a_spreadsheet_swapped(read):
    swapped = "01-03 06-03 11-03 03-16 03-21 03-26 05-04 10-04 04-15"
    cells = [f"2024-{day}" for day in swapped.split()]
    frame = pd.DataFrame({"do": range(9)}, pd.to_datetime(cells))
    truth = pd.date_range("2024-03-01", periods=9, freq="5D")
    truth = truth[:6].append(truth[6:] + pd.Timedelta("5D"))
    for source in (lambda **o: read(*cells, **o), lambda **o: read_plant(frame, **o)):
        with pytest.raises(ValueError, match="swaps day and month.*--date-order"):
            source()
        assert list(source(date_order="dmy").table.index) == list(truth)


@pytest.mark.parametrize("seed", range(10))
def test_shuffled_dates_are_not_taken_for_swapped(read, seed):
    days = pd.date_range("2024-01-01", periods=20 + 40 * seed, freq="3D")
    cells = np.random.default_rng(seed).permutation(
        days.strftime("%d/%m/%y" if seed % 2 else "%F")
    )
    assert list(read(*cells).table.index) == list(days)


@pytest.mark.parametrize(("row", "year"), [(0, 2042), (9, 2042), (9, 2023), (19, 2042)])
def test_a_mistyped_year_is_named(read, row, year):
    cells = list(pd.date_range("2024-01-13", periods=20).strftime("%Y-%m-%d"))
    cells[row] = f"{year}{cells[row][4:]}"
    with pytest.raises(ValueError, match=f"{cells[row]} in row {row + 2}"):
        read(*cells)


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Date", ["2024-01-31 23:00", "2024-01-31 0:00", "2024-02-01 01:00"]),
        (
            "Date",
            ["2024-02-01 01:00", "2024-01-31 23:59:59.999", "2024-01-31 22:59:59.999"],
        ),
        ("Date;Time", ["2024-01-31;23:00", "2024-01-31;1900-01-01", "2024-02-01;1:00"]),
        (
            "Date;Time;",
            ["2024-01-31;11:00;PM", "2024-02-01;12:00;AM", "2024-02-01;1:00;AM"],
        ),
        (
            "Date;AM/PM",
            ["2024-01-31 11:00;pm", "2024-02-01 12:00;am", "2024-02-01 1:00;am"],
        ),
    ],
)
def test_around_midnight(read, header, cells):
    truth = pd.date_range("2024-01-31 23:00", periods=3, freq="h")
    assert list(read(*cells, header=header).table.index) == list(truth)


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("step", ["3h", "D", "B", "7D", "MS"])
@pytest.mark.parametrize("months", [-1, 1, 5])
def test_a_mistyped_month_is_named(read, step, months, order):
    days = list(pd.date_range("2024-03-13", periods=61, freq=step))[::order]
    days[30] += pd.DateOffset(months=months * (2 if step == "MS" else 1))
    with pytest.raises(ValueError, match=f"{days[30]:%Y-%m-%d} in row 32"):
        read(*days)


@pytest.mark.parametrize(
    "order",
    [
        [*range(14), *range(15, 45), *range(46, 90), 45, 14],
        [*range(14), *range(15, 46), 14, *range(46, 90)],
        [*range(31, 60), *range(31), *range(60, 90)],
    ],
)
def test_late_entries_and_blocks_are_sorted_into_place(read, order):
    days = pd.date_range("2024-01-01", periods=90)
    assert list(read(*days[order]).table.index) == list(days)

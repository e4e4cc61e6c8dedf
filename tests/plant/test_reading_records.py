"""read_plant on monthly reports, laboratory lists and records kept in several files."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from regression_utils.plant.reading import read_plant
from regression_utils.plant.study.new_rows import followed_by

RANDOM = np.random.default_rng(5)
DAYS = pd.date_range("2019-11-14", periods=90)
INFLUENT, EFFLUENT = (RANDOM.normal(mean, 1, 90).round(2) for mean in (46, 10))
RECORD = pd.DataFrame({"Date": DAYS, "Raw TN": INFLUENT, "Final TN": EFFLUENT})
MONTHS = [month for _, month in RECORD.groupby(DAYS.to_period("M"))]


def same(plant, times=DAYS, effluent=EFFLUENT):
    assert list(plant.table.index) == list(times)
    assert_allclose(plant.table["tn_out"], effluent)


def listing(name, values, **more):
    return pd.DataFrame({"Date": DAYS, "Parameter": name, "Result": values, **more})


@pytest.fixture
def saved(tmp_path):
    def saved(text, name="plant.csv", encoding="utf-8"):
        (tmp_path / name).write_text(text, encoding=encoding)
        return tmp_path / name

    return saved


@pytest.mark.parametrize("across", [False, True])
@pytest.mark.parametrize("title", ["%b %Y", "report_%Y-%m", "%B%Y"])
def test_days_take_their_month_from_the_sheets_name(tmp_path, title, across):
    with pd.ExcelWriter(tmp_path / "reports.xlsx") as book:
        for month in MONTHS:
            sheet = month.assign(Date=month["Date"].dt.day).set_index("Date")
            name = month["Date"].iloc[0].strftime(title)
            (sheet.T if across else sheet).to_excel(book, sheet_name=name)
    same(read_plant(tmp_path / "reports.xlsx"))


def test_days_take_their_month_from_a_title_above_them(saved):
    texts = [
        month["Date"].iloc[0].strftime("Report for %B %Y\n")
        + month.assign(Date=month["Date"].dt.day).to_csv(index=False)
        for month in MONTHS
    ]
    same(read_plant([saved(text, f"{n}.csv") for n, text in enumerate(texts)]))


def test_the_days_of_several_months_are_not_put_in_the_first(saved):
    text = RECORD.assign(Date=DAYS.day)[::7].to_csv(index=False)
    table = read_plant(saved(text, "from Nov 2019.csv")).table
    assert isinstance(table.index, pd.RangeIndex)


def test_months_are_dated_by_two_columns_or_by_six_digits():
    months = pd.date_range("2012-03-01", periods=90, freq="MS")
    for columns in (
        {"Year": months.year, "Month": months.month},
        {"Year": months.year, "Month": months.strftime("%b")},
        {"Month": 100 * months.year + months.month},
    ):
        frame = RECORD.drop(columns="Date").assign(**columns)
        same(read_plant(frame[::-1]), months)


def test_packed_dates_need_no_known_header():
    frame = RECORD.drop(columns="Date").assign(Tag=DAYS.strftime("%Y%m%d").astype(int))
    same(read_plant(frame[::-1]))


def test_six_digits_in_no_known_order_are_not_taken_for_an_input():
    with pytest.raises(ValueError, match="write them as 2024-01-31"):
        read_plant(RECORD.assign(Date=DAYS.strftime("%d%m16").astype(int) + 100_000))


def test_days_without_a_year_that_come_round_again_are_refused():
    days = pd.date_range("2021-03-04", periods=90, freq="5D")
    with pytest.raises(ValueError, match="add the year"):
        read_plant(RECORD.assign(Date=days.strftime("%d %b")), year=2021)


def test_early_january_under_the_old_year_is_named():
    is_early = (DAYS.month == 1) & (DAYS.day < 5)
    typed = DAYS.where(~is_early, DAYS - pd.DateOffset(years=1))
    with pytest.raises(ValueError, match="2019-01-01 in row 49 .* of 2020"):
        read_plant(RECORD.assign(Date=typed))


def test_whole_years_may_come_in_any_order():
    days = pd.date_range("2019-01-01", "2022-12-31", freq="5D")
    frame = pd.DataFrame({"Date": days, "DO": np.resize(EFFLUENT, len(days))})
    years = [frame[days.year == year] for year in (2019, 2021, 2020, 2022)]
    assert list(read_plant(pd.concat(years)).table.index) == list(days)


def test_sources_at_different_offsets_meet_at_the_same_instant(saved):
    hours = pd.date_range("2022-07-14", periods=90, freq="h")
    probe = pd.DataFrame({"DO": INFLUENT / 10}, hours.tz_localize("Etc/GMT-1"))
    summer = (hours + pd.Timedelta("1h")).strftime("%Y-%m-%dT%H:%M+02:00")
    plant = read_plant([probe, saved(RECORD.assign(Date=summer).to_csv(index=False))])
    same(plant, hours)
    assert_allclose(plant.table["do"], INFLUENT / 10)


def test_a_date_merged_down_its_rows_dates_them_all():
    rows = pd.concat([listing("Raw TN", INFLUENT), listing("Final TN", EFFLUENT)])
    rows = rows.sort_values("Date", kind="stable")
    same(read_plant(rows.assign(Date=rows["Date"].mask(rows["Date"].duplicated()))))


@pytest.mark.parametrize("frame", [RECORD, listing("Final TN", EFFLUENT)])
def test_plants_in_separate_files_are_not_pooled(frame):
    files = [frame[::2].assign(Plant="Ash"), frame[1::2].assign(Plant="Elm")]
    with pytest.raises(ValueError, match='--where "Plant=Ash"'):
        read_plant(files)
    same(read_plant(files, where={"Plant": "Elm"}), DAYS[1::2], EFFLUENT[1::2])
    same(read_plant([files[0], files[1].assign(Plant="ASH")]))


def test_a_laboratorys_blanks_are_no_samples():
    rows = listing("Final TN", EFFLUENT, Type=np.resize(["Routine", "Field blank"], 90))
    with pytest.raises(ValueError, match='--where "Type=Routine"'):
        read_plant(rows)


def test_a_samples_name_may_give_its_side():
    influent = listing("TN", INFLUENT, **{"Client ID": "INF-001"})
    effluent = listing("TN", EFFLUENT, **{"Client ID": "EFF-001"})
    same(read_plant(pd.concat([influent, effluent])))


def test_a_sheet_of_averages_is_not_read_as_more_days(tmp_path):
    with pd.ExcelWriter(tmp_path / "plant.xlsx") as book:
        RECORD.to_excel(book, sheet_name="Daily", index=False)
        means = RECORD.resample("MS", on="Date").mean()
        means.to_excel(book, sheet_name="Monthly avg")
    same(read_plant(tmp_path / "plant.xlsx"))


def test_max_among_settings_is_no_row_of_maxima():
    plant = read_plant(RECORD.assign(Fan=np.resize(["max", *["low"] * 5], 90)))
    same(plant)
    assert plant.table["Fan=max"].sum() == 15


@pytest.mark.parametrize("code", [0, -1])
def test_a_code_on_most_days_means_no_sample(code):
    sampled = DAYS.day_of_week < 2
    frame = RECORD.set_index("Date").where(np.c_[sampled, sampled], code)
    plant = read_plant(frame)
    same(plant, effluent=np.where(sampled, EFFLUENT, np.nan))
    assert not plant.below


@pytest.mark.parametrize(
    "columns",
    [{"MDL": 2.0, "RL": 9.0}, {"RL": 9.0, "MDL": 2.0}],
    ids=["detection first", "reporting first"],
)
def test_a_non_detect_is_below_the_higher_of_two_limits(columns):
    cells = [str(value) if value >= 9 else "ND" for value in EFFLUENT]
    plant = read_plant(listing("Final TN", cells, **columns))
    assert_allclose(plant.below["tn_out"], np.where(EFFLUENT < 9, 9, np.nan))


def test_marks_qualify_a_value_under_a_bare_header_but_not_under_a_substance():
    marks = np.where(EFFLUENT < 9, "ND", "")
    frame = RECORD.assign(**{"Final TN": EFFLUENT.clip(9)})
    below = read_plant(frame.assign(Code=marks)).below
    assert_allclose(below["tn_out"], np.where(EFFLUENT < 9, 9, np.nan))
    assert not read_plant(frame.assign(Cadmium=marks)).below
    assert not read_plant(frame.assign(Notes=np.where(marks, "trace", ""))).below


@pytest.mark.parametrize("written, read", [("cp850", None), ("cp1252", "gbk")])
@pytest.mark.parametrize("unit", ["µg/L", "µg L-1"])
@pytest.mark.parametrize(
    "head, end",
    [
        ("Date;Eff TP ({})", ""),
        ("Date;Eff TP\n;{}", ""),
        ("Date;Eff TP;Unit", ";{}"),
        ("Date;Eff TP;", ";{}"),
        ("Date;Eff TP", " {}"),
    ],
)
def test_a_garbled_microgram_never_passes_for_a_milligram(
    saved, head, end, unit, written, read
):
    lines = [head, *(f"{day:%Y-%m-%d};{day.day}{end}" for day in DAYS)]
    path = saved("\n".join(lines).replace("{}", unit), encoding=written)
    assert_allclose(read_plant(path, encoding=written).table["tp_out"], DAYS.day / 1000)
    with pytest.raises(ValueError, match="Eff TP"):
        read_plant(path, encoding=read)


def test_fortnightly_lines_are_found_under_coarse_rounding():
    days = pd.date_range("2020-01-01", periods=421)
    results = pd.Series(np.resize(EFFLUENT, 421).round(1), days)
    results = results.where(np.arange(421) % 14 == 0)
    plant = read_plant(results.interpolate().round(1).to_frame("Final TN"))
    same(plant, days, results)


def test_results_held_in_only_a_part_of_the_record_are_found():
    rows = np.arange(420)
    results = pd.Series(np.random.default_rng(1).normal(10, 1, 420).round(4))
    results = results.where((rows < 250) | (rows % 7 == 0))
    results.index = pd.date_range("2020-01-01", periods=420)
    same(read_plant(results.ffill().to_frame("Final TN")), results.index, results)


@pytest.mark.parametrize("as_file", [False, True])
def test_one_new_row_is_read_as_the_plants_own_were(saved, as_file):
    frame = RECORD.assign(
        Air=1000 + INFLUENT, Sky=np.resize(["dry", "snow", "wet"], 90)
    )
    text = frame.to_csv(index=False, sep=";", decimal=",", date_format="%d.%m.%Y")
    plant = read_plant(saved(text))
    assert plant.spelling == {"date_order": "dmy", "decimal": ","}

    def added(**cells):
        row = pd.DataFrame([{"Date": "11.06.2020", **cells}])
        source = saved(row.to_csv(index=False, sep=";"), "new.csv") if as_file else row
        return followed_by(plant, source, ["tn_out"], {})[0].table.iloc[-1]

    row = added(Air="1.250", Sky="Snow")
    assert row.name == pd.Timestamp("2020-06-11")
    assert list(row[["Air", "Sky=snow", "Sky=wet"]]) == [1250, 1, 0]
    assert added(Air="1.250", **{"Raw TN": "40.5"})["Air"] == 1.25


def test_numbers_that_show_no_decimal_mark_settle_none():
    assert read_plant(RECORD).spelling == {}


def test_influent_and_effluent_files_may_each_name_their_place():
    influent = RECORD[["Date", "Raw TN"]].assign(Point="SP1", Rain=INFLUENT - 40)
    effluent = RECORD[["Date", "Final TN"]].assign(Point="SP2", Rain=INFLUENT - 40)
    same(read_plant([influent, effluent]))


@pytest.mark.parametrize("header", ["Air/day", "Collected", "Run time"])
def test_readings_of_the_size_of_a_spreadsheets_days_are_no_dates(header):
    frame = RECORD.drop(columns="Date").assign(**{header: (900 * INFLUENT).round()})
    assert_allclose(read_plant(frame).table[header], frame[header])


def test_a_month_is_not_taken_from_a_remark_or_the_day_of_printing(saved):
    december = MONTHS[1]
    text = december.assign(Date=december["Date"].dt.day).to_csv(index=False)
    for title in ("Values may change", "Printed 3 Jan 2020", "Printed Jan 3, 2020"):
        plant = read_plant(saved(f"{title}\n{text}", "Dec 2019.csv"))
        same(plant, december["Date"], december["Final TN"])


def test_a_label_that_the_study_never_saw_is_blank():
    plant = read_plant(RECORD.assign(Sky=np.resize(["dry", "snow", "wet"], 90)))
    days = pd.date_range("2020-06-11", periods=5)
    new = pd.DataFrame({"Sky": ["fog", "Dry", "wet", None, "clear"]}, days)
    expected = [[np.nan] * 2, [0, 0], [0, 1], [np.nan] * 2, [np.nan] * 2]
    for rows in (1, 2, 5):
        table = followed_by(plant, new[:rows], ["tn_out"], {})[0].table
        assert_allclose(table[["Sky=snow", "Sky=wet"]][90:], expected[:rows])


def test_a_new_row_without_the_files_unit_gets_a_question():
    more = {"Flow (m3/h)": INFLUENT, "Air (Nm3/h)": INFLUENT, "DO (mg/L)": EFFLUENT}
    plant = read_plant(RECORD.assign(**more))

    def added(header):
        new = pd.DataFrame({"Date": ["2020-06-11"], header: [10]})
        return followed_by(plant, new, ["tn_out"], {})[0].table.iloc[-1].max()

    for header, meant in (("Flow", "m3/h"), ("Q", "m3/h"), ("Air", "Nm3/h")):
        with pytest.raises(ValueError, match=f'"{header}" has no unit.*{meant}'):
            added(header)
    assert [added(h) for h in (*more, "flow", "DO")] == [240, 10, 10, 10, 10]

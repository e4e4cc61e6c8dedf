"""read_plant on frames, several sources, laboratory exports and other shapes."""

import io

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

from regression_utils.plant.columns import Role
from regression_utils.plant.reading import read_plant

NAN = np.nan
DAYS = pd.date_range("2024-01-13", periods=30, name="Date", unit="us")
RANDOM = np.random.default_rng(0)
WIDE = pd.DataFrame(
    RANDOM.normal([40, 8, 2], [4, 1, 0.3], (30, 3)).round(2),
    DAYS,
    ["Influent TN", "Effluent TN", "DO"],
)
TRUTH = WIDE.set_axis(["tn_in", "tn_out", "do"], axis=1).rename_axis("time")
TRUTH["re_tn"] = 100 * (1 - TRUTH.tn_out / TRUTH.tn_in)
LONG = WIDE.reset_index().melt("Date", var_name="Parameter", value_name="Result")
DIALECTS = {
    "plain": {},
    "european": {"sep": ";", "decimal": ",", "date_format": "%d.%m.%Y"},
    "utf-16": {"sep": "\t", "encoding": "utf-16", "date_format": "%d-%b-%y"},
    "workbook": None,
    "frame": None,
}


@pytest.fixture(params=DIALECTS)
def read(request, tmp_path):
    """Read frames as each kind of source would hold them."""

    def read(*frames, **options):
        sources = []
        for at, frame in enumerate(frames):
            path = tmp_path / f"part{at}.csv"
            frame = frame.reset_index() if frame.index.name else frame
            if request.param == "workbook":
                frame.to_excel(path := path.with_suffix(".xlsx"), index=False)
            elif request.param != "frame":
                frame.to_csv(path, index=False, **DIALECTS[request.param])
            sources.append(frame if request.param == "frame" else path)
        return read_plant(sources, **options)

    return read


@pytest.fixture
def read_text(tmp_path):
    def read_text(text, **options):
        (tmp_path / "plant.csv").write_text(text, encoding="utf-8")
        return read_plant(path=tmp_path / "plant.csv", **options)

    return read_text


def same(plant, truth=TRUTH):
    assert_frame_equal(plant.table, truth, check_freq=False, check_like=True)


def sides():
    frame = LONG.assign(Location=LONG.Parameter.str.extract("(.*luent)")[0])
    return frame.assign(
        Location=frame.Location.fillna("Aeration tank"),
        Parameter=frame.Parameter.str.split().str[-1],
    )


SHAPES = {
    "wide": [WIDE],
    "stacked, overlapping": [WIDE[10:], WIDE[:15].iloc[:, ::-1]],
    "joined": [WIDE[["Influent TN"]], WIDE[["Effluent TN", "DO"]][::-1]],
    "stacked and joined": [WIDE[:9], WIDE[9:][["DO"]], WIDE[9:].drop(columns="DO")],
    "long": [LONG],
    "long, by date": [LONG.sort_values("Date")],
    "long and wide": [LONG[:60], WIDE[["DO"]]],
    "long, with places": [sides().assign(Lab="North", Method=range(90))],
    "long, with units": [
        LONG.assign(
            Result=(LONG.Result * np.tile([1, 1000], 45)).round(2),
            Unit=["mg/L", "µg/L"] * 45,
        )
    ],
    "a regulator's names": [
        sides()
        .replace({"TN": "Nitrogen, total [as N]", "DO": "Oxygen, dissolved [DO]"})
        .replace({"Influent": "Raw Sewage Influent", "Effluent": "Effluent Gross"})
        .set_axis(
            ["Sample date", "PARAMETER_DESC", "DMR Value", "Monitoring Location"],
            axis=1,
        )
        .assign(**{"Date received": LONG.Date + pd.Timedelta("20D"), "Limit Value": 9})
    ],
    "a permit's own sign and unit": [
        LONG.assign(LIMIT_UNIT="ug/L", LIMIT_QUALIFIER="<=", DMR_QUALIFIER="=")
    ],
    "a row for each side": [
        sides()[:60].drop(columns="Parameter").rename(columns={"Result": "TN"}),
        WIDE[["DO"]],
    ],
    "days across": [WIDE.T.rename_axis("Parameter").rename(columns=lambda d: d.date())],
    "with IDs": [
        WIDE.assign(ID=range(7, 97, 3), n=range(30), Code=list(map(hex, range(30))))
    ],
}


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_one_table(read, shape):
    same(read(*SHAPES[shape]))


def test_a_frame_is_read_as_its_file_and_not_changed(read_text):
    text = "Date,Influent TP,Eff TP (ug/L),Rain\n2024-01-02,5,<50,0\n2024-01-01,4,80,3"
    frame = pd.read_csv(io.StringIO(text))
    dated = frame.assign(Date=pd.to_datetime(frame.Date)).set_index("Date")
    titled = pd.read_csv(io.StringIO("Report,,,\n" + text))
    for source in (
        frame,
        dated,
        dated.tz_localize("CET"),
        dated.to_period("D"),
        titled,
    ):
        before = source.copy()
        plant = read_plant(source)
        same(plant, read_text(text).table)
        assert_allclose(plant.below["tp_out"], [NAN, 0.05])
        assert_frame_equal(source, before)
    assert plant.unit_scale("Eff TP") == (0, 0.001)
    assert plant.file_units == {"tp_out": "ug/L"}
    same(read_plant(plant.table), plant.table)
    assert list(read_plant(frame.drop(columns="Date")).table.index) == [0, 1]


def test_roles_and_units(read_text):
    plant = read_text(
        "time,flow,mean_temp,Dose (kg/d),Inf color,Eff color\n2024-01-01,9,-12,1,2,3"
    )
    assert [(c.role, c.label) for c in plant.columns.values()] == [
        (Role.INFLUENT, "Flow"),
        (Role.INFLUENT, "Temperature"),
        (Role.UNKNOWN, "Dose (kg/d)"),
        (Role.INFLUENT, "Inf color"),
        (Role.EFFLUENT, "color_out"),
    ]
    assert plant.table["temperature"].item() == -12


def test_sheets_give_their_columns_a_role(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "plant.xlsx") as book:
        for sheet, column in zip(
            ["Influent", "effluent 2024", "Raw"], WIDE, strict=True
        ):
            WIDE[column].rename(column.split()[-1]).to_excel(book, sheet_name=sheet)
        pd.DataFrame({"TN": [10, 15], "TP": [1, 2]}).to_excel(book, sheet_name="Permit")
    same(read_plant(path))


def test_conflicts_get_a_question(read):
    revised = WIDE[5:7].assign(DO=[9, WIDE.DO.iloc[6]])
    with pytest.raises(ValueError, match='"DO".*1 time, first 2024-01-18.*--conflicts'):
        read(WIDE, revised)
    old = WIDE.DO.iloc[5]
    for choice, value in {"first": old, "last": 9, "mean": (old + 9) / 2}.items():
        assert read(WIDE, revised, conflicts=choice).table["do"].iloc[5] == value
    with pytest.raises(ValueError, match="--conflicts"):
        read(pd.concat([LONG, LONG[:1].assign(Result=1)]))
    with pytest.raises(ValueError, match="--conflicts"):
        read(pd.concat([WIDE, WIDE + 1]))


def test_a_days_result_meets_that_days_readings(read):
    hours = pd.date_range(DAYS[0], periods=30 * 24, freq="h").strftime("%Y-%m-%d %H:%M")
    swing = np.tile(np.repeat([-0.5, 0.5], 12), 30)
    probe = RANDOM.normal(8, 1, len(hours))
    sensors = pd.DataFrame({"Time": hours, "DO": WIDE.DO.repeat(24).to_numpy() + swing})
    lab = WIDE.drop(columns="DO")
    same(read(sensors, lab))
    both = read(sensors.assign(**{"Effluent TN": probe}), lab)
    assert_allclose(both.table["tn_out"], TRUTH["tn_out"])
    assert both.columns["online_tn_out"].role is Role.EFFLUENT
    hourly = read(sensors, lab, targets=["DO"]).table
    assert len(hourly) == len(hours)
    assert set(hourly["tn_in"].dropna().index.hour) == {23}


def test_timed_samples_meet_each_other_and_the_readings_before():
    lab = LONG[:60].assign(
        Date=LONG.Date[:60] + pd.to_timedelta(np.repeat([490, 505], 30), "min")
    )
    same(read_plant(lab), TRUTH.drop(columns="do"))
    hours = pd.date_range(DAYS[0], periods=720, freq="h")
    table = read_plant([lab[30:], pd.DataFrame({"DO": hours.hour}, hours)]).table
    assert len(table) == 720
    assert set(table.dropna()["do"]) == {8}


@pytest.mark.parametrize(
    ("header", "labels", "later"),
    [
        ("Train", ["North", "South"], 0),
        ("Train", [1, 2], 0),
        ("Plant name", ["North", "South"], 40),
        ("Strasse", ["North", "South"], 0),
        ("Statistic", ["Average", "Maximum"], 0),
    ],
)
def test_trains_are_never_pooled(read, header, labels, later):
    other = (WIDE + 1).shift(later, "D")
    both = pd.concat(
        [WIDE.assign(**{header: labels[0]}), other.assign(**{header: labels[1]})]
    )
    with pytest.raises(ValueError, match=f'--where "{header}={labels[0]}"'):
        read(both)
    same(read(both, where={header.upper(): str(labels[0]).lower()}))
    with pytest.raises(ValueError, match=f'one of "{labels[0]}" and "{labels[1]}"'):
        read(both, where={header: "East"})


def test_statistics_and_places_of_an_export_are_never_pooled(read):
    means = LONG.assign(Statistic="MO AVG")
    peaks = LONG.assign(Statistic="DAILY MX", Date=LONG.Date + pd.Timedelta("30D"))
    with pytest.raises(ValueError, match='--where "Statistic=MO AVG"'):
        read(pd.concat([means, peaks]))
    same(read(pd.concat([means, peaks]), where={"Statistic": "MO AVG"}))
    first = sides().replace({"Effluent": "Outfall 001"})
    both = pd.concat([first, first[30:60].assign(Location="Outfall 002", Result=1)])
    choice = "Outfall 001,Influent,Aeration tank"
    with pytest.raises(ValueError, match=f'--where "Location={choice}"'):
        read(both)
    same(read(both, where={"Location": choice}))


def test_a_load_is_no_concentration(read):
    loads = LONG[30:60].assign(Unit="lb/d", Result=np.arange(900, 990, 3))
    plant = read(pd.concat([LONG.assign(Unit="mg/L"), loads]))
    assert_allclose(plant.table.pop("tn_load_out"), loads.Result)
    same(plant)


def test_categories(read):
    weather = ["dry", "Wet", "wet ", "DRY", ""] * 6
    judged = ["pass", "fail"] * 15
    frame = WIDE.assign(
        Weather=weather, Permit=judged, Log=[f"x{n}y" for n in range(30)]
    )
    plant = read(frame[:10], frame[10:])
    assert_allclose(plant.table["Weather=Wet"], [0, 1, 1, 0, NAN] * 6)
    assert plant.resolve_all("weather") == ["Weather=Wet"]
    assert set(plant.left_out) == {"Permit", "Log"}
    with pytest.raises(ValueError, match='"Log" was left out'):
        plant.resolve("log")


HEAD = "Date,Influent TN,Effluent TN,Flow (m3/d)\n2024-01-13,40,8,2400\n"
BLOCKS = {
    "another order": HEAD + "Date,Flow (m3/d),Effluent TN,Influent TN\n"
    "2024-01-14,4800,5,50",
    "dates elsewhere": HEAD + "\nInfluent TN,Date,Effluent TN,Flow (m3/d)\n"
    "50,2024-01-14,5,4800",
    "another unit": HEAD + "Date,Influent TN,Effluent TN,Flow (m3/h)\n"
    "2024-01-14,50,5,200",
    "a wider header": "Date,Influent TN,Flow\n2024-01-13,40,2400\n2024-01-14,50,4800\n"
    "Date,Flow,Effluent TN,Influent TN\n2024-01-13,,8,\n2024-01-14,4800,5,50",
    "results among readings": "Date,Time,Flow,Influent TN,Effluent TN\n"
    "2024-01-13,0:00,2000,,\n2024-01-13,8:00,2800,,\n2024-01-13,,,40,8\n"
    "2024-01-14,0:00,4800,,\n2024-01-14,8:00,4800,,\n2024-01-14,,,50,5",
    "a row of units": HEAD + ",mg/L,ug/L,m3/h\n2024-01-14,50,5000,200",
    "own dates": "Date,Influent TN,Flow,Date,Effluent TN\n"
    "2024-01-13,40,2400,2024-01-14,5\n2024-01-14,50,4800,2024-01-13,8",
    "named dates": "Influent date,Influent TN,Flow,,Effluent date,Effluent TN\n"
    "2024-01-13,40,2400,,2024-01-14,5\n2024-01-14,50,4800,,2024-01-13,8",
    "across, with units": "Plant A\nItem,Unit,13/01/2024,14/01/2024,Average\n"
    "Influent TN,mg/L,40,50,45\nEffluent TN,mg/L,8,5,6.5\nFlow,m3/h,100,200,150",
    "across, twice": ",2024-01-13,2024-01-14\nInfluent TN,40,50\n\n"
    ",2024-01-14,2024-01-13\nEffluent TN,5,8\nFlow,4800,2400",
    "a month's row": HEAD + "2024-01-14,50,5,4800\nJan 2024,45,6.5,7200",
    "a month's row, short": HEAD + "Jan-24,45,6.5,7200\n2024-01-14,50,5,4800",
    "a marked total": "Date,Influent TN,Effluent TN,Flow,Note\n"
    "2024-01-13,40,8,2400,max flow\n2024-01-14,50,5,4800,\n"
    "2024-01-31,90,13,7200,Monthly total",
}


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("name", BLOCKS)
def test_each_block_is_read_by_its_own_header(read_text, name, separator):
    table = read_text(BLOCKS[name].replace(",", separator)).table
    assert list(table.index.day) == [13, 14]
    assert table.to_dict("list") == {
        "tn_in": [40, 50],
        "tn_out": [8, 5],
        "flow": [2400, 4800],
        "re_tn": [80, 90],
    }


def test_a_missing_year_or_header_is_asked_for(read_text):
    across = ",12月31日,1月1日\nMLSS,3000,3100"
    with pytest.raises(ValueError, match="--year"):
        read_text(across)
    assert list(read_text(across, year=2019).table.index.year) == [2019, 2020]
    bare = "D-13/3/90,1.5,?\nD-14/3/90,2,7"
    with pytest.raises(ValueError, match="3 names.*--header"):
        read_text(bare)
    assert list(read_text(bare, header="Date,DO,pH").table["do"]) == [1.5, 2]


def test_a_months_sheet_with_numbered_days(read_text):
    days = ",".join(map(str, range(1, 32)))
    text = f"Day,{days}\nMLSS," + ",".join(["3000"] * 29)
    with pytest.raises(ValueError, match="no month"):
        read_text(text)
    serials = text.replace(days, ",".join(map(str, range(45323, 45352))))
    for each in ("February 2024\n" + text, serials):
        index = read_text(each).table.index
        assert list(index) == list(pd.date_range("2024-02-01", "2024-02-29"))


def test_a_row_that_lost_a_cell_is_named(read_text):
    lines = WIDE.to_csv().splitlines()
    date, influent, _, do = lines[9].split(",")
    with pytest.raises(ValueError, match="Row 10 has fewer cells"):
        read_text("\n".join([*lines[:9], f"{date},{influent},{do}", *lines[10:]]))
    noted = [f"{line}," for line in lines]
    noted[0], noted[9] = f"{lines[0]},Note", f"{date},{influent},{do},"
    with pytest.raises(ValueError, match="Row 10 has fewer cells"):
        read_text("\n".join(noted))
    sparse = WIDE.assign(DO=WIDE.DO[::7])
    trimmed = sparse.to_csv(lineterminator="\n").replace(",\n", "\n")
    assert_allclose(read_text(trimmed).table["do"], sparse.DO)


def test_one_file_settles_anothers_dates():
    early = pd.DataFrame({"Date": ["01/02/2024", "02/02/2024"], "DO": [1, 2]})
    late = pd.DataFrame({"Date": ["13/02/2024"], "DO": [3]})
    assert list(read_plant([early, late]).table.index.day) == [1, 2, 13]
    with pytest.raises(ValueError, match="no dates in table 2"):
        read_plant([late, late[["DO"]]])

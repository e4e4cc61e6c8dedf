"""read_plant on files as people save them: layout, text, numbers and names."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

from regression_utils.datasets import load_simulated_plant
from regression_utils.plant.columns import COLUMNS
from regression_utils.plant.files import delimited, size
from regression_utils.plant.reading import read_plant

NAN = np.nan
CLEAN = """time,tn_in,tn_out,flow
2024-01-30,40.5,8.1,12500
2024-01-31,50,5,13000
2024-02-01,25,10,9000
"""


@pytest.fixture
def read(tmp_path):
    def read(content, saved_as="utf-8", **options):
        path = tmp_path / "plant.csv"
        data = content if isinstance(content, bytes) else content.encode(saved_as)
        path.write_bytes(data)
        plant = read_plant(path, **options)
        assert path.read_bytes() == data
        return plant

    return read


def daily(header, *rows, separator=","):
    lines = [f"2024-01-{day:02}{separator}{row}" for day, row in enumerate(rows, 1)]
    return "\n".join([f"Date{separator}{header}", *lines])


def said(plant):
    return " ".join(plant.notes)


def test_clean_file(read):
    table = read(CLEAN).table
    assert list(table) == ["tn_in", "tn_out", "flow", "re_tn"]
    assert list(table.index) == list(pd.date_range("2024-01-30", periods=3))
    assert set(table.dtypes) == {np.dtype(float)}
    assert_allclose(table["re_tn"], [80, 90, 60])


BODY = CLEAN.split("\n", 1)[1]
SAME = {
    "title": "Monthly report\nExported:,2024-03-01\n\n" + CLEAN,
    "title with a stray quote": 'Report on the 12" line\n' + CLEAN,
    "units row": "time,tn_in,tn_out,flow\n,mg/L,mg N/L,m³/d\n" + BODY,
    "group row": ",Influent,Effluent,Plant\nDate,TN,TN,Flow\n" + BODY,
    "merged header": "Date,Influent,Effluent,Flow\n,TN (mg/L),TN (mg/L),\n" + BODY,
    "sides below": ",TN,,\nDate,in,out,Flow\n" + BODY,
    "permit row": "time,tn_in,tn_out,flow\nPermit limit,,15,\n" + BODY,
    "footer": CLEAN + "\nAverage,38.5,7.7,11500\n,,,34500\nSigned on 3 March\n",
    "subtotal": CLEAN.replace("2024-02", "January total,90.5,13.1,25500\n2024-02"),
    "repeated header": CLEAN.replace("2024-02", "time,tn_in,tn_out,flow\n2024-02"),
    "blank rows": CLEAN.replace("\n", "\n\n,,,\n"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted commas": CLEAN.replace("40.5,8.1", '"40,5","8,1"'),
    "thousands": CLEAN.replace("12500", '"12,500"').replace("13000", "13 000"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "trailing separator": "time,tn_in,tn_out,flow\n" + BODY.replace("\n", ",\n"),
    "remarks": CLEAN.replace("00\n", "00,pump 2; checked\n").replace("w\n", "w,Note\n"),
    "two-line remark": CLEAN.replace("w\n", "w,Note\n").replace("9000", '9000,"a\nb"'),
    "unnamed time": CLEAN.removeprefix("time"),
    "overlapping exports": CLEAN + BODY,
    "units in cells": CLEAN.replace("8.1", "8100 µg/L"),
}


@pytest.mark.parametrize("name", SAME)
def test_other_forms_give_the_same_table(read, name):
    assert_frame_equal(read(SAME[name]).table, read(CLEAN).table)


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
)
@pytest.mark.parametrize("rows", [1, 9000])
def test_encodings(read, encoding, rows):
    text = "Temp (°F);Flow (m³/h);Trübung\n" + "50;100;1,5\n" * rows
    first = read(text, encoding).table.iloc[0].to_dict()
    assert first == {"temperature": 10, "flow": 2400, "Trübung": 1.5}


@pytest.mark.parametrize("rows", [1, 9000])
def test_chinese_and_late_western_characters(read, rows):
    chinese = "进水总氮,出水TN浓度\n" + "40,10\n" * rows
    assert set(read(chinese, "gbk").table["re_tn"]) == {75}
    late = "tn_in,tn_out\n" + "40.5,10.5\n" * rows + "40,500 µg/L\n"
    assert read(late, "cp1252").table["tn_out"].iloc[-1] == 0.5


def test_named_encoding(read):
    text = "日期,进水总氮,出水TN浓度\n2024年1月2日,40,10\n"
    table = read(text, "gb18030", encoding="gb18030").table
    assert table.loc["2024-01-02", "re_tn"] == 75
    with pytest.raises(ValueError, match="--encoding"):
        read(CLEAN, encoding="klingon")


def test_trap_values_below_detection_are_kept_at_half(read):
    plant = read(daily("tp_out", "0.10", "<0.05", "<0.05", "0.30"))
    assert_allclose(plant.table["tp_out"], [0.1, 0.025, 0.025, 0.3])
    assert 'Kept 2 values of "tp_out" below a detection limit' in said(plant)


def test_trap_points_are_thousands_beside_decimal_commas(read):
    table = read(daily("Flow;TP_out", "12.500;0,8", separator=";")).table
    assert table.iloc[0].tolist() == [12500, 0.8]


def test_decimal_mark_is_settled_by_a_late_row(read):
    table = read("flow;tp_out\n" + "12.500;1\n" * 500 + "12.500;0,8\n").table
    assert (table["flow"] == 12500).all()


@pytest.mark.parametrize(("decimal", "flow"), [(".", 12.5), (",", 12500)])
def test_ambiguous_decimal_mark(read, decimal, flow):
    text = daily("flow;do", "12.500;2", separator=";")
    with pytest.raises(ValueError, match='"12.500" in row 2.*--decimal'):
        read(text)
    assert read(text, decimal=decimal).table["flow"].item() == flow


@pytest.mark.parametrize(
    ("header", "cells", "expected", "note"),
    [
        ("tp_out", ["ND", "< 0.1", "0.3"], [0.05, 0.05, 0.3], "detection limit"),
        ("tp_out", ["n.d.", "0.2", "BDL"], [0.1, 0.2, 0.1], "lowest positive"),
        ("tp_out", ["0.1 U", "0.2 J", ">5"], [0.05, 0.2, 5], "above a limit"),
        ("flow", ["ND", "100"], [NAN, 100], "as missing"),
        ("do", ["n/a", "-", "#DIV/0!", "Bad", "2"], [NAN] * 4 + [2], '"Bad"'),
        ("orp", ["-9999", "-99", "−120", "inf"], [NAN, -99, -120, NAN], "-9999"),
        ("mlss", ["9999", "9500"], [9999, 9500], ""),
        ("mlss", ["9999", "3000"], [NAN, 3000], "9999"),
        ("mlss (g/L)", ["-9999", "3"], [NAN, 3000], "Converted"),
        ("re_tn", ["0.8", "0.95"], [80, 95], "fraction"),
        ("TN removal (%)", ["0.8", "0.95"], [80, 95], "fraction"),
        ("re_tn", ["0.8%", "0.95%"], [0.8, 0.95], ""),
        ("re_tn", ["0.8", "95"], [0.8, 95], ""),
    ],
)
def test_cells(read, header, cells, expected, note):
    plant = read(daily(header, *cells))
    assert_allclose(plant.table.iloc[:, 0], expected)
    assert note in said(plant)


def test_removal(read):
    text = daily("tn_in,tn_out", "0,5", "40,", "40,50")
    assert_allclose(read(text).table["re_tn"], [NAN, NAN, -25])
    tiny = daily("tn_in,tn_out,re_tn", "100,99.5,0.5", "0,1,0")
    assert_allclose(read(tiny).table["re_tn"], [0.5, NAN])
    cod = read(daily("Inf COD,Eff COD", "400,40"), keep=["COD removal"])
    assert cod.table[cod.resolve("COD removal")].item() == 90


@pytest.mark.parametrize(
    ("header", "name", "one_becomes"),
    [
        ("Influent TN (mg/L)", "tn_in", 1),
        ("TN_IN", "tn_in", 1),
        ("TOCinf", "toc_in", 1),
        ("NH4-Neff", "nh4_out", 1),
        ("Eff. NH₄⁺-N [mg/L as N]", "nh4_out", 1),
        ("Inf BOD5", "bod_in", 1),
        ("Total Phosphorus (effluent)", "tp_out", 1),
        ("TN in effluent", "tn_out", 1),
        ("Final effluent nitrate", "no3_out", 1),
        ("Effluent turbidity (NTU)", "turbidity_out", 1),
        ("EffluentTurbidity", "turbidity_out", 1),
        ("Effluent DO", "do_out", 1),
        ("Effluent TN (kg/d)", "tn_load_out", 1),
        ("Aeration tank DO", "do", 1),
        ("pH", "ph", 1),
        ("Eff TP (µg/L)", "tp_out", 0.001),
        ("MLSS g/L", "mlss", 1000),
        ("mlss_g_l", "mlss", 1000),
        ("Influent flow (m3/h)", "flow", 24),
        ("Q [L/s]", "flow", 86.4),
        ("Flow (MGD)", "flow", 3785.411784),
        ("Flow (ML/d)", "flow", 1000),
        ("Water temp. °F", "temperature", -155 / 9),
        ("Eff NH4 (mg/L as NH4)", "nh4_out", 14.007 / 18.039),
        ("Eff NH4 (mg NH4/L)", "nh4_out", 14.007 / 18.039),
        ("Eff NH4 (mg NH4-N/L)", "nh4_out", 1),
        ("Effluent nitrate as NO3 (mg/L)", "no3_out", 14.007 / 62.004),
        ("Effluent nitrate (as NO3)", "no3_out", 14.007 / 62.004),
        ("Effluent nitrate (mg/L as NO3-N)", "no3_out", 1),
        ("Eff PO4 [ug PO4/L]", "po4_out", 0.030974 / 94.971),
        ("EFF_NH4_mg_per_l", "nh4_out", 1),
        ("EFF_N_mg_N_per_l", "tn_out", 1),
        ("INF_COD_mg_O2_per_l", "cod_in", 1),
        ("Inf_Flow_m3_per_h", "flow", 24),
        ("Flow (kL/d)", "flow", 1),
        ("Flow (10^4 m3/d)", "flow", 1e4),
        ("Flow (×10⁴ m³/d)", "flow", 1e4),
        ("Flow (1000 m3/d)", "flow", 1e3),
        ("进水流量(万m3/d)", "flow", 1e4),
        ("Effluent K", "k_out", 1),
        ("ORP (V)", "orp", 1000),
        ("TN removal efficiency (%)", "re_tn", 100),
        ("TN removal rate", "re_tn", 100),
        ("Color removal", "re_color", 1),
        ("RAS flow (MGD)", "RAS flow (MGD)", 1),
        ("Rain", "Rain", 1),
        ("TIN", "TIN", 1),
    ],
)
def test_headers(read, header, name, one_becomes):
    plant = read(daily(header, "1"))
    assert plant.table.iloc[0].to_dict() == {name: pytest.approx(one_becomes)}
    assert plant.resolve(header.upper()) == plant.resolve(name) == name


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (daily("TN,COD", "1,2"), '--rename "TN=tn_in".*"COD"'),
        (daily("TN in mg/L", "1"), "influent or effluent"),
        (daily("tn_in,Influent TN", "1,2"), "both mean tn_in.*--ignore"),
        (daily("DO (% sat)", "80"), "cannot be converted to mg/L"),
        ("Date,Flow\n,acre-ft/d\n2024-01-01,3", "cannot be converted"),
        ("Date,MLSS (mg/L)\n,g/L\n2024-01-01,3", "disagree"),
        (daily("do", "2", "about 3"), '"about 3" in row 3'),
        (daily("do,mlss", "2,3000", "2,5,3000"), "Row 3 has more cells"),
        ("a,b\n" + "1,2\n" * 300 + "1,2,3,4,5,6\n", "Row 302 has more cells"),
        (daily("do", "2", '"3', "4"), "quotation mark"),
        (daily("do,Note", '2,"', "3,", '4,"'), "quotation mark in row 2"),
        (daily("Dose", "2 g/L", "3 kg/d"), "cannot be converted"),
        (daily("Parameter,Value", "TN,40", "TP,5"), "influent or effluent"),
        (",Monday,Tuesday\nInfluent TN,40,41\nMLSS,3000,3100", "transpose"),
    ],
)
def test_messages(read, text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


def test_everything_under_an_effluent_heading_is_effluent(read):
    text = ",Influent,,Effluent,,\n" + daily("TN,Color,TN,Color,DO", "4,3,2,1,5")
    names = ["tn_in", "Color", "tn_out", "color_out", "do_out", "re_tn"]
    assert list(read(text).table) == names


def test_options_settle_headers(read):
    text = daily("TN,TN,Solids,Junk", "40,10,3,x1")
    rename = {"tn": "tn_in", "TN [2]": "tn_out", "Solids": "mlss (g/L)"}
    table = read(text, rename=rename, ignore=["junk"]).table
    assert table.iloc[0].to_dict() == {
        "tn_in": 40,
        "tn_out": 10,
        "mlss": 3000,
        "re_tn": 75,
    }
    with pytest.raises(ValueError, match='"Jnk".*"Junk"'):
        read(text, ignore=["Jnk"])


def test_any_table(read):
    plant = read(
        "Yield,TN,=<b>$x$\n1,2,3\n\n,5,6\nMean,3.5,4.5\n", keep=["yield", "TN"]
    )
    assert isinstance(plant.table.index, pd.RangeIndex)
    assert list(plant.table) == ["Yield", "TN", "=<b>$x$"]
    assert_allclose(plant.table["Yield"], [1, NAN])
    assert "row order" in said(plant)
    assert '"TN" and "=<b>$x$". Such a column' in said(plant)
    with pytest.raises(ValueError, match='"Yield", "TN"'):
        plant.resolve("tn_in")


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"time,tn_in\n",
        b"1,2\n3,4\n",
        b"Dear all,\nthe pump failed 3 times.\n",
        b'{"a": [1,\n 2,\n 3]}',
        b"<html><table><tr><td>1</td></tr></table></html>",
        b"PK\x03\x04 broken",
        b"\xd0\xcf\x11\xe0 broken",
        np.random.default_rng(0).bytes(5000),
    ],
    ids=range(9),
)
def test_no_table_gets_one_sentence(read, content):
    with pytest.raises(ValueError, match=r"^The file is [^\n]*\.$"):
        read(content)


def test_the_books_own_tables_read_back_unchanged(read, henan_plant):
    for table in (load_simulated_plant(), henan_plant):
        again = read(table.to_csv()).table
        table = table.set_axis(table.index.as_unit("us"))
        assert_frame_equal(again, table, rtol=1e-13, atol=0, check_freq=False)


def test_the_template_has_every_known_column():
    plant = read_plant(Path(__file__).parents[2] / "book" / "plant-template.csv")
    assert set(plant.table) == set(COLUMNS)


def test_a_footer_long_after_the_first_rows(read, monkeypatch):
    monkeypatch.setattr(delimited, "CHUNK_CELLS", 200)
    days = pd.date_range("2024-01-01", periods=450, name="time")
    text = pd.DataFrame({"do": 2.5}, days).to_csv()
    assert list(read(text + "Monthly average,2.5\n").table.index) == list(days)
    with pytest.raises(ValueError, match='"2025-02-30" in row 452'):
        read(text + "2025-02-30,2.5\n")


def test_absent_file(tmp_path):
    with pytest.raises(ValueError, match="no file"):
        read_plant(tmp_path / "absent.csv")


@pytest.mark.parametrize("what", ["ROWS", "COLUMNS", "CELLS", "BYTES"])
def test_limits(read, monkeypatch, what):
    assert getattr(size, f"MAX_{what}") >= {"COLUMNS": 100}.get(what, 3653 * 1440)
    monkeypatch.setattr(size, f"MAX_{what}", 2)
    with pytest.raises(ValueError, match=f"limit of 2 {what.lower()}"):
        read(CLEAN)


@pytest.mark.parametrize("seed", range(12))
def test_random_tables_survive_any_dialect_and_chunk_size(read, monkeypatch, seed):
    random = np.random.default_rng(seed)
    monkeypatch.setattr(delimited, "CHUNK_CELLS", int(random.integers(20, 400)))
    values = random.lognormal(size=(60, 3)) * [1, 10, 1e4]
    values[random.random(values.shape) < 0.2] = NAN
    index = pd.date_range("2024-03-12", periods=60, freq="7h", name="time", unit="us")
    table = pd.DataFrame(values, index, ["do", "tp_out", "flow"])
    separator, decimal = [(",", "."), (";", ","), ("\t", ","), (";", ".")][seed % 4]
    form = ["%d/%m/%Y %H:%M", "%m/%d/%y %I:%M %p", "%Y-%m-%dT%H:%M:%S"][seed % 3]
    text = table.iloc[:: random.choice([1, -1])].to_csv(
        sep=separator,
        decimal=decimal,
        date_format=form,
        na_rep=random.choice(["", "n/a", "-9999"]),
    )
    # pandas 2 may miss the last digits of a long number.
    assert_frame_equal(read(text).table, table, check_freq=False, rtol=1e-12, atol=0)

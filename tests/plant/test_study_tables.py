"""What the study makes of awkward tables, and which it refuses."""

import json

import numpy as np
import pandas as pd
import pytest

from regression_utils import Study, run_study
from regression_utils.plant.errors import InputError


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"targets": ["do"], "inputs": ["do"]}, "cannot be an input"),
        ({"targets": ["ph"]}, "No column"),
        ({"horizon": "2"}, "with a unit"),
        ({"horizon": "3d"}, "shorten --horizon"),
        ({"ahead": "1min"}, "--ahead must cover"),
        ({"ahead": "9999w"}, "--ahead must cover"),
        ({"average": "1d"}, "give --limit"),
        ({"limits": {"tn_out": 12}, "average": "30d"}, "shorten --average"),
    ],
)
def test_unusable_options_are_refused_at_once(made_up_plant, options, message):
    with pytest.raises(InputError, match=message):
        run_study(made_up_plant(120), **options)


def daily_results(table):
    table.iloc[np.arange(len(table)) % 24 != 8, 3:] = np.nan
    return table


def scattered_blanks(table):
    holes = np.random.default_rng(0).random(table.shape) < 0.15
    return table.mask(holes).drop(columns="re_tn")


def irregular(table):
    hours = np.random.default_rng(0).exponential(30, len(table)).cumsum() + np.arange(
        len(table)
    )
    return table.set_axis(table.index[0] + pd.to_timedelta(hours.round(), unit="h"))


AWKWARD = {
    "the fewest rows": (60, lambda t: t),
    "daily results among hourly rows": (1500, daily_results),
    "scattered blanks": (150, scattered_blanks),
    "irregular times": (120, irregular),
    "a time zone": (90, lambda t: t.tz_localize("Europe/Berlin")),
    "no times": (90, lambda t: t.reset_index(drop=True)),
    "only a target": (90, lambda t: t[["tn_out"]].reset_index(drop=True)),
    "a removal and one input": (90, lambda t: t[["do", "re_tn"]]),
    "an input that starts late": (90, lambda t: t.assign(do=t.do.iloc[70:])),
    "an input that stops early": (90, lambda t: t.assign(do=t.do.iloc[:20])),
    "a repeated input": (90, lambda t: t.assign(orp=t.do)),
    "a steady effluent": (90, lambda t: t.assign(tn_out=9, re_tn=100 - 900 / t.tn_in)),
    "a steady start": (
        90,
        lambda t: t[["do"]].assign(tn_out=t.tn_out.mask(np.arange(90) < 30, 12)),
    ),
    "huge units": (90, lambda t: t[["do"]].assign(tn_out=1e9 * t.tn_out)),
    "tiny units": (90, lambda t: t[["do"]].assign(tn_out=1e-9 * t.tn_out)),
}


@pytest.mark.parametrize("case", AWKWARD)
def test_every_row_of_an_awkward_table_gets_an_interval(made_up_plant, case):
    count, change = AWKWARD[case]
    table = change(made_up_plant(count))
    dated, limited = (
        isinstance(table.index, pd.DatetimeIndex),
        table.filter(["re_tn", "tn_out"]).columns[0],
    )
    step = (
        "1d" if case in ("daily results among hourly rows", "irregular times") else "3h"
    )
    options = {"ahead": step, "average": "12h"} if dated else {"ahead": 3, "average": 5}
    study = run_study(table, limits={limited: table[limited].median()}, **options)
    rows = study.predictions()
    assert rows.predicted.between(rows.lower, rows.upper).all()
    assert rows.kind.iloc[-1] == "forecast"
    results = json.loads(json.dumps(study.results(), allow_nan=False))
    assert not any(found["beats_baseline"] for found in results["targets"].values())


def test_a_frame_and_its_file_give_the_same_study(made_up_plant, tmp_path):
    table = made_up_plant(90, effect=1, step="D").round(3).reset_index()
    table.columns = [
        "Date",
        "Influent TN",
        "DO",
        "MLSS",
        "Effluent TN",
        "TN removal (%)",
    ]
    table.to_csv(tmp_path / "plant.csv", index=False)
    before = table.copy()
    of_frame, of_file = run_study(table), run_study(tmp_path / "plant.csv")
    assert isinstance(of_frame, Study) and repr(of_frame) == "<Study of re_tn: 90 rows>"
    assert of_frame.inputs == ["tn_in", "do", "mlss"]
    assert of_frame.results()["targets"] == of_file.results()["targets"]
    pd.testing.assert_frame_equal(of_frame.predictions(), of_file.predictions())
    pd.testing.assert_frame_equal(table, before)


def test_new_rows_may_have_the_files_headers_units_and_categories(made_up_plant):
    table = made_up_plant(200, effect=2, memory=0, step="D")
    is_wet = np.random.default_rng(1).random(200) < 0.3
    frame = pd.DataFrame(
        {
            "Date": table.index.strftime("%d.%m.%Y"),
            "MLSS (g/L)": table.mlss / 1000,
            "DO": table.do,
            "Weather": np.where(is_wet, "wet", "dry"),
            "Effluent TN": table.tn_out + 4 * is_wet,
        }
    ).reset_index(drop=True)
    study, new = run_study(frame[:-1]), frame.iloc[-1:, :-1]
    wet, dry = (study.predict(new.assign(Weather=w)).iloc[0] for w in ("wet", "dry"))
    assert (wet.time, wet.flag) == (table.index[-1], "")
    assert dry.predicted == pytest.approx(4 + 2 * table.do.iloc[-1], abs=0.3)
    assert wet.predicted - dry.predicted == pytest.approx(4, abs=0.4)
    with pytest.raises(InputError, match="after the study's last result"):
        study.predict(frame.iloc[:2, :-1])


def test_a_long_record_is_learned_from_a_sample_and_scored_whole(made_up_plant):
    table = made_up_plant(24_000, effect=1, step="10min")[["do", "tn_out"]]
    found = run_study(table).targets["tn_out"]
    assert len(found.tested) == 20_000
    assert found.verdict.scores.rmse["blend"] == pytest.approx(0.5, rel=0.03)
    assert found.coverage == pytest.approx(0.9, abs=0.01)

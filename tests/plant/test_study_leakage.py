"""No prediction, interval or chance depends on what was not yet known."""

import numpy as np
import pandas as pd
import pytest

from regression_utils import run_study


def predicted(table, **options):
    limits = {"tn_out": 12.5, "re_tn": 72}
    rows = run_study(table, limits=limits, **options).predictions()
    return rows.set_index("time").drop(columns=["observed", "kind"])


def with_holes(table):
    table.iloc[np.r_[:8, 100:112, 150:153], 1] = np.nan
    table.iloc[np.r_[90:95, 140:142], 3:] = np.nan
    return table


@pytest.mark.parametrize(
    ("days", "average"), [(0, None), (3, None), (0, "month"), (3, "7d")]
)
def test_changing_what_is_not_yet_known_changes_nothing(made_up_plant, days, average):
    table, row = with_holes(made_up_plant(220, effect=1, step="D")), 151
    changed, rng = table.copy(), np.random.default_rng(1)
    changed.iloc[row + 1 :, :3] *= rng.uniform(1.2, 2, (219 - row, 3))
    unknown = row - max(days - 1, 0)
    changed.iloc[unknown:, 3] *= rng.uniform(1.2, 2, 220 - unknown)
    changed["re_tn"] = 100 * (1 - changed.tn_out / changed.tn_in)
    options = {"horizon": f"{days}d" if days else None, "average": average}

    before, after = predicted(table, **options), predicted(changed, **options)

    now, tomorrow = table.index[row : row + 2]
    pd.testing.assert_frame_equal(
        before[:now], after[:now], rtol=1e-7, check_categorical=False, check_dtype=False
    )
    assert before.loc[now].notna().all()
    assert before.predicted[tomorrow] != after.predicted[tomorrow]


def test_a_future_that_changes_the_verdict_changes_no_earlier_row(made_up_plant):
    table = made_up_plant(400, step="D")
    changed = pd.concat([table[:120], made_up_plant(400, effect=3, step="D")[120:]])
    studies = [run_study(each, targets=["tn_out"]) for each in (table, changed)]
    assert [s.targets["tn_out"].verdict.beats_baseline for s in studies] == [
        False,
        True,
    ]
    first, second = (s.targets["tn_out"].predictions.loc[:119] for s in studies)
    for column in ("predicted", "lower", "upper"):
        assert first[column].to_numpy() == pytest.approx(second[column], rel=1e-7)


def test_this_mornings_number_is_what_the_replay_later_scores(made_up_plant):
    table, columns = (
        made_up_plant(200, effect=1, step="D"),
        ["predicted", "lower", "upper"],
    )
    morning = run_study(table[:150]).predict(table.iloc[[150], :3])
    later = run_study(table).targets["re_tn"].predictions.loc[[150]]
    assert morning[columns].to_numpy() == pytest.approx(later[columns].to_numpy())
    assert morning.kind.tolist() == ["new"]

"""The verdict, on tables whose truth is known. A benchmark measures its rates."""

import numpy as np
import pandas as pd
import pytest

from regression_utils import run_study


def studied(table, name="tn_out", **options):
    return run_study(table, targets=[name], **options).targets[name]


@pytest.mark.parametrize(("step", "lag"), [("h", 7), ("D", 2)])
def test_an_input_that_acts_later_is_found_and_sized(made_up_plant, step, lag):
    found = studied(made_up_plant(700, effect=1, lag=lag, step=step))
    verdict, rmse = found.verdict, found.verdict.scores.rmse
    assert verdict.beats_baseline and found.carriers == ["do"]
    assert rmse["blend"] == pytest.approx(0.5, rel=0.1)
    assert rmse[verdict.best_baseline] == pytest.approx(0.5 * 2**0.5, rel=0.1)
    low, high = verdict.gain_interval
    assert 0 < low < verdict.gain < high < rmse[verdict.best_baseline]
    errors = found.tested.observed - found.tested.predicted
    assert np.mean(errors**2) ** 0.5 == pytest.approx(rmse[verdict.chosen])


def test_a_year_of_days_shows_a_quarter_of_each_shock(made_up_plant):
    tables = [made_up_plant(365, effect=0.58, step="D", seed=s) for s in range(5)]
    assert sum(studied(table).verdict.beats_baseline for table in tables) >= 4


def test_the_influent_gets_no_credit_for_being_the_denominator(made_up_plant):
    found = studied(made_up_plant(600), "re_tn")
    assert found.verdict.scores.r2["blend"] > 0.8
    assert not found.verdict.beats_baseline and not found.carriers
    assert 0.02 < found.verdict.detectable_share < 0.1


def test_the_inputs_get_no_credit_for_the_removals_own_memory(made_up_plant):
    table = made_up_plant(800, memory=0.5)
    table["re_tn"] = 100 - 2 * table.pop("tn_out")
    verdict = studied(table, "re_tn").verdict
    assert verdict.scores.rmse["blend"] < verdict.scores.rmse["last value"]
    assert not verdict.beats_baseline


@pytest.mark.parametrize("shared", ["weekend", "season"])
def test_the_inputs_get_no_credit_for_the_calendar(made_up_plant, shared):
    table = made_up_plant(730, memory=0.3, step="D").drop(columns="re_tn")
    days = table.index
    wave = (
        days.day_of_week >= 5
        if shared == "weekend"
        else np.sin(days.day_of_year / 58.1)
    )
    verdict = studied(
        table.assign(do=table.do + 3 * wave, tn_out=table.tn_out + 2 * wave)
    ).verdict
    assert verdict.scores.rmse["blend"] < 0.6
    assert not verdict.beats_baseline


def test_only_shuffling_finds_skill_in_unrelated_random_walks():
    walks = np.random.default_rng(0).normal(size=(800, 4)).cumsum(axis=0)
    found = studied(pd.DataFrame(walks, columns=[*"abcy"]), "y")
    shuffled, forward = found.shuffled.loc["five most similar rows"]
    assert shuffled > 0.6 and shuffled > forward + 0.4
    assert not found.verdict.beats_baseline


@pytest.mark.parametrize(
    ("column", "value"), [("tn_out", 120), ("mlss", 40_000), ("tn_in", 0.4), ("do", 19)]
)
@pytest.mark.parametrize("row", [20, 300])
def test_one_wild_value_is_named_and_decides_nothing(made_up_plant, column, value, row):
    table = made_up_plant(500, effect=3, step="D").drop(columns="re_tn")
    table.loc[table.index[row], column] = value
    study = run_study(table, limits={"tn_out": 30})
    found = study.targets["re_tn"]
    assert found.verdict.beats_baseline and found.verdict.ordinary_share > 0.55
    assert found.wild[["column", "row"]].to_numpy().tolist() == [[column, row]]
    assert f"{value:g} ({table.index[row]:%Y-%m-%d})" in study.notes[-1]
    assert study.limits["tn_out"].breaches == (column == "tn_out")
    if (column, row) == ("tn_out", 300):
        assert found.quantity_rmse > 100 / 500**0.5


def test_reporting_limits_that_follow_an_input_give_no_win(made_up_plant):
    table = made_up_plant(600, step="D")[["do", "mlss"]]
    truth = np.random.default_rng(1).lognormal(np.log(0.03), 0.45, 600)
    limits = np.where(table.mlss > 4100, 0.2, 0.02)
    cells = [
        f"<{x}" if y < x else f"{y:.3f}" for x, y in zip(limits, truth, strict=True)
    ]
    study = run_study(table.assign(tp_out=cells), limits={"tp_out": 0.08})
    assert not study.targets["tp_out"].verdict.beats_baseline
    permit = study.limits["tp_out"]
    assert permit.breaches == np.sum((truth.round(3) > 0.08) & (limits < 0.2))
    assert permit.undecided == np.sum(limits == 0.2)


def test_a_win_on_another_result_of_the_sample_is_told_apart(made_up_plant):
    table = made_up_plant(300, step="D")[["do", "tn_out"]]
    noise = np.random.default_rng(1).normal(0, 0.2, 300)
    table = table.rename(columns={"tn_out": "DQO-S"})
    found = studied(table.assign(**{"DBO-S": table["DQO-S"] + noise}), "DQO-S")
    assert found.verdict.beats_baseline and found.rests_on_doubtful == ["DBO-S"]
    assert not found.verdict_without_doubtful.beats_baseline


def test_one_input_in_sixty_is_found():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(300, 60))).add_prefix("probe ")
    found = studied(table.assign(y=table["probe 41"] + rng.normal(size=300)), "y")
    assert found.carriers == ["probe 41"]


def test_the_measured_plant_matches_independent_scores(henan_plant):
    found = studied(henan_plant, "re_tn")
    r2, steps = found.verdict.scores.r2, found.handbook
    assert r2["smoothed effluent"] == pytest.approx(0.76, abs=0.005)
    assert r2["last effluent"] == pytest.approx(0.69, abs=0.005)
    assert r2["blend"] > 0.74 and not found.verdict.beats_baseline
    plain = steps.linear.loc["least squares", ["training", "shuffled", "forward"]]
    assert plain.tolist() == pytest.approx([0.5367, 0.50, 0.21], abs=0.005)
    expected = [0.2519, 0.3260, 0.3546]
    assert steps.polynomials.training.tolist() == pytest.approx(expected, abs=1e-4)


def test_the_measured_digester_needs_only_its_target(measured):
    found = studied(measured("muscatine_labs.csv"), "Biogas")
    assert found.verdict.beats_baseline and found.verdict.share > 0.1
    assert found.coverage == pytest.approx(0.9, abs=0.03)

import numpy as np

from regression_utils.datasets import (
    load_simulated_control_lane,
    load_simulated_plant,
    load_simulated_trials,
)


def test_a_trial_is_the_committed_plant_plus_its_true_effect():
    trials = load_simulated_trials()
    untreated = load_simulated_plant().resample("D").mean().loc[trials.index]
    for name in ("do", "tn_out"):
        # An instrument's error is a share of the reading, the effect included.
        seen = trials[name] - untreated[name]
        np.testing.assert_allclose(seen, trials[f"effect_{name}"], rtol=0.1, atol=0.01)


def test_nothing_happens_before_the_first_dose():
    switched = load_simulated_trials().query("treatment == 'carbon on and off'")
    waiting = switched[switched["treated"].cumsum() == 0]
    assert len(waiting) > 0
    assert not waiting.filter(like="effect_").to_numpy().any()
    assert (switched["treated"].to_numpy().reshape(-1, 8).sum(axis=1) == 4).all()


def test_the_control_lane_shares_the_weather_but_not_the_set_points():
    lane = load_simulated_control_lane()
    plant = load_simulated_plant().resample("D").mean().loc[lane.index]
    assert lane["tn_out"].corr(plant["tn_out"]) > 0.9
    assert lane["do"].corr(plant["do"]) < 0.6

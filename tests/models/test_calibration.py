import numpy as np
import pytest
import statsmodels.api as sm

from regression_utils import Calibration

STANDARDS = np.repeat([0.0, 10, 20, 50, 100], 7)


def read(concentration, random):
    return 2 + 0.9 * concentration + random.normal(0, 0.5 + 0.04 * concentration)


def test_constant_noise_gives_the_band_of_least_squares():
    readings = read(STANDARDS, np.random.default_rng(0))
    line = Calibration(STANDARDS, readings, constant_noise=True, level=0.9)
    fit = sm.OLS(readings, sm.add_constant(STANDARDS)).fit()
    expected = fit.get_prediction().conf_int(obs=True, alpha=0.1)
    np.testing.assert_allclose(np.transpose(line.band(STANDARDS)), expected)


def test_growing_noise_is_recovered_and_weights_the_line():
    standards = np.tile(STANDARDS, 200)
    readings = read(standards, np.random.default_rng(1))
    line = Calibration(standards, readings)
    np.testing.assert_allclose(line.noise([0, 100]), [0.5, 4.5], rtol=0.05)
    weights = line.noise(standards) ** -2
    fit = sm.WLS(readings, sm.add_constant(standards), weights).fit()
    np.testing.assert_allclose([line.intercept, line.slope], fit.params)


def test_limits_cover_at_both_ends_of_the_range():
    random, truths, covered = np.random.default_rng(2), np.array([0.0, 100]), []
    for _ in range(500):
        line = Calibration(STANDARDS, read(STANDARDS, random), level=0.9)
        low, high = line.band(truths)
        new = read(np.tile(truths, (20, 1)), random)
        covered.append(((low < new) & (new < high)).mean(axis=0))
    np.testing.assert_allclose(np.mean(covered, axis=0), 0.9, atol=0.02)


@pytest.mark.parametrize(("unit", "gain"), [(1e-9, 1e6), (1e3, -1.0)])
def test_units_and_the_sign_of_the_signal_do_not_matter(unit, gain):
    readings = read(STANDARDS, np.random.default_rng(3))
    plain = Calibration(STANDARDS, readings)
    scaled = Calibration(unit * STANDARDS, gain * readings)
    found = [*scaled.concentration(30 * gain), scaled.detection_limit]
    expected = [*plain.concentration(30), plain.detection_limit]
    np.testing.assert_allclose(np.divide(found, unit), expected, rtol=1e-5)


def test_what_cannot_be_answered_is_named():
    random = np.random.default_rng(4)
    with pytest.raises(ValueError, match="too flat"):
        Calibration(STANDARDS, random.normal(size=35)).concentration(0)
    with pytest.raises(ValueError, match="blanks"):
        _ = Calibration(STANDARDS + 1, read(STANDARDS, random)).detection_limit
    with pytest.raises(ValueError, match="no scatter"):
        Calibration(STANDARDS, 2 * STANDARDS)
    with pytest.raises(ValueError, match="none missing"):
        Calibration(STANDARDS, np.where(STANDARDS == 10, np.nan, STANDARDS))
    with pytest.raises(ValueError, match="three standards"):
        Calibration(STANDARDS[:14], read(STANDARDS[:14], random))


def test_blanks_that_were_set_to_zero_are_refused():
    with pytest.raises(ValueError, match="set to zero"):
        Calibration([0, 0, 5, 5, 10, 10], [0, 0, 10.8, 11.2, 20.6, 21.4])

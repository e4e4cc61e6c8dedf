"""Chapter 26's recipe on NIST's 27 nonlinear problems."""

import os
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy import arctan, cos, exp, pi, sin
from numpy.polynomial.polynomial import polyval

from regression_utils import CurveFitError
from regression_utils.datasets import load_box_bod


def rational(x, *b):
    split = (len(b) + 1) // 2
    return polyval(x, b[:split]) / polyval(x, (1, *b[split:]))


def cycles(x, mean, a, b, period, c, d, other, e, f):
    waves = [(12, a, b), (period, c, d), (other, e, f)]
    return mean + sum(
        u * cos(2 * pi * x / p) + v * sin(2 * pi * x / p) for p, u, v in waves
    )


def peaks(x, a, b, *rest):
    bumps = (h * exp(-(((x - at) / w) ** 2)) for h, at, w in (rest[:3], rest[3:]))
    return a * exp(-b * x) + sum(bumps)


def decays(x, a, b, c, d, e, f):
    return a * exp(-b * x) + c * exp(-d * x) + e * exp(-f * x)


CURVES = {
    "Bennett5": lambda x, a, b, c: a * (b + x) ** (-1 / c),
    **dict.fromkeys(["BoxBOD", "Misra1a"], lambda x, a, b: a * (1 - exp(-b * x))),
    **dict.fromkeys(
        ["Chwirut1", "Chwirut2"], lambda x, a, b, c: exp(-a * x) / (b + c * x)
    ),
    "DanWood": lambda x, a, b: a * x**b,
    "ENSO": cycles,
    "Eckerle4": lambda x, a, b, c: a / b * exp(-0.5 * ((x - c) / b) ** 2),
    **dict.fromkeys(["Gauss1", "Gauss2", "Gauss3"], peaks),
    **dict.fromkeys(["Hahn1", "Kirby2", "Thurber"], rational),
    **dict.fromkeys(["Lanczos1", "Lanczos2", "Lanczos3"], decays),
    "MGH09": lambda x, a, b, c, d: a * (x**2 + x * b) / (x**2 + x * c + d),
    "MGH10": lambda x, a, b, c: a * exp(b / (x + c)),
    "MGH17": lambda x, a, b, c, d, e: a + b * exp(-x * d) + c * exp(-x * e),
    "Misra1b": lambda x, a, b: a * (1 - (1 + b * x / 2) ** -2),
    "Misra1c": lambda x, a, b: a * (1 - (1 + 2 * b * x) ** -0.5),
    "Misra1d": lambda x, a, b: a * b * x / (1 + b * x),
    "Nelson": lambda x, a, b, c: a - b * x[:, 0] * exp(-c * x[:, 1]),
    "Rat42": lambda x, a, b, c: a / (1 + exp(b - c * x)),
    "Rat43": lambda x, a, b, c, d: a / (1 + exp(b - c * x)) ** (1 / d),
    "Roszman1": lambda x, a, b, c, d: a - b * x - arctan(c / (x - d)) / pi,
}
# From these distant starts few searches arrive, and the recipe may say so.
MAY_FAIL = {"MGH09", "MGH10", "MGH17", "Eckerle4", "Rat43"}


@pytest.fixture
def problem(absent):
    def read(name):
        path = Path(
            os.environ.get("REGRESSION_UTILS_NIST_NONLINEAR", ""), f"{name}.dat"
        )
        if not path.is_file():
            absent("nist", f"REGRESSION_UTILS_NIST_NONLINEAR has no {path.name}")
        text = path.read_text()
        rows = dict(re.findall(r"^\s+(b\d) =(.*)$", text, re.MULTILINE))
        answers = pd.DataFrame(
            np.loadtxt(rows.values()), list(rows), [1, 2, "estimate", "std_error"]
        )
        return pd.DataFrame(np.loadtxt(text.splitlines()[60:])).add_prefix("c"), answers

    return read


@pytest.mark.parametrize("start", [1, 2])
@pytest.mark.parametrize("name", CURVES)
def test_the_recipe_is_right_or_says_that_it_failed(recipe, problem, name, start):
    data, answers = problem(name)
    inputs = "c1"
    if name == "Nelson":
        data["c0"], inputs = np.log(data["c0"]), ["c1", "c2"]
    try:
        found = recipe(26).fit_kinetics(
            data, inputs, "c0", CURVES[name], answers[start].to_dict()
        )
    except CurveFitError:
        if start == 1 and name in MAY_FAIL:
            return
        raise
    np.testing.assert_allclose(found["estimate"], answers["estimate"], rtol=1e-5)
    # Lanczos1's residuals are rounding error.
    digits = 1e-2 if name == "Lanczos1" else 1e-4
    np.testing.assert_allclose(found["std_error"], answers["std_error"], rtol=digits)
    assert found["estimate"].between(found["low"], found["high"]).all()


def test_the_chapter_has_nists_six_readings(problem):
    data, _ = problem("BoxBOD")
    np.testing.assert_array_equal(load_box_bod(), data[["c1", "c0"]])


def test_the_recipe_skips_a_missing_reading(recipe):
    hours = np.arange(8.0)
    noise = np.random.default_rng(0).normal(0, 1e-3, 8)
    data = pd.DataFrame({"hours": hours, "chlorine": 2 * exp(-0.3 * hours) + noise})
    data.loc[3, "chlorine"] = np.nan
    found = recipe(26).fit_kinetics(
        data, "hours", "chlorine", lambda t, c, k: c * exp(-k * t), {"c": 1, "k": 1}
    )
    np.testing.assert_allclose(found["estimate"], [2, 0.3], rtol=3e-3)

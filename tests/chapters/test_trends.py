"""Chapter 27's published answers for the Klamath, and its recipe."""

import numpy as np
import pandas as pd
import pytest

from regression_utils.locations import BOOK
from regression_utils.publish.chapter import Chapter


def test_the_chapters_own_code_gives_the_published_klamath_answers(measured):
    measured("KlamathTP.rda")
    names = {}
    for cell in Chapter.read(
        BOOK / "notebooks/27-trends-and-seasons.ipynb"
    ).stored.cells:
        if cell.cell_type == "code" and not cell.metadata.get("tags"):
            exec(cell.source, names)
        if "p_value" in names:
            break
    found = [names[one]["p"] for one in ("unadjusted", "after_line")]
    found += [names["trend"], names["p_value"]]
    np.testing.assert_allclose(found, [0.005624, 0.4899, -0.06377, 0.009237], rtol=1e-4)


def river(random):
    """Twelve years that fall 4% a year, with drying flows, odd years and a limit."""
    dates = pd.date_range("2001-01-01", periods=144, freq="MS")
    time = np.arange(144) / 12
    log_flow = random.normal(3 - 0.1 * time + np.cos(2 * np.pi * time), 0.6)
    noise = random.normal(0, 0.2, 144) + random.normal(0, 0.1, 12).repeat(12)
    value = 0.96**time * np.exp(0.4 * log_flow + 0.3 * np.sin(2 * np.pi * time) + noise)
    columns = {"TSS": np.maximum(value, 1.5), "Q": np.exp(log_flow), "ND": value < 1.5}
    return pd.DataFrame(columns, dates)


def test_the_recipe_finds_a_known_trend_and_covers_it(recipe):
    trend, random = recipe(27).river_trend, np.random.default_rng(0)
    found = pd.DataFrame([trend(river(random), "TSS", "Q", "ND") for _ in range(60)])
    assert found["trend"].mean() == pytest.approx(-4, abs=0.4)
    assert ((found["low"] < -4) & (found["high"] > -4)).mean() > 0.85
    assert (found["high"] < 0).mean() > 0.6


def test_the_recipe_refuses_a_short_record(recipe):
    with pytest.raises(ValueError, match="five years"):
        recipe(27).river_trend(river(np.random.default_rng(0)).iloc[:40], "TSS", "Q")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda table: table.iloc[::13], "30 samples"),
        (lambda table: table.reset_index(drop=True), "a date"),
        (lambda table: table.replace(1.5, 0), "above zero"),
    ],
)
def test_the_recipe_names_an_unfit_table(recipe, spoil, message):
    with pytest.raises(ValueError, match=message):
        recipe(27).river_trend(spoil(river(np.random.default_rng(0))), "TSS", "Q")

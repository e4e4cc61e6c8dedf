"""What book/data-sets.md says about the measured data sets."""

import pandas as pd
import pytest
from statsmodels.datasets import stackloss

from regression_utils.datasets import (
    load_bod,
    load_galton,
    load_green_river,
    load_puromycin,
)
from regression_utils.locations import BOOK
from regression_utils.sources import SOURCES


def test_galton_has_every_child_with_a_recorded_height():
    children = load_galton()
    assert children["gender"].value_counts().to_dict() == {"male": 481, "female": 453}
    parents = children[["family", "father", "mother"]].drop_duplicates()
    assert len(parents) == children["family"].nunique() == 205
    assert (children["child_height"] % 0.5 == 0).mean() > 0.5


def test_puromycin_lacks_one_untreated_replicate():
    states = load_puromycin()["state"].value_counts().to_dict()
    assert states == {"treated": 12, "untreated": 11}


def test_bod_skips_a_day_and_is_not_monotonic():
    series = load_bod()
    assert list(series["days"]) == [1, 2, 3, 4, 5, 7]
    assert not series["demand"].is_monotonic_increasing


def test_sizes_of_the_libraries_data_sets():
    assert stackloss.load_pandas().exog.shape == (21, 3)


def test_henan_gaps_and_impossible_days(henan_plant):
    absent = pd.date_range("2020-01-01", "2020-12-31").difference(henan_plant.index)
    expected = [*pd.date_range("2020-02-24", "2020-03-06"), pd.Timestamp("2020-05-20")]
    assert list(absent) == expected
    assert len(henan_plant) == 353
    assert (henan_plant["nh4_in"] > henan_plant["tn_in"]).sum() == 2


def test_every_downloaded_file_is_credited():
    page = (BOOK / "book" / "data-sets.md").read_text("utf-8")
    for name, source in SOURCES.items():
        repository = source.repository_and_commit.rpartition("/")[0]
        assert f"`{name}`" in page
        assert f"`{repository}`" in page


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("CuyahogaTDS.rda", 80),
        ("app1.calib.RData", 96),
        ("app2.calib.RData", 32),
        ("app4.calib.RData", 45),
        ("app5.calib.RData", 103),
        ("PugetNitrate.rda", 1967),
        ("TCEReg.rda", 247),
        ("EPA.97.cadmium.111.df.rda", 35),
    ],
)
def test_sizes_of_the_r_files(measured_table, name, rows):
    assert len(measured_table(name)) == rows


def test_muscatine_has_one_gap(measured):
    table = pd.read_csv(measured("muscatine_labs.csv"))
    days = pd.to_datetime(table[["Year", "Month", "Day"]])
    absent = pd.date_range("2020-01-01", "2023-03-31").difference(days)
    assert list(absent) == list(pd.date_range("2021-04-06", "2021-06-27"))


def test_green_river_has_every_gauging():
    assert load_green_river().dropna().shape == (36, 3)

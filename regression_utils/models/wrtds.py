"""Weighted regression on time, discharge and season (WRTDS), for a river's record."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.interpolate import RegularGridInterpolator

from regression_utils.linalg.censored import fit_censored

#: The windows widen until they hold this many samples, and this many detections.
FEWEST_SAMPLES, FEWEST_MEASURED = 100, 50
#: From mg/L times m³/s to metric tons a year.
TONS_A_YEAR = 86400 * 365.25 / 1e6
_BLOCK_DAYS = 200
#: Grid points in each year and across the flows: EGRET's, and a quick set.
_FINE, _COARSE = (16, 14), (6, 8)


class Wrtds:
    """Concentration as a smooth function of the date and the flow.

    At each date and flow, a censored regression of ln concentration on time, ln flow
    and the season's sine and cosine is fitted to the nearby samples, with tricube
    weights. It follows the US Geological Survey's EGRET, without edge adjustment.

    Parameters
    ----------
    samples : DataFrame
        Indexed by date, with ``concentration`` (mg/L) and ``flow`` (m³/s). An optional
        column ``below`` is true where the concentration is a detection limit.
    half_widths : three floats
        Where a sample's weight reaches zero: in years, in ln flow, and in years of
        season.
    """

    def __init__(
        self, samples: pd.DataFrame, half_widths: Sequence[float] = (10, 2, 0.5)
    ) -> None:
        self.samples, self.half_widths = samples, np.array(half_widths, float)
        if self.half_widths.shape != (3,) or not (self.half_widths > 0).all():
            raise ValueError("half_widths must be three positive numbers.")
        self._years = decimal_year(samples.index)
        self._log_flows = _logarithm(samples["flow"], "flow")
        self._target = _logarithm(samples["concentration"], "concentration")
        self._inputs = _inputs(self._years, self._log_flows)
        below = samples.get("below", pd.Series(False, samples.index))
        if not below.isin([True, False]).all():
            raise ValueError("The column below must be True or False in every row.")
        self._below = below.to_numpy(bool)
        if len(samples) <= FEWEST_SAMPLES or np.sum(~self._below) <= FEWEST_MEASURED:
            raise ValueError(
                f"WRTDS needs more than {FEWEST_SAMPLES} samples, with more than "
                f"{FEWEST_MEASURED} above the detection limit."
            )

    def __repr__(self) -> str:
        return f"Wrtds({len(self.samples)} samples)"

    def weights(self, date: str | pd.Timestamp, flow: float) -> np.ndarray:
        """Return each sample's weight in the fit for one date and flow."""
        return self._weights(decimal_year([date])[0], np.log(flow))

    def predict(self, dates: ArrayLike, flows: ArrayLike) -> np.ndarray:
        """Return the mean concentration for each pair of a date and a flow."""
        years, log_flows = decimal_year(dates), _logarithm(flows, "flow")
        return self._means(*np.broadcast_arrays(years, log_flows))

    def leave_one_out(self) -> pd.DataFrame:
        """Estimate each sample from the others.

        The columns are ``log_mean`` and ``scale``, the mean and standard deviation of
        ln concentration, and ``mean``, in mg/L.
        """
        points = enumerate(zip(self._years, self._log_flows, strict=True))
        fits = [self._fit(*point, left_out=row) for row, point in points]
        table = pd.DataFrame(fits, self.samples.index, ["log_mean", "scale"])
        return table.assign(mean=np.exp(table["log_mean"] + table["scale"] ** 2 / 2))

    def annual(self, daily_flow: pd.Series) -> pd.DataFrame:
        """Return the means of each whole water year, October to September.

        `daily_flow` is in m³/s, indexed by date. The columns are ``concentration``
        (mg/L) and ``load`` (t/yr), and both again with ``normalized_`` in front. Those
        average each day over the flows of that calendar day in all years.
        """
        record = _FlowRecord(daily_flow, self.samples.index)
        return self._annual(record, record.whole_years, _FINE)

    def change(
        self,
        daily_flow: pd.Series,
        first: int,
        last: int,
        *,
        resamples: int = 100,
        seed: int = 0,
    ) -> pd.DataFrame:
        """Return the flow-normalized change between two water years, with its error.

        ``std_error`` is the spread over refits, on a coarser grid, to samples that are
        drawn again in blocks of 200 days. The flows are taken as known.
        """
        record = _FlowRecord(daily_flow, self.samples.index)
        if first == last or not {first, last} <= set(record.whole_years):
            raise ValueError(
                f"Choose two of the whole water years with samples and flows, from "
                f"{record.whole_years[0]} to {record.whole_years[-1]}."
            )

        def difference(model: Wrtds, grid: tuple[int, int]) -> pd.Series:
            years = model._annual(record, [first, last], grid).filter(like="normalized")
            return years.loc[last] - years.loc[first]

        random = np.random.default_rng(seed)
        days = (self.samples.index - self.samples.index.min()).days.to_numpy()
        refits = []
        for _ in range(resamples):
            blocks = (days + random.integers(_BLOCK_DAYS)) // _BLOCK_DAYS
            drawn = random.choice(np.unique(blocks), len(np.unique(blocks)))
            rows = np.concatenate([np.flatnonzero(blocks == one) for one in drawn])
            model = Wrtds(self.samples.iloc[rows], list(self.half_widths))
            refits.append(difference(model, _COARSE))
        return pd.DataFrame(
            {"change": difference(self, _FINE), "std_error": pd.DataFrame(refits).std()}
        )

    def _weights(
        self, year: float, log_flow: float, left_out: int | None = None
    ) -> np.ndarray:
        apart = np.abs(self._years - year)
        seasons = np.abs(apart - apart.round())
        distances = np.array([apart, np.abs(self._log_flows - log_flow), seasons])
        widths = self.half_widths[:, None].copy()
        while True:
            near = np.asarray((distances < widths).all(axis=0))
            if left_out is not None:
                near[left_out] = False
            measured = np.count_nonzero(near & ~self._below)
            if np.count_nonzero(near) >= FEWEST_SAMPLES and measured >= FEWEST_MEASURED:
                break
            if (distances[:2] < widths[:2]).all() and widths[2, 0] >= 0.5:
                break  # Wider windows would take in nothing more.
            widths[:2] *= 1.1
            widths[2] = max(min(1.1 * widths[2, 0], 0.5), widths[2, 0])
        weights = np.zeros(len(apart))
        weights[near] = (1 - (distances[:, near] / widths) ** 3).prod(axis=0) ** 3
        return weights

    def _fit(
        self, year: float, log_flow: float, left_out: int | None = None
    ) -> tuple[float, float]:
        weights = self._weights(year, log_flow, left_out)
        fit = fit_censored(self._inputs, self._target, self._below, weights=weights)
        return fit.intercept + float(_inputs(year, log_flow) @ fit.coef), fit.scale

    def _means(self, years: np.ndarray, log_flows: np.ndarray) -> np.ndarray:
        points = zip(years.flat, log_flows.flat, strict=True)
        log_means, scales = np.transpose([self._fit(*point) for point in points])
        return np.exp(log_means + scales**2 / 2).reshape(years.shape)

    def _annual(
        self, record: "_FlowRecord", water_years: Sequence[int], grid: tuple[int, int]
    ) -> pd.DataFrame:
        """Fit on a grid of times and flows, and interpolate each day from it."""
        per_year, n_flows = grid
        steps = np.add.outer(per_year * np.array(water_years), np.arange(per_year + 1))
        times = np.unique(steps) / per_year - 0.25
        lowest, highest = record.log_flows.min(), record.log_flows.max()
        levels = np.linspace(lowest - 0.05, highest + 0.05, n_flows)
        means = self._means(*np.meshgrid(times, levels, indexing="ij"))
        surface = RegularGridInterpolator((times, levels), means)

        def year_means(
            years: np.ndarray, log_flows: np.ndarray, weights: np.ndarray | None = None
        ) -> np.ndarray:
            concentrations = surface((years, log_flows))
            loads = TONS_A_YEAR * concentrations * np.exp(log_flows)
            return np.average([concentrations, loads], axis=1, weights=weights)

        rows = {}
        for year in water_years:
            days = record.water_years == year
            actual = year_means(record.years[days], record.log_flows[days])
            # Every recorded flow, moved to its calendar day in this year.
            moved = record.years - record.water_years + year
            normalized = year_means(moved, record.log_flows, record.day_weights)
            rows[year] = [*actual, *normalized]
        names = ["concentration", "load", "normalized_concentration", "normalized_load"]
        return pd.DataFrame(rows, names).T.rename_axis("water_year")


class _FlowRecord:
    """Daily flows, and the water years that both they and the samples cover."""

    def __init__(self, daily_flow: pd.Series, sampled: pd.Index) -> None:
        self.years = decimal_year(daily_flow.index)
        self.log_flows = _logarithm(daily_flow, "daily flow")
        if len(np.unique(self.years)) < len(self.years):
            raise ValueError("The daily flows hold a day twice.")
        self.water_years = np.floor(self.years + 0.25).astype(int)
        first, last = np.floor(np.sort(decimal_year(sampled))[[0, -1]] + 0.25)
        years, days = np.unique(self.water_years, return_counts=True)
        whole = (days >= 365) & (first <= years) & (years <= last)
        self.whole_years: list[int] = years[whole].tolist()
        if not self.whole_years:
            raise ValueError("The flows cover no whole water year of the sampling.")
        # A part year must not give its season more say. 29 February joins the 28th.
        dates = pd.DatetimeIndex(daily_flow.index)
        day = (
            dates.day_of_year - (dates.is_leap_year & (dates.day_of_year > 59))
        ).values
        self.day_weights = 1 / np.bincount(day)[day]


def decimal_year(dates: ArrayLike) -> np.ndarray:
    """Return noon of each date in years. A calendar day has one fraction in all years.

    Examples
    --------
    >>> decimal_year(["1979-10-01", "1980-10-01"])
    array([1979.75, 1980.75])
    """
    index = pd.Index(dates)
    if pd.api.types.is_numeric_dtype(index) or index.hasnans:
        raise ValueError("Every row needs a date, not a number or a gap.")
    days = pd.to_datetime(index, format="ISO8601")  # Never guess day and month.
    day = days.day_of_year + (~days.is_leap_year & (days.month > 2))
    return np.asarray(days.year + (day - 0.5) / 366)


def _inputs(years: np.ndarray | float, log_flows: np.ndarray | float) -> np.ndarray:
    angles = 2 * np.pi * years
    return np.array([years, log_flows, np.sin(angles), np.cos(angles)]).T


def _logarithm(values: ArrayLike, name: str) -> np.ndarray:
    numbers = np.asarray(values, float)
    if not (np.isfinite(numbers) & (numbers > 0)).all():
        raise ValueError(f"Every {name} must be above zero, and none missing.")
    return np.log(numbers)

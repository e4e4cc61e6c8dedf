"""A short soft sensor: a few terms in the user's units, with no recent result."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from regression_utils.linalg.censored import NoMaximumError, fit_censored
from regression_utils.plant.columns import Column, Role
from regression_utils.plant.study.replay.scales import Series
from regression_utils.plant.study.replay.schedule import growing, thinned
from regression_utils.plant.study.replay.sums import Sums
from regression_utils.plant.study.replay.terms import YEAR, Inputs, Term, clock_terms
from regression_utils.plant.study.verdict import LEAST_SHARE, Pair, first_least
from regression_utils.validation.history import DAY, HOUR
from regression_utils.validation.scores import score
from regression_utils.validation.significance import loss_test, mean_test
from regression_utils.validation.target import Target

MOST_TERMS = 12
COEFFICIENT_LEVEL = 0.95
#: A term stays only if its interval at this level leaves out zero.
_KEEPING_LEVEL = 0.998
_SIGNIFICANCE = 0.05
_ROWS_PER_TERM = 8
#: A term must bring this share of new variance, or pairs of near twins would cancel.
_LEAST_NEW = 0.08
#: A longer mean is a season in disguise.
_LONGEST = 14 * DAY
_MOST_COLUMNS = 300
_COST_OF_RANK = 2.0

#: Each row's reporting limit from below and from above, or NaN.
Censoring = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Equation:
    """A sum of terms that predicts a target without any recent result.

    Attributes
    ----------
    predicts : str
        The column that the sum gives: the target, or the effluent behind a removal.
    intercept : float
    intercept_interval : tuple of float
    terms : list of Term
    table : DataFrame
        For each term: its ``coefficient``, the 95% interval from ``lower`` to
        ``upper``, its valid range from ``low`` to ``high``, and its ``mean``.
    floor, ceiling : float or None
        The least and the most that the sum is allowed to be.
    censored : bool
        Whether it was fitted by censored regression.
    rmse, r2 : float
        Of the target, in a replay that also chose the terms from earlier rows.
    replayed : Series
        That replay's predictions of the target, by row number.
    baseline_rmse : float
        That of the best rule that knows neither inputs nor recent results.
    beats_baseline : bool
    simple_rule : Series
        That rule, under its name: one value, or one for each hour of the day.
    simple_rule_predicts : str
        The column that the rule gives.
    """

    predicts: str
    intercept: float
    intercept_interval: tuple[float, float]
    terms: list[Term]
    table: pd.DataFrame
    floor: float | None
    ceiling: float | None
    censored: bool
    rmse: float
    r2: float
    replayed: pd.Series
    baseline_rmse: float
    beats_baseline: bool
    simple_rule: pd.Series
    simple_rule_predicts: str


@dataclass(frozen=True)
class _Fit:
    """The intercept, then the slopes of the chosen columns, with their margins."""

    columns: list[int]
    weights: np.ndarray
    margins: np.ndarray
    means: np.ndarray
    censored: bool = False

    def predict(self, X: np.ndarray) -> np.ndarray:
        """Predict from the chosen columns alone."""
        filled = np.where(np.isnan(X), self.means, X)
        return self.weights[0] + filled @ self.weights[1:]


class _Learner:
    """Chooses and fits terms on the first rows of one series."""

    def __init__(
        self, target: Target, inputs: Inputs, names: list[str], limits: Censoring | None
    ) -> None:
        self.target, self.inputs, series = target, inputs, Series(target)
        self.rows = rows = thinned(series.rows[~series.lone[series.rows]], 5000)
        self.y, self.floor = series.values[rows], series.floor(np.array(-1))
        self.ceiling = np.inf
        if Column.named(target.quantity_name).role is Role.REMOVAL:
            self.floor, self.ceiling = np.array(-np.inf), 100.0
        self.limits = limits and (limits[0][rows], limits[1][rows])
        forms = [form for form in inputs.forms() if form[0] in ("now", "mean", "lag")]
        longest = max(_LONGEST, 3 * inputs.unit) if inputs.clock.dated else 14
        forms = [form for form in forms if form[1] <= longest]
        forms = forms[: max(1, _MOST_COLUMNS // max(len(names), 1))]
        clock, dated = clock_terms(inputs.clock), inputs.clock.dated
        self.terms = [Term(*form, name, dated) for name in names for form in forms]
        ranks = np.r_[np.tile(np.arange(len(forms)), len(names)), np.ones(len(clock))]
        self.terms += clock
        self.costs = _COST_OF_RANK * np.log1p(ranks)
        self.X = inputs.values(self.terms, rows)

    def replay(self, rows: np.ndarray) -> np.ndarray:
        """Predict the target in some rows, by the equation as it stood before each."""
        target, counts = self.target, growing(1, len(self.rows), 1.2)
        known = target.clock.known(self.rows, rows, target.delay)
        edges = [0, *known.searchsorted(counts[1:]), len(rows)]
        predicted = np.empty(len(rows))
        for count, (start, stop) in zip(counts, pairwise(edges), strict=True):
            if start < stop:
                fit = self.fit(count)
                terms = [self.terms[column] for column in fit.columns]
                X = self.inputs.values(terms, rows[start:stop])
                # What lies beyond a reporting limit is scored as its stand-in is.
                seen = self.y[:count] if fit.censored else np.array([-np.inf, np.inf])
                predicted[start:stop] = fit.predict(X).clip(seen.min(), seen.max())
        return target.from_quantity(predicted.clip(self.floor, self.ceiling), rows)

    def fit(self, count: int) -> _Fit:
        """Select forward, then drop the weakest term until all the rest are clear."""
        columns = self._select(count)
        while True:
            fit = _least_squares(self.X[:count, columns], self.y[:count], columns)
            clarity = np.abs(fit.weights[1:]) / (fit.margins[1, 1:] + 1e-300)
            if not columns or clarity.min() > 1:
                break
            del columns[int(clarity.argmin())]
        return self._with_limits(fit, count) if self.limits else fit

    def _select(self, count: int) -> list[int]:
        X, ticks = self.X[:count], self.inputs.clock.ticks[self.rows[:count]]
        steps = min(MOST_TERMS, count // _ROWS_PER_TERM)
        # A wave is a trend in disguise until the record has seen it through.
        usable = np.array([term.span for term in self.terms]) < max(
            YEAR, np.ptp(ticks) / 1.5
        )
        candidates = np.flatnonzero(usable & (np.isfinite(X).mean(axis=0) > 0.5))
        if not steps or not len(candidates):
            return []
        table = np.column_stack([X[:, candidates], self.y[:count]])
        table = np.nan_to_num(table - np.nanmean(table, axis=0), copy=False)
        table = np.column_stack([table, np.ones(count)])
        sums, width = Sums((table.T @ table)[None], np.array([count])), len(candidates)
        # Persistent errors make every smooth column look significant.
        y = table[:, -2]
        memory = np.clip(y[1:] @ y[:-1] / (y @ y + 1e-300), 0, 0.9)
        costs = self.costs[candidates] / (1 - memory)
        places, squared_t, _ = sums.forward(
            np.arange(0), np.arange(width), costs, width, min(steps, width), _LEAST_NEW
        )
        return candidates[places[0][squared_t[0] > 4]].tolist()

    def _with_limits(self, fit: _Fit, count: int) -> _Fit:
        """Refit by censored likelihood, since stand-ins flatten a slope."""
        assert self.limits is not None
        X = self.X[:count, fit.columns]
        whole = np.isfinite(X).all(axis=1)
        below, above = (limit[:count][whole] for limit in self.limits)
        X, y = X[whole], np.fmax(below, above)
        if np.isnan(y).all():
            return fit
        y = np.where(np.isnan(y), self.y[:count][whole], y)
        try:
            found = fit_censored(X, y, np.isfinite(below), np.isfinite(above))
        except NoMaximumError:
            return fit
        # Autocorrelation widens these errors as it widened those of least squares.
        design = np.column_stack([np.ones(len(X)), X])
        residuals = self.y[:count][whole] - design @ fit.weights
        plain = residuals.var() * np.diag(np.linalg.pinv(design.T @ design))
        widening = np.sqrt(np.diag(found.covariance)[:-1] / (plain + 1e-300))
        weights = np.r_[found.intercept, found.coef]
        return _Fit(fit.columns, weights, fit.margins * widening, fit.means, True)


def _least_squares(X: np.ndarray, y: np.ndarray, columns: list[int]) -> _Fit:
    """Fit on the rows that have every term, unless those are few."""
    means = np.nanmean(X, axis=0)
    whole = np.isfinite(X).all(axis=1)
    if whole.sum() < len(y) / 2:
        X, whole = np.where(np.isnan(X), means, X), np.ones(len(y), bool)
    X, y = X[whole], y[whole]
    center, spread = X.mean(axis=0), X.std(axis=0) + 1e-300
    scaled = (X - center) / spread
    # Each row of this says how one coefficient depends on each result.
    influence = np.linalg.pinv(scaled.T @ scaled, 1e-10) @ scaled.T / spread[:, None]
    influence = np.vstack([1 / len(y) - center @ influence, influence])
    weights = influence @ y
    # A row that pulls the fit to itself hides its own error, so leave it out.
    leverage = influence[0] + np.einsum("cr,rc->r", influence[1:], X)
    residuals = (
        (y - weights[0] - X @ weights[1:]) * len(y) / np.maximum(1 - leverage, 0.01)
    )
    tests = [mean_test(row * residuals) for row in influence]
    levels = (COEFFICIENT_LEVEL, _KEEPING_LEVEL)
    margins = np.array([[test.margin(level) for test in tests] for level in levels])
    return _Fit(list(columns), weights, margins, means)


def find_equation(
    target: Target,
    inputs: Inputs,
    names: list[str],
    limits: Censoring | None,
    rivals: pd.DataFrame,
) -> Equation:
    """Find the equation, and replay it on the rows of ``rivals``.

    Those are the predictions of the baselines that need no recent result. ``limits``
    are those of the target's quantity.
    """
    rows = rivals.index.to_numpy()
    observed, learners = (
        target.observed[rows],
        [_Learner(target, inputs, names, limits)],
    )
    if target.influent is not None and not limits:
        learners.append(_Learner(target.unsplit, inputs, names, None))
    simple = rivals.rsub(observed, axis=0)
    baseline = first_least((simple**2).mean())
    rival = simple[baseline].to_numpy()
    replayed = [observed - learner.replay(rows) for learner in learners]
    best = int(np.argmax([Pair(errors, rival).capped().share for errors in replayed]))
    learner, errors = learners[best], replayed[best]

    fit, capped = learner.fit(len(learner.rows)), Pair(errors, rival).capped()
    terms, margins = [learner.terms[column] for column in fit.columns], fit.margins[0]
    X = learner.X[:, fit.columns]
    table = pd.DataFrame(
        {
            "coefficient": fit.weights[1:],
            "lower": (fit.weights - margins)[1:],
            "upper": (fit.weights + margins)[1:],
            "low": np.nanmin(X, axis=0),
            "high": np.nanmax(X, axis=0),
            "mean": fit.means,
        },
        index=[term.name for term in terms],
    )
    scores, intercept = score(observed, observed - errors), float(fit.weights[0])
    is_clear = loss_test(*capped).p_value < _SIGNIFICANCE
    rule_target = target if baseline.endswith("effluent") else target.unsplit
    return Equation(
        predicts=learner.target.quantity_name,
        intercept=intercept,
        intercept_interval=(
            intercept - float(margins[0]),
            intercept + float(margins[0]),
        ),
        terms=terms,
        table=table,
        floor=0.0 if learner.floor == 0 else None,
        ceiling=None if np.isinf(learner.ceiling) else learner.ceiling,
        censored=fit.censored,
        rmse=scores["rmse"],
        r2=scores["r2"],
        replayed=pd.Series(observed - errors, rows),
        baseline_rmse=score(observed, observed - rival)["rmse"],
        beats_baseline=bool(terms) and is_clear and capped.share >= LEAST_SHARE,
        simple_rule=_simple_rule(rule_target, baseline),
        simple_rule_predicts=rule_target.quantity_name,
    )


def _simple_rule(target: Target, baseline: str) -> pd.Series:
    results = pd.Series(target.quantity[target.measured], name=baseline)
    if baseline.startswith("hour-of-day"):
        hours = (target.clock.ticks[target.measured] % DAY // HOUR).astype(int)
        return results.groupby(hours).mean()
    value = results.median() if baseline == "typical effluent" else results.mean()
    return pd.Series({"always": value}, name=baseline)

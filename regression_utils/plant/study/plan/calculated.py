"""Columns that were calculated from a target, found from their numbers."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from regression_utils.plant.columns import MEANINGS
from regression_utils.plant.files.plant_file import PlantFile
from regression_utils.plant.study.plan import formulas
from regression_utils.plant.study.plan.formulas import Expression, Sample, proportional
from regression_utils.plant.study.plan.header_clues import (
    sounds_calculated,
    sounds_like_flow,
)

_EXAMINED_ROWS = 1000
_MOST_SOURCES = 8
# Formulas of four columns are tried for this many pairs of a partner and a scale.
_MOST_PAIRS = 1000
_WINDOWS = [*range(2, 32), 48, 52, 60, 72, 90, 96, 168, 288, 365, 720]
_WINDOW_DAYS = [1, 7, 14, 28, 30, 90, 365]
_SCALED_FORMS = [formulas.PRODUCT, formulas.RATIO, formulas.DIFFERENCE]
_FORMS = [*_SCALED_FORMS, formulas.SUM, formulas.REMOVAL, formulas.REMOVAL_FROM]


class Calculations:
    """Finds the columns of a table that give another column away."""

    def __init__(self, plant: PlantFile) -> None:
        self._plant, self._table = plant, plant.table

    def made_from(
        self, source: str, suspects: Collection[str], *, thorough: bool = True
    ) -> dict[str, list[str]]:
        """Return the suspects calculated from `source`, each with its other columns.

        A quantity that the book knows, such as flow, is taken to be measured.
        Without `thorough`, only formulas of the source and one partner are tried.
        """
        left = [name for name in suspects if name not in MEANINGS]
        found: dict[str, list[str]] = {}
        queue = [source]
        for name in queue:
            rows = self._rows(name)
            if not left or len(rows) < 20:
                continue
            # A load's running total gives the target away as the load does.
            barred = {source, *found}
            for culprit, partners in self._search(name, rows, left, barred, thorough):
                found[culprit] = [*found.get(name, []), *partners]
                left.remove(culprit)
                barred.add(culprit)
                if thorough and len(queue) < _MOST_SOURCES:
                    queue.append(culprit)
        return found

    def _search(
        self,
        name: str,
        rows: np.ndarray,
        left: list[str],
        barred: set[str],
        thorough: bool,
    ) -> Iterator[tuple[str, list[str]]]:
        """Try the simplest formulas first. The caller narrows `left` and `barred`."""
        samples = {n: Sample(n, self._values(n)[rows]) for n in self._table}
        source = samples[name]
        rises = [
            Sample(n, rise[rows], 2, samples[n].values)
            for n, rise in self._rises.items()
        ]

        def culprits(
            expressions: list[Expression], scales: Sequence[Sample] = ()
        ) -> Iterator[tuple[str, list[str]]]:
            outcomes = [s for s in (*samples.values(), *rises) if s.name in left]
            found = proportional(outcomes, expressions, scales)
            # Where a ratio is huge, one minus it also fits, and blames the partner.
            found.sort(key=lambda pair: not pair[1].form.reversible)
            for outcome, expression in found:
                names = [each.name for each in (outcome, *expression.members[1:])]
                if barred.isdisjoint(names) and len(set(names)) == len(names):
                    reversible = outcome.written is None
                    for culprit in self._blame(names, expression, reversible, left):
                        yield culprit, [n for n in names if n != culprit]

        def paired(forms: list[formulas.Form]) -> list[Expression]:
            partners = [each for each in samples.values() if each.name not in barred]
            return [Expression(f, source, each) for f in forms for each in partners]

        if thorough:
            for each in [n for n in left if _follows(samples[n].values, source.values)]:
                yield each, []
            alone = self._running(name, rows)
            yield from culprits([Expression(formulas.ALONE, each) for each in alone])
        yield from culprits(paired(_FORMS))
        if thorough:
            scales = sorted(
                (each for each in samples.values() if each.name not in barred),
                key=lambda each: (
                    not sounds_like_flow(each.name),
                    each.name not in MEANINGS,
                ),
            )
            most = max(2, _MOST_PAIRS // len(samples))
            yield from culprits(paired(_SCALED_FORMS), scales[:most])

    def _blame(
        self,
        names: list[str],
        expression: Expression,
        reversible: bool,
        left: list[str],
    ) -> list[str]:
        """Tell the calculated column from its innocent partner, as load from flow."""
        form, source = expression.form, expression.source
        suspects = names[:1]
        if reversible and expression.partner:
            partner = expression.partner
            multiplies = form in (formulas.PRODUCT, formulas.RATIO)
            if multiplies or (form.reversible and not expression.scale):
                suspects.append(partner.name)
            suspects += names[2:]
        suspects = [name for name in suspects if name in left]
        target = self._values(source.name)
        if len(suspects) < 2:
            return suspects
        if form is formulas.DIFFERENCE and not expression.scale:
            parts = self._values(names[0]) + self._values(names[1])
            if np.nanmedian(np.abs(parts - target)) < 0.01 * np.nanmedian(target):
                return suspects  # The target is their sum, so each is a part of it.
        rows = self._rows(source.name)
        columns = {name: self._values(name) for name in suspects}
        order = list(self._table)
        likeness = {n: _likeness(columns[n][rows], target[rows]) for n in suspects}

        def guilt(name: str) -> tuple[bool, bool, bool, bool, int]:
            # A formula is blank, or zero, where its source is blank.
            filled = np.nan_to_num(columns[name]) != 0
            return (
                np.isnan(target[filled]).mean() < 0.25,
                sounds_calculated(name),
                not sounds_like_flow(name),
                likeness[name] > max(likeness.values()) - 0.3,
                order.index(name),  # People add their formulas on the right.
            )

        return [max(suspects, key=guilt)]

    def _values(self, name: str) -> np.ndarray:
        return self._table[name].to_numpy()

    def _rows(self, name: str) -> np.ndarray:
        """Spread rows over the results that are not censored."""
        exact = np.isfinite(self._values(name))
        for limits in (self._plant.below, self._plant.above):
            if name in limits:
                exact &= np.isnan(limits[name])
        rows = np.flatnonzero(exact)
        count = min(len(rows), _EXAMINED_ROWS)
        return rows[np.linspace(0, len(rows) - 1, count).astype(int)]

    @cached_property
    def _rises(self) -> dict[str, np.ndarray]:
        """The steps of each column that could be a running total."""
        rises = {}
        for name, column in self._table.items():
            if name not in MEANINGS and len(rows := self._rows(name)):
                start = column.iloc[rows[0] : rows[min(50, len(rows) - 1)] + 1]
                steps = start.dropna().diff()
                if (steps > 0).sum() > 4 * (steps < 0).sum():
                    rises[name] = column.ffill().diff().to_numpy()
        return rises

    def _running(self, name: str, rows: np.ndarray) -> list[Sample]:
        """Return a column, and the running means, totals and changes made of it."""
        values = self._values(name)
        known = np.flatnonzero(np.isfinite(values))
        totals = np.concatenate([[0], np.cumsum(values[known])])
        ends = np.searchsorted(known, rows) + 1
        firsts = [rows + 1 - window for window in _WINDOWS]
        spans = []
        if isinstance(index := self._table.index, pd.DatetimeIndex):
            times = index.tz_localize(None).to_numpy()
            for days in _WINDOW_DAYS:
                before = times[rows] - np.timedelta64(days, "D")
                firsts.append(np.searchsorted(times, before, "right"))
            for unit in ("D", "M", "Y"):
                start = times[rows].astype(f"datetime64[{unit}]")
                first, last = np.searchsorted(times, [start, start + 1])
                firsts.append(first)
                spans.append(tuple(np.searchsorted(known, [first, last])))
        spans += [(np.searchsorted(known, first), ends) for first in firsts]
        spans += [(ends - window, ends) for window in _WINDOWS[:12]]
        spans += [(ends - 1 - half, ends + half) for half in (1, 2, 3, 15)]
        written = values[rows]
        change = written - values[known[ends - 2]]
        # The source counts as exact: a close predictor fits within its rounding.
        series = [Sample(name, written, 0, written), Sample(name, change, 2, written)]
        for start, end in np.clip(spans, 0, len(known)):
            if np.median(end - start) < 2:
                continue
            total = totals[end] - totals[start]
            series.append(Sample(name, total / (end - start), 1, written))
            if np.ptp(end - start) > np.median(end - start) / 2:
                series.append(Sample(name, total, 1, written))
        return series


def _follows(outcome: np.ndarray, source: np.ndarray) -> bool:
    """Tell whether a column keeps the source's order: a logarithm, a class, a flag."""
    rows = np.isfinite(outcome)
    if rows.sum() < 30:
        return False
    for signed in (outcome[rows], -outcome[rows]):
        order = np.lexsort((signed, source[rows]))
        ordered = source[rows][order]
        gaps, steps = np.diff(ordered), np.diff(signed[order])
        rises = np.flatnonzero((gaps > 0) & (steps > 0))
        if not len(rises) or (steps < 0).sum() > len(rises) / 50:
            continue
        if len(rises) >= 10:
            return True
        # A switch with a large effect also sorts the results, but leaves a gap.
        inner = rises[(rises >= 5) & (rises < len(gaps) - 5)]
        around = ordered[inner + 6] - ordered[inner - 5] - gaps[inner]
        finest = gaps[gaps > 0].min() if (gaps > 0).sum() >= 10 else 0
        if len(inner) and (gaps[inner] <= np.maximum(around, 1.5 * finest)).all():
            return True
    return False


def _likeness(first: np.ndarray, second: np.ndarray) -> float:
    ranks = pd.DataFrame({"first": first, "second": second}).corr("spearman")
    return abs(float(ranks.iloc[0, 1]))

"""Whether one column is a formula of others, to the digits that the file shows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np

_FEWEST_ROWS = 15
_SCREENED_ROWS = 120
# A formula must hold in this share of rows, and with any one column shuffled in at
# most that share. The finer the rounding, the more mistyped rows can be forgiven.
_PROOFS = [(0.98, 0.5), (0.8, 0.05), (0.4, 0.01)]


@dataclass(frozen=True, eq=False)
class Sample:
    """A column's values in the rows that are examined."""

    name: str
    values: np.ndarray
    #: How many rounded numbers of the file went into each value.
    terms: int = 1
    #: The file's own numbers, where `values` are made from them.
    written: np.ndarray | None = None

    @cached_property
    def rounding(self) -> np.ndarray:
        """The most by which rounding can have moved each value."""
        if self.written is None:
            return _steps(self.values) / 2
        return self.terms * _steps(self.written) / 2


@dataclass(frozen=True)
class Form:
    """A way to combine a source with a partner."""

    combine: Callable[[Any, Any], Any]
    #: Whether the partner could as well have been calculated from the outcome.
    reversible: bool


ALONE = Form(lambda source, _: source, False)
PRODUCT = Form(lambda source, partner: source * partner, True)
RATIO = Form(lambda source, partner: source / partner, True)
DIFFERENCE = Form(lambda source, partner: partner - source, True)
SUM = Form(lambda source, partner: partner + source, True)
REMOVAL = Form(lambda source, partner: 1 - source / partner, False)
REMOVAL_FROM = Form(lambda source, partner: 1 - partner / source, False)


@dataclass(frozen=True)
class Expression:
    """A source, combined with a partner and perhaps scaled by a third column."""

    form: Form
    source: Sample
    partner: Sample | None = None
    scale: Sample | None = None
    scale_power: int = 1

    @property
    def members(self) -> list[Sample]:
        """The columns in it, the source first."""
        return [each for each in (self.source, self.partner, self.scale) if each]

    def of(self, source: Any, partner: Any = None, scale: Any = 1.0) -> Any:
        """Evaluate it on these values of its members."""
        return self.form.combine(source, partner) * scale**self.scale_power


def proportional(
    outcomes: Sequence[Sample],
    expressions: Sequence[Expression],
    scales: Sequence[Sample] = (),
) -> list[tuple[Sample, Expression]]:
    """Return each outcome that is a constant times an expression, or over one.

    With `scales`, each expression is first multiplied or divided by one of them.
    """
    if not outcomes or not expressions:
        return []
    with np.errstate(all="ignore"):
        return [
            (outcome, expression)
            for outcome, power, expression in _likely(outcomes, expressions, scales)
            if outcome.name not in [each.name for each in expression.members]
            and _holds(outcome, power, expression)
        ]


def _likely(
    outcomes: Sequence[Sample],
    expressions: Sequence[Expression],
    scales: Sequence[Sample],
) -> Iterator[tuple[Sample, int, Expression]]:
    """Screen all pairs at once, and yield the best few for each outcome.

    If an outcome is proportional to an expression, their logarithms differ by a
    constant. As angles on a circle, those differences then point one way, which a
    product of matrices measures whatever the blanks and mistyped rows.
    """
    rows = _fullest_rows(outcomes)
    both = np.stack([rows, rows[_shuffle(len(rows))]])
    logs = _logs(
        [
            each.of(
                each.source.values[both], *(m.values[rows] for m in each.members[1:])
            )
            for each in expressions
        ]
    )
    changes = _logs(logs[:, 0] - logs[:, 1])
    spread = np.exp(np.nansum(changes, axis=1) / np.isfinite(changes).sum(axis=1))
    # Each expression turns at a rate at which shuffling the source scatters it.
    rates = 2 ** np.round(np.log2(1.1 / spread))
    outcome_logs = _logs([each.values[rows] for each in outcomes])
    outcome_logs = np.concatenate([outcome_logs, -outcome_logs])
    scale_logs = np.zeros((1, len(rows)))
    if scales:
        scale_logs = _logs([each.values[rows] for each in scales])
        scale_logs = np.concatenate([scale_logs, -scale_logs])

    shape = (len(expressions), len(scale_logs), len(outcome_logs))
    fits = np.zeros(shape, np.float32)
    for rate in np.unique(rates[(rates > 0) & (rates < 1e5)]):
        group = rates == rate
        left = (
            _angles(rate * logs[group])[:, None] * _angles(rate * scale_logs)[:, None]
        )
        right = _angles(-rate * outcome_logs).T
        flat = left.reshape(-1, len(rows))
        real, shuffled = np.abs(flat @ right).reshape(-1, 2, shape[2]).swapaxes(0, 1)
        counts = np.abs(flat[::2]) @ np.abs(right)
        hopeful = (counts > 7) & (real - shuffled > 0.2 * counts + np.sqrt(counts))
        fits[group] = np.where(hopeful, real / (counts + 1), 0).reshape(-1, *shape[1:])

    for at, column in enumerate(fits.reshape(-1, shape[2]).T):
        inverse, outcome = divmod(at, len(outcomes))
        hopeful = np.flatnonzero(column > 0.4)
        for best in hopeful[np.argsort(-column[hopeful])[:4]]:
            number, scale = divmod(best, shape[1])
            each = expressions[number]
            if scales:
                divides, scale = divmod(scale, len(scales))
                each = Expression(
                    each.form, each.source, each.partner, scales[scale], 1 - 2 * divides
                )
            yield outcomes[outcome], 1 - 2 * inverse, each


def _holds(outcome: Sample, power: int, expression: Expression) -> bool:
    members = expression.members
    values = [each.values for each in members]
    plain = expression.of(*values) ** power
    ratios = outcome.values / plain
    ratios = ratios[np.isfinite(ratios) & (ratios != 0)]
    if len(ratios) < _FEWEST_ROWS:
        return False
    factor = np.median(ratios)

    def changed(at: int, new: np.ndarray) -> np.ndarray:
        members = [*values[:at], new, *values[at + 1 :]]
        return factor * expression.of(*members) ** power

    expected = factor * plain
    rows = np.isfinite(expected) & np.isfinite(outcome.values)
    # The formula may have used the numbers as written, or before they were rounded.
    as_written = 1.1 * outcome.rounding + 1e-6 * np.abs(expected)
    before = as_written + 1.1 * sum(
        np.abs(changed(at, each.values + each.rounding) - expected)
        for at, each in enumerate(members)
    )
    for slack in (as_written, before):
        hits = np.abs(outcome.values - expected) <= slack
        if hits[rows].mean() < _PROOFS[-1][0]:
            continue
        mixed = _shuffle(len(rows))
        pairs = [(outcome.values, changed(at, v[mixed])) for at, v in enumerate(values)]
        shares, chances = [], []
        for written, other in [*pairs, (outcome.values[mixed], expected)]:
            # A dry day's zeros agree with any formula.
            telling = rows & np.isfinite(other + written) & (expected != 0)
            if telling.sum() < _FEWEST_ROWS:
                return False
            shares.append(hits[telling].mean())
            chances.append((np.abs(written - other) <= slack)[telling].mean())
        share, chance = min(shares), max(chances)
        if any(share >= least and chance <= most for least, most in _PROOFS):
            return True
    return False


def _steps(values: np.ndarray) -> np.ndarray:
    """Return the size of each value's last digit."""
    levels = np.unique(np.abs(values[np.isfinite(values) & (values != 0)]))
    if len(levels) < 2:
        return np.zeros(len(values))
    some = levels[:: 1 + len(levels) // 100]

    def coarsest(scale: Any) -> float:
        steps = 10.0 ** -np.arange(8)
        counts = some / scale / steps[:, None]
        fitting = steps[np.abs(counts - counts.round()).max(axis=1) < 1e-6]
        return float(fitting.max(initial=0))

    def magnitude(numbers: np.ndarray) -> np.ndarray:
        return 10 ** np.floor(np.log10(np.abs(numbers)))

    decimal, significant = coarsest(1), coarsest(magnitude(some))
    if not decimal and not significant:
        # A converted unit has no round digits, but keeps the gaps between its values.
        return np.full(len(values), np.diff(levels).min())
    return np.fmax(decimal, significant * magnitude(values))


def _fullest_rows(outcomes: Sequence[Sample]) -> np.ndarray:
    """Pick rows across the record, with a preference for those of sparse columns."""
    present = np.isfinite([each.values for each in outcomes])
    worth = (present / np.maximum(present.sum(axis=1, keepdims=True), 1)).sum(axis=0)
    mixed = _shuffle(len(worth))
    fullest = mixed[np.argsort(-worth[mixed], kind="stable")]
    half = _SCREENED_ROWS // 2
    return np.union1d(fullest[:half], mixed[-half:])


def _logs(columns: Any) -> np.ndarray:
    logs = np.log(np.abs(np.array(columns)))
    return np.where(np.isfinite(logs), logs, np.nan)


def _angles(radians: np.ndarray) -> np.ndarray:
    single = radians.astype(np.float32)
    return np.nan_to_num(np.cos(single) + 1j * np.sin(single))


@cache
def _shuffle(count: int) -> np.ndarray:
    return np.random.default_rng(0).permutation(count)

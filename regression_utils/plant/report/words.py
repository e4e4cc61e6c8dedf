"""Names, amounts and times, as the report spells them."""

from collections.abc import Iterable
from unicodedata import normalize

import numpy as np
import pandas as pd

from regression_utils.plant.columns import MEANINGS, Column
from regression_utils.plant.files.wording import listed
from regression_utils.plant.study.findings import Study
from regression_utils.plant.study.target_study import TargetStudy
from regression_utils.validation.history import DAY, HOUR

#: What an engineer would call each method of the study.
_METHODS = {
    "blend": "the model",
    "blend without inputs": "the same model without the inputs",
    "training mean": "the average of all earlier results",
    "last value": "the last result",
    "smoothed value": "a running average of recent results",
    "same time yesterday": "the result at the same time the day before",
    "hour-of-day mean": "the usual result for the hour of the day",
    "last effluent": "the last effluent result",
    "typical effluent": "the typical effluent",
    "smoothed effluent": "a running average of recent effluent",
    "hour-of-day effluent": "the usual effluent for the hour of the day",
    "autoregression": "a weighted sum of recent results",
}


class Words:
    """Spells the columns and times of one study."""

    def __init__(self, study: Study) -> None:
        self._study = study
        record = next(iter(study.targets.values())).record
        #: The times of the rows, those of a forecast included.
        self.index, self.clock = record.table.index, record.clock

    def column(self, name: str) -> Column:
        """Return what is known of a column, even one that the table only implies."""
        return self._study.plant.columns.get(name) or Column.named(name)

    def header(self, name: str) -> str:
        """Return the user's own header for a column."""
        if "=" in name and self._study.plant.headers.get(name) == name.split("=")[0]:
            return name  # One of a column's categories.
        return self._study.plant.headers.get(name, self.column(name).meaning)

    def title(self, name: str) -> str:
        """Return a column's name for a heading or a table."""
        return self.column(name).meaning if name in MEANINGS else self.header(name)

    def name(self, name: str) -> str:
        """Return a column's name for the middle of a sentence."""
        title = self.title(name)
        if name not in MEANINGS:
            return f"“{title}”"
        return title[0].lower() + title[1:] if title[1].islower() else title

    def names(self, names: Iterable[str], most: int = 12) -> str:
        """Return several names as a list in a sentence."""
        return listed(map(self.name, names), most, quote=False)

    def label(self, name: str, unit: str | None = None) -> str:
        """Return a column's title with its unit."""
        return labeled(self.title(name), self.unit(name) if unit is None else unit)

    def unit(self, name: str) -> str:
        """Return the unit of a column in the study's table, if it is known."""
        unit = self.column(name).unit
        if not unit and name not in self._study.plant.converted:
            unit = self._study.plant.file_units.get(name, "")
        return "" if unit == "pH" else unit

    def error_unit(self, name: str) -> str:
        """Return the unit of a difference, which in % would seem relative."""
        return "percentage points" if self.unit(name) == "%" else self.unit(name)

    def censoring(self, name: str) -> str:
        """Say what a column's censored results are, in words unlike a permit's."""
        above = self._study.plant.above
        if name in above and np.isfinite(above[name]).any():
            return "outside the measuring range"
        return "below the detection limit"

    def amount(self, difference: float, name: str, digits: int = 2) -> str:
        """Return a difference in a column's unit."""
        return with_unit(number(difference, digits), self.error_unit(name))

    def duration(self, ticks: float, *, short: bool = False) -> str:
        """Return a length of time, or a number of rows in a table without times."""
        units = {"day": DAY, "hour": HOUR, "minute": 60, "second": 1}
        units = units if self._study.dated else {"row": 1}
        unit = next((u for u, size in units.items() if ticks >= size), [*units][-1])
        count = round(ticks / units[unit], 1)
        if short:
            sign = {"row": "", "minute": "min"}.get(unit, unit[0])
            return f"{count:,g} {sign}".strip()
        return f"{count:,g} {unit}{'' if count == 1 else 's'}"

    def moment(self, row: int) -> str:
        """Return a row's time, or its number from 1."""
        if self._study.dated:
            return date(self.index[row], time=self.clock.step < DAY)
        return f"row {row + 1:,}"

    def on(self, row: int) -> str:
        """Return a row's `moment` after its preposition."""
        return f"{'on' if self._study.dated else 'in'} {self.moment(row)}"


def date(moment: pd.Timestamp, *, time: bool = False) -> str:
    """Return a date, and if asked its `time` of day."""
    day = f"{moment:%B} {moment.day}, {moment.year}"
    return f"{day} at {moment:%H:%M}" if time else day


def method(name: str) -> str:
    """Return a method's name for the middle of a sentence."""
    return _METHODS.get(name, name)


def capital(text: str) -> str:
    """Return a phrase for the start of a sentence."""
    return text[:1].upper() + text[1:]


def number(value: float, digits: int = 3) -> str:
    """Round to significant digits, with an exponent only if it saves many zeros.

    Examples
    --------
    >>> number(12345.6), number(0.012345), number(2.0), number(float("nan"))
    ('12,346', '0.0123', '2.00', '–')
    >>> number(0.9996)
    '1.00'
    """
    if not np.isfinite(value):
        return "–"
    if not 1e-5 <= abs(value) < 1e9:
        return f"{value:z.{digits}g}"
    decimals = digits - 1 - int(f"{value:.{digits - 1}e}".partition("e")[2])
    return f"{value:z,.{max(decimals, 0)}f}"


def with_unit(value: str, unit: str) -> str:
    """Return a number and its unit, if it has one."""
    return f"{value}{unit}" if unit in ("", "%") else f"{value} {unit}"


def labeled(title: str, unit: str) -> str:
    """Return a title with its unit, unless it states that already."""
    is_stated = normalize("NFKC", unit) in normalize("NFKC", title)
    return title if is_stated else f"{title} ({unit})"


def percent(share: float) -> str:
    """Return a share, with a decimal only where it would otherwise read as zero."""
    if not np.isfinite(share):
        return "–"
    return f"{share:z.{1 if 0 < abs(share) < 0.0095 else 0}%}"


def r2(value: float) -> str:
    """Return an R² to two decimals, or three where two would round it to 1."""
    if not np.isfinite(value):
        return "–"
    if value < -99:
        return "< -99"
    return f"{value:z.3f}" if value > 0.985 else f"{value:z.2f}"


def p_value(value: float) -> str:
    """Return a p-value as a phrase."""
    return "p < 0.001" if value < 0.001 else f"p = {value:.{3 if value < 0.1 else 2}f}"


def chance(probability: float) -> str:
    """Return a chance, without calling it certain merely by rounding."""
    if probability < 0.01:
        return "under 1%"
    return "over 99%" if probability > 0.99 else f"{probability:.0%}"


def leading_target(study: Study) -> TargetStudy:
    """Return the target to show first: one with a limit, or else the best predicted."""
    limited = [limit.target for limit in study.limits.values()]
    return max(
        study.targets.values(),
        key=lambda found: (
            found.name in limited[:1],
            found.verdict.beats_baseline and found.verdict.share,
            found.verdict.scores.r2[found.verdict.chosen],
        ),
    )

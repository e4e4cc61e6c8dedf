"""What ``predict`` says beside its rows. It needs no chart, so it starts quickly."""

from collections import defaultdict
from collections.abc import Iterator

import pandas as pd

from regression_utils.plant.files.wording import counted
from regression_utils.plant.report.shown import Shown, spread
from regression_utils.plant.report.standing import outlook, stated_limit, subject
from regression_utils.plant.report.words import Words, capital
from regression_utils.plant.study.findings import Study

_MOST_FLAGS = 5
_MOST_ROWS = 7


def remarks(study: Study, rows: pd.DataFrame) -> Iterator[str]:
    """Yield the notes, and last, where the eye falls, the answer and any alert."""
    yield from study.notes
    yield ""
    if rows.empty:
        yield (
            "No row follows the last result. Add rows with their inputs and an empty "
            "result, or forecast with --ahead."
        )
    else:
        yield "Expect, with 90% intervals:"
        yield from _expected(study)
    for limit in study.limits.values():
        yield (
            f"{capital(subject(study, limit))} has a limit of {stated_limit(limit)}. "
            f"{outlook(study, limit)}"
        )
    yield from _flags(study, rows)
    yield from study.alerts()


def _expected(study: Study) -> Iterator[str]:
    spell = Words(study)
    by_row: dict[int, dict[str, str]] = defaultdict(dict)
    for found in study.targets.values():
        shown, new = Shown(study, found), found.new_rows
        for row in new[spread(len(new), _MOST_ROWS)]:
            by_row[row][shown.name] = f"{spell.name(shown.name)} {shown.expected(row)}"
    for row, parts in sorted(by_row.items()):
        yield f"  {capital(spell.moment(row))}: {'; '.join(parts.values())}"


def _flags(study: Study, rows: pd.DataFrame) -> Iterator[str]:
    flagged = rows[rows["flag"] != ""].drop_duplicates(["time", "flag"])
    times = flagged.groupby("flag", observed=True)["time"].agg(["size", "max"])
    for flag, count, last in times.sort_values("max").tail(_MOST_FLAGS).itertuples():
        when = f"{last:%Y-%m-%d %H:%M}" if study.dated else f"row {last}"
        where = f"{counted(count, 'row')} up to " * (count > 1) + when
        yield f"Inputs of {where.removesuffix(' 00:00')}: {flag}."
    if len(times) > _MOST_FLAGS:
        yield "Earlier rows have flags too."

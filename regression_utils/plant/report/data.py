"""The data: what was read, its summary, stuck sensors and daily removal."""

from collections.abc import Iterator

from regression_utils.plant.files.wording import counted
from regression_utils.plant.report import screening, words
from regression_utils.plant.report.charts import Chart
from regression_utils.plant.report.markup import bullets, element, paragraph, table
from regression_utils.plant.report.words import Words, number
from regression_utils.plant.study.findings import Study


def section(study: Study) -> Iterator[str]:
    """Yield the reader's notes and a first look at the columns."""
    spell, rows = Words(study), study.plant.table
    if study.notes:
        yield paragraph("What was read, changed, dropped or assumed:")
        yield bullets(study.notes)
    name = words.leading_target(study).name
    chart = Chart(spell.label(name), height=1.7)
    chart.record(rows.index, rows[name].to_numpy())
    low, high = number(rows[name].min()), number(rows[name].max())
    yield chart.html(f"The results range from {low} to {high}.", "The whole record.")
    summary = rows.agg(["count", "mean", "std", "min", "max"])
    yield paragraph("The columns, as the study used them.", lead="Table 1.")
    yield table(
        "",
        ["Values", "Mean", "SD", "Min", "Max"],
        {
            spell.label(str(name)): [f"{count:,.0f}", *map(number, others)]
            for name, count, *others in summary.T.itertuples()
        },
    )
    yield from _stuck_sensors(study)
    yield from _daily_removal(study)


def extent(study: Study) -> str:
    """Say how many rows there are, and over what time."""
    spell, index = Words(study), study.plant.table.index
    if not study.dated:
        return f"{len(index):,} rows, with no times."
    first, last = (words.date(moment) for moment in index[[0, -1]])
    step = spell.duration(spell.clock.step)
    return f"{len(index):,} rows, usually {step} apart, from {first} to {last}."


def _stuck_sensors(study: Study) -> Iterator[str]:
    spell, stuck = Words(study), screening.stuck_sensors(study.plant.table)
    if stuck.empty:
        return
    yield element("h3", "Values that repeat")
    yield paragraph(
        "These columns hold one value for 10 results in a row"
        f"{' and 12 hours' * study.dated} or more. That may be a stuck sensor, or "
        "else a set point, a dry spell or a detection limit, so the values were kept."
    )
    yield bullets(
        f"{spell.title(str(name))}: {counted(int(row.runs), 'run')}, {row.rows:,} rows "
        f"in all. The longest holds {row.value:g} for {row.longest:,} results"
        + (f" from {words.date(row.start)}." if study.dated else ".")
        for name, row in stuck.astype(object).iterrows()
    )


def _daily_removal(study: Study) -> Iterator[str]:
    spell, rows = Words(study), study.plant.table
    days = screening.daily_removal(rows)
    if days.empty:
        return
    weighting = (
        "weighted by flow, on days when every sample has one"
        if "flow" in rows
        else "unweighted, since the table has no flow"
    )
    yield element("h3", "Removal by day")
    yield paragraph(
        "Water takes hours to cross a plant, so removal within one row compares "
        f"different water. Removal over a whole day is fairer. Here it is {weighting}."
    )
    yield table(
        "",
        ["Mean", "SD", "Min"],
        {
            f"{spell.label(name)}, {basis}": [
                f"{each:,.1f}" for each in values.agg(["mean", "std", "min"])
            ]
            for name in days
            for basis, values in (("by row", rows[name]), ("by day", days[name]))
        },
    )

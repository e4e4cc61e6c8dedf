"""Cells under their headers: what every kind of source is turned into."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from regression_utils.plant.files.cells import kind_of, tidy

CHUNK_CELLS = 400_000
_SAMPLE = 40


@dataclass
class Cells:
    """One column. A cell is a plain number, a text or neither."""

    #: NaN where the cell is no plain number.
    numbers: np.ndarray
    #: "" where the cell is no text, and None if none is.
    texts: np.ndarray | None = None
    #: Times that need not be spelled out to be read.
    stamps: np.ndarray | None = None
    #: The seconds by which the stamps are ahead of UTC, if that is known.
    offset: float | None = None

    @classmethod
    def of(cls, column: pd.Series) -> Self:
        """Copy a column of any type."""
        if column.dtype.kind in "fiub":
            return cls(column.to_numpy(float, copy=True, na_value=np.nan))
        numbers = np.full(len(column), np.nan)
        if column.dtype.kind == "M":
            wall, offset = column.dt.tz_localize(None), None
            if column.dt.tz is not None and column.notna().any():
                # The lowest offset is standard time, as for a file.
                utc = column.dt.tz_convert(None)
                ahead = (wall - utc).min()
                wall, offset = utc + ahead, ahead.total_seconds()
            return cls(numbers, None, wall.to_numpy("M8[us]", copy=True), offset)
        if column.dtype.kind == "m":
            column = column.astype(str).str.removeprefix("0 days ")
        texts = column.to_numpy(object)
        if pd.api.types.infer_dtype(texts, skipna=False) == "string":
            return cls(numbers, texts)
        texts = column.astype(object).to_numpy(object, na_value="")
        if pd.api.types.infer_dtype(texts) != "string":
            plain = np.array([isinstance(cell, int | float) for cell in texts], bool)
            numbers[plain] = texts[plain]
            texts = np.where(plain, "", texts)
            texts[~plain] = [str(cell) for cell in texts[~plain]]
        return cls(numbers, texts)

    def take(self, at: np.ndarray | slice) -> "Cells":
        """Return some of the rows."""
        texts, stamps = (x if x is None else x[at] for x in (self.texts, self.stamps))
        return Cells(self.numbers[at], texts, stamps, self.offset)

    def as_text(self) -> np.ndarray:
        """Return every cell as a CSV file would spell it."""
        if self.stamps is not None:
            spelled = np.datetime_as_string(self.stamps, "s").astype(object)
            return np.where(np.isnat(self.stamps), "", spelled)
        plain = ~np.isnan(self.numbers)
        if self.texts is not None and not plain.any():
            return self.texts
        texts = np.where(plain, "", "" if self.texts is None else self.texts)
        texts = texts.astype(object)
        codes, distinct = pd.factorize(self.numbers[plain])
        names = [str(number).removesuffix(".0") for number in distinct]
        texts[plain] = np.array(names, object)[codes]
        return texts

    @cached_property
    def distinct(self) -> tuple[np.ndarray, list[str]]:
        """Each cell's place among the different texts, and those texts."""
        if self.texts is None:
            return np.zeros(len(self.numbers), np.int8), [""]
        codes, texts = pd.factorize(self.texts)
        return codes, list(texts)

    def labels(self) -> np.ndarray:
        """Return the cells as text, in one spelling for each, whatever its case."""
        codes, texts = pd.factorize(self.as_text())
        first: dict[str, str] = {}
        spaced = [" ".join(text.replace("\0", "").split()) for text in texts]
        labels = [first.setdefault(tidy(text).rstrip("."), text) for text in spaced]
        return np.array(labels, object)[codes]

    def where(self, test: Callable[[str], object]) -> np.ndarray:
        """Return a mask of the texts that pass a test."""
        codes, texts = self.distinct
        return np.array([bool(text and test(text)) for text in texts], bool)[codes]

    def empty(self) -> np.ndarray:
        """Return a mask of the cells with nothing in them."""
        if self.stamps is not None:
            return np.isnat(self.stamps)
        return np.isnan(self.numbers) & (self.texts is None or self.texts == "")

    def holding(self, *kinds: str) -> np.ndarray:
        """Return a mask of the cells of these kinds, as `kind_of` names them."""
        found = self.where(lambda text: kind_of(text) in kinds)
        if "number" in kinds:
            found |= ~np.isnan(self.numbers)
        if "date" in kinds and self.stamps is not None:
            found |= ~np.isnat(self.stamps)
        return found

    @cached_property
    def sample(self) -> list[str]:
        """The first few cells that are not blank."""
        found: list[str] = []
        start, size = 0, _SAMPLE
        while len(found) < _SAMPLE and start < len(self.numbers):
            texts = self.take(slice(start, start + size)).as_text()
            blanks = {text for text in set(texts) if kind_of(text) == "blank"}
            found += [text.strip() for text in texts if text not in blanks]
            start, size = start + size, 2 * size
        return found[:_SAMPLE]

    @cached_property
    def kind(self) -> str:
        """What the column mostly holds: a "number", "date", "clock" or "text"."""
        if self.texts is None:
            return "number" if self.stamps is None else "date"
        kinds = [kind_of(cell).replace("undetected", "number") for cell in self.sample]
        with_digits = sum(any(map(str.isdigit, cell)) for cell in self.sample)
        for kind in ("date", "clock", "number"):
            count = kinds.count(kind)
            if count and 2 * count >= with_digits and 5 * count >= len(kinds):
                return kind
        return "text" if kinds else "number"


@dataclass
class Table:
    """Columns of cells. Lists have one item per column."""

    headers: list[str]
    #: From a row of units.
    units: list[str]
    cells: list[Cells]
    #: Each row's number in the source.
    rows: np.ndarray
    #: The decimal mark of the numbers that are still text, or "" if none shows it.
    decimal: str = ""
    notes: list[str] = field(default_factory=list)
    #: The file or sheet, in words, if there are several.
    source: str = ""
    #: The name of the sheet, or of the file without its ending.
    title: str = ""
    #: The texts above the header.
    captions: list[str] = field(default_factory=list)
    is_sheet: bool = False
    #: Once read: each row's time, the order in which its date was written, and the
    #: seconds by which the times are ahead of UTC, if that is stated.
    times: np.ndarray | None = None
    date_order: str | None = None
    offset: float | None = None
    #: The place or statistic that all rows share, by the header that gave it.
    shared: dict[str, str] = field(default_factory=dict)
    #: Whether it came from one measurement a row, and how many of its last columns
    #: only describe the measurements.
    is_long: bool = False
    unread: int = 0

    def take(self, at: np.ndarray | slice) -> Self:
        """Return some of the rows."""
        cells = [column.take(at) for column in self.cells]
        times = None if self.times is None else self.times[at]
        return replace(self, cells=cells, rows=self.rows[at], times=times)

    def select(self, columns: Iterable[int]) -> Self:
        """Return some of the columns."""
        chosen = list(columns)
        return replace(
            self,
            headers=[self.headers[c] for c in chosen],
            units=[self.units[c] for c in chosen],
            cells=[self.cells[c] for c in chosen],
        )

    def holding(self, *kinds: str) -> np.ndarray:
        """Return a mask of the rows with a cell of any of these kinds."""
        found = np.zeros(len(self.rows), bool)
        for column in self.cells:
            found |= column.holding(*kinds)
        return found

    def text_rows(self, at: np.ndarray | slice) -> list[list[str]]:
        """Return some of the rows as text."""
        columns = [column.take(at).as_text() for column in self.cells]
        return [list(row) for row in zip(*columns, strict=True)]


def gather(
    chunks: Iterable[pd.DataFrame], width: int, expected: int = 0
) -> list[Cells]:
    """Return the first columns of a table that comes in chunks of rows."""
    numbers = [np.empty(expected) for _ in range(width)]
    texts: list[list[tuple[slice, Cells]]] = [[] for _ in range(width)]
    end = 0
    for chunk in chunks:
        at = slice(end, end := end + len(chunk))
        for c in range(width):
            if end > len(numbers[c]):
                numbers[c] = np.concatenate([numbers[c], np.empty(end)])
            if (column := chunk[c]).dtype == float:
                numbers[c][at] = column.to_numpy()
                continue
            cells = Cells.of(column)
            numbers[c][at] = cells.numbers
            if cells.texts is not None or cells.stamps is not None:
                texts[c].append((at, replace(cells, numbers=numbers[c][at])))
    columns = []
    for values, parts in zip(numbers, texts, strict=True):
        columns.append(Cells(values[:end]))
        stamps = [part.stamps for _, part in parts if part.stamps is not None]
        if stamps and sum(map(len, stamps)) == end:
            columns[-1].stamps = np.concatenate(stamps)
        elif parts:
            columns[-1].texts = whole = np.full(end, "", object)
            for at, part in parts:
                whole[at] = part.texts if part.stamps is None else part.as_text()
    return columns

"""The table in a CSV or TSV file."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain, islice, repeat
from pathlib import Path

import chardet
import numpy as np
import pandas as pd

from regression_utils.plant.errors import InputError
from regression_utils.plant.files.cells import is_data
from regression_utils.plant.files.decimals import find_decimal, with_decimal
from regression_utils.plant.files.grid import runs_across, tables_from_rows
from regression_utils.plant.files.layout import HEAD_ROWS, Layout, find_layout
from regression_utils.plant.files.numbers import parse
from regression_utils.plant.files.options import Options
from regression_utils.plant.files.size import check_size
from regression_utils.plant.files.table import CHUNK_CELLS, Table, gather
from regression_utils.plant.files.times import names_a_time
from regression_utils.plant.files.wording import counted, listed, quoted

# Left to choose among all, detectors take "µg/L" among numbers for Thai or Chinese.
_ENCODINGS = "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252 gb18030"
_ENCODING_OPTION = "--encoding (in Python, encoding=)"
_OTHER_FORMAT = re.compile(r'\s*(\{\s*"|\[\s*[{\[]|<\?xml|<!doctype|<html|%pdf)', re.I)


def read_delimited(path: Path, options: Options) -> list[Table]:
    """Return a text file's tables."""
    encoding = options.encoding or _encoding_of(path.read_bytes())
    try:
        tables = _TextFile(path, encoding).tables(options)
    except (LookupError, UnicodeError) as error:
        if isinstance(error, KeyError | IndexError):
            raise
        raise InputError(
            f"The file is not text in the encoding {quoted(encoding)}; give "
            f"{_ENCODING_OPTION} a name such as utf-8, utf-16 or cp1252."
        ) from None
    if tables and not options.encoding and not re.match("(?i)utf|ascii", encoding):
        tables[0].notes.append(
            f"Read the text as {encoding}; if a header looks garbled, name the "
            "encoding with --encoding."
        )
    return tables


def _encoding_of(content: bytes) -> str:
    found = chardet.detect(
        content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS.split()
    )
    if not found["encoding"]:
        raise InputError(
            "The file is neither a workbook nor text in a common encoding; save it as "
            f"CSV UTF-8, or name its encoding with {_ENCODING_OPTION}."
        )
    return found["encoding"]


class _TextFile:
    def __init__(self, path: Path, encoding: str) -> None:
        self.path, self.encoding = path, encoding
        with path.open(encoding=encoding) as stream:
            self.start = stream.read(1 << 20).lstrip("\ufeff")
        self.separator = max(
            "\t;|,",
            key=lambda mark: (
                sum(is_data(cell) for row in self.head(mark, 40) for cell in row[:50]),
                mark == "," and not re.search(r"[\t;|]", self.start),
            ),
        )

    def head(self, separator: str, count: int) -> list[list[str]]:
        text = io.StringIO(self.start)
        rows = csv.reader(text, delimiter=separator, skipinitialspace=True)
        try:
            return list(islice(rows, count))
        except csv.Error:
            return []

    def rows(self) -> Iterator[list[str]]:
        with self.path.open(encoding=self.encoding) as stream:
            lines = (line.lstrip("\ufeff") for line in stream)
            yield from csv.reader(
                lines, delimiter=self.separator, skipinitialspace=True
            )

    def tables(self, options: Options) -> list[Table]:
        head = self.head(self.separator, HEAD_ROWS)
        if _OTHER_FORMAT.match(self.start):
            return []
        if runs_across(head):
            tables = tables_from_rows(self.rows(), self.path.stem, options)
            return [with_decimal(table, options, self.separator) for table in tables]
        self.width = max(map(len, head), default=0)
        check_size(columns=self.width)
        if (layout := find_layout(head, options)) is None:
            return []
        separators = self._scan(layout)
        named = len(layout.headers)

        def table(chunks: Iterator[pd.DataFrame], first: int, mark: str) -> Table:
            cells = gather(chunks, named, self.lines)
            rows = np.arange(len(cells[0].numbers)) + first
            return Table(layout.headers, layout.units[:named], cells, rows, mark)

        as_text = self._chunks(layout, list(range(named)), ".", first=HEAD_ROWS)
        texts = (table(iter([chunk]), chunk.index[0], ".") for chunk in as_text)
        decimal = find_decimal(texts, options, self.separator)
        times = [c for c, header in enumerate(layout.headers) if names_a_time(header)]
        read = table(self._chunks(layout, times, decimal), layout.skip + 1, decimal)
        read.notes = layout.notes
        if words := layout.missing_words:
            read.notes.append(f"Took cells that say {listed(words)} as missing.")
        above = sum(max(len(row) - 1, 0) for row in head[: layout.skip])
        if self.has_quotes or separators - above != len(read.rows) * (self.width - 1):
            self._check_short_rows(read, layout)
        return [read]

    def _scan(self, layout: Layout) -> int:
        """Refuse too many rows before any is parsed, and count the separators."""
        feeds = returns = separators = 0
        self.has_quotes = False
        with self.path.open("rb") as stream:
            while block := stream.read(1 << 20):
                self.has_quotes |= b'"' in block
                codes = np.frombuffer(block, np.uint8)
                feeds += int(np.count_nonzero(codes == 10))
                separators += int(np.count_nonzero(codes == ord(self.separator)))
                returns += 0 if feeds else block.count(b"\r")
                check_size(rows=(feeds or returns) - layout.skip, columns=self.width)
        self.lines = (feeds or returns) + 1
        return separators

    def _chunks(
        self, layout: Layout, as_text: list[int], decimal: str, first: int = 0
    ) -> Iterator[pd.DataFrame]:
        """Yield the data, indexed by row number. Plain numbers come as floats."""
        named, size = len(layout.headers), CHUNK_CELLS // self.width
        with self.path.open(encoding=self.encoding) as stream:
            if stream.read(1) != "\ufeff":
                stream.seek(0)
            rows = csv.reader(stream, delimiter=self.separator, skipinitialspace=True)
            list(islice(rows, layout.skip))
            try:
                reader = pd.read_csv(
                    stream,
                    sep=self.separator,
                    decimal=decimal if decimal != self.separator else ".",
                    header=None,
                    # Spare columns catch a row that is longer than the header.
                    names=range(self.width + 2),
                    dtype=dict.fromkeys(as_text, object),
                    skipinitialspace=True,
                    skip_blank_lines=False,
                    keep_default_na=False,
                    na_values=["", *layout.missing_words],
                    low_memory=False,
                    iterator=True,
                )
                for count in chain([first or size], repeat(size)):
                    chunk = reader.get_chunk(count)
                    chunk.index += layout.skip + 1
                    for c in range(named, self.width + 2):
                        if (extra := chunk[c].first_valid_index()) is not None:
                            raise self._too_long(extra)
                    if self.has_quotes:
                        self._refuse_swallowed_rows(chunk, named)
                    yield chunk
            except StopIteration:
                return
            except pd.errors.ParserError as error:
                if line := re.search(r"fields in line (\d+)", str(error)):
                    raise self._too_long(int(line[1]) + layout.skip) from None
                raise InputError(
                    "The file has a quotation mark that is never closed, or is "
                    "damaged; correct it, or export the file again."
                ) from None

    def _refuse_swallowed_rows(self, chunk: pd.DataFrame, named: int) -> None:
        """Refuse two stray quotes, such as ditto marks, with whole rows between."""
        for _, cells in chunk.select_dtypes(exclude="number").items():
            for at, cell in enumerate(cells.to_numpy(object)):
                if isinstance(cell, str) and "\n" in cell:
                    parts = cell.partition("\n")[2].split(self.separator)
                    if len(parts) >= max(named - 1, 2) and any(map(is_data, parts)):
                        raise InputError(
                            f"A quotation mark in row {chunk.index[at]} makes one "
                            "cell of the rows below it; remove or close it."
                        )

    def _too_long(self, row: int) -> InputError:
        return InputError(
            f"Row {row} has more cells than the header has names; name every column, "
            f"and put quotes around any cell that contains {self.separator!r}."
        )

    def _check_short_rows(self, table: Table, layout: Layout) -> None:
        """Refuse a row that lost a cell, but not one whose empty end is left off."""
        numeric = [c for c, x in enumerate(table.cells) if x.kind == "number"]
        numeric = [c for c in numeric if table.cells[c].sample]
        if not numeric or table.cells[numeric[-1]].holding("number", "text").all():
            return
        lengths = np.fromiter(map(len, islice(self.rows(), layout.skip, None)), int)
        if len(lengths) != len(table.rows):
            return
        has_data = table.select(numeric).holding("number")
        for c, column in enumerate(table.cells):
            if column.kind == "date":
                has_data &= column.holding("date")
                numeric = [other for other in numeric if other != c]
        # A later header may have fewer names or more.
        is_header = table.select(numeric).holding("text") & ~table.holding(
            "number", "date"
        )
        names = pd.Series(lengths).where(is_header & (lengths > 1)).ffill()
        first = max(c + 1 for c, header in enumerate(table.headers) if header)
        whole = has_data & (
            lengths >= np.minimum(names.fillna(first).to_numpy(), numeric[-1] + 1)
        )
        short = np.flatnonzero(has_data & ~whole)
        if not len(short) or not whole.any():
            return
        values = {c: parse(table.cells[c], table.decimal).values for c in numeric}
        ranges = {c: pd.Series(v[whole]).agg(["min", "max"]) for c, v in values.items()}

        def fits(value: float, c: int) -> bool:
            low, high = ranges[c]
            margin = max(high - low, 0.2 * abs(high)) / 2
            return bool(max(low - margin, min(low, low / 2)) <= value <= high + margin)

        is_rare = len(short) <= max(2, 0.02 * whole.sum())
        for at in short[:1000]:
            last = lengths[at] - 1
            if last + 1 not in values or (
                last in values and np.isnan(values[last][at])
            ):
                continue
            value = values[last][at] if last in values else np.nan
            as_it_stands = last in values and fits(value, last)
            one_along = fits(value, last + 1)
            is_inside = is_rare and whole[at:].any()
            if (is_inside and (one_along or not as_it_stands)) or (
                one_along and not as_it_stands and len(short) < 20
            ):
                raise InputError(
                    f"Row {table.rows[at]} has fewer cells than the header has names, "
                    "so its values may stand under the wrong ones; put in the "
                    f"{self.separator!r} that is missing."
                )
        table.notes.append(
            f"Took the cells that {counted(len(short), 'short row')} left off as the "
            f"last ones, first in row {table.rows[short[0]]}."
        )

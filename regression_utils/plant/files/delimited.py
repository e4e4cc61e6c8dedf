"""The table in a CSV or TSV file."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import chain, islice, repeat
from pathlib import Path
from typing import TextIO

import chardet
import numpy as np
import pandas as pd

from regression_utils.plant.errors import InputError
from regression_utils.plant.files.cells import is_data
from regression_utils.plant.files.dates import ISO
from regression_utils.plant.files.decimals import find_decimal, with_decimal
from regression_utils.plant.files.grid import runs_across, tables_from_rows
from regression_utils.plant.files.layout import HEAD_ROWS, Layout, find_layout
from regression_utils.plant.files.options import Options
from regression_utils.plant.files.short_rows import check_short_rows
from regression_utils.plant.files.size import check_size
from regression_utils.plant.files.table import CHUNK_CELLS, Table
from regression_utils.plant.files.times import names_a_time
from regression_utils.plant.files.wording import listed, quoted

# Left to choose among all, detectors take "µg/L" among numbers for Thai or Chinese.
_ENCODINGS = "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252 gb18030"
_ENCODING_OPTION = "--encoding (in Python, encoding=)"
#: ISO times are read as bytes, which spares making a string of each.
_BYTES = "S48"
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


def _iso_times(cells: np.ndarray) -> np.ndarray:
    """Return the times if all are spelled alike, and otherwise the texts."""
    if not np.ptp(np.strings.str_len(cells)) and re.fullmatch(ISO.encode(), cells[0]):
        with suppress(ValueError):
            return cells.astype("M8[us]")
    return np.strings.decode(cells, "utf-8", "ignore").astype(object)


def _split(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


class _TextFile:
    def __init__(self, path: Path, encoding: str) -> None:
        self.path, self.encoding = path, encoding
        with self._open() as stream:
            self.start = stream.read(1 << 20)
        self.separator = max(
            "\t;|,",
            key=lambda mark: (
                sum(is_data(cell) for row in self.head(mark, 40) for cell in row[:50]),
                mark == "," and not re.search(r"[\t;|]", self.start),
            ),
        )

    @contextmanager
    def _open(self) -> Iterator[TextIO]:
        with self.path.open(encoding=self.encoding) as stream:
            # Under --encoding utf-8, a byte order mark would start the first header.
            if stream.read(1) != "\ufeff":
                stream.seek(0)
            yield stream

    def head(self, separator: str, count: int) -> list[list[str]]:
        try:
            return list(islice(_split(io.StringIO(self.start), separator), count))
        except csv.Error:
            return []

    def rows(self) -> Iterator[list[str]]:
        with self._open() as stream:
            yield from _split(stream, self.separator)

    def _blocks(self) -> Iterator[bytes]:
        with self.path.open("rb") as stream:
            yield from iter(lambda: stream.read(1 << 20), b"")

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
        self._scan(layout)
        named = len(layout.headers)

        as_text = self._chunks(
            layout, dict.fromkeys(range(named), object), ".", first=HEAD_ROWS
        )
        texts = (layout.table([chunk], chunk.index[0]) for chunk in as_text)
        decimal = find_decimal(texts, options, self.separator)
        times = [c for c, header in enumerate(layout.headers) if names_a_time(header)]
        types: dict[int, object] = dict.fromkeys(times, object)
        for c in range(named):
            cells = ("".join(row[c : c + 1]) for row in head[layout.skip :])
            if all(re.fullmatch(ISO, cell) for cell in cells):
                types[c] = _BYTES
        chunks = self._chunks(layout, types, decimal)
        read = layout.table(chunks, layout.skip + 1, self.lines)
        read.decimal = decimal
        if words := layout.missing_words:
            read.notes.append(f"Took cells that say {listed(words)} as missing.")
        check_short_rows(read, lambda: self._lengths(read, head[: layout.skip]))
        return [read]

    def _scan(self, layout: Layout) -> None:
        """Refuse too many rows before any is parsed, and look for quotes."""
        feeds = returns = 0
        self.has_quotes = False
        for block in self._blocks():
            self.has_quotes |= b'"' in block
            feeds += int(np.count_nonzero(np.frombuffer(block, np.uint8) == 10))
            returns += 0 if feeds else block.count(b"\r")
            check_size(rows=(feeds or returns) - layout.skip, columns=self.width)
        self.lines = (feeds or returns) + 1

    def _lengths(self, table: Table, above: list[list[str]]) -> np.ndarray:
        """Return how many cells each of the table's rows has in the file."""
        expected = sum(max(len(row) - 1, 0) for row in above)
        expected += len(table.rows) * (self.width - 1)
        found = sum(block.count(self.separator.encode()) for block in self._blocks())
        if found == expected and not self.has_quotes:
            return np.full(len(table.rows), self.width)
        return np.fromiter(map(len, islice(self.rows(), len(above), None)), int)

    def _chunks(
        self, layout: Layout, types: Mapping[int, object], decimal: str, first: int = 0
    ) -> Iterator[pd.DataFrame]:
        """Yield the data, indexed by row number. Plain numbers come as floats."""
        named, size = len(layout.headers), CHUNK_CELLS // self.width
        with self._open() as stream:
            list(islice(_split(stream, self.separator), layout.skip))
            try:
                reader = pd.read_csv(
                    stream,
                    sep=self.separator,
                    decimal="," if decimal == "," != self.separator else ".",
                    header=None,
                    # Spare columns catch a row that is longer than the header.
                    names=range(self.width + 2),
                    dtype=types,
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
                    for c in (c for c in types if types[c] == _BYTES):
                        chunk[c] = _iso_times(np.asarray(chunk[c], _BYTES))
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
        for _, cells in chunk.select_dtypes(exclude=["number", "datetime"]).items():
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

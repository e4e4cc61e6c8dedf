"""The rows of a CSV or TSV file."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import charset_normalizer
import numpy as np
import pandas as pd

from regression_utils.plant.files.cells import is_data
from regression_utils.plant.files.layout import HEAD_ROWS, NO_TABLE, find_layout
from regression_utils.plant.files.size import check_size
from regression_utils.plant.files.wording import listed, quoted

_SAMPLE_BYTES = 1 << 20
_WIDE = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_NARROW = ["utf_8", "cp1252"]
_OTHER_FORMAT = re.compile(r'\s*(\{\s*"|\[\s*[{\[]|<\?xml|<!doctype|<html|%pdf)', re.I)


class Delimited:
    """A text file whose layout has been found, and whose data can be streamed."""

    def __init__(self, path: Path, encoding: str | None) -> None:
        self.path = path
        self.notes: list[str] = []
        self.encoding = encoding or self._detect_encoding()
        try:
            with self._open() as stream:
                sample = stream.read(_SAMPLE_BYTES).lstrip("\ufeff")
        except (LookupError, UnicodeError):
            raise ValueError(
                f"The file cannot be read as {quoted(self.encoding)}; give --encoding "
                "(in Python, encoding=) a name such as utf-8, utf-16 or cp1252."
            ) from None
        heads = {mark: _split(sample, mark, 40) for mark in "\t;|,"}
        self.separator = max(
            heads,
            key=lambda mark: (
                sum(is_data(cell) for row in heads[mark] for cell in row[:50]),
                mark == "," and not re.search(r"[\t;|]", sample),
            ),
        )
        head = _split(sample, self.separator, HEAD_ROWS)
        self.width = max(map(len, head), default=0)
        check_size(columns=self.width)
        layout = find_layout(head)
        if layout is None or _OTHER_FORMAT.match(sample):
            raise ValueError(NO_TABLE)
        self.layout = layout
        self._has_quotes = False
        self._scan()
        if words := layout.missing_words:
            self.notes.append(f"Took cells that say {listed(words)} as missing.")

    def _detect_encoding(self) -> str:
        with self.path.open("rb") as stream:
            sample = stream.read(1 << 16)
            wide = 10 * sample.count(b"\0") > len(sample)
            if stream.read(1):
                # End between lines, and so between characters.
                end = max(sample.rfind(b"\n"), sample.rfind(b"\r")) % len(sample)
                sample = sample[: end - end % 2 if wide else end]
        matches = charset_normalizer.from_bytes(
            sample, cp_isolation=_WIDE if wide else _NARROW, threshold=1.0
        )
        # Numbers are too unlike prose to rank by, and valid UTF-8 is no accident.
        match = min(matches, key=lambda m: m.encoding != "utf_8", default=None)
        if match is None:
            raise ValueError(
                "The file is neither a workbook nor text in a common encoding; save "
                "it as CSV UTF-8, or name its encoding with --encoding (in Python, "
                "encoding=)."
            )
        if match.encoding == "cp1252":
            self.notes.append(
                "Read the file as Western Windows text (cp1252); if a header looks "
                "garbled, name the encoding with --encoding."
            )
        return match.encoding

    def _open(self) -> io.TextIOWrapper:
        return self.path.open(encoding=self.encoding, errors="replace")

    def _scan(self) -> None:
        """Refuse too many rows before any is parsed, and look for quotes."""
        feeds = returns = 0
        with self.path.open("rb") as stream:
            while block := stream.read(1 << 22):
                self._has_quotes |= b'"' in block
                feeds += int(np.count_nonzero(np.frombuffer(block, np.uint8) == 10))
                returns += 0 if feeds else block.count(b"\r")
                rows = (feeds or returns) - self.layout.skip
                check_size(rows=rows, columns=self.width)

    def chunks(
        self, size: int, as_text: list[int], decimal: str = "."
    ) -> Iterator[pd.DataFrame]:
        """Yield the data, indexed by row number. Plain numbers come as floats."""
        named = len(self.layout.headers)
        with self._open() as stream:
            rows = csv.reader(stream, delimiter=self.separator, skipinitialspace=True)
            list(islice(rows, self.layout.skip))
            try:
                for chunk in pd.read_csv(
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
                    na_values=["", *self.layout.missing_words],
                    low_memory=False,
                    chunksize=size,
                ):
                    chunk.index += self.layout.skip + 1
                    extra = chunk.iloc[:, named:].notna().any(axis=1)
                    if extra.any():
                        raise self._too_long(extra.idxmax())
                    if self._has_quotes:
                        self._refuse_swallowed_rows(chunk)
                    yield chunk
            except pd.errors.ParserError as error:
                if line := re.search(r"fields in line (\d+)", str(error)):
                    raise self._too_long(int(line[1]) + self.layout.skip) from None
                raise ValueError(
                    "The file has a quotation mark that is never closed, or is "
                    "damaged; correct it, or export the file again."
                ) from None

    def _refuse_swallowed_rows(self, chunk: pd.DataFrame) -> None:
        """Refuse two stray quotes, such as ditto marks, with whole rows between."""
        least = max(len(self.layout.headers) - 1, 2)
        for _, cells in chunk.select_dtypes(exclude="number").items():
            for at, cell in enumerate(cells.to_numpy(object)):
                if isinstance(cell, str) and "\n" in cell:
                    parts = cell.partition("\n")[2].split(self.separator)
                    if len(parts) >= least and any(map(is_data, parts)):
                        raise ValueError(
                            f"A quotation mark in row {chunk.index[at]} makes one "
                            "cell of the rows below it; remove or close it."
                        )

    def _too_long(self, row: int) -> ValueError:
        return ValueError(
            f"Row {row} has more cells than the header has names; name every column, "
            f"and put quotes around any cell that contains {self.separator!r}."
        )


def _split(sample: str, separator: str, count: int) -> list[list[str]]:
    rows = csv.reader(io.StringIO(sample), delimiter=separator, skipinitialspace=True)
    try:
        return list(islice(rows, count))
    except csv.Error:
        return []

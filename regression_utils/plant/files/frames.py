"""The rows of a DataFrame."""

from collections.abc import Iterator

import pandas as pd

from regression_utils.plant.files.layout import Layout


class Frame:
    """A DataFrame, offered as a file would be."""

    separator = ""

    def __init__(self, frame: pd.DataFrame) -> None:
        if isinstance(frame.index, pd.DatetimeIndex):
            frame = frame.reset_index(names="time")
        self.notes: list[str] = []
        self._frame = frame.set_axis(range(frame.shape[1]), axis=1)
        self._frame.index = pd.RangeIndex(2, len(frame) + 2)
        for c in self._frame.select_dtypes(["datetime", "datetimetz"]):
            self._frame[c] = self._frame[c].astype(str)
        self.width = frame.shape[1]
        samples = [list(map(str, c.dropna()[:40])) for _, c in self._frame.items()]
        self.layout = Layout(
            list(map(str, frame)), [""] * self.width, 1, samples, [], []
        )

    def chunks(
        self, size: int, as_text: list[int], decimal: str = "."
    ) -> Iterator[pd.DataFrame]:
        """Yield the data, indexed by row number."""
        yield self._frame

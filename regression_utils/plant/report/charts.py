"""Charts that stay legible on a phone.

Matplotlib draws only the data and the ticks. Titles, keys and axis labels are page
text, which wraps, and shows any header in the reader's own fonts.
"""

import base64
import html
import io
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from regression_utils.plant.report.markup import text
from regression_utils.plots.style import BLACK, SKY

_WIDTH, _FONT = 4.4, 11
_MOST_POINTS = 600
_KEYS = {"-": "━", "--": "╍╍", ":": "┅", "": "●"}
# The image is laid out for a phone. Shown wider, its text would grow too large.
_STYLE = (
    "text{font-family:system-ui,sans-serif!important}"
    "path{vector-effect:non-scaling-stroke}"
    "@media(min-width:430px){text{font-size:8.5px!important}}"
    "@media(min-width:580px){text{font-size:6.5px!important}}"
)
_SETTINGS: dict[Any, Any] = {
    "axes.axisbelow": True,
    "axes.edgecolor": "#808890",
    "axes.grid": True,
    "axes.spines.left": False,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.size": _FONT,
    "grid.color": "#E8EAED",
    "svg.fonttype": "none",
    "svg.hashsalt": "report",
    "xtick.major.pad": 1,
    "xtick.major.size": 2,
    "ytick.major.size": 0,
}


class Chart:
    """One pair of axes under a `title`, with the `across` axis named below it."""

    def __init__(self, title: str, across: str = "", height: float = 2.0) -> None:
        self._title, self._across = title, across
        self._keys: list[str] = []
        with mpl.rc_context(_SETTINGS):
            self._figure = Figure(figsize=(_WIDTH, height))
            self.axes = self._figure.add_subplot()
        self.axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        self.axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        for axis in (self.axes.xaxis, self.axes.yaxis):
            axis.set_major_formatter(StrMethodFormatter("{x:z,.8g}"))

    def line(
        self, x: Any, y: Any, key: str, color: str, dashes: str = "-", **style: Any
    ) -> None:
        """Draw a line, or dots if `dashes` is empty, and name it in the key."""
        defaults = {"linewidth": 1.6, "markersize": 2.2, "markeredgewidth": 0}
        style = defaults | {"marker": "" if dashes else "o"} | style
        self.axes.plot(x, y, color=color, linestyle=dashes, **style)
        self._key(_KEYS[dashes], key, color)

    def level(self, y: float, key: str, color: str) -> None:
        """Draw a dashed line across the chart."""
        self.axes.axhline(y, color=color, linestyle="--", linewidth=1.6)
        self._key(_KEYS["--"], key, color)

    def band(self, x: Any, low: Any, high: Any, key: str) -> None:
        """Shade the space between two lines."""
        self.axes.fill_between(x, low, high, color=SKY, alpha=0.35, linewidth=0)
        self._key("■", key, SKY)

    def record(self, index: pd.Index, values: np.ndarray, key: str = "") -> None:
        """Draw a whole record. A long one is thinned so that no peak is lost."""
        rows = np.flatnonzero(np.isfinite(values))
        if len(rows) <= _MOST_POINTS:
            self.line(self.times(index, rows), values[rows], key, BLACK, "")
            return
        parts = np.array_split(rows, _MOST_POINTS // 2)
        picks = (np.argmin, np.argmax)
        rows = np.unique([p[pick(values[p])] for p in parts for pick in picks])
        x, y = broken_at_gaps(self.times(index, rows), values[rows])
        self.line(x, y, key, BLACK, linewidth=0.6)

    def times(self, index: pd.Index, rows: Any) -> np.ndarray:
        """Make the across axis one of time, and return where the `rows` fall on it."""
        if not isinstance(index, pd.DatetimeIndex):
            self._across = "Row"
            return np.asarray(rows) + 1
        moments = index[rows].tz_localize(None)
        locator = AutoDateLocator(minticks=2, maxticks=6)
        self.axes.xaxis.set_major_locator(locator)
        formatter = ConciseDateFormatter(locator, show_offset=False)
        formatter.formats[2] = "%b %d"
        formatter.zero_formats[2] = "%b %d"
        self.axes.xaxis.set_major_formatter(formatter)
        return moments.to_numpy()

    def html(self, alt: str, caption: str = "") -> str:
        """Return the chart as a figure. `alt` states its finding."""
        with mpl.rc_context(_SETTINGS):
            height, ticks = self._figure.get_figheight(), self.axes.get_yticks()
            letters = max(len(f"{tick:,.8g}") for tick in ticks)
            left = (0.1 + letters * 0.62 * _FONT / 72) / _WIDTH
            self._figure.subplots_adjust(left, 0.24 / height, 0.94, 1 - 0.09 / height)
            stream = io.StringIO()
            self._figure.savefig(stream, format="svg", metadata={"Date": None})
        image = stream.getvalue().replace("</style>", f"{_STYLE}</style>", 1)
        data = base64.b64encode(image.encode()).decode()
        across = f'<div class="across">{text(self._across)}</div>' * bool(self._across)
        return (
            f'<figure><div class="title"><strong>{text(self._title)}</strong></div>'
            f'<div class="keys">{" ".join(self._keys)}</div>'
            f'<img src="data:image/svg+xml;base64,{data}" alt="{html.escape(alt)}" '
            f'style="width:640px;max-width:100%">{across}'
            f"<figcaption>{text(caption)}</figcaption></figure>"
        )

    def _key(self, sign: str, key: str, color: str) -> None:
        if key:
            mark = f'<span style="color:{color}" aria-hidden="true">{sign}</span>'
            self._keys.append(f"<span>{mark}&nbsp;{text(key)}</span>")


def broken_at_gaps(times: np.ndarray, *lines: Any) -> list[np.ndarray]:
    """Return the times and the lines, with a blank in each long gap.

    Examples
    --------
    >>> broken_at_gaps(np.array([0, 1, 99]), [5.0, 6.0, 7.0])[1].tolist()
    [5.0, 6.0, nan, 7.0]
    """
    gaps = np.flatnonzero(np.diff(times) > np.ptp(times) / 20) + 1
    blanked = [np.insert(np.asarray(line), gaps, np.nan) for line in lines]
    return [np.insert(times, gaps, times[gaps]), *blanked]

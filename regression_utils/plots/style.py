"""The book's palette and figure style."""

from typing import Any

import matplotlib as mpl
import numpy as np
from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

# Okabe and Ito's palette, which color-blind readers can tell apart.
BLUE = "#0072B2"
RED = "#D55E00"
GREEN = "#009E73"
PURPLE = "#CC79A7"
ORANGE = "#E69F00"
SKY = "#56B4E9"
BLACK = "#222222"
GRAY = "#808890"

#: How every chapter draws a score on training rows, and one on held-out rows.
TRAINING: dict[str, Any] = {"color": BLUE, "linestyle": "--"}
HELD_OUT: dict[str, Any] = {"color": RED, "linestyle": "-"}

WIDTH_INCHES = 6.8

_DASHES = ["-", "--", "-.", ":", (0, (5, 1)), (0, (3, 1, 1, 1, 1, 1)), (0, (1, 2))]
_STYLE: dict[Any, Any] = {
    "axes.axisbelow": True,
    "axes.grid": True,
    "axes.prop_cycle": cycler(
        color=[BLUE, RED, GREEN, PURPLE, ORANGE, SKY, BLACK], linestyle=_DASHES
    ),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 11,
    "figure.facecolor": "white",
    "font.size": 10.5,
    "grid.color": "#E8EAED",
    "image.cmap": "cividis",
    "legend.fontsize": 10,
    "legend.frameon": False,
    "lines.linewidth": 2,
}


def subplots(
    rows: int = 1, columns: int = 1, *, height: float = 3.6, **options: Any
) -> tuple[Figure, Any]:
    """Make a figure of the page's width and `height` inches, with a grid of axes.

    It sets matplotlib's style to the book's. `options` go to ``Figure.subplots``.

    Examples
    --------
    >>> from regression_utils import plots
    >>> figure, (left, right) = plots.subplots(1, 2, sharey=True)
    >>> len(figure.axes)
    2
    """
    mpl.rcParams.update(_STYLE)
    figure = Figure(figsize=(WIDTH_INCHES, height), layout="constrained")
    return figure, figure.subplots(rows, columns, **options)


def cloud(axes: Axes, x: ArrayLike, y: ArrayLike, **options: Any) -> None:
    """Scatter points, the smaller and fainter the more of them there are."""
    crowding = np.sqrt(max(np.size(x), 1))
    defaults = {
        "color": GRAY,
        "s": np.clip(260 / crowding, 5, 30),
        "alpha": np.clip(18 / crowding, 0.15, 0.9),
        "linewidths": 0,
    }
    axes.scatter(x, y, **(defaults | options))


def date_axis(axes: Axes) -> None:
    """Give the horizontal axis short date labels that do not collide."""
    locator = AutoDateLocator(minticks=3, maxticks=8)
    axes.xaxis.set_major_locator(locator)
    axes.xaxis.set_major_formatter(ConciseDateFormatter(locator, show_offset=False))

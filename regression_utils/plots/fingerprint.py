"""Summary statistics of what a figure plots, by which a changed figure is noticed."""

from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection, QuadMesh
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch, Polygon, Rectangle
from numpy.typing import ArrayLike


def summarize(figure: Figure) -> list[str]:
    """Return a line of numbers for each coordinate of each kind of mark in each axes.

    The numbers are the mean, the standard deviation, the extremes and a mean
    weighted by position, which changes if the same values come in another order.
    """
    return [
        _statistics(np.concatenate([np.ravel(part) for part in parts]))
        for axes in figure.axes
        if axes.get_label() != "<colorbar>"
        for parts in _coordinates(axes)
        if parts
    ]


def _coordinates(axes: Axes) -> Iterator[list[ArrayLike]]:
    lines = [np.asarray(line.get_xydata()) for line in axes.lines]
    points, outlines = [], []
    colors = [image.get_array() for image in axes.images]
    for marks in axes.collections:
        colors.append(marks.get_array())
        if isinstance(marks, PathCollection):
            points.append(np.asarray(marks.get_offsets()))
        elif not isinstance(marks, QuadMesh):
            outlines += [np.asarray(path.vertices) for path in marks.get_paths()]
    bars = []
    for patch in axes.patches:
        if isinstance(patch, Rectangle):
            bars.append(patch.get_bbox().get_points())
        elif isinstance(patch, Polygon | PathPatch):
            outlines.append(np.asarray(patch.get_path().vertices))
    for kind in (lines, points, outlines, bars):
        yield [xy[:, 0] for xy in kind]
        yield [xy[:, 1] for xy in kind]
    yield [np.ma.compressed(values) for values in colors if values is not None]


def _statistics(values: np.ndarray) -> str:
    # Past this size the squares overflow; only a diverging series gets there.
    values = values[np.abs(values.astype(float)) < 1e150].astype(float)
    if not values.size:
        return ""
    weighted = np.average(values, weights=np.arange(1, values.size + 1))
    numbers = values.mean(), values.std(), values.min(), values.max(), weighted
    return " ".join(f"{number:.7g}" for number in numbers)

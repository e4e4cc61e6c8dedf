import numpy as np
import pytest

from regression_utils import plots
from regression_utils.plots.fingerprint import summarize

MARKS = {
    "line": lambda axes, values: axes.plot(values),
    "points": lambda axes, values: plots.cloud(axes, np.arange(9), values),
    "bars": lambda axes, values: axes.bar(np.arange(9), values),
    "histogram": lambda axes, values: axes.hist(values, histtype="step"),
    "band": lambda axes, values: axes.fill_between(np.arange(9), 0, values),
    "stems": lambda axes, values: axes.vlines(np.arange(9), 0, values),
    "box": lambda axes, values: axes.boxplot(values),
    "image": lambda axes, values: axes.imshow(values.reshape(3, 3)),
    "mesh": lambda axes, values: axes.pcolormesh(values.reshape(3, 3)),
    "contours": lambda axes, values: axes.contour(values.reshape(3, 3)),
}


def summary_of(mark, values):
    figure, axes = plots.subplots()
    MARKS[mark](axes, values)
    return summarize(figure)


@pytest.mark.parametrize("mark", MARKS)
def test_other_data_give_another_summary(mark):
    first, second = np.random.default_rng(0).normal(size=(2, 9))
    assert summary_of(mark, first) == summary_of(mark, first.copy())
    assert summary_of(mark, first) != summary_of(mark, second)


def test_the_same_values_in_another_order_are_noticed():
    values = np.arange(9.0)
    assert summary_of("line", values) != summary_of("line", values[::-1])


@pytest.mark.parametrize(("caption", "alt"), [(" ", "Rising."), ("It rises.", "")])
def test_a_figure_needs_both_texts(caption, alt):
    with pytest.raises(ValueError, match="caption and alt"):
        plots.show(plots.subplots()[0], "bare", caption=caption, alt=alt)

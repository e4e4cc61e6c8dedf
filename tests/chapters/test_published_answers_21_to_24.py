"""Published answers, held against what chapters 21, 23 and 24 print.

nbval holds the stored outputs to a fresh run.
"""

import re

import pytest

from regression_utils.locations import BOOK
from regression_utils.publish.chapter import Chapter, outputs


def printed(number):
    (path,) = (BOOK / "notebooks").glob(f"{number}-*.ipynb")
    texts = [
        output.get("text") or output.get("data", {}).get("text/markdown", "")
        for _, output in outputs(Chapter.read(path).stored)
    ]
    return re.sub(r"[\\,]", "", " ".join(" ".join(texts).split())).replace("−", "-")


def ours(row):
    """Match our cell in a table whose columns are the label, theirs and ours."""
    return rf"\| {re.escape(row)} \| \S+ \| (\S+)"


@pytest.mark.parametrize(
    ("chapter", "pattern", "published", "tolerance"),
    [
        (21, ours("Mean"), 87.29, 0.005),
        (21, ours("Missing"), 18, 0),
        (23, ours("Center"), 9.1779, 5e-4),
        (23, ours("Intercept"), 9.336, 5e-4),
        (23, ours("Slope"), 0.761, 5e-4),
        (23, ours("Residual variance"), 0.1152, 5e-5),
        (23, r"(\S+) by the MVUE where", 12.37659, 1e-3),
        *[
            (23, rf"Ours:(?: \S+){{{place}}} (\S+)", value, 1e-5)
            for place, value in enumerate([7.99835, -0.29879, 0.03962, 0.06567])
        ],
        (23, ours("Uncorrected"), 35308.69, 0.06),
        (23, ours("Ferguson"), 35735.3, 0.06),
        (23, ours("Duan"), 35723.01, 0.06),
        (23, ours("MVUE"), 35714.53, 0.06),
        (23, r"control changes at (\S+) ft", 3.70, 0.25),
        (23, r"curve gives (\S+) ft", 1385, 14),
        (23, ours("Season"), 2.4074, 1e-4),
        (23, ours("Flow"), 0.8366, 1e-4),
        (23, ours("Season × flow"), 1.2005, 1e-4),
        (23, ours("Mean load (lb/d)"), 21.63485, 0.01),
        (24, r"\| All three \| (\S+)", 26.95, 0.005),
        (24, ours("Density"), 0.253026, 0.003),  # Theirs is adjusted for bias.
        (24, ours("Flow"), 1.8007, 0.03),  # So are these.
        (24, ours("Time"), -0.9432, 0.03),
        (24, ours("Sine"), 0.6485, 0.03),
        (24, ours("Cosine"), -0.9413, 0.05),
        (24, ours("All wells: Intercept"), -1.224334, 5e-4),
        (24, ours("All wells: depth"), -0.029482, 5e-4),
        (24, ours("Coarse: depth"), -0.028260, 5e-4),
        (24, ours("Coarse: farms"), 0.033697, 5e-4),
        (24, ours("Coarse: urban"), 0.029039, 5e-4),
        (24, ours("All wells: AUC"), 0.732, 5e-4),
        (24, ours("Coarse: Intercept"), -2.067279, 5e-4),
        (24, ours("Coarse: AUC"), 0.812, 5e-4),
    ],
)
def test_the_chapter_prints_the_published_answer(
    chapter, pattern, published, tolerance
):
    found = re.search(pattern, printed(chapter))
    assert float(found[1]) == pytest.approx(published, abs=tolerance)

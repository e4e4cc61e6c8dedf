import html
import random
import re
import string

import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from regression_utils import prose


@pytest.fixture
def shown(monkeypatch):
    texts = []
    monkeypatch.setattr(prose, "get_ipython", object)
    monkeypatch.setattr(
        prose, "display", lambda data, **_: texts.append(data["text/markdown"])
    )
    return texts


def test_only_a_sign_becomes_a_minus(shown):
    prose.say("-0.5 and (-3), NH4-N, 2020-01-02, $x = -1$, `a -1`\n- item")
    assert shown == ["−0.5 and (−3), NH4-N, 2020-01-02, $x = -1$, `a -1`\n- item"]


def test_a_false_claim_leaves_a_note_and_raises_nothing(shown):
    prose.claim(np.True_, "it holds")
    assert not shown
    prose.claim(np.False_, "it holds")
    assert "no longer true that it holds" in shown[0]


def test_a_table_rounds_and_drops_the_sign_of_zero(shown):
    frame = pd.DataFrame({"a": [-1e-17, -2.345], "n": [1, -2], "s": ["x|y", None]})
    prose.table(frame, {"a": ".1f"}, index=False)
    assert shown[0].splitlines()[2:] == [r"| 0.0 | 1 | x\|y |", "| −2.3 | −2 |  |"]


def test_literal_text_survives_markdown():
    markdown = MarkdownIt().use(dollarmath_plugin)
    draws = random.Random(0)
    for _ in range(300):
        text = "".join(draws.choices(string.punctuation + "ab1", k=12))
        inside = re.fullmatch(r"<p>([^<]*)</p>\n", markdown.render(prose.literal(text)))
        assert html.unescape(inside[1]) == text

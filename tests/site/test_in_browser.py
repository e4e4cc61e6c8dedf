import io
import re

import numpy as np
from PIL import Image

from regression_utils.locations import BOOK

AXE = BOOK / "node_modules" / "axe-core" / "axe.min.js"
UNFOLD = "document.querySelectorAll('article details').forEach(one => one.open = true)"
PROSE = """() => {
    const copy = document.querySelector('article').cloneNode(true);
    const code = 'pre, code, .math, .sig, .field-list strong';
    for (const one of copy.querySelectorAll(code)) one.remove();
    return copy.textContent;
}"""
RAW_MARKUP = re.compile(
    r"\$|\\[a-zA-Z(\[]|\*\*|`|\]\(|\{\{|<!--|:::|\| :?--|\bnan\b|np\.float"
)
CUT_OFF_WITH_NO_SIGN = """() => [...document.querySelectorAll('article *')]
    .filter(one => one.clientWidth && one.scrollWidth > one.clientWidth + 2)
    .filter(one => !one.closest('mjx-assistive-mml'))
    .map(one => getComputedStyle(one))
    .filter(style => style.overflowX !== 'visible' && style.maskImage === 'none')"""
VIOLATIONS = """async rules => {
    const options = {preload: false, resultTypes: ['violations']};
    if (rules) options.runOnly = rules;
    return (await axe.run(options)).violations
        .filter(one => ['serious', 'critical'].includes(one.impact))
        .map(one => `${one.id}: ${one.nodes[0].html.slice(0, 200)}`
            + one.nodes[0].failureSummary);
}"""


def test_a_page_renders_and_fits_a_phone(visit, name):
    tab = visit(name, width=375, has_touch=True)
    tab.evaluate(UNFOLD)
    assert tab.locator("mjx-merror, .math:not(:has(mjx-container))").count() == 0
    # MathJax sets a command that it does not know in red.
    assert tab.locator("mjx-mtext[style*='red']").count() == 0
    prose = tab.evaluate(PROSE)
    assert not [
        prose[max(one.start() - 40, 0) : one.end() + 40]
        for one in RAW_MARKUP.finditer(prose)
    ]
    images = "all => all.filter(one => !one.naturalWidth || !one.alt).length"
    assert tab.locator("article img").evaluate_all(images) == 0
    assert tab.evaluate("document.documentElement.scrollWidth") <= 375
    tab.wait_for_function(f"!({CUT_OFF_WITH_NO_SIGN})().length")

    for slider in tab.locator(".book-slider").all():
        control, picture = slider.locator("input"), slider.locator("img:visible")
        control.press("Home")
        first = picture.get_attribute("src"), slider.locator("output").inner_text()
        control.press("End")
        assert picture.get_attribute("src") != first[0]
        assert slider.locator("output").inner_text() != first[1]
        control.tap(position={"x": 2, "y": control.bounding_box()["height"] / 2})
        assert picture.get_attribute("src") == first[0]


def test_a_page_is_accessible_in_both_themes(visit, absent, name):
    if not AXE.is_file():
        absent("axe", "axe-core is not installed: npm install --no-save axe-core")
    tab = visit(name)
    tab.evaluate(UNFOLD)
    tab.add_style_tag(content="* { transition: none !important }")
    tab.add_script_tag(path=AXE)
    assert tab.evaluate(VIOLATIONS, None) == []
    tab.evaluate("document.documentElement.dataset.theme = 'dark'")
    assert tab.evaluate(VIOLATIONS, ["color-contrast", "link-in-text-block"]) == []


def test_each_transpose_sign_has_its_bar(visit):
    tab = visit("notebooks/08-lasso.html")
    tab.evaluate(UNFOLD)
    tab.add_style_tag(content="* { animation: none !important }")
    signs = tab.locator("div.math .mjx-c22A4").all()
    assert signs
    for sign in signs:
        sign.scroll_into_view_if_needed()
        box = sign.bounding_box()
        top = box | {"y": box["y"] - 3, "height": 7}
        ink = np.array(Image.open(io.BytesIO(tab.screenshot(clip=top))).convert("L"))
        assert (ink < 220).sum(axis=1).max() > box["width"] / 2

"""The study's report on a phone, on a desktop and on A4."""

import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from regression_utils import run_study

TAG = "PLANT01.AER_BASIN_02.AIT_4021_NH4.PV_FILTERED_AVG1H"
CHINESE, COST = "二沉池出口浊度", "Polymer ($/d) at ($/kg)"
CLIPPED = """() => [...document.querySelectorAll("main *")].filter(each =>
    each.getBoundingClientRect().right > innerWidth
    || (each.clientWidth && each.scrollWidth > each.clientWidth + 1)
).map(each => each.outerHTML.slice(0, 80))"""


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    rng, folder = np.random.default_rng(0), tmp_path_factory.mktemp("report")
    times = pd.date_range("2023-01-13", periods=300, name="time")
    table = pd.DataFrame(rng.gamma(9, size=(300, 2)) * [1e5, 1e-4], times, [TAG, COST])
    table[CHINESE] = table[TAG] / 1e5 - 5e3 * table[COST] + rng.normal(20, 1, 300)
    options = {"limits": {CHINESE: 26}, "average": "month", "ahead": "7d"}
    run_study(table, targets=[CHINESE], inputs=[TAG, COST], **options).report(folder)
    return folder / "report.html"


@pytest.fixture
def tab(browser, report):
    tab = browser.new_page()
    tab.set_content(report.read_text("utf-8"))
    yield tab
    tab.close()


@pytest.mark.parametrize(
    ("width", "media"), [(375, "screen"), (1366, "screen"), (672, "print")]
)
def test_nothing_is_clipped_and_every_chart_is_drawn(tab, width, media):
    tab.set_viewport_size({"width": width, "height": 768})
    tab.emulate_media(media=media)
    assert tab.evaluate(CLIPPED) == []
    charts = tab.eval_on_selector_all("img", "all => all.map(i => i.naturalWidth)")
    assert len(charts) >= 6 and all(charts)


@pytest.mark.parametrize(("width", "part"), [(375, ".verdict"), (1366, ".opening")])
def test_the_first_screen_holds_the_answer(tab, width, part):
    tab.set_viewport_size({"width": width, "height": 667})
    box, text = tab.locator(part).bounding_box(), tab.inner_text(part)
    assert box["y"] + box["height"] <= 667
    for words in (f"{CHINESE}: use the model", "typically off by", TAG, COST, "Permit"):
        assert words in text


def test_the_chart_is_on_a_phones_first_screen_with_three_targets(browser, tmp_path):
    names = [
        f"{end} {each}" for end in ("Inf", "Eff") for each in ("TN", "TP", "NH4-N")
    ]
    draws = np.random.default_rng(0).gamma(50, size=(120, 6)) / np.repeat([1, 5], 3)
    table = pd.DataFrame(draws, pd.date_range("2024", periods=120, name="time"), names)
    run_study(table, limits={"tn_out": 13}).report(tmp_path)
    tab = browser.new_page(viewport={"width": 375, "height": 667})
    tab.set_content((tmp_path / "report.html").read_text("utf-8"))
    box = tab.locator("img").first.bounding_box()
    tab.close()
    assert box["y"] + box["height"] <= 667


def test_the_first_printed_page_holds_the_answer_and_its_chart(tab, tmp_path, absent):
    if not shutil.which("pdftotext"):
        absent("pdf", "pdftotext is not on the PATH")
    tab.pdf(path=tmp_path / "report.pdf", prefer_css_page_size=True)
    command = ["pdftotext", "-l", "1", tmp_path / "report.pdf", "-"]
    text = " ".join(subprocess.check_output(command, encoding="utf-8").split())
    for words in ("use the model", "Permit", "90% interval", "fell inside their"):
        assert words in text

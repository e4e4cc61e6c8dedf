"""Chapter 1 as a reader meets it in JupyterLab, on a server started on loopback."""

import os
import re
import shutil
import subprocess
import sys

import nbformat
import pytest
from nbformat.v4 import new_markdown_cell, new_notebook
from playwright.sync_api import expect

from regression_utils.locations import BOOK
from regression_utils.publish.refresh import tidy

CHAPTER = "01-linear-regression.ipynb"
NO_CALLS_HOME = [
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.news_url=None",
    "--LabApp.extension_manager=readonly",
]


@pytest.fixture
def lab(browser, tmp_path):
    shutil.copy(BOOK / "notebooks" / CHAPTER, tmp_path)
    shutil.copy(BOOK / "book" / "glossary.md", tmp_path)
    folds = [
        "#### Going deeper\nA proof.",
        "---\nIn the open.",
        "[the glossary](glossary.md)",
    ]
    notebook = new_notebook(cells=list(map(new_markdown_cell, folds)))
    nbformat.write(tidy(notebook), tmp_path / "folds.ipynb")
    folders = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR"]
    local = ["--no-browser", "--allow-root", "--ip=127.0.0.1"]
    with subprocess.Popen(
        [sys.executable, "-m", "jupyterlab", *local, *NO_CALLS_HOME],
        cwd=tmp_path,
        env=os.environ | dict.fromkeys(folders, str(tmp_path / "settings")),
        stderr=subprocess.PIPE,
        encoding="utf-8",
    ) as server:
        tab = browser.new_page(viewport={"width": 1366, "height": 1400})
        try:
            address = r"(http://127\.0\.0\.1:\d+/lab)(\?token=\w+)"
            url = next(filter(None, (re.search(address, one) for one in server.stderr)))
            tab.goto(f"{url[1]}/tree/{CHAPTER}{url[2]}")
            yield tab
        finally:
            tab.close()
            server.terminate()
            server.communicate()


def test_a_slider_works_once_the_notebook_has_run(lab):
    lab.set_default_timeout(120_000)
    lab.get_by_text("| Idle").wait_for()
    lab.get_by_role("menuitem", name="Run", exact=True).click()
    lab.get_by_text("Run All Cells", exact=True).click()
    slider = lab.locator(".book-slider").first
    slider.wait_for(state="attached")
    lab.get_by_text("| Idle").wait_for()
    slider.scroll_into_view_if_needed()
    before = slider.locator("img:visible").get_attribute("src")
    setting = slider.locator("output").inner_text()
    slider.locator("input").press("ArrowRight")
    expect(slider.locator("output")).not_to_have_text(setting)
    assert slider.locator("img:visible").get_attribute("src") != before


def test_a_stored_notebook_shows_pictures_and_hides_only_its_folds(lab):
    lab.set_default_timeout(120_000)
    expect(lab.locator(".jp-RenderedImage img").first).to_be_attached(timeout=120_000)
    lab.get_by_text("folds.ipynb").first.dblclick()
    expect(lab.locator("p", has_text="In the open.")).to_be_visible()
    expect(lab.locator("p", has_text="A proof.")).to_be_hidden()
    lab.locator("button.jp-showHiddenCellsButton:visible").click()
    expect(lab.locator("p", has_text="A proof.")).to_be_visible()
    lab.get_by_role("link", name="the glossary").click()
    expect(lab.locator("p", has_text="in alphabetical order")).to_be_visible()

"""Each fault that the book promises to notice, made in a two-chapter book."""

import json
import os
import re
import shutil
import subprocess
import sys
import time

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from regression_utils.locations import BOOK, PACKAGE

FIRST, SECOND = "notebooks/01-first.ipynb", "notebooks/02-second.ipynb"
EXPERIMENT = """\
import numpy as np
from regression_utils import plots
from regression_utils.datasets import load_bod
from regression_utils.prose import claim, record, say
demand = load_bod()["demand"] + np.random.default_rng(1).normal(size=3)"""
FIGURE = """\
figure, axes = plots.subplots()
plots.cloud(axes, [1, 2, 3], demand)
plots.show(figure, "demand", caption="Demand rises.", alt="Three rising points.")"""
PROSE = """\
claim(demand.mean() > 0, "demand is positive")
record("mean", f"{demand.mean():.2f}")
say(f"The mean is {demand.mean():.2f}.")"""


class Miniature:
    """A book with a copy of the package beside it, so that a test may edit either."""

    def __init__(self, root):
        self.root = root
        self.environment = os.environ | {"PYTHONPATH": str(root)}

    def start(self, *arguments):
        return subprocess.Popen(
            [sys.executable, "-m", *arguments],
            cwd=self.root,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )

    def run(self, *arguments, status=0, module="regression_utils"):
        process = self.start(module, *arguments)
        printed, _ = process.communicate()
        assert process.returncode == status, printed
        return printed

    def nbval(self, status):
        options = ["--nbval", "--nbval-current-env", FIRST]
        return self.run(*options, status=status, module="pytest")

    def text(self, name):
        return (self.root / name).read_text("utf-8")

    def edit(self, name, old, new):
        assert old in self.text(name)
        (self.root / name).write_text(self.text(name).replace(old, new, 1), "utf-8")

    def page(self, name="notebooks/01-first"):
        return self.text(f"_build/html/{name}.html")


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    root = tmp_path_factory.mktemp("original") / "a $HOME book"
    shutil.copytree(PACKAGE, root / PACKAGE.name)
    shutil.copytree(BOOK / "book" / "static", root / "book" / "static")
    for name in ("_config.yml", "conftest.py"):
        shutil.copy(BOOK / name, root)
    files = {
        "data/bod.csv": "days,demand\n1,8\n2,11\n3,19\n",
        "_toc.yml": "format: jb-book\nroot: book/intro\nchapters:\n"
        "- file: notebooks/01-first\n- file: notebooks/02-second\n"
        "- file: book/concordance\n",
        "book/concordance.md": "# Concordance\n\n<!-- offer: archives -->\n",
        "book/intro.md": "# Front\n\nSee {{ place 01 eq-1 }}: {{ value 01 mean }}.\n",
    }
    first = [
        new_markdown_cell(
            "# 1. First\n\n<!-- handbook: eq-1 -->\n\n$$\ny = x \\tag{1.1}\n$$"
        ),
        new_markdown_cell("## Method"),
        new_code_cell(EXPERIMENT),
        new_code_cell(FIGURE, metadata={"tags": ["plot"]}),
        new_code_cell(PROSE, metadata={"tags": ["prose"]}),
        new_markdown_cell("#### Solution\n\nFolded words."),
        new_markdown_cell("## After"),
        new_markdown_cell("#### Going deeper: Why $y$\n\nA proof."),
        new_markdown_cell("#### In the handbook\n\nA comparison."),
        new_markdown_cell("---\nIn the open."),
    ]
    second = [
        new_markdown_cell("# 2. Second\n\nSee [the method](01-first.ipynb#method)."),
        new_code_cell("print(6 * 7)"),
        new_markdown_cell("Equations 1.1 and 9.9, Figure 1.1, `Figure 1.1`."),
    ]
    for name, cells in ((FIRST, first), (SECOND, second)):
        files[name] = nbformat.writes(new_notebook(cells=cells))
    for name, text in files.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text(text, "utf-8")
    book = Miniature(root)
    book.run("refresh")
    book.run("build", "--strict")
    return book


@pytest.fixture
def book(original, tmp_path):
    root = shutil.copytree(original.root, tmp_path / original.root.name)
    return Miniature(root)


def test_the_page_has_its_parts(original):
    page = original.page()
    for part in (
        "Figure 1.1.",
        'alt="Three rising points."',
        "The mean is",
        "tag{1.1}",
    ):
        assert part in page
    assert "demand is positive" not in page
    article = BeautifulSoup(page, "html.parser").article
    solution, deeper, handbook = article.select("details.fold")
    assert "Folded words" in solution.text
    assert "Going deeper: Why" in deeper.summary.text
    assert "A proof" in deeper.text
    assert handbook.a["href"] == "../book/concordance.html"
    for text in ("After", "In the open."):
        assert not article.find(string=text).find_parent("details")
    assert not article.select("hr, h4")
    assert "Equation 1.1" in original.page("book/intro")
    assert (original.root / "_build/figures/01-demand.png").is_file()
    assert original.text(FIRST).count("iVBOR") == 1  # The picture, once.


def test_numbers_that_the_book_has_become_links(original):
    article = BeautifulSoup(original.page("notebooks/02-second"), "html.parser").article
    paragraph = article.select("p")[-1]
    assert paragraph.text == "Equations 1.1 and 9.9, Figure 1.1, Figure 1.1."
    assert {link.text: link["href"] for link in paragraph.select("a")} == {
        "Equations 1.1": "01-first.html#eq-1-1",
        "Figure 1.1": "01-first.html#figure-1-1",
    }


def test_a_stored_picture_is_rewritten_only_when_it_looks_different(book):
    def picture():
        return re.search('iVBOR[^"]*', book.text(FIRST))[0]

    before = picture()
    book.edit("regression_utils/plots/figure.py", '"png")', '"png", compress_level=1)')
    book.run("refresh", "01")
    assert picture() == before
    book.edit(FIRST, "[1, 2, 3], demand", "[1, 2, 3], demand, color='red'")
    book.run("refresh", "01")
    assert picture() != before


def test_an_unchanged_book_passes_nbval(book):
    assert "3 passed" in book.nbval(status=0)


def test_a_cold_run_stores_the_same_bytes_whatever_kernels_exist(
    book, original, tmp_path
):
    decoy = tmp_path / "jupyter" / "kernels" / "python3"
    decoy.mkdir(parents=True)
    spec = {"argv": ["no-such-python"], "display_name": "Decoy", "language": "python"}
    (decoy / "kernel.json").write_text(json.dumps(spec))
    book.environment["JUPYTER_PATH"] = str(tmp_path / "jupyter")
    shutil.rmtree(book.root / "_build")
    assert "Running 2 of 2" in book.run("refresh")
    assert book.text(FIRST) == original.text(FIRST)


def test_only_changed_code_runs_again(book):
    book.edit(FIRST, "Folded words", "Other words")
    book.edit(SECOND, "6 * 7", "1000 + 234")
    assert "Running 1 of 2" in book.run("build")
    assert "Other words" in book.page()
    assert "1234" in book.page("notebooks/02-second")


def test_a_cell_that_raises_keeps_the_last_site(book):
    before = book.page("notebooks/02-second")
    book.edit(SECOND, "6 * 7", "6 / 0")
    assert "02-second, cell 2: ZeroDivisionError" in book.run("build", status=1)
    assert book.page("notebooks/02-second") == before


@pytest.mark.parametrize(
    "change",
    [(FIRST, "default_rng(1)", "default_rng(2)"), ("data/bod.csv", "19", "20")],
    ids=["seed", "data"],
)
def test_a_changed_result_fails_both_checks(book, change):
    book.edit(*change)
    assert "01-first: the figure demand" in book.run("build", "--strict", status=1)
    assert "01-first.ipynb::Cell 2" in book.nbval(status=1)


def test_a_package_change_that_alters_only_a_figure(book):
    book.edit(
        "regression_utils/plots/style.py", "scatter(x, y,", "scatter(x, 1.01 * y,"
    )
    assert "01-first: the figure demand" in book.run("build", "--strict", status=1)


def test_a_false_claim_stops_the_checks_but_not_a_reader(book):
    book.edit(FIRST, "mean() > 0", "mean() < 0")
    problem = "01-first, cell 5: it is no longer true that demand is positive"
    assert problem in book.run("build", "--strict", status=1)
    assert problem in book.run("refresh", "01", status=1)
    assert "01-first.ipynb::Cell 2" in book.nbval(status=1)
    assert problem in book.run("build")
    assert "no longer true" in book.page()


def test_a_figure_without_caption_and_alt_text(book):
    code = "import matplotlib.pyplot as plt; plt.plot([1, 2]); plt.show()"
    book.edit(SECOND, "print(6 * 7)", code)
    printed = book.run("build", "--strict", status=1)
    assert "02-second, cell 2: a figure has no caption or alt text" in printed


def test_a_dead_link_from_an_unchanged_page_fails_every_time(book):
    book.run("build")
    book.edit(FIRST, "## Method", "## Renamed")
    for _ in range(2):
        assert "02-second" in book.run("build", status=1)
    assert "Renamed" not in book.page()


def test_a_concordance_entry_that_lost_its_target(book):
    book.edit(FIRST, "<!-- handbook: eq-1 -->", "")
    assert "the place eq-1 from 01-first" in book.run("build", status=1)


def test_a_notebook_missing_from_the_contents(book):
    book.edit("_toc.yml", "- file: notebooks/02-second\n", "")
    assert "02-second.ipynb is missing from _toc.yml" in book.run("build", status=1)


def test_without_its_download_a_chapter_shows_stored_outputs(book, tmp_path):
    marked = '"regression_book": {"needs_download": ["TCEReg.rda"]}, "kernelspec"'
    book.edit(SECOND, '"kernelspec"', marked)
    book.environment["REGRESSION_UTILS_DATA"] = str(tmp_path)
    assert "02-second was not rerun" in book.run("build", "--strict", status=1)
    assert "02-second was not rerun" in book.run("build")
    page = book.page("notebooks/02-second")
    assert "was not rerun" in page
    assert "</span>42\n" in page


def test_a_killed_build_is_completed_by_the_next(book):
    book.edit(SECOND, "6 * 7", "1000 + 234")
    staged = "_build/for-screen/source/notebooks/02-second.md"
    with book.start("regression_utils", "build") as process:
        while process.poll() is None and "1234" not in book.text(staged):
            time.sleep(0.005)
        process.kill()
    assert "1234" not in book.page("notebooks/02-second")
    book.run("build", "--strict")
    assert "1234" in book.page("notebooks/02-second")


def test_without_tex_the_site_is_still_built(book):
    book.edit(FIRST, "Folded words", "Other words")
    book.environment["PATH"] = ""
    assert "Install TeX Live" in book.run("build", "--pdf", status=1)
    assert "Other words" in book.page()

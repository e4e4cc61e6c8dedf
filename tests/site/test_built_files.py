import functools
import re
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from bs4 import BeautifulSoup

from regression_utils.locations import BOOK
from regression_utils.publish.book import Book
from regression_utils.publish.chapter import Chapter, code_cells
from regression_utils.publish.checks import changed_figures, faults
from regression_utils.publish.execution import run_chapters
from regression_utils.publish.pdf import PDF_NAME

NOTEBOOKS = Book(BOOK).notebooks()
MENTION = r"(Equation|Figure|Exercise)s? (\d+)\.(\d+)"
CHAPTERS = [path for path in NOTEBOOKS if path.parent.name == "notebooks"]


@functools.cache
def parsed(path):
    return BeautifulSoup(path.read_text("utf-8"), "html.parser")


@functools.cache
def anchors(path):
    return set(re.findall(r' id="([^"]+)"', path.read_text("utf-8")))


def test_every_link_leads_somewhere(site, name):
    page = site / name
    for link in parsed(page).select("a[href]"):
        url = urlsplit(link["href"])
        if not url.scheme:
            target = (page.parent / unquote(url.path)).resolve() if url.path else page
            assert target.is_file(), link
            assert not url.fragment or url.fragment in anchors(target), link


def test_a_page_with_its_pictures_is_under_3_mb(site, name):
    page = site / name
    sources = {image["src"] for image in parsed(page).select("article img")}
    files = [page.parent / one for one in sources if not one.startswith("data:")]
    assert sum(file.stat().st_size for file in [page, *files]) < 3_000_000


@pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)
def test_a_chapter_is_complete_and_numbered_in_order(site, path):
    page = site / "notebooks" / f"{path.stem}.html"
    article, number = parsed(page).article, int(path.stem[:2])
    text = article.get_text()
    captions = " ".join(one.get_text() for one in article.select("figure figcaption"))
    headings = " ".join(one.get_text() for one in article.select("h3"))
    figures = re.findall(r"Figure (\d+\.\d+)\.", captions)
    equations = re.findall(r"\\tag\{(.*?)\}", text)
    exercises = re.findall(r"Exercise (\d+\.\d+)", headings)
    for found in (figures, equations, exercises):
        assert found == [f"{number}.{n + 1}" for n in range(len(found))]
    assert len(figures) == len(article.select("figure")) >= 5
    assert len(exercises) == len(article.select("details.solution")) >= 4

    download = nbformat.read(page.parent / article.select_one("a.download")["href"], 4)
    assert [cell.source for cell in code_cells(download)] == [
        cell.source for cell in code_cells(Chapter.read(path).stored)
    ]


def test_claims_hold_and_figures_plot_what_they_did_when_stored(
    site, notebook, measured
):
    chapter = Chapter.read(notebook)
    for name in chapter.needs_download:
        measured(name)
    run_chapters(Book(BOOK), [chapter])  # The build has just run it, so this is quick.
    assert not [*faults(chapter), *changed_figures(chapter)]


def test_each_equation_figure_and_exercise_named_is_a_link(article, name):
    for text in article(name).find_all(string=re.compile(MENTION)):
        if not text.find_parent(["h3", "pre", "code"]) and text.parent.name != "strong":
            link = text.find_parent("a")
            assert link, text
            kind, chapter, number = re.search(MENTION, text).groups()
            anchor = f"{kind.lower().replace('equation', 'eq')}-{chapter}-{number}"
            assert re.search(f"#({anchor}|handbook-.*)$", link["href"])


def test_the_book_has_ten_sliders(site):
    pages = [parsed(site / "notebooks" / f"{path.stem}.html") for path in CHAPTERS]
    assert sum(len(page.select(".book-slider")) for page in pages) >= 10


def test_the_concordance_places_every_part_of_the_handbook(site):
    links = parsed(site / "book" / "concordance.html").select("article a[href]")
    counts = {"sec": 18, "eq": 30, "fig": 19, "table": 1}
    assert {link["href"].partition("#")[2] for link in links} >= {
        f"handbook-{kind}-{n + 1}" for kind in counts for n in range(counts[kind])
    }


def test_nothing_in_the_pdf_is_clipped_or_missing(site, absent):
    log = site.parent / "for-print" / "_build" / "latex" / "book.log"
    if not (log.is_file() and (site.parent / PDF_NAME).is_file()):
        absent("pdf", "There is no PDF: python run.py build --pdf")
    text = log.read_text("utf-8", errors="replace")
    overhangs = re.findall(r"Overfull \\[hv]box \(([\d.]+)pt too .*", text)
    # A line may reach a few points into the margin without losing anything.
    assert not [points for points in overhangs if float(points) > 12]
    assert not re.findall(r"Missing character.*|.*undefined on input line.*", text)

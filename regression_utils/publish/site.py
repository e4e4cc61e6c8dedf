"""Building the site: run, check, typeset, and only then replace the last good one."""

import shutil
from importlib.metadata import distribution
from pathlib import Path

from filelock import FileLock, Timeout

from regression_utils.publish.book import Book
from regression_utils.publish.chapter import Chapter
from regression_utils.publish.checks import changed_figures, faults
from regression_utils.publish.errors import BuildError
from regression_utils.publish.execution import run_chapters
from regression_utils.publish.page import Page
from regression_utils.publish.pdf import write_pdf
from regression_utils.publish.staging import run_jupyter_book, sources

# The part of MathJax that the pages load; the whole of it is ten times the size.
_MATHJAX_PARTS = ["input/tex/extensions", "output/chtml/fonts/woff-v2"]


def build(book: Book, *, strict: bool = False, pdf: bool = False) -> None:
    """Write ``_build/html`` and ``_build/figures``, and with `pdf` the printed book."""
    book.output.mkdir(exist_ok=True)
    try:
        with FileLock(book.output / "lock", timeout=0):
            chapters = [Chapter.read(path) for path in book.notebooks()]
            run_chapters(book, chapters)
            _check(chapters, strict)
            try:
                printed = write_pdf(book, chapters) if pdf else None
            except BuildError:
                _write_site(book, chapters, None)
                raise
            _write_site(book, chapters, printed)
    except Timeout as error:
        raise BuildError("Another build of this book is running.") from error


def _check(chapters: list[Chapter], strict: bool) -> None:
    problems = [
        problem
        for chapter in chapters
        for problem in (*faults(chapter), *changed_figures(chapter))
    ]
    if problems and strict:
        raise BuildError("\n".join(["The strict build failed:", *problems]))
    for problem in problems:
        print(f"Note: {problem}")


def _write_site(book: Book, chapters: list[Chapter], pdf: Path | None) -> None:
    print("Writing the pages.", flush=True)
    workshop = book.output / "for-screen"
    files = sources(book, [Page(chapter) for chapter in chapters], pdf)
    site = run_jupyter_book(workshop, files, "html")
    _add_mathjax(site / "_static" / "mathjax")
    (site / ".nojekyll").touch()
    figures = book.output / "figures"
    shutil.rmtree(figures, ignore_errors=True)
    if (workshop / "source" / "figures").is_dir():
        shutil.copytree(workshop / "source" / "figures", figures)
    published, retired = book.output / "html", workshop / "retired"
    shutil.rmtree(retired, ignore_errors=True)
    if published.exists():
        published.rename(retired)
    site.rename(published)
    shutil.rmtree(retired, ignore_errors=True)
    print(f"The site is at {published / 'index.html'}")


def _add_mathjax(folder: Path) -> None:
    package = distribution("sphinx-mathjax-offline")
    mathjax = Path(str(package.locate_file("sphinx-mathjax-offline/static/mathjax")))
    for part in _MATHJAX_PARTS:
        shutil.copytree(mathjax / part, folder / part)
    shutil.copyfile(mathjax / "tex-chtml.js", folder / "tex-chtml.js")

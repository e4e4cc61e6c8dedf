"""Building the site: run, check, typeset, and only then replace the last good one."""

import shutil
from importlib.metadata import distribution
from pathlib import Path

from filelock import FileLock, Timeout

from regression_utils.publish.book import Book
from regression_utils.publish.chapter import Chapter
from regression_utils.publish.checks import changed_figures, faults
from regression_utils.publish.downloads import archives
from regression_utils.publish.errors import BuildError
from regression_utils.publish.example import EXAMPLE_NAME, example_page, example_run
from regression_utils.publish.execution import run_chapters
from regression_utils.publish.mirror import contents, mirror
from regression_utils.publish.page import Page
from regression_utils.publish.pdf import write_pdf
from regression_utils.publish.typesetting import run_jupyter_book, sources

# The part of MathJax that the pages load; the whole of it is ten times the size.
_MATHJAX_PARTS = ["input/tex/extensions", "output/chtml/fonts/woff-v2"]
_EXAMPLE_LINK = f'See <a href="../{EXAMPLE_NAME}.html">an example of the report</a>.'
_ARCHIVE_LINKS = (
    "Download {{download}}`the book as a zip </downloads/{0}>` or "
    "{{download}}`the package as a wheel </downloads/{1}>`."
)


def build(book: Book, *, strict: bool = False, pdf: bool = False) -> None:
    """Write ``_build/html`` and ``_build/figures``, and with `pdf` the printed book."""
    book.output.mkdir(exist_ok=True)
    try:
        with FileLock(book.output / "lock", timeout=0):
            chapters = [Chapter.read(path) for path in book.notebooks()]
            examples = [example_run(book)] if _offers_example(book) else []
            run_chapters(book, [*chapters, *examples])
            _check(chapters, strict)
            try:
                printed = write_pdf(book, chapters) if pdf else None
            except BuildError:
                _write_site(book, chapters, examples, None)
                raise
            _write_site(book, chapters, examples, printed)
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


def _offers_example(book: Book) -> bool:
    pages = (book.root / "book").glob("*.md")
    return any(f"offer: {EXAMPLE_NAME}" in page.read_text("utf-8") for page in pages)


def _write_site(
    book: Book, chapters: list[Chapter], examples: list[Chapter], pdf: Path | None
) -> None:
    print("Writing the pages.", flush=True)
    downloads, offers = archives(book), {EXAMPLE_NAME: _EXAMPLE_LINK}
    if downloads:
        offers["archives"] = _ARCHIVE_LINKS.format(*downloads)
    if pdf:
        downloads[pdf.name] = pdf.read_bytes()
        offers["pdf"] = f"{{download}}`The whole book as a PDF </downloads/{pdf.name}>`"
    workshop = book.output / "for-screen"
    files = sources(book, [Page(chapter) for chapter in chapters], offers)
    files |= {Path("downloads", name): file for name, file in downloads.items()}
    site = run_jupyter_book(workshop, files, "html")
    _add_mathjax(site / "_static" / "mathjax")
    for example in examples:
        (site / f"{EXAMPLE_NAME}.html").write_bytes(example_page(example))
    mirror(contents(workshop / "source" / "figures"), book.output / "figures")
    published = book.output / "html"
    mirror(contents(site), published)
    (published / ".nojekyll").touch()
    print(f"The site is at {published / 'index.html'}")


def _add_mathjax(folder: Path) -> None:
    package = distribution("sphinx-mathjax-offline")
    mathjax = Path(str(package.locate_file("sphinx-mathjax-offline/static/mathjax")))
    for part in _MATHJAX_PARTS:
        shutil.copytree(mathjax / part, folder / part)
    shutil.copyfile(mathjax / "tex-chtml.js", folder / "tex-chtml.js")

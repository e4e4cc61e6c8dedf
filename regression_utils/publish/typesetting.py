"""Laying out the pages for Jupyter Book, and running it on them."""

import io
import os
import shutil
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import nbformat
from jupyter_book.cli.main import main as jupyter_book
from sphinx.util.console import nocolor

from regression_utils.publish.book import Book, files_under
from regression_utils.publish.errors import BuildError
from regression_utils.publish.mirror import mirror
from regression_utils.publish.page import Page, link_pages
from regression_utils.publish.placeholders import fill, fill_offers
from regression_utils.publish.refresh import tidy


def sources(book: Book, pages: list[Page], offers: dict[str, str]) -> dict[Path, bytes]:
    """Return the files that Jupyter Book reads, by relative path."""
    files = {}
    for name in ("_config.yml", "_toc.yml", "book", "notebooks"):
        for path in files_under(book.root / name):
            relative = path.relative_to(book.root)
            if path.suffix == ".md":
                text = fill(path.read_text("utf-8"), relative.as_posix(), pages)
                files[relative] = link_pages(fill_offers(text, offers)).encode()
            elif path.suffix != ".ipynb":
                files[relative] = path.read_bytes()
    for page in pages:
        path = page.chapter.path
        files[path.relative_to(book.root).with_suffix(".md")] = page.text.encode()
        notebook = nbformat.writes(tidy(page.chapter.executed))
        files[Path("downloads", path.name)] = notebook.encode()
        files |= {Path("figures", name): png for name, png in page.images.items()}
    return files


def run_jupyter_book(workshop: Path, files: dict[Path, bytes], builder: str) -> Path:
    """Build `files` in the folder `workshop`, and return the folder of the result.

    Only changed pages are parsed again, but all are written again, so that a link
    from an unchanged page to a target that has gone is still noticed.
    """
    # Sphinx reports a page's faults only when it parses it: trust no failed run.
    succeeded = workshop / "succeeded"
    if not succeeded.exists():
        shutil.rmtree(workshop, ignore_errors=True)
    succeeded.unlink(missing_ok=True)
    source, result = workshop / "source", workshop / "_build" / builder
    mirror(files, source)
    shutil.rmtree(result, ignore_errors=True)
    options = ["--builder", builder, "--path-output", str(workshop)]
    strictness = ["--warningiserror", "--keep-going", "--quiet"]
    report = io.StringIO()
    nocolor()
    # In this process, so that a build that is killed leaves nothing still writing.
    try:
        with redirect_stdout(io.StringIO()), redirect_stderr(report):
            jupyter_book(
                ["build", str(source), *options, *strictness], standalone_mode=False
            )
    except (RuntimeError, SystemExit) as error:
        warnings = report.getvalue().replace(f"{source}{os.sep}", "").strip()
        raise BuildError(f"The pages have faults:\n{warnings or error}") from error
    succeeded.touch()
    return result

"""Typesetting the whole book as a PDF."""

import re
import shutil
import subprocess
from pathlib import Path

from regression_utils.publish.book import Book
from regression_utils.publish.chapter import Chapter
from regression_utils.publish.downloads import BOOK_NAME
from regression_utils.publish.errors import BuildError
from regression_utils.publish.mirror import write_if_changed
from regression_utils.publish.page import Page
from regression_utils.publish.typesetting import run_jupyter_book, sources

PDF_NAME = f"{BOOK_NAME}.pdf"

_NO_TEX = (
    "The site is built, but the PDF needs XeLaTeX and latexmk. Install TeX Live, "
    "MacTeX or MiKTeX. On Debian or Ubuntu: sudo apt-get install texlive-xetex "
    "texlive-latex-recommended texlive-latex-extra texlive-fonts-recommended "
    "fonts-freefont-otf fonts-dejavu-core tex-gyre latexmk"
)


def write_pdf(book: Book, chapters: list[Chapter]) -> Path:
    """Write the PDF into ``_build``, with solutions open and sliders as stills."""
    if not (shutil.which("xelatex") and shutil.which("latexmk")):
        raise BuildError(_NO_TEX)
    print("Typesetting the PDF.", flush=True)
    files = sources(book, [Page(chapter, for_print=True) for chapter in chapters], {})
    folder = run_jupyter_book(book.output / "for-print", files, "latex")
    options = ["-norc", "-xelatex", "-interaction=nonstopmode", "-halt-on-error"]
    run = subprocess.run(
        ["latexmk", *options, "book.tex"],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if run.returncode:
        error = re.search(r"^!.*(\n.*){0,8}", run.stdout, re.MULTILINE)
        reason = error[0] if error else run.stderr[-2000:]
        raise BuildError(f"LaTeX failed; its log is in {folder}.\n{reason}")
    pdf = book.output / PDF_NAME
    write_if_changed(pdf, (folder / "book.pdf").read_bytes())
    print(f"The PDF is at {pdf}")
    return pdf

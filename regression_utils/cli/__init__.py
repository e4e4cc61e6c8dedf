"""The ``regression-book`` command. Each action imports what it needs when it runs."""

import argparse
import logging
import os
import signal
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from regression_utils import __version__
from regression_utils.cli import study
from regression_utils.locations import BOOK_DATA_VARIABLE
from regression_utils.plant.errors import InputError
from regression_utils.publish.errors import BuildError

if TYPE_CHECKING:
    from regression_utils.publish.book import Book


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    parser = _parser()
    typed = list(sys.argv[1:] if arguments is None else arguments)
    options = parser.parse_args(typed)
    options.command = [*_program(), *typed]
    if "action" not in options:
        parser.print_help()
        return 0
    # Being terminated cleans up kernels and scratch files, as Ctrl-C does.
    earlier = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return options.action(options) or 0
    except (BuildError, InputError, OSError) as error:
        print(error, file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        # An abandoned cell may have seen its kernel die, and would log a traceback.
        logging.getLogger("asyncio").disabled = True
        print("Interrupted.", file=sys.stderr)
        return 130
    finally:
        signal.signal(signal.SIGTERM, earlier)


def _program() -> list[str]:
    """Return the words that started this program, for a command to be pasted."""
    if Path(sys.argv[0]).name == "__main__.py":
        return [sys.executable, "-m", "regression_utils"]
    return [sys.argv[0]]


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="regression-book",
        description="Regression for Water Engineers: build it, or study your plant.",
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(metavar="COMMAND")

    build = commands.add_parser("build", help="run the notebooks and write the site")
    build.add_argument(
        "--strict",
        action="store_true",
        help="fail on a false claim, a changed figure or a chapter that cannot run",
    )
    build.add_argument("--pdf", action="store_true", help="also typeset the PDF")
    build.set_defaults(action=_build)

    study.add_commands(commands)

    refresh = commands.add_parser("refresh", help="store the notebooks' new outputs")
    refresh.add_argument(
        "chapters", nargs="*", metavar="CHAPTER", help="such as 07; by default all"
    )
    refresh.set_defaults(action=_refresh)

    lab = commands.add_parser("lab", help="open the notebooks in JupyterLab")
    lab.add_argument(
        "file",
        nargs="?",
        type=Path,
        metavar="FILE",
        help="a notebook, such as a study's report.ipynb; by default the book's",
    )
    lab.set_defaults(action=_lab)

    init = commands.add_parser("init", help="make an editable copy of the book")
    init.add_argument("folder", type=Path, metavar="DIR", help="a new or empty folder")
    init.set_defaults(action=_init)

    for command in (build, refresh, lab):
        command.add_argument(
            "--book",
            type=Path,
            default=Path(),
            metavar="DIR",
            help="the book's folder; by default the one you are in",
        )
    return parser


def _book(options: argparse.Namespace) -> "Book":
    from regression_utils.publish.book import Book

    return Book.containing(options.book)


def _build(options: argparse.Namespace) -> None:
    from regression_utils.publish.site import build

    build(_book(options), strict=options.strict, pdf=options.pdf)


def _refresh(options: argparse.Namespace) -> None:
    from regression_utils.publish.refresh import refresh

    refresh(_book(options), options.chapters)


def _lab(options: argparse.Namespace) -> None:
    if not find_spec("jupyterlab"):
        raise BuildError("This needs JupyterLab: python -m pip install jupyterlab")
    if options.file is None:
        root = _book(options).root
        os.environ[BOOK_DATA_VARIABLE] = str(root / "data")
        start = "--LabApp.default_url=/lab/tree/notebooks"
    elif options.file.is_file():
        root, start = options.file.resolve().parent, str(options.file.resolve())
    else:
        raise InputError(f"There is no file {str(options.file)!r}.")
    # The preference keeps a kernel of the user's, also named python3, from winning.
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"
    os.chdir(root)
    # In this process, so that Ctrl-C reaches JupyterLab alone, which asks first.
    from jupyterlab.labapp import main as jupyterlab

    jupyterlab([start])


def _init(options: argparse.Namespace) -> None:
    from regression_utils.publish.book import copy_book

    copy_book(options.folder)
    print(f"The book is in {options.folder}. Inside it, run: regression-book build")

"""The ``study`` and ``predict`` commands. Nothing heavy is imported until they run."""

import argparse
import gc
import io
import math
import shlex
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from regression_utils.plant.errors import InputError, NoTargetError

if TYPE_CHECKING:
    from regression_utils.plant.study.findings import Study

_SINGLE_READING = ["date_order", "year", "decimal", "encoding", "time", "header"]


def add_commands(commands: Any) -> None:
    """Add both commands to the subparsers `commands`."""
    study = commands.add_parser(
        "study", help="study a plant's files and write a report"
    )
    study.add_argument(
        "files",
        nargs="*",
        type=Path,
        metavar="FILE",
        help="CSV, TSV or Excel files; by default the book's simulated plant",
    )
    study.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="the folder to write to"
    )
    study.set_defaults(action=_study)
    predict = commands.add_parser(
        "predict", help="print predictions for the rows after the last result, as CSV"
    )
    predict.add_argument(
        "files", nargs="+", type=Path, metavar="FILE", help="CSV, TSV or Excel files"
    )
    predict.set_defaults(action=_predict)
    for command in (study, predict):
        _add_study_options(command.add_argument_group("the study").add_argument)
        title = "reading the files; an error says when to use one"
        _add_reading_options(command.add_argument_group(title).add_argument)


def _add_study_options(add: Callable[..., object]) -> None:
    add(
        "--target",
        action="append",
        metavar="NAME",
        help="a column to predict, in place of the three removals; may be repeated",
    )
    add(
        "--inputs",
        action="extend",
        nargs="+",
        metavar="NAME",
        help="the columns to predict from; by default all that are not results or "
        "calculated from the target",
    )
    add(
        "--horizon",
        metavar="TIME",
        help="how old the newest effluent result is, such as 12h or 2d (rows, in a "
        "file without times); by default the previous row's is known",
    )
    add("--ahead", metavar="TIME", help="forecast this far past the end, such as 7d")
    add(
        "--limit",
        action="append",
        metavar="NAME=VALUE",
        help="a maximum for an effluent or a target, or a minimum for a removal; "
        "may be repeated",
    )
    add(
        "--minimum",
        action="append",
        metavar="NAME=VALUE",
        help="a lower limit for any target; may be repeated",
    )
    add(
        "--average",
        metavar="PERIOD",
        help="apply the limits to the mean of each calendar month or week, or of a "
        "trailing period such as 30d",
    )


def _add_reading_options(add: Callable[..., object]) -> None:
    add(
        "--where",
        action="append",
        metavar="HEADER=VALUE",
        help='keep one plant, train or sampling point, as in "Train=North"',
    )
    add("--sheet", action="append", metavar="NAME", help="a sheet; may be repeated")
    add(
        "--date-order",
        choices=["dmy", "mdy", "ymd"],
        help="whether the day, the month or the year is first",
    )
    add("--year", type=int, help="the year of the first date, if the dates have none")
    add(
        "--decimal",
        choices=["point", "comma", ".", ","],
        metavar="{point,comma}",
        help="the decimal mark",
    )
    add("--encoding", metavar="NAME", help="such as gb18030")
    add("--time", metavar="HEADER", help="the column of dates")
    add("--header", metavar="A,B,...", help="the headers of a file that has none")
    add(
        "--conflicts",
        choices=["first", "last", "mean"],
        help="which to keep of two values for one time",
    )
    add(
        "--rename",
        action="append",
        metavar="HEADER=NAME",
        help='say what a column is, as in "TN=tn_in"; may be repeated',
    )
    add(
        "--ignore",
        action="extend",
        nargs="+",
        metavar="HEADER",
        help="columns to leave out",
    )


def _study(args: argparse.Namespace) -> None:
    options, start = _options(args), time.monotonic()

    def progress(step: str) -> None:
        _print(f"{time.monotonic() - start:4.0f} s  {step}", sys.stdout)

    with _importing():
        from regression_utils.datasets import SIMULATED_PLANT
        from regression_utils.plant.report.summary import summary_lines
        from regression_utils.plant.report.writing import study_and_report

    files = args.files or [SIMULATED_PLANT]
    study = study_and_report(
        lambda: _run(args, files, options | {"progress": progress}), files, args.out
    )
    for line in [
        "",
        *summary_lines(study),
        f"The report is {args.out / 'report.html'}",
    ]:
        _print(line, sys.stdout)


def _predict(args: argparse.Namespace) -> None:
    options = _options(args)
    with _importing():
        from regression_utils.plant.predictions_file import (
            encoding_for,
            write_predictions,
        )
        from regression_utils.plant.report.remarks import remarks

    study = _run(args, args.files, options)
    rows = study.predict()
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        names = [*rows, *rows["target"].unique(), *rows["flag"].unique()]
        sys.stdout.reconfigure(encoding=encoding_for(names))
    write_predictions(rows, sys.stdout)
    sys.stdout.flush()
    for remark in remarks(study, rows):
        _print(remark, sys.stderr)


@contextmanager
def _importing() -> Iterator[None]:
    """Spare the garbage collector the libraries' objects, which live to the end."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def _run(
    args: argparse.Namespace, files: list[Path], options: dict[str, Any]
) -> "Study":
    from regression_utils import run_study

    try:
        return run_study(files, **options)
    except NoTargetError as error:
        join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
        command = join([*args.command, f"--target={error.example}"])
        raise InputError(f"{error} For example:\n{command}") from None


def _options(args: argparse.Namespace) -> dict[str, Any]:
    """Return the keywords of `run_study`."""
    reading = {name: getattr(args, name) for name in _SINGLE_READING} | {
        "sheet": args.sheet[0] if len(args.sheet or []) == 1 else args.sheet,
        "conflicts": args.conflicts,
        "ignore": args.ignore,
        "where": _pairs(args.where, "--where", '"Train=North"') or None,
        "rename": _pairs(args.rename, "--rename", "TN=tn_in") or None,
    }
    return {
        "targets": args.target,
        "inputs": args.inputs,
        "horizon": args.horizon,
        "limits": _numbers(_pairs(args.limit, "--limit", "tn_out=15")),
        "minimums": _numbers(_pairs(args.minimum, "--minimum", "do=5")),
        "average": args.average,
        "ahead": args.ahead,
    } | {name: value for name, value in reading.items() if value is not None}


def _print(text: str, stream: TextIO) -> None:
    # A header may hold a terminal's control codes, or what its encoding cannot show.
    encoding = stream.encoding or "utf-8"
    plain = "".join(c if c.isprintable() else " " for c in text)
    print(plain.encode(encoding, "replace").decode(encoding), file=stream, flush=True)


def _pairs(texts: list[str] | None, option: str, example: str) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for text in texts or []:
        name, _, value = (part.strip() for part in text.rpartition("="))
        if not name or not value:
            raise InputError(f"Write {option} as in {option} {example}, not {text!r}.")
        if name in pairs:
            raise InputError(f"{option} is given twice for {name!r}.")
        pairs[name] = value
    return pairs


def _numbers(pairs: dict[str, str]) -> dict[str, float]:
    numbers = {}
    for name, text in pairs.items():
        try:
            numbers[name] = float(text)
        except ValueError:
            numbers[name] = math.nan
        if not math.isfinite(numbers[name]):
            raise InputError(
                f"A limit is a plain number, such as 15 or 0.5, not {text!r}."
            )
    return numbers

"""Running the chapters in parallel, except those whose results are already known."""

import hashlib
import json
import os
import sys
import threading
import time
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

import nbformat
from tqdm import tqdm

from regression_utils.locations import BOOK_DATA_VARIABLE, PACKAGE
from regression_utils.publish.book import Book, files_under
from regression_utils.publish.chapter import Chapter, code_cells
from regression_utils.publish.errors import BuildError

# One thread each: chapters share the cores, and sums keep one order everywhere.
ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)
_MOST_KERNELS = 8


def run_chapters(book: Book, chapters: list[Chapter]) -> None:
    """Give each chapter the outputs of a run on the present code and data."""
    surroundings = _surroundings(book)
    waiting = []
    problems = _download_problems(chapters)
    for chapter in chapters:
        if reason := next(filter(None, map(problems.get, chapter.needs_download)), ""):
            chapter.not_rerun = reason
            continue
        code = [cell.source for cell in code_cells(chapter.stored)]
        key = hashlib.sha256(json.dumps([surroundings, code]).encode()).hexdigest()
        earlier = _read_run(book, chapter)
        if earlier.get("key") == key:
            _adopt(chapter, earlier["outputs"])
        else:
            waiting.append((earlier.get("seconds", 0), chapter, key))
    print(f"Running {len(waiting)} of {len(chapters)} notebooks.", flush=True)
    # The longest first, so that no core idles at the end; late chapters run longer.
    waiting.sort(key=lambda job: (job[0], job[1].name), reverse=True)
    if waiting:
        _run_all(book, [(chapter, key) for _, chapter, key in waiting])


def _run_all(book: Book, jobs: list[tuple[Chapter, str]]) -> None:
    from regression_utils.publish.kernel import run_notebook  # A cached build skips it.

    cells = sum(len(code_cells(chapter.stored)) for chapter, _ in jobs)
    progress = tqdm(total=cells, unit="cell", leave=False, disable=None)
    stopped = threading.Event()

    def after_cell() -> None:
        progress.update()
        if stopped.is_set():
            raise BuildError("Stopped.")

    def run(chapter: Chapter, key: str) -> None:
        start = time.perf_counter()
        executed = run_notebook(
            chapter.stored,
            name=chapter.name,
            cwd=chapter.path.parent,
            environment=ONE_THREAD | {BOOK_DATA_VARIABLE: str(book.root / "data")},
            after_cell=after_cell,
        )
        seconds = time.perf_counter() - start
        results: list[Any] = [
            cell.outputs if cell.source.strip() else [] for cell in code_cells(executed)
        ]
        _write_run(book, chapter, {"key": key, "seconds": seconds, "outputs": results})
        _adopt(chapter, results)
        progress.write(f"  {chapter.name}: {seconds:.0f} s")
        sys.stdout.flush()

    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_KERNELS))
    try:
        running = {pool.submit(run, *job) for job in jobs}
        while running:
            # On Windows, Ctrl-C is heard only between waits.
            finished, running = wait(running, 0.2, FIRST_COMPLETED)
            for one in finished:
                one.result()
    finally:
        stopped.set()
        pool.shutdown(cancel_futures=True)
        progress.close()


def _surroundings(book: Book) -> str:
    """Digest all that a result depends on, besides the chapter's own code."""
    packages = sorted({f"{one.name} {one.version}" for one in distributions()})
    digest = hashlib.sha256(json.dumps([sys.version, packages]).encode())
    sources = [file for file in files_under(PACKAGE) if file.suffix == ".py"]
    # Modules that a reader puts beside the notebooks count as code too.
    sources += sorted((book.root / "notebooks").glob("*.py"))
    data = [file for file in files_under(book.root / "data") if file.suffix != ".md"]
    for file in sources + data:
        digest.update(file.name.encode() + hashlib.sha256(file.read_bytes()).digest())
    return digest.hexdigest()


def _download_problems(chapters: list[Chapter]) -> dict[str, str]:
    """Fetch the measured files at once, so that being offline costs one timeout."""
    names = sorted({name for chapter in chapters for name in chapter.needs_download})
    with ThreadPoolExecutor(len(names) or 1) as pool:
        return dict(zip(names, pool.map(_download_problem, names), strict=True))


def _download_problem(name: str) -> str:
    from regression_utils.datasets import DataUnavailableError, measured_file

    try:
        measured_file(name)
    except DataUnavailableError as error:
        return str(error)
    return ""


def _adopt(chapter: Chapter, results: list[Any]) -> None:
    for cell, outputs in zip(code_cells(chapter.executed), results, strict=True):
        cell.outputs = nbformat.from_dict(outputs)


def _run_file(book: Book, chapter: Chapter) -> Path:
    return book.output / "runs" / f"{chapter.name}.json"


def _read_run(book: Book, chapter: Chapter) -> dict[str, Any]:
    try:
        return json.loads(_run_file(book, chapter).read_bytes())
    except (FileNotFoundError, ValueError):  # Never run, or cut off while writing.
        return {}


def _write_run(book: Book, chapter: Chapter, run: dict[str, Any]) -> None:
    path = _run_file(book, chapter)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(run), "utf-8")

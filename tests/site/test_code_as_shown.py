"""The code on the built pages, as a reader would copy it."""

import ast
import doctest
import os
import pydoc
import subprocess
import sys

import nbformat
import pytest

from regression_utils.locations import BOOK
from regression_utils.publish.chapter import Chapter, outputs
from regression_utils.publish.kernel import run_notebook

API = "book/api.html"
MODULES = {"datasets", "plots"}
CODE = "div.highlight-python pre"
# This copy of the package is the one under test, wherever the script runs.
ENVIRONMENT = os.environ | {"PYTHONPATH": str(BOOK), "PYTHONUTF8": "1"}


def script(blocks):
    return "\n".join(block.get_text() for block in blocks)


def python(*arguments, **options):
    command = [sys.executable, *arguments]
    run = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    assert not run.returncode, run.stdout[-2000:] + run.stderr


def test_a_page_runs_in_an_empty_interpreter(article, notebook, measured, tmp_path):
    for name in Chapter.read(notebook).needs_download:
        measured(name)
    code = script(article(notebook).select(CODE))
    (tmp_path / "page.py").write_text(code, "utf-8")
    python("page.py", cwd=tmp_path, env=ENVIRONMENT | {"MPLBACKEND": "agg"})


def test_code_needs_nothing_from_another_fold(article, notebook, tmp_path):
    blocks = [
        (block, block.find_parent("details"))
        for block in article(notebook).select(CODE)
        if not block.find_parent("details", class_="plot-code")
    ]
    for number, (_, fold) in enumerate(blocks, start=1):
        seen = [one for one, its in blocks[:number] if its is None or its is fold]
        (tmp_path / f"up_to_block_{number}.py").write_text(script(seen), "utf-8")
    python("-m", "ruff", "check", "--isolated", "--select=F821", cwd=tmp_path)


def test_the_api_page_has_every_name_that_a_chapter_takes(article, notebook):
    api = article(API)
    entries = [pydoc.locate(entry["id"]) for entry in api.select("dt.sig[id]")]
    in_words = MODULES | {code.text for code in api.select("p code")}
    missing = []
    for node in ast.walk(ast.parse(script(article(notebook).select(CODE)))):
        if isinstance(node, ast.ImportFrom):
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Attribute) and ast.unparse(node.value) in MODULES:
            names = [f"regression_utils.{ast.unparse(node)}"]
        else:
            continue
        missing += [
            name
            for name in names
            if name.startswith("regression_utils.")
            and not any(pydoc.locate(name) is entry for entry in entries)
            and name.partition(".")[2] not in in_words
        ]
    assert not missing


def test_the_api_page_has_every_export_and_describes_fit(article):
    import regression_utils

    api = article(API)
    for name in regression_utils.__all__:
        assert api.find(id=f"regression_utils.{name}"), name
        if hasattr(getattr(regression_utils, name), "fit"):
            fit = api.find(id=f"regression_utils.{name}.fit").find_next("dd")
            assert "Parameters" in fit.get_text(), name
            assert api.find(id=f"regression_utils.{name}.predict"), name


def test_each_example_on_the_api_page_stands_alone(article, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    entries = [
        entry.select(":scope > dd > .doctest pre")
        for entry in article(API).select("dl.py")
    ]
    examples = [script(blocks) for blocks in entries if blocks]
    assert len(examples) >= 20
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
    for example in examples:
        runner.run(doctest.DocTestParser().get_doctest(example, {}, "API", None, 0))
    assert not runner.failures


def test_the_copy_button_gives_code_that_runs(visit):
    tab = visit(API, permissions=["clipboard-read", "clipboard-write"])
    example = tab.locator(".doctest").first
    example.hover()
    example.locator("button.copybtn").click()
    copied = tab.evaluate("navigator.clipboard.readText()")
    assert "import" in copied
    assert ">>>" not in copied
    exec(copied, {})


@pytest.fixture
def download(site, article):
    def find(page, ending):
        link = article(page).select_one(f"a.download[href$='{ending}']")
        if not link and not (BOOK / ".git").exists():
            pytest.skip("Only a git checkout offers the zip and the wheel")
        return (site / page).parent / link["href"]

    return find


def test_a_downloaded_notebook_runs_on_the_downloaded_wheel(
    article, download, tmp_path
):
    wheel, installed = download("book/running.html", ".whl"), tmp_path / "installed"
    assert f'pip install "./{wheel.name}[lab]"' in article("book/running.html").text
    options = ["--no-deps", "--no-index", "--no-compile", "--target", installed]
    python("-m", "pip", "install", *options, wheel)
    path = download("notebooks/01-linear-regression.html", ".ipynb")
    notebook = nbformat.read(path, as_version=4)
    where = "import regression_utils; print(regression_utils.__file__)"
    notebook.cells.append(nbformat.v4.new_code_cell(where))
    environment = {"PYTHONPATH": str(installed)}
    run = run_notebook(notebook, name=path.name, cwd=tmp_path, environment=environment)
    *_, (_, last) = outputs(run)
    assert last.text.startswith(str(installed))


def test_the_zip_holds_a_book_that_starts(download, tmp_path):
    python(
        "-m", "zipfile", "--extract", download("book/running.html", ".zip"), tmp_path
    )
    (root,) = tmp_path.iterdir()
    python(root / "run.py", "--help")
    for name in ("requirements.lock", "_toc.yml", "data/simulated_plant.csv"):
        assert (root / name).read_bytes() == (BOOK / name).read_bytes()
    assert not (root / "_build").exists()

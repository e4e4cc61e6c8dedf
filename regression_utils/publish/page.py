"""Turning an executed notebook into a MyST page, for the screen or for print."""

import base64
import json
import re
from collections.abc import Iterator

from nbformat import NotebookNode

from regression_utils.conventions import CAPTION_START, PLOT_TAG, PROSE_TAG
from regression_utils.publish.chapter import Chapter, details
from regression_utils.publish.cross_references import label
from regression_utils.publish.dropdowns import Passage, passages, words
from regression_utils.publish.refresh import tidy

_EQUATION = re.compile(
    r"\$\$\s*((?:(?!\$\$).)*?\\tag\{([\w.]+)\}[^$]*?)\s*\$\$", re.DOTALL
)
_EXERCISE = re.compile(r"^### Exercise (\d+\.\d+)")
_HANDBOOK_MARK = re.compile(r"<!-- handbook: (.*?) -->")
_NOTEBOOK_LINK = re.compile(r"(\]\([\w./-]+)\.ipynb(?=[#)])")
_TABLE = re.compile(r"\|.*\n\| ([-:| ]+) \|(\n\|.*)*")
# Sphinx sets a longer one in an environment that lacks these kinds of column.
_LONGEST_ALIGNED_TABLE = 30
_READING_AIDS = {
    "running.md": "How to run it",
    "notation.md": "Notation",
    "glossary.md": "Glossary",
}
_TO_CONCORDANCE = "The [concordance](/book/concordance.md) lists every comparison."
_NOT_RERUN = (
    "This chapter's data could not be downloaded when the book was built, so it "
    "was not rerun. Its numbers and figures are those stored with its notebook."
)


class Page:
    """A chapter's MyST `text`, and the `images` that it shows, by file name."""

    def __init__(self, chapter: Chapter, *, for_print: bool = False) -> None:
        self.chapter = chapter
        self.for_print = for_print
        self.images: dict[str, bytes] = {}
        title, _, body = "\n\n".join(self._blocks()).partition("\n")
        self.text = link_pages("\n\n".join([title, *self._preface(), body, ""]))

    def _preface(self) -> Iterator[str]:
        if self.chapter.not_rerun:
            yield _directive("{warning}", _NOT_RERUN)
        if not self.for_print:
            notebook = f"/downloads/{self.chapter.path.name}"
            aids = [
                f"[{text}](/book/{name})"
                for name, text in _READING_AIDS.items()
                if self._has_page(name)
            ]
            download = f"{{download}}`Download as a notebook <{notebook}>`"
            yield " · ".join([download, *aids])

    def _blocks(self) -> Iterator[str]:
        for passage in passages(tidy(self.chapter.executed)):
            blocks = [block for cell in passage.cells for block in self._cell(cell)]
            yield from self._fold(passage, blocks) if passage.kind else blocks

    def _fold(self, fold: Passage, blocks: list[str]) -> Iterator[str]:
        if fold.kind == "In the handbook" and self._has_page("concordance.md"):
            blocks = [*blocks, _TO_CONCORDANCE]
        style = f":class-container: fold {fold.kind.lower().replace(' ', '-')}"
        yield _directive(f"{{dropdown}} {fold.title}", "\n\n".join([style, *blocks]))
        if self.for_print and fold.kind != "Solution":
            yield _directive("{raw} latex", r"\foldend")

    def _has_page(self, name: str) -> bool:
        return (self.chapter.path.parents[1] / "book" / name).is_file()

    def _cell(self, cell: NotebookNode) -> Iterator[str]:
        if cell.cell_type != "code":
            yield _markdown(words(cell))
            return
        tags = cell.metadata.get("tags", [])
        code = _directive("python", cell.source)
        if PROSE_TAG not in tags and PLOT_TAG not in tags and cell.source.strip():
            yield code
        remaining = iter(cell.outputs)
        for output in remaining:
            data = output.get("data", {})
            if "figure" in details(output):
                yield self._figure(output, next(remaining).data["text/markdown"])
            elif "image/png" in data:
                name = f"unnamed-{len(self.images) + 1}"
                yield f"![]({self._save(name, data['image/png'])})"
            elif "text/markdown" in data:
                if "record" not in details(output):
                    text = _markdown(data["text/markdown"])
                    yield _printed_table(text) if self.for_print else text
            elif printed := output.get("text", data.get("text/plain", "")).rstrip():
                yield _directive("{code-block} text", f":class: printed\n\n{printed}")
        if PLOT_TAG in tags and not self.for_print:
            folded = f":class-container: plot-code\n\n{code}"
            yield _directive("{dropdown} Code for the figure", folded)

    def _save(self, name: str, image: str) -> str:
        file = f"{self.chapter.key}-{name}.png"
        self.images[file] = base64.b64decode(image)
        return f"/figures/{file}"

    def _figure(self, output: NotebookNode, caption: str) -> str:
        path = self._save(details(output)["figure"], output.data["image/png"])
        key = self.chapter.key
        number = (f"{int(key)}." if key.isdigit() else "") + str(len(self.images))
        target = _target("figure", number)
        caption = f"**Figure {number}.** {caption.removeprefix(CAPTION_START)}"
        setting, widget = details(output)["slider"], output.data.get("text/html")
        if setting and widget and not self.for_print:
            opening = _directive("{raw} html", f"<figure>{widget}<figcaption>")
            closing = _directive("{raw} html", "</figcaption></figure>")
            whole = f"{opening}\n\n{caption}\n\n{closing}"
            return target + _directive("{container} with-slider", whole)
        if setting:
            caption += f" This is one position of a slider. {setting}."
        alt = json.dumps(output.data["text/plain"], ensure_ascii=False)
        width = "92%" if self.for_print else "680px"
        options = f":alt: {alt}\n:width: {width}"
        return target + _directive(f"{{figure}} {path}", f"{options}\n\n{caption}")


def link_pages(text: str) -> str:
    """Point links to notebooks, which work in JupyterLab, at their pages."""
    return _NOTEBOOK_LINK.sub(r"\1.md", text)


def _markdown(text: str) -> str:
    def equation(match: re.Match[str]) -> str:
        # Sphinx would wrap it in an environment in which LaTeX forbids a tag.
        latex = re.sub(r"\n\s*\n", "\n", match[1])
        body = f":nowrap:\n\n\\begin{{equation*}}\n{latex}\n\\end{{equation*}}"
        return f"\n\n{_target('equation', match[2])}{_directive('{math}', body)}\n\n"

    def targets(match: re.Match[str]) -> str:
        items = match[1].replace(",", " ").split()
        return "\n" + "".join(f"\n(handbook-{item})=" for item in items) + "\n"

    text = _EXERCISE.sub(lambda match: _target("exercise", match[1]) + match[0], text)
    return _HANDBOOK_MARK.sub(targets, _EQUATION.sub(equation, text))


def _target(kind: str, number: str) -> str:
    """Label what follows, if its number has a chapter's in it and so is unique."""
    return f"({label(kind, number)})=\n" if "." in number else ""


def _printed_table(text: str) -> str:
    """Keep a table's alignment, and its empty cells one line high, in LaTeX."""
    table = _TABLE.fullmatch(text)
    if not table or text.count("\n") > _LONGEST_ALIGNED_TABLE:
        return text
    columns = "".join("R" if rule == "--:" else "L" for rule in table[1].split(" | "))
    filled = re.sub(r"(?<=\| )(?= \|)", "&nbsp;", text)
    return f"{_directive(f'{{tabularcolumns}} {columns}', '')}\n\n{filled}"


def _directive(opening: str, body: str) -> str:
    """Fence `body` with more marks than it holds in a row."""
    mark = "~" if "`" in opening else "`"
    longest = max(map(len, re.findall(f"{mark}+", body)), default=0)
    fence = mark * max(3, longest + 1)
    return f"{fence}{opening}\n{body}\n{fence}"

"""``report.html``: one page, with no scripts and no outside files."""

import html
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from regression_utils.plant.files.wording import listed
from regression_utils.plant.report import (
    breaches,
    data,
    forecast,
    handbook_steps,
    laboratory,
    soft_sensor,
    statistics,
)
from regression_utils.plant.report.markup import element, group, paragraph
from regression_utils.plant.study.findings import Study

_STYLE = Path(__file__).with_name("report.css")
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_SECTIONS = {
    "The permit": breaches.section,
    "The forecast": forecast.section,
    "Is a model worth having?": laboratory.section,
    "The equation": soft_sensor.section,
    "The statistics": statistics.section,
    "The data": data.section,
    "The handbook's steps": handbook_steps.section,
}


def page(study: Study, summary: str, results: Mapping[str, Any]) -> str:
    """Return the whole report. `results` are those of ``results.json``."""
    source = results["input"]
    name = "the simulated plant" if source["simulated"] else source["name"]
    title = f"Regression study: {name}"
    origin = "These rows are simulated, not measured." * source["simulated"]
    links, sections = [], []
    for heading, section in _SECTIONS.items():
        if body := "\n".join(section(study)):
            anchor = re.sub(r"\W+", "-", heading.lower()).strip("-")
            links.append(f'<a href="#{anchor}">{heading}</a>')
            sections.append(f'<h2 id="{anchor}">{heading}</h2>\n{body}')
    versions = [f"{name} {number}" for name, number in results["versions"].items()]
    made = (
        f"Made with {listed(versions, quote=False)}. The options and each file's "
        "checksum are in results.json."
    )
    body = "\n".join(sections)
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<title>{html.escape(title)}</title>
<link rel="icon" href="data:,">
<style>{_STYLE.read_text(encoding="utf-8")}</style>
</head>
<body>
<main>
{element("h1", title)}
{group("small", paragraph(origin, data.extent(study)))}
{summary}
<nav aria-label="Sections">{" ".join(links)}</nav>
{body}
{group("small", paragraph(made))}
</main>
</body>
</html>
"""

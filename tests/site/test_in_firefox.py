"""The site's own scripts and styles in a second browser, at a phone's width."""

import json
import shutil
import subprocess
from pathlib import Path

from regression_utils.locations import BOOK

FIRST = "notebooks/01-linear-regression.html"
FITS = """!document.querySelector('mjx-merror, .math:not(:has(mjx-container))')
    && document.documentElement.scrollWidth <= 375"""


def near_top(selector):
    top = f"document.querySelector('{selector}')?.getBoundingClientRect().top"
    return f"0 <= {top} && {top} < 200"


# A page, what is tapped on it, and what must then come true.
VISITS = [
    ("notebooks/08-lasso.html", [], FITS),
    ("book/api.html", [], f"{FITS} && !!document.querySelector('.more-to-right')"),
    ("notebooks/07-ridge.html#eq-7-3", [], near_top("#eq-7-3")),
    ("search.html?q=regularisation", ["#search-results a"], near_top("dt:target")),
    (
        "notebooks/10-outliers.html?found=Huber",
        [],
        "scrollY > 800 && !!document.querySelector('.highlighted')",
    ),
    (
        FIRST,
        [".secondary-toggle", "dialog[open] a[href='#exercises']"],
        f"!document.querySelector('dialog[open]') && {near_top('#exercises')}",
    ),
    (
        FIRST,
        [".book-slider input", ".frame:not([hidden]) img"],
        """(input => input.value != input.defaultValue)(
            document.querySelector('.book-slider input'))
        && document.querySelector('.frame:not([hidden]) img').width === 680""",
    ),
]


def test_reading_and_finding_things(address, absent):
    firefox = shutil.which("firefox-esr") or shutil.which("firefox")
    if not (firefox and (BOOK / "node_modules" / "puppeteer-core").is_dir()):
        absent("firefox", "This needs Firefox, and puppeteer-core from npm")
    visits = [
        {"url": address + page, "taps": taps, "condition": condition}
        for page, taps, condition in VISITS
    ]
    run = subprocess.run(
        ["node", Path(__file__).with_name("firefox.mjs"), firefox],
        input=json.dumps(visits),
        capture_output=True,
        encoding="utf-8",
    )
    assert not run.returncode, run.stderr
    assert not run.stdout

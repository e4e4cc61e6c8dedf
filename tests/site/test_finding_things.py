"""Links and searches land on what they name."""

import re

import pytest
from playwright.sync_api import expect

FIRST = "notebooks/01-linear-regression.html"


@pytest.mark.parametrize("kind", ["eq", "figure", "exercise"])
def test_a_link_into_another_chapter_lands_on_its_target(visit, kind):
    tab = visit(f"notebooks/07-ridge.html#{kind}-7-3", width=375)
    top = f"document.getElementById('{kind}-7-3').getBoundingClientRect().top"
    tab.wait_for_function(f"0 <= {top} && {top} < 200")


def test_a_link_to_a_target_in_a_fold_opens_it(visit):
    tab = visit(FIRST)
    inside = tab.locator("details.fold p").last
    expect(inside).to_be_hidden()
    inside.evaluate("one => { one.id = 'inside'; location.hash = 'inside' }")
    expect(inside).to_be_in_viewport()


@pytest.mark.parametrize(
    ("words", "chapter"), [("soft thresholding", "08-lasso"), ("Huber", "10-outliers")]
)
def test_a_hit_opens_at_its_highlighted_words(visit, words, chapter):
    tab = visit(f"search.html?q={words}")
    hit = tab.locator(f"#search-results li:has(a[href*='{chapter}'])").last
    expect(hit.locator(".context")).to_contain_text(words.split()[0], ignore_case=True)
    hit.locator("a").click()
    tab.wait_for_url(re.compile(chapter))
    tab.wait_for_function("""() => [...document.querySelectorAll('.highlighted')]
        .map(one => one.getBoundingClientRect())
        .some(box => box.height && box.top > 0 && box.bottom < innerHeight)""")


@pytest.mark.parametrize(
    ("word", "term"),
    [
        ("MLSS", "MLSS"),
        ("multicollinearity", "Collinearity"),
        ("heteroscedasticity", "Heteroskedasticity"),
        ("regularisation", "Regularization"),
        ("L1", "Lasso"),
    ],
)
def test_a_term_or_its_synonym_finds_the_glossary_first(visit, word, term):
    tab = visit(f"search.html?q={word}")
    first = tab.locator("#search-results li").first
    expect(first.locator(".context strong")).to_contain_text(term)
    first.locator("a").click()
    expect(tab.locator("dt:target")).to_have_text(term)
    expect(tab.locator("dt:target")).to_be_in_viewport()


def test_snippets_show_no_raw_tex(visit):
    tab = visit("search.html?q=alpha")
    expect(tab.locator("#search-results .context mjx-container").first).to_be_visible()
    assert "\\" not in tab.locator("#search-results").inner_text()


def test_the_example_report_opens_from_its_link(visit):
    tab = visit("book/your-own-plant.html")
    tab.get_by_role("link", name="an example of the report").click()
    expect(tab.locator("body")).to_contain_text("simulated", ignore_case=True)
    expect(tab.locator("figure").first).to_be_visible()

"""What a narrow screen needs."""

import pytest
from playwright.sync_api import expect


@pytest.fixture
def phone(visit):
    return visit("notebooks/01-linear-regression.html", width=375)


def test_a_table_says_that_it_scrolls_only_while_it_does(phone):
    box = phone.locator("article .pst-scrollable-table-container:visible").first
    hint = box.locator("xpath=following-sibling::*[1]")
    box.locator("table").evaluate("one => one.style.minWidth = '600px'")
    phone.set_viewport_size({"width": 370, "height": 800})
    expect(hint).to_be_visible()
    expect(hint).to_contain_text("Scroll")
    phone.set_viewport_size({"width": 1366, "height": 800})
    expect(hint).to_be_hidden()


def test_an_equation_starts_at_the_left(phone):
    for equation in phone.locator("div.math:visible").all():
        sign = equation.locator("mjx-mtable mjx-table mjx-c").first.bounding_box()
        assert sign["x"] - equation.bounding_box()["x"] < 120


def test_a_tap_shows_a_figure_at_full_size(phone):
    picture = phone.locator("article figure img:visible").first
    picture.click()
    assert picture.bounding_box()["width"] == 680
    assert phone.evaluate("document.documentElement.scrollWidth") <= 375
    phone.locator("button.enlarge:visible").first.click()
    assert picture.bounding_box()["width"] < 375


def test_the_result_of_a_slider_is_text(phone):
    slider = phone.locator(".book-slider").first
    before = slider.locator(".reading:visible").inner_text()
    slider.locator("input").press("ArrowRight")
    expect(slider.locator(".reading:visible")).not_to_have_text(before)


def test_the_contents_close_after_a_tap(phone):
    phone.locator("button.secondary-toggle").click()
    phone.locator("dialog[open]").get_by_role("link", name="Exercises").click()
    expect(phone.locator("dialog[open]")).to_have_count(0)
    expect(phone.locator("#exercises > h2")).to_be_in_viewport()

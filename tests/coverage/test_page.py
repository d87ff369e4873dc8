"""The page, in headless Chromium."""

import contextlib
import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.conftest import Project
from typewright import measure_coverage

MARKUP = "</script><img src=x onerror=alert(1)>"
FILES = {
    "pkg/__init__.py": "def untyped(f):\n    return lambda *a: f(*a)\n",
    "pkg/big/__init__.py": "",
    "pkg/big/many.py": "".join(f"def f{number}(a): ...\n" for number in range(150)),
    "pkg/done.py": "def f(a: int, b: int) -> None: ...\n" * 25,
    "pkg/mixed.py": f"""
        from typing import Any
        from pkg import untyped

        def show(a: int, /, b="{MARKUP}", *, c: Any = 1): ...
        def _private(a): ...
        @untyped
        def wrapped(a: int) -> int: ...
    """,
    "tests/test_mixed.py": "from pkg.mixed import *\ndef test_it():\n    show(1), show(2)\n",
    "pkg/<img src=x>.py": "def f(): ...\n",
    "pkg/<b>broken.py": "def f(:\n",
}


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    root = Project(tmp_path_factory.mktemp("page")).write(FILES).root
    with contextlib.chdir(root):
        measure_coverage(html="page.html")
    return (root / "page.html").as_uri()


@pytest.fixture
def page(browser, address):
    """Every test also shows that the page loads nothing and raises nothing."""
    page = browser.new_page(offline=True)
    events = []
    page.on("request", lambda request: events.append(request.url))
    for kind in ("pageerror", "console", "dialog"):
        page.on(kind, lambda event: events.append(event))
    page.goto(address)
    yield page
    page.close()
    assert events == [address]


def rows(page):
    return page.locator("#table tbody td:first-child")


def test_the_totals_and_the_most_used_first(page):
    expect(page.locator("#percent")).to_have_text("20.4%")
    expect(page.locator("#totals dd")).to_have_text(["76", "1", "2", "307"])
    expect(rows(page).first).to_have_text("pkg.mixed")
    first = page.locator("#signatures li").first
    expect(first).to_contain_text("2 calls")
    expect(first).to_contain_text("def show(")
    expect(rows(page).nth(2)).to_have_text("pkg.big.many")
    expect(page.locator("#failures")).to_contain_text("pkg/<b>broken.py:1")


def test_a_tiles_area_is_its_share_of_the_slots(page):
    def area(locator):
        box = locator.bounding_box()
        return box["width"] * box["height"]

    tile = page.locator("#map > div", has_text="done.py")
    assert area(tile) / area(page.locator("#map")) == pytest.approx(75 / 386, rel=0.02)


def test_a_click_zooms_in_and_back_returns(page):
    page.locator("#map a", has_text="big").click(position={"x": 8, "y": 8})
    expect(page.locator("#trail > *")).to_have_text(["pkg", "big"])
    expect(rows(page)).to_have_text(["pkg.big.many"])
    page.go_back()
    expect(page.locator("#percent")).to_have_text("20.4%")


def test_the_table_sorts_and_filters(page):
    page.click("#sort-percent")
    expect(rows(page).last).to_have_text("pkg.done")
    page.click("#sort-percent")
    expect(rows(page).first).to_have_text("pkg.done")
    page.keyboard.press("/")
    page.keyboard.type("_PRIV")
    expect(rows(page)).to_have_text(["pkg.mixed"])
    expect(page.locator("#signatures code")).to_have_text(["def _private(a) -> ?"])
    page.check("#public")
    expect(page.locator("#signatures-foot")).to_have_text("No signatures here")


def test_a_long_list_comes_a_page_at_a_time(page):
    expect(page.locator("#signatures li")).to_have_count(100)
    page.click("#signatures-foot button")
    expect(page.locator("#signatures li")).to_have_count(154)


def test_a_decorator_leads_to_what_it_hides(page):
    page.get_by_role("button", name="Untyped decorators").click()
    rows(page).get_by_role("button").click()
    expect(page.locator("#signatures code")).to_have_text(["@pkg.untypeddef wrapped(a: int) -> int"])


def test_bare_slots_are_marked_and_markup_stays_text(page):
    page.fill("#filter", "img")
    expect(page.locator("#signatures .place")).to_have_text(["pkg/<img src=x>.py:1"])
    page.fill("#filter", "show")
    signature = f'def show(a: int, /, b="{MARKUP}", *, c: Any = 1) -> ?'
    expect(page.locator("#signatures code")).to_have_text([signature])
    expect(page.locator("#signatures mark")).to_have_text(["b", "-> ?"])
    expect(page.locator("img")).to_have_count(0)


def test_a_phone_needs_no_sideways_scrolling(page):
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.locator("html").evaluate("html => html.scrollWidth") == 375

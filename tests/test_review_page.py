"""The page on which clusters are reviewed, in a browser."""

import shutil

import polars as pl
import pytest
import textcleanse as tc
from playwright.sync_api import sync_playwright

HOSTILE = '=Cedar "</script><img src=x onerror=alert(1)>, Works'
VALUES = ["Alder Street Bakery"] * 3 + ["Alder Stret Bakery", "ALDER STREET BAKERY", "Zenith"]
VALUES += [HOSTILE, HOSTILE, HOSTILE.upper(), "Birchwood Motors", "Birchwood Motors", "Birchwood Motros"]


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("the tests of the review page need Chromium")
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
        yield playwright.chromium.launch(executable_path=program, args=flags)


def test_a_reviewed_table_is_applied(browser, cli, tmp_path):
    pl.DataFrame({"shop": VALUES}).write_csv(tmp_path / "in.csv")
    cli("cluster", "in.csv", "-f", "shop", "--html", "page.html")
    page = browser.new_page()
    page.goto((tmp_path / "page.html").as_uri())
    assert page.locator("img").count() == 0 and HOSTILE in page.inner_text("main")

    page.keyboard.type("/stret")
    assert page.locator("section").count() == 1
    # To the name, and on past the commonest spelling.
    page.keyboard.press("ArrowDown")
    page.locator(":focus").fill("Alder & Co")
    for key in ("ArrowDown", "ArrowDown", "Space"):
        page.keyboard.press(key)
    with page.expect_download() as download:
        page.get_by_text("Download the table").press("Enter")
    download.value.save_as(tmp_path / "table.csv")

    assert not any(value.startswith("=") for value in pl.read_csv(tmp_path / "table.csv")["value"])
    result = cli("run", "in.csv", "-f", "shop", "--do", "lookup:table.csv:missing=error", "--formulas", "keep")
    expected = (
        ["Alder & Co"] * 3 + ["Alder Stret Bakery", "Alder & Co", "Zenith"] + [HOSTILE] * 3 + ["Birchwood Motors"] * 3
    )
    assert pl.read_csv(result.stdout)["shop"].to_list() == expected


def test_a_suggestion_is_unticked(browser):
    page = browser.new_page()
    page.set_content(tc.cluster(VALUES[:4], threshold=1).to_html())
    assert [box.is_checked() for box in page.get_by_role("checkbox").all()] == [True, False]


def test_of_many_groups_only_those_in_sight_are_drawn(browser):
    page = browser.new_page()
    page.set_content(tc.cluster([f"{word} {number}" for number in range(10_000) for word in ("Lot", "LOT")]).to_html())
    assert "10,000 groups" in page.inner_text("#status") and page.locator("section").count() < 200
    page.fill("#search", "lot 9876")
    assert page.locator(".name").input_value() == "Lot 9876"

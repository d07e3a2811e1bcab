"""The HTML report in a real Chromium."""

import shutil

import pytest

from flake8_waitfloor.render.formats import render_judgement, render_report
from flake8_waitfloor.render.wording import printable

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="no chromium on PATH")
playwright = pytest.importorskip("playwright.sync_api")


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver, driver.chromium.launch(executable_path=CHROMIUM) as browser:
        yield browser


@pytest.fixture
def show(browser, tmp_path):
    """Open a page. Afterwards, check that it fetched nothing, raised nothing and broke none of its own policy."""
    file = tmp_path / "report.html"
    surprises = []
    with browser.new_page() as page:
        page.on("pageerror", surprises.append)
        page.on("console", surprises.append)
        page.on("request", lambda request: request.url == file.as_uri() or surprises.append(request))

        def open_page(html):
            file.write_text(html, encoding="utf-8")
            page.goto(file.as_uri())
            return page

        yield open_page
    assert surprises == []


def test_the_tightest_wait_is_first_and_drawn_to_scale(show, report):
    first = show(render_report(report, "html")).locator(".wait").first
    assert first.locator(".head code").inner_text() == "tests/test_wake.py:3"
    timeout, grace = (bar.bounding_box() for bar in first.locator(".term").all())
    ceiling = first.locator(".mark.ceiling").bounding_box()
    assert grace["width"] / timeout["width"] == pytest.approx(5100 / 1500, rel=0.01)
    assert (ceiling["x"] - timeout["x"]) / timeout["width"] == pytest.approx(9000 / 1500, rel=0.01)


def test_a_term_opens_its_source(show, report):
    first = show(render_report(report, "html")).locator(".wait").first
    first.locator(".term").nth(1).click()
    assert first.locator("pre .marked").inner_text().strip() == "returned.wait(ABORT_GRACE_MS / 1000)"


def test_the_keyboard_reaches_the_same_source(show, report):
    first = show(render_report(report, "html")).locator(".wait").first
    first.locator("summary").press("Enter")
    first.locator(".link summary").first.press("Enter")
    assert "timeout_ms / 1000" in first.locator("pre .marked").inner_text()


def test_unknowns_are_grouped_by_reason(show, report):
    groups = show(render_report(report, "html")).locator(".reason > summary")
    assert groups.all_inner_texts() == ["2 waits a call to broker.connect", "1 wait the limit of 100 threads"]


def test_dark_mode_follows_the_system(show, report):
    page = show(render_report(report, "html"))
    backgrounds = []
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        backgrounds.append(page.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]"))
    assert int(backgrounds[0]) > 200 > 50 > int(backgrounds[1])


def test_thousands_of_waits_are_paged_and_can_be_filtered(show, report_of, wait):
    waits = [wait(line=line, test=f"test_{line}_of_many") for line in range(1, 5001)]
    page = show(render_report(report_of(*waits), "html"))
    shown = page.locator(".wait:not([hidden])")
    assert shown.count() == 200
    page.locator(".list > button").click()
    assert shown.count() == 400
    page.locator("[name=words]").fill("TEST_4999_ grace")
    assert shown.locator(".head code").all_inner_texts() == ["tests/test_wake.py:4999"]
    assert page.locator("output").inner_text() == "1 of 5000 waits"


def test_users_text_stays_text(show, odd_report, odd_judgement, odd_text):
    page = show(render_report(odd_report, "html"))
    page.locator(".term").last.click()
    assert page.locator("pre .marked").text_content() == printable(odd_text)
    assert page.locator("img").count() == 0
    page = show(render_judgement(odd_judgement, "html"))
    assert page.locator(".findings p").text_content() == printable(odd_text)
    assert page.locator("img").count() == 0


def test_the_changed_waits_can_be_shown_alone(show, report):
    page = show(render_report(report, "html"))
    page.locator("select").select_option(label="ceiling changed")
    assert page.locator(".wait:not([hidden]) .head code").all_inner_texts() == ["tests/test_wake.py:3"]

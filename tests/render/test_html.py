import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="module")
def visit(program, render, everything, tmp_path_factory):
    """The page at the width of a phone, with what it requested and what it logged."""
    path = tmp_path_factory.mktemp("html") / "r.html"
    path.write_bytes(render(everything, "html")["r.html"])
    executable = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable)
        page = browser.new_page(viewport={"width": 360, "height": 700})
        requests, logged = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: logged.append(message.text))
        page.goto(path.as_uri())
        yield page, requests, logged
        browser.close()


@pytest.fixture
def page(visit):
    return visit[0]


def test_the_page_requests_nothing_and_logs_nothing(visit):
    page, requests, logged = visit
    assert (requests, logged) == ([page.url], [])


def test_nothing_overflows_a_phone(page):
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_users_text_stays_text(page, awkward):
    assert page.locator("#main tbody th").inner_text() == awkward
    assert page.locator(".subtitle").inner_text() == awkward
    assert page.locator("script").count() == 0


def test_own_style_logo_and_images_are_shown(page):
    assert page.evaluate("getComputedStyle(document.querySelector('h2')).color") == "rgb(1, 2, 3)"
    assert page.evaluate("[...document.images].map(image => image.naturalWidth)") == [90, 1600]


def test_charts_have_alternative_text_and_values_on_hover(page):
    assert page.get_by_role("img", name="Four points on a parabola").count() == 2
    assert page.locator("#figure-1 path > title").all_text_contents() == [f"<{x}> & more" for x in range(4)]


def test_each_chart_is_clipped_by_its_own_outline(page):
    ids = page.evaluate("[...document.querySelectorAll('[id]')].map(node => node.id)")
    assert len(ids) == len(set(ids))
    for figure in ("#figure-1", "#figure-2"):
        clip = page.locator(f"{figure} clipPath").get_attribute("id")
        assert page.locator(f"{figure} [clip-path]").get_attribute("clip-path") == f"url(#{clip})"


def test_decimal_points_stand_in_a_line(page):
    places = page.evaluate(
        """[...document.querySelectorAll('#table-2 tbody td:last-child')].map(cell => {
            const text = [...cell.childNodes].find(node => node.nodeType === Node.TEXT_NODE);
            const range = new Range();
            range.setStart(text, text.data.indexOf('.'));
            range.setEnd(text, text.data.indexOf('.') + 1);
            return range.getBoundingClientRect().left;
        })"""
    )
    assert len(places) == 4
    assert max(places) - min(places) < 0.5

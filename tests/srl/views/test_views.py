import re
import shutil

import pytest

from srl import Labeller, render

HOSTILE = 'Ann <script>document.title="x"</script> fed [bold]the \x1b[2J</h2>cat &amp; dog'


def test_the_terminal_view_lines_up_wide_letters(toy):
    assert "".join(render(toy("東京 fed the cat. Hello."))) == (
        "東京 fed the cat.\n"
        "  fed  fed.01\n"
        "    ARG0  東京     0.75  the <ARG0>\n"
        "    ARG1  the cat  0.75  the <ARG1>\n"
        "\n"
        "Hello.\n"
        "  (no predicates)\n"
    )


def test_colour_adds_codes_only_and_text_adds_none(toy):
    sentences = list(toy.label([HOSTILE]))
    plain, coloured = ("".join(render(sentences, colour=colour)) for colour in (False, True))
    assert "\x1b" not in plain and "[bold]" in plain
    assert coloured != plain and re.sub(r"\x1b\[[\d;]+m", "", coloured) == plain


def test_a_notebook_gets_a_bounded_fragment(toy):
    html = toy("Ann fed the cat. " * 60)._repr_html_()
    assert html.count("<section") == 50 and "10 more sentences" in html and "<body" not in html


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        pytest.skip("Chromium is not installed")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path)


def open_page(browser, tmp_path, pieces, width):
    """Return the page, and the list of what it fetched or complained of."""
    path = tmp_path / "page.html"
    path.write_text("".join(pieces), "utf-8")
    page, events = browser.new_page(viewport={"width": width, "height": 800}), []
    page.on("request", lambda request: request.url == path.as_uri() or events.append(request.url))
    page.on("console", lambda message: events.append(message.text))
    page.goto(path.as_uri())
    return page, events


def test_the_page_keeps_text_as_text(browser, toy, tmp_path):
    page, events = open_page(browser, tmp_path, render(toy.label([HOSTILE]), "html"), 900)
    assert page.locator("h2").inner_text() == HOSTILE
    assert page.locator("script").count() == 0 and events == []
    assert page.locator(".arg0 .role").inner_text() == "ARG0: the <ARG0> 0.75"


def test_the_page_shows_roles_and_derivations_on_a_phone(browser, tmp_path):
    labeller = Labeller.load()
    document = labeller("The company sold the old house to a family from the north last year. " * 4)
    pieces = render(document, "html", derivations=labeller.derivations)
    page, events = open_page(browser, tmp_path, pieces, 380)
    last = page.locator("section").last
    assert last.locator(".arg0 .words").first.inner_text() == "The company"
    assert "seller" in last.locator(".arg0 .role").first.inner_text().lower()
    assert not last.locator(".derivation-box").is_visible()
    last.locator("summary").click()
    assert "NP" in last.locator(".derivation-box").inner_text()
    assert page.evaluate("document.documentElement.scrollWidth") <= 380 and events == []

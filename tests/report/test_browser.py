import base64

import pytest

from aftercast.attribution.report.charts import path_chart
from aftercast.attribution.results import segments
from aftercast.charts.templating import as_markdown_image
from tests.browser import chromium
from tests.report.conftest import IMAGE, SCRIPT

# The least contrast between any text and what lies behind it, as WCAG 2 defines it.
LEAST_CONTRAST = """() => {
  const light = colour => {
    const [r, g, b] = colour.match(/[\\d.]+/g).map(v => v / 255)
      .map(v => v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const behind = node => {
    const colour = getComputedStyle(node).backgroundColor;
    return colour.startsWith("rgba") ? behind(node.parentElement) : colour;
  };
  return Math.min(...[...document.body.querySelectorAll("*")]
    .filter(node => [...node.childNodes].some(c => c.nodeType == 3 && c.data.trim()))
    .map(node => light(getComputedStyle(node).color) / light(behind(node)))
    .map(ratio => Math.max(ratio, 1 / ratio)));
}"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture
def visit(browser):
    """Opens a home's page. Afterwards: it complained of nothing, and asked for nothing else."""
    page, complaints, asked, opened = browser.new_page(), [], [], []
    page.on("console", lambda message: complaints.append(message.text))
    for event in ("pageerror", "dialog"):
        page.on(event, lambda what: complaints.append(what))
    page.on("request", lambda request: asked.append(request.url))

    def go(cli):
        opened.append((cli.home / "report.html").as_uri())
        page.goto(opened[-1])
        return page

    yield go
    page.close()
    assert (complaints, asked) == ([], opened)


def test_it_fits_and_is_legible_at_any_width_in_light_and_dark(visit, demo, journal):
    for cli in (demo.cli, journal):
        page, papers = visit(cli), set()
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        for width, scheme in ((320, "light"), (390, "dark"), (830, "dark"), (1280, "light")):
            page.set_viewport_size({"width": width, "height": 800})
            page.emulate_media(color_scheme=scheme)
            assert page.evaluate("document.documentElement.scrollWidth") == width
            assert page.evaluate(LEAST_CONTRAST) >= 4.5
            papers.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        assert len(papers) == 2


def test_markup_in_a_record_shows_as_text(visit, journal):
    page = visit(journal)
    page.get_by_text("By grade").click()
    for section in ("#skips", "#breakers"):
        shown = page.inner_text(section)
        assert (SCRIPT in shown, IMAGE in shown) == (True, True)
    assert page.locator("script, img").count() == 0
    assert page.title().startswith("Aftercast")


def test_each_interval_is_drawn_on_the_side_of_zero_that_its_verdict_says(visit, demo):
    sides, page = set(), visit(demo.cli)
    for section in ("skips", "trades"):
        for row in page.locator(f"#{section} .score:has(.whisker):visible").all():
            zero, whisker = (row.locator(part).bounding_box() for part in (".zero", ".whisker"))
            ends = whisker["x"] > zero["x"], whisker["x"] + whisker["width"] > zero["x"]
            sides.add((section, row.locator(".tag").inner_text(), *ends))
    assert sides == {
        ("skips", "Costing you", True, True),
        ("skips", "Earning its keep", False, False),
        ("skips", "Too early to tell", False, True),
        ("trades", "Costing you", False, False),
        ("trades", "Too early to tell", False, True),
    }


def test_a_chart_for_dagster_loads_as_an_image(browser, demo):
    markdown = as_markdown_image(path_chart(segments(demo.cli.open())), "path")
    source = markdown.removeprefix("![path](").removesuffix(")")
    assert b"Residual" in base64.b64decode(source.partition(",")[2])
    page = browser.new_page()
    page.set_content(f'<img src="{source}">')
    assert page.evaluate("document.images[0].naturalWidth") == 600

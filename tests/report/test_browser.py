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
    .filter(node => node.checkVisibility())
    .filter(node => [...node.childNodes].some(c => c.nodeType == 3 && c.data.trim()))
    .map(node => light(getComputedStyle(node).color) / light(behind(node)))
    .map(ratio => Math.max(ratio, 1 / ratio)));
}"""


# A link in a row covers the row.
TOO_SMALL = """() => [...document.querySelectorAll("a, summary, button, input, select")]
  .filter(node => node.checkVisibility({visibilityProperty: true}))
  .map(node => node.closest("tbody tr") ?? node)
  .filter(node => Math.min(node.offsetWidth, node.offsetHeight) < 44)
  .map(node => node.outerHTML)"""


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
    for panel in page.locator(".panel").all():
        page.evaluate("id => location.hash = id", panel.get_attribute("id"))
        shown += panel.inner_text()
    assert f"Skips with the reason “{SCRIPT}”" in shown
    assert (page.locator("script").count(), page.locator("img").count()) == (1, 0)
    assert page.title().startswith("Aftercast")


def test_without_scripts_a_figure_opens_onto_its_rows_and_a_row_onto_its_chart(browser, demo):
    page = browser.new_page(java_script_enabled=False, viewport={"width": 390, "height": 800})
    page.goto((demo.cli.home / "report.html").as_uri())
    page.locator("#skips .score", has_text="chased price").get_by_text("+6.0%").click()
    opened = page.locator(".panel:visible")
    assert "Over 63 scored skips" in opened.inner_text()
    assert opened.locator("tbody tr").count() == 66
    assert not opened.get_by_role("searchbox").is_visible()
    opened.locator("tbody tr", has_text="+18.4%").click()
    assert opened.get_by_role("img", name="SIMAK in USD").is_visible()
    assert "− 1 = +18.4" in opened.inner_text()
    opened.get_by_text("‹ Report").click()
    assert (opened.count(), page.locator("#skips").is_visible()) == (0, True)
    page.close()


def test_rows_can_be_searched_filtered_and_sorted(visit, demo):
    page = visit(demo.cli)
    page.locator("#skips .chip", has_text="All skips").click()
    panel = page.locator(".panel:visible")

    def column(number):
        return panel.locator(f"tbody tr:visible td:nth-child({number})").all_inner_texts()

    panel.get_by_role("searchbox").fill("CHASED 2025-")
    panel.get_by_label("Result").select_option("neutral")
    assert (set(column(3)), set(column(7))) == ({"neutral"}, {"chased price"})
    assert panel.locator("output").inner_text().startswith(f"{len(column(1))} match")
    for _ in range(2):
        panel.get_by_role("button", name="Move").click()
    moves = [float(text.replace("−", "-").rstrip("%")) for text in column(4)]
    assert moves == sorted(moves, reverse=True) and moves[0] > 0 > moves[-1]
    panel.locator("tbody tr:visible").first.click()
    panel.get_by_text("‹ Back").click()
    assert panel.get_by_role("searchbox").input_value() == "CHASED 2025-"


def test_whatever_can_be_tapped_is_44_px_and_each_panel_fits_a_phone(visit, demo):
    page = visit(demo.cli)
    page.set_viewport_size({"width": 320, "height": 800})
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert page.evaluate(TOO_SMALL) == []
    for link in (
        *("#week .chip", "#skips a.score", "#trades a.score", "#trades a.opens", "a.phase"),
        *("#breakers .chip", "#breakers a.card", "#breakers a.split", "#attribution a.card"),
    ):
        page.evaluate("location.hash = 'closed'")
        page.locator(link).first.click()
        for _ in ("its rows", "its first row"):
            panel = page.locator(".panel:visible")
            assert page.evaluate(TOO_SMALL) == []
            assert panel.evaluate("panel => panel.scrollWidth") == 320
            if panel.locator("tbody a").count():
                panel.locator("tbody tr").first.click()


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

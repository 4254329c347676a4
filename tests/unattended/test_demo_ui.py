"""Dagster's UI and the report, on the demo, under a real `aftercast up`."""

import pytest
from playwright.sync_api import expect

from tests.unattended.running import see
from tests.waiting import PATIENCE, wait_for

pytestmark = pytest.mark.xdist_group("demo_up")

GROUPS = {"records": 5, "market": 3, "skips": 2, "trades": 3, "hypotheses": 4}
GROUPS |= {"breakers": 2, "attribution": 1, "report": 1}
_NODES = """{assetNodes {partitionStats {numMaterialized numPartitions}
    assetChecksOrError {... on AssetChecks {
        checks {executionForLatestMaterialization {status}}}}}}"""


@pytest.fixture(scope="module")
def page(demo_up):
    with demo_up.browser() as page:
        yield page


def test_every_asset_of_the_demo_is_green(demo_up, page):
    def whole():
        stats = (node["partitionStats"] for node in demo_up.ask(_NODES)["assetNodes"])
        return all(each["numMaterialized"] == each["numPartitions"] for each in stats if each)

    wait_for(whole)
    page.goto("/asset-groups")
    for group, size in GROUPS.items():
        node = page.locator("[class*=collapsedGroupNodeBox]", has_text=group)
        expect(node.locator(".BaseTag[style*=background-green]")).to_have_text(
            str(size), timeout=PATIENCE * 1000
        )
    nodes = demo_up.ask(_NODES)["assetNodes"]
    checks = [check for node in nodes for check in node["assetChecksOrError"]["checks"]]
    results = filter(None, (check["executionForLatestMaterialization"] for check in checks))
    assert [result["status"] for result in results] == ["SUCCEEDED"] * 21


def test_a_record_has_its_count_and_leads_to_a_figure_a_row_and_its_chart(demo_up, page):
    page.goto("/assets/theses")
    see(page, "open holdings", "2025-12-19 23:00 UTC")
    report = demo_up.process.stdout.readline().split()[-1]
    link = page.get_by_role("link", name="See it in the report")
    link.click()
    see(page, "It triggered on 2025-07-31")
    assert page.url == f"{report}/#breakers"

    # The file has only the newest of these events, and a search of it would find none.
    page.locator("a.phase", has_text="Backtest").first.click()
    page.get_by_role("searchbox").fill("2023-")
    page.get_by_label("Result").select_option("refuted")
    page.wait_for_url("**is_result=refuted**")
    page.get_by_role("link", name="Outcome").click()
    page.wait_for_url("**sort=outcome_move_pct**")
    worst = page.locator("tbody tr").first
    when, result = worst.locator("td").all_inner_texts()[:2]
    assert (when[:5], result) == ("2023-", "refuted")
    worst.click()
    see(page, f"triggered at {when}", "The prices used")
    expect(page.get_by_role("img", name="SIMECHO-USD, by the hour")).to_be_visible()

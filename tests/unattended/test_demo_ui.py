"""Dagster's UI on the demo, under a real `aftercast up`."""

import pytest
from playwright.sync_api import expect

from aftercast.daemon import REPORT_VARIABLE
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


def test_a_record_shows_its_count_and_links_to_the_report(demo_up, page):
    page.goto("/assets/theses")
    see(page, "open holdings", "2025-12-19 23:00 UTC")
    link = page.get_by_role("link", name="See it in the report")
    expect(link).to_have_attribute("href", f"{demo_up.environment[REPORT_VARIABLE]}/#breakers")

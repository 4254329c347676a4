"""What the UI says of records, of partitions and of whole tables."""

import base64
from collections import Counter

import dagster as dg
import pytest

from aftercast.daemon import REPORT_VARIABLE
from aftercast.store.warehouse import Warehouse
from assets import skips
from assets.metadata import ROWS, WHY_EMPTY
from assets.tallies import take_tallies
from pipelines.build import build_defs
from tests.assets.shown import instance_of, page
from tests.made_up import store


def log(cli, day, reason="late"):
    cli("skip", "add", "ACME", "--date", day, "--price", 100, "--window", 7, "--reason", reason)


def test_each_of_the_demos_partitions_counts_its_own_rows(demo):
    results = demo.cli.json("counterfactuals")
    expected = Counter(row["expiry"] for row in results if row["status"] == "scored")
    with instance_of(demo.cli) as instance:
        key = dg.AssetKey("counterfactuals")
        records = instance.fetch_materializations(key, 1000, ascending=True).records
    pages = {each.partition_key: each.asset_materialization.metadata for each in records}
    assert pages.pop(None)["dagster/row_count"].value == len(results) == 240
    assert len(pages) == 353
    for day, shown in pages.items():
        assert shown[ROWS].value == expected[day]
        if expected[day]:
            assert shown["scored"].value == len(shown["preview"].records) == expected[day]
        else:
            assert set(shown) == {ROWS, WHY_EMPTY}


def test_previews_lead_with_the_ticker_and_the_result(demo):
    def leads(asset):
        return {tuple(row.values())[:2] for row in page(demo.cli, asset)["latest rows"]}

    assert ("SIMCHIP", "TRIGGERED") in leads("breaker_evaluations")
    assert ("SIMCHIP", "DOWNTREND") in leads("holding_metrics")
    assert ("SIMLEAD-USD, SIMECHO-USD (#1)", "PROMISING") in leads("hypothesis_verdicts")


def test_a_chart_covers_the_year_although_the_last_run_did_not(demo):
    shown = page(demo.cli, "breaker_evaluations")
    assert shown["dagster/row_count"] > 1000
    picture = base64.b64decode(shown["history"].partition("base64,")[2][:-1]).decode()
    assert ">2025-04<" in picture
    assert ">2025-10<" in picture


def test_a_plain_run_reports_every_kind_of_record(demo):
    assert page(demo.cli, "skips")["skips"] == 240
    assert page(demo.cli, "fills")["fills"] == len(demo.cli.json("trade", "list"))
    assert page(demo.cli, "hypotheses")["being tested"] == 2
    assert page(demo.cli, "house_views")["versions of views"] == 2
    assert page(demo.cli, "theses") == {
        "dagster/row_count": 2,
        "open holdings": 2,
        "breakers": 6,
        "last change": "2025-12-19 23:00 UTC",
    }


def test_an_unchanged_table_is_not_read_again(demo, monkeypatch):
    monkeypatch.delattr(Warehouse, "read")
    with instance_of(demo.cli) as instance:
        tallies = take_tallies(demo.cli.open(), instance, skips.RESULTS)
    assert (sum(tally.rows for tally in tallies.by_start.values()), tallies.changed) == (240, set())


def test_old_partitions_follow_backdated_records_voids_and_imports(cli):
    cli.configure("[partitions]\ndaily_start = 2024-04-01\n[report]\nrefresh = false")
    cli.now = "2024-04-30T12:00Z"
    store(cli.open())
    log(cli, "2024-04-01")
    cli("run")
    assert page(cli, "counterfactuals", "2024-04-08")["scored"] == 1

    cli.now = "2024-04-30T13:00Z"
    log(cli, "2024-04-09", "entered late")
    cli("skip", "void", "ACME-2024-04-01", "--reason", "typo", "--yes")
    store(cli.open(), "BOLT", last="2024-04-10")
    cli("run")
    [row] = page(cli, "counterfactuals", "2024-04-16")["preview"]
    assert (row["ticker"], row["skip_reason"]) == ("ACME", "entered late")
    assert page(cli, "counterfactuals", "2024-04-08") == {ROWS: 0, WHY_EMPTY: skips.NO_EXPIRY}
    assert page(cli, "counterfactuals", "2024-04-30")[WHY_EMPTY].startswith("The day was not over")
    bars = page(cli, "price_bars", "2024-04-10")["preview"]
    assert [bar["ticker"] for bar in bars] == ["ACME", "BOLT"]
    assert page(cli, "skips")["skips"] == 1
    assert page(cli, "skips")["last change"] == "2024-04-30 13:00 UTC"
    assert page(cli, "fills")["fills"] == 0


@pytest.mark.parametrize("address", ["http://127.0.0.1:3001", None])
def test_each_asset_links_to_its_part_of_the_report(home, monkeypatch, address):
    if address:
        monkeypatch.setenv(REPORT_VARIABLE, address)
    specs = {s.key.to_user_string(): s for s in build_defs(home).resolve_all_asset_specs()}
    links = {name: spec.metadata["report"].value for name, spec in specs.items()}
    assert all("A partition" in s.description for s in specs.values() if s.partitions_def)
    if not address:
        assert set(links.values()) == {str(home.path / "report.html")}
        return
    assert links.pop("report") == f"{address}/"
    anchors = {name: link.removeprefix(f"{address}/#") for name, link in links.items()}
    assert Counter(anchors.values()) == {
        "skips": 3,
        "trades": 4,
        "hypotheses": 5,
        "breakers": 3,
        "attribution": 2,
        "health": 3,
    }
    assert (anchors["theses"], anchors["crypto_bars"]) == ("breakers", "health")

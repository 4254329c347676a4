"""Fetching through the real Yahoo client, against a stand-in."""

from datetime import date

import pytest

from aftercast.attribution.results import segments, view_statuses
from aftercast.engine.progress import read_progress
from aftercast.engine.stages import Cadence
from pipelines.planner import Plan
from pipelines.runner import run_plans
from tests.attribution.conftest import AFTER_EXPIRY, Archive, simple_world
from tests.attribution.world import chain_of, flat_then, write_chain


@pytest.fixture
def yahoo(yahoo):
    bars = simple_world().bars | {
        "SPY": flat_then({}),
        "SIMJP.T": flat_then({}),
        "USDJPY=X": flat_then({date(2023, 6, 20): 125}),
    }
    for symbol in bars:
        yahoo.add(symbol, {day: close for day, (close, _, _) in bars[symbol].items()})
    yahoo.profiles = {
        "SIMUP": ("Energy", "United States"),
        "SIMFLAT": ("Consumer Defensive", "United Kingdom"),
    }
    return yahoo


@pytest.fixture
def online(cli, yahoo):
    cli.now, cli.offline = AFTER_EXPIRY, False
    cli.configure("[feeds]\nattempts = 1")
    made = Archive(cli, simple_world(), cli.home / "house-view", cli.home / "reasoning-chains")
    made.world.write_archive(made.views, made.chains)
    return made


def holdings(report, period=0):
    return {h["symbol"]: h for h in report["segments"][0]["periods"][period]["holdings"]}


def evening_run(cli, now):
    """Run the two assets through Dagster, and return attribution's progress."""
    home = cli.open(now)
    today = Cadence.DAILY.partition_of(home.now())
    assets = ("price_bars", "attribution_segments")
    run_plans(home, [Plan(Cadence.DAILY, assets, today, today)]).raise_failures()
    with home.ledger.read() as conn:
        return read_progress(conn)["attribution_segments"]


def test_prices_rates_and_classes_are_fetched_once(online, yahoo):
    write_chain(online.chains, chain_of(date(2023, 6, 5), [("SIMJP.T", 9), ("NOBODY", 1)]))
    report = online.report()
    flat = holdings(report)["SIMFLAT"]
    assert (flat["sector"], flat["region"]) == ("consumer_staples", "uk")
    assert (flat["classified_by"], flat["classified_on"]) == ("yahoo", "2023-07-10")
    assert report["attribution_summary"]["model_active_bps"] == pytest.approx(800 / 3)
    assert holdings(report, 1)["SIMJP.T"]["return_pct"] == pytest.approx(-20)
    assert holdings(report, 1)["NOBODY"]["dropped"] == "no price"

    yahoo.profiles["SIMUP"] = ("Utilities", "Canada")
    asked = yahoo.count("SIMUP")
    assert online.report(now="2023-08-01T12:00Z")["segments"] == report["segments"]
    assert yahoo.count("SIMUP") == asked


def test_the_users_classes_come_first_and_yahoo_fills_their_blanks(online, tmp_path):
    (tmp_path / "classes.csv").write_text("symbol,sector,themes\nSIMUP,,water\nSIMFLAT,utilities,")
    online.cli("classify", tmp_path / "classes.csv")
    held = holdings(online.report())
    assert (held["SIMUP"]["sector"], held["SIMUP"]["themes"]) == ("energy", ["water"])
    assert (held["SIMFLAT"]["sector"], held["SIMFLAT"]["classified_by"]) == ("utilities", "file")


@pytest.mark.parametrize(
    ("failing", "named"), [("chart/SIMUP", "prices"), ("quoteSummary", "sector")]
)
def test_an_outage_drops_no_holding_and_no_class(online, yahoo, failing, named):
    yahoo.fail(503, match=failing)
    error = online.attribute(code=1).stderr
    assert (named in error, "SIMUP" in error) == (True, True)
    assert (online.bundles(), online.audit_rows()) == ([], [])
    yahoo.recover()
    assert online.report()["attribution_summary"]["model_active_bps"] == pytest.approx(800 / 3)


def test_a_chain_without_prices_leaves_the_one_before_it_priced(online, yahoo):
    yahoo.as_of = date(2023, 4, 28)
    write_chain(online.chains, chain_of(date(2023, 4, 10), [("NOBODY", 1)]))
    online.attribute(now="2023-04-28T23:00Z")
    yahoo.as_of = None
    assert online.report()["segments"][1]["active_return_bps"] == pytest.approx(-200)


def test_the_evening_run_stops_at_an_outage_and_catches_up(online, yahoo):
    cli, yahoo.as_of = online.cli, date(2023, 4, 26)
    evening_run(cli, "2023-04-26T22:30Z")
    yahoo.as_of = None
    yahoo.fail(503)
    assert "View house is waiting for prices" in evening_run(cli, "2023-05-03T22:30Z").waiting
    assert f"{segments(cli.open())['date'].max():%F}" == "2023-04-26"
    yahoo.recover()
    assert evening_run(cli, AFTER_EXPIRY).waiting is None
    assert view_statuses(cli.open())[0].parts_bps["sectors"] == pytest.approx(800 / 3)

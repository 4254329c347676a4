"""The checks warn with a cause and a fix, fail no run, and clear."""

import pytest

from aftercast.market.coverage import Need
from aftercast.market.freshness import stale_prices
from aftercast.market.instruments import lookup
from aftercast.skips.unscored import stuck_skips
from tests.assets.shown import page, warnings
from tests.conftest import FEW_PARTITIONS
from tests.made_up import store

NOW = "2024-04-30T23:00Z"


@pytest.fixture
def cli(cli):
    cli.configure(FEW_PARTITIONS + "[report]\nrefresh = false")
    cli.now = NOW
    return cli


def log(cli, ticker, day="2024-04-01"):
    cli("skip", "add", ticker, "--date", day, "--price", 100, "--window", 14, "--reason", "late")


def test_the_demo_has_no_warning(demo):
    assert warnings(demo.cli) == {}


def test_missing_prices_and_a_suspect_step_warn_until_they_are_put_right(cli):
    store(cli.open(), "SPLT", steps={"2024-04-08": 50})
    log(cli, "SPLT")
    log(cli, "ACME")
    cli("thesis", "set", "ACME", "--rationale", "Cheap.", "--date", "2024-04-01")
    rule = ("--metric", "rsi", "--operator", "<", "--threshold", 30, "--since", "2024-04-01")
    cli("breaker", "add", "ACME", "--id", "weak", *rule)
    cli("hypothesis", "add", "when ACME drops more than 2% in a day, it rises within a week")
    cli("run")
    found = warnings(cli)
    expected = {
        "price_bars.prices_fresh": ["ACME", "missing", "prices import"],
        "price_bars.no_suspect_step": ["SPLT steps down 2× on 2024-04-08", "prices event add"],
        "counterfactuals.nothing_waiting": ["1 skip of ACME", "no prices", "SPLT", "skip edit"],
        "breaker_evaluations.nothing_waiting": ["ACME's breaker weak is UNKNOWN"],
        "daily_hypothesis_verdicts.nothing_waiting": ["No prices for ACME"],
    }
    assert found.keys() == expected.keys()
    for name, words in expected.items():
        assert all(word in found[name] for word in words), found[name]

    for symbol in ("ACME", "SPY"):
        store(cli.open(), symbol, steps={"2024-03-01": 101})
    cli("prices", "event", "add", "SPLT", "2024-04-08", "--split", 2)
    cli("run")
    assert warnings(cli) == {}


def test_prices_are_stale_a_few_days_after_their_last_bar(cli):
    lasts = {"ACME": "2024-04-26", "BOLT": "2024-04-25", "GONE": "2024-02-01"}
    home = cli.open()
    for symbol, last in lasts.items():
        store(home, symbol, last=last)
    with home.ledger.read() as conn:
        ids = [lookup(conn, symbol) for symbol in lasts]
    first, today = home.today().replace(month=1), home.today()
    assert stale_prices(home, [Need(id, first, today) for id in ids]) == [
        "Prices for BOLT end on 2024-04-25.",
        "Prices for GONE are missing for the last 30 days.",
    ]
    assert stale_prices(home, [Need(id, first, first) for id in ids]) == []


def test_neither_a_skip_given_up_on_nor_an_unneeded_damaged_file_spoils_a_run(cli):
    store(cli.open(), "BOLT", first="2020-01-02", last="2020-02-03")
    [old] = (cli.home / "warehouse/price_bars").glob("2020*")
    old.write_bytes(b"rubbish")
    log(cli, "GONE")
    cli("run")
    assert "verify --repair" in page(cli, "price_bars")["not shown"]
    assert list(stuck_skips(cli.open())["ticker"]) == ["GONE"]
    assert stuck_skips(cli.open("2024-08-30")).empty

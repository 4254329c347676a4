import numpy as np
import pandas as pd
import pytest

from aftercast import Aftercast
from aftercast.market.importing import import_prices
from aftercast.market.series import PriceSeries
from aftercast.skips.drafts import SkipDraft
from aftercast.skips.records import add_skips
from aftercast.store.health import report_feed
from pipelines.runner import run_outstanding
from resources.failures import tracking_failure
from tests.made_up import bars
from tests.report.pages import text_of, written
from tests.standins.yahoo import YahooStandIn

SECTIONS = ("skips", "hypotheses", "breakers", "attribution", "health")
THEORY = "when ETH rises more than 3% in 24h, NEAR rises within the next 48h"


def test_an_empty_section_says_how_to_fill_it_with_commands_that_exist(cli):
    assert "Nothing to grade yet" in written(cli)
    for section in SECTIONS:
        _, *commands = text_of(cli.home / "report.html", section).split(" aftercast ")
        assert commands
        for command in commands:
            cli(*command.split()[:2], "--help")


def test_a_run_writes_the_page_and_counts_what_it_could_not_score(journal):
    page = journal.home / "report.html"
    assert "2 skips could not be scored" in text_of(page, "attention")
    assert "out of date" not in text_of(page).lower()
    skips = text_of(page, "skips")
    assert "Of 3 scored skips, 2 missed a winner and 1 dodged a loss" in skips
    assert "Not scored: 1 open, 1 price mismatch, 1 incomplete" in skips
    assert "DOWN short +15.0%" in skips
    # In the shares of the skip date, across the split.
    assert "30 days 100.00 130.00" in skips
    assert "graded on 2024-03-31" in text_of(page, "breakers")


def test_the_next_evening_and_a_new_record_each_refresh_it(own_journal):
    cli, page = own_journal, own_journal.home / "report.html"
    cli.now = "2024-03-04T23:00Z"
    cli("run")
    assert "Mon 2024-03-04" in text_of(page)
    cli("hypothesis", "add", THEORY)
    cli("run")
    assert "Hypothesis 1 is not fully checked" in text_of(page, "attention")
    assert "out of date" not in text_of(page).lower()
    assert "Nothing is outstanding" in cli("run").stdout


def test_a_page_that_got_ahead_of_the_hypotheses_is_written_again(cli):
    cli.now = "2024-03-04T23:00Z"
    with Aftercast(cli.home, now=cli.now) as api:
        api.add_hypothesis(THEORY, since="2024-03-01")
    run_outstanding(cli.open(), only=["report"])
    assert "out of date" in text_of(cli.home / "report.html")
    cli("run")
    assert "out of date" not in text_of(cli.home / "report.html").lower()


def test_the_refresh_can_be_turned_off(own_journal):
    own_journal.configure("[report]\nrefresh = false")
    own_journal("run", now="2024-03-04T23:00Z")
    assert "Fri 2024-03-01" in text_of(own_journal.home / "report.html")


def test_trouble_leads_the_page(own_journal):
    home = own_journal.open()
    with home.ledger.write() as conn:
        report_feed(conn, "yahoo", home.now(), "It answered 503.")
    with pytest.raises(OSError, match="full"), tracking_failure(home, "counterfactuals"):
        raise OSError("the disk is full")
    own_journal.offline = False
    attention = written(own_journal, "attention", now="2024-03-08T23:00Z")
    order = ("counterfactuals failed", "yahoo is down", "out of date", "SPLT is triggered")
    assert "Run aftercast run." in attention
    assert sorted(order, key=attention.index) == list(order)


def test_nothing_worked_out_from_an_outage_is_called_up_to_date(own_journal, monkeypatch):
    own_journal.offline, own_journal.now = False, "2024-12-30T23:00Z"
    with YahooStandIn() as yahoo:
        monkeypatch.setenv("AFTERCAST_YAHOO_URL", yahoo.url)
        yahoo.fail(503)
        own_journal("thesis", "set", "NEW", "--date", "2024-12-20")
        own_journal(
            "breaker", "add", "NEW", "--metric", "rsi", "--operator", "<", "--threshold", 30
        )
        own_journal("run")
    page = written(own_journal)
    assert "Breaker evaluations 2024-12-30 23:00 UTC Waiting" in page
    assert "(HTTP 503)." in page
    assert "(HTTP 503).." not in page


def test_a_damaged_table_spoils_only_its_own_section(own_journal):
    next((own_journal.home / "warehouse" / "counterfactuals").glob("2024-02*")).write_text("torn")
    assert "verify --repair" in own_journal("report", code=1).stderr
    page = own_journal.home / "report.html"
    assert text_of(page, "attention").startswith("What needs your attention Skips could not be")
    assert "Triggered" in text_of(page, "breakers")


def test_breakers_beyond_the_charts_are_listed(own_journal):
    rsi = ("--metric", "rsi", "--operator", "<", "--threshold", 30)
    own_journal("breaker", "add", "SPLT", *rsi)
    own_journal.configure("[report]\nmost_charts = 1")
    listed = written(own_journal, "breakers").partition("1 more watched automatically")[2]
    assert "RSI is below 30" in listed
    assert "Unknown" in listed


def test_output_goes_where_it_is_told_and_overwrites_only_reports(cli, tmp_path):
    target = tmp_path / "new folder" / "week"
    for _ in range(2):
        assert cli("report", "--output", target).stdout.strip() == str(target)
    assert [path.name for path in target.parent.iterdir()] == ["week"]
    assert not (cli.home / "report.html").exists()
    notes = tmp_path / "skips.csv"
    notes.write_text("mine")
    assert "left alone" in cli("report", "--output", notes, code=1).stderr
    assert notes.read_text() == "mine"
    assert "cannot be written" in cli("report", "--output", tmp_path, code=1).stderr


def test_with_100_000_skips_it_stays_under_5_mb(cli, few_partitions):
    cli.now = "2024-06-28T23:00Z"
    home, random = cli.open(), np.random.default_rng(0)
    days = bars(first="2022-01-03", last="2024-06-28")["date"]
    walks = (100 * np.exp(random.normal(0, 0.015, (201, len(days))).cumsum(axis=1))).round(2)
    closes = dict(zip(["SPY", *(f"T{n}" for n in range(200))], walks, strict=True))
    frames = {name: pd.DataFrame({"date": days, "close": walk}) for name, walk in closes.items()}
    import_prices(home, [PriceSeries(*pair) for pair in frames.items()], basis="as-traded")
    dates = days.dt.date[:500].tolist()
    # A fifth of them each have a reason of their own.
    drafts = [
        SkipDraft(name, f"reason {n % 7}" if n % 5 else f"{name} {day}", walk[n], day)
        for name, walk in list(closes.items())[1:]
        for n, day in enumerate(dates)
    ]
    add_skips(home, drafts)
    cli("run")
    page = cli.home / "report.html"
    assert page.stat().st_size < 5_000_000
    assert "Of 100,000 scored skips" in text_of(page, "skips")
    assert "19,977 more rows, with 19,977 scored" in text_of(page, "skips")

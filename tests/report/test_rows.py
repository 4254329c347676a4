"""What the figures open onto, in the file and on the site."""

import html
import re
import shlex
import shutil
from datetime import date

import pandas as pd
import pytest
import typer

from aftercast.attribution.results import view_statuses
from aftercast.breakers.results import history
from aftercast.drilldown import Ref
from aftercast.report.links import ServedLinks
from aftercast.report.page import read_report
from aftercast.report.searching import PAGE_ROWS, Search, find
from aftercast.report.site import Site
from aftercast.skips.scorecard.cards import read_scorecard
from aftercast.trades.report.review import read_review
from aftercast_cli.main import app
from pipelines.operations.attribution import attribute
from tests.made_up import store
from tests.report.conftest import IMAGE, SCRIPT
from tests.report.pages import text_of, words_in


@pytest.fixture(scope="module")
def report(demo):
    return read_report(demo.cli.open())


def rows_of(report, kind, *key):
    rows = report.lists[kind](key)
    return rows.first(len(rows))


def test_each_scorecards_rows_give_its_figures(report, demo):
    home = demo.cli.open()
    for row in read_scorecard(home).rows.itertuples():
        skips = rows_of(report, "skip-group", "reason", row.group)
        assert (len(skips), skips["move"].count()) == (row.skips, row.scored)
        assert skips["excess"].mean() == pytest.approx(row.mean_excess_pct, abs=1e-5)
    review = read_review(home)
    for by, card in review.cards.items():
        for row in card.itertuples():
            made = rows_of(report, "trade-group", by, row.group)
            assert len(made) == row.decisions
            assert made["edge"].mean() == pytest.approx(row.mean_edge_pct, abs=1e-5)
    assert rows_of(report, "fills")["ahead"].sum() == pytest.approx(review.summary.versus_index)


def test_the_events_give_the_hit_rate_and_both_sides_their_difference(report):
    events = rows_of(report, "events", "1", "live").query("counted == 'yes'")
    assert (len(events), (events["result"] == "confirmed").sum()) == (97, 79)
    (row,) = rows_of(report, "setups").itertuples()
    taken, skipped = (rows_of(report, "setup", s, row.setup_type) for s in ("taken", "skipped"))
    difference = taken["edge"].mean() - skipped["excess"].mean()
    assert difference == pytest.approx(row.difference_pct, abs=1e-5)


def test_the_house_view_has_the_dates_and_the_figures_of_attribute(report, demo, cli):
    shutil.copytree(demo.cli.home, cli.home)
    cli.now = demo.cli.now
    told = attribute(cli.open()).json
    spans = rows_of(report, "portfolios", view_statuses(cli.open())[0].view_id)
    by_version = spans.groupby("version_id")["cumulative_active_bps"].sum().to_dict()
    segments = {each["version_id"]: each["active_return_bps"] for each in told["segments"]}
    assert by_version == pytest.approx(segments, abs=1e-4)
    shown = text_of(demo.cli.home / "report.html", "attribution")
    start, end = told["attribution_window"].values()
    assert f"From {start} to {end}, its portfolios made +91" in shown
    assert f"All tilts {told['attribution_summary']['model_active_bps']:+.1f}" in shown


def test_the_page_opens_with_the_week_and_dates_the_breakers(demo):
    page = demo.cli.home / "report.html"
    assert re.findall('<section id="(.*?)"', page.read_text())[:2] == ["week", "attention"]
    assert "Missed: 4. Biggest: SIMAK +18.4% (chased price)" in text_of(page, "week")
    days = history(demo.cli.open(), "SIMCHIP", "trend")
    first = days[days["status"] == "TRIGGERED"]["date"].min().date()
    for section in ("attention", "breakers"):
        assert f"triggered on {first}, and you overrode it on 2025-09-12" in text_of(page, section)
    manual = text_of(page, "breakers").partition("yours to review")[2]
    assert ("Review due" in manual, "OK" in manual) == (True, False)
    # Inside a command, a time is as it is typed.
    prose = words_in(re.sub("<code>.*?</code>", "", page.read_text().partition("<body>")[2]))
    assert not re.search(r"\d (Jan|Mar|Sep|Dec)\b|\d\dT\d\d", prose)


def test_in_the_file_every_link_and_row_opens_and_the_rest_is_counted(demo, journal):
    command, left_out = typer.main.get_command(app), 0
    for cli in (demo.cli, journal):
        page = (cli.home / "report.html").read_text()
        assert set(re.findall('href="#(.*?)"', page)) - set(re.findall(' id="(.*?)"', page)) == {
            "closed"
        }
        typed = set()
        for panel in page.split("<aside ")[1:]:
            rows, said = re.findall("<tr><td.*", panel), words_in(panel)
            assert all("<a href" in row for row in rows)
            if found := re.search(r"The first (\d+) of (\d+) rows .* (\d+) more: aftercast", said):
                shown, every, more = map(int, found.groups())
                assert (len(rows), shown + more) == (shown, every)
                left_out += more
            typed |= set(map(words_in, re.findall("<code>aftercast (<bdi>.*?)</code>", panel)))
        for words in map(shlex.split, typed):
            own = command
            while hasattr(own, "commands"):
                own = own.commands[words.pop(0)]
            own.make_parser(typer.Context(own)).parse_args(words)
    assert left_out


def test_the_site_has_all_that_any_link_leads_to(journal, demo):
    for cli, kinds in ((journal, 10), (demo.cli, 21)):
        site, urls, seen, pages = Site(cli.open), ["/"], set(), ""
        while urls:
            status, page = site.answer(urls.pop())
            assert status == 200
            pages += page.decode()
            for url in map(html.unescape, re.findall('href="(/open/.*?)"', page.decode())):
                if (kind := url.partition("?")[0]) not in seen:
                    seen.add(kind)
                    urls.append(url)
        assert len(seen) >= kinds
        assert SCRIPT not in pages and IMAGE not in pages
        assert "The prices used" in pages and "are in this file" not in pages


def test_a_lists_command_gives_just_its_rows_or_says_that_it_does_not(journal):
    lists = read_report(journal.open()).lists
    for kind, key, column, count in (
        ("skips", ("missed",), "skip_id", 2),
        ("skips", ("dodged",), "skip_id", 1),
        ("skips", ("uncounted",), "skip_id", 3),
        ("skip-group", ("reason", SCRIPT), "skip_id", 1),
        ("breaker-chart", ("SPLT", "rich"), "status", 42),
    ):
        rows = lists[kind](key)
        listed = [row[column] for row in journal.json(*shlex.split(rows.command))]
        assert (len(listed), rows.among_others) == (count, False)
        assert sorted(listed) == sorted(rows.first(count + 1)[column])
    _, page = Site(journal.open).answer("/open/skip-problems")
    assert "In a terminal, among other rows: aftercast counterfactuals" in words_in(page.decode())


def test_an_override_leads_to_no_missing_page_after_a_sale_or_a_removal(own_journal):
    own_journal("breaker", "review", "SPLT", "churn", "--status", "TRIGGERED")
    own_journal("breaker", "override", "SPLT", "churn", "--rationale", "patience")
    own_journal("breaker", "remove", "SPLT", "churn", "--yes")
    own_journal("thesis", "close", "SPLT")
    own_journal.now = "2024-03-04T23:00Z"
    site = Site(own_journal.open)

    def followed(url):
        status, page = site.answer(url)
        assert status == 200
        return re.findall('href="(/open/breaker.*?)"', html.unescape(page.decode()))

    (that_day,) = followed("/open/override?key=1")
    (all_days,) = followed(that_day)
    assert that_day in followed(all_days)
    assert followed("/open/override?key=2") == []


def test_an_address_that_names_nothing_is_not_found(report, demo):
    site = Site(demo.cli.open, demo.cli.open(), report)
    for kind in (*report.lists, *report.details, "nothing"):
        for key in ((), ("",), ("x", "y"), ("1", "live", "\0"), ("SIMCHIP", "trend", "0001-01-01")):
            status, _ = site.answer(ServedLinks().to(Ref(kind, key), page="²", sort="nope"))
            assert status in (200, 404)
    assert site.answer("/open/skip?key=NONE-2024-01-01")[0] == 404
    assert site.answer("/../ledger.sqlite")[0] == 404


def test_a_served_list_is_searched_filtered_sorted_and_paged(report):
    skips = report.lists["skips"](("all",))
    every = [row for page in (1, 2, 3) for row in find(skips, Search(page=page)).rows]
    assert len({row.skip_id for row in every}) == 240 > 2 * PAGE_ROWS
    query = {"q": "Chased 2025-", "is_result": "missed winner", "sort": "move", "desc": "1"}
    plain = [
        row
        for row in every
        if (row.skip_reason, row.skip_date.year, row.result)
        == ("chased price", 2025, "missed_winner")
    ]
    assert find(skips, Search.of(query)).rows == sorted(plain, key=lambda row: -row.move) != []
    assert find(skips, Search(words=".*")).count == 0


def test_a_skips_chart_ends_at_its_figure_across_a_split(journal):
    key = ("SPLT-2024-01-08",)
    (chart,) = read_report(journal.open()).details["skip"].open([key])[key].charts
    assert (chart.legend["Price at the skip"].y[0], chart.legend["Close"].y[-1]) == (100, 130)


def test_a_breakers_day_shows_nothing_from_after_it(report):
    key = ("SIMCHIP", "trend", "2025-07-31")
    detail = report.details["breaker"].open([key])[key]
    last = max(chart.layers[-1].x.max() for chart in detail.charts)
    assert pd.Timestamp(last, unit="D").date() == date(2025, 7, 31)


def test_a_triggered_breaker_without_a_reading_says_so(own_journal):
    own_journal("thesis", "set", "GONE", "--date", "2024-01-02")
    above = ("--metric", "price", "--operator", ">", "--threshold", 50, "--horizon", 3)
    own_journal("breaker", "add", "GONE", *above, "--since", "2024-01-02")
    own_journal("run")
    told = "It triggered on 2024-01-04, and it is not overridden. It has no reading now: there is"
    assert told in text_of(own_journal.home / "report.html", "attention")


def test_a_list_says_when_its_mean_leaves_out_skips_without_a_benchmark(own_journal):
    store(own_journal.open(), "REL.L")
    own_journal("skip", "add", "REL.L", "--date", "2024-01-08", "--price", 100, "--reason", "r")
    own_journal("run")
    about = read_report(own_journal.open()).lists["skips"](("all",)).about
    assert about.startswith("Over the 3 of 4 scored skips whose benchmark has prices, the mean")

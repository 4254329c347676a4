"""The weekly review, on small made-up markets and on the worked cases."""

import csv
import io
import shutil
from datetime import date
from zoneinfo import ZoneInfo

import pandas as pd
import pytest

from aftercast import Aftercast, InputError
from aftercast.attribution.archive.folders import find_folders
from aftercast.clock import parse_time
from aftercast.errors import UsageError
from aftercast.hypotheses import results
from aftercast.report.which_week import which_week
from aftercast.skips.drafts import SkipDraft
from aftercast.skips.records import add_skips
from aftercast.store.health import report_feed
from pipelines.chat import summaries
from tests.attribution.conftest import simple_world
from tests.attribution.test_series import run as value_views
from tests.conftest import FEW_PARTITIONS, Cli
from tests.hypotheses import homes
from tests.made_up import bars, store

FRIDAY, LATER = "2024-01-19T22:00Z", "2024-03-01T23:00Z"
# Each was skipped at 100 on Monday 8 January, and all that happens after the 19th is wild.
STEPS = {
    "SPY": {"2024-01-17": 102},
    "UP": {"2024-01-16": 112},
    "DOWN": {"2024-01-16": 85},
    "OPEN": {"2024-01-18": 107},
    "SHORT": {"2024-01-18": 104},
    "HALVED": {"2024-01-17": 50},
    "PENCE": {},
    "STALE": {"2024-01-12": 103},
    "GONE": {},
    "BTC-USD": {"2024-01-18": 105, "2024-01-19": 109},
}
LAST_BAR = {"STALE": "2024-01-17", "GONE": "2024-01-12"}
SKIPS = {
    "UP": {"window_days": 10},
    "DOWN": {"window_days": 11},
    "GONE": {"window_days": 10},
    "BTC-USD": {"window_days": 11},
    "SHORT": {"side": "short"},
    "PENCE": {"price": 1},
    **{ticker: {} for ticker in ("OPEN", "HALVED", "STALE", "NOPE")},
}


def lived(cli, last_bar):
    cli.configure(FEW_PARTITIONS + "[report]\nrefresh = false")
    home = cli.open(LATER)
    for ticker, steps in STEPS.items():
        wild = steps | {"2024-01-22": steps[max(steps)] * 1.3 if steps else 130}
        store(home, ticker, bars(ticker, last=LAST_BAR.get(ticker, last_bar), steps=wild))
    day, monday = date(2024, 1, 8), cli.open("2024-01-08T23:00Z")
    drafts = [
        SkipDraft(t, "late", s.get("price", 100), day, s.get("window_days", 30), s.get("side"))
        for t, s in SKIPS.items()
    ]
    assert not add_skips(monday, drafts).rejected
    cli("run")
    return cli


@pytest.fixture(scope="module")
def then(new_cli):
    """A home on that Friday evening, which has no later price."""
    return lived(new_cli(now=FRIDAY), "2024-01-19")


@pytest.fixture(scope="module")
def since(new_cli):
    return lived(new_cli(now=LATER), "2024-03-01")


def of_kind(rows, *kinds):
    return {row["subject"].rsplit("-", 3)[0]: row for row in rows if row["kind"] in kinds}


def lines(rows, kind):
    return [row["text"] for row in rows if row["kind"] == kind]


def test_it_shows_what_came_due(then):
    due = of_kind(then.json("week"), "missed", "dodged", "scored", "unscored")
    assert {t: (row["kind"], row["move_pct"], row["excess_pct"]) for t, row in due.items()} == {
        "UP": ("missed", 12, 10),
        "DOWN": ("dodged", -15, -17),
        "GONE": ("unscored", None, None),
    }
    assert not any(row["provisional"] for row in due.values())


def test_an_open_skip_has_a_move_only_where_a_result_could(then):
    rows = then.json("week")
    so_far = of_kind(rows, "open")
    assert all(row["provisional"] for row in so_far.values())
    assert {ticker: (row["move_pct"], row["date"]) for ticker, row in so_far.items()} == {
        "OPEN": (7, "2024-01-19"),
        "SHORT": (-4, "2024-01-19"),
        "STALE": (3, "2024-01-17"),
        "BTC-USD": (5, "2024-01-18"),
        **dict.fromkeys(("HALVED", "PENCE", "NOPE"), (None, None)),
    }
    assert (so_far["OPEN"]["excess_pct"], so_far["SHORT"]["excess_pct"]) == (5, -2)
    warnings = lines(rows, "warning")
    causes = {"STALE": "missing", "HALVED": "split", "PENCE": "pence", "NOPE": "no prices"}
    for ticker, cause in causes.items():
        assert sum(ticker in text and cause in text for text in warnings) == 1
    assert len(warnings) == len(causes)


def test_a_past_week_is_what_a_home_that_knew_nothing_later_showed(then, since):
    assert since.json("week", "17", "Jan") == then.json("week")


def test_each_skip_comes_due_in_one_week_even_a_coins_on_a_friday(since):
    weeks = {day: since.json("week", day) for day in ("2024-01-19", "2024-01-26", "2024-02-09")}
    kinds = ("missed", "dodged", "scored", "unscored")
    due = {day: of_kind(rows, *kinds) for day, rows in weeks.items()}
    assert sorted(ticker for week in due.values() for ticker in week) == sorted(SKIPS)
    assert due["2024-01-26"]["BTC-USD"]["move_pct"] == 9


def test_the_digest_is_its_short_form(then):
    (digest,) = (row["text"] for row in then.json("alerts") if row["key"].endswith("t:2024-01-19"))
    printed = then("week").stdout.splitlines()
    assert "Missed: 1. Biggest: UP +12.0% (late)" in digest
    assert set(digest.splitlines()[1:-1]) <= set(printed)
    assert "Still open, so far (provisional):" in printed


def test_csv_python_and_telegram_say_the_same(then, monkeypatch):
    rows = then.json("week")
    as_csv = list(csv.DictReader(io.StringIO(then("week", "--format", "csv").stdout)))
    assert [row["text"] for row in as_csv] == [row["text"] for row in rows]
    monkeypatch.setenv("AFTERCAST_OFFLINE", "1")
    with Aftercast(then.home, now=FRIDAY) as api:
        frame = api.week(date(2024, 1, 15))
        with pytest.raises(InputError, match="not a date"):
            api.week("soon")
    assert list(frame["text"]) == [row["text"] for row in rows]
    assert list(frame.columns) == list(rows[0])
    chat = summaries.week(then.open(), "")
    assert "• OPEN-2024-01-08 +7.0%, close of Fri 19 Jan — late (ends 2024-02-07)" in chat
    assert "…and 2 more" in chat


def test_no_run_an_outage_and_damage_are_not_a_quiet_week(then, tmp_path):
    cli = Cli(shutil.copytree(then.home, tmp_path / "home"), "2024-01-26T23:00Z", offline=False)
    with cli.open().ledger.write() as conn:
        report_feed(conn, "yahoo", parse_time("2024-01-22T22:00Z"), "HTTP 503.")
    warnings = lines(cli.json("week"), "warning")
    assert warnings[0] == "The feed yahoo has been down since 2024-01-22 22:00 UTC."
    assert "have not been through `aftercast run`" in warnings[1]
    assert "yahoo" not in cli("week", "last").stdout

    for file in (cli.home / "warehouse/counterfactuals").iterdir():
        file.write_text("torn")
    assert "verify --repair" in cli("week").stdout


def test_a_week_without_records_says_so(cli):
    assert "Nothing was open, due or being watched" in cli("week").stdout
    assert cli.json("week") == []


def test_breakers_change_as_their_history_says(demo):
    history = pd.DataFrame(demo.cli.json("breaker", "history"))
    history["name"] = history["ticker"] + " " + history["breaker_id"]
    changes = history[history["status"] != history.groupby("name")["status"].shift(fill_value="OK")]
    day = pd.Timestamp(changes.query("status == 'TRIGGERED'")["date"].max())
    friday = day + pd.Timedelta(days=4 - day.weekday())
    inside = changes[changes["date"].between(f"{friday - pd.Timedelta(days=6):%F}", f"{friday:%F}")]
    expected = {row.name: (row.date, row.status) for row in inside.itertuples()}
    rows = [row for row in demo.cli.json("week", f"{day:%F}") if row["kind"] == "changed"]
    assert {row["subject"]: (row["date"], row["status"]) for row in rows} == expected


def test_an_event_is_pending_in_the_week_it_fired_and_settled_in_the_next(cli):
    home, span = cli.open("2024-10-01T09:00Z"), {"start": "2024-09-20", "end": "2024-10-16"}
    homes.import_closes(home, ETH=homes.closes(1, **span), NEAR=homes.closes(2, **span))
    homes.add(home, since="2024-09-25")
    cli.now = "2024-10-18T23:00Z"
    homes.check(cli.open())
    live = results.events(cli.open(), phase="live")
    fired = live[live["triggered_at"].between("2024-10-04 22:00", "2024-10-11 22:00")]
    late = fired["settles_at"] > "2024-10-11 22:00"
    assert late.any() and not late.all()

    first, second = cli.json("week", "last"), cli.json("week")
    shown = [(row["status"], row["move_pct"] is None) for row in first if row["kind"] == "fired"]
    assert shown == list(zip(fired["result"].mask(late, "pending"), late, strict=True))
    assert [r["status"] for r in second if r["kind"] == "settled"] == list(fired["result"][late])
    assert lines(first, "warning") == []
    assert "Prices for ETH-USD end at 2024-10-16" in lines(second, "warning")[0]


def test_a_house_view_whose_prices_stop_is_not_called_flat(cli):
    world, cli.now = simple_world(), "2023-03-10T23:00Z"
    cli("classify", world.write_classes(cli.home.parent / "c.csv"), now="2023-01-02T12:00Z")
    world.bars["SIMUP"] = {d: bar for d, bar in world.bars["SIMUP"].items() if d < date(2023, 3, 1)}
    world.import_into(cli.open())
    folders = find_folders(cli.open())
    world.write_archive(folders.views, folders.chains)
    value_views(cli, date(2023, 3, 10), date(2023, 1, 1))

    # 70% of it, against half, was in the stock that gained 10%.
    gained = cli.json("week", "2023-02-01")
    assert [row["excess_pct"] for row in gained if row["kind"] == "view"] == [2]
    assert lines(gained, "warning") == []
    (warning,) = lines(cli.json("week"), "warning")
    assert warning.startswith("The last close is missing for SIMUP, so")


def test_on_real_prices_a_move_so_far_spans_a_split(cli, market, cases):
    cli.now = "2022-12-30T23:00Z"
    cli("prices", "import", market / "daily/AMZN.csv")
    cli("skip", "import", cases / "skips/skips.csv")
    closes = pd.read_csv(market / "daily/AMZN.csv", index_col=0)["Close"].rename(lambda d: d[:10])
    rows = {row["subject"]: row for row in cli.json("week", "2022-06-10")}
    (skip,) = (s for s in cli.json("skip", "list") if s["skip_id"] == "AMZN-2022-05-24")
    move = (closes["2022-06-10"] * 20 / skip["price_at_skip"] - 1) * 100
    assert rows[skip["skip_id"]]["move_pct"] == pytest.approx(move, abs=1e-3)


WEDNESDAY = parse_time("2024-01-17T12:00Z")


@pytest.mark.parametrize(
    ("friday", "spellings"),
    [
        ("2024-01-19", ["", "this week", "Today", "yesterday", "mon", "2024-01-21", "19 Jan"]),
        ("2024-01-12", ["last", "Last  week", "last friday", "sunday", "1w ago", "13/1/2024"]),
        ("2023-12-29", ["Dec 27", "27.12.2023", "20231227", "December 27, 2023"]),
    ],
)
def test_a_week_is_named_as_people_type_it(friday, spellings):
    weeks = {which_week(text, WEDNESDAY, ZoneInfo("UTC")).friday for text in spellings}
    assert weeks == {date.fromisoformat(friday)}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        *(
            (text, "not a date")
            for text in ("soon", "45000", "0001-01-01", "2024-02-30", "x" * 999)
        ),
        ("3/4/2023", "two dates"),
        ("2024-01-22", "has not begun"),
    ],
)
def test_what_names_no_week_is_refused(text, cause):
    with pytest.raises(UsageError, match=cause):
        which_week(text, WEDNESDAY, ZoneInfo("UTC"))

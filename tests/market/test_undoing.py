"""`prices rename --undo`: what was there goes back, and what came since is not lost."""

from contextlib import closing
from datetime import date

import pytest

from aftercast.errors import InputError
from aftercast.hypotheses.records import load_hypotheses
from aftercast.market.events import add_event
from aftercast.market.instruments import describe, lookup
from aftercast.market.renaming import rename
from aftercast.market.schemas import CRYPTO_BARS, PRICE_BARS
from aftercast.market.undoing.snapshots import linked_tables
from aftercast.market.undoing.undo import undo_rename
from aftercast.skips.drafts import SkipDraft
from aftercast.skips.records import add_skip
from aftercast.store.tables.market import price_events, renames, symbols
from resources.feeds.hourly_fetch import fetch_hourly
from tests.integrity.world import EARLY, SETTINGS, World
from tests.made_up import bars, store

DAY = date(2024, 2, 15)
SHAPES = {
    "a new symbol": {},
    "a symbol with the same history": {"NEW": {"last": "2024-05-31"}},
    "a symbol that was another company's": {"NEW": {"price": 20}},
    "an old symbol with a next owner": {
        "OLD": {"steps": {"2024-02-15": 7}},
        "NEW": {"first": "2024-02-15", "price": 115},
    },
}


def everything(home):
    """Every row that belongs to an instrument with a record or a price."""
    with home.ledger.read() as conn:
        rows = {
            table.name: sorted(
                repr({**row, "id": 0}) for row in conn.execute(table.select()).mappings()
            )
            for table in linked_tables()
            if table is not symbols
        }
        named = [lookup(conn, "OLD", day) for day in (date.min, date(2030, 1, 1))]
    return rows, named, home.warehouse.read(PRICE_BARS).to_csv()


def closes(cli, symbol):
    return {bar["date"]: bar["close"] for bar in cli.json("prices", "show", symbol)}


@pytest.mark.parametrize("shapes", SHAPES.values(), ids=SHAPES)
def test_an_undone_rename_leaves_what_there_was(home, shapes):
    for symbol, shape in {"OLD": {}, **shapes}.items():
        store(home, symbol, **shape)
        for day in (date(2024, 1, 10), date(2024, 3, 12)):
            add_skip(home, SkipDraft(symbol, "x", 100, day))
            add_event(home, symbol, day, "real_move")
    before = everything(home)
    for _ in range(2):
        rename(home, "OLD", "NEW", DAY)
        assert everything(home) != before
        undo_rename(home, "old", "new")
        assert everything(home) == before
    with home.ledger.read() as conn:
        assert sorted((one.symbol, one.listed) for one in describe(conn).values()) == [
            ("NEW", True),
            ("OLD", True),
        ]


def test_what_came_since_goes_to_the_symbol_it_came_under(cli, home):
    store(home, "OLD", last="2024-02-14")
    cli("thesis", "set", "OLD", "--date", "2024-01-05")
    rename(home, "OLD", "NEW", DAY)
    store(home, "OLD", first="2023-12-01", last="2023-12-29", price=99)
    store(home, "OLD", first="2024-04-01", last="2024-04-02", price=98)
    store(home, "NEW", first="2024-02-01", last="2024-02-20", price=101, replace=True)
    add_event(home, "NEW", date(2024, 2, 16), "real_move")
    add_event(home, "OLD", date(2024, 1, 16), "real_move")
    cli("thesis", "set", "NEW", "--rationale", "typed since")
    cli("trade", "add", "NEW", "--side", "buy", "--quantity", 1, "--price", 101, "--date", DAY)

    said = cli("prices", "rename", "OLD", "NEW", "--undo").stdout
    assert "now OLD's: 22 bars and 2 entries." in said and "NEW's: 13 bars and 1 entry." in said
    assert set(closes(cli, "OLD").values()) == {98, 99, 100}
    assert set(closes(cli, "NEW").values()) == {101}
    [thesis] = cli.json("thesis", "list")
    assert (thesis["ticker"], thesis["rationale"]) == ("OLD", "typed since")
    assert [fill["ticker"] for fill in cli.json("trade", "list")] == ["NEW"]
    with home.ledger.read() as conn:
        events = {row.date.month: row.instrument_id for row in conn.execute(price_events.select())}
        assert events == {1: lookup(conn, "OLD"), 2: lookup(conn, "NEW")}


def test_a_dividend_or_a_range_that_was_mended_since_stays_mended(home):
    file = bars("OLD", last="2024-02-14").assign(dividend=0.0)
    file.loc[10:, "open"] = None
    store(home, "OLD", file)
    rename(home, "OLD", "NEW", DAY)
    file.loc[3, "dividend"], file.loc[5, "high"] = 0.5, 101.0
    store(home, "OLD", file, replace=True)
    assert "now OLD's: 2 bars." in undo_rename(home, "OLD", "NEW")
    stored = home.warehouse.read(PRICE_BARS)
    assert stored[["dividend", "high"]].equals(file[["dividend", "high"]])


@pytest.mark.parametrize(("imported", "warned"), [("OLD", True), ("NEW", False)])
def test_a_file_that_was_read_with_the_other_symbols_split_is_named(home, imported, warned):
    store(home, "OLD", last="2024-01-31")
    rename(home, "OLD", "NEW", DAY)
    add_event(home, "NEW", date(2024, 3, 1), "split", 2)
    store(home, imported, first="2024-02-01", last="2024-02-14", basis="adjusted")
    said = undo_rename(home, "OLD", "NEW")
    assert ("NEW's split of 2024-03-01" in said) == warned


def test_hourly_prices_stay_with_the_symbol_that_they_were_fetched_for(cli, tmp_path, monkeypatch):
    with World(tmp_path / "files") as world:
        for name, value in world.environment.items():
            monkeypatch.setenv(name, value)
        cli.now = EARLY
        cli.configure(SETTINGS)
        theory = "when SIMA-USD rises 2% in 12h, SIMB-USD rises within 24h"
        cli("hypothesis", "add", theory, "--since", "2025-02-01", "--source", "binance")
        cli.offline = False
        with closing(cli.open()) as home:
            [record] = load_hypotheses(home)
            rename(home, "SIMA-USD", "SIMZ-USD")
            fetch_hourly(home, record)
            fetched = home.warehouse.read(CRYPTO_BARS)
            undo_rename(home, "SIMA-USD", "SIMZ-USD")
            assert len(fetched) and home.warehouse.read(CRYPTO_BARS).equals(fetched)


@pytest.mark.usefixtures("few_partitions")
def test_results_made_on_the_wrong_companys_prices_are_graded_again(cli, yahoo):
    days = [date(2024, 3, day) for day in (1, 4, 5, 6, 7, 8)]
    for symbol, end in (("SPY", 100.0), ("OLD", 105.0), ("NEW", 90.0)):
        yahoo.add(symbol, {**dict.fromkeys(days, 100.0), days[-1]: end})
    cli.offline, cli.now = False, "2024-03-08T23:00Z"

    def moves():
        cli("run")
        return {row["ticker"]: row["end_move_pct"] for row in cli.json("counterfactuals")}

    skip = ("--price", 100, "--reason", "x", "--window")
    cli("skip", "add", "OLD", *skip, 7, "--date", "2024-03-01")
    cli("prices", "rename", "OLD", "NEW")
    cli("skip", "add", "NEW", *skip, 4, "--date", "2024-03-04")
    assert set(moves().values()) == {-10}
    assert "2 results made since" in cli("prices", "rename", "OLD", "NEW", "--undo").stdout
    assert moves() == pytest.approx({"OLD": 5, "NEW": -10})
    cli("verify")


def test_renames_are_undone_latest_first_and_only_with_what_they_kept(home):
    store(home, "OLD")
    rename(home, "OLD", "MID", DAY)
    rename(home, "MID", "NEW", date(2024, 3, 15))
    with pytest.raises(InputError, match="The latest: MID to NEW, OLD to MID"):
        undo_rename(home, "NEW", "MID")
    with pytest.raises(InputError, match="rename MID NEW --undo"):
        undo_rename(home, "OLD", "MID")
    undo_rename(home, "MID", "NEW")
    with home.ledger.write() as conn:
        conn.execute(renames.update().values(old_id=None))
    with pytest.raises(InputError, match="kept nothing"):
        undo_rename(home, "OLD", "MID")

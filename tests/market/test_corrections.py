"""Renames and events through the command: what is kept, what is refused and what is said."""

import pandas as pd
import pytest

from tests.made_up import bars, store


def closes(cli, symbol):
    return {bar["date"]: bar["close"] for bar in cli.json("prices", "show", symbol)}


@pytest.mark.parametrize("flags", [(), ("--date", "2024-02-15")])
def test_a_rename_keeps_bars_that_run_on_past_its_day(cli, home, flags):
    store(home, "OLD", steps={"2024-03-01": 110})
    before = closes(cli, "OLD")
    cli("prices", "rename", "OLD", "NEW", *flags, now="2024-02-14T12:00Z")
    assert closes(cli, "NEW") == before


@pytest.mark.parametrize("gaps", [[], [("2024-02-15", "2024-03-31")]])
def test_a_rename_leaves_the_next_owner_of_a_symbol_its_bars(cli, home, gaps):
    store(home, "OLD", steps={"2024-02-15": 7}, gaps=gaps)
    store(home, "NEW", first="2024-02-15", last="2024-03-15", price=115)
    said = cli("prices", "rename", "OLD", "NEW", "--date", "2024-02-15").stdout
    assert "stay OLD's" in said
    assert set(closes(cli, "NEW").values()) == {100, 115}
    assert set(closes(cli, "OLD").values()) == {7}


def test_a_rename_does_not_strand_hourly_prices(cli):
    hours = "time,close\n2024-01-02T00:00Z,1\n2024-01-02T01:00Z,2\n"
    cli("prices", "import", "-", "--symbol", "POL-USD", input=hours)
    assert "hourly" in cli("prices", "rename", "MATIC-USD", "POL-USD", code=1).stderr
    assert closes(cli, "POL-USD") == {"2024-01-02T00:00:00Z": 1, "2024-01-02T01:00:00Z": 2}


def test_a_mistyped_symbol_is_pointed_out(cli, home):
    store(home)
    assert "Did you mean ACME?" in cli("prices", "show", "ACEM", code=1).stderr
    event = cli("prices", "event", "add", "ACNE", "2024-02-01", "--split", "3:2")
    assert "ACNE on 2024-02-01: a split of 1.5" in event.stdout
    assert "Did you mean ACME?" in event.stderr
    assert "check their spelling" in cli("prices", "rename", "FOO", "BAR").stdout


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("2124-02-01 --split 4", "has not come yet"),
        ("2024-02-01 --spinoff 100", "no less than ACME's close of 100"),
        ("2024-02-01 --split 1:0", "is not a split"),
    ],
)
def test_an_event_that_cannot_be_is_refused(cli, home, words, cause):
    store(home)
    before = cli.json("prices", "show", "ACME")
    assert cause in cli("prices", "event", "add", "ACME", *words.split(), code=1).stderr
    assert cli.json("prices", "show", "ACME") == before


def test_a_suspect_step_is_reported_at_once_and_until_it_is_settled(cli):
    file = "Date,Close\n2023-01-03,1\n2024-01-02,100\n2024-01-03,25\n2024-01-04,26\n"
    imported = cli("prices", "import", "-", "--symbol", "ACME", input=file).stderr
    assert "steps down 4× on 2024-01-03" in imported
    assert imported.endswith("Nothing is graded across it.\n")
    assert "steps down 4×" in cli("prices", "show", "ACME").stderr
    assert not cli("prices", "event", "add", "ACME", "2024-01-03", "--split", "4").stderr
    assert not cli("prices", "show", "ACME").stderr
    unseen = cli("prices", "event", "add", "ACME", "2024-01-04", "--split", "2").stderr
    assert "do not step there" in unseen


def test_a_us_symbol_stays_one_beside_a_default_market(cli):
    cli.configure('[market]\ndefault_suffix = "RO"')
    store(cli.open(), "BRK-B", steps={"2024-02-01": 50})
    assert not cli("prices", "event", "add", "NYSE:BRK.B", "2024-02-01", "--split", "2").stderr
    for ticker in ("NYSE:BRK.B", "TLV"):
        cli("skip", "add", ticker, "--price", "1", "--reason", "late")
    listing = cli("skip", "list", "--format", "csv").stdout
    assert "0 added, 2 already known" in cli("skip", "import", "-", input=listing).stdout


def test_replacing_bars_that_were_filed_a_day_early_leaves_no_sunday(cli, home):
    right = bars(first="2024-02-05", last="2024-02-23", steps={"2024-02-14": 112})
    store(home, frame=right.assign(date=right["date"] - pd.Timedelta(days=1)))
    store(home, frame=right, replace=True)
    days = right["date"].dt.strftime("%Y-%m-%d")
    assert closes(cli, "ACME") == dict(zip(days, right["close"], strict=True))

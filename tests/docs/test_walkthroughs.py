"""The README's and the guide's commands, run as written, with real prices behind the stand-ins."""

import re
import shlex
from datetime import UTC, datetime

import pandas as pd
import pytest

from tests.docs.reference import DOCS
from tests.standins.crypto import CoinGecko
from tests.standins.yahoo import YahooStandIn

NOW = datetime(2026, 2, 20, 23, tzinfo=UTC)
# These need a terminal or never end, so only their usage is checked here. tests/breakers and
# tests/unattended run them.
ATTENDED = (["breaker", "set"], ["up"])


@pytest.fixture
def reader(cli, market, monkeypatch, tmp_path):
    def hourly(symbol):
        bars = pd.read_csv(market / "hourly" / f"{symbol}-USD.csv", index_col=0)
        return bars["Close"].set_axis(pd.to_datetime(bars.index).tz_localize(None))

    coins = {"bitcoin": hourly("BTC"), "ethereum": hourly("ETH"), "near": hourly("NEAR")}
    with YahooStandIn(market / "daily", NOW.date()) as yahoo, CoinGecko(coins, NOW) as gecko:
        monkeypatch.setenv("AFTERCAST_YAHOO_URL", yahoo.url)
        monkeypatch.setenv("AFTERCAST_COINGECKO_URL", gecko.url)
        monkeypatch.setenv("COINGECKO_PRO_API_KEY", "quick")
        monkeypatch.chdir(tmp_path)
        cli.offline, cli.now = False, NOW.isoformat()
        yield cli


def follow(page, cli, folder):
    """Saves the page's files and runs its commands, in order. Returns what each printed."""
    printed = {}
    for kind, text in re.findall(r"```(.+?)\n(.*?)```", page.read_text(), re.DOTALL):
        if "file=" in kind:
            (folder / kind.split("file=")[1]).write_text(text)
        for line in text.splitlines() if kind == "sh" else ():
            program, *words = shlex.split(line, comments=True)
            if program == "make":
                assert f"\n{words[0]}:" in (DOCS.parent / "Makefile").read_text()
                continue
            assert program == "aftercast"
            attended = any(words[: len(start)] == start for start in ATTENDED)
            printed[" ".join(words[:2])] = cli(*words, *["--help"] * attended).stdout
    return printed


def test_the_readme_grades_a_first_trade_and_skip(reader, tmp_path):
    (tmp_path / "export.csv").write_text("date,symbol,side,shares,price\n2024-02-01,KO,buy,9,60.5")
    printed = follow(DOCS.parent / "README.md", reader, tmp_path)

    assert "the same money in SPY" in printed["review export.csv"]
    assert "NVDA" in printed["counterfactuals"]
    [result] = reader.json("counterfactuals")
    assert (result["status"], result["end_price"]) == ("scored", pytest.approx(132.76, abs=0.01))


def test_the_first_hour_gives_a_result_from_every_grader(reader, tmp_path):
    printed = follow(DOCS / "first-hour.md", reader, tmp_path)

    assert [row["status"] for row in reader.json("counterfactuals")] == ["scored"] * 5
    assert "3,550.00" in printed["trade round-trips"]
    assert "too early to tell" in printed["skip scorecard"].lower()
    assert len(reader.json("hypothesis", "events")) > 20
    assert "trendState" in printed["breaker list"]
    assert "4 holdings covered, 0 dropped" in " ".join(printed["attribute"].split())
    assert (tmp_path / "aftercast-backup.zip").is_file()

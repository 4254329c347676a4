"""Exchange rates whose daily close is the day's open, as Yahoo has them. All are simulated."""

from dataclasses import asdict
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest

from aftercast.attribution.recompute import look_ahead, recompute
from aftercast.attribution.results import segments
from aftercast.attribution.stages import SEGMENTS_STAGE
from aftercast.attribution.update import update_segments
from aftercast.engine.commit import run_stage
from aftercast.engine.stages import Cadence
from aftercast.market.rates import closing_rates
from tests.attribution.conftest import AFTER_EXPIRY, Archive
from tests.attribution.test_online import evening_run
from tests.attribution.world import World, chain_of, flat_then, weekdays
from tests.standins.yahoo import Bar, as_yahoo_has_rates

DAYS = weekdays(date(2022, 12, 1), date(2023, 7, 7))
MOVES = np.random.default_rng(4).normal(0, 0.006, len(DAYS))
RATES = dict(zip(DAYS, (1.1 * np.exp(MOVES.cumsum())).round(5).tolist(), strict=True))
BOUGHT, SOLD = date(2023, 6, 6), date(2023, 6, 30)


def frame(today=date.max):
    """Yahoo's bars on that day. On the first day, they are all still sound."""
    bars = as_yahoo_has_rates([Bar(day, rate) for day, rate in RATES.items()], today)
    rows = pd.DataFrame(map(asdict, bars)).rename(columns={"day": "date"})
    return rows[["date", "open", "high", "low", "close"]].astype({"date": "datetime64[us]"})


def test_the_next_open_is_the_close():
    bars = frame()
    bars["close"] *= 1 + np.random.default_rng(1).normal(0, 0.0001, len(bars))
    found = closing_rates(bars)
    assert list(found["close"][1:-1]) == list(RATES.values())[1:-1]
    assert list(found.index[found["awaits_next"]]) == [len(bars) - 1]


def test_sound_rates_are_left_alone():
    sound = frame(date.min)
    # A Friday that ends where it began, before a gap over the weekend.
    friday = sound.index[sound["date"] == "2023-03-03"][0]
    sound.loc[friday, "close"] = sound.loc[friday, "open"]
    close = sound["close"]
    flat = sound.assign(open=close, high=close, low=close)
    for bars in (sound, flat, flat.assign(open=np.nan)):
        found = closing_rates(bars)
        assert found["close"].equals(close)
        assert not found[["awaits_next", "opening_rate"]].to_numpy().any()


def test_a_later_days_close_is_never_taken():
    bars = frame().set_index("date", drop=False).drop(pd.Timestamp("2023-03-08"))
    bars.loc["2023-03-13", "open"] = 2
    found = closing_rates(bars)
    assert tuple(found.loc["2023-03-07"]) == (RATES[date(2023, 3, 6)], False, True)
    assert found.loc["2023-03-10", "close"] == bars.loc["2023-03-10", "high"]


@pytest.mark.parametrize("last", [DAYS[-1], SOLD])
def test_an_imported_yahoo_file_converts_at_each_days_close(cli, tmp_path, last):
    cli.now, bars = AFTER_EXPIRY, frame()
    world = World({"SIMA.PA": flat_then({})}, [chain_of(date(2023, 6, 5), [("SIMA.PA", 1)])], {})
    archive = Archive(cli, world, tmp_path / "view", tmp_path / "chains")
    world.write_archive(archive.views, archive.chains)
    world.import_into(cli.open())
    bars[bars["date"].dt.date <= last].to_csv(tmp_path / "EURUSD=X.csv", index=False)
    cli("prices", "import", tmp_path / "EURUSD=X.csv")
    report = archive.report()
    (holding,) = report["segments"][0]["periods"][0]["holdings"]
    known = SOLD if last > SOLD else SOLD - timedelta(1)
    assert holding["return_pct"] == pytest.approx(100 * (RATES[known] / RATES[BOUGHT] - 1))
    assert ("opening exchange rate" in str(report["warnings"])) == (last == SOLD)


def test_running_each_evening_equals_one_late_run(new_cli, yahoo):
    yahoo.add("EURUSD=X", RATES)
    for symbol in ("SIMA.PA", "SIMUS"):
        yahoo.add(symbol, dict.fromkeys(DAYS, 100.0))
    daily, late = new_cli(offline=False), new_cli(offline=False)
    held = [("SIMA.PA", 0.9, 1), ("SIMUS", 0.1, 1)]
    for cli in (daily, late):
        cli.open()
        world = World({}, [chain_of(date(2023, 6, 5), held)], {})
        world.write_archive(cli.home / "house-view", cli.home / "reasoning-chains")
    shown = []
    for day in pd.date_range("2023-06-28", "2023-07-03").date:
        yahoo.as_of = day
        evening_run(daily, f"{day}T23:00Z")
        shown.append(segments(daily.open(f"{day}T23:00Z")))
    evening_run(late, "2023-07-03T23:00Z")
    final = segments(late.open("2023-07-03T23:00Z"))
    # No day was shown before its rate was known, so none was ever revised.
    for rows in shown:
        pd.testing.assert_frame_equal(rows, final[: len(rows)])
    assert [rows["date"].max().day for rows in shown] == [27, 28, 29, 29, 29, 30]
    expected = 4000 * (RATES[SOLD] / RATES[BOUGHT] - 1)
    assert final["active_return_bps"].iloc[-1] == pytest.approx(expected, abs=1e-3)
    home = daily.open("2023-07-03T23:00Z")
    assert recompute(home) == look_ahead(home, 5) == []


def test_a_file_that_stops_is_not_waited_for_and_can_be_continued(cli, tmp_path):
    cli.open()
    held = [("SIMA.PA", 0.9, 1), ("SIMUS", 0.1, 1)]
    prices = {"SIMA.PA": flat_then({}), "SIMUS": flat_then({})}
    world = World(prices, [chain_of(date(2023, 6, 5), held)], {})
    world.write_archive(cli.home / "house-view", cli.home / "reasoning-chains")
    home, bars, cli.now = cli.open(AFTER_EXPIRY), frame(), AFTER_EXPIRY
    world.import_into(home)
    today = Cadence.DAILY.partition_of(home.now())
    for last, known in ((SOLD, SOLD - timedelta(1)), (DAYS[-1], SOLD)):
        bars[bars["date"].dt.date <= last].to_csv(tmp_path / "EURUSD=X.csv", index=False)
        cli("prices", "import", tmp_path / "EURUSD=X.csv")
        run_stage(home, SEGMENTS_STAGE, today, today, lambda work: update_segments(home, work))
        expected = 4000 * (RATES[known] / RATES[BOUGHT] - 1)
        assert segments(home)["active_return_bps"].iloc[-1] == pytest.approx(expected, abs=1e-3)

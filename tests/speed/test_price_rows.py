"""The rows on importing prices run, and their check notices a wrong bar. Nothing is timed here."""

import sys

import pytest

from aftercast.market import basis
from benchmarks import prices
from benchmarks.end_to_end import Desk
from benchmarks.meter import Cost, Meter
from tests.speed.test_benchmarks import TINY, InProcess


class WithPeers(InProcess):
    def command(self, program, *words):
        if program != sys.executable:
            return super().command(program, *words)
        return Meter().command(program, *words) if prices.PANDAS_LOOP in words else Cost(1)


def test_imported_bars_are_compared_with_the_loops_and_the_workloads(tmp_path, monkeypatch):
    desk = Desk(TINY, WithPeers(repeats=1), tmp_path)
    assert "3 files" in str(prices.history(desk))
    assert "3 symbols" in str(prices.one_more_day(desk))
    monkeypatch.setattr(basis, "widened", lambda open_, high, low, close: (high * 1.001, low))
    with pytest.raises(AssertionError, match="SIM"):
        prices.one_more_day(desk)

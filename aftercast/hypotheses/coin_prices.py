"""The hourly prices that hypotheses on coins are checked on, and what they lack."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

import numpy as np

from aftercast.clock import format_time
from aftercast.home import Home
from aftercast.hypotheses.coverage import CoinCoverage, coverage_of, demands, read_coverage
from aftercast.hypotheses.records import FILE, CoinSeries, Hypothesis
from aftercast.hypotheses.rules.coin_checks import CoinChecks
from aftercast.hypotheses.rules.track import (
    CHECK,
    Track,
    check_at_or_after,
    check_at_or_before,
    time_of,
)
from aftercast.hypotheses.sentences.knowledge import mistaken_symbols
from aftercast.market.schemas import CRYPTO_BARS
from aftercast.wording import counted

# A feed of samples is often one check behind, and its reach can cost a backtest its first day.
_USUAL_LAG_CHECKS = 1
_USUAL_LATE_START = timedelta(days=2)
_OUT_OF_REACH = (
    "CoinGecko reaches back only 365 days without a pro key, and two years on its Basic plan; "
    "`--source binance` has more."
)


class CoinPrices:
    """Each series that some hypotheses use, up to `now`."""

    def __init__(self, home: Home, records: Sequence[Hypothesis], now: datetime) -> None:
        self._home, self._now = home, now
        # Coverage first: prices fetched between the two reads can then only be understated.
        self._covered = {} if home.offline else read_coverage(home)
        self._tracks = _load_tracks(home, records, now)

    def checks(self, record: Hypothesis, phase: str) -> tuple[CoinChecks, list[str]]:
        """Give a phase's checks, and a sentence for each thing that their prices lack."""
        home, (begins, ends) = self._home, record.phase_span(phase)
        start = check_at_or_after(begins)
        stop = check_at_or_after(ends) if ends else check_at_or_before(self._now) + 1
        tracks = {symbol: self._tracks[record.series(symbol)] for symbol in record.theory.symbols}
        caveats = mistaken_symbols(home, record)
        absent: dict[str, list[str]] = {}
        for symbol, track in tracks.items():
            series, coverage = record.series(symbol), coverage_of(record, symbol, self._covered)
            fetched = home.offline or (series.source == FILE and symbol in record.sources)
            fetched = fetched or coverage.reaches_back_to(record.prices_from(symbol, phase))
            # Judging a phase whose beginning is still to be fetched would lose its first events.
            stop = stop if fetched else start
            if fetched and len(track.price):
                caveats += _gaps(record, phase, symbol, track, coverage, self._now)
            else:
                absent.setdefault(_remedy(series, coverage, fetched), []).append(symbol)
        caveats += [f"No prices for {' and '.join(names)}. {fix}" for fix, names in absent.items()]
        cooldown = home.settings.hypotheses.cooldown_hours
        return CoinChecks(record.theory, tracks, start, stop, cooldown), caveats


def _load_tracks(
    home: Home, records: Sequence[Hypothesis], now: datetime
) -> dict[CoinSeries, Track]:
    """Read each series that the records use, once."""
    wanted = demands(records, now)
    bars = home.warehouse.read(
        CRYPTO_BARS,
        start=min((demand.start for demand in wanted.values()), default=now),
        end=now,
        where={"instrument_id": {series.instrument_id for series in wanted}},
        columns=["instrument_id", "source", "known_at", "close"],
    )
    ids, known_at, close = (
        bars[name].to_numpy() for name in ("instrument_id", "known_at", "close")
    )
    tracks = {}
    for series in wanted:
        first, stop = np.searchsorted(ids, [series.instrument_id, series.instrument_id + 1])
        rows = first + np.flatnonzero(bars["source"].iloc[first:stop] == series.source)
        rows = rows[np.argsort(known_at[rows], kind="stable")]
        stale_hours = home.settings.hypotheses.stale_hours
        tracks[series] = Track(known_at[rows], close[rows], now, stale_hours=stale_hours)
    return tracks


def _remedy(series: CoinSeries, coverage: CoinCoverage, fetched: bool) -> str:
    if coverage.problem:
        return coverage.problem
    if not fetched:
        return "`aftercast run` fetches them."
    if series.source == FILE:
        return "Import hourly ones with `aftercast prices import`, or run without --offline."
    if coverage.cut_short:
        return _OUT_OF_REACH
    return "Its feed has none for that time." if coverage.first else "Run without --offline."


def _gaps(
    record: Hypothesis, phase: str, symbol: str, track: Track, coverage: CoinCoverage, now: datetime
) -> Iterator[str]:
    """Say what a series lacks within a phase, a sentence for each gap."""
    begins, until = record.prices_from(symbol, phase), record.prices_until(now, phase)
    start, end = check_at_or_after(begins), check_at_or_before(until)
    if time_of(track.first) > begins + _USUAL_LATE_START:
        yield f"Prices for {symbol} begin on {time_of(track.first).date()}."
        if coverage.cut_short:
            yield _OUT_OF_REACH
    if track.last < end - (0 if coverage.problem else _USUAL_LAG_CHECKS):
        lag = f"Prices for {symbol} end at {format_time(time_of(track.last))}"
        yield f"{lag}, so later checks wait. {coverage.problem or ''}".strip()
    start, end = max(start, track.first), min(end, track.last)
    if start <= end and (missing := int(np.isnan(track.at_checks(start, end + 1)).sum())):
        yield f"{symbol} has no price at {missing:,} of {counted(end - start + 1, 'check time')}."
    steps = track.suspect_steps
    for step in steps[(steps > start * CHECK) & (steps <= end * CHECK)][:1]:
        yield (
            f"{symbol} changes 50-fold or more in one step near {time_of(step // CHECK).date()}. "
            "Moves across it wait for corrected prices."
        )

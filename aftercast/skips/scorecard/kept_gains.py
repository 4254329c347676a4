"""Final results' daily gains, kept in the ledger.

Keeping them spares a scorecard from reading years of bars, and keeps later revisions of the
benchmark out of it. Those that no run has kept yet are worked out when they are read.
"""

from collections.abc import Iterable
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import sqlalchemy as sa

from aftercast.arrays import Rows
from aftercast.clock import naive
from aftercast.engine.sharing import shared
from aftercast.evidence.gains import daily_gains, window_lengths
from aftercast.evidence.portfolio import DailyGains
from aftercast.home import Home
from aftercast.market.book import load_book
from aftercast.market.calendars import as_days
from aftercast.market.instruments import Directory
from aftercast.skips.kept_bars import read_kept
from aftercast.skips.records import IS_FINAL, IS_LIVE, TOPIC
from aftercast.skips.schemas import COUNTERFACTUALS
from aftercast.skips.selection import Condition
from aftercast.store.frames import ROWS_AT_ONCE, insert_frame, read_frame
from aftercast.store.ledger import batches
from aftercast.store.locks import Busy
from aftercast.store.tables.skips import skip_gains, skip_results, skip_voids, skips
from aftercast.windows.bars import LOOKBACK

RESULTS_IN_A_PART = 20_000
_STORED = np.dtype("<f4")
_HAS_EXCESS = skip_results.c.excess_move_pct.is_not(None)
_NEEDED = sa.select(
    *skips.c["skip_id", "instrument_id", "date", "expiry"],
    *skip_results.c["id", "start_price", "benchmark", "excess_move_pct", "evidence_id"],
).join_from(skip_results, skips)


def keep_gains(home: Home, finish: bool = True) -> None:
    """Store the daily gains of the final results that have an excess move and none yet.

    They are stored in parts, each under its own lock, so that several processes can share the
    work. One that must `finish` then waits for the others' parts, and does any that they left.
    """
    # Results are numbered symbol by symbol, so a part has the bars of few.
    numbers = sa.select(skip_results.c.id // RESULTS_IN_A_PART).distinct()
    kept = sa.exists().where(skip_gains.c.result_id == skip_results.c.id)
    live = ~sa.exists().where(skip_voids.c.skip_id == skip_results.c.skip_id)
    wanted = (live, IS_FINAL, _HAS_EXCESS, skip_results.c.scored_at <= naive(home.now()))
    with home.ledger.read() as conn:
        parts = sorted(conn.scalars(numbers.where(*wanted, ~kept)))

    def keep(part: int, wait: bool) -> bool:
        span = part * RESULTS_IN_A_PART, (part + 1) * RESULTS_IN_A_PART - 1
        # Each table gets bounds of its own, or Postgres would read all of it for every part.
        unkept = ~kept.where(skip_gains.c.result_id.between(*span))
        lacking = (*wanted, unkept, skip_results.c.id.between(*span))
        own = sa.select(skip_results.c.skip_id).where(*lacking)
        with suppress(Busy), home.lock(f"{skip_gains.name} {part}", wait):
            with home.ledger.read() as conn:
                skip_ids = conn.scalars(own).all()
            if skip_ids:
                among = skips.c.skip_id.between(min(skip_ids), max(skip_ids))
                final = _with_gains(home, *lacking, among)
                with home.ledger.append() as conn:
                    insert_frame(conn, skip_gains, final.rename(columns={"id": "result_id"}))
            return True
        return False

    taken = [part for part in parts if not keep(part, wait=False)]
    for part in taken if finish else ():
        keep(part, wait=True)


def read_gains(home: Home, results: pd.DataFrame) -> DailyGains:
    """Return the daily gains, from the trade's side, of rows of `counterfactuals`."""
    days = window_lengths(results["skip_date"], results["expiry"])
    excess = results["excess_move_pct"].to_numpy(np.float64)
    sign = np.where(results["side"] == "short", -1, 1).astype(_STORED)
    lacking = (results["status"] == "scored").to_numpy() & ~np.isnan(excess)
    position, parts = np.zeros(len(results), dtype=np.intp), [np.empty(0, _STORED)]

    def take(rows: Rows, packed: pa.LargeBinaryArray) -> None:
        """Use those that are wanted and fit their result: a day each, and its excess in all."""
        sizes = pc.binary_length(packed).to_numpy()
        fits = (rows >= 0) & lacking[rows] & (sizes == days[rows] * _STORED.itemsize)
        rows, content = rows[fits], packed.filter(fits).buffers()[-1] or b""
        values = np.frombuffer(content, _STORED, days[rows].sum())
        first = days[rows].cumsum() - days[rows]
        position[rows] = first + sum(map(len, parts))
        lacking[rows] = ~np.isclose(np.add.reduceat(values, first), excess[rows], 1e-4, 1e-2)
        parts.append(values * sign[rows].repeat(days[rows]))

    if lacking.any():
        topics = (TOPIC, COUNTERFACTUALS.name)
        owners, packed = shared(home, "gains", topics, home.now(), lambda: _read_stored(home))
        take(pc.index_in(owners, pa.array(results["skip_id"])).fill_null(-1).to_numpy(), packed)
    if lacking.any():
        skip_ids = pd.Index(results["skip_id"])
        for batch in batches(sorted(skip_ids[lacking])):
            final = _with_gains(home, skips.c.skip_id.in_(batch), _HAS_EXCESS)
            take(skip_ids.get_indexer(pd.Index(final["skip_id"])), _packed(final["gains"]))
        # Any that are left were voided or reopened this very moment. Each counts as one step.
        rest = np.flatnonzero(lacking)
        steps = (np.append(np.zeros(days[row] - 1), excess[row]) for row in rest)
        take(rest, _packed(step.astype(_STORED).tobytes() for step in steps))
    return DailyGains(as_days(results["skip_date"]), days, position, np.concatenate(parts))


def _packed(gains: Iterable[bytes]) -> pa.LargeBinaryArray:
    return pa.array(list(gains), pa.large_binary())


def _read_stored(home: Home) -> tuple[pa.ChunkedArray, pa.LargeBinaryArray]:
    """Read the ids of the skips whose final result has its gains kept, and those gains."""
    query = sa.select(skip_results.c.skip_id, skip_gains.c.gains)
    query = query.join_from(skip_gains, skip_results).where(IS_FINAL)
    owners, packed = [], [_packed([])]
    with home.ledger.read() as conn, conn.execute(query) as result:
        # Straight from the driver, as `read_frame` does.
        while rows := result.cursor.fetchmany(ROWS_AT_ONCE):
            owners.append(pa.array([row[0] for row in rows], pa.large_string()))
            packed.append(_packed(row[1] for row in rows))
    return pa.chunked_array(owners, pa.large_string()), pa.concat_arrays(packed)


def _with_gains(home: Home, *conditions: Condition) -> pd.DataFrame:
    """Read the final results that meet the conditions, and work out their `gains`."""
    with home.ledger.read() as conn:
        final = read_frame(conn, _NEEDED.where(IS_LIVE, IS_FINAL, *conditions))
        if final.empty:
            return final.assign(gains=b"")
        final, stocks = read_kept(conn, final)
        directory = Directory(conn)
    symbols = final["benchmark"].dropna().unique()
    ids = {symbol: known for symbol in symbols if (known := directory.lookup(symbol))}
    final["benchmark_id"] = final["benchmark"].map(ids).fillna(-1).astype("int64")
    first = (final["date"].min() - LOOKBACK).date()
    benchmarks = load_book(home, ids.values(), home.now(), first, hourly=True)
    content = daily_gains(final, stocks, benchmarks).astype(_STORED).tobytes()
    ends = (window_lengths(final["date"], final["expiry"]).cumsum() * _STORED.itemsize).tolist()
    return final.assign(gains=[content[a:b] for a, b in zip([0, *ends], ends, strict=False)])

"""Stored metrics and evaluations against a fresh computation from the records and the prices."""

from collections.abc import Iterator, Mapping
from datetime import date

import pandas as pd

from aftercast.breakers.evaluations import evaluate
from aftercast.breakers.grader import EVALUATIONS_STAGE, METRICS_STAGE
from aftercast.breakers.holdings import Holding, read_holdings
from aftercast.breakers.metrics import compute_metrics
from aftercast.breakers.outdated import outdated_from, outdated_metrics
from aftercast.grader import Difference
from aftercast.home import Home
from aftercast.progress import take_snapshot
from aftercast.stages import BEGINNING, Work
from aftercast.store.schema import Table
from aftercast.wording import counted


def recompute(home: Home) -> list[Difference]:
    """Days that the next run will compute again anyway are not compared."""
    holdings, now = read_holdings(home), home.now()
    works = []
    for stage in (METRICS_STAGE, EVALUATIONS_STAGE):
        snapshot = take_snapshot(home, stage)
        if snapshot.progress is None or snapshot.everything_outdated:
            return []
        resume = min(snapshot.progress.through, stage.cadence.last_done(now)) + stage.cadence.step
        works.append(Work(now, resume, resume, current=True, changes=snapshot.unseen))
    with home.ledger.read() as conn:
        metrics_until = outdated_metrics(conn, works[0], holdings)
    until = {id: min(d, metrics_until[id]) for id, d in outdated_from(works[1], holdings).items()}

    metrics = compute_metrics(home, holdings.values(), BEGINNING, now).rows
    watches = [watch for holding in holdings.values() for watch in holding.watches()]
    evaluations = evaluate(watches, metrics, home.settings.breakers).rows
    return [
        *_differences(home, METRICS_STAGE.table, metrics, metrics_until, holdings),
        *_differences(home, EVALUATIONS_STAGE.table, evaluations, until, holdings),
    ]


def _differences(
    home: Home,
    table: Table,
    fresh: pd.DataFrame,
    until: Mapping[int, date],
    holdings: Mapping[int, Holding],
) -> Iterator[Difference]:
    """One for each holding that has any."""
    limits = pd.Series(until, dtype="datetime64[us]")
    # A reason may quote a feed's error or an old symbol, so only the figures are compared.
    names = [name for name in table.names if not name.endswith("why")]

    def settled(rows: pd.DataFrame) -> pd.DataFrame:
        limit = limits.reindex(rows["instrument_id"]).to_numpy()
        return rows.loc[rows["date"].to_numpy() < limit, names]

    stored = settled(home.warehouse.read(table, columns=names))
    both = pd.concat([stored, settled(table.conform(fresh))], ignore_index=True)
    odd = both[~pd.util.hash_pandas_object(both, index=False).duplicated(keep=False)]
    for id, days in odd.groupby("instrument_id")["date"]:
        detail = f"{counted(days.nunique(), 'day')} differ, the first being {days.min():%Y-%m-%d}"
        yield Difference(table.name, holdings[int(str(id))].ticker, detail)

"""What a run of `counterfactuals` writes: its table's rows, and its results in the ledger."""

from datetime import datetime
from typing import Any, cast

import pandas as pd
import sqlalchemy as sa

from aftercast.clock import naive
from aftercast.home import Home
from aftercast.skips.plans.grading import FIELDS
from aftercast.skips.results import renamed
from aftercast.skips.schemas import COUNTERFACTUALS
from aftercast.store.frames import insert_frame
from aftercast.store.ledger import batches
from aftercast.store.tables.skips import skip_results, unscored_skips

# What a final result may get later.
EXCESS = ["benchmark_start", "benchmark_end", "excess_move_pct"]
PLAN = list(FIELDS)


def table_rows(
    scored: pd.DataFrame,
    rest: pd.DataFrame,
    finals: list[pd.DataFrame],
    filled: pd.DataFrame,
    planned: pd.DataFrame,
) -> pd.DataFrame:
    """Build the rows of `counterfactuals`, with what final results have just been given."""
    final = pd.concat([*finals, filled, planned]).drop_duplicates("id").set_index("id")
    final.update(filled.set_index("id")[EXCESS])
    final.update(planned.set_index("id")[PLAN])
    return pd.concat(map(_as_rows, [rest, scored, _as_scored(final)]), ignore_index=True)


def save_results(conn: sa.Connection, home: Home, now: datetime, scored: pd.DataFrame) -> None:
    limits = home.settings.skips.thresholds.model_dump_json()
    results = scored.assign(thresholds=limits, scored_at=naive(now), price_doubt=scored["detail"])
    results = results.drop(columns=[name for name in PLAN if results[name].isna().all()])
    insert_frame(conn, skip_results, results.astype({"window_days": int, "outcome_class": "str"}))


def last_result(conn: sa.Connection) -> int:
    return conn.scalar(sa.select(sa.func.max(skip_results.c.id))) or 0


def save_statuses(conn: sa.Connection, rest: pd.DataFrame, last_earlier_result: int) -> None:
    """Take the skips with a newer result off the unscored, and store the statuses of the rest."""
    final = sa.select(skip_results.c.skip_id).where(skip_results.c.id > last_earlier_result)
    conn.execute(unscored_skips.delete().where(unscored_skips.c.skip_id.in_(final)))
    changed = rest[rest["status"].astype("str") != rest["last_status"]]
    for status, members in changed.groupby("status")["skip_id"]:
        for ids in batches(members.tolist()):
            these = unscored_skips.c.skip_id.in_(ids)
            conn.execute(unscored_skips.update().where(these).values(status=status))


def save_additions(conn: sa.Connection, final: pd.DataFrame, names: list[str]) -> None:
    added = final[["id", *names]].rename(columns={"id": "result"})
    if rows := added.astype(object).where(added.notna(), None).to_dict("records"):
        this = skip_results.c.id == sa.bindparam("result")
        conn.execute(skip_results.update().where(this), cast("list[dict[str, Any]]", rows))


def _as_rows(results: pd.DataFrame) -> pd.DataFrame:
    rows = renamed(results)[COUNTERFACTUALS.names]
    # Until a skip is due and its source has answered, nobody knows what the window holds.
    undecided = rows["status"].isin(["open", "pending"])
    return rows.assign(
        status=rows["status"].astype("str"),
        outcome_class=rows["outcome_class"].astype("str"),
        window_days=rows["window_days"].astype("Int64"),
        data_available=rows["data_available"].astype("boolean").mask(undecided),
        price_doubtful=rows["price_doubtful"].astype("boolean"),
    )


def _as_scored(final: pd.DataFrame) -> pd.DataFrame:
    """Give the ledger's final results the fields that freshly scored ones have."""
    doubt = final["price_doubt"]
    return final.assign(
        status="scored", data_available=True, price_doubtful=doubt.notna(), detail=doubt
    )

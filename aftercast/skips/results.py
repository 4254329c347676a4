"""Skips and their results as users see them."""

from datetime import date, datetime, timedelta

import numpy as np
import pandas as pd
import sqlalchemy as sa

from aftercast.arrays import Flags
from aftercast.clock import naive
from aftercast.engine.progress import ran_after_now
from aftercast.engine.sharing import shared
from aftercast.errors import UsageError
from aftercast.home import Home
from aftercast.market.calendars import as_days
from aftercast.market.instruments import describe
from aftercast.skips.history import IS_EDITED, list_edits
from aftercast.skips.reasons import matching, read_merges
from aftercast.skips.records import IS_LIVE, TOPIC, is_of_ticker
from aftercast.skips.schemas import COUNTERFACTUALS, DUE_SKIPS, PLAN, SKIP_EDITS, SKIPS
from aftercast.skips.selection import read_confirmed, read_final, read_live, read_unscored
from aftercast.store.frames import is_among, read_frame
from aftercast.store.tables.skips import skip_voids, skips, unscored_skips
from aftercast.windows.bars import is_due
from aftercast.windows.outcomes import CLASSES, STATUSES

NOT_RUN = "it has not been scored yet: `aftercast run` does that"


def renamed(results: pd.DataFrame) -> pd.DataFrame:
    """Give records' fields the names that they have in `counterfactuals`, and add `skip_ref`."""
    day = pd.Series(as_days(results["date"]).astype(str), results.index, dtype="str")
    name = (day + " " + results["cluster_name"]).fillna(results["ticker"] + " " + day)
    rows = results.rename(columns={"date": "skip_date", "reason": "skip_reason"})
    return rows.assign(skip_ref="SkippedSetup " + name)


def counterfactuals(
    home: Home,
    since: date | None = None,
    reason: str | None = None,
    outcome_class: str | None = None,
    status: str | None = None,
    ticker: str | None = None,
    due_since: date | None = None,
) -> pd.DataFrame:
    """List every live skip with its status now, oldest first.

    `since` is by the skip's date. `due_since` keeps those whose window has ended, from that day on.
    """
    for value, choices in ((outcome_class, CLASSES), (status, STATUSES)):
        if value is not None and value not in choices:
            raise UsageError(f"{value!r} is not one of {', '.join(choices)}.")
    topics = (TOPIC, COUNTERFACTUALS.name)
    rows = shared(home, f"skips since {since}", topics, home.now(), lambda: _read(home, since))
    with home.ledger.read() as conn:
        merges = read_merges(conn)
        named = read_live(conn, is_of_ticker(home, conn, ticker)) if ticker else None
    if reason is not None:
        rows = rows[
            rows["skip_reason"].isin(matching(rows["skip_reason"].unique(), reason, merges))
        ]
    if named is not None:
        rows = rows[is_among(rows["skip_id"], named["skip_id"])]
    if due_since:
        rows = rows[(rows["expiry"] >= pd.Timestamp(due_since)) & (rows["status"] != "open")]
    for column, wanted in (("outcome_class", outcome_class), ("status", status)):
        if wanted is not None:
            rows = rows[rows[column] == wanted]
    return rows.reset_index(drop=True)


def _read(home: Home, since: date | None) -> pd.DataFrame:
    with home.ledger.read() as conn:
        stored = home.warehouse.read(COUNTERFACTUALS, start=since, conn=conn)
        stored = _with_edits(conn, stored)
        if since:
            stored = stored[stored["skip_date"] >= pd.Timestamp(since)]
        settled, records = _split_off_final(conn, stored, since, home.now())
        unscored = read_unscored(conn)
        instruments, confirmed = describe(conn), read_confirmed(conn)
    settled_rows, stored = stored[settled], stored[~settled]

    ids = records["instrument_id"]
    due = is_due(instruments, ids.to_numpy(), as_days(records["expiry"]), home.now())
    awaiting_run = unscored.loc[unscored["last_status"].isna(), "skip_id"]
    # A stored row stands unless its skip was voided or reopened, or the clock says otherwise.
    is_open = stored["status"] == "open"
    stands = is_among(stored["skip_id"], records["skip_id"][due]) & ~is_open
    if not ran_after_now(home, COUNTERFACTUALS.name):
        stands |= is_among(stored["skip_id"], records["skip_id"][~due]) & is_open
    stored = stored[stands & ~is_among(stored["skip_id"], awaiting_run)]
    unseen = records.assign(
        currency=ids.map({one.id: one.currency for one in instruments.values()}),
        status=pd.Series("pending", records.index).where(due, "open"),
        detail=pd.Series(NOT_RUN, records.index).where(due),
        start_price=records["price_at_skip"].where(records["price_basis"] == "quoted"),
    )[~is_among(records["skip_id"], stored["skip_id"])]

    rows = pd.concat([settled_rows, stored, COUNTERFACTUALS.conform(renamed(unseen))])
    rows = _without_settled_doubts(rows, confirmed)
    return rows.sort_values(["skip_date", "skip_id"], ignore_index=True)


def _with_edits(conn: sa.Connection, stored: pd.DataFrame) -> pd.DataFrame:
    """Give stored rows the labels and plans that their skips have now, before any run."""
    edited = read_live(conn, IS_EDITED)
    if edited.empty:
        return stored
    plan = [column.name for column in PLAN]
    final = read_final(conn, IS_EDITED)[["skip_id", *plan]]
    fresh = renamed(edited).merge(final, "left", "skip_id").set_index("skip_id")
    rows = stored.index[is_among(stored["skip_id"], edited["skip_id"])]
    fresh = fresh.loc[stored["skip_id"][rows]].set_index(rows)
    for name in ("skip_ref", "skip_reason", "setup_type", "setup_grade", "cluster_name", *plan):
        stored.loc[rows, name] = fresh[name]
    return stored


def _without_settled_doubts(rows: pd.DataFrame, confirmed: "pd.Series[str]") -> pd.DataFrame:
    """Clear the doubt about each confirmed price. A stored row keeps the doubt it was made with."""
    doubtful = rows["price_doubtful"].fillna(False)
    settled = doubtful & is_among(rows["skip_id"], confirmed)
    detail = rows["detail"].mask(settled & rows["status"].isin(["open", "scored"]))
    return rows.assign(price_doubtful=doubtful & ~settled, detail=detail)


def _split_off_final(
    conn: sa.Connection, stored: pd.DataFrame, since: date | None, now: datetime
) -> tuple[Flags, pd.DataFrame]:
    """Flag the stored rows that are old, final results, and read every other live record.

    Nearly all rows are such results, so the ledger is read only for a few.
    """
    asked = skips.c.date >= since if since else sa.true()
    recent = sa.select(skips.c.skip_id).where(skips.c.expiry >= now.date() - timedelta(days=1))
    in_doubt = recent.union(sa.select(unscored_skips.c.skip_id))
    records = read_live(conn, skips.c.skip_id.in_(in_doubt), asked)
    voided = read_frame(conn, sa.select(skip_voids.c.skip_id))
    others = pd.concat([records["skip_id"], voided["skip_id"]])
    settled = (stored["status"] == "scored").to_numpy() & ~is_among(stored["skip_id"], others)
    live = conn.scalar(sa.select(sa.func.count()).select_from(skips).where(IS_LIVE, asked))
    if settled.sum() + len(records) == live:
        return settled, records
    # The warehouse lacks some final results, as it does between a repair and the next run.
    return np.zeros(len(stored), bool), read_live(conn, asked)


def due_skips(home: Home) -> pd.DataFrame:
    rows = home.warehouse.read(DUE_SKIPS)
    return rows[rows["due_at"] <= naive(home.now())].reset_index(drop=True)


def skip_records(home: Home) -> pd.DataFrame:
    query = skips.select().where(IS_LIVE).order_by(skips.c.date, skips.c.skip_id)
    with home.ledger.read() as conn:
        return SKIPS.conform(read_frame(conn, query))


def skip_edits(home: Home) -> pd.DataFrame:
    edits = pd.DataFrame(list_edits(home), columns=SKIP_EDITS.names)
    times = {name: edits[name].map(naive) for name in ("recorded_at", "entered_at")}
    return SKIP_EDITS.conform(edits.assign(**times))

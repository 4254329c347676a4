"""Final results that today's prices and checks would not give. Only a rescore replaces one."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime

import pandas as pd
import sqlalchemy as sa

from aftercast.clock import naive
from aftercast.engine.progress import take_snapshot
from aftercast.home import Home
from aftercast.market.instruments import describe
from aftercast.market.schemas import PRICE_BARS
from aftercast.skips import messages
from aftercast.skips.grading import grade
from aftercast.skips.records import IS_FINAL, IS_LIVE
from aftercast.skips.selection import RECORD_FIELDS, read_final
from aftercast.skips.stages import COUNTERFACTUAL_STAGE
from aftercast.store.changes import Change
from aftercast.store.frames import insert_frame, read_frame
from aftercast.store.ledger import batches
from aftercast.store.outbox import REVISED_KIND, Alert
from aftercast.store.tables.skips import skip_results, skip_revisions, skips
from aftercast.windows.grading import SMALLEST_CHANGE, in_parts, is_held_back, with_excess

FIELDS = ["skip_id", "outcome_class", "end_move_pct", "detail"]
_MOVES = ["end_move_pct", "peak_move_pct", "trough_move_pct", "excess_move_pct"]


@dataclass(frozen=True)
class RevisionCheck:
    """What one run found on grading some final results again."""

    # The revised results that were not known, or not in these words: `result_id` and `detail`.
    new: pd.DataFrame
    # The ids of results whose stored note no longer holds.
    cleared: list[int]
    alerts: list[Alert]

    def store(self, conn: sa.Connection) -> None:
        for ids in batches(self.cleared):
            conn.execute(skip_revisions.delete().where(skip_revisions.c.result_id.in_(ids)))
        insert_frame(conn, skip_revisions, self.new)


def check_revisions(home: Home, final: pd.DataFrame, now: datetime) -> RevisionCheck:
    """Grade these final results again, and raise one alert for those that newly differ."""
    revised = find_revisions(home, final, now).rename(columns={"id": "result_id"})
    with home.ledger.read() as conn:
        known = read_frame(conn, skip_revisions.select()).set_index("result_id")["detail"]
    is_new = revised["detail"] != known.reindex(revised["result_id"]).to_numpy()
    looked_at = final.loc[final["scored_at"] <= naive(now), "id"]
    cleared = known.index.intersection(pd.Index(looked_at))
    cleared = cleared.difference(pd.Index(revised.loc[~is_new, "result_id"]))
    new, raised = revised[is_new], []
    if len(new):
        digest = hashlib.sha256(new[["result_id", "detail"]].to_csv(index=False).encode())
        key = f"{REVISED_KIND}:{digest.hexdigest()[:16]}"
        raised = [Alert(key, REVISED_KIND, f"🪞 {messages.revised(new)}")]
    return RevisionCheck(new, cleared.tolist(), raised)


def find_revisions(home: Home, final: pd.DataFrame, now: datetime) -> pd.DataFrame:
    """Select the final results that would now differ or wait, each with a `detail` that says how.

    Bars that are merely gone contradict nothing, so they leave a result alone.
    """
    final = final[final["scored_at"] <= naive(now)]
    details = [_differences(home, part, now) for part in in_parts(final) if len(part)]
    detail = pd.concat(details) if details else pd.Series(dtype="str")
    return final.loc[detail.index].assign(detail=detail).sort_values(["expiry", "skip_id"])


def read_affected(conn: sa.Connection, changes: Sequence[Change]) -> pd.DataFrame:
    """Read the final results whose own prices, or whose benchmark's, these changes touch."""
    instruments = describe(conn)
    by_year: dict[int, dict[int | None, date]] = {}
    for change in changes:
        if change.topic == PRICE_BARS.name:
            by_year.setdefault(change.since.year, {})[change.subject] = change.since
    touched: list[sa.ColumnElement[bool]] = []
    for since in by_year.values():
        symbols = [instruments[id].symbol for id in since if id in instruments]
        own = skips.c.instrument_id.in_(since) | skip_results.c.benchmark.in_(symbols)
        recent = skips.c.expiry >= min(since.values())
        touched.append(recent if None in since else recent & own)
    # A query each, so that the usual one, for the last few days, can use the index on expiry.
    found = [read_final(conn, condition) for condition in touched or [sa.false()]]
    return pd.concat(found).drop_duplicates("id", ignore_index=True)


def notice_of_new_prices(home: Home) -> str | None:
    """Say which final results are contradicted by the prices stored since the last run."""
    unseen = take_snapshot(home, COUNTERFACTUAL_STAGE).unseen
    with home.ledger.read() as conn:
        final = read_affected(conn, unseen)
    revised = find_revisions(home, final, home.now())
    return messages.revised(revised) if len(revised) else None


def read_known(home: Home) -> pd.DataFrame:
    """Read the `skip_id` and `detail` of the final results that runs have found revised."""
    query = sa.select(skips.c.skip_id, skip_revisions.c.detail).where(IS_LIVE, IS_FINAL)
    query = query.select_from(skip_revisions.join(skip_results).join(skips))
    with home.ledger.read() as conn:
        return read_frame(conn, query.order_by(skips.c.expiry, skips.c.skip_id))


def _differences(home: Home, final: pd.DataFrame, now: datetime) -> "pd.Series[str]":
    fresh, _ = grade(home, final[RECORD_FIELDS], now)
    fresh = with_excess(home, fresh.assign(benchmark=final["benchmark"]), now, hourly=True)
    scored = fresh["status"] == "scored"
    off = (fresh[_MOVES] - final[_MOVES]).abs().round(6) >= SMALLEST_CHANGE
    # Under other thresholds a class may differ although no price does.
    comparable = final["thresholds"] == home.settings.skips.thresholds.model_dump_json()
    classes = fresh["outcome_class"].astype("str").where(comparable)
    changed = scored & (off.any(axis=1) | (comparable & (classes != final["outcome_class"])))
    held = is_held_back(fresh)
    doubted = scored & fresh["price_doubtful"] & final["price_doubt"].isna()

    detail = ("it would not be scored: " + fresh["detail"]).where(held, messages.NOW_DOUBTFUL)
    first_off = off[changed].to_numpy().argmax(axis=1)
    old, new = (frame.loc[changed, _MOVES].to_numpy(float) for frame in (final, fresh))
    differences = [
        messages.would_be(_MOVES[at], was[at], is_now[at], outcome_class)
        for at, was, is_now, outcome_class in zip(
            first_off, old, new, classes[changed], strict=True
        )
    ]
    detail[changed] = pd.Series(differences, final.index[changed], "str")
    return detail[changed | held | doubted].astype("str")

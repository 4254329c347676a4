"""The Friday digest. Its key is its Friday, so no rerun can send it twice."""

from collections.abc import Iterator
from datetime import date, datetime
from typing import Any

import pandas as pd
import sqlalchemy as sa

from aftercast.clock import DAY, naive
from aftercast.engine.progress import read_progress
from aftercast.engine.stages import Cadence
from aftercast.home import Home
from aftercast.skips.messages import unscored_line
from aftercast.skips.records import IS_LIVE
from aftercast.skips.results import counterfactuals
from aftercast.skips.schemas import COUNTERFACTUALS
from aftercast.skips.scorecard import text as words
from aftercast.skips.scorecard.schema import TOO_EARLY
from aftercast.skips.scorecard.tally import is_doubtful, tally_of
from aftercast.store.frames import read_frame
from aftercast.store.outbox import Alert
from aftercast.store.tables.outbox import outbox
from aftercast.store.tables.skips import skips
from aftercast.weeks import WEEK, Week, weeks_between
from aftercast.windows.outcomes import DODGED, MISSED
from aftercast.windows.scoring import trade_side
from aftercast.wording import counted, shortened, signed_pct

KIND = "friday_digest"
MOST_REASONS = 5


def friday_digests(home: Home) -> list[Alert]:
    """Write a digest for each week since the last one in which a skip was made or came due.

    A week knows only the skips entered by its end, so importing history brings no old digests.
    """
    with home.ledger.read() as conn:
        graded = read_progress(conn).get(COUNTERFACTUALS.name)
        if graded is None:
            return []
        through = min(graded.through, Cadence.DAILY.last_done(home.now())).date()
        weeks = list(weeks_between(_first_owed(conn), through, home.settings.zone))
        if not weeks:
            return []
        query = sa.select(skips.c.skip_id, skips.c.date, skips.c.expiry, skips.c.recorded_at)
        records = read_frame(conn, query.where(IS_LIVE, skips.c.expiry >= weeks[0].first))
    busy = []
    for week in weeks:
        known = records[records["recorded_at"] <= naive(week.ends_at)]
        made, due = (
            known["skip_id"][known[day].between(naive(week.first), naive(week.last))]
            for day in ("date", "expiry")
        )
        if len(made) or len(due):
            busy.append((week, len(made), due))
    if not busy:
        return []
    results, today = counterfactuals(home), home.today()
    alerts = []
    for week, made_count, due in busy:
        lines = list(_week_lines(week, made_count, results[results["skip_id"].isin(due)]))
        if week == busy[-1][0]:
            lines += _verdict_lines(tally_of(home, results))
        if today > week.friday + DAY:
            lines.append(f"Sent late, on {today}.")
        alerts.append(Alert(f"{KIND}:{week.friday}", KIND, "\n".join(lines)))
    return alerts


def _first_owed(conn: sa.Connection) -> date:
    if last := conn.scalar(sa.select(sa.func.max(outbox.c.key)).where(outbox.c.kind == KIND)):
        return date.fromisoformat(last.removeprefix(f"{KIND}:")) + DAY
    began: datetime | None = conn.scalar(sa.select(sa.func.min(skips.c.recorded_at)))
    return began.date() if began else date.max - 2 * WEEK


def _week_lines(week: Week, made: int, due: pd.DataFrame) -> Iterator[str]:
    doubtful = is_doubtful(due)
    scored = due[(due["status"] == "scored") & ~doubtful]
    scored = scored.assign(move=trade_side(scored))
    yield f"📅 YOUR WEEK IN SKIPS — {week.friday}"
    yield f"New skips: {made}"
    yield f"Windows ended: {len(due)}, of which {len(scored)} scored"
    for what, classes in (("Missed", MISSED), ("Dodged", DODGED)):
        alike = scored[scored["outcome_class"].isin(classes)]
        if len(alike):
            top = alike.iloc[alike["move"].abs().argmax()]
            trade = f"{top.ticker}{' short' if top.side == 'short' else ''}"
            reason = shortened(top.skip_reason, 40)
            yield f"{what}: {len(alike)}. Biggest: {trade} {signed_pct(top.move)} ({reason})"
    if doubtful.any():
        yield words.doubtful_text(doubtful.sum())
    if len(stuck := due[~due["status"].isin(["scored", "open"])]):
        yield unscored_line(stuck)


def _verdict_lines(card: pd.DataFrame) -> Iterator[str]:
    decided: list[Any] = list(card[card["verdict"] != TOO_EARLY].itertuples())
    yield f"\nSo far, with {counted(card['scored'].sum(), 'skip')} scored:"
    for row in decided[:MOST_REASONS]:
        yield (
            f"“{shortened(row.group, 40)}” is {row.verdict}: "
            f"{signed_pct(row.mean_excess_pct)} against the benchmark "
            f"({words.interval_text(row)})."
        )
    if len(decided) > MOST_REASONS:
        yield f"{len(decided) - MOST_REASONS} more verdicts are in `aftercast skip scorecard`."
    if len(decided) < len(card):
        yield f"For {'every other' if decided else 'every'} reason it is {TOO_EARLY}."
    yield words.HOW_TO_READ

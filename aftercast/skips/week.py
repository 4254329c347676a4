"""Skips in the weekly review: the windows that ended, and the open skips' moves so far."""

from collections.abc import Iterator
from datetime import date
from typing import Any

import pandas as pd
import sqlalchemy as sa

from aftercast.clock import DAY, naive
from aftercast.evidence.verdicts import TOO_EARLY
from aftercast.home import Home
from aftercast.skips.grading import grade
from aftercast.skips.messages import plans_line, unscored_line
from aftercast.skips.plans.text import plan_text
from aftercast.skips.results import counterfactuals, renamed
from aftercast.skips.rows import skip_ref
from aftercast.skips.scorecard import text as words
from aftercast.skips.scorecard.cards import Scorecard, scorecard_of
from aftercast.skips.scorecard.schema import ALIKE
from aftercast.skips.scorecard.tally import is_doubtful, made_by
from aftercast.skips.selection import read_live, with_due_at
from aftercast.skips.so_far import moves_so_far
from aftercast.store.frames import is_among
from aftercast.store.tables.skips import skips
from aftercast.weekly import Listing, WeekItem, WeekPart, WeekScope
from aftercast.windows.outcomes import DODGED, MISSED
from aftercast.windows.scoring import trade_side
from aftercast.wording import counted, first_few, shortened, signed_pct

MOST_REASONS = 5
MOST_CAUSES = 4
_MOVES = {"move_pct": "move", "excess_pct": "excess"}
_PLAN_AND_REASON = {"plan": "plan", "text": "reason"}
_SCORED = {"subject": "skip", "date": "ended", **_MOVES, "status": "result", **_PLAN_AND_REASON}
_UNSCORED = {"subject": "skip", "date": "ended", "status": "status", "text": "why"}
_OPEN = {"subject": "skip", "date": "close of", **_MOVES, **_PLAN_AND_REASON}


def week_part(home: Home, scope: WeekScope) -> WeekPart:
    week = scope.week
    with home.ledger.read() as conn:
        known = sa.and_(skips.c.recorded_at <= scope.entered_by, skips.c.date <= week.last)
        # A coin's window that ends on Friday comes due after midnight, and so in the next week.
        records = with_due_at(conn, read_live(conn, known, skips.c.expiry >= week.first - DAY))
    records = records.loc[made_by(renamed(records), scope.end).index]
    records = records[records["due_at"] > naive(scope.start)]
    if records.empty:
        return WeekPart()
    is_open = records["due_at"] > naive(scope.end)
    made = int((records["date"] >= naive(week.first)).sum())
    results = counterfactuals(home, None if scope.context else records["date"].min().date())
    due = results[is_among(results["skip_id"], records.loc[~is_open, "skip_id"])]
    due = _still_awaited(home, due, records, scope)
    summary, listings, warnings = [f"New skips: {made}", *due_lines(due)], _due_listings(due), []
    if is_open.any() and not scope.short:
        so_far = moves_so_far(home, records[is_open], scope)
        summary.append(f"Still open: {len(so_far)}")
        listings.append(_open_listing(so_far))
        warnings = list(_price_warnings(so_far))
    if later := (records["recorded_at"] > naive(scope.end + DAY)).sum():
        summary.append(f"This includes {counted(later, 'skip')} that you entered later.")
    verdicts = list(verdict_lines(scorecard_of(home, results))) if scope.context else []
    return WeekPart(summary, listings, warnings, verdicts, eventful=bool(made or len(due)))


def _still_awaited(
    home: Home, due: pd.DataFrame, records: pd.DataFrame, scope: WeekScope
) -> pd.DataFrame:
    """Show as pending the skips whose missing bars were given up on only after the week."""
    given_up = due.loc[due["status"].isin(["no_data", "incomplete"]), "skip_id"]
    if given_up.empty:
        return due
    then, _ = grade(home, records[is_among(records["skip_id"], given_up)], scope.end)
    cause = due["skip_id"].map(then[then["status"] == "pending"].set_index("skip_id")["detail"])
    status = due["status"].mask(cause.notna(), "pending")
    return due.assign(status=status, detail=due["detail"].mask(cause.notna(), cause))


def due_lines(due: pd.DataFrame) -> Iterator[str]:
    """Sum up the rows of `counterfactuals` that came due."""
    doubtful, scored = is_doubtful(due), _biggest_first(due[_is_sound(due)])
    yield f"Windows ended: {len(due)}, of which {len(scored)} scored"
    for what, classes in (("Missed", MISSED), ("Dodged", DODGED)):
        if len(alike := scored[scored["outcome_class"].isin(classes)]):
            top: Any = next(alike.itertuples())
            trade, reason = _trade(top.ticker, top.side), shortened(top.skip_reason, 40)
            line = f"{what}: {len(alike)}. Biggest: {trade} {signed_pct(top.move)} ({reason})"
            yield line + (f". Its plan: {plan}" if (plan := plan_text(top._asdict())) else "")
    if len(planned := scored[scored["plan_result"].notna()]):
        yield plans_line(planned)
    if doubtful.any():
        yield words.doubtful_text(doubtful.sum())
    if len(stuck := due[due["status"] != "scored"]):
        yield unscored_line(stuck)


def _is_sound(due: pd.DataFrame) -> "pd.Series[bool]":
    return (due["status"] == "scored") & ~is_doubtful(due)


def _biggest_first(rows: pd.DataFrame) -> pd.DataFrame:
    """Add `move` and `excess` from the trade's side, and sort by the move's size, either way."""
    rows = rows.assign(move=trade_side(rows), excess=trade_side(rows, "excess_move_pct"))
    return rows.sort_values("move", key=abs, ascending=False, kind="stable")


def _trade(name: str, side: str) -> str:
    return f"{name} short" if side == "short" else name


def _due_listings(due: pd.DataFrame) -> list[Listing]:
    scored: list[Any] = list(_biggest_first(due[_is_sound(due)]).itertuples())
    by_kind: dict[str, list[WeekItem]] = {"missed": [], "dodged": [], "scored": []}
    for row in scored:
        outcome = row.outcome_class
        kind = "missed" if outcome in MISSED else "dodged" if outcome in DODGED else "scored"
        text = _reason(row.skip_reason, row.side)
        by_kind[kind].append(_item(row, row.expiry.date(), outcome, text))
    rest: list[Any] = list(due[~_is_sound(due)].itertuples())
    unscored = [
        WeekItem(row.skip_id, row.expiry.date(), status, text=row.detail, opens=skip_ref(row))
        for row in rest
        for status in ["doubtful" if row.status == "scored" else row.status]
    ]
    return [
        Listing("missed", "Missed", _SCORED, by_kind["missed"]),
        Listing("dodged", "Dodged", _SCORED, by_kind["dodged"]),
        Listing("scored", "Neither missed nor dodged", _SCORED, by_kind["scored"]),
        Listing("unscored", "Due, but not counted", _UNSCORED, unscored),
    ]


def _item(row: Any, day: date | None, status: str, text: str) -> WeekItem:
    plan = plan_text(row._asdict(), brief=True) or None
    figures = row.move, row.excess, text, plan, row.plan_r
    return WeekItem(row.skip_id, day, status, *figures, opens=skip_ref(row))


def _reason(reason: str, side: str) -> str:
    return f"short: {reason}" if side == "short" else reason


def _open_listing(so_far: pd.DataFrame) -> Listing:
    rows: list[Any] = list(_biggest_first(so_far).itertuples())
    items = []
    for row in rows:
        notes = [f"ends {row.expiry.date()}"]
        if pd.notna(row.detail):
            notes.append("no move can be told" if pd.isna(row.move) else "later prices are missing")
        elif pd.isna(row.move):
            notes.append("no close since the skip")
        text = f"{_reason(row.reason, row.side)} ({'; '.join(notes)})"
        through = row.through.date() if pd.notna(row.through) else None
        items.append(_item(row, through, "open", text))
    return Listing("open", "Still open, so far", _OPEN, items, provisional=True)


def _price_warnings(so_far: pd.DataFrame) -> Iterator[str]:
    """Say why open skips have no move or an old one, the commonest causes first."""
    by_cause = so_far.groupby("detail")["skip_id"].agg(list).items()
    causes = sorted(by_cause, key=lambda cause: -len(cause[1]))
    for cause, skip_ids in causes[:MOST_CAUSES]:
        yield f"No current move for {first_few(skip_ids, 3)}: {str(cause).rstrip('.')}."
    if rest := [skip_id for _, skip_ids in causes[MOST_CAUSES:] for skip_id in skip_ids]:
        yield f"No current move for {first_few(rest, 3)} either, for other causes."


def verdict_lines(card: Scorecard) -> Iterator[str]:
    """Give the reasons that have a verdict, or say that it is one for all skips alike."""
    rows = card.rows
    decided: list[Any] = list(rows[~rows["verdict"].isin([TOO_EARLY, ALIKE])].itertuples())
    yield f"So far, with {counted(rows['scored'].sum(), 'skip')} scored:"
    for row in decided[:MOST_REASONS]:
        yield (
            f"“{shortened(row.group, 40)}” is {row.verdict}: "
            f"{signed_pct(row.mean_excess_pct)} against the benchmark "
            f"({words.interval_text(row)}). {words.hindsight_text(row)}"
        ).rstrip()
    if rest := decided[MOST_REASONS:]:
        yield f"`aftercast skip scorecard` has {counted(len(rest), 'more verdict')}."
    if card.alike:
        yield words.alike_text(card.total.iloc[0])
    elif len(decided) < len(rows):
        yield f"For {'every other' if decided else 'every'} reason it is {TOO_EARLY}."
    yield words.HOW_TO_READ

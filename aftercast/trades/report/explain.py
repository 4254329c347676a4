"""Where a decision's grades came from."""

from datetime import date
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from aftercast.errors import InputError
from aftercast.explanation import Explanation
from aftercast.home import Home
from aftercast.market.instruments import lookup
from aftercast.market.symbols import normalise
from aftercast.trades import grading
from aftercast.trades.journal import Journal, load_journal
from aftercast.wording import counted, first_few

_RECORD = ("account", "ticker", "date", "side", "kind", "quantity", "price", "currency")
_LABELS = ("habits", "setup_type", "reason")


def explain_decision(
    home: Home,
    ticker: str,
    day: date | None = None,
    side: str | None = None,
    account: str | None = None,
) -> Explanation:
    """Explain the one decision that fits, or without a date the latest."""
    journal, symbol = load_journal(home, home.now()), normalise(ticker, home.settings)
    with home.ledger.read() as conn:
        instrument_id = lookup(conn, symbol, day)
    made = journal.decisions
    made = made[(made["instrument_id"] == instrument_id) | (made["ticker"] == symbol)]
    for name, wanted in (("side", side), ("account", account)):
        made = made[made[name].str.casefold() == wanted.casefold()] if wanted else made
    fitting = made[made["date"] == (pd.Timestamp(day) if day else made["date"].max())]
    if fitting.empty:
        days = [f"{each:%Y-%m-%d}" for each in sorted(set(made["date"]), reverse=True)]
        known = (
            f"It has some on {first_few(days)}"
            if days
            else "`aftercast trade decisions` lists them"
        )
        raise InputError(f"There is no such decision in {symbol}. {known}.")
    if len(fitting) > 1:
        which = first_few((fitting["side"] + " in " + fitting["account"]).tolist())
        raise InputError(f"That day has several: {which}. Add --side or --account.")
    key = ["account", "instrument_id", "date", "side"]
    rows = grading.decisions(home, journal, fitting["date"].iloc[0].date()).merge(fitting[key])
    return explain_grades(next(fitting.itertuples()), list(rows.itertuples()), journal)


def explain_grades(made: Any, grades: list[Any], journal: Journal) -> Explanation:
    """Explain one of the journal's decisions, given its row of `DECISIONS` for each horizon."""
    first, closes = grades[0], [_closes(grade, journal) for grade in grades]
    fields = {name: getattr(first, name) for name in (*_RECORD, *_LABELS)}
    events = journal.book.adjustments
    own = np.flatnonzero(events["instrument_id"].to_numpy() == first.instrument_id)
    splits: list[Any] = list(events.iloc[own].itertuples()) if len(own) else []
    last = min(max(grade.expiry for grade in grades).date(), journal.now.date())
    bars = {(bar["symbol"], bar["date"]): bar for used in closes for bar in used}
    return Explanation(
        title=f"Trade: {first.side} {first.ticker} on {first.date:%Y-%m-%d}",
        record={k: v for k, v in fields.items() if pd.notna(v)} | {"date": first.date.date()},
        bars=[bars[each] for each in sorted(bars)],
        adjustments=[
            f"A {each.kind} on {each.date:%Y-%m-%d} (source: {each.source}): later prices count "
            f"{each.ratio:.6g} times."
            for each in splits
            if first.date.date() < each.date.date() <= last
        ],
        steps=[_price_step(made), *chain.from_iterable(map(_steps, grades, closes))],
        decision=" ".join(map(_outcome, grades)),
    )


def _closes(grade: Any, journal: Journal) -> list[dict[str, Any]]:
    """List a grade's last close, then the benchmark's two, with factors to its date's shares."""
    book, index = journal.book, journal.benchmark_ids[grade.instrument_id]
    wanted = [(grade.instrument_id, grade.expiry)] if pd.notna(grade.end_move_pct) else []
    wanted += [(index, grade.date), (index, grade.expiry)] if pd.notna(grade.edge_pct) else []
    if not wanted:
        return []
    ids, days = zip(*wanted, strict=True)
    rows = book.last_row(ids, days)
    times = book.bars["factor"].to_numpy()[rows] / book.factor_at(ids, [grade.date] * len(ids))
    closes, sources = book.bars["close"].to_numpy(), book.bars["source"].array
    return [
        {"symbol": book.instruments[own].symbol, "date": book.days[row].item()}
        | {"close": float(closes[row]), "times": round(float(by), 9), "source": sources[row]}
        for own, row, by in zip(ids, rows, times, strict=True)
    ]


def _price_step(made: Any) -> str:
    if pd.isna(made.price):
        return f"Price: unknown, since {made.problem}."
    return (
        f"Price: {made.amount:.10g} / {made.quantity:.10g} shares = {made.price:.7g} "
        f"{made.currency}, over {counted(made.fills, 'fill')}."
    )


def _steps(grade: Any, closes: list[dict[str, Any]]) -> list[str]:
    prices = [bar["close"] * bar["times"] for bar in closes]
    if not prices:
        return []
    steps = [
        f"{grade.horizon_days} days, through {grade.expiry:%Y-%m-%d}: {prices[0]:.7g} / "
        f"{grade.price:.7g} − 1 = {grade.end_move_pct:+.4f}%."
    ]
    if pd.notna(grade.edge_pct):
        steps += [
            f"  {grade.benchmark}: {prices[2]:.7g} / {prices[1]:.7g} − 1 = "
            f"{grade.end_move_pct - grade.excess_move_pct:+.4f}%, so the excess is "
            f"{grade.excess_move_pct:+.4f}%.",
            f"  For a {'buy' if grade.side == 'buy' else 'sale'}, that is an edge of "
            f"{grade.edge_pct:+.4f}%, or {grade.value_added:+,.2f} {grade.currency}.",
        ]
    if pd.notna(grade.versus_kept_pct):
        steps.append(
            f"  The longs that you kept moved {grade.versus_kept_pct + grade.end_move_pct:+.4f}% "
            f"on average, so against them the sale gained {grade.versus_kept_pct:+.4f}%."
        )
    return steps


def _outcome(grade: Any) -> str:
    edge = f", an edge of {grade.edge_pct:+.2f}%" if pd.notna(grade.edge_pct) else ""
    cause = f" ({grade.detail})" if isinstance(grade.detail, str) else ""
    return f"{grade.horizon_days} days: {grade.status}{edge}{cause}."

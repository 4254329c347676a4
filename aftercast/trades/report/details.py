"""What a decision and a round trip open onto in the report."""

import shlex
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from aftercast.charts.axes import day_numbers
from aftercast.charts.prices import closes_between, line, point, price_charts
from aftercast.charts.shapes import Chart, Layer
from aftercast.drilldown import Detail, Key, key_text
from aftercast.explanation import Explanation
from aftercast.trades.journal import Journal
from aftercast.trades.report.explain import explain_grades
from aftercast.trades.report.review import Review

MOST_DECISIONS, MOST_TRIPS = 120, 20
_LEAD = pd.Timedelta(days=20)
_DECISION = ["account", "ticker", "date", "side"]
_TRIP = ["account", "ticker", "opened", "number"]


def decision_details(review: Review, keys: Sequence[Key]) -> dict[Key, Detail]:
    journal, details = review.journal, {}
    made = dict(_find(journal.decisions, _DECISION, keys))
    for key, grades in _find(review.decisions, _DECISION, keys):
        told = explain_grades(made[key][0], grades, journal)
        command = [key[1], key[2], "--side", key[3], "--account", key[0]]
        charts = _decision_charts(grades, review.held.horizon, journal)
        details[key] = Detail(told.title, told, charts, f"explain trade {shlex.join(command)}")
    return details


def trip_details(review: Review, keys: Sequence[Key]) -> dict[Key, Detail]:
    details = {}
    for key, (trip, *_) in _find(review.round_trips, _TRIP, keys):
        title = f"Round trip: {trip.side} {trip.ticker} from {key[2]}"
        record = {name: getattr(trip, name) for name in (*_TRIP[:2], "side", "currency")}
        told = Explanation(title, record, [], [], list(_trip_steps(trip)), _trip_result(trip))
        command = f"trade round-trips {shlex.quote(trip.ticker)}"
        details[key] = Detail(title, told, _trip_charts(trip, review.journal), command)
    return details


def _find(
    rows: pd.DataFrame, columns: list[str], keys: Sequence[Key]
) -> Iterator[tuple[Key, list[Any]]]:
    """Find the rows of each key: an account, a ticker, a date and one more."""
    wanted = {key for key in keys if len(key) == len(columns)}
    days = pd.to_datetime([key[2] for key in wanted], format="%Y-%m-%d", errors="coerce")
    rows = rows[rows[columns[2]].isin(days)]
    found: dict[Key, list[Any]] = {}
    for row in rows[rows["ticker"].isin([key[1] for key in wanted])].itertuples():
        found.setdefault(tuple(key_text(getattr(row, name)) for name in columns), []).append(row)
    return ((key, own) for key, own in found.items() if key in wanted)


def _decision_charts(grades: list[Any], horizon: int, journal: Journal) -> list[Chart]:
    """Chart a decision through the horizon of the review, with the benchmark from its price."""
    book, made = journal.book, next(each for each in grades if each.horizon_days == horizon)
    span = made.date - _LEAD, made.expiry, made.date
    layers = [line("ink", *closes_between(book, made.instrument_id, *span), "Close")]
    index = journal.benchmark_ids[made.instrument_id]
    if pd.notna(made.edge_pct):
        days, closes = closes_between(book, index, made.date, made.expiry, made.date)
        start = book.adjusted("close", book.last_row([index], [made.date]))
        closes = closes / start * book.factor_at([index], [made.date]) * made.price
        layers.append(line("grey dashed", days, closes, f"{made.benchmark}, from your price"))
    layers.append(point("purple", made.date, made.price, "Your price"))
    marks = {made.side: made.date}
    marks |= {f"{g.horizon_days} days": g.expiry for g in grades if g.horizon_days == horizon}
    description = f"{made.ticker} in {made.currency}, in the shares of the decision's date."
    return price_charts(description, layers, marks=marks)


def _trip_charts(trip: Any, journal: Journal) -> list[Chart]:
    book, fills = journal.book, journal.fills
    end = trip.closed if pd.notna(trip.closed) else pd.Timestamp(journal.now.date())
    span = trip.opened - _LEAD, end + _LEAD, trip.opened
    layers = [line("ink", *closes_between(book, trip.instrument_id, *span), "Close")]
    own = fills[fills["instrument_id"] == trip.instrument_id]
    own = own[(own["account"] == trip.account) & own["date"].between(trip.opened, end)]
    shares = book.factor_at(own["instrument_id"], own["date"])
    prices = own["price"].to_numpy() * shares / book.factor_at([trip.instrument_id], [trip.opened])
    days = day_numbers(own["date"])
    for side, style, name in (("buy", "blue", "Bought"), ("sell", "orange square", "Sold")):
        chosen = (own["side"] == side).to_numpy()
        apart = np.column_stack([prices[chosen], np.full(chosen.sum(), np.nan)]).ravel()
        layers.append(Layer(f"{style} large points", days[chosen].repeat(2), apart, name=name))
    description = f"{trip.ticker} in {trip.currency}, in the shares of the day it was opened."
    return price_charts(description, layers)


def _trip_steps(trip: Any) -> Iterator[str]:
    if pd.notna(trip.return_pct):
        yield f"It cost {trip.cost:,.2f} {trip.currency} to open and to add to."
        yield f"Sales less purchases and {trip.fees:,.2f} of fees: {trip.pnl:+,.2f}."
        yield f"{trip.pnl:,.2f} / {trip.cost:,.2f} = {trip.return_pct:+.4f}%."
    if pd.notna(trip.dividends) and trip.dividends:
        yield f"Dividends, which are not in that: {trip.dividends:+,.2f}."
    if pd.notna(trip.mfe_pct):
        yield (
            f"Against its first price it reached {trip.mfe_pct:+.2f}% at best and "
            f"{trip.mae_pct:+.2f}% at worst."
        )
    if pd.notna(trip.r_multiple):
        yield f"Against the loss at its first stop, that is {trip.r_multiple:+.2f}R."


def _trip_result(trip: Any) -> str:
    state = f"Closed on {trip.closed:%Y-%m-%d}" if pd.notna(trip.closed) else "Still open"
    state += f", and valued on {trip.valued_on:%Y-%m-%d}" if pd.notna(trip.valued_on) else ""
    result = f": {trip.return_pct:+.2f}%" if pd.notna(trip.return_pct) else ", without a result"
    return f"{state}{result}." + (f" But {trip.detail}." if pd.notna(trip.detail) else "")

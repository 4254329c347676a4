"""What the trades have been worth, in five sentences. They describe; they never advise."""

import math
from typing import Any

from aftercast.evidence.verdicts import COSTING, TOO_EARLY
from aftercast.trades.report.review import Review
from aftercast.trades.scorecard.groups import NO_HABIT
from aftercast.wording import counted, first_few, money, signed_pct

HABIT_WORDS = {
    "chased": "buying after a rise of over 10%",
    "bought_the_dip": "buying after a fall of over 10%",
    "averaged_down": "adding below your average cost",
    "sold_a_winner": "selling a winner",
    "sold_a_loser": "selling a loser",
    "oversized": "trading over twice your usual size",
}
_SIDES = {"buy": "buying", "sell": "selling"}


def five_sentences(review: Review) -> list[str]:
    if review.evidence.decisions.empty:
        return ["There is no purchase or sale to grade yet."]
    parts = (_activity, _against_the_index, _buying_or_selling, _winners_and_losers, _habits)
    return [sentence(review) for sentence in parts]


def _activity(review: Review) -> str:
    made = review.evidence.decisions
    buys = int((made["side"] == "buy").sum())
    first, last = (f"{day.day} {day:%b %Y}" for day in (made["date"].min(), made["date"].max()))
    when = f"On {first}" if first == last else f"From {first} to {last}"
    symbols = counted(made["instrument_id"].nunique(), "symbol")
    return (
        f"{when} you made {counted(len(made), 'decision')} in {symbols}: "
        f"{buys:,} to buy and {len(made) - buys:,} to sell."
    )


def _against_the_index(review: Review) -> str:
    total = review.summary
    if total is None or math.isnan(total.versus_index):
        return "None of your fills can be compared with the index yet."
    counts = review.valued[review.valued["left_out"].isna()]
    index = first_few(counts["benchmark"].value_counts().index.tolist(), 3)
    which = (
        "your trades" if not total.left_out else f"{len(counts):,} of your {total.fills:,} fills"
    )
    gap = money(abs(total.versus_index), total.currency)
    return (
        f"By {total.as_of.day} {total.as_of:%b %Y}, {which} had "
        f"{_made(total.gain, total.currency)} after fees, where the same money in {index} would "
        f"have {_made(total.index_gain, total.currency)}: you are {gap} "
        f"{'behind' if total.versus_index < 0 else 'ahead'}."
    )


def _buying_or_selling(review: Review) -> str:
    days, currency = review.evidence.horizon, review.journal.base_currency
    added = review.scored.groupby("side")["value"].sum(skipna=False).dropna()
    if added.empty:
        return f"No decision has a {days}-day grade in {currency} yet."
    card = review.cards["side"].set_index("group")
    sides = " and ".join(
        f"your {_SIDES[str(side)]} {_made(value, currency)}" for side, value in added.items()
    )
    worst = str(added.idxmin())
    if added[worst] >= 0 or len(added) == 1:
        blame = ""
    else:
        share = "more of the damage" if added.max() < 0 else "the damage"
        blame = f", so the {_SIDES[worst]} did {share} there"
    # A verdict is on the mean of the decisions, whose sign need not be that of the money.
    shown = [
        f"the average {side.replace('sell', 'sale')}'s {signed_pct(edge)}"
        for side, edge, verdict in card[["mean_edge_pct", "verdict"]].itertuples()
        if verdict != TOO_EARLY
    ]
    luck = (
        f"luck does not explain {' or '.join(shown)}" if shown else "luck alone could explain that"
    )
    return f"Against the index, over the {days} days after each decision, {sides}{blame}; {luck}."


def _winners_and_losers(review: Review) -> str:
    closed = review.round_trips[review.round_trips["closed"].notna()].dropna(subset="pnl")
    won = int((closed["pnl"] > 0).sum())
    trips = f"Of {counted(len(closed), 'closed round trip')}, {won:,} made money"
    trips = trips if len(closed) else "No round trip has closed yet"
    total = review.summary
    if total is None or math.isnan(total.pgr + total.plr):
        return f"{trips}."
    gains = total.realised_gains + total.paper_gains
    losses = total.realised_losses + total.paper_losses
    return (
        f"{trips}, and on days when you sold you took {total.pgr:.0%} of the gains on offer "
        f"({total.realised_gains:,} of {gains:,}) and {total.plr:.0%} of the losses "
        f"({total.realised_losses:,} of {losses:,})."
    )


def _habits(review: Review) -> str:
    card = review.cards["habit"]
    rows: list[Any] = list(card[card["group"] != NO_HABIT].itertuples())
    if found := [row for row in rows if row.verdict != TOO_EARLY]:
        habits = "; ".join(
            f"{HABIT_WORDS[row.group]} {'lost' if row.verdict == COSTING else 'gained'} "
            f"{abs(row.mean_edge_pct):.1f}% on average over {row.scored:,} decisions"
            for row in found
        )
        return f"Against the index, and by more than luck explains, {habits}."
    is_tested = any(row.edge_low_pct < 0 for row in rows)
    so_far = "did better or worse than luck explains" if is_tested else "has enough grades to test"
    return f"No habit, such as chasing a rise or averaging down, {so_far}."


def _made(amount: float, currency: str) -> str:
    return f"{'lost' if amount < 0 else 'made'} {money(abs(amount), currency)}"

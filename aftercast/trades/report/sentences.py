"""What the trades have been worth, in five sentences. They describe; they never advise."""

import math
from itertools import compress
from typing import Any

from aftercast.evidence.verdicts import COSTING, TOO_EARLY
from aftercast.trades.report.review import Review
from aftercast.trades.rules.positions import before_history
from aftercast.trades.scorecard.groups import NO_HABIT
from aftercast.wording import counted, first_few, money, signed_pct

# Where this little is left of two opposite parts, they mostly show how the stocks moved later.
NEARLY_CANCEL = 0.05
HABIT_WORDS = {
    "chased": "buying after a rise of over 10%",
    "bought_the_dip": "buying after a fall of over 10%",
    "averaged_down": "adding below your average cost",
    "sold_a_winner": "selling a winner",
    "sold_a_loser": "selling a loser",
    "oversized": "trading over twice your usual size",
}


def five_sentences(review: Review) -> list[str]:
    if review.evidence.decisions.empty:
        return ["There is no purchase or sale to grade yet."]
    parts = (_activity, _against_the_index, _buying_or_selling, _winners_and_losers, _habits)
    return [sentence(review) for sentence in parts]


def _activity(review: Review) -> str:
    made = review.evidence.decisions
    buys = int((made["side"] == "buy").sum())
    first, last = (f"{day:%Y-%m-%d}" for day in (made["date"].min(), made["date"].max()))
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
    fills = review.journal.fills[review.journal.fills["position"].isin(counts["position"])]
    held_before = fills["nature"].isin(["opening", "transfer"]) | before_history(fills)
    # Selling what then rose is a loss, which an owner who was paid for it would not expect.
    by = "Compared with leaving your earlier holdings alone, by" if held_before.any() else "By"
    return (
        f"{by} {total.as_of:%Y-%m-%d}, {which} had "
        f"{_made(total.gain, total.currency)} after fees, where the same money in "
        f"{index} would have {_made(total.index_gain, total.currency)}: you are {gap} "
        f"{'behind' if total.versus_index < 0 else 'ahead'}."
    )


def _buying_or_selling(review: Review) -> str:
    total, card = review.summary, review.cards["side"].set_index("group")
    if total is None or math.isnan(total.versus_index):
        return "Nor can your buying be told from your selling."
    buying, selling = total.from_buying, total.from_selling
    parts = [
        f"what you bought would have {'trailed' if buying < 0 else 'beaten'} the index by "
        f"{money(abs(buying), total.currency)} had you kept it all",
        f"selling {'cost' if selling < 0 else 'saved'} {money(abs(selling), total.currency)}",
    ]
    told = ", and ".join(compress(parts, (total.bought, total.sold)))
    if total.bought and total.sold:
        told += _whose_doing(review)
    # A verdict is on the mean of the decisions, whose sign need not be that of the money.
    shown = [
        f"the average {side.replace('sell', 'sale')}'s {signed_pct(edge)}"
        for side, edge, verdict in card[["mean_edge_pct", "verdict"]].itertuples()
        if verdict != TOO_EARLY
    ]
    luck = f"luck does not explain {' or '.join(shown)} in {review.held.horizon} days"
    return f"Of that, {told}; {luck if shown else 'nothing shows yet that this is more than luck'}."


def _whose_doing(review: Review) -> str:
    """Name the side behind the result, unless the days after the decisions name the other.

    A stock that rose long after a short trade would otherwise put all the blame on the sale.
    """
    buying, selling = review.summary.from_buying, review.summary.from_selling
    gap = buying + selling
    if abs(gap) <= NEARLY_CANCEL * abs(buying):
        return ", so the two nearly cancel"
    side, other = ("buying", "selling") if abs(buying) > abs(selling) else ("selling", "buying")
    soon = review.scored.groupby("side")["value"].sum().rename(lambda name: f"{name}ing") * gap
    if soon.get(other, 0) > max(soon.get(side, 0), 0):
        return (
            f", though in the {review.held.horizon} days after each decision it was the {other} "
            f"that {'lost' if gap < 0 else 'gained'} more"
        )
    share = "more of " if buying * selling > 0 else ""
    return f", so the {side} {f'did {share}the damage' if gap < 0 else f'earned {share}the lead'}"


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
    card, days = review.cards["habit"], review.evidence.horizon
    rows: list[Any] = list(card[card["group"] != NO_HABIT].itertuples())
    if found := [row for row in rows if row.verdict != TOO_EARLY]:
        habits = "; ".join(
            f"{HABIT_WORDS[row.group]} {'lost' if row.verdict == COSTING else 'gained'} "
            f"{abs(row.mean_edge_pct):.1f}% on average over {row.scored:,} decisions"
            for row in found
        )
        return f"In {days} days against the index, and by more than luck explains, {habits}."
    is_tested = any(row.edge_low_pct < 0 for row in rows)
    tested = f"did better or worse in {days} days than luck explains"
    so_far = tested if is_tested else "has enough grades to test"
    return f"No habit, such as chasing a rise or averaging down, {so_far}."


def _made(amount: float, currency: str) -> str:
    return f"{'lost' if amount < 0 else 'made'} {money(abs(amount), currency)}"

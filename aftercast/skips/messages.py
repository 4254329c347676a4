"""The wording of messages about skips. Every message describes; none advises."""

from collections.abc import Sequence
from datetime import date
from typing import Any

import pandas as pd

from aftercast.skips.plans.text import plan_text, r_text
from aftercast.windows.outcomes import DODGED, MISSED
from aftercast.windows.scoring import trade_side
from aftercast.wording import counted, first_few, one_line

ALERT = "🪞 COUNTERFACTUAL ALERT"

NOW_DOUBTFUL = (
    "its price is far from the bars around its day, and a rescore would mark it as doubtful "
    "(if it is right, `aftercast skip confirm` it)"
)
HOW_TO_RESCORE = (
    "Final results stand until you replace them: `aftercast skip rescore ID --reason WHY` for one, "
    "or `aftercast skip revisions --rescore` for all that `aftercast skip revisions` lists."
)
MOST_CAUSES = 4
MOST_NAMED = 8
_ONE = {"missed winners": "missed winner", "dodged losses": "dodged loss"}


def price_doubt(skip: Any) -> str:
    return (
        f"the price {skip.start_price:.6g} is doubtful, as the bars around that day range from "
        f"{skip.near_low:.6g} to {skip.near_high:.6g}: it raises no alert and counts in no average "
        f"until you `aftercast skip confirm {skip.skip_id}`, or correct it with `skip edit`"
    )


def doubtful_line(doubtful: pd.DataFrame) -> str:
    return (
        f"Doubtful price, left out of the averages: {first_few(doubtful['skip_id'].tolist(), 3)} "
        "(`aftercast skip confirm ID`, or `skip edit ID --price P`)"
    )


def would_be(move: str, was: float, is_now: float, outcome_class: str | float) -> str:
    """Say how a final result's move differs on today's prices. An unknown class is NaN."""
    called = f" ({outcome_class})" if isinstance(outcome_class, str) else ""
    name = move.removesuffix("_pct").replace("_", " ")
    return f"its {name} of {was:+.2f}% is {is_now:+.2f}% on today's prices{called}"


def revised(revisions: pd.DataFrame) -> str:
    """Say which final results today's prices contradict, and offer the rescore."""
    first = revisions.iloc[0]
    count = counted(len(revisions), "final result")
    others = first_few(revisions["skip_id"].iloc[1:].tolist(), 3)
    return (
        f"{count} would change if scored again. {first['skip_id']}: {first['detail']}."
        f"{f' Also {others}.' if others else ''}\n{HOW_TO_RESCORE}"
    )


def extreme_winner(skip: Any) -> str:
    trade = " short" if skip.side == "short" else ""
    plan = plan_text(skip._asdict())
    return (
        f"{ALERT}\nMissed extreme winner: {skip.ticker}{trade}, skipped {skip.date:%Y-%m-%d} at "
        f"{skip.start_price:.6g} {skip.currency}.\nIt closed at {skip.end_price:.6g} "
        f"({skip.end_move_pct:+.1f}%) by {skip.expiry:%Y-%m-%d}.\n"
        + (f"Your plan: {plan}.\n" if plan else "")
        + f"Reason: {one_line(skip.reason)}"
    )


def weekly_pattern(what: str, week: str, skips: Sequence[Any]) -> str:
    """Tell of a pattern by its first skips. Each says how many are `alike`, and `out_of` what."""
    moves = ", ".join(map(_move_and_plan, skips[:MOST_NAMED]))
    moves += ", …" if skips[0].alike > MOST_NAMED else ""
    count, out_of = counted(skips[0].alike, _ONE[what], what), skips[0].out_of
    reason = one_line(skips[0].reason)
    if skips[0].decided_together and isinstance(skips[0].cluster_name, str):
        cluster = one_line(skips[0].cluster_name)
        independence = f"They were one cluster ({cluster}), so one decision."
    else:
        independence = "They were not one cluster."
    return (
        f'{ALERT}\n{count} out of {counted(out_of, "skip")} for "{reason}" that '
        f"expired in {week}: {moves}.\n{independence}"
    )


def _move_and_plan(skip: Any) -> str:
    plan = plan_text(skip._asdict(), brief=True)
    return f"{skip.ticker} {skip.trade_move:+.1f}%" + (f" (plan: {plan})" if plan else "")


def plans_line(planned: pd.DataFrame) -> str:
    """Count how these plans ended, with their mean in R."""
    counts = planned["plan_result"].replace("both", "stopped").value_counts()
    ends = ", ".join(f"{count} {str(name).replace('_', ' ')}" for name, count in counts.items())
    mean = r_text(planned["plan_r"].mean())
    return f"Plans: {ends}" + (f"; mean {mean}" if mean else "")


def doubtful_skip(skip: Any) -> str:
    return f"🪞 Check skip {skip.skip_id}: {skip.detail}."


def unscored_line(unscored: pd.DataFrame) -> str:
    """Say how many due skips could not be scored, and give the commonest causes."""
    tickers: dict[tuple[str, str], list[str]] = {}
    for status, cause, ticker in unscored[["status", "detail", "ticker"]].to_numpy().tolist():
        tickers.setdefault((status, cause), []).append(ticker)
    causes = sorted(tickers.items(), key=lambda cause: -len(cause[1]))
    parts = [
        f"{len(whose)} {status} ({cause}) for {first_few(sorted(set(whose)), 3)}"
        for (status, cause), whose in causes[:MOST_CAUSES]
    ]
    if rest := sum(len(whose) for _, whose in causes[MOST_CAUSES:]):
        parts.append(f"{rest} more (see `aftercast counterfactuals`)")
    return f"Could not score: {len(unscored)} due: {'; '.join(parts)}"


def digest(day: date, scored: pd.DataFrame, unscored: pd.DataFrame, fired: int, muted: int) -> str:
    doubtful, sound = scored[scored["price_doubtful"]], scored[~scored["price_doubtful"]]

    def tally(classes: Sequence[str]) -> str:
        moves = trade_side(sound)[sound["outcome_class"].isin(classes)]
        return f"{len(moves)} (avg {moves.mean():+.1f}%)" if len(moves) else "0"

    lines = [
        f"🪞 COUNTERFACTUALS — {day}",
        f"Scored: {counted(len(scored), 'skipped setup')} (window elapsed)",
        f"Validated skips: {(sound['outcome_class'] == 'validated_skip').sum()}",
        f"Missed winners: {tally(MISSED)}",
        f"Dodged losses: {tally(DODGED)}",
        f"Alerts fired: {fired}",
    ]
    if len(planned := sound[sound["plan_result"].notna()]):
        lines.append(plans_line(planned))
    if muted:
        lines.append(f"Muted as history: {muted}")
    if len(doubtful):
        lines.append(doubtful_line(doubtful))
    if len(unscored):
        lines.append(unscored_line(unscored))
    return "\n".join(lines)

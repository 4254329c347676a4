"""The scorecard in words, for a terminal, a chat or a page. It describes; it never advises."""

import math
from collections.abc import Sequence
from typing import Any

import pandas as pd

from aftercast.evidence.rows import MOST_NEEDED, range_text
from aftercast.evidence.verdicts import COULD_BE_LUCK, TOO_EARLY
from aftercast.settings.report import ScorecardSettings
from aftercast.skips.history import PLAN
from aftercast.skips.plans.text import money_text, r_text
from aftercast.skips.scorecard.schema import ALIKE, LEFT_OUT, PLAN_ENDS
from aftercast.windows.outcomes import CLASSES
from aftercast.wording import UNKNOWN, counted, shortened, signed_pct

NO_SKIPS = "No skips yet. Log one with `aftercast skip add TICKER --price P --reason R`."
HOW_TO_READ = (
    "Moves are those of the trade you passed on, so a plus is a gain that you missed. "
    "This describes the past and proposes no trade."
)
_WORDS = ("missed big", "missed", "neutral", "validated", "dodged", "dodged big")
CLASS_WORDS = dict(zip(CLASSES, _WORDS, strict=True))
ABOUT_NEEDS = "How many more skips a verdict needs is rough: it assumes that the mean holds."
ABOUT_PLANS = "Plans are before costs and slippage, and no verdict rests on them."


def rate_text(row: Any, name: str) -> str:
    """Write `missed_rate` or `dodged_rate` with its interval, such as "25% (16–37)"."""
    rate, low, high = (getattr(row, f"{name}{end}") for end in ("", "_low", "_high"))
    return UNKNOWN if math.isnan(rate) else f"{rate:.0%} ({low * 100:.0f}–{high * 100:.0f})"


def interval_text(row: Any) -> str:
    return range_text(row.excess_low_pct, row.excess_high_pct)


def unscored_text(row: Any) -> str:
    """Count what is not scored, such as "3 open, 1 no data". It is empty if all is scored."""
    counts = {status.replace("_", " "): getattr(row, status) for status in LEFT_OUT}
    return ", ".join(f"{count:,} {status}" for status, count in counts.items() if count)


def doubtful_text(count: int) -> str:
    return (
        f"Left out: {counted(count, 'skip')} with a doubtful price. "
        "If the price is right, `aftercast skip confirm ID` counts the skip."
    )


def why_text(row: Any, rules: ScorecardSettings) -> str:
    """Say what a row's verdict rests on, or what it still lacks."""
    return " ".join(filter(None, [_grounds(row, rules), hindsight_text(row)]))


def _grounds(row: Any, rules: ScorecardSettings) -> str:
    if row.doubtful and not row.scored:
        return "Its only results are of skips with a doubtful price."
    if not row.scored:
        return "None of its skips is scored yet."
    if row.benchmarked < min(row.scored, rules.min_skips):
        return (
            f"The benchmark's prices are missing for {row.scored - row.benchmarked:,} of its "
            f"{counted(row.scored, 'scored skip')}."
        )
    if row.benchmarked < rules.min_skips:
        needed = counted(rules.min_skips, "scored skip")
        return f"A verdict needs {needed}, and it has {row.benchmarked}."
    if row.weeks < rules.min_weeks:
        return f"A verdict needs skips from {rules.min_weeks} different weeks, not {row.weeks}."
    if row.verdict == TOO_EARLY:
        return (
            f"{COULD_BE_LUCK}: anything from {interval_text(row)} against the benchmark fits. "
            f"If its mean held, a verdict would take {needs_text(row)}."
        )
    ending = "as your other skips did" if row.verdict == ALIKE else "more than luck explains"
    return f"The trades you passed on {_did(row)} on average: {ending}."


def _did(row: Any) -> str:
    way = "beat" if row.mean_excess_pct > 0 else "trailed"
    return f"{way} the benchmark by {abs(row.mean_excess_pct):.1f}%"


def needs_text(row: Any) -> str:
    """Say how many more skips a row needs for a verdict. It is empty for one that has it."""
    if row.verdict != TOO_EARLY:
        return ""
    if pd.isna(row.more_needed):
        return f"over {MOST_NEEDED:,} more skips"
    roughly = "at least" if math.isnan(row.excess_low_pct) else "about"
    return f"{roughly} {counted(int(row.more_needed), 'more skip')}"


def hindsight_text(row: Any) -> str:
    if not row.relabelled:
        return ""
    return (
        f"{counted(row.relabelled, 'skip')} moved into or out of it after the result was known, "
        "and hindsight can make any label look costly."
    )


def alike_text(total: Any) -> str:
    return (
        f"All your skips {_did(total)} alike, on average ({interval_text(total)}). No row stands "
        "out, so that is about the setups that you look at, and not about any one reason."
    )


def late_edits_text(kind: str, count: int) -> str:
    what = (
        "its plan written or changed"
        if kind == PLAN
        else "its price, date, window or side corrected"
    )
    what = what if count == 1 else what.replace("its", "their", 1)
    return f"{counted(count, 'skip')} had {what} after the result was known."


def plans_text(row: Any) -> str:
    """Sum up a row's plans, such as "6 stopped, 3 target; mean +0.2R". Empty if it has none."""
    counts = {end.replace("_", " "): getattr(row, f"plans_{end}") for end in PLAN_ENDS}
    ends = ", ".join(f"{count:,} {end}" for end, count in counts.items() if count)
    mean, money = r_text(row.mean_plan_r, 2), money_text(row.plan_pnl, row.plan_currency)
    if money and row.plans_sized < row.plans - row.plans_not_entered:
        money += f" on the {row.plans_sized:,} with a size"
    return "; ".join(filter(None, [ends, mean and f"mean {mean}", money]))


def lacks_something(row: Any) -> bool:
    """Tell whether a row has no verdict for want of skips or prices."""
    return row.verdict == TOO_EARLY and not row.why.startswith(COULD_BE_LUCK)


def scorecard_text(card: pd.DataFrame, most_rows: int = 20, notes: Sequence[str] = ()) -> str:
    """Write a paragraph for each row, with lines short enough for a phone."""
    if card.empty:
        return NO_SKIPS
    paragraphs = [paragraph(row) for row in card.head(most_rows).itertuples()]
    if len(rest := card.iloc[most_rows:]):
        paragraphs.append(
            f"`aftercast skip scorecard` has {counted(len(rest), 'more row')}, with "
            f"{counted(rest['skips'].sum(), 'skip')}."
        )
    if doubtful := card["doubtful"].sum():
        paragraphs.append(doubtful_text(doubtful))
    return "\n\n".join([*paragraphs, *notes, HOW_TO_READ])


def paragraph(row: Any) -> str:
    counts = ", ".join(filter(None, [f"{row.scored:,} scored", unscored_text(row)]))
    lines = [f"{shortened(row.group)} ({counts})"]
    if row.scored:
        lines += [
            f"Missed {rate_text(row, 'missed_rate')}, dodged {rate_text(row, 'dodged_rate')}",
            f"Mean move {signed_pct(row.mean_move_pct)}, median {signed_pct(row.median_move_pct)}",
        ]
    if row.plans:
        lines.append(f"Plans: {plans_text(row)}")
    return "\n".join([*lines, f"{row.verdict.capitalize()}. {row.why}"])

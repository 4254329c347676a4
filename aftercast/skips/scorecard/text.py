"""The scorecard in words, for a terminal, a chat or a page. It describes; it never advises."""

import math
from typing import Any

import pandas as pd

from aftercast.evidence.rows import range_text
from aftercast.settings.report import ScorecardSettings
from aftercast.skips.scorecard.schema import COSTING, LEFT_OUT, TOO_EARLY
from aftercast.windows.outcomes import CLASSES
from aftercast.wording import UNKNOWN, counted, shortened, signed_pct

NO_SKIPS = "No skips yet. Log one with `aftercast skip add TICKER --price P --reason R`."
HOW_TO_READ = (
    "Moves are those of the trade you passed on, so a plus is a gain that you missed. "
    "This describes the past and proposes no trade."
)
_WORDS = ("missed big", "missed", "neutral", "validated", "dodged", "dodged big")
CLASS_WORDS = dict(zip(CLASSES, _WORDS, strict=True))
COULD_BE_LUCK = "It could be luck"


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
    if row.doubtful and not row.scored:
        return "Its only results are of skips with a doubtful price."
    if not row.scored:
        return "None of its skips is scored yet."
    if row.benchmarked < min(row.scored, rules.min_skips):
        return (
            f"The benchmark's prices are missing for {row.scored - row.benchmarked:,} of its "
            f"{row.scored:,} scored skips."
        )
    if row.benchmarked < rules.min_skips:
        return f"A verdict needs {rules.min_skips} scored skips, and it has {row.benchmarked}."
    if row.weeks < rules.min_weeks:
        return f"A verdict needs skips from {rules.min_weeks} different weeks, not {row.weeks}."
    if row.verdict == TOO_EARLY:
        return f"{COULD_BE_LUCK}: anything from {interval_text(row)} against the benchmark fits."
    return (
        f"The trades you passed on {'beat' if row.verdict == COSTING else 'trailed'} the "
        f"benchmark by {abs(row.mean_excess_pct):.1f}% on average: more than luck explains."
    )


def lacks_something(row: Any) -> bool:
    """Tell whether a row has no verdict for want of skips or prices."""
    return row.verdict == TOO_EARLY and not row.why.startswith(COULD_BE_LUCK)


def scorecard_text(card: pd.DataFrame, most_rows: int = 20) -> str:
    """Write a paragraph for each row, with lines short enough for a phone."""
    if card.empty:
        return NO_SKIPS
    paragraphs = [_paragraph(row) for row in card.head(most_rows).itertuples()]
    if len(rest := card.iloc[most_rows:]):
        paragraphs.append(
            f"{len(rest):,} more rows, with {rest['skips'].sum():,} skips, are in "
            "`aftercast skip scorecard`."
        )
    if doubtful := card["doubtful"].sum():
        paragraphs.append(doubtful_text(doubtful))
    return "\n\n".join([*paragraphs, HOW_TO_READ])


def _paragraph(row: Any) -> str:
    counts = ", ".join(filter(None, [f"{row.scored:,} scored", unscored_text(row)]))
    lines = [f"{shortened(row.group)} ({counts})"]
    if row.scored:
        lines += [
            f"Missed {rate_text(row, 'missed_rate')}, dodged {rate_text(row, 'dodged_rate')}",
            f"Mean move {signed_pct(row.mean_move_pct)}, median {signed_pct(row.median_move_pct)}",
        ]
    return "\n".join([*lines, f"{row.verdict.capitalize()}. {row.why}"])

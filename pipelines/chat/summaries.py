"""Results cut down to what fits a phone. Each says how much it leaves out."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from aftercast.breakers.sentences import condition, value_text
from aftercast.breakers.standings import Standing, breaker_standings
from aftercast.home import Home
from aftercast.plain import plain_rows
from aftercast.skips.results import counterfactuals
from aftercast.skips.schemas import COUNTERFACTUALS, DODGED, MISSED

MOST_LINES = 15
LONGEST_REASON = 60
NO_SKIPS = "No skip is logged yet. To log one, send\nskip NVDA 120.50 chased price"

Row = Mapping[str, Any]


def missed(home: Home) -> str:
    """The misses, beside the dodged losses: misses alone would make every skip look wrong."""
    rows = _latest_first(home)
    if not rows:
        return NO_SKIPS
    scored = [row for row in rows if row["status"] == "scored"]
    winners = [row for row in scored if row["outcome_class"] in MISSED]
    dodged = sum(row["outcome_class"] in DODGED for row in scored)
    lines = [f"🪞 Scored skips: {len(scored)}"]
    if scored:
        lines += [f"Missed winners: {len(winners)}", f"Dodged losses: {dodged}"]
    if unscored := [row for row in rows if row["status"] != "scored"]:
        lines.append(f"Not counted: {_by_status(unscored)}")
    if winners:
        lines += ["", "The latest misses:", *_some(list(map(_line, winners)), "counterfactuals")]
    return "\n".join(lines)


def latest_counterfactuals(home: Home) -> str:
    rows = _latest_first(home)
    if not rows:
        return NO_SKIPS
    rows.sort(key=lambda row: row["status"] == "open")
    lines = _some(list(map(_line, rows)), "counterfactuals")
    return "\n".join([f"🪞 Skips: {_by_status(rows)}", "", *lines])


def breakers(home: Home, ticker: str | None) -> str:
    standings = breaker_standings(home, ticker)
    if not standings:
        return f"No breakers yet. `aftercast breaker set {ticker or 'TICKER'}` sets some up."
    counts = Counter(standing.status for standing in standings)
    heading = f"Breakers: {', '.join(f'{count} {status}' for status, count in counts.items())}"
    return "\n".join([heading, "", *_some(list(map(_breaker_line, standings)), "breaker list")])


def _latest_first(home: Home) -> list[Row]:
    rows: list[Row] = list(plain_rows(counterfactuals(home), COUNTERFACTUALS))
    return sorted(rows, key=lambda row: (row["expiry"], row["skip_date"]), reverse=True)


def _by_status(rows: Sequence[Row]) -> str:
    counts = Counter(row["status"] for row in rows).most_common()
    return ", ".join(f"{count} {status.replace('_', ' ')}" for status, count in counts)


def _line(row: Row) -> str:
    reason = " ".join(row["skip_reason"].split())
    reason = reason if len(reason) <= LONGEST_REASON else reason[: LONGEST_REASON - 1] + "…"
    short = " short" if row["side"] == "short" else ""
    return f"{row['ticker']}{short} {row['skip_date']} ({reason}): {_outcome(row)}"


def _outcome(row: Row) -> str:
    if row["status"] == "open":
        return f"open until {row['expiry']}"
    if row["end_move_pct"] is None:
        return f"not scored, as {row['detail'] or row['status']}"
    partly = "" if row["status"] == "scored" else ", on incomplete prices"
    return f"{row['end_move_pct']:+.1f}%, {row['outcome_class'].replace('_', ' ')}{partly}"


def _breaker_line(standing: Standing) -> str:
    breaker, remarks = standing.breaker, standing.remarks
    if standing.fields["streak"]:
        remarks.insert(0, f"streak {standing.fields['streak']} of {breaker.days}")
    if standing.value is not None:
        remarks.insert(0, f"now {value_text(breaker.metric, standing.value)}")
    line = f"{standing.status} {standing.holding.ticker}: {condition(breaker)}"
    return f"{line} ({'; '.join(remarks)})" if remarks else line


def _some(lines: list[str], command: str) -> list[str]:
    rest = len(lines) - MOST_LINES
    more = [f"…and {rest:,} more: `aftercast {command}` has them all."] if rest > 0 else []
    return lines[:MOST_LINES] + more

"""A breaker in plain words."""

from aftercast.breakers.rules.definitions import METRICS, Breaker, Level
from aftercast.breakers.rules.typed import words_of
from aftercast.wording import counted, one_line

OPERATOR_WORDS = {
    "<": "is below",
    "<=": "is at or below",
    ">": "is above",
    ">=": "is at or above",
    "==": "is",
    "in": "is one of",
}
NOT_WATCHED = "Nothing watches it: it is manual, and only your review changes its status."
AUTOMATIC_METRICS = f"The metrics that are watched automatically are {', '.join(METRICS)}."
_ACRONYMS = {"ndr", "nrr", "grr", "arr", "rpo", "roic", "roe", "eps", "fcf", "ebitda"}


def threshold_text(breaker: Breaker) -> str:
    """Write the threshold as it is typed: `35`, or `DOWNTREND,WEAKENING`."""
    return ",".join(_levels(breaker))


def value_text(metric: str, value: Level | None) -> str:
    if value is None:
        return "unknown"
    return value if isinstance(value, str) else f"{value:.2f}{_unit(metric)}"


def metric_label(metric: str) -> str:
    if metric in METRICS:
        return METRICS[metric].label
    if " " in metric:
        return metric
    words = [word for word in words_of(metric) if word.lower() != "pct"] or [metric]
    return " ".join(
        word.upper() if word.isupper() or word.lower() in _ACRONYMS else word.lower()
        for word in words
    )


def condition(breaker: Breaker) -> str:
    """Word the breaker's condition, such as "RSI is below 35"."""
    if breaker.threshold is True:
        return f"this happens: {metric_label(breaker.metric)}"
    unit = _unit(breaker.metric)
    levels = [text + unit if text[-1].isdigit() else text for text in _levels(breaker)]
    verb = "is" if breaker.operator == "in" else OPERATOR_WORDS[breaker.operator]
    return f"{metric_label(breaker.metric)} {verb} {' or '.join(levels)}"


def shorthand(breaker: Breaker) -> str:
    """Write the condition briefly for a table, such as `rsi < 35`."""
    if breaker.threshold is True:
        return breaker.metric
    return f"{breaker.metric} {breaker.operator} {threshold_text(breaker)}"


def describe(breaker: Breaker) -> str:
    """Word the whole breaker in one sentence."""
    if breaker.automatic:
        once = "in any quarter" if breaker.quarterly else "on any day"
        run = once if breaker.days == 1 else f"for {breaker.days} {breaker.period}s in a row"
        return f"Triggers if {condition(breaker)} {run}; watched automatically."
    period = f" ({one_line(str(breaker.horizon))})" if breaker.horizon else ""
    cadence = counted(breaker.review_cadence_days or 0, "day")
    return f"Triggers if {condition(breaker)}{period}; you review it every {cadence}."


def how_it_is_watched(breaker: Breaker) -> str:
    if not breaker.automatic:
        return f"This needs your check-in. {NOT_WATCHED} You are reminded when a review is due."
    metric = METRICS[breaker.metric]
    when = "in the company's SEC filings" if breaker.quarterly else "after every close"
    return f"This is watched automatically {when}. It measures {metric.meaning}."


def what_the_horizon_means(breaker: Breaker) -> str:
    one = f"one bad {breaker.period.split()[-1]}"
    if breaker.days == 1:
        return f"It needs only 1 {breaker.period}, so {one} will fire it."
    return f"It needs {breaker.days} {breaker.period}s in a row; {one} won't fire it."


def _levels(breaker: Breaker) -> list[str]:
    return [
        str(level).lower() if isinstance(level, bool) else str(level) for level in breaker.levels
    ]


def _unit(metric: str) -> str:
    if metric in METRICS:
        return METRICS[metric].unit
    return "%" if metric.lower().endswith("pct") else ""

"""Turning what a person or a file says into a Breaker, or refusing it with a suggestion."""

import math
import re
import unicodedata
from collections.abc import Collection
from difflib import get_close_matches

from aftercast.breakers.rules.definitions import (
    GAP,
    METRICS,
    MOMENTUM,
    OPERATORS,
    PILLAR,
    REVIEW_STATUSES,
    RSI,
    TREND,
    TREND_STATES,
    Breaker,
    Level,
    Metric,
    Threshold,
)
from aftercast.errors import InputError
from aftercast.settings.breakers import BreakerSettings

MAX_NAME = 80
MAX_TEXT = 20_000
MAX_DAYS = 3650

_OTHER_SPELLINGS = {
    "<": ("lt", "below", "under", "less", "less than", "<<"),
    "<=": ("=<", "≤", "le", "lte", "at most"),
    ">": ("gt", "above", "over", "greater", "greater than", "more than", ">>"),
    ">=": ("=>", "≥", "ge", "gte", "at least"),
    "==": ("=", "===", "eq", "is", "equals"),
    "in": ("one of", "any", "any of", "isin"),
}
_NICKNAMES = {
    RSI: ("rsi14", "14dayrsi", "relativestrength", "relativestrengthindex"),
    GAP: ("dcf", "dcfgap", "gap", "fairvalue", "fairvaluegap", "dcffairvalue", "valuationgap"),
    TREND: ("trend", "pricetrend"),
    MOMENTUM: ("momentum", "momentumpct", "momentumrank", "pricemomentum"),
    PILLAR: ("pillar", "pillaravg", "pillaraverage", "pillarscore", "pillaraveragescore"),
}
_QUARTERLY = re.compile(r"\b(ndr|nrr|grr|rpo|retention|backlog|bookings|churn)\b")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def make_breaker(
    settings: BreakerSettings,
    *,
    metric: object,
    operator: object,
    threshold: object,
    horizon: object = None,
    id: object = None,
    note: object = None,
    type: object = None,
    review_cadence_days: object = None,
    taken: Collection[str] = (),
) -> Breaker:
    """Validate a breaker's fields and fill in defaults. A generated id avoids those `taken`."""
    name = _metric_name(metric, type)
    comparison = _operator(operator)
    level = _threshold(METRICS.get(name), comparison, threshold)
    if name not in METRICS and not name.lower().endswith("pct") and isinstance(level, int | float):
        # Nothing else would say that it is a percentage.
        level = f"{level}%" if keyword(threshold).endswith("%") else level
    label = unique_id(name, taken) if id in (None, "") else short_text(id, "id")
    remark = long_text(note, "note")
    if name not in METRICS:
        cadence = default_cadence(name, settings)
        if review_cadence_days is not None:
            cadence = whole_days(review_cadence_days, "review cadence")
        period = long_text(horizon, "horizon")
        return Breaker(label, name, comparison, level, period, remark, cadence)
    if review_cadence_days is not None:
        raise InputError(f"{name} is watched automatically, so it takes no review cadence.")
    days = default_horizon(name, settings)
    if horizon not in (None, ""):
        days = whole_days(horizon, "horizon")
    return Breaker(label, name, comparison, level, days, remark)


def default_horizon(metric: str, settings: BreakerSettings) -> int:
    return settings.gap_horizon_days if metric == GAP.name else settings.horizon_days


def default_cadence(metric: str, settings: BreakerSettings) -> int:
    quarterly = _QUARTERLY.search(" ".join(words_of(metric)).lower())
    return settings.quarterly_review_days if quarterly else settings.review_days


def words_of(name: str) -> list[str]:
    """Split a name in camelCase, snake_case or plain writing into its words."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))


def unique_id(name: str, taken: Collection[str]) -> str:
    stem = "-".join(words_of(name)[:5]).lower()[:40] or "breaker"
    candidates = (stem if n == 1 else f"{stem}-{n}" for n in range(1, len(taken) + 2))
    return next(candidate for candidate in candidates if candidate not in taken)


def event_name(words: str) -> str:
    """Make a metric's name of the words for an event, cut at a word if they are too long."""
    name = " ".join(words.split()).rstrip(".")
    return name if len(name) <= MAX_NAME else name[: MAX_NAME - 1].rsplit(" ", 1)[0] + "…"


def number(value: object) -> int | float | None:
    """Read a finite number, also one written as "35", "−5%" or "+2", or else return None."""
    if isinstance(value, str):
        text = keyword(value).replace("−", "-").removesuffix("%").strip()
        value = float(text) if _NUMBER.fullmatch(text) else None
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    if abs(value) > 1e15 or math.isnan(value):
        return None
    return int(value) if value == int(value) else value


def whole_days(value: object, what: str) -> int:
    bare = re.sub(r" ?(trading )?d(ays?)?$", "", value) if isinstance(value, str) else value
    days = number(bare)
    if not isinstance(days, int) or not 1 <= days <= MAX_DAYS:
        raise InputError(f"The {what} must be 1 to {MAX_DAYS} whole days, not {_shown(value)}.")
    return days


def long_text(value: object, what: str) -> str:
    """Check free text's length, and strip control characters, which would act on a terminal."""
    if isinstance(value, dict | list):
        raise InputError(f"The {what} must be text, not {_shown(value)}.")
    text = "" if value is None else _CONTROL.sub("", str(value)).strip()
    if len(text) > MAX_TEXT:
        raise InputError(f"The {what} is longer than {MAX_TEXT:,} characters. Shorten it.")
    return text


def short_text(value: object, what: str) -> str:
    text = " ".join(long_text(value, what).split())
    if not 1 <= len(text) <= MAX_NAME:
        raise InputError(f"The {what} must be 1 to {MAX_NAME} characters, not {_shown(value)}.")
    return text


def keyword(value: object) -> str:
    """Normalise a typed word: strip its padding, and turn full-width letters into plain ones."""
    return unicodedata.normalize("NFKC", str(value)).strip()


def states_a_status(value: object) -> bool:
    """Tell whether a manual breaker's status is given. A blank and UNKNOWN give none."""
    return keyword(value or "").upper() not in ("", "UNKNOWN")


def review_status(value: object) -> str:
    return _one_of(value, REVIEW_STATUSES, "status")


def _metric_name(metric: object, kind: object) -> str:
    if metric in (None, ""):
        raise InputError(f"A breaker needs a metric: {', '.join(METRICS)}, or any of your own.")
    name = short_text(metric, "metric")
    name = keyword(name) if keyword(name) in METRICS else name
    kind = keyword(kind or "").lower().replace("automatic", "auto")
    if kind not in ("", "auto", "manual"):
        raise InputError(f"The type must be auto or manual, not {_shown(kind)}.")
    if name in METRICS:
        if kind == "manual":
            raise InputError(f"{name} is watched automatically, so its type must be auto.")
        return name
    if kind != "manual" and (meant := _near_miss(name)):
        raise InputError(
            f"{name!r} is not a metric that is watched automatically. Did you mean {meant}? "
            f"The automatic ones are {', '.join(METRICS)}. "
            "If it is one that you check yourself, give it the type manual."
        )
    if kind == "auto":
        raise InputError(f"{name!r} cannot be watched automatically. Use {', '.join(METRICS)}.")
    return name


def _near_miss(name: str) -> str | None:
    folded = "".join(words_of(name)).lower()
    for metric, nicknames in _NICKNAMES.items():
        spellings = [metric.name.lower(), *nicknames]
        shuffled = sorted(folded) == sorted(spellings[0])
        if shuffled or get_close_matches(folded, spellings, cutoff=0.84):
            return metric.name
    return RSI.name if re.match(r"rsi(\b|\d)", " ".join(words_of(name)).lower()) else None


def _operator(value: object) -> str:
    text = keyword(value).lower()
    if text in OPERATORS:
        return text
    meant = [right for right, wrong in _OTHER_SPELLINGS.items() if text in wrong]
    hint = f"Did you mean {meant[0]}? " if meant else ""
    raise InputError(f"{_shown(value)} is not an operator. {hint}Use one of {' '.join(OPERATORS)}")


def _threshold(metric: Metric | None, operator: str, value: object) -> Threshold:
    if metric is TREND and operator not in ("==", "in"):
        raise InputError(
            f"trendState is a state, so {operator} does not apply. "
            f"Use == or in, with {', '.join(TREND_STATES)}."
        )
    if operator != "in":
        if isinstance(value, list | tuple) or (metric is TREND and "," in str(value)):
            raise InputError(f"{operator} takes one threshold. For a list, use the operator in.")
        return _level(metric, operator, value)
    if isinstance(value, str):
        value = [part.strip(" '\"") for part in re.split(r"[,|]", value.strip("[] "))]
    levels = value if isinstance(value, list | tuple) else [value]
    if not 1 <= len(levels) <= 50:
        raise InputError("The operator in takes a list of 1 to 50 values, such as A,B.")
    return tuple(dict.fromkeys(_level(metric, operator, level) for level in levels))


def _level(metric: Metric | None, operator: str, value: object) -> Level:
    if metric is None:
        return _manual_level(operator, value)
    if metric is TREND:
        return _one_of(value, TREND_STATES, "trend state")
    level = number(value)
    if level is None:
        raise InputError(f"{metric.name} needs a number as its threshold, not {_shown(value)}.")
    if not metric.low <= level <= metric.high:
        reach = "upwards" if math.isinf(metric.high) else f"to {metric.high:g}"
        raise InputError(
            f"{level:g} is out of range: {metric.name} runs from {metric.low:g} {reach}. "
            "Use a threshold in that range."
        )
    return level


def _manual_level(operator: str, value: object) -> Level:
    if (level := number(value)) is not None:
        return level
    ordered = operator not in ("==", "in")
    if not ordered and str(value).lower() in ("true", "false"):
        return str(value).lower() == "true"
    # An amount with its unit, such as "$2bn" or "3x", is still something to be above or below.
    if isinstance(value, str) and (not ordered or re.search(r"\d", value)):
        return short_text(value, "threshold")
    wanted = "an amount, such as 115 or 3x," if ordered else "a value"
    raise InputError(f"{operator} needs {wanted} as its threshold, not {_shown(value)}.")


def _one_of(value: object, choices: tuple[str, ...], what: str) -> str:
    text = keyword(value).upper()
    if text in choices:
        return text
    meant = get_close_matches(text[:MAX_NAME], choices, n=1)
    hint = f"Did you mean {meant[0]}? " if meant else ""
    raise InputError(f"{_shown(value)} is not a {what}. {hint}Use one of {', '.join(choices)}.")


def _shown(value: object) -> str:
    return "nothing" if value is None else f"{value!r:.60}"

"""Reading a skip, or an edit of one, out of a chat message. Pure: nothing here acts on it."""

import re
from dataclasses import dataclass, field

from aftercast.skips.own_fields import field_name

_NUMBER = r"[$€£]?[0-9.](?:[0-9.,']*[0-9])?"
_SPAN = r"[0-9]{1,4} ?(?:d|days?|w|weeks?|months?)"
_DAY = r"yesterday|today|[0-9]{4}-[0-9]{2}-[0-9]{2}"
_SKIP = re.compile(
    rf"(?:(?P<day>{_DAY})\s+)?(?:(?P<side>long|short)\s+)?(?P<ticker>\S+)\s+(?:at\s+|@\s*)?"
    r"(?P<price>close|[$€£]?[0-9.][0-9.,']*?)[,:;]?\s+(?P<rest>.+)",
    re.IGNORECASE | re.DOTALL,
)
_OPTION = (
    rf"(?P<level>stop|target|entry|size):? ?(?P<number>{_NUMBER})"
    rf"|window:? (?P<window>{_SPAN}|[0-9]{{1,4}}|[0-9]m)"
    r"|#(?P<tag>[^\W\d][\w-]*)"
    r"|(?P<name>[^\W\d]\w*)=(?P<value>[^\s,;]+)"
)
# "Today is the Fed", "50d MA" and "52w high" are reasons, and set no date or window.
_BARE_DAY = rf"(?P<day>{_DAY})(?!\s+(?:is|was|has|had)\b)"
_INDICATOR = r"[sed]?ma|avg|average|moving|line|vwap|rsi|atr|base|range|support|resistance"
_BARE_SPAN = (
    r"(?![0-9]{2,3}[dw]\s+(?:high|low)s?\b)"
    rf"(?P<span>[0-9]{{1,3}}[dw])(?!\s+(?:{_INDICATOR})\b)"
)
# A day or a bare span is one only before the reason, which may well end in "yesterday".
_LEADING = re.compile(rf"(?:{_OPTION}|{_BARE_DAY}|{_BARE_SPAN})(?:[,;]?\s+|$)", re.IGNORECASE)
_TRAILING = re.compile(rf"[,;]?\s(?:{_OPTION})$", re.IGNORECASE)
_EDIT = re.compile(
    r"(?P<skip>\S+(?: [0-9]{4}-[0-9]{2}-[0-9]{2})?)\s+(?P<field>[^\W\d]\w*)[\s:=]+(?P<value>.+)",
    re.DOTALL,
)


@dataclass
class SkipWords:
    side: str | None
    ticker: str
    price: str
    reason: str
    day: str | None = None
    window: str | None = None
    tags: list[str] = field(default_factory=list)
    # The plan's levels, and whatever was written as name=value.
    fields: dict[str, str] = field(default_factory=dict)

    def take(self, option: re.Match[str]) -> None:
        parts = option.groupdict()
        self.day = parts.get("day") or self.day
        self.window = parts["window"] or parts.get("span") or self.window
        if parts["tag"]:
            self.tags.append(parts["tag"])
        elif name := parts["level"] or parts["name"]:
            self.fields[field_name(name)] = parts["number"] or parts["value"]


def read_skip(words: str) -> SkipWords | None:
    """Read `[short] TICKER PRICE REASON`, with a plan, tags and fields around the reason."""
    found = _SKIP.fullmatch(words)
    if found is None:
        return None
    skip = SkipWords(found["side"], found["ticker"], found["price"], "", found["day"])
    rest = found["rest"]
    while option := _LEADING.match(rest):
        skip.take(option)
        rest = rest[option.end() :]
    trailing = []
    while option := _TRAILING.search(rest, max(len(rest) - 200, 0)):
        trailing.append(option)
        rest = rest[: option.start()].rstrip()
    for option in reversed(trailing):
        skip.take(option)
    skip.reason = re.sub(r"^[-–—]\s+", "", rest)
    return skip if skip.reason else None


def read_edit(words: str) -> tuple[str, str, str] | None:
    """Read `SKIP FIELD VALUE`."""
    found = _EDIT.fullmatch(words)
    return (found["skip"], field_name(found["field"]), found["value"]) if found else None

"""Keeping account numbers and holders' names out of whatever is stored or shown."""

import re
from collections.abc import Iterable

_DIGITS = re.compile(r"(?<![\d.])\d(?:-?\d){4,}")
_DATE = re.compile(
    r"(?:19|20)\d\d(-?)(?:0\d|1[0-2])\1[0-3]\d(?:-\d{6})?|\d\d-\d\d-(?:19|20)\d\d|20\d\d-20\d\d"
)
_EMAIL = re.compile(r"[\w.+-]{1,64}@[\w-]+\.[\w.]+")
# A line's number is no secret, however large.
_PLACE = re.compile(r"\b(?:line|row|record|transaction) $")


def tail_of(number: str) -> str:
    """Give the end of an account number that may be shown: at most half of it."""
    return number[len(number) - min(4, len(number) // 2) :]


def masked(text: str) -> str:
    """Cut email addresses out, and every run of five digits or more that is no date down."""

    def shorten(run: re.Match[str]) -> str:
        before = run.string[max(0, run.start() - 12) : run.start()]
        harmless = _DATE.fullmatch(run[0]) or _PLACE.search(before)
        return run[0] if harmless else f"…{tail_of(run[0].replace('-', ''))}"

    return _DIGITS.sub(shorten, _EMAIL.sub("…", text) if "@" in text else text)


class Secrets:
    """The account numbers and holders' names that one file has given away."""

    def __init__(self) -> None:
        self._each: set[str] = set()
        self._pattern: re.Pattern[str] | None = None

    def add(self, numbers: Iterable[str], names: Iterable[str]) -> None:
        words = {word for name in names for word in re.findall(r"[^\W\d_]{3,}", name)}
        self._each.update(map(re.escape, numbers))
        self._each.update(rf"(?<![^\W\d_]){word}(?![^\W\d_])" for word in words)
        if self._each:
            longest_first = sorted(self._each, key=lambda each: (-len(each), each))
            self._pattern = re.compile("|".join(longest_first), re.IGNORECASE)

    def removed_from(self, text: str) -> str:
        return self._pattern.sub("…", text) if self._pattern else text

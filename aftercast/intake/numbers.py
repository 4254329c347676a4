"""Numbers as people write them. Whether 1,234 is large or small is decided for a whole column."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import NamedTuple

from aftercast.intake.cells import Undecided, Unreadable, means_nothing
from aftercast.intake.fields import Field
from aftercast.intake.options import DecimalMark
from aftercast.parsing.text import quote

CURRENCY = (
    r"(?:US|CA|AU|HK|NZ|NT|[CASR])?\$|[€£¥₹₩₪₺₽₿円元]|(?i:USDT|USDC|USD|EUR|GBP|GBX|JPY|CHF|CAD|AUD|"
    r"NZD|HKD|SGD|CNY|INR|KRW|TWD|SEK|NOK|DKK|PLN|CZK|HUF|RON|TRY|ILS|ILA|ZAR|ZAC|BRL|MXN|"
    r"kr\.?|zł|Kč|lei|Rs\.?|Fr\.?|dollars?|euros?|pence)|p"
)
_WRITTEN = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<before>{CURRENCY})? ?(?P<inner_sign>[-+]?)"
    r"(?P<digits>[0-9.,](?:[0-9.,' ]*[0-9])?\.?)(?:[eE](?P<exponent>[-+]?[0-9]{1,3}))?"
    rf" ?(?P<scale>[kKmMbBT]|[mb]n|MM)? ?(?P<after>{CURRENCY})? ?(?P<percent>%)?"
)
# Thousands come in threes, or Indian style in twos above the first three.
_DIGITS = {
    mark: re.compile(
        rf"(?:[0-9]*|[1-9][0-9]{{0,2}}([{group}' ])(?:[0-9]{{3}}\1)*[0-9]{{3}}{indian})"
        rf"(?:[{mark}][0-9]*)?"
    )
    for mark, group, indian in ((".", ",", "|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}"), (",", ".", ""))
}
_PLAIN = re.compile(r"-?[0-9]{1,20}(?:\.([0-9]{1,30}))?")
_RATIO = re.compile(r"([0-9]+(?:\.[0-9]+)?) ?(?:[:/]|-?for-?) ?([0-9]+(?:\.[0-9]+)?)")
_SCALES = {"k": 3, "m": 6, "mn": 6, "mm": 6, "b": 9, "bn": 9, "t": 12}
_LOOKALIKES = str.maketrans("−–’", "--'")
_LONGEST = 80
_FLAGS = "Pass --decimal-point or --decimal-comma."
MARK_NAMES = {".": "decimal point", ",": "decimal comma"}


class Readings(NamedTuple):
    """A text's value under each decimal mark, or None where it is no number under that mark."""

    point: float | None
    comma: float | None
    currency: str | None = None

    @property
    def proves(self) -> DecimalMark | None:
        if (self.point is None) == (self.comma is None):
            return None
        return "." if self.comma is None else ","

    @property
    def ambiguous(self) -> bool:
        return self.point is not None and self.comma is not None and self.point != self.comma


_NO_NUMBER = Readings(None, None)


def split_ratio(text: str) -> float | None:
    """Read 3:2, 1/10 or 4-for-1 as new shares per old. Return None for anything else."""
    parts = _RATIO.fullmatch(text.strip())
    return float(parts[1]) / float(parts[2]) if parts and float(parts[2]) else None


def readings(text: str, field: Field) -> Readings:
    if plain := _PLAIN.fullmatch(text):
        if plain[1] is None:
            return Readings(float(text), float(text))
        if len(plain[1]) != 3:
            return Readings(float(text), None)
    if len(text) > _LONGEST:
        return _NO_NUMBER
    if field.ratios and (ratio := split_ratio(text)):
        return Readings(ratio, ratio)
    match = _WRITTEN.fullmatch(_simplify(text, field))
    if not match or (match["sign"] and match["inner_sign"]):
        return _NO_NUMBER
    # A window of "3M" means months, and a price of "5%" is no price.
    if (match["scale"] and field.kind != "number") or (
        match["percent"] and field.kind != "fraction"
    ):
        return _NO_NUMBER
    currency = match["before"] or match["after"]
    if field.is_count and (currency or match["scale"]):
        return _NO_NUMBER
    return Readings(_value(match, "."), _value(match, ","), currency)


def _simplify(text: str, field: Field) -> str:
    # Compatibility forms turn full-width digits into digits, but would also make 2² into 22.
    if any(unicodedata.category(character) == "No" for character in text):
        return ""
    text = unicodedata.normalize("NFKC", text).translate(_LOOKALIKES)
    for unit in sorted(field.units, key=len, reverse=True):
        if text.lower().endswith(unit):
            return text[: -len(unit)].rstrip()
    return f"-{text[1:-1]}" if text.startswith("(") and text.endswith(")") else text


def _value(match: re.Match[str], mark: str) -> float | None:
    spelled = _DIGITS[mark].fullmatch(match["digits"])
    if not spelled or (match["exponent"] and spelled[1]):
        return None
    whole, _, decimals = match["digits"].partition(mark)
    if not whole and not decimals:
        return None
    power = int(match["exponent"] or 0) + _SCALES.get((match["scale"] or "").lower(), 0)
    power -= 2 if match["percent"] else 0
    sign = match["sign"] or match["inner_sign"]
    # Scaled in the text, so that 53.36K is exactly 53360.
    value = float(f"{sign}0{re.sub('[^0-9]', '', whole)}.{decimals}0e{power}")
    return value if math.isfinite(value) else None


class NumberColumn:
    """A column's cells, and what they prove about its decimal mark."""

    def __init__(self, cells: Sequence[object], field: Field) -> None:
        self.cells = cells
        self.field = field
        counts = Counter(cell for cell in cells if isinstance(cell, str))
        self.texts = {text: readings(text, field) for text in counts}
        self.proofs: Counter[DecimalMark] = Counter()
        self.ambiguous: list[str] = []
        for text, read in self.texts.items():
            if mark := read.proves:
                self.proofs[mark] += counts[text]
            elif read.ambiguous:
                self.ambiguous.append(text)

    @property
    def currencies(self) -> set[str]:
        return {read.currency for read in self.texts.values() if read.currency}

    def decide(self, others: Iterable["NumberColumn"], continental: bool) -> DecimalMark:
        """Choose the decimal mark that this column proves, or else the file's other columns.

        `continental` says that the file looks saved where the comma is the decimal mark. In any
        other file 1.234 is taken at face value, and a stray 1,25 cannot make it a thousand.
        """
        if len(self.proofs) == 2:
            (mark, most), (_, fewest) = self.proofs.most_common()
            if self.field.mixed_marks and all(mark in text for text in self.ambiguous):
                return mark
            if self.ambiguous or most == fewest:
                first = {read.proves: text for text, read in reversed(self.texts.items())}
                point, comma = first["."], first[","]
                raise Undecided(
                    comma, f"has a decimal comma, but {quote(point)} has a point. {_FLAGS}"
                )
            return mark
        proofs = self.proofs or sum((other.proofs for other in others), Counter())
        if not self.ambiguous:
            return next(iter(self.proofs), ".")
        at_face_value = not continental and all("." in text for text in self.ambiguous)
        if at_face_value and not proofs[","]:
            return "."
        if len(proofs) == 1 and not (at_face_value and proofs[","] < len(self.ambiguous)):
            return next(iter(proofs))
        read = self.texts[self.ambiguous[0]]
        raise Undecided(
            self.ambiguous[0],
            f"could be {read.point:.10g} or {read.comma:.10g}, and nothing in the file says "
            f"which. {_FLAGS}",
        )

    def values(self, mark: DecimalMark) -> list[object]:
        known = {text: self._from_text(text, mark) for text in self.texts}
        return [known[c] if isinstance(c, str) else self._from_value(c) for c in self.cells]

    def _from_text(self, text: str, mark: DecimalMark) -> object:
        read = self.texts[text]
        value = read.point if mark == "." else read.comma
        if value is None and self.field.mixed_marks:
            value = read.comma if mark == "." else read.point
        if value is not None:
            return self._finish(value)
        if text.lower() in self.field.words:
            return text.lower()
        if read.proves:
            return Unreadable(f"{quote(text)} does not fit the column's {MARK_NAMES[mark]}")
        if means_nothing(text):
            return None
        return text if self.field.keeps_text else Unreadable(f"{quote(text)} is not a number")

    def _from_value(self, cell: object) -> object:
        if cell is None:
            return None
        is_number = isinstance(cell, int | float | Decimal) and not isinstance(cell, bool)
        # Through text, because an integer of 400 digits overflows where its text gives infinity.
        if is_number and math.isfinite(value := float(str(cell))):
            return self._finish(value)
        return cell if self.field.keeps_text else Unreadable(f"{quote(cell)} is not a number")

    def _finish(self, value: float) -> object:
        if self.field.kind != "integer":
            return value
        if value.is_integer() and abs(value) < 1e15:
            return int(value)
        return Unreadable(f"{value:g} is not a usable whole number")

"""Dates and times as people write them. Day and month order is decided for a whole column."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal

from aftercast.intake.cells import Undecided, Unreadable, means_nothing
from aftercast.intake.options import DateOrder
from aftercast.parsing.text import quote

# A text's meaning under each order that makes it a date. One that needs no order has the key None.
Meanings = dict[DateOrder | None, date]

_YEARS = range(1900, 2200)
_EXCEL_EPOCH = datetime.combine(date(1899, 12, 30), time.min)
_EXCEL_1904_EPOCH = datetime.combine(date(1904, 1, 1), time.min)
_UNIX_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_LONGEST = 80
_MONTH_NAMES = (
    "january januar janvier enero gennaio januari janeiro",
    "february februar fevrier febrero febbraio februari fevereiro",
    "march marz mrz mars marzo maart mrt marco",
    "april avril abril aprile",
    "may mai mayo maggio mei maio",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dicembre dezembro",
)
_MONTHS = {
    name[:length]: number
    for number, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in (3, 4, len(name))
    if name[:length] != "jui"  # June or July
}
_ZONES = {"z": 0, "utc": 0, "gmt": 0, "est": -5, "edt": -4, "cet": 1, "cest": 2, "jst": 9}
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[-+]\d\d:\d\d)?)?")
_CLOCK = re.compile(
    r"(?:,? (?:at )?|t)(?P<hour>\d{1,2}):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?"
    rf" ?(?:(?P<half>[ap])\.?m\.?)? ?(?P<zone>{'|'.join(_ZONES)})?"
    r" ?(?:(?P<sign>[-+])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?$"
)
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
_THREE_NUMBERS = re.compile(r"(\d{1,4}) ?([-/. ]) ?(\d\d?) ?\2 ?(\d{1,4})\.?")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?(?:e\+?\d\d?)?")
_WORDS = re.compile(r"(\d+)(?:st|nd|rd|th|er)?|([a-z]+)")


def readings(text: str, from_1904: bool = False) -> Meanings:
    """Find every date that the text could mean: none if it is no date."""
    if len(text) > _LONGEST:
        return {}
    try:
        if _ISO.fullmatch(text):
            iso = date if len(text) == 10 else datetime
            found: Meanings = {None: iso.fromisoformat(text)}
        else:
            found = _read_loosely(_simplify(text), from_1904)
    except (ValueError, OverflowError):
        return {}
    return {order: moment for order, moment in found.items() if moment.year in _YEARS}


def _simplify(text: str) -> str:
    text = re.sub("[年月년월]", "-", text).replace("日", "").replace("일", "")
    text = unicodedata.normalize("NFKD", re.sub("[‐‑–−]", "-", text))
    bare = "".join(character for character in text if not unicodedata.combining(character))
    return _WEEKDAY.sub("", " ".join(bare.lower().split()))


def _read_loosely(text: str, from_1904: bool) -> Meanings:
    if _NUMBER.fullmatch(text):
        return {None: _from_number(text, from_1904)}
    clock = _CLOCK.search(text)
    if not clock:
        return _read_day(text)
    days = _read_day(text[: clock.start()])
    return {order: datetime.combine(day, _time_of(clock)) for order, day in days.items()}


def _time_of(clock: re.Match[str]) -> time:
    hour = int(clock["hour"])
    if clock["half"] and hour <= 12:
        hour = hour % 12 + (12 if clock["half"] == "p" else 0)
    zone = None
    if clock["sign"]:
        offset = timedelta(hours=int(clock["hours"]), minutes=int(clock["minutes"] or 0))
        zone = timezone(-offset if clock["sign"] == "-" else offset)
    elif clock["zone"]:
        zone = timezone(timedelta(hours=_ZONES[clock["zone"]]))
    return time(hour, int(clock["minute"]), int(clock["second"] or 0), tzinfo=zone)


def _read_day(text: str) -> Meanings:
    if re.fullmatch(r"\d{8}", text):
        return {None: date.fromisoformat(text)}
    numbers = _THREE_NUMBERS.fullmatch(text)
    if not numbers:
        return {None: _with_month_name(text)}
    first, _, middle, last = numbers.groups()
    if len(first) == 4:
        return {None: _date(first, middle, last)}
    layouts: dict[DateOrder, tuple[str, str, str]] = {
        "day": (last, middle, first),
        "month": (last, first, middle),
        "year": (first, middle, last),
    }
    found: Meanings = {}
    for order, parts in layouts.items():
        try:
            found[order] = _date(*parts)
        except ValueError:
            continue
    return found


def _date(year: str, month: str | int, day: str) -> date:
    if len(year) not in (2, 4) or len(day) > 2:
        raise ValueError
    century = 0 if len(year) == 4 else 1900 if int(year) >= 50 else 2000
    return date(century + int(year), int(month), int(day))


def _with_month_name(text: str) -> date:
    if not re.fullmatch(r"[a-z0-9 ,./'-]+", text):
        raise ValueError
    parts = _WORDS.findall(text)
    (word,) = (word for _, word in parts if word not in ("", "of", "de"))
    first, last = (number for number, _ in parts if number)
    month = _MONTHS.get(word, 0)
    return _date(first, month, last) if len(first) == 4 else _date(last, month, first)


def _from_number(text: str, from_1904: bool) -> date:
    """Read an Excel serial, a run of digits like 20240131, or Unix time in any usual unit."""
    number = Decimal(text.replace(",", "."))
    digits = str(int(number))
    if 10_000 <= number < 80_000:
        epoch = _EXCEL_1904_EPOCH if from_1904 else _EXCEL_EPOCH
        moment = epoch + timedelta(seconds=round(number * 86_400))
        return moment.date() if number == int(number) else moment
    if len(digits) == 8 and number == int(number):
        return date.fromisoformat(digits)
    # A spreadsheet shows 1672531200000 as 1.67253E+12, and saves just that.
    if "e" in text and len(number.as_tuple().digits) <= 6:
        raise ValueError
    if len(digits) in (12, 14) and digits.startswith(("19", "20")):
        return datetime.fromisoformat(f"{digits[:8]}T{digits[8:]}")
    for unit in (1, 10**3, 10**6, 10**9):
        if 10**8 <= number / unit < 5 * 10**9:
            return _UNIX_EPOCH + timedelta(microseconds=int(number * 10**6 / unit))
    raise ValueError


class DateColumn:
    """A column's cells, and what they prove about the order of day and month."""

    def __init__(self, cells: Sequence[object], from_1904: bool = False) -> None:
        self.cells = [_as_text_or_date(cell) for cell in cells]
        self.texts = {
            c: readings(c, from_1904) for c in dict.fromkeys(self.cells) if isinstance(c, str)
        }
        self.open = {text: read for text, read in self.texts.items() if read and None not in read}
        # For each order, the first date that can be read in that order and not in the other.
        self.proofs: dict[DateOrder, str] = {}
        for text, read in self.open.items():
            if ("day" in read) != ("month" in read):
                self.proofs.setdefault("day" if "day" in read else "month", text)

    def decide(
        self, others: Iterable["DateColumn"] = (), usual: DateOrder | None = None
    ) -> DateOrder | None:
        """Choose the order that this column proves, else the other columns', else `usual`."""
        if len(self.proofs) == 2:
            raise Undecided(
                self.proofs["day"],
                f"has the day first, but {quote(self.proofs['month'])} has the month first. "
                "Correct one, or pass --day-first or --month-first to reject the others.",
            )
        proven = set(self.proofs) or {order for other in others for order in other.proofs}
        order = proven.pop() if len(proven) == 1 else usual
        if order:
            self._rule_out_year_first(order)
            return order
        for text, read in self.open.items():
            if read.get("day") != read.get("month"):
                raise Undecided(
                    text,
                    f"could be {_spell(read['day'])} or {_spell(read['month'])}, and nothing in "
                    "the file says which. Pass --day-first or --month-first.",
                )
        return "day" if self.open else None

    def _rule_out_year_first(self, order: DateOrder) -> None:
        """Raise `Undecided` if dates like 22-01-12 lie closer together with the year first."""
        if not self.open or not all("year" in read for read in self.open.values()):
            return
        usable = {text: read for text, read in self.open.items() if order in read}
        if not usable:
            return
        text, read = next(iter(usable.items()))
        as_year, as_order = (_span(usable.values(), each) for each in ("year", order))
        if as_year < as_order or (as_year == as_order and "-" in text[:3]):
            raise Undecided(
                text,
                f"could be {_spell(read[order])} or {_spell(read['year'])}. "
                f"Pass --{order}-first or --year-first.",
            )

    def values(self, order: DateOrder | None, keep_time: bool) -> list[object]:
        known: dict[object, object] = {None: None}
        for cell in dict.fromkeys(self.cells):
            value = self._from_text(cell, order) if isinstance(cell, str) else cell
            known[cell] = value if keep_time or not isinstance(value, datetime) else value.date()
        return [known[cell] for cell in self.cells]

    def _from_text(self, text: str, order: DateOrder | None) -> object:
        read = self.texts[text]
        if moment := read.get(None) or read.get(order):
            return moment
        if read and order:
            return Unreadable(f"{quote(text)} is not a date with the {order} first")
        return None if means_nothing(text) else Unreadable(f"{quote(text)} is not a date")


def _as_text_or_date(cell: object) -> object:
    if isinstance(cell, datetime):
        # As text, because two zones' stamps of one instant compare equal but differ in date.
        return cell.isoformat()
    if isinstance(cell, date):
        return cell if cell.year in _YEARS else cell.isoformat()
    return None if cell is None else str(cell)


def _span(reads: Iterable[Meanings], order: DateOrder) -> int:
    days = [read[order].toordinal() for read in reads]
    return max(days) - min(days)


def _spell(day: date) -> str:
    return f"{day.day} {day:%B %Y}"

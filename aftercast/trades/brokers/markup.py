"""Turning OFX and Interactive Brokers' XML into rows. Entities are refused, never expanded."""

import html
import re
from collections.abc import Iterator
from xml.parsers import expat

from aftercast.errors import InputError
from aftercast.intake.grid import Grid, from_records
from aftercast.intake.options import ReadOptions
from aftercast.parsing import limits
from aftercast.parsing.text import InputFile, decode

_START = re.compile(
    rb"\W*(?:OFXHEADER|<\?xml|<\?OFX|<OFX>|<Flex|<!DOCTYPE (?!html))", re.IGNORECASE
)
_DECLARATION = re.compile(r"<!(?:DOCTYPE|ENTITY)", re.IGNORECASE)
_OFX_TAG = re.compile(r"<(/?)([\w.]+)\s*>([^<]*(?:<!\[CDATA\[[^<>]*\]\]>)?)")
_FLEX_ROWS = ("Trade", "TradeConfirm", "Order", "Transfer", "CashTransaction", "CorporateAction")
# A Flex row can have a hundred attributes. These are the ones that its layout reads.
_FLEX_FIELDS = re.compile(
    r"accountId|assetCategory|symbol|isin|cusip|listingExchange|(?:ibCommission|commission)?"
    r"[cC]urrency|date(?:Time)?|trade(?:Date|Time|Price|ID)|quantity|price|ibCommission|"
    r"commission|taxes|buySell|openCloseIndicator|levelOfDetail|notes|code"
)
_OFX_KINDS = ("INCOME", "INVEXPENSE", "MARGININTEREST", "RETOFCAP", "INVBANKTRAN", "JRNLFUND")
_OFX_ROW = re.compile(
    rf"(?:BUY|SELL)(?:STOCK|MF|OTHER|OPT|DEBT)|REINVEST|TRANSFER|SPLIT|CLOSUREOPT|JRNLSEC"
    rf"|{'|'.join(_OFX_KINDS)}"
)
_OFX_SECURITY = re.compile(r"(?:STOCK|MF|OPT|DEBT|OTHER)INFO")
_OFX_TIME = re.compile(r"(\d{8})(\d\d)(\d\d)(\d\d)?(?:\.\d+)?(?: ?\[([-+]?\d\d?)(?::\w*)?\])?.*")

_Record = dict[str, str]


def is_markup(content: InputFile) -> bool:
    return bool(_START.match(content.data[:1000].replace(b"\0", b"")))


def read_markup(content: InputFile, options: ReadOptions) -> Grid | None:
    """Read an OFX file or a Flex report. Return None for any other file."""
    if not is_markup(content):
        return None
    text, encoding = decode(content, options.encoding)
    is_ofx, is_flex = re.search("(?i)<OFX>", text[:5000]), "<Flex" in text[:5000]
    if _DECLARATION.search(text):
        raise InputError(
            f"{content.name} declares a document type or entities, which no broker's export does. "
            "Download it again."
        )
    limits.check(content.name, text.count("<"), limits.CELLS, "tags")
    if is_ofx:
        return _read_ofx(text, content.name, ["OFX", encoding])
    return _read_flex(text, content.name, ["XML", encoding]) if is_flex else None


def _read_flex(text: str, origin: str, notes: list[str]) -> Grid:
    records: list[tuple[int, _Record]] = []
    parser, statement = expat.ParserCreate(), {}

    def start(name: str, attributes: _Record) -> None:
        if name == "FlexStatement":
            statement["accountId"] = attributes.get("accountId", "")
        elif name in _FLEX_ROWS:
            wanted = {k: v for k, v in attributes.items() if _FLEX_FIELDS.fullmatch(k)}
            level = {"levelOfDetail": "ORDER" if name == "Order" else "EXECUTION"}
            if name not in _FLEX_ROWS[:3]:
                wanted |= {"levelOfDetail": "", "dateTime": wanted.get("date", "")}
            row = {"flexElement": name, **statement, **level, **wanted}
            records.append((parser.CurrentLineNumber, row))

    parser.StartElementHandler = start
    try:
        parser.Parse(text.lstrip(), True)
    except expat.ExpatError as error:
        raise InputError(f"{origin} is damaged XML ({error}). Download it again.") from None
    if not statement and not records:
        raise InputError(f"{origin} holds no Flex statement. Run the query again.")
    return _as_grid(origin, records, "line", notes, "flexElement")


def _read_ofx(text: str, origin: str, notes: list[str]) -> Grid:
    if not re.search("(?i)</OFX>", text[-5000:]):
        raise InputError(f"{origin} is cut off before its end. Download it again.")
    if not re.search("(?i)<INVSTMTRS>", text):
        raise InputError(f"{origin} holds no investment statement. Is it a bank account's?")
    aggregates = list(_ofx_aggregates(text))
    securities = {each.get("UNIQUEID"): each for each in aggregates if "SECURITY" in each}
    records = []
    for number, row in enumerate((each for each in aggregates if "OFXKIND" in each), 1):
        listed = securities.get(row.get("UNIQUEID", ""), {})
        row |= {name: listed[name] for name in ("SECURITY", "TICKER", "SECNAME") if name in listed}
        if stamp := _OFX_TIME.fullmatch(row.get("DTTRADE", "")):
            day, hour, minute, second, offset = stamp.groups()
            zone = f"{int(offset):+03d}:00" if offset else ""
            row["DTTRADE"] = f"{day} {hour}:{minute}:{second or '00'}{zone}"
        records.append((number, row))
    return _as_grid(origin, records, "transaction", notes, "OFXKIND")


def _as_grid(
    origin: str, records: list[tuple[int, _Record]], unit: str, notes: list[str], marker: str
) -> Grid:
    """Build the grid. An empty one still has the `marker` by which its layout is recognised."""
    grid = from_records(origin, records, unit, notes)
    grid.rows[0] = grid.rows[0] or [marker, "quantity"]
    return grid


def _ofx_aggregates(text: str) -> Iterator[_Record]:
    """Flatten each transaction and each listed security. SGML closes no tag that has a value."""
    statement: _Record = {}
    record: _Record = {}
    inside, previous = "", ""
    for tag in _OFX_TAG.finditer(text):
        closing, name, value = tag[1], tag[2].upper(), tag[3].strip()
        # A transaction that is never closed must not swallow those after it.
        if inside and (name in (inside, "INVTRANLIST") if closing else _OFX_ROW.fullmatch(name)):
            yield record
            inside = ""
        if closing:
            continue
        if value:
            value = html.unescape(value.removeprefix("<![CDATA[").removesuffix("]]>"))
            # Under ORIGCURRENCY, the amounts have been converted to the statement's currency.
            if inside and name == "CURSYM":
                record["CURDEF" if previous == "CURRENCY" else "ORIGCURRENCY"] = value
            elif inside:
                record.setdefault(name, value)
            elif name in ("ACCTID", "CURDEF", "BROKERID"):
                statement[name] = value
        elif not inside and _OFX_ROW.fullmatch(name):
            inside, record = name, {"OFXKIND": name, **statement}
        elif not inside and _OFX_SECURITY.fullmatch(name):
            inside, record = name, {"SECURITY": name}
        elif name in ("CURRENCY", "ORIGCURRENCY"):
            previous = name

"""What a symbol's spelling says about its market. Needs no calendar library, so it loads fast."""

import re
from dataclasses import dataclass
from datetime import date, datetime
from zoneinfo import ZoneInfo

from aftercast.errors import InputError

EVERY_DAY = "24/7"
# ISO 4217's code for "no currency": an unknown suffix is not assumed to be dollars.
UNKNOWN_CURRENCY = "XXX"
# Units that are a hundredth of a currency. Their letter case matters.
MINOR_UNITS = {"GBp": "GBP", "ZAc": "ZAR", "ILA": "ILS"}


@dataclass(frozen=True)
class Market:
    # Yahoo's suffix, or US, CRYPTO or OTHER.
    name: str
    currency: str
    timezone: str
    # An exchange_calendars code, EVERY_DAY, or None when no calendar is known.
    calendar: str | None
    benchmark: str | None

    def today(self, now: datetime) -> date:
        return now.astimezone(ZoneInfo(self.timezone)).date()


US = Market("US", "USD", "America/New_York", "XNYS", "SPY")

EXCHANGES = {
    market.name: market
    for market in (
        Market("AS", "EUR", "Europe/Amsterdam", "XAMS", "^AEX"),
        Market("AT", "EUR", "Europe/Athens", "ASEX", "GD.AT"),
        Market("AX", "AUD", "Australia/Sydney", "XASX", "^AXJO"),
        Market("BK", "THB", "Asia/Bangkok", "XBKK", "^SET.BK"),
        Market("BO", "INR", "Asia/Kolkata", "XBOM", "^BSESN"),
        Market("BR", "EUR", "Europe/Brussels", "XBRU", "^BFX"),
        Market("CO", "DKK", "Europe/Copenhagen", "XCSE", "^OMXC25"),
        Market("DE", "EUR", "Europe/Berlin", "XETR", "^GDAXI"),
        Market("F", "EUR", "Europe/Berlin", "XFRA", "^GDAXI"),
        Market("HE", "EUR", "Europe/Helsinki", "XHEL", "^OMXH25"),
        Market("HK", "HKD", "Asia/Hong_Kong", "XHKG", "^HSI"),
        Market("IR", "EUR", "Europe/Dublin", "XDUB", "^ISEQ"),
        Market("IS", "TRY", "Europe/Istanbul", "XIST", "XU100.IS"),
        Market("JK", "IDR", "Asia/Jakarta", "XIDX", "^JKSE"),
        Market("JO", "ZAc", "Africa/Johannesburg", "XJSE", "^J203.JO"),
        Market("KL", "MYR", "Asia/Kuala_Lumpur", "XKLS", "^KLSE"),
        Market("KQ", "KRW", "Asia/Seoul", "XKRX", "^KQ11"),
        Market("KS", "KRW", "Asia/Seoul", "XKRX", "^KS11"),
        Market("L", "GBp", "Europe/London", "XLON", "^FTSE"),
        Market("LS", "EUR", "Europe/Lisbon", "XLIS", "PSI20.LS"),
        Market("MC", "EUR", "Europe/Madrid", "XMAD", "^IBEX"),
        Market("MI", "EUR", "Europe/Rome", "XMIL", "FTSEMIB.MI"),
        Market("MX", "MXN", "America/Mexico_City", "XMEX", "^MXX"),
        Market("NS", "INR", "Asia/Kolkata", "XBOM", "^NSEI"),
        Market("NZ", "NZD", "Pacific/Auckland", "XNZE", "^NZ50"),
        Market("OL", "NOK", "Europe/Oslo", "XOSL", "OSEBX.OL"),
        Market("PA", "EUR", "Europe/Paris", "XPAR", "^FCHI"),
        Market("RO", "RON", "Europe/Bucharest", "XBSE", "TVBETETF.RO"),
        Market("SA", "BRL", "America/Sao_Paulo", "BVMF", "^BVSP"),
        Market("SI", "SGD", "Asia/Singapore", "XSES", "^STI"),
        Market("SR", "SAR", "Asia/Riyadh", "XSAU", "^TASI.SR"),
        Market("SS", "CNY", "Asia/Shanghai", "XSHG", "000001.SS"),
        Market("ST", "SEK", "Europe/Stockholm", "XSTO", "^OMX"),
        Market("SW", "CHF", "Europe/Zurich", "XSWX", "^SSMI"),
        Market("SZ", "CNY", "Asia/Shanghai", "XSHG", "399001.SZ"),
        Market("T", "JPY", "Asia/Tokyo", "XTKS", "^N225"),
        Market("TA", "ILA", "Asia/Jerusalem", "XTAE", "^TA125.TA"),
        Market("TO", "CAD", "America/Toronto", "XTSE", "^GSPTSE"),
        Market("TW", "TWD", "Asia/Taipei", "XTAI", "^TWII"),
        Market("TWO", "TWD", "Asia/Taipei", "XTAI", "^TWII"),
        Market("V", "CAD", "America/Toronto", "XTSE", "^GSPTSE"),
        Market("VI", "EUR", "Europe/Vienna", "XWBO", "^ATX"),
        Market("WA", "PLN", "Europe/Warsaw", "XWAR", "WIG20.WA"),
    )
}

_INDEXES = {market.benchmark: market for market in EXCHANGES.values()} | dict.fromkeys(
    ("^GSPC", "^DJI", "^IXIC", "^NDX", "^RUT"), US
)
_COIN_PAIR = re.compile(r"[A-Z0-9]+-(USD|EUR|GBP|JPY|CAD|AUD|BTC|ETH)C?")


def market_of(symbol: str) -> Market:
    """Give the market of a symbol in Yahoo's spelling."""
    if symbol in _INDEXES:
        return _INDEXES[symbol]
    if pair := _COIN_PAIR.fullmatch(symbol):
        quote = pair[1]
        return Market("CRYPTO", quote, "UTC", EVERY_DAY, "BTC-USD" if quote == "USD" else None)
    if symbol.endswith("=X"):
        return Market("OTHER", symbol[-5:-2], "Europe/London", None, None)
    if "." in symbol:
        unknown = Market("OTHER", UNKNOWN_CURRENCY, "UTC", None, None)
        return EXCHANGES.get(symbol.rpartition(".")[2], unknown)
    if symbol.startswith("^") or symbol.endswith("=F"):
        return Market("OTHER", "USD", "UTC", None, None)
    return US


def can_split(symbol: str) -> bool:
    """Tell a share or a fund from a coin, a currency, a future or an index."""
    is_quote = symbol.startswith("^") or symbol.endswith(("=X", "=F"))
    return not (is_quote or _COIN_PAIR.fullmatch(symbol))


def currency_code(text: str) -> str:
    """Spell a currency as Yahoo does. `GBp` (or `GBX`) is pence; `GBP` and `gbp` are pounds."""
    code = text.strip()
    if code in MINOR_UNITS:
        return code
    if not re.fullmatch("[A-Za-z]{3}", code):
        raise InputError(f"{text!r} is not a currency. Write it like USD, EUR, or GBp for pence.")
    return {"GBX": "GBp", "ZAC": "ZAc", "ZAX": "ZAc"}.get(code.upper(), code.upper())

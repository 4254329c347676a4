"""What brokers' descriptions share: the words for kinds of rows, and the names of exchanges."""

from aftercast.trades.brokers.layout import Rule
from aftercast.trades.listings import DOLLAR_COINS

FIAT = "USD|EUR|GBP|CHF|CAD|AUD|JPY|SEK|NOK|DKK|PLN|SGD|NZD|AED|CZK|HUF|RON"
MONEY = "|".join((FIAT, *DOLLAR_COINS, "EURC"))

# In a bond's CUSIP the issue, its seventh and eighth characters, has a letter. A share's has none.
_BOND_CUSIP = r"^(?:912\w{5}|\w\d\d\w{3}(?:[A-Z]\w|\d[A-Z]))\d$"
# As Schwab, the OCC and Interactive Brokers write it. An ISIN can look like the second.
_OPTION = (
    r"\d\d/\d\d/\d{2,4} .*[CP]$|^(?![A-Z]{2}\d{6}[CP]\d{3}$)[-.]?[A-Z.]+\d? *\d{6}[CP]\d"
    r"|\d\d[A-Z]{3}\d\d \S+ [CP]$"
)

# What a symbol's spelling gives away.
BY_SYMBOL = (
    Rule("ticker", _OPTION, "option"),
    Rule("ticker", _BOND_CUSIP, "bond"),
    Rule("ticker", r"^[A-Z]{3}XX\**$", "money_market"),
    Rule("ticker", rf"^(?:{FIAT})[./](?:{FIAT})$", "currency"),
)

BY_ASSET_CLASS = (
    Rule("asset_class", r"option|future|warrant|^(?:opt|fop|fut|war|fsfop|call|put)$", "option"),
    Rule("asset_class", r"bond|^bill$|treasury bill|fixed income|anleihe", "bond"),
    Rule("asset_class", r"cfd", "cfd"),
    Rule("asset_class", r"forex|^fx$|devisen|^currenc", "currency"),
    Rule("asset_class", r"money market", "money_market"),
)

CORPORATE_ACTIONS = (
    Rule("action", r"split", "split"),
    Rule(
        "action",
        r"merger|spin.?off|name change|symbol change|reorg|tender|corp(?:orate)?.? ?action|rights"
        r"|stock div|stock distribution|conversion(?! fee)|liquidation|worthless|acquisition",
        "corporate_action",
    ),
)

BUYS_AND_SELLS = (
    Rule("action", r"^(?:(?:sell|sold)[ _-]?short|short(?: sell| sale)?|ss|sshort)$", "short"),
    Rule("action", r"^(?:sell[ _-]to[ _-]open|sto)$", "short"),
    Rule(
        "action",
        r"^(?:(?:market |limit |stop |stop limit )?buy|b|bot|bought|purchased?|long|bto|btc|bc"
        r"|cover|buy[ _-](?:to[ _-])?(?:open|close|cover)|kauf|koop|achat|compra|acquisto)\.?$",
        "buy",
    ),
    Rule(
        "action",
        r"^(?:(?:market |limit |stop |stop limit )?sell|s|sld|sold|sale|stc|sell[ _-]to[ _-]close"
        r"|verkauf|verkoop|vente|venta|venda|vendita)\.?$",
        "sell",
    ),
)

CASH = Rule(
    "action",
    r"\bdiv(?:idend)?s?\b|interest|\bint\b|deposit|withdraw|(?:\b|_)(?:fees?|tax(?:es)?)(?:\b|_)"
    r"|cap(?:ital)? gain|return of capital|top.?up|\bwire|\bcash\b|rebate|refund|contribution",
    "cash",
)

# Exchanges as brokers write them, by Yahoo's suffix.
EXCHANGE_SUFFIXES = {
    name: suffix
    for suffix, names in {
        "US": "NYSE NASDAQ ARCA AMEX BATS PINK NSY NDQ ASE XNYS XNAS NYSEARCA DRIVEWEALTH",
        "L": "LSE LSEETF LSEIOB1 XLON LONDONSTOCKEXCHANGE",
        "DE": "IBIS IBIS2 XET XETR XETRA",
        "F": "FWB FWB2 FRA",
        "AS": "AEB EAM XAMS",
        "PA": "SBF EPA XPAR",
        "BR": "ENEXTBE EBR",
        "LS": "BVL ELI",
        "MI": "BVME BVMEETF MIL",
        "MC": "BM MAD",
        "SW": "EBS SWX VIRTX",
        "VI": "VSE",
        "ST": "SFB OMX",
        "HE": "HEX HSE",
        "CO": "CPH OMK",
        "OL": "OSE OSL",
        "WA": "WSE",
        "TO": "TOR TSX",
        "V": "VENTURE TSV TSXV",
        "AX": "ASX",
        "HK": "SEHK HKS HKEX",
        "T": "TSEJ",
        "SI": "SGX",
    }.items()
    for name in names.split()
}

"""Finding the measurable claims in what someone wrote about a holding. No language model.

A claim is a known measure with a level beside it, a statement about the price trend, or a named
risk. Whether it is worded as a hope ("margin over 20%") or as a fear ("margin falls below 20%"),
the condition is the one that would be bad news. What is not understood yields nothing.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from aftercast.breakers.rules.definitions import MOMENTUM, RSI, TREND, Threshold
from aftercast.breakers.rules.validation import MAX_TEXT, event_name


@dataclass(frozen=True)
class Claim:
    metric: str
    operator: str
    threshold: Threshold
    quote: str
    quarterly: bool = False  # disclosed with the quarterly results


@dataclass(frozen=True)
class _Measure:
    metric: str
    pattern: str
    operator: str = "<"  # what bad news looks like
    unit: str = r"%|percent\b|per cent\b"
    is_change: bool = False  # "up 12%" is then its level


_GROWS = r"(?:grow\w*|grew|compound\w*|cagr)"
_GAP = r"(?:\s+\S+){0,4}?\s+"
_LEVERAGE = r"debt(?: to |/|-to-)ebitda|(?<!operating )leverage|net debt"


def _growth(metric: str, of: str) -> _Measure:
    return _Measure(metric, rf"(?:{of}){_GAP}{_GROWS}|{_GROWS}{_GAP}(?:{of})", is_change=True)


# The first that matches a clause wins, so the specific come before the general.
_MEASURES = (
    _Measure("grossRetentionPct", r"gross (?:dollar |revenue )?retention|grr"),
    _Measure("ndrPct", r"net (?:dollar |revenue )?(?:retention|expansion)|ndr|nrr|dbnrr?"),
    _Measure("retentionPct", r"(?<!staff )(?<!employee )retention(?! of \D)|renewal rates?"),
    _Measure("churnPct", r"churn", ">"),
    _Measure("grossMarginPct", r"gross (?:profit )?margins?"),
    _Measure("operatingMarginPct", r"(?:operating|op|ebit) margins?"),
    _Measure("ebitdaMarginPct", r"ebitda margins?"),
    _Measure("fcfMarginPct", r"(?:free[ -]cash[ -]flow|fcf) margins?"),
    _Measure("netInterestMarginPct", r"net interest margins?|nim"),
    _Measure("netMarginPct", r"(?:net|profit|net income) margins?"),
    _Measure("marginPct", r"margins?(?! of safety)"),
    _Measure("roicPct", r"roic|roce|returns? on (?:invested )?capital"),
    _Measure("roePct", r"roe|rotce|returns? on (?:tangible )?equity"),
    _Measure("marketSharePct", r"market share(?! (?:gain|loss))|share of the (?:\w+ )?market"),
    _Measure("occupancyPct", r"occupancy"),
    _Measure("combinedRatioPct", r"combined ratio", ">"),
    _Measure("payoutRatioPct", r"payout(?: ratio)?", ">"),
    _Measure("customerConcentrationPct", r"(?:largest|top|biggest) customer|concentration", ">"),
    _Measure("debtToEbitda", _LEVERAGE, ">", r"x\b|×|times"),
    _Measure("bookToBill", r"book[ -]to[ -]bill", unit=r"x?(?![\d.]*[\d%])"),
    _growth("backlogGrowthPct", "backlog|rpo|bookings"),
    _Measure("backlog", r"backlog|rpo", unit=r"(?:bn|billion|b|mn|million|m)\b"),
    _growth("sameStoreSalesGrowthPct", "same[ -]store sales|comparable sales|comps"),
    _growth("arrGrowthPct", "arr|recurring revenue"),
    _growth("epsGrowthPct", "eps|earnings|profits?"),
    _growth("fcfGrowthPct", "free[ -]cash[ -]flow|fcf"),
    _growth("dividendGrowthPct", "dividends?"),
    _growth("userGrowthPct", "subscribers?|users?|members?|customers?"),
    _growth("revenueGrowthPct", "revenues?|sales|top[ -]line"),
    _Measure("growthPct", r"growth", is_change=True),
)
_DIGITS = r"\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d{1,6}(?:\.\d+|,\d\d?(?!\d))?"
_AMOUNT = rf"(?<![\w.])(?<!\d,)([$€£]?)([-−]?(?:{_DIGITS}))"
_CLAUSE_BREAK = re.compile(
    r",\s(?:(?:and|but|or)\s)?|\s(?:and|with|while|but|or|plus|despite)\s|[()—]", re.I
)
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+|[;\n•]")
_MOVED_BY = re.compile(
    r"\b(?:by|up|down|fell|falls?|rose|rises?|dropped|drops?|expand\w*|improv\w*)\s+$", re.I
)
_SOMEONE_ELSE = re.compile(r"\b(?:gdp|inflation|peers?|rivals?|competitors?|industry|tam)\b", re.I)
# Growth of one of these is bad news, or no news.
_UNWELCOME = re.compile(
    r"\b(?:inventor(?:y|ies)|expenses?|costs?|opex|capex|debt|wages?|headcount|receivables"
    r"|share count|supply)\s+$",
    re.I,
)
_COMPARED = re.compile(r"\b(?:(above|over|exceeds?|more than)|below|under|less than)\s+$", re.I)
_FEARED = re.compile(r"\b(?:if|sell|exit|out|worry|wrong)\b", re.I)
_KEPT_UP = re.compile(r"\b(?:unless|stays?|remains?|keeps?|fails?|stops?)\b", re.I)
_AN_ENTRY = re.compile(r"\b(?:buy|bought|add|enter(?:ed)?)\b", re.I)
_DENIED = re.compile(r"\b(?:no|not|never|ignor\w+|regardless)\b|n['’]t\b", re.I)
_RISK = re.compile(
    r"\b(?:risks?|threats?|worry|concerns?|danger)(?: here)?(?:\s*:|\s+(?:is|are|include))\s+"
    r"(?:that\s+)?(.{4,})",
    re.I,
)
_NO_RISK = re.compile(
    r"(?:none|n/?a|low|minimal|limited|small|high|priced|overblown|manageable|worth)\b", re.I
)
_RSI = re.compile(r"\brsi\b\D{0,30}?\b(below|under|above|over)\s+(\d{1,2})\b", re.I)
_TREND = re.compile(r"\b(?:up|down)[ -]?trend|200[ -]?(?:day|dma|d\b)|trend[ -]follow", re.I)
_MOMENTUM = re.compile(
    r"\b(?:price|stock|share) momentum|\bmomentum (?:trade|play|name|stock|factor|leader)"
    r"|\brelative strength\b|^momentum\b",
    re.I,
)


def find_claims(text: str, feared: bool = False) -> list[Claim]:
    """Find the claims in `text`, in the order written, each with the words it came from.

    `feared` says that the text describes what would go wrong, so its "above" means above.
    """
    claims: list[Claim] = []
    for part in _SENTENCE_BREAK.split(text[:MAX_TEXT]):
        sentence = " ".join(part.split()).rstrip(".!")
        found = [
            claim
            for clause in _CLAUSE_BREAK.split(sentence)
            for claim in (
                *_measured(clause.strip(), feared),
                *_price_action(clause.strip(), feared),
            )
        ]
        risk = _RISK.search(sentence)
        if not found and risk and not _NO_RISK.match(risk[1]):
            found = [event(risk[1], sentence)]
        claims += found
    return claims


def event(what: str, quote: str) -> Claim:
    """Make a claim that something happens, named in the user's own words."""
    return Claim(event_name(what), "==", True, quote)


def _measured(clause: str, feared: bool) -> Iterator[Claim]:
    if not re.search(r"\d", clause):
        return
    for measure in _MEASURES:
        named = re.search(rf"\b(?:{measure.pattern})\b", clause, re.I)
        if named is None:
            continue
        if (amount := _amount_beside(named, measure)) is None:
            continue
        if _SOMEONE_ELSE.search(clause[: named.end()]) or (
            measure.is_change and _UNWELCOME.search(clause[: named.start()])
        ):
            return
        operator = measure.operator
        written = _COMPARED.search(clause[: amount.start()])
        if feared and written and not (_DENIED.search(clause) or _KEPT_UP.search(clause)):
            operator = ">" if written[1] else "<"
        yield Claim(measure.metric, operator, _level(amount, measure), clause, quarterly=True)
        return


def _amount_beside(named: re.Match[str], measure: _Measure) -> re.Match[str] | None:
    """Find the amount or range nearest to the measure's name, unless it is only a change in it."""
    clause, unit = named.string, f"(?:{measure.unit})"
    pattern = rf"{_AMOUNT}(?:\s?{unit}?\s?(?:-|–|to)\s?({_DIGITS}))?\+?\s?({unit})"
    found = min(
        re.finditer(pattern, clause, re.I),
        key=lambda amount: max(amount.start() - named.end(), named.start() - amount.end()),
        default=None,
    )
    if found is None or (not measure.is_change and _MOVED_BY.search(clause[: found.start()])):
        return None
    return found


def _level(found: re.Match[str], measure: _Measure) -> float | str:
    """Read a matched amount as a threshold. Of a range, take the end that is easier to meet."""
    written = (re.sub(r",(?=\d{3})", "", end) for end in (found[2], found[3]) if end)
    ends = [float(end.replace(",", ".").replace("−", "-")) for end in written]
    level = min(ends) if measure.operator == "<" else max(ends)
    return f"{found[1]}{level:g} {found[4]}" if measure.metric == "backlog" else level


def _price_action(clause: str, feared: bool) -> Iterator[Claim]:
    if _DENIED.search(clause):
        return
    if (rsi := _RSI.search(clause)) and not _AN_ENTRY.search(clause):
        as_written = (feared or bool(_FEARED.search(clause))) and not _KEPT_UP.search(clause)
        above = rsi[1].lower() in ("above", "over")
        yield Claim(RSI.name, ">" if above == as_written else "<", int(rsi[2]), clause)
    if _TREND.search(clause):
        yield Claim(TREND.name, "==", "DOWNTREND", clause)
    if _MOMENTUM.search(clause):
        yield Claim(MOMENTUM.name, "<=", 20, clause)

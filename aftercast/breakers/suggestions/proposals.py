"""Candidate breakers for a holding, each with the words or the figure that it came from."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from aftercast.breakers.rules.definitions import GAP, METRICS, MOMENTUM, PILLAR, RSI, TREND, Breaker
from aftercast.breakers.rules.sentences import value_text
from aftercast.breakers.rules.validation import long_text, make_breaker, number, words_of
from aftercast.breakers.suggestions.claims import Claim, event, find_claims
from aftercast.errors import InputError
from aftercast.settings.breakers import BreakerSettings

FIRST_SCREEN = 3
_LONGEST_QUOTE = 200

Sourced = tuple[str, Claim]


@dataclass(frozen=True)
class Dossier:
    """Everything known about a holding that bears on its breakers."""

    ticker: str
    rationale: str = ""
    projection: Mapping[str, Any] = field(default_factory=dict)  # the newest version, as imported
    fair_value: str | None = None  # in words, with its date
    breakers: Sequence[Breaker] = ()
    metrics: Mapping[str, float | str | None] = field(default_factory=dict)  # by metric name


@dataclass(frozen=True)
class Candidate:
    breaker: Breaker
    source: str
    quote: str


@dataclass(frozen=True)
class Proposals:
    candidates: list[Candidate]  # the best two or three, where there is anything to go on
    more: list[Candidate]
    thin: bool  # the rationale says nothing that could be proved wrong


def propose(dossier: Dossier, settings: BreakerSettings) -> Proposals:
    """Rank candidate breakers: the user's own words first, keeping a place for an automatic one."""
    thesis = _part(dossier.projection, "aiThesis")
    stated = [
        *_read("your rationale", dossier.rationale),
        *_read("the projection's rationale", thesis.get("rationale")),
    ]
    derived = [
        *_scenarios(_part(dossier.projection, "scenarios")),
        *_analytics(_part(dossier.projection, "analyticsLog")),
    ]
    if dossier.fair_value:
        derived.insert(0, ("your fair value", Claim(GAP.name, "<", -15, dossier.fair_value)))
    found = _candidates([*stated, *derived, *_current(dossier)], dossier.breakers, settings)
    automatic = [candidate for candidate in found if candidate.breaker.automatic]
    watched = any(breaker.automatic for breaker in dossier.breakers)
    if automatic and not watched and automatic[0] not in found[:FIRST_SCREEN]:
        found.remove(automatic[0])
        found.insert(FIRST_SCREEN - 1, automatic[0])
    return Proposals(found[:FIRST_SCREEN], found[FIRST_SCREEN:], thin=not stated)


def from_answer(
    answer: str, existing: Sequence[Breaker], settings: BreakerSettings
) -> list[Candidate]:
    """Make candidates from a reply to "what would change your mind?", at worst a plain event."""
    text = long_text(answer, "answer")
    claims = find_claims(text, feared=True) or ([event(text, text)] if words_of(text) else [])
    sourced = [("your answer", claim) for claim in claims]
    return _candidates(sourced, existing, settings, skip_covered=False)


def _candidates(
    claims: Iterable[Sourced],
    existing: Sequence[Breaker],
    settings: BreakerSettings,
    skip_covered: bool = True,
) -> list[Candidate]:
    covered = {_subject(breaker.metric) for breaker in existing if skip_covered}
    taken = {breaker.id for breaker in existing}
    found = []
    for source, claim in claims:
        subject = _subject(claim.metric)
        # A bare "growth" or "margin" says nothing new beside a specific one.
        if any(other.endswith(subject) for other in covered):
            continue
        quote = claim.quote[:_LONGEST_QUOTE]
        try:
            breaker = make_breaker(
                settings,
                metric=claim.metric,
                operator=claim.operator,
                threshold=claim.threshold,
                type="auto" if claim.metric in METRICS else "manual",
                note=f"From {source}: {quote}",
                review_cadence_days=settings.quarterly_review_days if claim.quarterly else None,
                taken=taken,
            )
        except InputError:
            continue  # A file's stray text is no reason to stop the interview.
        covered.add(subject)
        taken.add(breaker.id)
        found.append(Candidate(breaker, source, long_text(quote, "quote")))
    return found


def _subject(metric: str) -> str:
    return "".join(words_of(metric)).lower().removesuffix("pct")


def _part(document: Mapping[str, Any], key: str) -> Mapping[str, Any]:
    part = document.get(key)
    return part if isinstance(part, Mapping) else {}


def _read(source: str, text: object) -> list[Sourced]:
    return [(source, claim) for claim in find_claims(text)] if isinstance(text, str) else []


def _scenarios(scenarios: Mapping[str, Any]) -> Iterator[Sourced]:
    """Yield claims from the bear case's figures, or else the base case's, and from all risks."""
    for key, metric, label in (
        ("growthRate", "revenueGrowthPct", "growth"),
        ("netMargin", "netMarginPct", "net margin"),
    ):
        given = {name: number(_part(scenarios, name).get(key)) for name in ("bear", "base", "bull")}
        levels = {name: level for name, level in given.items() if level is not None}
        case = next((name for name in ("bear", "base") if name in levels), None)
        if case:
            as_fractions = all(abs(level) < 1 for level in levels.values())
            level = round(levels[case] * (100 if as_fractions else 1), 2)
            quote = f"{label} of {level:g}%"
            yield f"the {case} scenario", Claim(metric, "<", level, quote, quarterly=True)
    for name in ("bear", "base", "bull"):
        for _, risk in _leaves(_part(scenarios, name).get("risks")):
            if isinstance(risk, str) and words_of(risk):
                claim = next(iter(find_claims(risk, feared=True)), event(risk, risk))
                yield f"the {name} scenario's risks", claim


def _analytics(log: Mapping[str, Any]) -> Iterator[Sourced]:
    for section in ("framework", "peerBench", "technicals"):
        source = f"the analytics log ({section})"
        for key, value in _leaves(log.get(section)):
            words, quote = " ".join(words_of(key)), f"{key}: {value}"
            if isinstance(value, str) and value.upper() == "UPTREND":
                yield source, Claim(TREND.name, "==", "DOWNTREND", quote)
            elif isinstance(value, str):
                yield from _read(source, value)
            elif section == "framework" and (level := number(value)) is not None:
                # Half of a logged figure is a real break; the figure itself would trip on noise.
                percent = level * 100 if abs(level) < 1 else level
                for claim in find_claims(f"{words} {percent / 2:.1f}%"):
                    if claim.operator == "<" and percent > 0 and "etention" not in claim.metric:
                        yield source, replace(claim, quote=quote)


def _leaves(value: object, key: str = "", depth: int = 0) -> Iterator[tuple[str, object]]:
    if not isinstance(value, Mapping | list):
        yield key, value
    elif depth < 3:
        items = value.items() if isinstance(value, Mapping) else ((key, item) for item in value)
        for name, item in list(items)[:50]:
            yield from _leaves(item, str(name), depth + 1)


def _current(dossier: Dossier) -> Iterator[Sourced]:
    """Yield a general warning sign for each price or pillar metric that has a reading."""
    for metric, operator, level in (
        (TREND, "==", "DOWNTREND"),
        (MOMENTUM, "<=", 20),
        (PILLAR, "<", -1),
        (RSI, "<", 30),
    ):
        if (value := dossier.metrics.get(metric.name)) is not None:
            quote = f"{metric.label} is {value_text(metric.name, value)}"
            yield "the current metrics", Claim(metric.name, operator, level, quote)

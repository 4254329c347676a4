"""The mean conviction of each pillar. Every array here has one entry per calendar day."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from aftercast.arrays import Flags, Floats
from aftercast.breakers.rules.holdings import Holding
from aftercast.breakers.rules.readings import KNOWN, Codes, MetricReading, Reasons


@dataclass(frozen=True)
class Member:
    # The days on which it was held in each pillar.
    pillars: Mapping[str, Flags]
    score: Floats
    # Why its score cannot be told yet: its exchange is still open, or its source is down.
    awaited: Codes


def carried_forward(values: Floats, days: int) -> Floats:
    """Fill each NaN with the last value, if that is at most `days` days old."""
    positions = np.arange(len(values))
    last = np.maximum.accumulate(np.where(np.isnan(values), -1, positions))
    return np.where((last >= 0) & (positions - last <= days), values[last], np.nan)


def pillar_readings(members: Sequence[Member], reasons: Reasons) -> list[MetricReading]:
    """Compute for each member the mean score in its pillar, among those that have a score."""
    by_pillar: defaultdict[str, list[Member]] = defaultdict(list)
    for member in members:
        for pillar in member.pillars:
            by_pillar[pillar].append(member)
    means = {pillar: _mean(pillar, peers, reasons) for pillar, peers in by_pillar.items()}
    readings = []
    for member in members:
        values = np.full(len(member.score), np.nan)
        why = np.full(len(values), reasons.code("the holding is in no pillar"), np.int32)
        for pillar, days in member.pillars.items():
            values[days], why[days] = means[pillar].values[days], means[pillar].why[days]
        readings.append(MetricReading(values, why))
    return readings


def pillar_groups(holdings: Iterable[Holding]) -> list[set[int]]:
    """Group the holdings that are linked, however indirectly, by having shared a pillar."""
    found: list[tuple[set[str], set[int]]] = []
    for holding in holdings:
        pillars = {pillar for _, pillar in holding.facts["pillar"].steps if pillar}
        ids = {holding.instrument_id}
        if not pillars:
            continue
        for linked in [group for group in found if group[0] & pillars]:
            found.remove(linked)
            pillars, ids = pillars | linked[0], ids | linked[1]
        found.append((pillars, ids))
    return [ids for _, ids in found]


def _mean(pillar: str, members: Sequence[Member], reasons: Reasons) -> MetricReading:
    total, count = np.zeros((2, len(members[0].score)))
    awaited = np.full(len(total), KNOWN, np.int32)
    for member in members:
        inside = member.pillars[pillar]
        counts = inside & ~np.isnan(member.score)
        total += np.where(counts, member.score, 0)
        count += counts
        awaited = np.where(inside & (awaited == KNOWN), member.awaited, awaited)
    mean = np.divide(total, count, out=np.full(len(total), np.nan), where=count > 0)
    return MetricReading.of(mean, awaited, reasons.code("no holding in its pillar has a score"))

"""Everything one `attribute` run found, and the JSON in which it is kept."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from difflib import get_close_matches
from typing import Any, NamedTuple

from aftercast.attribution.archive.yaml_fields import time_at
from aftercast.attribution.rules.effects import BPS
from aftercast.attribution.rules.records import Chain, Tilt, Unused, View, Window
from aftercast.attribution.rules.taxonomy import GROUPS
from aftercast.attribution.rules.totals import Line, PeriodOutcome, Totals
from aftercast.wording import counted, first_few


class Coverage(NamedTuple):
    """Whether every portfolio that was built under the view in the window left a chain."""

    chains_found: int
    applications_logged: int


@dataclass(frozen=True)
class Findings:
    view: View  # the newest version, or the one asked for
    only_version: bool
    window: Window
    totals: Totals
    unused: Sequence[Unused]
    coverage: Coverage
    base_currency: str

    @property
    def worst_dropped(self) -> PeriodOutcome:
        return max(self.totals.periods, key=lambda period: period.dropped_weight)

    @property
    def mean_dropped_pct(self) -> float:
        return _mean_pct(period.dropped_weight for period in self.totals.periods)

    @property
    def mean_unclassified_pct(self) -> float:
        return _mean_pct(period.unclassified_weight for period in self.totals.periods)

    @property
    def warnings(self) -> list[str]:
        found = []
        for version, segment in self.totals.segments.items():
            views = dict.fromkeys(period.chain.view for period in segment.periods)
            found += [
                f"In {version}, {problem}, and counts as 0."
                for view in views
                for problem in view.warnings
            ]
            found += _unmatched(version, segment)
        late = [p.chain.run_id for p in self.totals.periods if _with_hindsight(p)]
        if late:
            found.append(
                f"{counted(len(late), 'portfolio')} of {len(self.totals.periods)} "
                f"({first_few(late, 3)}) went on record after the day of purchase, so nothing "
                "here rules out hindsight."
            )
        if early := sorted({line.symbol for line in self.totals.lines if line.opening_rate}):
            found.append(
                f"A day's opening exchange rate was used for {first_few(early)}. Yahoo shows a "
                "closing rate only as the next day's open, and that day has no bar."
            )
        return list(dict.fromkeys(found))


def coverage_of(
    chains: Sequence[Chain], audit: Sequence[Mapping[str, Any]], view_id: str, window: Window
) -> Coverage:
    def inside(day: date | None) -> bool:
        return day is not None and window.start <= day <= window.end

    applied = [
        row
        for row in audit
        if row.get("action") == "consume"
        and row.get("applied") is True
        and str(row.get("view_id")) == view_id
    ]
    return Coverage(
        sum(inside(chain.decided) for chain in chains), sum(inside(_day_of(r)) for r in applied)
    )


def summary_json(totals: Totals) -> dict[str, Any]:
    """What the audit log keeps. It names no holding."""
    run_ids = "\n".join(sorted(totals.run_ids))
    return {
        "segments": len(totals.segments),
        "chains_used": len(totals.periods),
        "holdings_covered": len(totals.covered),
        "holdings_dropped": len(totals.never_covered),
        **_figures(totals),
        "reference_portfolio_hash": hashlib.sha256(run_ids.encode()).hexdigest(),
    }


def empty_summary_json() -> dict[str, Any]:
    """The same fields when nothing could be attributed. Its figures are unknown, not zero."""
    counts = ("segments", "chains_used", "holdings_covered", "holdings_dropped")
    unknown = (
        "active_return_bps",
        "model_active_bps",
        "selection_residual_bps",
        "linked_active_return_bps",
        "counterfactual_quality",
        "reference_portfolio_hash",
    )
    return {**dict.fromkeys(counts, 0), **dict.fromkeys(unknown), "per_tilt": []}


def window_json(window: Window) -> dict[str, str]:
    return {"start": window.start.isoformat(), "end": window.end.isoformat()}


def report_json(findings: Findings, bundle: str) -> dict[str, Any]:
    totals = findings.totals
    return {
        "view_id": findings.view.view_id,
        "version_id": findings.view.version_id,
        "view_name": findings.view.name,
        "attribution_window": window_json(findings.window),
        "base_currency": findings.base_currency,
        "attribution_summary": summary_json(totals),
        "tilts": [
            _tilt_json(tilt, bps, totals)
            for group in GROUPS
            for tilt, bps in totals.by_tilt.items()
            if tilt.group == group
        ],
        "linked_bps": totals.linked,
        "coverage": {
            **findings.coverage._asdict(),
            "dropped_weight_pct": findings.mean_dropped_pct,
            "largest_dropped_weight_pct": 100 * findings.worst_dropped.dropped_weight,
            "unclassified_weight_pct": findings.mean_unclassified_pct,
        },
        "unused_chains": [unused._asdict() for unused in findings.unused],
        "warnings": findings.warnings,
        "segments": [_segment_json(*segment) for segment in totals.segments.items()],
        "bundle": bundle,
    }


def direction(bps: float) -> str:
    """A tilt is meant to add return: by holding more of what does well, or less of what lags."""
    if abs(bps) < 0.05:
        return "no effect"
    return "as intended" if bps > 0 else "against its intent"


def _figures(totals: Totals) -> dict[str, Any]:
    return {
        "active_return_bps": totals.active,
        "model_active_bps": totals.model,
        "selection_residual_bps": totals.residual,
        "linked_active_return_bps": totals.linked_active,
        "per_tilt": [
            {"group": group, "realized_contribution_bps": bps}
            for group, bps in totals.by_group.items()
        ],
        "counterfactual_quality": totals.quality,
    }


def _tilt_json(tilt: Tilt, bps: float, totals: Totals) -> dict[str, Any]:
    return {
        "group": tilt.group,
        "key": tilt.key,
        "tilt": tilt.size,
        "realized_contribution_bps": bps,
        "direction": direction(bps),
        "method": "sampled" if tilt.group in totals.sampled else "exact",
    }


def _segment_json(version_id: str, segment: Totals) -> dict[str, Any]:
    return {
        "version_id": version_id,
        "start": segment.periods[0].start.isoformat(),
        "end": max(period.end for period in segment.periods).isoformat(),
        "run_ids": segment.run_ids,
        **_figures(segment),
        "periods": [
            {
                "run_id": period.chain.run_id,
                "start": period.start.isoformat(),
                "end": period.end.isoformat(),
                "recorded_return_pct": 100 * period.recorded,
                "neutral_return_pct": 100 * period.neutral,
                "active_return_bps": BPS * (period.recorded - period.neutral),
                "dropped_weight_pct": 100 * period.dropped_weight,
                "holdings": [_line_json(line) for line in period.lines],
            }
            for period in segment.periods
        ],
    }


def _line_json(line: Line) -> dict[str, Any]:
    classes = line.classes
    return {
        "symbol": line.symbol,
        "weight_pct": 100 * line.weight,
        "bought": line.bought and line.bought.isoformat(),
        "valued": line.valued and line.valued.isoformat(),
        "return_pct": None if line.dropped else 100 * line.total_return,
        "dropped": line.dropped,
        "prices_stopped": line.stopped,
        "sector": classes.sector,
        "region": classes.region,
        "themes": list(classes.themes),
        "classified_by": classes.source or None,
        "classified_on": classes.as_of and classes.as_of.isoformat(),
    }


def _unmatched(version: str, segment: Totals) -> list[str]:
    held = {line.classes for line in segment.lines}
    present = {group: {key for each in held for key in each.keys(group)} for group in GROUPS}
    warnings = []
    for tilt in segment.by_tilt:
        if tilt.key not in present[tilt.group]:
            nearest = get_close_matches(tilt.key, sorted(present[tilt.group]), n=1, cutoff=0.8)
            hint = f" The nearest class held is {nearest[0]}." if nearest else ""
            warnings.append(
                f"In {version}, the tilt {tilt.group}.{tilt.key} matches no holding, so it earned "
                f"nothing.{hint}"
            )
    return warnings


def _with_hindsight(period: PeriodOutcome) -> bool:
    return period.chain.recorded is not None and period.chain.recorded.date() > period.start


def _day_of(row: Mapping[str, Any]) -> date | None:
    """`view record` logs a portfolio when it is entered, and says which day it is for."""
    try:
        moment = time_at(row, "emitted_at") or time_at(row, "ts")
    except ValueError:
        return None
    return moment and moment.date()


def _mean_pct(shares: Iterable[float]) -> float:
    listed = list(shares)
    return 100 * sum(listed) / len(listed)

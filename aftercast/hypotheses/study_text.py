"""What lies behind a hit rate, as sentences, as lines for a terminal, and as flat rows."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from aftercast.hypotheses.rules.study import Path, Score, Study
from aftercast.hypotheses.sentences.printing import (
    describe_condition,
    describe_outcome,
    format_span,
    sentence_of,
)
from aftercast.hypotheses.theory import Theory
from aftercast.settings.hypotheses import HypothesisSettings
from aftercast.wording import UNKNOWN, counted, signed_pct

BAND = "The band is the mean's 95% interval at one look: it describes, and is no test."
_MOST_STEPS, _PLOT_WIDTH = 8, 41
HEADINGS = ("events", "hit rate", "base rate", "mean move", "usual move")


def findings(study: Study, settings: HypothesisSettings) -> list[str]:
    """Say whether the years and the nearby settings tell the same story as the whole record."""
    whole, fewest = study.whole, settings.min_independent_events
    if whole.events < fewest:
        return []
    lines = []
    if len(years := {year: each for year, each in study.years.items() if each.events}) > 1:
        ahead = sum(each.lead > 0 for each in years.values())
        lines.append(f"It was above that year's base rate in {ahead} of {len(years)} years.")
        busiest = max(years, key=lambda year: years[year].events)
        if len(years) > 2 and 2 * years[busiest].events > whole.events:
            lines[0] += f" Most of its events came in {busiest}."
    agree, compared = study.agreeing(fewest)
    settings_ = counted(compared, "nearby setting")
    if not compared:
        return lines
    if whole.lead <= 0:
        return [*lines, f"It has no lead over its base rate, and nor do {agree} of {settings_}."]
    kept = f"{agree} of {settings_} keep half of its {100 * whole.lead:.0f}-point lead or more"
    if 2 * agree <= compared:
        return [*lines, f"Only {kept}, so this setting may be a lucky one."]
    return [*lines, f"{kept}. They share most of its events, so that does not rule luck out."]


def tables(study: Study) -> dict[str, list[list[str]]]:
    """Write the years and the nearby settings as rows: a label, and a cell for each heading."""
    years = [[str(year), *_cells(score)] for year, score in study.years.items()]
    nearby = [[_change(study.theory, new), *_cells(score)] for new, score in study.nearby.items()]
    own = ["as written", *_cells(study.whole)]
    return {"Year by year": years} | ({"Nearby settings": [own, *nearby]} if nearby else {})


def sentences(study: Study, settings: HypothesisSettings) -> list[str]:
    """Write the findings, and then each row of the tables as a sentence."""
    rows = [
        f"{label}: {', '.join(map(' '.join, zip(HEADINGS, cells, strict=True)))}."
        for table in tables(study).values()
        for label, *cells in table
    ]
    return [BAND, *findings(study, settings), *rows]


def _change(old: Theory, new: Theory) -> str:
    pairs = zip(new.trigger, old.trigger, strict=True)
    changed = (describe_condition(one, new.daily) for one, other in pairs if one != other)
    return next(changed, f"then {describe_outcome(new)}")


def path_title(theory: Theory) -> str:
    outcome = theory.outcome
    what = f"{outcome.symbol}'s mean move" + " either way" * (outcome.direction == "moves")
    return what + (f" minus {outcome.rival}'s" if outcome.rival else "") + " after the trigger"


def _cells(score: Score) -> list[str]:
    rates = (f"{r:.0%}" if r == r else UNKNOWN for r in (score.hit_rate, score.base_rate))
    moves = map(signed_pct, (score.mean_move_pct, score.usual_mean_move_pct))
    return [f"{score.events:,}", *rates, *moves]


def study_lines(study: Study, settings: HypothesisSettings) -> list[str]:
    lines, said = _path_lines(study), findings(study, settings)
    for title, rows in tables(study).items():
        width = max(len(title), *(len(label) + 2 for label, *_ in rows))
        lines += ["", "  ".join([title.ljust(width), *HEADINGS])]
        for label, *cells in rows:
            figures = (cell.rjust(len(head)) for cell, head in zip(cells, HEADINGS, strict=True))
            lines.append("  ".join([f"  {label}".ljust(width), *figures]))
    return [*lines, *[""] * bool(said), *said]


def study_rows(study: Study) -> Iterator[dict[str, Any]]:
    """Flatten a study into rows, each naming its `part`."""
    path = study.path
    for step, mean, low, high, usual in zip(*vars(path).values(), strict=True):
        figures = {"mean_move_pct": mean, "usual_mean_move_pct": usual}
        label = format_span(int(step), study.theory.daily)
        yield {"part": "path", "label": label, **figures, "low_pct": low, "high_pct": high}
    scores = {
        "whole": {sentence_of(study.theory): study.whole},
        "year": {str(year): score for year, score in study.years.items()},
        "nearby": {sentence_of(other): score for other, score in study.nearby.items()},
    }
    for part, labelled in scores.items():
        for label, score in labelled.items():
            yield {"part": part, "label": label, **vars(score), "hit_rate": score.hit_rate}


def _path_lines(study: Study) -> list[str]:
    """Draw the path on its side, a line for each step."""
    path, unit = study.path, "day" if study.theory.daily else "hour"
    stride = -(-len(path.steps) // _MOST_STEPS)
    lines = [
        f"{path_title(study.theory)} (●), its band (─), and the usual one (|)",
        f"  {unit:>4}    after    usual",
    ]
    for row in range((len(path.steps) - 1) % stride, len(path.steps), stride):
        figures = "".join(f"{signed_pct(v[row]):>9}" for v in (path.mean_pct, path.usual_pct))
        lines.append(f"  {path.steps[row]:>4}{figures}  {_plot(path, row)}")
    return [*lines, f"  {BAND}"]


def _plot(path: Path, row: int) -> str:
    series = np.array([path.low_pct, path.high_pct, path.usual_pct, path.mean_pct])
    least, most = np.nanmin(series), np.nanmax(series)
    low, high, usual, mean = (series[:, row] - least) / (most - least or 1) * (_PLOT_WIDTH - 1)
    marks = {} if math.isnan(low) else dict.fromkeys(range(round(low), round(high) + 1), "─")
    marks |= {round(place): mark for place, mark in ((usual, "|"), (mean, "●")) if place == place}
    return "".join(marks.get(place, " ") for place in range(_PLOT_WIDTH)).rstrip()

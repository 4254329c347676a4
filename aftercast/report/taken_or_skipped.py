"""Were the setups that were passed on worse than those that were taken?

It compares two graders, and so stands above both. Each side's mean has an interval that stays
valid under repeated looks. Their margins are added, which holds however the two sides overlap.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from aftercast.arrays import Floats
from aftercast.charts.axes import number_axis
from aftercast.drilldown import Key, ListField, MakeList, Ref, RowList, ref
from aftercast.evidence.looks import Looks
from aftercast.evidence.portfolio import DailyGains
from aftercast.evidence.rows import against_benchmark, range_text
from aftercast.evidence.verdicts import TOO_EARLY
from aftercast.home import Home
from aftercast.labels import label_key
from aftercast.section import Content
from aftercast.skips import rows as skip_rows
from aftercast.skips.results import counterfactuals
from aftercast.skips.scorecard.kept_gains import read_gains
from aftercast.skips.scorecard.tally import is_doubtful
from aftercast.store.schema import Column, Table
from aftercast.trades.grading import graded_over
from aftercast.trades.journal import load_journal
from aftercast.trades.live import first_date
from aftercast.trades.report.rows import decision_list
from aftercast.trades.scorecard.tally import Evidence, evidence_of
from aftercast.windows.scoring import trade_side

ALL_SETUPS, MOST_SHOWN = "all setups", 30
VERDICTS = ("you took the better ones", "you skipped the better ones", TOO_EARLY)
NOTHING_TO_COMPARE = "This takes scored skips, and trades that opened a position."
HOW_TO_READ = (
    "Each row has the skips with that setup's commonest window, and the decisions that opened a "
    "position, graded over as many days. Figures are mean moves against the benchmark, from the "
    "trade's side."
)
_COMMAND = "trade scorecard --against-skips"
_SETUPS = (
    ListField("setup_type", "Setup type", "text"),
    ListField("taken_excess_pct", "Taken", "pct"),
    ListField("skipped_excess_pct", "Skipped", "pct"),
    ListField("verdict", "Verdict", "choice"),
)

TAKEN_OR_SKIPPED = Table(
    "taken_or_skipped",
    "For each setup type, the positions that were opened against the setups that were passed on.",
    (
        Column("setup_type", "text", f"Or `{ALL_SETUPS}`."),
        Column("window_days", "integer", "The calendar days that both are graded over."),
        Column("taken", "integer", "Scored decisions of kind `open`."),
        Column("taken_excess_pct", "number", "Their mean edge.", nullable=True),
        Column("skipped", "integer", "Scored skips with that window."),
        Column("skipped_excess_pct", "number", "Their mean move against the benchmark."),
        Column("difference_pct", "number", "Taken less skipped.", nullable=True),
        Column("difference_low_pct", "number", "The low end of its interval.", nullable=True),
        Column("difference_high_pct", "number", "The high end.", nullable=True),
        Column("verdict", "text", "In plain words.", choices=VERDICTS),
    ),
)


def compare(home: Home) -> pd.DataFrame:
    """Return `TAKEN_OR_SKIPPED`: all setups, then each type that was both taken and skipped."""
    return _compare(home)[0]


def _compare(home: Home) -> tuple[pd.DataFrame, dict[str, tuple[Evidence, pd.DataFrame]]]:
    """Give the table, and by setup type the decisions and the skips behind each row."""
    if first_date(home) is None or (skips := _scored_skips(home)).empty:
        return TAKEN_OR_SKIPPED.empty(), {}
    journal = load_journal(home, home.now())
    opened = journal.decisions.query("kind == 'open'")
    if opened.empty:
        return TAKEN_OR_SKIPPED.empty(), {}
    skip_keys, trade_keys = (
        rows["setup_type"].map(label_key, na_action="ignore") for rows in (skips, opened)
    )
    setups = [(ALL_SETUPS, opened, skips)]
    for key in skip_keys[skip_keys.isin(trade_keys.dropna())].value_counts().index:
        passed = skips[skip_keys == key]
        setups.append((passed["setup_type"].mode()[0], opened[trade_keys == key], passed))

    sides, windows, behind = [], [], {}
    for name, made, passed in setups:
        window = int(passed["days"].mode()[0])
        taken = evidence_of(graded_over(home, journal, made, window), window, journal)
        passed = passed[passed["days"] == window]
        sides += [
            (taken.decisions["edge_pct"].where(taken.counts).to_numpy(), taken.gains),
            (trade_side(passed, "excess_move_pct").to_numpy(), read_gains(home, passed)),
        ]
        windows.append(window)
        behind[name] = taken, passed
    count, mean, margin = (each.reshape(-1, 2).T for each in _means(home, sides))
    difference, reach = mean[0] - mean[1], margin.sum(axis=0)
    verdict = np.select([difference > reach, difference < -reach], VERDICTS[:2], TOO_EARLY)
    columns = (
        *([name for name, *_ in setups], windows, count[0], mean[0], count[1], mean[1]),
        *(difference, difference - reach, difference + reach, verdict),
    )
    rows = pd.DataFrame(dict(zip(TAKEN_OR_SKIPPED.names, columns, strict=True)))
    return TAKEN_OR_SKIPPED.conform(rows.round(6)), behind


def gather(home: Home) -> Content:
    """Read the report page's section."""
    every, behind = _compare(home)
    if (rows := every.head(MOST_SHOWN)).empty:
        return Content()
    spans: list[Any] = [0, *rows.filter(like="difference").clip(-30, 30).to_numpy().ravel()]
    axis = number_axis(spans, "%", signed=True)
    values = {"rows": list(rows.itertuples()), "axis": axis, "how_to_read": HOW_TO_READ}
    values |= {"range_text": range_text, "count": len(every), "command": _COMMAND}
    lists: dict[str, MakeList] = {
        "setups": partial(_setups, every),
        "setup": partial(_one_side, behind),
    }
    return Content(values, lists=lists)


def _setups(rows: pd.DataFrame, key: Key) -> RowList:
    def opens(row: Any) -> Ref:
        return ref("setup", "taken", row.setup_type)

    return RowList("Taken or skipped", HOW_TO_READ, _SETUPS, rows, opens, _COMMAND)


def _one_side(behind: Mapping[str, tuple[Evidence, pd.DataFrame]], key: Key) -> RowList | None:
    """List a setup type's decisions or its skips."""
    if len(key) != 2 or key[1] not in behind:
        return None
    side, setup = key
    taken, passed = behind[setup]
    if side == "taken":
        rows = decision_list(taken, f"Taken: {setup}", "")
        return replace(
            rows, among_others=True, links=[("Those skipped", ref("setup", "skipped", setup))]
        )
    about = f"The scored skips with a window of {taken.horizon} days, newest first."
    frame = skip_rows.shown(passed).iloc[::-1]
    fields, opens = skip_rows.FIELDS, skip_rows.skip_ref
    return RowList(
        f"Skipped: {setup}", about, fields, frame, opens, "counterfactuals", among_others=True
    )


def _scored_skips(home: Home) -> pd.DataFrame:
    skips = counterfactuals(home)
    counts = (skips["status"] == "scored") & ~is_doubtful(skips) & skips["excess_move_pct"].notna()
    return skips[counts].assign(days=(skips["expiry"] - skips["skip_date"]).dt.days[counts])


def _means(home: Home, sides: list[tuple[Floats, DailyGains]]) -> tuple[Floats, Floats, Floats]:
    """Test all sides together, so that they share the false-alarm rate. Give n, mean and margin."""
    excess, parts = np.concatenate([moves for moves, _ in sides]), [gains for _, gains in sides]
    offsets = np.cumsum([0, *(len(part.values) for part in parts[:-1])])
    moved = [replace(p, position=p.position + by) for p, by in zip(parts, offsets, strict=True)]
    gains = DailyGains(*map(np.concatenate, zip(*(vars(p).values() for p in moved), strict=True)))
    row = np.repeat(np.arange(len(sides)), [len(moves) for moves, _ in sides])
    looks = Looks(row, np.zeros_like(row), (1, len(sides)))
    figures = against_benchmark(excess, gains, looks, looks, home.settings.report.scorecard)
    mean = figures["mean_excess_pct"]
    return figures["benchmarked"], mean, figures["excess_high_pct"] - mean

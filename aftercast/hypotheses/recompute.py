"""Stored hypothesis results against a fresh computation from the records and the prices."""

from dataclasses import replace

import pandas as pd

from aftercast.grader import Difference
from aftercast.home import Home
from aftercast.hypotheses.grader import EVENTS_STAGE, VERDICTS_STAGE
from aftercast.hypotheses.records import load_hypotheses
from aftercast.hypotheses.trials import event_rows, run_trials, verdict_rows
from aftercast.progress import take_snapshot
from aftercast.store.schema import Table


def recompute(home: Home) -> list[Difference]:
    """Each table is computed again as of its last run.

    Where records, prices or settings have changed since, a difference is only work that the next
    run will do, and is marked as a revision.
    """
    differences = []
    for stage in (EVENTS_STAGE, VERDICTS_STAGE):
        snapshot = take_snapshot(home, stage)
        if snapshot.progress is None:
            continue
        then = replace(home, pinned=snapshot.progress.ran_at)
        try:
            trials = run_trials(then, load_hypotheses(then), then.now())
        finally:
            then.close()
        if stage is EVENTS_STAGE:
            fresh = event_rows(trials)
        else:
            fresh = verdict_rows(trials, then.now(), home.settings.hypotheses)
        outdated = snapshot.everything_outdated or bool(snapshot.unseen)
        differences += _compare(stage.table, home.warehouse.read(stage.table), fresh, outdated)
    return differences


def _compare(
    table: Table, stored: pd.DataFrame, fresh: pd.DataFrame, revision: bool
) -> list[Difference]:
    # A caveat is advice about the feeds, and its wording depends on being online.
    names = [name for name in table.names if name not in (*table.key, "caveat")]
    old, new = (frame.set_index(list(table.key))[names] for frame in (stored, fresh))
    details = dict.fromkeys(old.index.difference(new.index), "is stored, but should not be")
    details |= dict.fromkeys(new.index.difference(old.index), "is missing")
    old, new = old.align(new, join="inner", axis=0)
    for name in names:
        same = (old[name] == new[name]).fillna(False) | (old[name].isna() & new[name].isna())
        for key in old.index[~same.to_numpy(dtype=bool)]:
            details.setdefault(key, f"{name} is {old[name][key]}, and should be {new[name][key]}")
    return [
        Difference(table.name, "hypothesis " + " ".join(map(str, key)), detail, revision)
        for key, detail in details.items()
    ]

"""The stage `graphiti_mirror`. Trouble with the graph is a warning and a retry, never a failure."""

from collections import Counter
from collections.abc import Sequence

import pandas as pd

from aftercast.clock import naive
from aftercast.engine.stages import Update, Work
from aftercast.errors import AftercastError
from aftercast.home import Home
from aftercast.mirror import shapes
from aftercast.mirror.marks import Marks
from aftercast.mirror.ports import Graphiti
from aftercast.mirror.schemas import (
    FAILED,
    GRAPHITI_MIRROR,
    HANDED_OVER,
    UNCONFIRMED,
    VERIFIED,
    WAITING,
)
from aftercast.mirror.sending import hand_over, mirror_nodes, note_changes, unsent
from aftercast.mirror.shapes import Row
from aftercast.plain import plain, plain_rows
from aftercast.skips.history import former_names
from aftercast.skips.records import list_skips
from aftercast.skips.results import counterfactuals
from aftercast.skips.schemas import COUNTERFACTUALS
from aftercast.store.schema import Scope
from aftercast.wording import counted

_DONE = {
    VERIFIED: "Mirrored {} to Graphiti.",
    HANDED_OVER: "Handed {} to Graphiti's MCP server, which queues them.",
}


def update_mirror(home: Home, work: Work, graphiti: Graphiti) -> Update:
    results = plain_rows(counterfactuals(home), COUNTERFACTUALS)
    marks, outage = Marks(home), None
    by_episode = home.settings.graphiti.backend == "mcp"
    if by_episode:
        # An episode cannot be corrected, so only final results go.
        results = [row for row in results if row["status"] == "scored"]
    try:
        if not by_episode:
            _as_nodes(home, graphiti, results, marks)
        elif owed := unsent(results, marks):
            with graphiti.memory() as server:
                hand_over(server, owed, home.settings.graphiti.group_id, marks)
    except AftercastError as error:
        outage = str(error)
    # An earlier run has already warned of the skips that it stored as unconfirmed.
    stored = home.warehouse.read(GRAPHITI_MIRROR)
    warned = set(stored.loc[stored["state"] == UNCONFIRMED, "skip_id"])
    return _report(results, marks, outage, work, warned)


def _as_nodes(home: Home, graphiti: Graphiti, results: Sequence[Row], marks: Marks) -> None:
    group_id = home.settings.graphiti.group_id
    records = [plain(record) for record in list_skips(home, voided=True)]
    voided = [record for record in records if record["voided_at"]]
    setups = shapes.setups([r for r in records if not r["voided_at"]], results, group_id)
    # Only ids derived from this home's own records are ever removed.
    reopened = [row for row in results if row["status"] in shapes.UNDECIDED]
    retracted = {shapes.result_uuid(group_id, row["skip_id"]) for row in (*voided, *reopened)}
    retracted |= {shapes.skip_uuid(group_id, record["name"]) for record in voided}
    renamed = former_names(home)
    retracted |= {shapes.skip_uuid(group_id, name) for names in renamed.values() for name in names}
    retracted -= {setup.node.uuid for setup in setups}
    note_changes(setups, marks)
    with graphiti.database() as graph:
        moved = {shapes.result_uuid(group_id, skip_id) for skip_id in renamed}
        mirror_nodes(graph, setups, retracted, marks, moved)


def _report(
    results: Sequence[Row], marks: Marks, outage: str | None, work: Work, warned: set[str]
) -> Update:
    rows = [_row(result, marks) for result in results]
    states = Counter(row["state"] for row in rows)
    new = Counter(row["state"] for row in rows if row["skip_id"] in marks.touched)

    problems = []
    if outage:
        problems.append(f"{outage} Scoring is not affected, and the next run tries again.")
    elif states[WAITING]:
        problems.append(f"Graphiti: {counted(states[WAITING], 'skip')} left for the next run.")
    if failed := [row for row in rows if row["state"] == FAILED]:
        problems.append(
            f"Graphiti refused {counted(len(failed), 'skip')}, which the next run tries again. "
            f"{failed[0]['skip_id']}: {failed[0]['detail']}"
        )
    doubts = [
        f"Graphiti may not have {row['skip_id']}: no answer came, and it will not be sent twice. "
        "If it is missing, `aftercast counterfactuals --episodes` prints it."
        for row in rows
        if row["state"] == UNCONFIRMED and row["skip_id"] not in warned
    ]
    done = [text.format(counted(new[state], "skip")) for state, text in _DONE.items() if new[state]]
    return Update(
        GRAPHITI_MIRROR.conform(pd.DataFrame(rows)),
        [Scope()],
        summary=" ".join(done) or None,
        warnings=[*problems, *doubts],
        waiting=" ".join(problems) or None,
        # A backlog is no failure, so it is not backed off from.
        wake_at=work.now if states[WAITING] and not outage else None,
        metadata=dict(states),
    )


def _row(result: Row, marks: Marks) -> Row:
    row = {name: result[name] for name in ("skip_id", "skip_ref", "expiry")}
    mark = marks.get(result["skip_id"])
    if mark is None or mark.state == WAITING:
        return row | {"state": WAITING, "marked_at": None, "detail": None}
    return row | {"state": mark.state, "marked_at": naive(mark.marked_at), "detail": mark.detail}

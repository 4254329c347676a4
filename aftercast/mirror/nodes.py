"""Mirroring into a graph database. Writing twice is harmless, so whatever is in doubt is redone."""

from collections.abc import Collection, Iterable, Sequence

from aftercast.mirror.marks import Marks
from aftercast.mirror.ports import Database, RecordRefused, Stored
from aftercast.mirror.schemas import FAILED, VERIFIED, WAITING
from aftercast.mirror.shapes import Setup, digest


def mirror_nodes(
    graph: Database, setups: Sequence[Setup], retracted: Collection[str], marks: Marks
) -> None:
    """Write what is new, changed or lost, and remove the nodes with the `retracted` ids."""
    stored = graph.stored()
    present = {node.uuid for node in stored}
    for uuid in sorted(present.intersection(retracted)):
        graph.remove(uuid)
    by_name: dict[str, list[Stored]] = {}
    for node in stored:
        by_name.setdefault(node.name, []).append(node)

    owed = []
    for setup in setups:
        anchor = _anchor(setup, by_name.get(setup.node.name, ()))
        whole = present >= {anchor.uuid, *(node.uuid for node in setup.results)}
        if not (whole and _is_marked(setup, marks, f"{digest(setup)}:{anchor.uuid}")):
            owed.append((setup, anchor))
    _lapse([setup for setup, _ in owed], marks)

    # Those that failed before go last, so that they cannot use up every run's time.
    owed.sort(key=lambda item: marks.state(item[0].skip_ids[0]) == FAILED)
    for setup, anchor in owed:
        if not marks.has_time():
            return
        try:
            _write(graph, setup, anchor)
        except RecordRefused as error:
            marks.put(setup.skip_ids, FAILED, "", str(error))
        else:
            marks.put(setup.skip_ids, VERIFIED, f"{digest(setup)}:{anchor.uuid}")


def note_changes(setups: Sequence[Setup], marks: Marks) -> None:
    """Mark changed records as waiting, so that none passes for verified during an outage."""
    _lapse([setup for setup in setups if not _is_marked(setup, marks, digest(setup))], marks)


def _is_marked(setup: Setup, marks: Marks, prefix: str) -> bool:
    found = (marks.get(skip_id) for skip_id in setup.skip_ids)
    return all(mark and mark.state == VERIFIED and mark.digest.startswith(prefix) for mark in found)


def _lapse(setups: Sequence[Setup], marks: Marks) -> None:
    ids = [one for setup in setups for one in setup.skip_ids if marks.state(one) == VERIFIED]
    if ids:
        marks.put(ids, WAITING, "")


def _anchor(setup: Setup, namesakes: Iterable[Stored]) -> Stored:
    """Find the skip's node: the mirror's own, unless the user's was there first."""
    own = Stored(setup.node.uuid, setup.node.name)
    return min(namesakes, key=lambda node: (node != own, node.is_episode, node.uuid), default=own)


def _write(graph: Database, setup: Setup, anchor: Stored) -> None:
    # A node of the user's is linked to, and never changed.
    if anchor.uuid == setup.node.uuid:
        graph.write(setup.node)
    for result in setup.results:
        graph.write(result)
        graph.link(result, anchor)

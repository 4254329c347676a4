"""Sending what is owed to Graphiti.

In a graph database, writing twice is harmless, so whatever is in doubt is redone. The MCP server
can neither overwrite an episode nor take one back, so none is sent twice.
"""

from collections.abc import Collection, Iterable, Sequence

from aftercast.mirror.marks import Marks
from aftercast.mirror.ports import Database, GraphDown, Memory, NoAnswer, RecordRefused, Stored
from aftercast.mirror.schemas import FAILED, HANDED_OVER, UNCONFIRMED, VERIFIED, WAITING
from aftercast.mirror.shapes import Row, Setup, digest, episode


def mirror_nodes(
    graph: Database,
    setups: Sequence[Setup],
    retracted: Collection[str],
    marks: Marks,
    moved: Collection[str] = (),
) -> None:
    """Write what is new, changed or lost, and remove the nodes with the `retracted` ids.

    The results in `moved` may be linked to the node of a former name, so they are written afresh.
    """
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
        for result in setup.results:
            if result.uuid in moved and result.uuid in present:
                graph.remove(result.uuid)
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


def unsent(results: Sequence[Row], marks: Marks) -> list[Row]:
    """List those that certainly have not arrived, with the ones refused before at the end."""
    owed = [row for row in results if marks.state(row["skip_id"]) in (None, WAITING, FAILED)]
    return sorted(owed, key=lambda row: marks.state(row["skip_id"]) == FAILED)


def hand_over(server: Memory, results: Sequence[Row], group_id: str, marks: Marks) -> None:
    for result in results:
        if not marks.has_time():
            return
        ids, arguments = [result["skip_id"]], episode(result, group_id)
        content = digest(arguments)
        # Marked before it leaves: after a crash in between, it must not be sent again.
        marks.put(ids, UNCONFIRMED, content, "It was sent and no answer came.")
        try:
            server.add(arguments)
        except NoAnswer:
            raise
        except GraphDown:
            marks.put(ids, WAITING, content)
            raise
        except RecordRefused as error:
            marks.put(ids, FAILED, content, str(error))
        else:
            marks.put(ids, HANDED_OVER, content)

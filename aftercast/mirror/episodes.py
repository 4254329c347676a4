"""Handing results to Graphiti's MCP server, which can neither overwrite nor take one back."""

from collections.abc import Sequence

from aftercast.mirror.marks import Marks
from aftercast.mirror.ports import GraphDown, Memory, NoAnswer, RecordRefused
from aftercast.mirror.schemas import FAILED, HANDED_OVER, UNCONFIRMED, WAITING
from aftercast.mirror.shapes import Row, digest, episode

_NO_ANSWER = "It was sent and no answer came."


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
        marks.put(ids, UNCONFIRMED, content, _NO_ANSWER)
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

"""Nodes and edges written through graphiti-core, with no language model and no embedder."""

import asyncio
from collections.abc import Awaitable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

from graphiti_core.edges import EntityEdge, EpisodicEdge
from graphiti_core.nodes import EntityNode

from aftercast.home import Home
from aftercast.mirror.ports import GraphDown, RecordRefused, Stored
from aftercast.mirror.shapes import EDGE_NAME, RESULT_LABEL, SKIP_LABEL, Node, derived_id
from resources.graphiti import drivers
from resources.graphiti.errors import cause_of

T = TypeVar("T")
PASSWORD_NAME = "GRAPHITI_PASSWORD"

_NAMED_LIKE_OURS = """
    WHERE n.group_id = $group_id AND (n.name STARTS WITH $skips OR n.name STARTS WITH $results)
    RETURN n.uuid AS uuid, n.name AS name
"""


@contextmanager
def open_database(home: Home) -> Iterator["GraphDatabase"]:
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        graph = GraphDatabase(home, runner)
        try:
            graph.prepare()
            yield graph
        finally:
            graph.close()


class GraphDatabase:
    def __init__(self, home: Home, runner: asyncio.Runner) -> None:
        self._settings, self._runner, self._now = home.settings.graphiti, runner, home.now()
        self._group_id = self._settings.group_id
        self._password = home.secret(PASSWORD_NAME)
        with self._or_down():
            self._driver = drivers.make_driver(home, self._password)

    def prepare(self) -> None:
        """Check that the database answers, and build Graphiti's indexes, which speed up saves."""
        with self._or_down():
            self._run(drivers.check(self._driver))
        # A user who may write but not index can still mirror.
        with suppress(Exception):
            self._run(self._driver.build_indices_and_constraints())

    def close(self) -> None:
        with suppress(Exception):
            self._run(drivers.close(self._driver))

    def stored(self) -> list[Stored]:
        values = {"group_id": self._group_id, "skips": SKIP_LABEL, "results": RESULT_LABEL}
        found = []
        with self._or_down():
            for label in ("Entity", "Episodic"):
                query = f"MATCH (n:{label}) {_NAMED_LIKE_OURS}"
                rows, _, _ = self._run(self._driver.execute_query(query, **values))
                found += [Stored(row["uuid"], row["name"], label == "Episodic") for row in rows]
        return found

    def write(self, node: Node) -> None:
        entity = EntityNode(
            uuid=node.uuid,
            name=node.name,
            group_id=self._group_id,
            labels=[node.label],
            created_at=self._now,
            summary=node.summary,
            attributes=dict(node.attributes),
        )
        with self._or_refused():
            self._run(entity.save(self._driver))
            read = self._run(EntityNode.get_by_uuid(self._driver, node.uuid))
        if (read.name, read.summary) != (node.name, node.summary):
            raise RecordRefused("Its node was read back changed.")

    def link(self, result: Node, skip: Stored) -> None:
        edge = self._edge(result, skip)
        with self._or_refused():
            # A save whose ends are missing matches nothing, and reports no error.
            self._run(edge.save(self._driver))
            read = self._run(type(edge).get_by_uuid(self._driver, edge.uuid))
        if {read.source_node_uuid, read.target_node_uuid} != {result.uuid, skip.uuid}:
            raise RecordRefused("Its edge was read back between other nodes.")

    def remove(self, uuid: str) -> None:
        entity = EntityNode(uuid=uuid, name="", group_id=self._group_id)
        with self._or_down():
            self._run(entity.delete(self._driver))

    def _edge(self, result: Node, skip: Stored) -> EntityEdge | EpisodicEdge:
        uuid = derived_id(result.uuid, skip.uuid)
        if skip.is_episode:
            # The only edge that Graphiti has between an episode and an entity.
            return EpisodicEdge(
                uuid=uuid,
                group_id=self._group_id,
                source_node_uuid=skip.uuid,
                target_node_uuid=result.uuid,
                created_at=self._now,
            )
        return EntityEdge(
            uuid=uuid,
            group_id=self._group_id,
            source_node_uuid=result.uuid,
            target_node_uuid=skip.uuid,
            created_at=self._now,
            name=EDGE_NAME,
            fact=result.summary,
            valid_at=result.valid_at,
            reference_time=result.valid_at,
        )

    def _run(self, request: Awaitable[T]) -> T:
        return self._runner.run(asyncio.wait_for(request, self._settings.timeout_seconds))

    # Each driver raises its own kinds of error, and Kuzu's are plain RuntimeErrors.

    @contextmanager
    def _or_down(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            raise GraphDown(
                f"The Graphiti graph at {self._settings.url} cannot be used: "
                f"{cause_of(error, self._password)}"
            ) from None

    @contextmanager
    def _or_refused(self) -> Iterator[None]:
        """Turn a failure into `RecordRefused` if the database still answers, else `GraphDown`."""
        try:
            yield
        except Exception as error:
            with self._or_down():
                self._run(drivers.check(self._driver))
            raise RecordRefused(cause_of(error, self._password)) from None

"""What the mirror needs of the outside world. `resources` provides it."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Protocol

from aftercast.errors import AftercastError
from aftercast.mirror.shapes import Node


class GraphDown(AftercastError):
    """Nothing more can be written in this run."""


class RecordRefused(AftercastError):
    """This record did not go in. Others may."""


class NoAnswer(GraphDown):
    """The request left, and whether it arrived is unknown."""


@dataclass(frozen=True)
class Stored:
    """A node that is in the graph: an entity, or an episode."""

    uuid: str
    name: str
    is_episode: bool = False


class Database(Protocol):
    def stored(self) -> Sequence[Stored]:
        """List the group's nodes that are named like a skip or a result."""

    def write(self, node: Node) -> None:
        """Save it, over any node with its id, and read it back."""

    def link(self, result: Node, skip: Stored) -> None:
        """Save the edge between them, and read it back."""

    def remove(self, uuid: str) -> None:
        """Delete an entity and its edges."""


class Memory(Protocol):
    def add(self, episode: dict[str, str]) -> None:
        """Queue an episode on the server. Only after `NoAnswer` may a failed one be in."""


class Graphiti(Protocol):
    def database(self) -> AbstractContextManager[Database]: ...

    def memory(self) -> AbstractContextManager[Memory]: ...

"""The ledger's note of what has gone where. Each mark is committed as it is made."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from aftercast.home import Home
from aftercast.mirror.shapes import digest
from aftercast.settings.graphiti import GraphitiSettings
from aftercast.store.ledger import upsert
from aftercast.store.tables.mirror import mirror_marks


@dataclass(frozen=True)
class Mark:
    state: str
    digest: str
    detail: str | None
    marked_at: datetime


class Marks:
    """One run's view of the marks for the configured graph, and its allowance of time."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._destination = _destination(home.settings.graphiti)
        self._deadline: float | None = None
        query = mirror_marks.select().where(mirror_marks.c.destination == self._destination)
        with home.ledger.read() as conn:
            self._marks = {
                row.skip_id: Mark(row.state, row.digest, row.detail, row.marked_at)
                for row in conn.execute(query)
            }
        # The skips that were marked in this run.
        self.touched: set[str] = set()

    def get(self, skip_id: str) -> Mark | None:
        return self._marks.get(skip_id)

    def state(self, skip_id: str) -> str | None:
        mark = self.get(skip_id)
        return mark.state if mark else None

    def put(
        self, skip_ids: Sequence[str], state: str, content: str, detail: str | None = None
    ) -> None:
        mark = Mark(state, content, detail, self._home.now())
        with self._home.ledger.write() as conn:
            for one in skip_ids:
                upsert(conn, mirror_marks, destination=self._destination, skip_id=one, **vars(mark))
        self._marks |= dict.fromkeys(skip_ids, mark)
        self.touched.update(skip_ids)

    def has_time(self) -> bool:
        """Tell whether the run has time left. It always has for its first record."""
        if self._deadline is None:
            self._deadline = time.monotonic() + self._home.settings.graphiti.seconds_per_run
            return True
        return time.monotonic() < self._deadline


def _destination(settings: GraphitiSettings) -> str:
    # An episode sent twice is there twice, so a server's new address must not start them again.
    if settings.backend == "mcp":
        return f"episodes:{settings.group_id}"
    return f"nodes:{settings.group_id}:{digest(settings.url, settings.database)[:16]}"

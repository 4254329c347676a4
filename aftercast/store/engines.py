"""SQLite engines that share their compiled statements.

SQLAlchemy compiles each statement anew for each engine, and every step of a run, tick of a sensor
and call of a tool opens the home afresh. Compiling took longer than executing.
"""

from functools import cache
from typing import Any

import sqlalchemy as sa

_COMPILED: sa.util.LRUCache[Any, Any] = sa.util.LRUCache(1000)


def sqlite_engine(url: str | sa.URL, hide_parameters: bool = False, **options: Any) -> sa.Engine:
    """Create an engine with a pool of its own. `options` are those of `create_engine`."""
    own = sa.create_engine(url, **options)
    # The cache's keys include the dialect object, so that is shared too.
    return sa.Engine(
        own.pool,
        _dialect(),
        own.url,
        hide_parameters=hide_parameters,
        execution_options={"compiled_cache": _COMPILED},
    )


@cache
def _dialect() -> sa.Dialect:
    with sa.create_engine("sqlite://", poolclass=sa.NullPool).connect() as conn:
        return conn.dialect

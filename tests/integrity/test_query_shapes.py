"""Postgres reads a large subquery again for every row if it is under NOT IN, OR or a label."""

import pytest
import sqlalchemy as sa
from sqlalchemy.sql import operators, visitors

from aftercast.store.tables import metadata
from aftercast.store.tables.skips import skip_voids, skips

IS_VOID = skips.c.skip_id.in_(sa.select(skip_voids.c.skip_id))


def is_in_subquery(part, operator=operators.in_op):
    return getattr(part, "operator", None) is operator and isinstance(part.right, sa.ScalarSelect)


def may_be_quadratic(statement):
    for part in visitors.iterate(statement):
        if is_in_subquery(part, operators.not_in_op):
            return True
        is_value = isinstance(part, sa.Label) or getattr(part, "operator", None) is operators.or_
        if is_value and any(map(is_in_subquery, visitors.iterate(part))):
            return True
    return False


@pytest.mark.parametrize(
    ("query", "is_slow"),
    [
        (skips.select().where(IS_VOID, skips.c.side == "long"), False),
        (skips.select().where(IS_VOID | (skips.c.side == "long")), True),
        (skips.select().where(~IS_VOID), True),
        (sa.select(IS_VOID.label("void")), True),
    ],
)
def test_the_slow_shapes_are_recognised(query, is_slow):
    assert may_be_quadratic(query) == is_slow


def test_no_query_of_a_run_or_an_import_has_one(lived):
    executed = []

    def note(conn, statement, *rest):
        if isinstance(statement, sa.ClauseElement):
            executed.append(statement)

    sa.event.listen(sa.Engine, "before_execute", note)
    try:
        lived("skip", "import", "skips-2.csv")
        lived("trade", "import", "fills-2.csv")
        lived("backfill", "--from", "2025-01-01", "--to", "2025-12-31")
    finally:
        sa.event.remove(sa.Engine, "before_execute", note)
    read = {part for query in executed for part in visitors.iterate(query)}
    assert {metadata.tables[name] for name in ("skip_results", "skip_voids", "fills")} <= read
    assert [str(query) for query in executed if may_be_quadratic(query)] == []

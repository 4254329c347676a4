"""What plans add to the backfill: the desk again, with a plan on every skip."""

import json
from dataclasses import replace
from pathlib import Path

import sqlalchemy as sa
from numpy.testing import assert_equal
from pandas.testing import assert_frame_equal

from aftercast.skips.schemas import COUNTERFACTUALS, PLAN
from aftercast.store.tables.skips import skips
from benchmarks import homes
from benchmarks.end_to_end import Desk
from benchmarks.table import Row
from benchmarks.workload import BACKFILLED


def plans(desk: Desk) -> Row:
    planned = desk.copy(desk.entered, "planned")
    _write_plans(planned)

    ours, theirs = replace(desk.command(planned, BACKFILLED, "run"), result=planned), desk.backfill
    tables = []
    for folder in (ours.result, theirs.result):
        with homes.opened(folder, BACKFILLED) as home:
            tables.append(home.warehouse.read(COUNTERFACTUALS))
    scored = (tables[0]["status"] == "scored").sum()
    assert_equal(tables[0]["plan_result"].count(), scored, "scored skips with a plan's result")
    assert_frame_equal(*(table.drop(columns=[c.name for c in PLAN]) for table in tables))
    what = f"The backfill with a plan on each of {scored:,} scored skips"
    return Row(what, "the same without plans", ours, theirs, at_most=1.2)


def _write_plans(folder: Path) -> None:
    """Store a stop, a target and a size with each skip, and an entry with every third."""
    with homes.opened(folder, BACKFILLED) as home, home.ledger.write() as conn:
        rows = []
        query = sa.select(*skips.c["skip_id", "price_at_skip", "side"])
        for number, (skip_id, price, side) in enumerate(conn.execute(query)):
            step = price * (-0.01 if side == "short" else 0.01)
            plan = {"stop": price - 5 * step, "target": price + 10 * step, "size": 100}
            plan |= {} if number % 3 else {"entry": price + step}
            stored = json.dumps({name: round(value, 4) for name, value in plan.items()})
            rows.append({"skip": skip_id, "other_fields": stored})
        conn.execute(skips.update().where(skips.c.skip_id == sa.bindparam("skip")), rows)

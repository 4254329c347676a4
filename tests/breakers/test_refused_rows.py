"""Rows that a faulty rule returns are refused on commit. Prices are simulated."""

import pytest

from aftercast.breakers.schemas import BREAKER_EVALUATIONS, HOLDING_METRICS
from aftercast.engine.commit import commit
from aftercast.engine.stages import Update
from aftercast.store.outbox import Alert
from aftercast.store.schema import Scope
from aftercast.store.warehouse import SchemaViolation
from tests.breakers.scenes import add, advance, alerts, store, walk


@pytest.mark.parametrize(
    ("table", "fault", "named"),
    [
        (HOLDING_METRICS, lambda rows: rows.rename(columns={"rsi": "rsl"}), "rs[il]"),
        (BREAKER_EVALUATIONS, lambda rows: rows.drop(columns="has_bar"), "has_bar"),
        (BREAKER_EVALUATIONS, lambda rows: rows.assign(streak=2.7), "streak"),
    ],
    ids=["a misspelt column", "an absent has_bar", "a streak of 2.7"],
)
def test_faulty_rows_are_refused_and_nothing_is_written(cli, table, fault, named):
    home = cli.open("2024-01-26T22:30Z")
    store(home, ACME=walk("ACME", 1))
    add(home, "ACME", "rsi < 52")
    metrics, evaluations = advance(home)
    rows = (metrics if table is HOLDING_METRICS else evaluations).rows

    def written():
        return home.warehouse.files(table), set(home.path.rglob("*.parquet")), alerts(home)

    before = written()
    alert = Alert("new", "breaker_triggered", "Not to be sent.")
    with pytest.raises(SchemaViolation, match=f"{table.name} were refused.*{named}"):
        commit(home, table, Update(fault(rows), clears=[Scope()], alerts=[alert]))
    assert written() == before

"""What two instruments had when a rename joined them, kept so that it can be undone."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any, Self

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import sqlalchemy as sa

from aftercast.home import Home
from aftercast.market.figures.schemas import COMPANY_FIGURES
from aftercast.market.schemas import CRYPTO_BARS, PRICE_BARS
from aftercast.store.schema import Table
from aftercast.store.tables import metadata
from aftercast.store.tables.breakers import breaker_overrides, breaker_versions, override_grades
from aftercast.store.tables.market import instruments, rename_snapshots
from aftercast.store.tables.skips import skip_results

WAREHOUSE_TABLES = (PRICE_BARS, CRYPTO_BARS, COMPANY_FIGURES)


def linked_tables() -> Iterator[sa.Table]:
    """Yield the ledger's tables whose rows belong to an instrument."""
    for table in metadata.sorted_tables:
        if any(key.references(instruments) for key in table.foreign_keys):
            yield table


def rows_in(conn: sa.Connection, table: sa.Table, ids: Collection[int]) -> list[dict[str, Any]]:
    link = table.c.id if table is instruments else table.c.instrument_id
    query = table.select().where(link.in_(ids)).order_by(*table.primary_key)
    return [dict(row) for row in conn.execute(query).mappings()]


def final_override_grades(ids: Collection[int]) -> sa.Select[Any]:
    grades = override_grades.join(breaker_overrides).join(breaker_versions)
    query = sa.select(*override_grades.primary_key).select_from(grades)
    return query.where(
        breaker_versions.c.instrument_id.in_(ids), override_grades.c.status == "scored"
    )


@dataclass(frozen=True)
class RenameSnapshot:
    # Each table's rows, by its name. Of results there is only enough to tell later ones.
    tables: dict[str, pa.Table]

    @classmethod
    def take(cls, home: Home, ids: list[int]) -> Self:
        with home.ledger.read() as conn:
            listed = {t.name: rows_in(conn, t, ids) for t in (instruments, *linked_tables())}
            for name, query in (
                (skip_results.name, sa.select(sa.func.max(skip_results.c.id).label("id"))),
                (override_grades.name, final_override_grades(ids)),
            ):
                listed[name] = [dict(row) for row in conn.execute(query).mappings()]
            tables = {name: pa.Table.from_pylist(rows) for name, rows in listed.items() if rows}
            for table in WAREHOUSE_TABLES:
                if len(rows := home.warehouse.read(table, where={"instrument_id": ids}, conn=conn)):
                    tables[table.name] = pa.Table.from_pandas(rows, preserve_index=False)
        return cls(tables)

    @classmethod
    def read(cls, conn: sa.Connection, rename_id: int) -> Self:
        kept = conn.execute(rename_snapshots.select().filter_by(rename_id=rename_id))
        return cls(
            {row.table_name: pq.ParquetFile(pa.BufferReader(row.parquet)).read() for row in kept}
        )

    def store(self, conn: sa.Connection, rename_id: int) -> None:
        for name, rows in self.tables.items():
            file = pa.BufferOutputStream()
            pq.write_table(rows, file, compression="zstd")
            kept = {"table_name": name, "parquet": file.getvalue().to_pybytes()}
            conn.execute(rename_snapshots.insert().values(rename_id=rename_id, **kept))

    def rows(self, table: sa.Table) -> list[dict[str, Any]]:
        return self.tables[table.name].to_pylist() if table.name in self.tables else []

    def frame(self, table: Table) -> pd.DataFrame:
        kept = self.tables.get(table.name)
        return table.empty() if kept is None else table.conform(kept.to_pandas())

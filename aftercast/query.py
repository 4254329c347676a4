"""Read-only SQL over the public tables."""

import re
from itertools import chain, count

import duckdb
import pyarrow as pa

from aftercast.catalog import VIEWS
from aftercast.errors import InputError
from aftercast.home import Home

_READING = (duckdb.StatementType.SELECT, duckdb.StatementType.EXPLAIN)


def run_query(home: Home, sql: str) -> pa.Table:
    """Run one SELECT, on copies of the tables in a database that can reach no file."""
    words = set(re.findall(r"\w+", sql.lower()))
    with _connect() as db:
        try:
            statements = db.extract_statements(sql)
            if len(statements) != 1 or statements[0].type not in _READING:
                raise InputError("`sql` is read-only: give it one SELECT.")
            for name, view in VIEWS.items():
                # Tables that the query does not mention are only there to be listed.
                rows = view.read(home) if name in words else view.table.empty()
                arrow = pa.Table.from_pandas(rows[view.table.names], preserve_index=False)
                db.register(name, arrow.cast(view.table.arrow_schema()))
            db.execute("SET TimeZone = 'UTC'; SET lock_configuration = true")
            return _named_apart(db.sql(statements[0]).to_arrow_table())
        except duckdb.Error as error:
            cause = " ".join(str(error).split("\n\nLINE")[0].split())
            tables = f" The tables are {', '.join(VIEWS)}." if "Catalog" in cause else ""
            raise InputError(f"{cause}{tables}") from None


def _connect() -> duckdb.DuckDBPyConnection:
    """Open an in-memory DuckDB that can reach neither the disk nor the network."""
    return duckdb.connect(
        config={
            "enable_external_access": False,
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
        }
    )


def _named_apart(rows: pa.Table) -> pa.Table:
    """Number columns that a join gave one name, since a row of JSON would lose one."""
    names: list[str] = []
    for name in rows.column_names:
        numbered = (f"{name}_{number}" for number in count(2))
        names.append(next(free for free in chain([name], numbered) if free not in names))
    return rows.rename_columns(names)

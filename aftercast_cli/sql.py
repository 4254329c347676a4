"""`sql`: read-only queries."""

from typing import Annotated

import typer

from aftercast.errors import InputError
from aftercast_cli.common import FormatOption, open_home
from aftercast_cli.limits import LimitOption, first
from aftercast_cli.output import Format, emit


def sql(
    ctx: typer.Context,
    query: Annotated[str, typer.Argument(help="One SELECT. SHOW TABLES lists what there is.")],
    output: FormatOption = Format.TABLE,
    limit: LimitOption = None,
) -> None:
    """Query the records and results, in DuckDB's SQL. Nothing can be changed."""
    from aftercast.query import run_query

    with first(run_query(open_home(ctx), query), limit, output) as rows:
        try:
            records = rows.to_pylist()
        except (OverflowError, ValueError):
            problem = "A date or time in the result is out of range. Cast it to text."
            raise InputError(problem) from None
        emit(records, output, columns=rows.column_names, empty="No rows.")

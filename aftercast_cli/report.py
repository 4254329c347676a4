"""`report` and `sql`: every grader's results, as one page or by a read-only query."""

from pathlib import Path
from typing import Annotated

import typer

from aftercast.errors import AftercastError, InputError
from aftercast_cli.common import FormatOption, open_home
from aftercast_cli.output import Format, emit, say


def report(
    ctx: typer.Context,
    output: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Where to write it. Default: report.html in the home."),
    ] = None,
) -> None:
    """Write the results as one HTML page that needs no network, and print its path."""
    from aftercast.report.page import write_report

    page = write_report(open_home(ctx), output and output.expanduser().absolute())
    say(str(page.path))
    if page.problems:
        raise AftercastError("\n".join(page.problems))


def sql(
    ctx: typer.Context,
    query: Annotated[str, typer.Argument(help="One SELECT. SHOW TABLES lists what there is.")],
    output: FormatOption = Format.TABLE,
) -> None:
    """Query the records and results, in DuckDB's SQL. Nothing can be changed."""
    from aftercast.query import run_query

    rows = run_query(open_home(ctx), query)
    try:
        records = rows.to_pylist()
    except (OverflowError, ValueError):
        raise InputError("A date or time in the result is out of range. Cast it to text.") from None
    emit(records, output, columns=rows.column_names, empty="No rows.")

"""What the UI shows of an asset: its columns, row counts, a preview and charts."""

from typing import Any

import dagster as dg
import pandas as pd

from aftercast.charts.templating import as_markdown_image
from aftercast.engine.stages import Update
from aftercast.home import Home
from aftercast.store.schema import Table

PREVIEW_ROWS = 10
# `run` reads these two back, to tell the user what happened.
SUMMARY, WARNINGS = "summary", "warnings"


def of_table(table: Table) -> dict[str, Any]:
    return {"dagster/column_schema": _column_schema(table)}


def _column_schema(table: Table) -> dg.TableSchema:
    return dg.TableSchema(
        [
            dg.TableColumn(
                column.name,
                column.kind,
                column.description,
                dg.TableColumnConstraints(nullable=column.nullable),
            )
            for column in table.columns
        ]
    )


def of_update(home: Home, table: Table, update: Update) -> tuple[dict[str, Any], dict[str, Any]]:
    """Give the metadata for every partition of a run, and for its last alone."""
    shared = {"dagster/row_count": sum(file.rows for file in home.warehouse.files(table))}
    latest: dict[str, Any] = {
        "rows written": len(update.rows),
        "alerts raised": len(update.alerts),
        **update.metadata,
    }
    if update.summary:
        latest[SUMMARY] = dg.MetadataValue.text(update.summary)
    if update.warnings:
        latest[WARNINGS] = dg.MetadataValue.text("\n".join(update.warnings))
    if len(update.rows):
        latest["preview"] = _preview(table, update.rows)
    for title, spec in update.charts.items():
        latest[title] = dg.MetadataValue.md(as_markdown_image(spec, title))
    return shared, latest


def _preview(table: Table, rows: pd.DataFrame) -> dg.TableMetadataValue:
    """Show the last rows as a table. In Markdown, users' text would be read as markup."""
    shown = table.conform(rows.tail(PREVIEW_ROWS))
    for column in table.columns:
        if column.kind in ("date", "time"):
            pattern = "%Y-%m-%d" if column.kind == "date" else "%Y-%m-%dT%H:%MZ"
            shown[column.name] = shown[column.name].dt.strftime(pattern)
    cells = shown.astype(object).where(shown.notna(), None).to_dict("records")
    records = [dg.TableRecord({str(name): row[name] for name in row}) for row in cells]
    return dg.MetadataValue.table(records, _column_schema(table))

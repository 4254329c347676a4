"""Results as plain values, the same in JSON, CSV and any other reply."""

import math
from collections.abc import Mapping
from datetime import date, datetime
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from aftercast.clock import format_time
from aftercast.store.schema import Table

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa


def plain(value: Any) -> Any:
    """Write dates as `2024-10-01`, times as `2024-10-01T12:00:00Z`, and the unknown as None."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, Decimal) and value.as_tuple().exponent == 0:
        return int(value)
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, datetime):
        return format_time(value) if value == value else None  # pandas' NaT is unequal to itself.
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, date):
        return value.isoformat()
    return plain(value.item()) if hasattr(value, "item") else str(value)


def plain_rows(frame: "pd.DataFrame", table: Table | None = None) -> list[dict[str, Any]]:
    """Give a frame's rows. The table tells dates from times; without it only `date` is a date."""
    rows = as_arrow(frame, table).to_pylist()
    return [{name: plain(value) for name, value in row.items()} for row in rows]


def as_arrow(frame: "pd.DataFrame", table: Table | None = None) -> "pa.Table":
    """Convert a frame, with its dates as text."""
    import pyarrow as pa

    dates = (
        [column.name for column in table.columns if column.kind == "date"] if table else ["date"]
    )
    arrow = pa.Table.from_pandas(frame, preserve_index=False)
    for index, field in enumerate(arrow.schema):
        if field.name in dates and pa.types.is_timestamp(field.type):
            as_text = arrow[index].cast(pa.date32()).cast(pa.string())
            arrow = arrow.set_column(index, field.name, as_text)
    return arrow

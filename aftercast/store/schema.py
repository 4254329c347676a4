"""One description of a table, from which its pandera schema, Arrow types and docs all come."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    import pandas as pd
    import pandera.pandas as pandera

Kind = Literal["text", "integer", "number", "flag", "date", "time"]

_PANDAS_TYPES: dict[Kind, str] = {
    "text": "str",
    "integer": "int64",
    "number": "float64",
    "flag": "bool",
    "date": "datetime64[us]",
    "time": "datetime64[us]",
}
_NULLABLE_TYPES: dict[Kind, str] = _PANDAS_TYPES | {"integer": "Int64", "flag": "boolean"}


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    description: str
    nullable: bool = False
    choices: Sequence[str] = ()
    positive: bool = False
    minimum: float | None = None
    maximum: float | None = None

    @property
    def dtype(self) -> str:
        return (_NULLABLE_TYPES if self.nullable else _PANDAS_TYPES)[self.kind]


@dataclass(frozen=True)
class Table:
    """A table's shape. In the warehouse it has a file per `grain` of its `period_column`.

    The key must settle the period, or a row that moved would be stored twice. A table without
    a period column is one file.
    """

    name: str
    description: str
    columns: tuple[Column, ...]
    key: tuple[str, ...] = ()
    period_column: str | None = None
    grain: Literal["month", "year"] = "month"

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def column(self, name: str) -> Column:
        return self.columns[self.names.index(name)]

    def conform(self, frame: "pd.DataFrame") -> "pd.DataFrame":
        """Select and cast this table's columns for showing. Absent ones are null."""
        return self.cast(frame.reindex(columns=self.names)).reset_index(drop=True)

    def cast(self, frame: "pd.DataFrame") -> "pd.DataFrame":
        """Give each of the frame's columns its type here. Most have it, and are left alone."""
        types: dict[str, Any] = {column.name: column.dtype for column in self.columns}
        cast = frame.copy(deep=False)
        for name, dtype in zip(frame.columns, frame.dtypes, strict=True):
            if str(dtype) != types[name]:
                cast[name] = frame[name].astype(types[name])
        return cast

    def empty(self) -> "pd.DataFrame":
        return self._empty.copy()

    @cached_property
    def _empty(self) -> "pd.DataFrame":
        import pandas as pd

        return self.conform(pd.DataFrame())

    def arrow_schema(self) -> Any:
        import pyarrow as pa

        types = {
            "text": pa.string(),
            "integer": pa.int64(),
            "number": pa.float64(),
            "flag": pa.bool_(),
            "date": pa.date32(),
            "time": pa.timestamp("us"),
        }
        return pa.schema((column.name, types[column.kind]) for column in self.columns)

    @cached_property
    def pandera_schema(self) -> "pandera.DataFrameSchema":
        import pandera.pandas as pandera

        columns = {
            column.name: pandera.Column(
                column.dtype,
                _checks(column),
                nullable=column.nullable,
                description=column.description,
            )
            for column in self.columns
        }
        return pandera.DataFrameSchema(
            columns, unique=list(self.key) or None, strict=True, name=self.name
        )


def _checks(column: Column) -> list["pandera.Check"]:
    from pandera.pandas import Check

    checks = []
    if column.kind == "number":
        checks.append(Check(lambda values: values.abs() != float("inf"), error="finite"))
    if column.choices:
        checks.append(Check.isin(list(column.choices)))
    if column.positive:
        checks.append(Check.greater_than(0))
    if column.minimum is not None:
        checks.append(Check.greater_than_or_equal_to(column.minimum))
    if column.maximum is not None:
        checks.append(Check.less_than_or_equal_to(column.maximum))
    return checks


@dataclass(frozen=True)
class Scope:
    """Some rows of a warehouse table: a span of its period column, and values of other columns.

    Both ends are included, and `Scope()` is the whole table.
    """

    start: date | None = None
    end: date | None = None
    where: Mapping[str, Collection[Any]] = field(default_factory=dict)

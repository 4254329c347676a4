"""Rows of cells as a file holds them, before any meaning is given to a column."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from aftercast.parsing import limits


@dataclass
class Grid:
    origin: str
    rows: list[Sequence[object]]
    # Where each row is in the file, and what to call that: a line, a row or a record.
    numbers: list[int]
    unit: str
    notes: list[str]
    # The cause, by place number, for what could not even be split into cells.
    broken: dict[int, str] = field(default_factory=dict)
    separator: str | None = None
    all_text: bool = False
    # Whether rows came from objects: the first row then holds all their keys.
    keyed: bool = False
    # Whether date serials count from 1904, as a workbook can say, and not from 1900.
    from_1904: bool = False


def from_records(
    origin: str, records: Iterable[tuple[int, object]], unit: str, notes: list[str]
) -> Grid:
    """Build a grid from numbered objects, which need not all have the same keys."""
    objects: list[Mapping[object, object]] = []
    numbers, broken = [0], {}
    keys: dict[object, object] = {}
    for number, record in records:
        if isinstance(record, Mapping):
            objects.append(record)
            numbers.append(number)
            keys.update(record)
        else:
            broken[number] = "is not an object with named fields"
    limits.check_shape(origin, len(objects), len(keys))
    rows: list[Sequence[object]] = [[str(key) for key in keys]]
    rows += ([record.get(key) for key in keys] for record in objects)
    return Grid(origin, rows, numbers, unit, notes, broken, keyed=True)

"""How large an input may be. Each limit is checked before the memory it guards is spent."""

import re

from aftercast.errors import InputError

MEGABYTE = 1_000_000

FILE_BYTES = 200 * MEGABYTE  # also for a workbook or Parquet file once unpacked
DOCUMENT_BYTES = 10 * MEGABYTE  # YAML and TOML cost far more per byte than a table does
ROWS = 2_000_000
COLUMNS = 2_000
CELLS = 20_000_000
FIELD_CHARACTERS = 100_000
NESTING = 50
DOCUMENT_VALUES = 1_000_000  # counted with YAML's aliases expanded

_FIELD_END = re.compile(rb"[,;|\t\r\n\[{]")


def check(origin: str, count: int, limit: int, unit: str) -> None:
    if count > limit:
        raise InputError(
            f"{origin} is over the limit of {limit:,} {unit}. Split it, or remove what is not data."
        )


def check_bytes(origin: str, size: int, limit: int = FILE_BYTES, when: str = "") -> None:
    check(origin, -(-size // MEGABYTE), limit // MEGABYTE, f"MB {when}".strip())


def check_shape(origin: str, rows: int, columns: int) -> None:
    check(origin, rows, ROWS, "rows")
    check(origin, columns, COLUMNS, "columns")
    check(origin, rows * columns, CELLS, "cells")


def check_field(origin: str, characters: int) -> None:
    check(origin, characters, FIELD_CHARACTERS, "characters in one field")


def check_undecoded(origin: str, data: bytes) -> None:
    """Check a text's rows and fields on its bytes, before decoding makes copies of them."""
    # Indented JSON has many lines to a row.
    if len(data) > ROWS and not re.search(rb"[\[{]", data[:16]):
        check(origin, data.count(b"\n") - 1, ROWS, "rows")
    # No character takes more than four bytes.
    span = 4 * FIELD_CHARACTERS + 4
    for start in range(0, len(data) - span, span):
        if not _FIELD_END.search(data, start, start + span):
            check_field(origin, span)


def too_deep(origin: str) -> InputError:
    return InputError(f"{origin} is over the limit of {NESTING} levels of nesting.")

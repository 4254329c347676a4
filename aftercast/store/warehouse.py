"""Immutable Parquet files, and the manifest that says which of them are the tables.

A write makes new files and then names them in a ledger transaction, so a reader sees all of a
write or none of it. Writers hold their table's lock; readers need none.
"""

import hashlib
import os
import secrets
import time
from collections.abc import Collection, Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import sqlalchemy as sa

from aftercast.arrays import Rows
from aftercast.errors import AftercastError, DamageError
from aftercast.files import sync_folder
from aftercast.store.ledger import Ledger, upsert
from aftercast.store.periods import merged, overlaps, rows_by_period
from aftercast.store.scanning import ROWS_PER_GROUP, encode, scan, with_columns
from aftercast.store.schema import Scope, Table
from aftercast.store.tables.core import manifest

# A replaced file outlives any query that may still be reading it.
SWEEP_AFTER_SECONDS = 3600
_MANY_ROWS = 1_000_000
_CHECKED_AT_ONCE = 300_000


class SchemaViolation(AftercastError):
    """Rows that their table's schema refuses. Nothing was written."""


@dataclass(frozen=True)
class StoredFile:
    table_name: str
    period: str
    path: str
    rows: int
    sha256: str


@dataclass(frozen=True)
class Prepared:
    """Files on disk that are no part of the table until `publish` names them."""

    written: Sequence[StoredFile]
    replaced: Sequence[StoredFile]

    def publish(self, conn: sa.Connection) -> None:
        for old in self.replaced:
            conn.execute(manifest.delete().where(manifest.c.path == old.path))
        for new in self.written:
            upsert(conn, manifest, **vars(new))


class Warehouse:
    def __init__(self, folder: Path, ledger: Ledger) -> None:
        self.folder = folder
        self._ledger = ledger

    def files(self, table: Table, conn: sa.Connection | None = None) -> list[StoredFile]:
        query = manifest.select().where(manifest.c.table_name == table.name)
        with nullcontext(conn) if conn else self._ledger.read() as snapshot:
            rows = snapshot.execute(query.order_by(manifest.c.period)).mappings()
            return [StoredFile(**row) for row in rows]

    def read(
        self,
        table: Table,
        start: date | None = None,
        end: date | None = None,
        where: Mapping[str, Collection[Any]] | None = None,
        columns: Sequence[str] | None = None,
        conn: sa.Connection | None = None,
    ) -> pd.DataFrame:
        """Read rows from `start` through `end` with the values in `where`, sorted by the table's
        key.

        Given `conn`, the table is read as of that ledger snapshot.
        """
        scope = Scope(start, end, where or {})
        names = list(columns or table.names)
        files = [file for file in self.files(table, conn) if overlaps(file.period, scope)]
        if not files or any(len(values) == 0 for values in scope.where.values()):
            return table.empty()[names]
        rows = scan(table, [self.checked_path(file) for file in files], scope, names)
        many = rows.num_rows > ROWS_PER_GROUP
        frame = table.cast(rows.to_pandas(date_as_object=False, use_threads=many))
        if rows.num_rows > _MANY_ROWS:
            # Arrow would keep the memory of the scan, where numpy cannot use it.
            del rows
            pa.default_memory_pool().release_unused()
        return frame

    def prepare(self, table: Table, rows: pd.DataFrame, clears: Sequence[Scope] = ()) -> Prepared:
        """Validate the rows and write the files of the periods that they change.

        Stored rows in `clears` go, as do those that share a key with a new row.
        """
        new_rows, valid = _validated(table, rows)
        stored = {file.period: file for file in self.files(table)}
        cleared = {period for period in stored if any(overlaps(period, s) for s in clears)}
        written, replaced = [], []
        for period in sorted(cleared | new_rows.keys()):
            file = stored.get(period)
            old = self._whole_file(table, file) if file else None
            scopes = [scope for scope in clears if overlaps(period, scope)]
            # Copied a period at a time, so that a backfill's rows are in memory only once.
            own = (
                valid.take(new_rows[period]).cast(table.arrow_schema())
                if period in new_rows
                else None
            )
            new = merged(table, old, own, scopes)
            if old is not None and new.equals(old):
                continue
            if file:
                os.utime(self.folder / file.path)  # Starts its wait for the sweep.
                replaced.append(file)
            if new.num_rows:
                written.append(self._write(table, period, new))
        return Prepared(written, replaced)

    def sweep(self, table: Table) -> None:
        """Delete files that were replaced, or left by a killed writer. Needs the table's lock."""
        named = {self.folder / file.path for file in self.files(table)}
        for path in (self.folder / table.name).glob("*.parquet"):
            with suppress(OSError):
                if path not in named and time.time() - path.stat().st_mtime > SWEEP_AFTER_SECONDS:
                    path.unlink()

    def problem_with(self, file: StoredFile) -> str | None:
        """Say why the file no longer holds what was written, if it does not."""
        path = self.folder / file.path
        try:
            status = path.stat()
            whole = _checksum(path, status.st_size, status.st_ctime_ns) == file.sha256
        except FileNotFoundError:
            return "is missing"
        return None if whole else "does not match its checksum"

    def checked_path(self, file: StoredFile) -> Path:
        path = self.folder / file.path
        if problem := self.problem_with(file):
            raise DamageError(f"{path} {problem}. Run `aftercast verify --repair`.")
        return path

    def _whole_file(self, table: Table, file: StoredFile) -> pa.Table:
        return with_columns(table, pq.ParquetFile(self.checked_path(file)).read(), table.names)

    def _write(self, table: Table, period: str, rows: pa.Table) -> StoredFile:
        content = encode(table, rows)
        name = f"{table.name}/{period}-{secrets.token_hex(8)}.parquet"
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with path.open("xb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            sync_folder(path.parent)
        except OSError:
            path.unlink(missing_ok=True)
            raise
        checksum = hashlib.sha256(content).hexdigest()
        return StoredFile(table.name, period, name, rows.num_rows, checksum)


def _validated(table: Table, rows: pd.DataFrame) -> tuple[dict[str, Rows], pa.Table]:
    """Check the rows as a rule returned them, with no cast or reindex, and find their periods."""
    if rows.empty:
        return {}, table.arrow_schema().empty_table()
    is_large = len(rows) > _MANY_ROWS
    _check(table, rows.head(1) if is_large else rows)
    periods = rows_by_period(table, rows)
    if is_large:
        # The check for repeated keys takes much memory, and equal keys share a period.
        pa.default_memory_pool().release_unused()
        parts, step = list(periods.values()), max(len(periods) * _CHECKED_AT_ONCE // len(rows), 1)
        for first in range(0, len(parts), step):
            _check(table, rows.iloc[np.concatenate(parts[first : first + step])])
    # In one chunk, or `take` would join the chunks again for each period.
    return periods, pa.Table.from_pandas(rows[table.names], preserve_index=False).combine_chunks()


def _check(table: Table, rows: pd.DataFrame) -> None:
    from pandera.errors import SchemaError, SchemaErrors

    try:
        table.pandera_schema.validate(rows, inplace=True)
    except (SchemaError, SchemaErrors, ValueError, TypeError) as error:
        cause = " ".join(str(error).split())[:300]
        raise SchemaViolation(f"Rows for {table.name} were refused: {cause}") from error


@lru_cache(maxsize=4096)
def _checksum(path: Path, size: int, changed_ns: int) -> str:
    """Hash a file. Its size and time are arguments so that a changed one is read again."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()

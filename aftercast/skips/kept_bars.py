"""The bars behind final results, kept in the ledger, where no vendor's revision reaches them."""

import hashlib
import json
from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
import sqlalchemy as sa

from aftercast.errors import DamageError
from aftercast.market.book import PriceBook
from aftercast.market.instruments import describe
from aftercast.store.tables.skips import skip_evidence

_COLUMNS = ["date", "open", "high", "low", "close", "factor", "source"]
_ADJUSTMENTS = ["date", "ratio", "kind", "source"]
_OPTIONS = pa.ipc.IpcWriteOptions(compression=pa.Codec("zstd", 1))


def keep_bars(
    parts: Iterable[tuple[pd.DataFrame, PriceBook]],
) -> tuple[pd.DataFrame, pd.DataFrame, dict[str, bytes]]:
    """Pack the bars that the scored skips used, while each part's book is still in memory.

    Return the scored skips with their `evidence_id`, the other skips, and the bars by that id.
    """
    scored_parts, other_parts, bars = [], [], dict[str, bytes]()
    for graded, book in parts:
        is_scored = graded["status"] == "scored"
        scored = graded[is_scored]
        packed = _pack(book, scored)
        bars |= dict(packed.values())
        keys = {instrument_id: key for instrument_id, (key, _) in packed.items()}
        scored["evidence_id"] = scored["instrument_id"].map(keys).astype("str")
        scored_parts.append(scored)
        other_parts.append(graded[~is_scored])
    return pd.concat(scored_parts), pd.concat(other_parts), bars


def _pack(book: PriceBook, scored: pd.DataFrame) -> dict[int, tuple[str, bytes]]:
    """Return each instrument's evidence id and bars, from two before each window to one after."""
    edges = np.zeros(len(book.bars) + 2, dtype=np.int64)
    np.add.at(edges, np.maximum(scored["first_row"].to_numpy() - 2, 0), 1)
    np.add.at(edges, scored["stop_row"].to_numpy() + 1, -1)
    used = np.flatnonzero(np.cumsum(edges)[: len(book.bars)] > 0)
    bars = pa.Table.from_pandas(book.bars[_COLUMNS].iloc[used], preserve_index=False)
    ids = book.ids[used]
    adjustments: dict[int, list[list[object]]] = {}
    dated = book.adjustments.assign(date=book.adjustments["date"].dt.strftime("%Y-%m-%d"))
    for instrument_id, *adjustment in dated[["instrument_id", *_ADJUSTMENTS]].to_numpy().tolist():
        adjustments.setdefault(instrument_id, []).append(adjustment)

    packed = {}
    for instrument_id in scored["instrument_id"].unique().tolist():
        first, stop = np.searchsorted(ids, [instrument_id, instrument_id + 1])
        note = {"adjustments": json.dumps(adjustments.get(instrument_id, []))}
        own = bars.slice(first, stop - first).replace_schema_metadata(note)
        buffer = pa.BufferOutputStream()
        with pa.ipc.new_stream(buffer, own.schema, options=_OPTIONS) as stream:
            stream.write_table(own)
        content = buffer.getvalue().to_pybytes()
        packed[instrument_id] = hashlib.sha256(content).hexdigest(), content
    return packed


def read_kept(conn: sa.Connection, final: pd.DataFrame) -> tuple[pd.DataFrame, PriceBook]:
    """Return the results, renumbered, and a book of the bars that they kept.

    Each piece of evidence is an instrument of its own there, as two may hold different revisions
    of one bar. No kept bar was suspect, or the result would not be final.
    """
    owners = dict(zip(final["evidence_id"], final["instrument_id"], strict=True))
    known, numbers = describe(conn), {key: number for number, key in enumerate(owners)}
    tables, adjustments = [], []
    for key, number in numbers.items():
        stored = sa.select(skip_evidence.c.bars).where(skip_evidence.c.evidence_id == key)
        content = conn.scalar(stored) or b""
        if hashlib.sha256(content).hexdigest() != key:
            skip_id = final.loc[final["evidence_id"] == key, "skip_id"].iloc[0]
            raise DamageError(f"The bars kept with {skip_id} are damaged. Restore a backup.")
        table = pa.ipc.open_stream(content).read_all()
        adjustments += [[number, *row] for row in json.loads(table.schema.metadata[b"adjustments"])]
        tables.append(table.append_column("instrument_id", pa.repeat(number, table.num_rows)))
    bars = pa.concat_tables(tables, promote_options="permissive").to_pandas()
    book = PriceBook(
        bars.assign(suspect_step=False, suspect_bar=False, suspect_range=False, untraded=0),
        pd.DataFrame(adjustments, columns=["instrument_id", *_ADJUSTMENTS]).astype(
            {"instrument_id": "int64", "date": "datetime64[us]", "ratio": "float64"}
        ),
        {number: known[owners[key]] for key, number in numbers.items()},
    )
    return final.assign(instrument_id=final["evidence_id"].map(numbers)), book

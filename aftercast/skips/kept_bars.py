"""The bars behind final results, kept in the ledger, where no vendor's revision reaches them."""

import hashlib
import json

import numpy as np
import pandas as pd
import pyarrow as pa
import sqlalchemy as sa

from aftercast.errors import DamageError
from aftercast.home import Home
from aftercast.market.book import PriceBook
from aftercast.market.instruments import describe
from aftercast.store.frames import insert_frame
from aftercast.store.tables.skips import skip_evidence

_COLUMNS = ["date", "open", "high", "low", "close", "factor", "source"]
_ADJUSTMENTS = ["date", "ratio", "kind", "source"]
_OPTIONS = pa.ipc.IpcWriteOptions(compression=pa.Codec("zstd", 1))


def keep_bars(home: Home, graded: pd.DataFrame, book: PriceBook) -> pd.DataFrame:
    """Store the bars that the scored skips used, and give those skips their `evidence_id`.

    Bars are named by their checksum, so those of a run that then fails serve the next.
    """
    packed = _pack(book, graded[graded["status"] == "scored"])
    if bars := dict(packed.values()):
        with home.ledger.write() as conn:
            stored = sa.select(skip_evidence.c.evidence_id)
            for key in conn.scalars(stored.where(skip_evidence.c.evidence_id.in_(list(bars)))):
                del bars[key]
            new = pd.DataFrame({"evidence_id": bars.keys(), "bars": bars.values()})
            insert_frame(conn, skip_evidence, new)
    keys = graded["instrument_id"].map({id: key for id, (key, _) in packed.items()})
    return graded.assign(evidence_id=keys.astype("str").where(graded["status"] == "scored"))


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

"""The bars behind final results, kept in the ledger so that a vendor's revision cannot erase them."""

import hashlib
import json

import numpy as np
import pandas as pd
import pyarrow as pa

from aftercast.market.book import PriceBook
from aftercast.market.instruments import Instrument

_COLUMNS = ["date", "open", "high", "low", "close", "factor", "source"]
_ADJUSTMENTS = ["date", "ratio", "kind", "source"]
_OPTIONS = pa.ipc.IpcWriteOptions(compression=pa.Codec("zstd", 1))


def pack(book: PriceBook, scored: pd.DataFrame) -> dict[int, tuple[str, bytes]]:
    """For each instrument: an id, and its bars from two before each window to one after it."""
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


def unpack(content: bytes, instrument: Instrument) -> PriceBook:
    """A book of the kept bars. None of them was suspect, or the result would not be final."""
    table = pa.ipc.open_stream(content).read_all()
    bars = table.to_pandas().assign(
        instrument_id=instrument.id, suspect_step=False, suspect_bar=False
    )
    adjustments = pd.DataFrame(
        json.loads(table.schema.metadata[b"adjustments"]), None, _ADJUSTMENTS
    )
    adjustments = adjustments.astype({"date": "datetime64[us]", "ratio": "float64"})
    return PriceBook(
        bars, adjustments.assign(instrument_id=instrument.id), {instrument.id: instrument}
    )

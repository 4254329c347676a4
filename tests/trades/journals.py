"""Putting fills straight into the ledger, for tests of what is computed from them."""

from uuid import uuid4

import pandas as pd

from aftercast.market.instruments import Directory
from aftercast.store import changes
from aftercast.store.tables.trades import fills
from aftercast.trades import queries, results
from aftercast.trades.live import TOPIC

_USUAL = {"account": "main", "ticker": "ACME", "nature": "trade", "short": False, "fees": 0.0}


def fill(day, quantity, price, **others):
    """Describe a fill. A negative quantity is a sale."""
    side = "buy" if quantity > 0 else "sell"
    return {"date": day, "side": side, "quantity": abs(quantity), "price": price} | others


def enter(home, *rows):
    stamps = dict.fromkeys(("recorded_at", "entered_at"), home.now())
    with home.ledger.write() as conn:
        directory = Directory(conn)
        for sequence, given in enumerate(rows):
            row = _USUAL | given | {"date": pd.Timestamp(given["date"]).date()}
            row |= {"instrument_id": directory.resolve(row["ticker"]), "sequence": sequence}
            conn.execute(fills.insert().values(fill_id=uuid4().hex, **row, **stamps))
            changes.note(conn, TOPIC, row["instrument_id"], row["date"])


def decisions(home, horizon=30):
    return list(queries.decisions(home, queries.Filter(), horizon).itertuples())


def trips(home):
    return list(results.round_trips(home).itertuples())


def total(home):
    [row] = queries.summary(home).rows.itertuples()
    return row

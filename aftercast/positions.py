"""The shares held and their average cost. Trades write this table, and any grader may read it."""

from datetime import date
from typing import TYPE_CHECKING

from aftercast.store.schema import Column, Table

if TYPE_CHECKING:
    from aftercast.home import Home

POSITIONS = Table(
    "positions",
    "Each account's position in a stock, at the end of each day on which a fill changed it.",
    (
        Column("account", "text", "The account's name, never its whole number."),
        Column("ticker", "text", "In Yahoo's spelling, as it was when the fill was entered."),
        Column("date", "date", "The exchange's own date."),
        Column("quantity", "number", "In that day's shares. Negative for a short."),
        Column("average_cost", "number", "Of one such share, fees included.", nullable=True),
        Column("currency", "text", "The listing's. `GBp`, `ZAc` and `ILA` are hundredths."),
        Column("instrument_id", "integer", "Stays the same when the ticker is renamed."),
    ),
    key=("instrument_id", "account", "date"),
    period_column="date",
    grain="year",
)


def average_costs(home: "Home", instrument_ids: list[int], on: date) -> dict[int, float]:
    """Give each instrument's average cost over the accounts that were long, in that day's shares.

    One that was not held, or whose cost is not wholly known, is left out.
    """
    from aftercast.market.book import load_book

    rows = home.warehouse.read(POSITIONS, end=on, where={"instrument_id": instrument_ids})
    held = rows.drop_duplicates(["instrument_id", "account"], keep="last").query("quantity > 0")
    ids = held["instrument_id"]
    book = load_book(home, ids, home.now(), on)
    then, now = (book.factor_at(ids, day, True) for day in (held["date"], [on] * len(held)))
    paid = (held["quantity"] * held["average_cost"]).groupby(ids).sum(skipna=False)
    costs = (paid / (held["quantity"] * now / then).groupby(ids).sum()).dropna()
    return dict(zip(costs.index.tolist(), costs.tolist(), strict=True))

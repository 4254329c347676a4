"""Whose a row is once a rename is undone.

What was there before the rename goes back to its owner. Of what came since, a record goes by its
ticker. The rest was fetched or entered for the new symbol, unless something ties it to the old.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import sqlalchemy as sa

from aftercast.arrays import Flags
from aftercast.market.calendars import as_days
from aftercast.market.events import USER
from aftercast.market.figures.schemas import COMPANY_FIGURES
from aftercast.market.schemas import CRYPTO_BARS, PRICE_BARS
from aftercast.market.undoing.snapshots import RenameSnapshot
from aftercast.store.schema import Table
from aftercast.store.tables.breakers import breaker_versions, thesis_facts
from aftercast.store.tables.market import filers, price_events, rejected_bars

Row = Mapping[str, Any]
# A bar that differs in any of these from the one before the rename was stored since.
_CONTENT = ("source", "open", "high", "low", "close", "dividend")


@dataclass(frozen=True)
class Owners:
    before: RenameSnapshot
    day: date
    # The renamed instrument, which gets the old symbol back, and the new symbol's own.
    old: int
    new: int
    # Those that the old symbol has passed to since. They become part of `old`.
    heirs: Collection[int]
    # The first and last day of each file that was imported under the old symbol since.
    old_imports: Sequence[tuple[date, date]]
    # The hourly feeds of the hypotheses that name it by another symbol than the new one.
    old_sources: Collection[str]
    # The renamed instrument's company at the SEC today.
    cik: int | None

    def of_row(self, table: sa.Table, row: Row) -> int:
        """Give the owner of a ledger row that was added since, and has no ticker."""
        if row["instrument_id"] != self.old:
            return self.old if row["instrument_id"] in self.heirs else self.new
        if table in (price_events, rejected_bars):
            return self.old if self._is_about_old_bars(row) else self.new
        if table is breaker_versions:
            versions = self.before.rows(table)
            had = {v["instrument_id"] for v in versions if v["breaker_id"] == row["breaker_id"]}
            if len(had) == 1:
                return int(had.pop())
        # A thesis stays in one piece, and so with the symbol that it was begun under.
        held = {fact["instrument_id"] for fact in self.before.rows(thesis_facts)}
        return self.old if held == {self.old} and row.get("source") != "yahoo" else self.new

    @cached_property
    def of_figures(self) -> int:
        had = {row["instrument_id"]: row["cik"] for row in self.before.rows(filers)}
        return self.old if self.cik and had.get(self.old) == self.cik else self.new

    def stored_since(self, table: Table, current: pd.DataFrame) -> pd.DataFrame:
        """Select the warehouse rows that neither instrument had, each with its owner."""
        before = self.before.frame(table)
        same = list(dict.fromkeys([*table.key[1:], *(n for n in _CONTENT if n in table.names)]))
        known = pd.MultiIndex.from_frame(current[same]).isin(pd.MultiIndex.from_frame(before[same]))
        since = current[~known]
        if table is COMPANY_FIGURES:
            stays = np.full(len(since), self.of_figures == self.old)
        else:
            is_file = (since["source"] == "file").to_numpy()
            stays = is_file & self._imported_as_old(since[str(table.period_column)])
            if table is CRYPTO_BARS:
                # An hourly feed is asked for the coin that a hypothesis names, renamed or not.
                stays |= ~is_file & since["source"].isin(self.old_sources).to_numpy()
        ids = since["instrument_id"]
        is_old = (stays & (ids == self.old)) | ids.isin(self.heirs)
        return since.assign(instrument_id=np.where(is_old, self.old, self.new))

    def _imported_as_old(self, dates: Any) -> Flags:
        days, inside = as_days(dates), np.zeros(len(dates), dtype=bool)
        for first, last in self.old_imports:
            inside |= (days >= np.datetime64(first)) & (days <= np.datetime64(last))
        return inside

    def _is_about_old_bars(self, row: Row) -> bool:
        source = row.get("source", "file")
        if source == "file":
            return bool(self._imported_as_old([row["date"]])[0])
        bars = self.before.frame(PRICE_BARS)
        own = as_days(bars.loc[bars["instrument_id"] == self.old, "date"])
        return source == USER and row["date"] < self.day and bool((own >= row["date"]).any())

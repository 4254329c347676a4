"""The Python API's trades."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal

from aftercast.api.arguments import Day, as_day, as_source, as_text, optional_text, refusing_input
from aftercast.home import Home
from aftercast.plain import plain
from aftercast.trades import records
from aftercast.trades.schemas import SummaryGrouping

if TYPE_CHECKING:
    import pandas as pd

    from aftercast.trades.queries import Answer


@dataclass(frozen=True)
class ImportedFills:
    """What became of the rows given to `Trades.import_fills`."""

    broker: str
    # Trades, without what only moves a position.
    added: int
    known: int
    # The place and cause of each row that was refused. The others were kept.
    rejected: tuple[str, ...]
    # How many rows of each kind were no fills.
    passed_over: Mapping[str, int]
    # ISINs, CUSIPs and bare symbols whose fills are kept, and wait for `resolve`.
    unresolved: tuple[str, ...]
    # What `void` takes. None if nothing was added.
    import_id: int | None


class Trades:
    """A home's fills and what they were worth, as `Aftercast.trades`."""

    def __init__(self, _home: Home) -> None:
        self._home = _home

    def import_fills(
        self,
        source: "str | PathLike[str] | pd.DataFrame | Sequence[Mapping[str, Any]]",
        *,
        account: str | None = None,
        at_close: bool = False,
        shorts: bool = False,
    ) -> ImportedFills:
        """Add the fills of a broker's export, a DataFrame or a list of dicts, as `trade import`."""
        from aftercast.trades.importing import ImportOptions, import_file

        if not isinstance(source, str | PathLike) and len(source) == 0:
            return ImportedFills("", 0, 0, (), {}, (), None)
        options = ImportOptions(account=optional_text(account), at_close=at_close, shorts=shorts)
        with refusing_input():
            report = import_file(self._home, as_source(source), options)
        saved = report.saved
        return ImportedFills(
            report.broker,
            saved.new["trade"],
            saved.known["trade"],
            tuple(map(str, report.rejected)),
            dict(report.passed_over),
            tuple(sorted(saved.unresolved)),
            saved.import_id,
        )

    def add(
        self,
        ticker: str,
        side: Literal["buy", "sell", "short", "cover"],
        quantity: float,
        price: float | Literal["close"],
        *,
        date: Day | None = None,
        account: str | None = None,
        currency: str | None = None,
        fees: float = 0.0,
        opening: bool = False,
        setup_type: str | None = None,
        reason: str | None = None,
        stop: float | None = None,
        target: float | None = None,
        extra: Mapping[str, Any] | None = None,
    ) -> str:
        """Record a fill, or with `opening` what was held at first, and return its id."""
        with refusing_input():
            fill, _ = records.add_fill(
                *(self._home, as_text(ticker, "ticker"), as_text(side, "side")),
                *(plain(quantity), plain(price), date),
                account=optional_text(account),
                currency=optional_text(currency),
                fees=plain(fees) or 0,
                nature="opening" if opening else "trade",
                setup_type=optional_text(setup_type),
                reason=optional_text(reason),
                stop=plain(stop),
                target=plain(target),
                other_fields=plain(extra or {}),
            )
        return str(fill["fill_id"])

    def void(
        self, fill_id: str | None = None, *, import_id: int | None = None, reason: str | None = None
    ) -> None:
        """Take one fill, or a whole import, out of every result."""
        with refusing_input():
            found = records.find_fills(self._home, fill_id, plain(import_id))
        records.void_fills(self._home, found, reason)

    def resolve(self, name: str, symbol: str) -> None:
        """Say which symbol an ISIN, a CUSIP or a bare symbol means."""
        from aftercast.trades.resolving import resolve_name

        with refusing_input():
            resolve_name(self._home, as_text(name, "name"), as_text(symbol, "symbol"))

    def summary(self, by: SummaryGrouping = "all") -> "pd.DataFrame":
        """Return what `trade summary` shows. Its notes are in the frame's `attrs["cautions"]`."""
        from aftercast.trades import queries

        with refusing_input():
            return _with_cautions(queries.summary(self._home, by))

    def scorecard(
        self,
        by: str = "kind",
        *,
        horizon: int = 30,
        account: str | None = None,
        since: Day | None = None,
    ) -> "pd.DataFrame":
        """Return what `trade scorecard` shows. Its notes are in the frame's `attrs["cautions"]`."""
        from aftercast.trades import queries

        wanted = queries.Filter(None, optional_text(account), as_day(since))
        with refusing_input():
            return _with_cautions(
                queries.scorecard(self._home, as_text(by, "grouping"), horizon, wanted)
            )

    def against_skips(self) -> "pd.DataFrame":
        """Return what `trade scorecard --against-skips` shows."""
        from aftercast.report.taken_or_skipped import compare

        return compare(self._home)


def _with_cautions(answer: "Answer") -> "pd.DataFrame":
    answer.rows.attrs["cautions"] = answer.cautions
    return answer.rows

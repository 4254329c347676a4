"""What a reader of trades' figures must know about the fills and prices behind them."""

import pandas as pd
import sqlalchemy as sa

from aftercast.home import Home
from aftercast.market.instruments import describe
from aftercast.store.tables.trades import fills as stored
from aftercast.trades.journal import Journal
from aftercast.trades.live import IS_LIVE
from aftercast.trades.needs import outages
from aftercast.trades.rules.positions import before_history
from aftercast.wording import counted, first_few

MOST_CAUSES = 4
LONG_SILENCE = pd.Timedelta(days=120)


def about_fills(home: Home, journal: Journal) -> list[str]:
    """Say which fills lack a symbol, a purchase or a price that can be used."""
    fills, cautions = journal.fills, []
    query = sa.select(stored.c.ticker).where(IS_LIVE, stored.c.instrument_id.is_(None))
    with home.ledger.read() as conn:
        unresolved = conn.scalars(query).all()
    if unresolved:
        cautions.append(
            f"No figure counts {counted(len(unresolved), 'fill')} whose symbol is not known "
            f"({first_few(sorted(set(unresolved)), 3)}): `aftercast trade resolve` lists them."
        )
    if len(unmatched := fills[before_history(fills) & (fills["nature"] == "trade")]):
        cautions.append(
            f"{counted(len(unmatched), 'sale')} ({_tickers(unmatched)}) sold shares bought before "
            "the history begins. Such a sale is graded and is in no round trip. Costs, round trips "
            "and gains taken in those stocks are unreliable until `aftercast trade opening` adds "
            "what you held then. If they were short sales, import the file again with --shorts."
        )
    if len(odd := fills[fills["problem"].notna()]):
        first = odd.iloc[0]
        cautions.append(
            f"No price can be used for {counted(len(odd), 'fill')} ({_tickers(odd)}). For "
            f"{first['ticker']} on {first['date']:%Y-%m-%d}, {first['problem']}."
        )
    return cautions


def about_money(home: Home, journal: Journal, valued: pd.DataFrame) -> list[str]:
    """Say what the comparison with the index leaves out, or can only roughly know."""
    left_out = valued[valued["left_out"].notna()]
    # Causes that differ only in their figures are one cause.
    causes = left_out.groupby(left_out["left_out"].str.replace(r"[\d.]+", "", regex=True))
    cautions = [
        f"The amounts leave out {counted(len(rows), 'fill')} in {_tickers(rows)}: "
        f"{rows['left_out'].iloc[0]}."
        for _, rows in sorted(causes, key=lambda cause: -len(cause[1]))[:MOST_CAUSES]
    ]
    counts = valued[valued["left_out"].isna()]
    if silent := outages(home, journal.now):
        with home.ledger.read() as conn:
            names = sorted(one.symbol for one in describe(conn, silent).values())
        cautions.append(f"Not up to date for {first_few(names)}: {next(iter(silent.values()))}.")
    if len(sold := counts[counts["ends_early"] & counts["is_flat"]]):
        cautions.append(
            f"The prices of {_tickers(sold)} stop early or have a suspect step. What keeping the "
            "shares would have made takes them to move with the index from there."
        )
    if len(stale := counts[counts["ends_early"] & ~counts["is_flat"]]):
        cautions.append(
            f"The prices of {_tickers(stale)} stop early, so each is compared with the index only "
            "up to its last close."
        )
    last_fill = journal.fills["date"].max()
    if len(counts) and counts["end"].max() - last_fill > LONG_SILENCE:
        cautions.append(
            f"The last fill is of {last_fill:%Y-%m-%d}, and the amounts assume no trade since. "
            f"`aftercast --now {last_fill:%Y-%m-%d}T23:00Z trade summary` ends them there."
        )
    if indexes := sorted(name for name in counts["benchmark"].unique() if name.startswith("^")):
        cautions.append(
            f"{first_few(indexes)} pays no dividends, which flatters your side. Name a fund in "
            "`market.benchmarks` instead."
        )
    if closes := int((counts["at_close"] & (counts["nature"] == "trade")).sum()):
        cautions.append(f"The day's close stands for the price of {counted(closes, 'fill')}.")
    return cautions


def _tickers(fills: pd.DataFrame) -> str:
    return first_few(fills["ticker"].value_counts().index.tolist(), 3)

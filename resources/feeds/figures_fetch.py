"""Asking the SEC about the companies that may have filed something new."""

from collections.abc import Collection
from contextlib import closing
from dataclasses import replace
from datetime import date

import sqlalchemy as sa

from aftercast.engine.commit import commit
from aftercast.engine.stages import BEGINNING, Update
from aftercast.home import Home
from aftercast.market.figures.filers import FEED, Filer, read_filers
from aftercast.market.figures.schemas import COMPANY_FIGURES
from aftercast.market.figures.storing import Company, figures_update
from aftercast.market.instruments import Instrument, describe
from aftercast.market.markets import US
from aftercast.market.series import FeedDown, NoSuchData
from aftercast.store.health import report_feed
from aftercast.store.tables.core import feed_health
from aftercast.wording import counted, first_few
from resources.feeds.sec import SecFeed


def fetch_figures(home: Home, instrument_id: int) -> list[str]:
    """Bring one company up to date outside a run, and return any warnings."""
    if SecFeed.of(home) is None:
        return []
    with home.lock(COMPANY_FIGURES.name):
        update = _ask(home, {instrument_id: date.max}, [])
        return list(commit(home, COMPANY_FIGURES, update).warnings)


def update_figures(home: Home, wanted: dict[int, date]) -> Update:
    """Ask about each instrument for which a filing may be due by the last day it is wanted."""
    with home.ledger.read() as conn:
        waiting = [filer for filer in read_filers(conn).values() if filer.unanswered_from]
    return _ask(home, wanted, waiting)


def _ask(home: Home, wanted: dict[int, date], waiting: Collection[Filer]) -> Update:
    feed, today = SecFeed.of(home), home.now().date()
    with home.ledger.read() as conn:
        known, instruments = read_filers(conn, wanted), describe(conn, wanted)
    # What is no longer asked for no longer waits: offline, no source is down.
    filers = {f.instrument_id: replace(f, unanswered_from=None, problem=None) for f in waiting}
    companies: dict[int, Company] = {}
    due = [
        filer
        for id, filer in known.items()
        if feed and filer.due_from <= min(wanted[id], today) and _is_filer(filer, instruments[id])
    ]
    if feed and due:
        with closing(feed):
            by_cik: dict[int, Company] = {}  # Share classes have one CIK.
            for filer in due:
                id = filer.instrument_id
                try:
                    cik = filer.cik or feed.cik_of(instruments[id].symbol)
                    filer = replace(filer, cik=cik)
                    companies[id] = by_cik[cik] = by_cik.get(cik) or feed.company(cik)
                except (NoSuchData, FeedDown) as error:
                    # Filed facts are never withdrawn, so "none" for a known filer is a fault.
                    if isinstance(error, FeedDown) or filer.latest_quarter:
                        since = filer.unanswered_from or max(filer.due_from, BEGINNING)
                        filers[id] = replace(filer, unanswered_from=since, problem=str(error))
                        continue
                filers[id] = replace(filer, answered_on=today, unanswered_from=None, problem=None)

    update = figures_update(home, filers.values(), companies)
    failed = {instruments[id].symbol: f.problem for id, f in filers.items() if f.problem}
    problem = next(iter(failed.values()), None)

    def record(conn: sa.Connection) -> None:
        assert update.ledger
        update.ledger(conn)
        if due:
            outage = problem if len(failed) == len(due) else None
            report_feed(conn, FEED, home.now(), outage, len(due), len(failed))
        elif waiting:
            conn.execute(feed_health.delete().filter_by(feed=FEED))

    warning = problem and f"Company figures are waiting for {first_few(list(failed))}. {problem}"
    news = update.rows["instrument_id"].nunique()
    return replace(
        update,
        ledger=record,
        summary=f"New figures for {counted(news, 'company', 'companies')}." if news else None,
        warnings=[warning] if warning else [],
        waiting=warning,
    )


def _is_filer(filer: Filer, instrument: Instrument) -> bool:
    """Tell whether the SEC can know it. Its list has today's US tickers only."""
    return bool(filer.cik) or (instrument.listed and instrument.market is US)

"""Attributing a house view on request: fetch what is lacking, value it, and file the report."""

from dataclasses import replace
from datetime import date, datetime
from pathlib import Path

from aftercast.attribution.archive.audit import read_audit_log
from aftercast.attribution.archive.chains import read_chains
from aftercast.attribution.archive.folders import find_folders
from aftercast.attribution.archive.views import read_shelf
from aftercast.attribution.loading.inputs import subject_of
from aftercast.attribution.loading.instruments import Roster, read_roster
from aftercast.attribution.loading.pricing import Priced, price_chains
from aftercast.attribution.loading.valuing import findings_of
from aftercast.attribution.report.bundle import Report, file_refusal, file_report
from aftercast.attribution.rules.records import InsufficientProvenance, Window
from aftercast.attribution.rules.selection import Selection
from aftercast.errors import UsageError
from aftercast.home import Home
from aftercast.market.coverage import Need
from resources.feeds.daily_fetch import fetch_missing
from resources.feeds.profiles import fetch_classes


def attribute(
    home: Home,
    view_id: str | None = None,
    version_id: str | None = None,
    window: tuple[date, date] | None = None,
    view_dir: Path | None = None,
    chains_dir: Path | None = None,
) -> Report:
    """Leaves a bundle, a chain and one audit row.

    `InsufficientProvenance` leaves only the row. `Waiting` (an outage, a suspect step) and
    `DamageError` (a broken audit chain, a view that fails its hash) leave nothing.
    """
    if window and window[0] > window[1]:
        raise UsageError(f"The window starts on {window[0]}, after it ends on {window[1]}.")
    now, folders = home.now(), find_folders(home, view_dir, chains_dir)
    audit = read_audit_log(folders.audit_log)
    shelf = read_shelf(home, folders)
    wanted = Window(*window) if window else None
    subject = subject_of(shelf, read_chains(home, folders), now, view_id, version_id, wanted)
    roster, priced = _fetch_and_price(home, subject.selection, now)
    try:
        findings = findings_of(home, subject, roster, priced, audit, now)
    except InsufficientProvenance as refusal:
        file_refusal(home, subject, refusal)
        raise
    report = file_report(home, subject, findings)
    return replace(report, warnings=[*shelf.problems, *report.warnings])


def _fetch_and_price(
    home: Home, selection: Selection, now: datetime
) -> tuple[Roster, Priced | None]:
    """Prices can call for more prices, so this goes round until they do not.

    A feed may name another currency than the symbol implied, and a chain that turns out to have
    no prices leaves the one before it held for longer.
    """
    roster = read_roster(home, selection, now)
    if not selection.chains:
        return roster, None
    fetch_classes(home, roster.unasked())
    asked: set[Need] = set()
    needs = set(roster.wanted())
    while True:
        if not home.offline:
            fetch_missing(home, needs)
            roster = read_roster(home, selection, now)
        asked |= needs
        priced = price_chains(home, roster, selection.chains, selection.window, now)
        needs = set(roster.wanted(priced.bought)) - asked
        if home.offline or not needs:
            return roster, priced

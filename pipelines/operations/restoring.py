"""Giving a restored home its partitions back. A backup holds results, but no Dagster history."""

from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import UTC, datetime
from importlib import import_module
from pkgutil import iter_modules

import dagster as dg

import assets
from aftercast.engine.progress import Progress, read_progress
from aftercast.errors import AftercastError, DamageError
from aftercast.home import Home
from aftercast.registry import REPORT_STAGE
from aftercast.store import format
from aftercast.store.layout import LEDGER_FILE
from aftercast.store.ledger import sqlite_ledger
from assets import metadata
from assets.display import Display
from assets.records import report_records
from assets.tallies import take_tallies
from pipelines.instance import explaining_history, open_instance
from pipelines.partitions import partition_key, partition_starts
from resources.dagster_instance.reporting import report_runless

_RESTORED = {metadata.SUMMARY: "Restored from a backup."}


def restore_partitions(home: Home) -> None:
    """Show in Dagster each partition that was done, with what it holds. Nothing is computed."""
    # Opening an older ledger would migrate it, and its own release may be about to use it.
    with closing(sqlite_ledger(home.path / LEDGER_FILE)) as ledger:
        if format.checked_version(ledger) < format.FORMAT_VERSION:
            raise AftercastError("The backup is from an earlier release.")
    with home.ledger.read() as conn:
        progress = read_progress(conn)
    if not progress:
        return
    with explaining_history(home), open_instance(home) as instance:
        report_records(home, instance)
        for display in _displays():
            if done := progress.get(display.stage.name):
                # A table that lacks a file is not green. `verify --repair` runs it again.
                with suppress(DamageError):
                    _show(home, instance, display, done)
        if REPORT_STAGE.name in progress:
            report_runless(instance, [dg.AssetMaterialization(REPORT_STAGE.name, None, _RESTORED)])


def _displays() -> Iterator[Display]:
    for found in iter_modules(assets.__path__, "assets."):
        declared = vars(import_module(found.name)).values()
        yield from (each for each in declared if isinstance(each, Display))


def _show(home: Home, instance: dg.DagsterInstance, display: Display, done: Progress) -> None:
    cadence, asset = display.stage.cadence, display.stage.name
    # A run that reaches the present also materializes the partition in progress.
    is_current = done.through >= cadence.last_done(done.ran_at)
    last = cadence.partition_of(done.ran_at) if is_current else done.through
    tallies = take_tallies(home, instance, display)
    starts = [
        int(start.timestamp())
        for start in partition_starts(home, cadence).values()
        if done.first <= start <= last or start.timestamp() in tallies.changed
    ]
    whole, pages = metadata.of_contents(home, display, tallies, starts)
    keys = {at: partition_key(cadence, datetime.fromtimestamp(at, UTC)) for at in pages}
    events = [dg.AssetMaterialization(asset, None, pages[at], keys[at]) for at in pages]
    report_runless(instance, events)
    instance.report_runless_asset_event(dg.AssetMaterialization(asset, None, whole | _RESTORED))
    tallies.save(instance, display)

"""Whether the figures are up to date, and what their sources last said."""

from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import pairwise

import sqlalchemy as sa

from aftercast.breakers.stages import FIGURES_STAGE
from aftercast.clock import readable_time
from aftercast.engine.progress import Progress, take_snapshot
from aftercast.engine.stages import Stage
from aftercast.home import Home
from aftercast.registry import GRADERS, PRICE_STAGE, REPORT_STAGE, STAGES
from aftercast.section import MOST_LISTED, Content, Hint, Level, Notice, capped
from aftercast.store import dispatch
from aftercast.store.health import unanswered_text
from aftercast.store.tables.core import feed_health
from aftercast.store.tables.market import coverage, symbols
from aftercast.store.tables.outbox import failures
from aftercast.wording import counted

# A scheduled run has this long to happen before its absence counts.
_GRACE = timedelta(hours=2)
HINT = Hint(
    "There is nothing to run yet. Once you have a record, this shows whether its results are up "
    "to date.",
    ["run"],
)
CURRENT, BEHIND = "up to date", "out of date"
# The stages behind the page's figures. A mirror may still be to come in the run that writes it.
_SHOWN = (PRICE_STAGE, FIGURES_STAGE, *(stage for grader in GRADERS for stage in grader.stages))


@dataclass(frozen=True)
class AssetHealth:
    name: str
    progress: Progress | None
    state: str
    detail: str = ""


def gather(home: Home) -> Content:
    with home.ledger.read() as conn:
        failed = {row.asset: row.cause for row in conn.execute(failures.select())}
        feeds = [] if home.offline else conn.execute(feed_health.select().order_by("feed")).all()
        priced = conn.scalar(sa.select(sa.func.count(coverage.c.first))) or 0
        unpriced = _unpriced(conn)
        alerts, undelivered = dispatch.count_by_state(conn), dispatch.latest_problem(conn)
    failed.pop(REPORT_STAGE.name, None)  # Writing this page puts that right.
    assets = [
        asset_health(home, stage, failed.get(stage.name))
        for stage in STAGES
        if (stage in _SHOWN or stage.name in failed) and stage.earliest(home) is not None
    ]
    assets = _waiting_passed_on(assets)
    if not assets:
        return Content()
    notices = [
        Notice(Level.FAULT, f"The last run of {asset.name} failed", asset.detail)
        for asset in assets
        if asset.state == "failed"
    ]
    notices = capped(notices, "more assets failed")
    for feed in feeds:
        if feed.down_since:
            since = readable_time(feed.down_since)
            detail = f"Since {since}. Results that need it are waiting. {feed.problem}"
            notices.append(Notice(Level.FAULT, f"The feed {feed.feed} is down", detail))
        elif missed := unanswered_text(feed.symbols, feed.unanswered):
            notices.append(Notice(Level.CHECK, f"The feed {feed.feed} answered in part", missed))
    if any(asset.state == BEHIND for asset in assets):
        detail = "There are days, records or prices that no run has seen. Run `aftercast run`."
        notices.append(Notice(Level.FAULT, f"Some results are {BEHIND}", detail))
    if waiting := [asset for asset in assets if asset.state == "waiting"]:
        notices.append(Notice(Level.CHECK, "Some results are waiting", waiting[0].detail))
    if undelivered:
        headline = f"{counted(alerts['queued'] + alerts['failed'], 'alert')} did not reach you"
        notices.append(Notice(Level.CHECK, headline, undelivered))
    values = {
        "assets": assets,
        "feeds": feeds,
        "offline": home.offline,
        "priced": priced,
        "unpriced": unpriced[:MOST_LISTED],
        "unpriced_count": len(unpriced),
        "alerts": alerts,
    }
    return Content(values, notices)


def asset_health(home: Home, stage: Stage, failure: str | None = None) -> AssetHealth:
    snapshot = take_snapshot(home, stage)
    done = snapshot.progress
    if failure:
        return AssetHealth(stage.name, done, "failed", failure)
    expected = stage.cadence.last_done(home.now() - _GRACE)
    if done is None or done.through < expected or snapshot.unseen or snapshot.everything_outdated:
        return AssetHealth(stage.name, done, BEHIND)
    if done.waiting:
        return AssetHealth(stage.name, done, "waiting", done.waiting)
    return AssetHealth(stage.name, done, CURRENT)


def _waiting_passed_on(assets: list[AssetHealth]) -> list[AssetHealth]:
    """Mark a stage as waiting while one that it is worked out from waits."""
    by_name = {asset.name: asset for asset in assets}
    for grader in GRADERS:
        for before, after in pairwise(stage for stage in grader.stages if stage.name in by_name):
            states = by_name[before.name].state, by_name[after.name].state
            if before.cadence is after.cadence and states == ("waiting", CURRENT):
                by_name[after.name] = replace(by_name[after.name], state="waiting")
    return list(by_name.values())


def _unpriced(conn: sa.Connection) -> list[str]:
    """List symbols that their feed does not know, or could not be asked about."""
    query = sa.select(symbols.c.symbol).join_from(
        symbols, coverage, symbols.c.instrument_id == coverage.c.instrument_id
    )
    query = query.where(coverage.c.state.in_(["unknown", "down"])).order_by(symbols.c.symbol)
    return list(conn.scalars(query))

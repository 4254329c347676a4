"""What ran last, what is waiting and why. It reads the ledger only, so it answers at once."""

from dataclasses import asdict
from typing import Any

import sqlalchemy as sa

from aftercast.breakers.records.unwatched import find_unwatched
from aftercast.daemon import read_daemon
from aftercast.engine.progress import Progress, read_progress
from aftercast.home import Home
from aftercast.registry import STAGES
from aftercast.store import dispatch
from aftercast.store.health import read_pauses
from aftercast.store.tables.core import feed_health
from aftercast.store.tables.skips import unscored_skips
from pipelines import planner
from pipelines.operations.inbox import shown_name, waiting_files
from resources.failures import Failure, read_failures
from resources.telegram.bot import is_set_up


def read_status(home: Home) -> dict[str, Any]:
    state = sa.func.coalesce(unscored_skips.c.status, "new").label("state")
    with home.ledger.read() as conn:
        done, failed = read_progress(conn), read_failures(conn)
        feeds = conn.execute(feed_health.select().order_by(feed_health.c.feed)).mappings().all()
        pauses = {p.feed: p.holds_until(home.pinned) for p in read_pauses(conn).values()}
        unscored = conn.execute(sa.select(state, sa.func.count()).group_by(state)).all()
        alerts = {**dispatch.count_by_state(conn), "problem": dispatch.latest_problem(conn)}
    return {
        "home": str(home.path),
        "now": home.now(),
        "offline": home.offline,
        "daemon": asdict(read_daemon(home)),
        "last_run_at": max((progress.ran_at for progress in done.values()), default=None),
        "assets": [
            _asset(stage.name, done.get(stage.name), failed.get(stage.name))
            for stage in STAGES
            if stage.name in done or stage.name in failed
        ],
        "outstanding": [
            {"assets": list(plan.assets), "since": plan.start, "reasons": list(plan.reasons)}
            for plan in planner.outstanding(home)
        ],
        "unscored_skips": {row[0]: row[1] for row in unscored},
        "holdings": asdict(find_unwatched(home)),
        "feeds": [{**feed, "paused_until": pauses.get(feed["feed"])} for feed in feeds],
        "alerts": alerts | {"telegram": is_set_up(home)},
        "inbox": [shown_name(file) for file in waiting_files(home)],
    }


def _asset(name: str, done: Progress | None, failure: Failure | None) -> dict[str, Any]:
    return {
        "asset": name,
        "ran_at": done and done.ran_at,
        "done_through": done and done.through,
        "waiting": done and done.waiting,
        "failed_at": failure and failure.failed_at,
        "failure": failure and failure.cause,
    }

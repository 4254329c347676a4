"""The Friday digest: the weekly review's short form. Its key is its Friday, so it is sent once."""

from dataclasses import dataclass
from datetime import date

import sqlalchemy as sa

from aftercast.clock import DAY
from aftercast.engine.progress import read_progress
from aftercast.engine.stages import BEGINNING, Cadence
from aftercast.home import Home
from aftercast.registry import GRADERS, REPORT_STAGE
from aftercast.report.week import review_week
from aftercast.report.week_text import digest_text
from aftercast.store.outbox import Alert
from aftercast.store.tables import metadata
from aftercast.store.tables.outbox import digest_progress
from aftercast.weeks import weeks_between

KIND = "friday_digest"


@dataclass(frozen=True)
class Digests:
    alerts: list[Alert]
    # Fridays before this day have been looked at, the quiet ones too.
    owed_from: date

    def store(self, conn: sa.Connection) -> None:
        conn.execute(digest_progress.delete())
        conn.execute(digest_progress.insert().values(owed_from=self.owed_from))


def friday_digests(home: Home) -> Digests:
    """Write a digest for each week not looked at yet that was not known to be quiet.

    A week knows only the records entered by its end, so importing history brings no old digests.
    """
    owed_from, alerts, today = _owed_from(home), [], home.today()
    for week in weeks_between(owed_from, _graded_through(home), home.settings.zone):
        owed_from = week.friday + DAY
        if (review := review_week(home, week, digest=True)).eventful:
            lines = [digest_text(review), "", f"In full: `aftercast week {week.friday}`"]
            lines += [f"Sent late, on {today}."] if today > week.friday + DAY else []
            alerts.append(Alert(f"{KIND}:{week.friday}", KIND, "\n".join(lines)))
    return Digests(alerts, owed_from)


def _graded_through(home: Home) -> date:
    """Find the last day that every daily stage with records has done."""
    with home.ledger.read() as conn:
        done = read_progress(conn)
    days = [
        done[stage.name].through.date() if stage.name in done else BEGINNING
        for grader in GRADERS
        for stage in grader.stages
        if stage.cadence is Cadence.DAILY and stage.earliest(home) is not None
    ]
    return min([Cadence.DAILY.last_done(home.now()).date(), *days])


def _owed_from(home: Home) -> date:
    with home.ledger.read() as conn:
        kept: date | None = conn.scalar(sa.select(digest_progress.c.owed_from))
        if kept:
            return kept
        if reported := read_progress(conn).get(REPORT_STAGE.name):
            # Formats 1 and 2 kept no such date. They looked at each week that a report had reached.
            day = reported.through.date()
            ahead = weeks_between(day, date.max, home.settings.zone)
            return next(week.friday for week in ahead if week.last > day)
        stamps = (t.c.recorded_at for t in metadata.tables.values() if "recorded_at" in t.c)
        entered = [conn.scalar(sa.select(sa.func.min(stamp))) for stamp in stamps]
    return min([home.now(), *filter(None, entered)]).date()

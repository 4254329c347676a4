"""The alerts, the digest and the warnings of a run that grades skips."""

from collections import Counter
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from itertools import groupby
from typing import Any

import pandas as pd
import sqlalchemy as sa

from aftercast.home import Home
from aftercast.skips import messages
from aftercast.skips.history import before_hindsight, former_values
from aftercast.skips.reasons import read_merges
from aftercast.skips.records import IS_CONFIRMED
from aftercast.skips.selection import read_final
from aftercast.store.frames import is_among
from aftercast.store.outbox import REVISED_KIND, Alert, is_history, unraised
from aftercast.store.tables.outbox import outbox
from aftercast.store.tables.skips import skip_results, skips
from aftercast.windows.outcomes import DODGED, MISSED
from aftercast.windows.scoring import trade_side

KIND = "counterfactual"
DIGEST_KIND = "digest"
CHECK_KIND = "skip_check"
MOST_WARNINGS = 5

_PATTERNS = {"missed winners": MISSED, "dodged losses": DODGED}


def new_alerts(
    home: Home, now: datetime, scored: pd.DataFrame, rest: pd.DataFrame, confirmed: pd.DataFrame
) -> tuple[list[Alert], list[Alert]]:
    """Return the alerts that were not raised before, and the run's digest if one is owed."""
    with home.ledger.read() as conn:
        results = unraised(conn, _about_results(home, conn, scored, confirmed))
        checks = unraised(conn, list(_about_open_skips(conn, rest)))
        day = now.astimezone(home.settings.zone).date()
        return [*results, *checks], _digest(conn, day, scored, _stuck(rest), results)


def warnings(scored: pd.DataFrame, rest: pd.DataFrame, raised: list[Alert]) -> list[str]:
    """List what a run tells its user to look at."""
    stuck, doubtful = _stuck(rest), scored[scored["price_doubtful"]]
    return [
        *([messages.unscored_line(stuck)] if len(stuck) else []),
        *[alert.text for alert in raised if alert.kind == CHECK_KIND][:MOST_WARNINGS],
        *(alert.text for alert in raised if alert.kind == REVISED_KIND),
        *map(messages.doubtful_skip, doubtful.head(MOST_WARNINGS).itertuples()),
        *([messages.doubtful_line(doubtful)] if len(doubtful) > MOST_WARNINGS else []),
    ]


def _stuck(rest: pd.DataFrame) -> pd.DataFrame:
    """Select the due skips to tell of: `no_data` is news once, but `pending` is still owed."""
    status = rest["status"].astype("str")
    return rest[(status == "pending") | ((status != "open") & (status != rest["last_status"]))]


def _about_results(
    home: Home, conn: sa.Connection, scored: pd.DataFrame, confirmed: pd.DataFrame
) -> list[Alert]:
    """Find extreme winners and weekly patterns. A doubtful price counts once it is confirmed."""
    new = pd.concat([scored[~scored["price_doubtful"]], confirmed], ignore_index=True)
    if new.empty:
        return []
    mondays = new["expiry"] - pd.to_timedelta(new["expiry"].dt.day_of_week, unit="D")
    days = [monday + timedelta(days=n) for monday in set(mondays.dt.date) for n in range(7)]
    undoubted = skip_results.c.price_doubt.is_(None) | IS_CONFIRMED
    earlier = read_final(conn, skips.c.expiry.in_(days), undoubted)
    earlier = earlier[~is_among(earlier["skip_id"], confirmed["skip_id"])]
    enough = home.settings.skips.weekly_alert_count
    return [*_extreme_winners(new), *_weekly_patterns(conn, new, earlier, enough)]


def _extreme_winners(scored: pd.DataFrame) -> Iterator[Alert]:
    for skip in _rows(scored[scored["outcome_class"] == "missed_extreme_winner"]):
        muted = is_history(skip.expiry.date(), skip.recorded_at)
        yield Alert(f"{KIND}:extreme:{skip.skip_id}", KIND, messages.extreme_winner(skip), muted)


def _weekly_patterns(
    conn: sa.Connection, new: pd.DataFrame, earlier: pd.DataFrame, enough: int
) -> Iterator[Alert]:
    """Find the reasons with `enough` misses or dodges in one week, of which at least one is new.

    A skip counts under the reason that it had when its result became known, so that relabelling
    neither makes a pattern nor tells of one twice.
    """
    scored = pd.concat([new.assign(new=True), earlier.assign(new=False)], ignore_index=True)
    day, days = pd.factorize(scored["expiry"])
    scored["week"] = pd.DatetimeIndex(days).strftime("%G-W%V").array.take(day)
    if former := before_hindsight(conn, "reason"):
        scored["reason"] = scored["skip_id"].map(former).fillna(scored["reason"])
    merges = read_merges(conn)
    scored["key"] = scored["reason"].map({r: merges.key(r) for r in scored["reason"].unique()})
    scored["trade_move"] = trade_side(scored)
    scored["out_of"] = scored.groupby(["week", "key"])["new"].transform("size")
    for what, classes in _PATTERNS.items():
        alike = scored[scored["outcome_class"].isin(classes)]
        groups = alike.groupby(["week", "key"])
        decisions = groups[["cluster_name", "date"]].transform("nunique", dropna=False)
        alike = alike.assign(
            alike=groups["new"].transform("size"), decided_together=(decisions == 1).all(axis=1)
        )
        alike = alike[(alike["alike"] >= enough) & groups["new"].transform("any")]
        in_order = alike.sort_values(["week", "key", "expiry", "skip_id"])
        rows = _rows(in_order.groupby(["week", "key"]).head(max(enough, messages.MOST_NAMED)))
        prefix = f"{KIND}:{what.split()[0]}"
        told = _told(conn, prefix, scored["week"].min())
        for (name, reason), members in groupby(rows, lambda skip: (skip.week, skip.key)):
            found = list(members)
            # Before a merge, the alert had another key.
            if any(merges.key(key) == reason for key in told.get(name, ())):
                continue
            # The pattern arose with its first few skips, however many a backfill sees at once.
            entered = max(skip.recorded_at for skip in found[:enough])
            muted = is_history(found[enough - 1].expiry.date(), entered)
            text = messages.weekly_pattern(what, name, found)
            yield Alert(f"{prefix}:{name}:{reason}", KIND, text, muted)


def _told(conn: sa.Connection, prefix: str, first_week: str) -> dict[str, list[str]]:
    """Read the reasons that have had this kind of weekly alert, by week."""
    query = sa.select(outbox.c.key).where(
        outbox.c.key.between(f"{prefix}:{first_week}", f"{prefix}z")
    )
    told: dict[str, list[str]] = {}
    for key in conn.scalars(query):
        week, reason = key.removeprefix(f"{prefix}:").split(":", 1)
        told.setdefault(week, []).append(reason)
    return told


def _about_open_skips(conn: sa.Connection, rest: pd.DataFrame) -> Iterator[Alert]:
    """Point out an unknown symbol or a price that does not fit, while the user still remembers."""
    corrections = Counter(change[0] for change in former_values(conn, ("price_at_skip", "date")))
    for skip in _rows(rest[(rest["status"] == "open") & rest["detail"].notna()]):
        again = f":{corrections[skip.skip_id]}" if skip.skip_id in corrections else ""
        yield Alert(f"{CHECK_KIND}:{skip.skip_id}{again}", CHECK_KIND, messages.doubtful_skip(skip))


def _digest(
    conn: sa.Connection, day: date, scored: pd.DataFrame, stuck: pd.DataFrame, results: list[Alert]
) -> list[Alert]:
    """Sum up a run that scored something, or that is the day's first to leave due skips stuck."""
    prefix = f"{DIGEST_KIND}:{day}"
    today = conn.scalars(sa.select(outbox.c.key).where(outbox.c.key.between(prefix, f"{prefix}z")))
    told_of_stuck = any(key.endswith(":unscored") for key in today.all())
    if scored.empty and (stuck.empty or told_of_stuck):
        return []
    first_result = (conn.scalar(sa.select(sa.func.max(skip_results.c.id))) or 0) + 1
    key = f"{prefix}:{first_result if len(scored) else 0}{':unscored' if len(stuck) else ''}"
    muted = sum(alert.muted for alert in results)
    text = messages.digest(day, scored, stuck, len(results) - muted, muted)
    return [Alert(key, DIGEST_KIND, text)]


def _rows(frame: pd.DataFrame) -> Iterator[Any]:
    return iter(frame.itertuples(index=False))

"""`status` and `doctor`: what ran, what waits, and what is wrong with the set-up."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import typer

from aftercast.clock import readable_time
from aftercast_cli.common import FormatOption, open_home
from aftercast_cli.output import Format, emit, emit_object, say


def status(ctx: typer.Context, output: FormatOption = Format.TABLE) -> None:
    """Show what ran last, what is waiting and why, and whether the daemon is alive."""
    from pipelines.operations.status import read_status

    found = read_status(open_home(ctx))
    if output is Format.JSON:
        emit_object(found)
    elif output is Format.CSV:
        emit([{"subject": subject, "state": state} for subject, state in _lines(found)], output)
    else:
        for subject, state in _lines(found):
            say(f"{subject:<12} {state}")


def doctor(ctx: typer.Context, output: FormatOption = Format.TABLE) -> None:
    """Check the settings, the store, each feed and Telegram, and name the fix for each problem."""
    from pipelines.operations.doctor import examine

    checks = []
    for check in examine(lambda: open_home(ctx)):
        checks.append(check)
        # Line by line, since a feed that is down takes a while to tell.
        if output is Format.TABLE:
            state = "PROBLEM" if check.state == "problem" else check.state
            say(f"{state:<8} {check.check:<10} {check.detail}")
            if check.fix:
                say(f"{'':<19} {check.fix}")
    if output is not Format.TABLE:
        emit([asdict(check) for check in checks], output)
    if any(check.state == "problem" for check in checks):
        raise typer.Exit(1)


def _lines(found: dict[str, Any]) -> Iterator[tuple[str, str]]:
    yield "Home", found["home"] + (" (offline)" if found["offline"] else "")
    yield "Daemon", _daemon(found["daemon"])
    last = found["last_run_at"]
    yield "Last run", readable_time(last) if last else "never"
    yield from _work(found)
    if unscored := found["unscored_skips"]:
        yield "Unscored", "skips: " + ", ".join(f"{n} {state}" for state, n in unscored.items())
    yield from _holdings(found["holdings"])
    for feed in found["feeds"]:
        yield "Feed", f"{feed['feed']}: {_feed(feed)}"
    if found["inbox"]:
        yield "Inbox", ", ".join(found["inbox"])
    alerts = found["alerts"]
    counts = ", ".join(
        f"{alerts[state]} {state}" for state in ("queued", "failed", "sent", "muted")
    )
    problem = alerts["problem"] or ("" if alerts["telegram"] else "Telegram is not set up.")
    yield "Alerts", f"{counts}. {problem}".strip()


def _feed(feed: dict[str, Any]) -> str:
    from aftercast.store.health import unanswered_text

    missed, asked = unanswered_text(feed["symbols"], feed["unanswered"]), feed["checked_at"]
    if feed["down_since"]:
        return f"down since {readable_time(feed['down_since'])}. {feed['problem']} {missed}".strip()
    said = (
        f"asked {readable_time(asked)}. {missed}" if missed else f"answered {readable_time(asked)}"
    )
    if until := feed["paused_until"]:
        return f"{said.rstrip('.')}. It asked for a pause until {readable_time(until)}."
    return said


def _work(found: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for asset in found["assets"]:
        name = asset["asset"]
        if asset["failure"]:
            yield "Failed", f"{name}, {readable_time(asset['failed_at'])}: {asset['failure']}"
        if asset["waiting"]:
            yield "Waiting", f"{name}: {' '.join(asset['waiting'].split())}"
    reasons = dict.fromkeys(reason for plan in found["outstanding"] for reason in plan["reasons"])
    doer = "The daemon sees to it." if found["daemon"]["alive"] else "`aftercast run` sees to it."
    yield "Outstanding", f"{'; '.join(reasons)}. {doer}" if reasons else "nothing"


def _holdings(found: dict[str, Any]) -> Iterator[tuple[str, str]]:
    from aftercast.breakers.records.unwatched import Unwatched

    if found["open"]:
        covered = f"{found['open']:,} open, each with a breaker and prices"
        for sentence in Unwatched(**found).sentences() or [covered]:
            yield "Holdings", sentence


def _daemon(daemon: dict[str, Any]) -> str:
    if daemon["alive"]:
        return f"running, at {daemon['url']}" if daemon["url"] else "running"
    seen = f", last seen {readable_time(daemon['seen_at'])}" if daemon["seen_at"] else ""
    return f"not running{seen}. `aftercast up` starts it."

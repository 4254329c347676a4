"""The checks that warn. Each gives its cause and its fix, and none fails a run.

A cause can hold users' text, so it goes in the metadata: the UI reads descriptions as Markdown.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import dagster as dg

from aftercast.engine.progress import read_progress
from aftercast.engine.stages import Stage, Update
from aftercast.errors import AftercastError
from aftercast.home import Home
from aftercast.wording import first_few, visible

_HELD_UP = re.compile(r"\bwait(s|ing)?\b|No prices for")
RETRIED = (
    "`aftercast doctor` tests the feeds. What waits for one is tried again by itself, and at once "
    "by `aftercast run`. Missing prices can also be added with `aftercast prices import FILE`."
)


@dataclass(frozen=True)
class Problem:
    cause: str
    fix: str = RETRIED


@dataclass(frozen=True)
class WarningCheck:
    name: str
    # What holds when it passes.
    description: str
    # Called once the update is committed.
    find: Callable[[Home, Update], Sequence[Problem]]

    def spec(self, stage: Stage) -> dg.AssetCheckSpec:
        return dg.AssetCheckSpec(self.name, asset=stage.name, description=self.description)

    def evaluate(self, home: Home, update: Update) -> dg.AssetCheckResult:
        try:
            problems = self.find(home, update)
        except AftercastError as error:
            problems = [Problem(f"It could not be checked: {error}", "Run `aftercast doctor`.")]
        found = {
            "cause": first_few([problem.cause for problem in problems], separator=" "),
            "fix": " ".join(dict.fromkeys(problem.fix for problem in problems)),
        }
        return dg.AssetCheckResult(
            check_name=self.name,
            passed=not problems,
            severity=dg.AssetCheckSeverity.WARN,
            metadata={name: visible(text) for name, text in found.items()} if problems else None,
        )


def nothing_waiting(
    stage: Stage,
    more: Callable[[Home, Update], Sequence[Problem]] = lambda *_: (),
    fix: str = RETRIED,
) -> WarningCheck:
    """Check that a stage has no work left to try again, nor any of the problems `more` finds."""
    return WarningCheck(
        "nothing_waiting",
        "No result is waiting for a feed, for prices or for a correction.",
        lambda home, update: more(home, update) or waiting(home, stage, fix),
    )


def waiting(home: Home, stage: Stage, fix: str = RETRIED) -> list[Problem]:
    """Say why a stage waits. The ledger knows, whichever partitions this run was for."""
    with home.ledger.read() as conn:
        done = read_progress(conn).get(stage.name)
    return [Problem(done.waiting, fix)] if done and done.waiting else []


def warnings_of_waiting(_: Home, update: Update) -> list[Problem]:
    """Pick the run's warnings that say a result is held up. Others tell of gaps in the past."""
    return [Problem(text) for text in update.warnings if _HELD_UP.search(text)]

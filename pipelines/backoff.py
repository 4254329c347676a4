"""When to ask again for a run that did not settle what it was asked for."""

from dataclasses import dataclass

from aftercast.settings.schedule import ScheduleSettings
from pipelines.planner import WAITING, Plan


@dataclass(frozen=True)
class Tries:
    """How often the same thing has been owed in a row, and when last, in real seconds."""

    owed: str
    count: int
    last_at: float


def next_try(
    plan: Plan, before: Tries | None, now: float, settings: ScheduleSettings
) -> tuple[bool, Tries]:
    """Decide whether to run the plan now, and what to remember. Anything new is run at once."""
    only_waiting = plan.reasons == (WAITING,)
    # A retry changes inputs by itself, whenever it fetches part of what it lacked.
    owed = f"{plan.end} {plan.reasons} {'' if only_waiting else plan.inputs}"
    if before is None or before.owed != owed:
        # What is merely waiting has just been tried, by the run that left it so.
        return not only_waiting, Tries(owed, 1, now)
    if 0 <= now - before.last_at < settings.retry_after(before.count).total_seconds():
        return False, before
    return True, Tries(owed, before.count + 1, now)

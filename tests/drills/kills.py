"""SIGKILL at random moments of imports, runs, backfills and deliveries."""

from collections import Counter
from functools import cache
from itertools import cycle, islice

from tests.drills.probe import Probe
from tests.drills.processes import Killed, forked
from tests.drills.rig import BACKFILL, RUN
from tests.integrity.world import LATER_RECORDS

# The home that each kind starts from, and its command. An import is one of the later records.
KINDS = {
    "import": ("early", None),
    "run": ("recorded", RUN),
    "backfill": ("ungraded", BACKFILL),
    "delivery": ("graded", RUN),
}


def drills(rig, quick):
    for number, kind in enumerate(islice(cycle(KINDS), 4 if quick else 200)):
        # Half land anywhere in the command's CPU time, and half beside a write, where it is short.
        timed = (number + number // len(KINDS)) % 2 == 1
        yield f"kill/{kind}/{number}", lambda random, k=kind, t=timed: _kill(rig, random, k, t)


def _kill(rig, random, kind, timed):
    position = random.randrange(len(LATER_RECORDS)) if kind == "import" else None
    steps, seconds = _extent(rig, kind, position)
    while True:
        probe = Probe()
        moment = random.uniform(0, seconds) if timed else random.randint(1, steps)
        try:
            _play(
                rig,
                kind,
                position,
                probe,
                probe.kill_after if timed else probe.kill_at_step,
                moment,
            )
        except Killed:
            if not probe.state.done:
                break
        # The command finished first, so that was no kill.
        seconds *= 0.8

    def recover():
        if kind == "import":
            rig.enter_again_from(position)
        return rig.recover()

    rig.check(forked(recover), same_alerts=kind != "backfill")
    return Counter({f"killed {probe.place}": 1})


@cache
def _extent(rig, kind, position):
    """The steps and CPU seconds of the command when it is left alone."""
    return _play(rig, kind, position, Probe())


def _play(rig, kind, position, probe, arm=None, moment=None):
    start, words = KINDS[kind]

    def command():
        if arm:
            arm(moment)
        rig.cli(*words) if words else rig.enter(LATER_RECORDS[position])
        probe.state.done = True

    def victim():
        for acknowledged in LATER_RECORDS[: position or 0]:
            rig.enter(acknowledged)
        probe.watch()
        return probe.measure(command)

    rig.start_from(start)
    return forked(victim)

"""Each feed and Telegram timing out, stalling mid-reply, and sending garbage or without end."""

import os
from itertools import cycle, product

from resources.feeds.tiingo import KEY_NAME
from tests.drills.processes import forked
from tests.drills.rig import RUN
from tests.integrity.world import SETTINGS
from tests.standins import tiingo
from tests.standins.server import ENORMOUS, GARBAGE, STALL, TRICKLE

FAULTS = (STALL, TRICKLE, GARBAGE, ENORMOUS)
IMPATIENT = f"{SETTINGS}timeout_seconds = 2\nattempts = 1\n"


def drills(rig, quick):
    if not quick:
        for service, fault in product(rig.services, FAULTS):
            yield f"outage/{service}/{fault}", lambda _, f={service: fault}: _outage(rig, f)
    yield "outage/all", lambda _: _outage(rig, dict(zip(rig.services, cycle(FAULTS))))


def _outage(rig, faults):
    # Tiingo is asked only while Yahoo is down.
    faults = ({"yahoo": 503} if "tiingo" in faults else {}) | faults
    rig.start_from("recorded")
    settings = rig.home / "aftercast.toml"
    settings.write_text(IMPATIENT)
    for name, fault in faults.items():
        rig.services[name].requests.clear()
        rig.services[name].fail(fault)
    try:
        told = forked(_run, rig, "tiingo" in faults)
    finally:
        for name in faults:
            rig.services[name].recover()
    for name in faults:
        assert rig.services[name].requests, f"{name} was never asked."
    assert any(name in told.lower() for name in faults), f"The outage went unmentioned: {told}"
    settings.write_text(SETTINGS)
    rig.check(forked(rig.recover), same_alerts=False)


def _run(rig, with_tiingo):
    if with_tiingo:
        os.environ[KEY_NAME] = tiingo.KEY
    return rig.cli(*RUN).stderr

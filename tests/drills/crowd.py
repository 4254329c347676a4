"""Eight processes add records during a backfill, while a ninth reads the tables."""

import time
from collections import Counter
from contextlib import closing

from aftercast.breakers.schemas import BREAKER_EVALUATIONS, HOLDING_METRICS
from aftercast.skips.schemas import COUNTERFACTUALS
from aftercast.skips.selection import read_final
from tests.drills.probe import Probe
from tests.drills.processes import Process, forked
from tests.drills.rig import BACKFILL
from tests.integrity.world import DAYS

WRITERS = 8
# Tables that the backfill rewrites several files of, and that the new skips do not change.
WATCHED = (HOLDING_METRICS, BREAKER_EVALUATIONS)
_SKIPPED_ALREADY = {"2025-01-08", "2025-02-04"}
_SKIPS = [
    ("skip", "add", symbol, "--price", "close", "--reason", "crowd", "--date", day)
    for day in map(str, DAYS[100:40:-1])
    for symbol in ("SIMDOWN", "SIMSPLIT")
    if day not in _SKIPPED_ALREADY
]


def drills(rig, quick):
    for number in range(1 if quick else 3):
        yield f"crowd/{number}", lambda random: _crowd(rig, random, 2 if quick else 12)


def _crowd(rig, random, each):
    skips = random.sample(_SKIPS, WRITERS * each)
    rig.start_from("recorded")
    whole, steps, expected = forked(_one_by_one, rig, skips)

    rig.start_from("recorded")
    probe = Probe()
    plans = [sorted(random.randrange(steps - 2) for _ in range(each)) for _ in range(WRITERS)]
    writers = [
        Process(_write, rig, probe.state, zip(plan, skips[n::WRITERS], strict=True))
        for n, plan in enumerate(plans)
    ]
    reader = Process(_read, rig, probe.state, whole)
    try:
        forked(_backfill, rig, probe)
    finally:
        probe.state.done = True
        during, reads = sum(writer.result() for writer in writers), reader.result()
    assert during and reads, "Nothing overlapped with the backfill."
    rig.check(forked(rig.recover), expected, same_alerts=False)
    return Counter({"records added": len(skips), "added mid-backfill": during, "reads": reads})


def _one_by_one(rig, skips):
    """The states that a watched table may be seen in, the backfill's steps, and the outcome."""
    with closing(rig.cli.open()) as home:
        before = [home.warehouse.read(table) for table in WATCHED]
        steps, _ = _backfill(rig, Probe())
        after = [home.warehouse.read(table) for table in WATCHED]
    for words in skips:
        rig.cli(*words)
    states = [[frame.to_json() for frame in pair] for pair in zip(before, after, strict=True)]
    assert all(first != last for first, last in states)
    return states, steps, rig.recover()


def _backfill(rig, probe):
    probe.watch()
    return probe.measure(lambda: rig.cli(*BACKFILL))


def _wait_for(state, step):
    while state.steps < step and not state.done:
        time.sleep(0.005)


def _write(rig, state, plan):
    during = 0
    for step, words in plan:
        _wait_for(state, step + 1)
        rig.cli(*words)
        during += not state.done
    return during


def _read(rig, state, whole):
    reads = 0
    with closing(rig.cli.open()) as home:
        while not state.done:
            step = state.steps
            for table, states in zip(WATCHED, whole, strict=True):
                assert home.warehouse.read(table).to_json() in states, f"Saw half of {table.name}"
            with home.ledger.read() as conn:
                shown, final = home.warehouse.read(COUNTERFACTUALS, conn=conn), read_final(conn)
            scored = shown.loc[shown["status"] == "scored", "skip_id"]
            assert sorted(scored) == sorted(final["skip_id"]), "The table and the ledger disagree."
            reads += 1
            _wait_for(state, step + 1)
    return reads

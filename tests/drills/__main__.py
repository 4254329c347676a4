"""`python -m tests.drills [--quick] [--seed N] [--only PATTERN]`. Needs Linux."""

import argparse
import os
import random
import re
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from tests.drills import crowd, daemon, kills, machine, outages
from tests.drills.rig import Rig
from tests.integrity.world import World, isolate


def main():
    parser = argparse.ArgumentParser(description="Fault drills on a simulated home.")
    parser.add_argument("--quick", action="store_true", help="one of each kind that needs no `up`")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--only",
        default="",
        help="a pattern for the drills' names, such as kill, daemon or postgres",
    )
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory(prefix="aftercast-drills-") as scratch,
        World(Path(scratch, "files")) as world,
    ):
        isolate(world)
        rig = Rig(Path(scratch), world.services)
        rig.build()
        return _drill(rig, options)


def _drill(rig, options):
    tallies = defaultdict(Counter)
    for module in (kills, crowd, machine, outages, daemon):
        for name, drill in module.drills(rig, options.quick):
            if re.search(options.only, name):
                tally, rig.repeated_alerts = tallies[name.partition("/")[0]], 0
                try:
                    noted = Counter(drill(random.Random(f"{options.seed} {name}")))
                    noted["alerts arrived twice"] += rig.repeated_alerts
                    tally.update(noted, passed=1)
                    print(f"ok      {name:<26}{_listed(noted)}", flush=True)
                except AssertionError as failure:
                    tally["FAILED"] += 1
                    print(f"FAILED  {name}: {failure}", flush=True)
    print(f"\nSeed {options.seed}, {sum(os.times()[:4]):.0f} CPU seconds")
    for kind, tally in tallies.items():
        print(f"{kind:<10} {_listed(tally)}")
    return int(not tallies or any(tally["FAILED"] for tally in tallies.values()))


def _listed(counts):
    return ", ".join(f"{count} {what}" for what, count in counts.most_common() if count)


if __name__ == "__main__":
    sys.exit(main())

"""Writes the current format's promises again: `python -m tests.promises WHAT...`.

migration  its Alembic revision, drafted from the ledger's tables. Never once it is released.
home       its kept home. Never once it is released.
surface    surface.txt, after an addition that is meant to be public for ever.
"""

import sys
import tempfile
from pathlib import Path

from tests.integrity.world import World, isolate
from tests.promises import kept, migration, surface

WRITERS = {"migration": migration.write, "home": kept.write, "surface": surface.write}

if __name__ == "__main__":
    if not sys.argv[1:] or set(sys.argv[1:]) - WRITERS.keys():
        sys.exit(__doc__)
    for name in (name for name in WRITERS if name in sys.argv[1:]):
        with tempfile.TemporaryDirectory() as scratch, World(Path(scratch, "files")) as world:
            isolate(world)
            print(f"Wrote {WRITERS[name](Path(scratch))}")

"""A full disk, a read-only home, and a clock that steps back."""

import ctypes
import os
import resource
import shutil
import subprocess
import sys
import time
from collections import Counter
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import partial

from aftercast import clock
from tests.conftest import Cli
from tests.drills.processes import forked
from tests.drills.rig import RUN
from tests.integrity.world import LATE, LATER_RECORDS
from tests.standins.telegram import flood

STEPS_BACK = (timedelta(days=20), timedelta(hours=2), timedelta(days=3), timedelta(days=400))


def drills(rig, quick):
    for number in range(1 if quick else 12):
        yield f"disk/{number}", partial(_full_disk, rig, importing=number % 3 == 2)
    for start in ("early",) if quick else ("early", "recorded", "graded"):
        yield f"read-only/{start}", lambda _, start=start: _read_only(rig, start)
    for step in STEPS_BACK[: 1 if quick else None]:
        hours = step // timedelta(hours=1)
        yield f"clock/{hours}h", lambda _, step=step: _clock_steps_back(rig, step)


def _struggle(rig, start):
    """Goes on until a command fails, as it must, with a cause. Returns how many were answered."""
    records = LATER_RECORDS if start == "early" else []
    for position, words in enumerate([*records, RUN]):
        result = rig.cli(*words, code=None) if words == RUN else rig.enter(words, code=None)
        if result.exit_code:
            assert result.exit_code == 1 and "Error: " in result.stderr, result.output
            assert "Traceback" not in result.output, result.output
            return position
    return None


def _recover(rig, start, answered):
    if start == "early" and answered is not None:
        rig.enter_again_from(answered)
    return rig.recover()


def _full_disk(rig, random, importing):
    start, most = ("early", 300_000) if importing else ("recorded", 2_000_000)
    with _small_disk(rig.home) as mounted:
        answered = None
        while answered is None:
            room = random.randrange(most)
            rig.start_from(start)
            answered = forked(_struggle_for_room, rig, start, room, mounted)
            most = room  # Should that have been enough, the next try has less.
        (rig.home / "ballast").unlink(missing_ok=True)
        rig.check(forked(_recover, rig, start, answered), same_alerts=False)
    return Counter({"on a full tmpfs" if mounted else "under a file-size limit": 1})


def _struggle_for_room(rig, start, room, mounted):
    if mounted:
        (rig.home / "ballast").write_bytes(bytes(shutil.disk_usage(rig.home).free - room))
    else:
        resource.setrlimit(resource.RLIMIT_FSIZE, (room + 4096, resource.RLIM_INFINITY))
    return _struggle(rig, start)


@contextmanager
def _small_disk(folder):
    """Whether a tmpfs could be mounted there, which takes root."""
    mount = ["mount", "-t", "tmpfs", "-o", "size=24m,mode=700", "tmpfs", folder]
    mounted = subprocess.run(mount, capture_output=True).returncode == 0
    try:
        yield mounted
    finally:
        if mounted:
            subprocess.run(["umount", folder], check=True)


def _read_only(rig, start):
    def struggle():
        # Root keeps its files, and gives up the capabilities that let it ignore their modes.
        header, nothing = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
        assert ctypes.CDLL(None).capset(header, nothing) == 0
        assert not os.access(rig.home, os.W_OK, effective_ids=True)
        return _struggle(rig, start)

    rig.start_from(start)
    subprocess.run(["chmod", "-R", "a-w", rig.home], check=True)
    try:
        assert forked(struggle) == 0, "A command claimed to have written."
    finally:
        subprocess.run(["chmod", "-R", "u+w", rig.home], check=True)
    rig.check(forked(_recover, rig, start, 0))


def _clock_steps_back(rig, step):
    """The machine's own clock, not `--now`. Telegram has just asked for an hour's pause."""
    late, telegram = clock.parse_time(LATE), rig.services["telegram"]
    rig.start_from("recorded")
    telegram.fail(flood(3600), times=1)
    forked(_run_at, rig, late)
    assert not telegram.messages
    forked(_run_at, rig, late - step)
    assert telegram.messages, "Alerts wait for a time that the clock has left behind."
    rig.check(forked(rig.recover), same_alerts=False)


def _run_at(rig, moment):
    true_time, real_now = time.time, clock.real_now
    offset = moment.timestamp() - true_time()
    time.time = lambda: true_time() + offset
    for module in list(sys.modules.values()):
        if getattr(module, "__dict__", {}).get("real_now") is real_now:
            module.real_now = lambda: datetime.fromtimestamp(time.time(), UTC)
    Cli(rig.home, offline=False)(*RUN)

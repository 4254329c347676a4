import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.drill
@pytest.mark.skipif(sys.platform != "linux", reason="the drills use Linux's timers and tmpfs")
def test_one_drill_of_each_kind_loses_nothing():
    """In a process of its own, as one that has run other tests has threads and cannot fork."""
    command = [sys.executable, "-m", "tests.drills", "--quick"]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    kinds = {
        line.split()[1].split("/")[0] for line in done.stdout.splitlines() if line[:3] == "ok "
    }
    assert kinds == {"kill", "crowd", "disk", "read-only", "clock", "outage"}

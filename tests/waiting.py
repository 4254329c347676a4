"""Waiting for another process, for long enough that a loaded machine is no failure."""

import time

PATIENCE = 300


def wait_for(condition, what="it", seconds=PATIENCE, longest_pause=1):
    """Asks less and less often, so that a costly question leaves the process its CPU."""
    deadline, pause = time.monotonic() + seconds, 0.05
    while not (found := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}."
        time.sleep(pause)
        pause = min(1.2 * pause, longest_pause)
    return found

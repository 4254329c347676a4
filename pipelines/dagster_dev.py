"""`dagster dev` as `aftercast up` starts it: it ends when its standard input does.

That happens even if `aftercast up` is killed outright, so nothing outlives it.
"""

import _thread
import os
import runpy
import signal
import sys
import threading
import time

from aftercast.home import Home
from pipelines.instance import open_instance

GRACE_SECONDS = 10


def _stop_at_end_of_input(lifeline: int) -> None:
    os.read(lifeline, 1)
    if sys.platform == "win32":
        _thread.interrupt_main()
    else:
        # Only a real signal cuts Dagster's sleep short.
        os.kill(os.getpid(), signal.SIGINT)
    time.sleep(GRACE_SECONDS)
    _end_everything()


def _end_everything() -> None:
    # Dagster lets runs outlive it. They are safe to kill, and are done again on the next start.
    if sys.platform != "win32" and os.getpgrp() == os.getpid():
        os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    # A shell starts background jobs with interrupts ignored, and children inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=_stop_at_end_of_input, args=[os.dup(0)], daemon=True).start()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    try:
        # Makes Dagster's databases under the lock that a `run` started just now would also take.
        open_instance(Home.open()).dispose()
        runpy.run_module("dagster", run_name="__main__")
    except Exception as error:
        sys.excepthook(type(error), error, error.__traceback__)
    finally:
        _end_everything()

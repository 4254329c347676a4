"""Running a function in a forked process, which need not import Dagster and pandas again."""

import os
import pickle
import signal
import sys
import tempfile
import traceback

# A process that takes this long is waiting for something that will never come.
STUCK_SECONDS = 900


class Killed(Exception):
    """The process died of SIGKILL."""


class Process:
    def __init__(self, function, *arguments):
        self._outcome = tempfile.TemporaryFile()  # noqa: SIM115
        sys.stdout.flush()
        self._pid = os.fork()
        if self._pid == 0:
            try:
                signal.alarm(STUCK_SECONDS)
                self._outcome.write(pickle.dumps(_attempt(function, arguments)))
                self._outcome.flush()
            finally:
                os._exit(0)

    def result(self):
        """Waits for what the function returned. Raises `AssertionError` if it failed."""
        code = os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1])
        with self._outcome as outcome:
            if code == -signal.SIGKILL:
                raise Killed
            assert code == 0, f"The process died of {signal.Signals(-code).name}."
            outcome.seek(0)
            value, failure = pickle.load(outcome)
        assert not failure, failure
        return value


def _attempt(function, arguments):
    try:
        return function(*arguments), None
    except BaseException:
        return None, traceback.format_exc()


def forked(function, *arguments):
    return Process(function, *arguments).result()

"""Watching a command from inside its process, and killing it at a chosen moment."""

import ctypes
import mmap
import os
import signal
import time
from contextlib import contextmanager

from aftercast.home import Home
from aftercast.store.ledger import Ledger
from resources.telegram.bot import Telegram


class _Shared(ctypes.Structure):
    _fields_ = [(name, ctypes.c_int) for name in ("steps", "transactions", "locks", "done")]


class Probe:
    """Made before a fork, so that other processes can read `state`, even after a kill.

    A step is the moment before or after something that lasts: a commit, a file's sync or rename,
    or a message to Telegram.
    """

    def __init__(self):
        self.state = _Shared.from_buffer(mmap.mmap(-1, ctypes.sizeof(_Shared)))
        self._fatal_step = None

    @property
    def place(self):
        if self.state.transactions:
            return "inside a ledger transaction"
        return "holding a lock" if self.state.locks else "elsewhere in the command"

    def watch(self):
        for owner, name in ((os, "fsync"), (os, "replace"), (Telegram, "send")):
            setattr(owner, name, self._stepping(getattr(owner, name)))
        write, lock, state = Ledger.write, Home.lock, self.state

        @contextmanager
        def watched_write(ledger):
            with _counted(state, "transactions"), write(ledger) as conn:
                yield conn
                self._step()
            self._step()

        @contextmanager
        def watched_lock(*arguments, **options):
            with lock(*arguments, **options), _counted(state, "locks"):
                yield

        Ledger.write, Home.lock = watched_write, watched_lock

    def measure(self, action):
        """The steps and the CPU seconds that the action takes."""
        steps, began = self.state.steps, time.process_time()
        action()
        return self.state.steps - steps, time.process_time() - began

    def kill_at_step(self, number):
        self._fatal_step = self.state.steps + number

    def kill_after(self, cpu_seconds):
        """The kernel sends it, so it can land in SQLite or Arrow, and load does not move it."""
        libc, timer = ctypes.CDLL(None), ctypes.c_void_p()
        # A `struct sigevent`: its value, the signal, and zero for SIGEV_SIGNAL.
        event = (ctypes.c_int * 16)(0, 0, signal.SIGKILL)
        once = (ctypes.c_long * 4)(0, 0, *divmod(int(cpu_seconds * 1e9) + 1, 10**9))
        assert libc.timer_create(time.CLOCK_PROCESS_CPUTIME_ID, event, ctypes.byref(timer)) == 0
        assert libc.timer_settime(timer, 0, once, None) == 0

    def _step(self):
        self.state.steps += 1
        if self.state.steps == self._fatal_step:
            os.kill(os.getpid(), signal.SIGKILL)

    def _stepping(self, function):
        def watched(*arguments, **options):
            self._step()
            result = function(*arguments, **options)
            self._step()
            return result

        return watched


@contextmanager
def _counted(state, name):
    setattr(state, name, getattr(state, name) + 1)
    try:
        yield
    finally:
        setattr(state, name, getattr(state, name) - 1)

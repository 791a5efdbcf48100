"""Says which component a slow command is waiting for, and ends the wait at a time limit.

A thread looks at the stack now and then, so a call to a component costs nothing extra.
"""

import contextlib
import contextvars
import ctypes
import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from types import FrameType

from autotelic.errors import ComponentError

_FIRST_NOTICE = 10.0
"""Seconds. Each notice doubles the wait for the next one about the same method."""
_LOOK_EVERY = 0.2
_GRACE = 5.0
"""Seconds that a call is given to heed an interruption."""

_is_watched = contextvars.ContextVar("is_watched", default=False)
_may_exit = contextvars.ContextVar("may_exit", default=False)

logger = logging.getLogger("autotelic")


class TimeLimitError(ComponentError):
    """One call to a component took longer than it may."""


class _Interruption(BaseException):
    """Passes through a component's own handlers, as Ctrl-C does."""


@contextlib.contextmanager
def watched(limit: float | None = None, setting: str | None = "timeout") -> Iterator[None]:
    """Watch this thread's calls to components. `setting` is how the user sets a limit, if any."""
    if limit is None and _is_watched.get():
        yield
        return
    watchdog, token = _Watchdog(limit, setting), _is_watched.set(True)
    try:
        with contextlib.ExitStack() as stack:
            if watchdog.signal:
                before = signal.signal(watchdog.signal, watchdog.on_signal)
                stack.callback(signal.signal, watchdog.signal, before or signal.SIG_DFL)
            watchdog.start()
            stack.callback(watchdog.join)
            stack.callback(watchdog.done.set)
            yield
    except _Interruption:
        raise TimeLimitError(watchdog.complaint) from None
    finally:
        _is_watched.reset(token)


@contextlib.contextmanager
def owning_the_process() -> Iterator[None]:
    """Let a time limit end the process, where a call is stuck beyond Python's reach."""
    token = _may_exit.set(True)
    try:
        yield
    finally:
        _may_exit.reset(token)


class _Watchdog(threading.Thread):
    def __init__(self, limit: float | None, setting: str | None) -> None:
        from autotelic.host.building import Hosted  # Not before, so that --help needs no numpy.

        super().__init__(daemon=True)
        self._entries = (Hosted.call.__code__, Hosted.__init__.__code__)
        self.done, self.complaint = threading.Event(), ""
        self._limit, self._setting, self._may_exit = limit, setting, _may_exit.get()
        self._watched = threading.get_ident()
        # Only a signal wakes a thread that sleeps or reads, and only the main thread gets one.
        is_main = threading.current_thread() is threading.main_thread()
        self.signal = getattr(signal, "SIGURG", None) if limit and is_main else None
        self._patience: dict[str, float] = {}
        self._interrupted: FrameType | None = None

    def run(self) -> None:
        since: dict[FrameType, float] = {}
        while not self.done.wait(_LOOK_EVERY):
            now = time.monotonic()
            since = {call: since.get(call, now) for call in self._calls()}
            if self._interrupted in since:
                self._insist(now - since[self._interrupted])
                continue
            for call, start in since.items():
                if self._heed(call, now - start):
                    break

    def on_signal(self, *_: object) -> None:
        if self._interrupted in list(self._calls()):  # It may have returned in the meantime.
            raise _Interruption

    def _calls(self) -> Iterator[FrameType]:
        """Yield the calls to components that are under way, innermost first."""
        frame = sys._current_frames().get(self._watched)
        while frame:
            if frame.f_code in self._entries:
                yield frame
            frame = frame.f_back

    def _heed(self, call: FrameType, waited: float) -> bool:
        """Interrupt a call or tell of it, if it has taken long enough. Return whether it has."""
        if self._limit and waited >= self._limit:
            self.complaint = (
                f"Gave up waiting for {_name(call)}, after {self._limit:g} s. "
                f"If it needs longer, raise {self._setting}."
            )
            self._interrupted = call
            if self.signal:
                signal.pthread_kill(self._watched, self.signal)
            else:
                thread, error = ctypes.c_ulong(self._watched), ctypes.py_object(_Interruption)
                ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, error)
            return True
        if waited < _FIRST_NOTICE:
            return False
        if waited >= self._patience.get(name := _name(call), 0):
            self._patience[name] = 2 * waited
            can_limit = self._setting and not self._limit
            hint = f" To set a time limit, give {self._setting} in seconds." if can_limit else ""
            logger.warning("Waiting for %s, for %.0f s now.%s", name, waited, hint)
        return True

    def _insist(self, waited: float) -> None:
        assert self._limit
        if self._may_exit and waited > self._limit + _GRACE:
            print(f"Error: {self.complaint}", file=sys.__stderr__, flush=True)
            os._exit(1)  # A run is safe to stop at any moment.


def _name(call: FrameType) -> str:
    known = call.f_locals
    if "method" in known:
        return f"{known['method']}() of the {known['self'].part}"
    return f"the {known['part']} to be built"

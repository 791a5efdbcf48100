"""Makes each step of an Explorer happen whole, whatever other threads and Ctrl-C do."""

import _signal as signal
import logging
import threading
from types import FrameType
from typing import Any

logger = logging.getLogger("autotelic")


class Turn:
    """A lock that also holds a Ctrl-C back until it is let go. A second Ctrl-C gets through.

    It calls the functions behind `signal`, whose conversions to enums would add a tenth to the
    cost of a small step.
    """

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._usual: list[Any] = []
        """For each time that the lock is held, the handler to put back, if there is one."""
        self._interrupted = False

    def __enter__(self) -> None:
        usual = None
        # Only the main thread gets signals. It is ready for them before it takes the lock.
        if threading.get_ident() == threading.main_thread().ident:
            usual = signal.getsignal(signal.SIGINT)
            if callable(usual) and usual != self._hold_back:
                self._handler = usual
                signal.signal(signal.SIGINT, self._hold_back)
            else:
                usual = None
        try:
            self._lock.acquire()
        except BaseException:
            self._listen_again(usual)
            raise
        self._usual.append(usual)

    def __exit__(self, *_: object) -> None:
        usual = self._usual.pop()
        self._lock.release()
        self._listen_again(usual)

    def __reduce__(self) -> tuple[Any, ...]:
        return Turn, ()

    def _hold_back(self, number: int, frame: FrameType | None) -> None:
        self._interrupted = not self._interrupted
        if not self._interrupted:
            self._handler(number, frame)
        logger.info("Finishing this step. To stop at once, press Ctrl-C again.")

    def _listen_again(self, usual: Any) -> None:
        if usual:
            try:
                signal.signal(signal.SIGINT, usual)
            finally:
                interrupted, self._interrupted = self._interrupted, False
            if interrupted:
                usual(signal.SIGINT, None)

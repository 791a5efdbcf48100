"""Ties a worker process to the one that started it."""

import os
import signal
import sys
import threading
from multiprocessing.connection import Connection


def follow_parent(lifeline: Connection) -> None:
    """Set up a worker: leave Ctrl-C to the parent, and exit with it, however it ends.

    `lifeline` is the reading end of a pipe whose other end only the parent holds.
    """

    def wait() -> None:
        try:
            lifeline.recv()
        finally:
            os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(2, 1)  # What a worker prints is not a result, and must not wait in a buffer.
    sys.stdout = sys.stderr
    threading.Thread(target=wait, daemon=True).start()

"""Keeps a second writer out of a folder, and never outlasts a writer that was killed."""

import errno
from pathlib import Path

import filelock

LOCK, LEASE = ".lock", ".lease"

_NO_LOCKS = (errno.ENOLCK, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP)
_LEASE_SECONDS = 10.0


def take_lock(folder: Path) -> filelock.BaseFileLock:
    """Return the folder's lock, acquired. Or raise filelock.Timeout.

    Some clusters' file systems have no locks. There the writer keeps touching a file, which
    another may take once its owner is seen to be dead, or has left it untouched for a while.
    """
    lock: filelock.BaseFileLock = filelock.FileLock(folder / LOCK, fallback_to_soft=False)
    try:
        lock.acquire(timeout=0)
    except OSError as error:
        if error.errno not in _NO_LOCKS:
            raise
        lock = filelock.SoftFileLease(
            folder / LEASE, lease_duration=_LEASE_SECONDS, heartbeat_interval=_LEASE_SECONDS / 10
        )
        lock.acquire(timeout=1.2 * _LEASE_SECONDS)
    return lock

"""File systems without locks, power cuts, and Windows' refusal to replace an open file."""

import errno
import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest

import autotelic
from autotelic import AutotelicError, InputError
from autotelic.storage.files import write_json
from autotelic.storage.folder import claimed

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs flock, and folders that sync")

KILLED = """
import errno, fcntl, os, pathlib, socket, sys
def flock(*_):
    raise OSError(errno.ENOLCK, "No locks available")
fcntl.flock = flock
if sys.argv[2]:
    socket.gethostname = lambda: sys.argv[2]
from autotelic.storage import files, folder, locks
locks._LEASE_SECONDS = 0.5
out = pathlib.Path(sys.argv[1])
with folder.claimed(out, "run.json"), files.replacing(out / "run.json"):
    os._exit(0)
"""


def failing(number):
    def fail(*_):
        raise OSError(number, os.strerror(number))

    return fail


@pytest.fixture
def no_locks(monkeypatch):
    monkeypatch.setattr("fcntl.flock", failing(errno.ENOLCK))
    monkeypatch.setattr("autotelic.storage.locks._LEASE_SECONDS", 0.5)


@posix
@pytest.mark.parametrize("name", ["ENOLCK", "ENOTSUP", "ENOSYS"])
def test_a_run_needs_no_locks(name, config, monkeypatch, tmp_path):
    monkeypatch.setattr("fcntl.flock", failing(getattr(errno, name)))
    for budget in (16, 24):
        assert autotelic.run(config | {"budget": budget}, tmp_path, report=False).rollouts == budget


@posix
def test_without_locks_a_second_writer_is_still_kept_out(no_locks, config, tmp_path):
    with claimed(tmp_path, "run.json"), pytest.raises(InputError, match="Another process"):
        autotelic.run(config, tmp_path, report=False)


@posix
@pytest.mark.parametrize("host", ["", "another-node"])
def test_without_locks_a_killed_writer_leaves_nothing_in_the_way(host, no_locks, config, tmp_path):
    subprocess.run([sys.executable, "-c", KILLED, tmp_path, host], check=True)
    assert len(list(tmp_path.glob(".*"))) == 3
    assert autotelic.run(config, tmp_path, report=False).rollouts == 120
    assert [file.name for file in tmp_path.glob(".*")] == [".lock"]


@posix
def test_a_file_is_synced_and_then_the_folders_that_name_it(monkeypatch, tmp_path):
    file, synced = tmp_path / "new/file.json", []
    monkeypatch.setattr("os.fsync", lambda fd: synced.append((os.fstat(fd).st_ino, file.exists())))
    write_json(file, {})
    expected = [(tmp_path, False), (file, False), (file.parent, True)]
    assert synced == [(path.stat().st_ino, in_place) for path, in_place in expected]


def test_a_folder_that_cannot_be_synced_is_still_written(monkeypatch, tmp_path):
    def fsync(descriptor):
        if stat.S_ISDIR(os.fstat(descriptor).st_mode):
            failing(errno.EINVAL)()

    monkeypatch.setattr("os.fsync", fsync)
    write_json(tmp_path / "file.json", 1)
    assert (tmp_path / "file.json").read_text() == "1\n"


def test_a_file_is_replaced_once_its_reader_has_closed_it(monkeypatch, tmp_path):
    attempts = iter([failing(errno.EACCES)] * 3 + [Path.replace])
    monkeypatch.setattr(Path, "replace", lambda *paths: next(attempts)(*paths))
    write_json(tmp_path / "file.json", 1)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["1\n"]


def test_a_file_that_is_never_closed_is_named_and_kept(monkeypatch, tmp_path):
    write_json(tmp_path / "file.json", 1)
    monkeypatch.setattr(Path, "replace", failing(errno.EACCES))
    monkeypatch.setattr("time.sleep", lambda _: None)
    with pytest.raises(AutotelicError, match=r"Could not write .*file\.json"):
        write_json(tmp_path / "file.json", 2)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["1\n"]

import numpy as np
import pytest

from autotelic import InputError
from autotelic.storage.folder import Folder, claimed


def numbered(count):
    return (lambda start, end: {"id": np.arange(start, end)}), count


def stored(folder, at_least=0):
    chunks = list(folder.read_rollouts(at_least))
    notes = {row: note for _, metadata in chunks for row, note in metadata.items()}
    return np.concatenate([columns["id"] for columns, _ in chunks]).tolist(), notes


def test_rollouts_are_appended_and_replaced_across_chunks(tmp_path):
    folder, notes = Folder(tmp_path), {0: {"a": 1}, 4999: {"b": 2}}
    folder.write_rollouts(*numbered(2048), notes, since=0)
    folder.write_rollouts(*numbered(5000), notes, since=2048)
    assert stored(folder) == (list(range(5000)), notes)
    folder.write_rollouts(*numbered(2000), notes, since=1000)
    assert stored(folder) == (list(range(2000)), {0: {"a": 1}})


def test_a_chunk_that_is_missing_or_short_is_named(tmp_path):
    folder = Folder(tmp_path)
    folder.write_rollouts(*numbered(5000), {}, since=0)
    with pytest.raises(InputError, match=r"000002\.npz is damaged"):
        stored(folder, 5001)
    (tmp_path / "rollouts/000001.npz").unlink()
    with pytest.raises(InputError, match=r"000001\.npz is missing"):
        stored(folder, 5000)


def test_a_folder_has_one_writer_at_a_time(tmp_path):
    with claimed(tmp_path, "run.json"), pytest.raises(InputError, match="Another process"):
        claimed(tmp_path, "run.json").__enter__()


def test_a_file_is_no_folder(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="cannot be used as a folder"):
        claimed(tmp_path / "file", "run.json").__enter__()

import numpy as np
import pytest

from autotelic import InputError
from autotelic.storage.files import read_tree, replacing, write_tree


def test_a_tree_keeps_its_values_and_its_arrays_types(tmp_path):
    layers = [np.ones((2, 3), np.float32), np.arange(3)]
    tree = {"a": {"b": layers, "big": 2**100, "odd key!": np.array(True)}, "a.b": np.zeros(0)}
    write_tree(tmp_path / "tree.npz", {**tree, "loss": np.inf, "none": None})
    read = read_tree(tmp_path / "tree.npz")
    np.testing.assert_equal(read, {**tree, "loss": np.inf, "none": None})
    assert [layer.dtype for layer in read["a"]["b"]] == [layer.dtype for layer in layers]


@pytest.mark.parametrize("value", [{1: 2}, {"__array__": 1}, {1}, np.array([None]), len])
def test_what_would_not_come_back_the_same_is_refused(value, tmp_path):
    with pytest.raises(TypeError):
        write_tree(tmp_path / "tree.npz", {"value": value})
    assert not list(tmp_path.iterdir())


def test_a_pickled_array_is_never_loaded(tmp_path):
    outline = np.frombuffer(b'{"x": {"__array__": "x"}}', np.uint8)
    np.savez(tmp_path / "tree.npz", _json=outline, x=np.array([{}], dtype=object))
    with pytest.raises(InputError, match=r"tree\.npz is damaged"):
        read_tree(tmp_path / "tree.npz")


def test_a_write_that_is_interrupted_leaves_the_old_file_and_no_draft(tmp_path):
    def interrupted():
        with replacing(tmp_path / "file") as file:
            file.write(b"new")
            raise KeyboardInterrupt

    (tmp_path / "file").write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]

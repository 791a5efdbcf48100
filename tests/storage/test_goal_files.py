import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autotelic import Box, InputError
from autotelic.storage import goal_files

PLANE = Box([-1, -1], [1, 1], ["x", "y"])
GOALS = [[0.5, 0.25], [-1.0, 0.0]]


@pytest.fixture
def read(tmp_path):
    def read(text, space=PLANE, contexts=None):
        file = tmp_path / "goals.csv"
        file.write_bytes(text.encode() if isinstance(text, str) else text)
        goals, starts = goal_files.read_goals(file, space, contexts)
        return goals.tolist() if starts is None else (goals.tolist(), starts.tolist())

    return read


SAME = {
    "clean": "x,y\n0.5,0.25\n-1,0\n",
    "tabs": "x\ty\n0.5\t0.25\n-1\t0",
    "decimal commas": "x;y\n0,5;0,25\n-1;0\n",
    "quoted decimal commas": 'x,y\n"0,5","0,25"\n-1,0\n',
    "mark and CRLF": "\ufeffx,y\r\n0.5,0.25\r\n-1,0\r\n",
    "CR": "x,y\r0.5,0.25\r-1,0\r",
    "order and case": "Y,X\n0.25,0.5\n0,-1\n",
    "title and blanks": "Goals of 3 May, for x and y\n\nx,y\n,\n0.5,0.25\n\n-1,0\n\n",
    "no header": "0.5,0.25\n-1,0\n",
    "no header, decimal commas": "0,5;0,25\n-1;0\n",
    "no header, a title": "Goals,\n\n0.5,0.25\n-1,0\n",
    "no header, a margin": ",0.5,0.25,\n,-1,0,\n",
    "aligned": "   x     y\n 0.5  0.25\n-1.0   0.0\n",
    "spaces after commas": "x, y\n0.5, 0.25\n−1, 0\n",
    "units": "x (m),y [m]\n0.5,0.25\n-1,0\n",
    "other columns": 'name,y,x,note\na,0.25,0.5,"near; left"\nb,0,-1,\n',
    "comments": "# y and x in metres\n0.5 0.25\n# 9 9\n-1 0\n",
    "a header in a comment": "# y,x\n0.25 0.5\n0 -1\n",
    "a hint for Excel": "sep=;\n0,5;0,25\n-1;0\n",
    "the output of reach": "goal_x,goal_y,outcome_x,outcome_y\n0.5,0.25,9,9\n-1,0,9,9\n",
}


@pytest.mark.parametrize("form", SAME)
def test_a_file_means_the_same_however_it_was_saved(form, read):
    assert read(SAME[form]) == GOALS


@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(st.integers(1, 4), st.integers(1, 5), st.booleans(), st.sampled_from(",;\t "))
def test_what_numpy_and_pandas_write_is_read_back(tmp_path_factory, dim, count, named, separator):
    file = tmp_path_factory.mktemp("goals") / "goals.csv"
    names = list("abcd"[:dim])
    space = Box([-9] * dim, [9] * dim, names if named else None)
    goals = np.random.default_rng(count).normal(size=(count, dim))
    separator = separator.replace(" ", ",") if count % 2 else separator
    pandas = {"sep": separator.replace(" ", ","), "decimal": "," if separator == ";" else "."}
    for write in [
        lambda: np.savetxt(file, goals, delimiter=separator),
        lambda: np.savetxt(file, goals, delimiter=separator, header=" ".join(names)),
        lambda: pd.DataFrame(goals, columns=names).to_csv(file, **pandas),
        lambda: pd.DataFrame(goals, columns=names).to_csv(file, index=False, sep=pandas["sep"]),
        lambda: pd.DataFrame(goals).to_csv(file, **pandas),
    ]:
        write()
        assert goal_files.read_goals(file, space)[0].tolist() == goals.tolist(), file.read_text()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y\n0.5,0.25\n0.5,\n", "line 3 has no value in column 2"),
        (",0.25\n0.5,0.25\n", "line 1 has no value in column 1"),
        ("x\ty\n\t0.25\n", "line 2 has no value in column 1"),
        ("x,z\n0.5,0.25\n", 'line 1 has no column "y"'),
        ("x\n0.5\n", "line 2 has no value in column 2"),
        ("x,y,x\n1,2,3\n", 'line 1 has two columns "x"'),
        ("x,y\nn/a,n/a\n0.5,0.25\n", 'line 2 has "n/a"'),
        ("far,0.25\n0.5,0.25\n", 'line 1 has "far"'),
        ("x,y\n#DIV/0!,0.25\n0.5,0.25\n", 'line 2 has "#DIV/0!"'),
        ("0.5,0.25\n#N/A,#N/A\n", 'line 2 has "#N/A"'),
        ("x,y\nnan,0\n", 'line 2 has "nan"'),
        ("x,y\n1e300,0\n", 'line 2 has "1e300"'),
        ("x,y\n0,5,0,25\n", "line 2 has 4 values, not 2"),
        ("1,0.5,0.25\n", "line 1 has 3 values, not 2"),
        ("x\ty\n1,250\t3\n", "line 2 .* decimals or thousands"),
        ("x;y\n1,25;1.250\n", "line 2 .* decimals or thousands"),
        ("0,1\n0.5,0.25\n", "line 1 could be a goal or the columns' numbers"),
        ("x,y\n", "holds no goals"),
        ("", "holds no goals"),
        ("x,y\n0.5,0.25\n".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_doubtful_file_is_refused_with_its_name_and_line(text, message, read):
    with pytest.raises(InputError, match=rf"goals\.csv.*{message}"):
        read(text)


def test_a_comment_that_mentions_the_columns_is_no_header(read):
    assert read("# y against x\n0.5 0.25 \n") == [[0.5, 0.25]]


def test_two_columns_are_not_taken_for_one_with_decimal_commas(read):
    with pytest.raises(InputError, match="2 values, not 1"):
        read("1,2\n3,4\n", Box([0], [9]))


def test_contexts_are_read_where_all_have_a_column(read):
    contexts = Box([0, 0], [1, 1])
    assert read("context_1,x,y,context_0\n4,1,2,3\n", contexts=contexts) == ([[1, 2]], [[3, 4]])
    assert read("x,y\n1,2\n", contexts=contexts) == [[1, 2]]


def test_a_file_over_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(goal_files, "MAX_MEGABYTES", 1)
    with pytest.raises(InputError, match="limit of 1 MB"):
        read("0.5,0.25\n" * 200_000)

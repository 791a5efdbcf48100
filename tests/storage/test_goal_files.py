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
    def read(text, space=PLANE, contexts=None, **options):
        file = tmp_path / "goals.csv"
        file.write_bytes(text.encode() if isinstance(text, str) else text)
        goals, starts = goal_files.read_goals(file, space, contexts, **options)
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
    "a label with a hash": "name,x,y\n#2 shelf,0.5,0.25\nfloor,-1,0\n",
    "labels that all have one": "name;x;y\n#1;0,5;0,25\n# the floor\n#2;-1;0\n",
    "a hash for a title": "#,x,y\n1,0.5,0.25\n2,-1,0\n",
    "a hash for a title, aligned": "#  y    x\n1  0.25 0.5\n2  0    -1\n",
    "a hash before a title": "#id,y,x,note\na,0.25,0.5\nb,0,-1\n",
    "a row commented out": "x,y\n0.5,0.25\n#9,9\n# 8,8\n###\n-1,0\n",
    "a header after a colon": "# columns: y, x\n0.25,0.5\n0,-1\n",
    "a comment like the header": "# x,y\ny,x\n0.25,0.5\n0,-1\n",
    "a quote in a comment": '# from,"the shelf\nx,y\n0.5,0.25\n-1,0\n',
    "inches in a label": 'name,x,y\n5" nail,0.5,0.25\n"big" nail,-1,0\n',
    "cells of two lines": 'name,x,y,note\n"top\nshelf",0.5,0.25,"near,\n\n#2"\nb,-1,0,\n',
    "details above": "Exported,2026-05-03\nRows,2\n\nx,y\n0.5,0.25\n-1,0\n",
    "aligned, with units": "x (m)  y (m)\n0.5  0.25\n-1  0\n",
    "three decimals": "x;y\n0.500;0.250\n-1.000;0.000\n",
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
        ("x\n0.5\n", "line 2 has 1 of the 2 values"),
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
        ("x;y\n1.250;300\n", "line 2 .* decimals or thousands"),
        ("1.250\t300\n", "line 1 .* decimals or thousands"),
        ("x;y\n300;-1,250\n", "line 2 .* decimals or thousands"),
        ("x;y\n1.250,5;300\n", 'line 2 has "1.250,5"'),
        ('x,y,note\n0.5,0.25,"near\n-1,0,far\n', "line 2 opens a quote"),
        ('x,y,note\n0.5,0.25,"near', "line 2 opens a quote"),
        ('x,y,note\n0.5,0.25,"\n-1,0,"\n1,1,\n', "line 2 opens a quote"),
        ('name,x,y\n"a,0.5,0.25\n"b",-1,0\n', "line 2 opens a quote"),
        ('x,y,"note\n0.5,0.25,a"\n-1,0,b\n', "line 1 opens a quote"),
        ('"Goals\n0.5,0.25\nof May"\n-1,0\n', "line 1 opens a quote"),
        ('x,y,note\n0.5,0.25,"near\n' + "-1,0,far\n" * 20_000, "line 2 opens a quote"),
        ("name,x,y\n#shelf,0.5,0.25\nb,-1,0\n", "line 2 .* a row or a comment"),
        (",x,y\n0,0.5,0.25\n#1,-1,0\n", "line 3 .* a row or a comment"),
        ("name,x,y\n#2 shelf,0.5,\nb,-1,0\n", "line 2 has no value in column 3"),
        ("#2 shelf,0.5,0.25\n-1,0\n", "line 1 has 3 values"),
        ("name,x,y\n#2 shelf,,\nb,-1,0\n", "line 2 has no value in column 2"),
        ("x,y\n#Н/Д,#Н/Д\n-1,0\n", 'line 2 has "#Н/Д"'),
        ("x,y\n####,0.25\n-1,0\n", 'line 2 has "####"'),
        ("0.5,0.25\nx,y\n-1,0\n", "line 1 has numbers, but the header is on line 2"),
        ("x,y\n0.5,0.25\nx,y\n-1,0\n", 'line 3 has "x"'),
        ("x (mm),y (mm)\n500,250\n", 'line 1: the column "x .mm." is in mm'),
        ("# x [cm] y [cm]\n50 25\n", 'line 1: the column "x .cm." is in cm'),
        ("name,x,y\na,1,2\nb,3,4\nTotal,4,6\n", 'line 4 is called "Total"'),
        ("x,y\n", "holds no goals"),
        ("", "holds no goals"),
        ("x,y\n0.5,0.25\n".encode("utf-16"), "not UTF-8"),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_a_doubtful_file_is_refused_with_its_name_and_line(text, message, read):
    with pytest.raises(InputError, match=rf"goals\.csv.*{message}"):
        read(text)


@pytest.mark.parametrize("space", [PLANE, Box([-1, -1], [1, 1])], ids=["named", "unnamed"])
@pytest.mark.parametrize(
    "first",
    ["0.5m,0.25m", "(0.5,0.25)", "~0.5,~0.25", "0.5 m", "0.5;0.25", "n/a,n/a", "-,-", "5%,2%"],
)
def test_a_faulty_first_row_is_no_title(first, space, read):
    with pytest.raises(InputError, match="line 1 has"):
        read(f"{first}\n-1,0\n0.5,0.5\n", space)


@pytest.mark.parametrize(
    ("header", "message"),
    [
        ("a (mm),b (mm)", "is in mm"),
        ("a_mm,b_mm", "is in mm"),
        ("# a (mm) b (mm)", "is in mm"),
        ("a,b\nmm,mm", 'line 2 has "mm"'),
    ],
)
def test_units_are_seen_where_the_dimensions_have_no_names(header, message, read):
    with pytest.raises(InputError, match=message):
        read(f"{header}\n500,250\n", Box([-1, -1], [1, 1]))


@pytest.mark.parametrize(
    ("given", "unit"),
    [
        ("mm", "mm"),
        ("Metres", "m"),
        ("°", "deg"),
        ("0.15m", "0.15 m"),
        ("arm length", "arm lengths"),
    ],
)
def test_a_column_in_the_robots_unit_is_read(given, unit, read):
    assert read(f"y,x ({given})\n2,1\n", units=[unit, "kg"]) == [[1, 2]]


@pytest.mark.parametrize(
    ("given", "unit"),
    [("mm", "m"), ("m", "mm"), ("deg", "rad"), ("m", "0.15 m"), ("m", "arm lengths"), ("ms", "m")],
)
def test_a_column_in_another_unit_is_refused(given, unit, read):
    with pytest.raises(InputError, match=f'line 1.* is in {given}, but .* "{unit}"'):
        read(f"y,x ({given})\n2,1\n", units=[unit, given])


def test_an_si_unit_is_assumed_aloud_where_the_robot_gives_none(read, caplog):
    assert read("x (m/s),y\n1,2\n") == [[1, 2]]
    assert "taken to use m/s" in caplog.text


@pytest.mark.parametrize("names", [["pos[0]", "pos[1]"], ["t", "T"], ["x (mm)", "y (mm)"]])
def test_names_may_differ_only_in_brackets_or_case(names, read):
    assert read(f"{names[1]},{names[0]}\n2,1\n", Box([0, 0], [9, 9], names)) == [[1, 2]]


@pytest.mark.parametrize("text", ["1.250,3.000\n", "1.250 3.000\n", "1.2500;3\n", "1,25;3,000\n"])
def test_three_decimals_are_read_where_they_cannot_be_thousands(text, read):
    assert read(text) == [[1.25, 3]]


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.text('#" 2a', max_size=3), min_size=2, max_size=4),
    st.sampled_from(",;\t"),
    st.booleans(),
)
def test_no_label_makes_a_row_vanish(tmp_path_factory, labels, separator, first):
    file = tmp_path_factory.getbasetemp() / "labels.csv"
    goals = [[i + 0.5, 0.25] for i in range(len(labels))]
    rows = [
        ["name", "x", "y"],
        *([label, *goal] for label, goal in zip(labels, goals, strict=True)),
    ]
    rows = rows if first else [[*row[1:], row[0]] for row in rows]
    file.write_text("".join(separator.join(map(str, row)) + "\n" for row in rows))
    try:
        found = goal_files.read_goals(file, PLANE)[0].tolist()
    except InputError as error:
        found = str(error)
    assert found == goals or ": line " in found


def test_a_row_with_a_number_is_no_header(read):
    with pytest.raises(InputError, match="line 1 has both words and numbers"):
        read("( cm0.5 0.25\n-1 3\n", Box([0, 0], [9, 9]))


def test_a_comment_that_mentions_the_columns_is_no_header(read):
    assert read("# y against x\n0.5 0.25 \n") == [[0.5, 0.25]]


def test_two_columns_are_not_taken_for_one_with_decimal_commas(read):
    with pytest.raises(InputError, match="2 values, not 1"):
        read("1,2\n3,4\n", Box([0], [9]))


def test_contexts_are_read_where_all_have_a_column(read):
    contexts = Box([0, 0], [1, 1])
    assert read("context_1,x,y,context_0\n4,1,2,3\n", contexts=contexts) == ([[1, 2]], [[3, 4]])
    assert read("x,y\n1,2\n", contexts=contexts) == [[1, 2]]
    with pytest.raises(InputError, match="line 1 names only a part of the context"):
        read("x,y,context_0\n1,2,3\n", contexts=contexts)


def test_a_goal_is_not_its_own_context(read):
    assert read("x,y\n1,2\n", contexts=PLANE) == [[1, 2]]


def test_a_file_over_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(goal_files, "MAX_MEGABYTES", 1)
    with pytest.raises(InputError, match="limit of 1 MB"):
        read("0.5,0.25\n" * 200_000)

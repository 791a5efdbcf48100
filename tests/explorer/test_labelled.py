"""Labelled data is read by name, and whatever is missing is a failed trial."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

from autotelic import Box, Explorer, InputError

ACTIONS, GOALS = Box([0, 0], [9, 9], ["a", "b"]), Box([0, 0], [9, 9], ["x", "y"])
FORMS = {
    "pandas": pd.DataFrame,
    "nullable": lambda columns: pd.DataFrame(columns, dtype="Float64", index=[7, 3]),
    "polars": pl.DataFrame,
    "columns": dict,
    "records": lambda columns: pd.DataFrame(columns).to_dict("records"),
    "series": lambda columns: [row for _, row in pd.DataFrame(columns).iterrows()],
    "structured": lambda columns: pd.DataFrame(columns).to_records(index=False),
}


def build(**options):
    return Explorer(ACTIONS, GOALS, method="sagg-riac", inverse="nearest", **options)


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_columns_in_any_order_are_read_by_name(form):
    explorer = build()
    explorer.observe(form({"b": [2, 4], "a": [1, 3]}), form({"y": [8, 1], "x": [1, 8]}))
    assert explorer.reach([[1, 8], [8, 1]]) == pytest.approx(np.array([[1, 2], [3, 4]]))
    trials = explorer.ask(2)
    explorer.tell(trials, form({"y": [5, 0], "x": [4, 3]}))
    assert explorer.reach(form({"y": [0, 5], "x": [3, 4]})) == pytest.approx(trials.actions[::-1])
    assert explorer.support(form({"y": [0, 5], "x": [3, 4]})).gaps.tolist() == [0, 0]


@pytest.mark.parametrize("form", [dict, pd.Series])
def test_one_labelled_row_is_read_by_name(form):
    explorer = build(origin=form({"y": 2, "x": 1}), context_space=Box([0, 0], [9, 9], ["p", "q"]))
    explorer.tell(explorer.ask(1, form({"q": 4, "p": 3})), form({"y": 6, "x": 5}))
    assert explorer.origin.tolist() == [1, 2]
    assert explorer.trials.contexts.tolist() == [[3, 4]]
    assert explorer.trials.outcomes.tolist() == [[5, 6]]


@pytest.mark.parametrize(
    ("goals", "message"),
    [
        ({"x": [1], "yy": [1]}, '"yy". Did you mean "y"'),
        (pd.DataFrame({"x": [1], "y": [1], "z": [1]}), '"z"'),
        (pd.DataFrame([[1, 2]], columns=["x", "x"]), "need just: x, y"),
        ({"x": 1}, "need just: x, y"),
        ({"x": [1, 2], "y": [1]}, "rows of 2 numbers"),
        ({"x": 1, "y": None}, "finite"),
    ],
)
def test_labels_that_do_not_fit_are_refused(goals, message):
    explorer = build()
    explorer.observe([1, 1], [1, 1])
    with pytest.raises(InputError, match=message):
        explorer.reach(goals)


def test_labels_are_refused_by_a_box_without_names_but_numbers_are_not():
    explorer = Explorer(ACTIONS, Box([0, 0], [9, 9]), method="sagg-riac")
    with pytest.raises(InputError, match="no names"):
        explorer.observe([[1, 1]], pd.DataFrame({"y": [1], "x": [2]}))
    assert explorer.observe([[1, 1]], pd.DataFrame([[1, 2]])[[1, 0]]).outcomes.tolist() == [[1, 2]]


def test_a_series_is_a_column_where_there_is_one_dimension():
    explorer = Explorer(Box([0], [9]), Box([0], [9], ["x"]), method="sagg-riac")
    trials = explorer.observe(pd.Series([1, 2], index=[5, 4]), pd.Series([3, pd.NA]))
    assert trials.status.tolist() == ["succeeded", "failed"]


MASKED = np.ma.array([[1.0, 2], [3, 4], [5, 6]], mask=[[0, 0], [1, 1], [0, 0]])


@pytest.mark.parametrize(
    "outcomes",
    [
        MASKED,
        list(MASKED),
        np.ma.masked_equal([[1, 2], [3, -1], [5, 6]], -1),
        *([[1, 2], missing, [5, 6]] for missing in (None, pd.NA, np.nan, np.ma.masked)),
        *([[1, 2], [3, missing], [5, 6]] for missing in (None, pd.NA, np.ma.masked)),
        [{"x": 1, "y": 2}, None, {"x": 5, "y": 6}],
        pd.DataFrame({"x": [1, pd.NA, 5], "y": [2, 4, 6]}, dtype="Int64"),
        pd.DataFrame([[1, 2], [pd.NA, pd.NA], [5, 6]]).to_numpy(),
        pd.Series([[1, 2], None, [5, 6]]),
        pl.DataFrame({"x": [1, None, 5], "y": [2, 4, 6]}),
    ],
)
def test_a_missing_row_or_value_is_one_failed_trial(outcomes):
    explorer = build()
    explorer.tell(explorer.ask(3), outcomes)
    assert explorer.trials.status.tolist() == ["succeeded", "failed", "succeeded"]
    assert explorer.view.memory.outcomes * 9 == pytest.approx(np.array([[1, 2], [5, 6]]))


@pytest.mark.parametrize("missing", [None, pd.NA, np.nan, [None], np.ma.masked])
def test_nothing_at_all_fails_one_trial_but_not_a_batch(missing):
    explorer = build()
    explorer.tell(explorer.ask(1), missing)
    with pytest.raises(InputError, match=r"shape \(3, 2\)"):
        explorer.tell(explorer.ask(3), missing)
    assert (explorer.rollouts, explorer.failures) == (1, 1)

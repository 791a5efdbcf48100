import datetime
import io

import numpy as np
import pandas as pd
import polars as pl
import pytest

import autotelic
from autotelic.runs.export import export


def table_of(run):
    text = io.StringIO()
    export(run, text)
    return pd.read_csv(io.StringIO(text.getvalue()), dtype=str, keep_default_na=False)


def test_the_table_holds_every_rollout_to_the_last_digit(run):
    result = run()
    table = table_of(result).map(lambda cell: float(cell or "nan"))
    assert table["rollout"].tolist() == list(range(1, 121))
    np.testing.assert_array_equal(table.filter(like="action_"), result.actions)
    np.testing.assert_array_equal(table[["outcome_x", "outcome_y"]], result.outcomes)
    np.testing.assert_array_equal(table["failed"], result.failed)
    assert table["uses"].tolist() == np.arange(8, 121, 8).repeat(8).tolist()


def test_metadata_stays_with_its_rollout_whatever_the_order(parts, tmp_path):
    robot = parts.Plain()
    explorer = autotelic.Explorer(robot.action_space, robot.goal_space, method="sagg-riac")
    trials = explorer.ask(3)
    notes = [
        {"video": "=a.mp4", "failed": "no"},
        {"video": 'é, "b"\r\nc\rd', "when": datetime.date(2020, 1, 2)},
        {"force": np.array([1.5, 2]), "__array__": 1},
    ]
    for i in (2, 0, 1):
        explorer.tell(trials[i], robot.rollout(trials[i].actions), metadata=notes[i])
    explorer.observe([0, 0, 0], [1, 0])
    explorer.save(tmp_path)
    table = table_of(autotelic.load(tmp_path))
    assert table["video"].tolist() == ["", "'=a.mp4", 'é, "b"\r\nc\rd', ""]
    assert table["force"].tolist() == ["[1.5, 2.0]", "", "", ""]
    assert table["when"][2] == "2020-01-02"
    assert table["metadata_failed"][1] == "no"
    assert table["failed"].tolist() == ["0"] * 4


@pytest.mark.parametrize("library", [pd, pl])
def test_a_runs_tables_load_in_one_call_and_go_back_in_by_name(library, run):
    result = run()
    frame = library.DataFrame(result.table())
    assert (
        frame["outcome_y"].to_numpy()[~result.failed].tolist()
        == result.outcomes[~result.failed, 1].tolist()
    )
    assert frame["uses"][-1 if library is pl else 119] == 120
    assert list(library.DataFrame(result.table("results"))["error"])[-1] == result.error
    explorer = autotelic.Explorer(result.action_space, result.goal_space, method="sagg-riac")
    np.testing.assert_array_equal(explorer.observe(frame, frame).actions, result.actions)
    assert explorer.failures == result.failed.sum() > 0

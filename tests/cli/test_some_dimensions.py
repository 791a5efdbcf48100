"""reach, replay and export with goals for a group, or for some dimensions."""

import io
import json
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

ROOM = """
import json, numpy as np, autotelic

class Room:
    simulated, units = True, ["m", "m", "cm"]
    action_space = autotelic.Box([0] * 3, [1] * 3)
    goal_space = autotelic.Box(
        [0] * 3, [2] * 3, ["hand_x", "hand_y", "toy_x"], groups={"hand": [0, 1], "toy": [2]}
    )
    origin = [0, 0, 0]
    test_goals = {"hand": [[0.5, 0.5]], "toy": [[0.2], [0.25], [0.5], [0.8], [1.9]]}

    def set_time(self, rollouts):
        self.shift = float(rollouts == 200)

    def rollout(self, actions):
        toy = actions[:, 2] * (actions[:, 0] > 0.5)
        return np.column_stack([actions[:, 0], actions[:, 1] + self.shift, toy])

    def frames(self, action, goal):
        with open("filmed", "a") as file:
            print(json.dumps(goal.tolist()), file=file)
        return [np.full((4, 4, 3), 100 * np.nansum(goal), np.uint8)]
"""


@pytest.fixture
def room(cli):
    """Give a command for a finished run. `room.printed` is what the run printed."""

    def room(command, words=""):
        return cli(command, "run", *shlex.split(words), "--trust", "room.py")

    Path("room.py").write_text(ROOM)
    Path("run.toml").write_text(
        'environment = "room.py:Room"\nmethod = "sagg-random"\nbudget = 200\nbatch = 50\n'
        "evaluation.every = 200\n"
    )
    room.printed = cli("run", "run.toml", "--out", "run", "--no-report").stdout
    return room


def table(result):
    assert result.exit_code == 0, result.stderr
    return pd.read_csv(io.StringIO(result.stdout))


def filmed():
    return np.array([json.loads(line) for line in Path("filmed").read_text().splitlines()])


def test_the_error_counts_only_the_given_dimensions_in_the_world_as_it_ended(room):
    (row,) = table(room("reach", "--on toy_x,hand_x --goal 0.3,0.8")).itertuples()
    assert (row.goal_toy_x, row.goal_hand_x, hasattr(row, "goal_hand_y")) == (0.3, 0.8, False)
    assert row.error == pytest.approx(np.hypot(row.outcome_toy_x - 0.3, row.outcome_hand_x - 0.8))
    assert row.error < 0.2
    assert row.outcome_hand_y == pytest.approx(row.action_1 + 1)


def test_a_file_needs_only_the_columns_that_it_gives(room):
    expected = room("reach", "--on toy --goal 0.3").stdout
    for text, words in (
        ("0.3\n", "--on toy"),
        ("hand_x,toy_x\n0.9,0.3\n", "--on toy"),
        (expected, ""),
        ("hand;Toy_X (cm)\nshelf;0,3\n", ""),
    ):
        Path("goals.csv").write_text(text)
        result = room("reach", f"goals.csv {words}")
        assert result.stdout == expected
        assert ("gives only toy_x" in result.stderr) == (not words)


def test_wrong_names_and_widths_are_refused(room):
    for text, words, message in (
        ("", "--on tyo --goal 1", 'Did you mean "toy"'),
        ("", "--on '' --goal 1", "There are: hand, toy"),
        ("", "--on hand,hand_x --goal 1,1,1", "each only once"),
        ("", "--on hand --goal 1", "2 numbers, as hand_x,hand_y"),
        ("", "--goal 1,1", "--on hand"),
        ("1,1,1\n", "goals.csv --on hand", "3 values, not 2"),
        ("toy_x\n1\n", "goals.csv --on hand", "needs: hand_x, hand_y"),
        ("hand_x,hand_yy\n1,1\n", "goals.csv", 'Did you mean "hand_y"'),
        ("hand_x,hand_y,ball\n1,1,1\n", "goals.csv", "no column for toy_x"),
        ("toy_x (m)\n1\n", "goals.csv", '"cm"'),
    ):
        Path("goals.csv").write_text(text)
        result = room("reach", words)
        assert (result.exit_code, result.stdout) == (2, ""), words
        assert message in result.stderr


def test_replay_marks_only_the_given_dimensions(room):
    assert room("replay", "--on hand_y --goal 0.4 --out a.gif").exit_code == 0
    np.testing.assert_array_equal(filmed(), [[np.nan, 0.4, np.nan]])


def test_replay_alone_shows_far_apart_goals_within_reach_of_the_hardest_group(room):
    assert "Goal 0.8 for toy." in room("replay", "--out a.gif").stdout
    assert filmed()[:, 2].tolist() == [0.8, 0.5, 0.25]
    with Image.open("a.gif") as gif:
        assert gif.n_frames == 3


def test_a_run_prints_each_group_and_a_command_that_works(room, cli):
    assert "as the mean of 2 groups" in room.printed
    (line,) = [line for line in room.printed.splitlines() if "autotelic reach" in line]
    assert "--on toy" in line
    assert len(table(cli(*line.split()[1:]))) == 1
    rows = table(cli("export", "run"))
    assert (rows["group"] == "toy").equals(rows["goal_toy_x"].notna())
    assert set(rows["group"].dropna()) == {"hand", "toy"}

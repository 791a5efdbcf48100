"""Whatever a user's text holds, it is one cell of text in what `export` prints."""

import csv
import io
import subprocess
import sys

import pandas as pd
import pytest

import autotelic
from autotelic.runs.export import export

BREAKS = [*map(chr, range(1, 32)), "\x7f", "\x85", "\u2028", "\u2029", "\r\n", ",", ";", "|", '"']
TEXTS = [text for mark in BREAKS for text in (f"OK{mark}", f"x{mark}=1+1")]
HIDDEN = ("", " ", "\t", "\r", "\n", "\x01", "\xa0", "\u200b", "\ufeff")
FORMULAS = [f"{before}{start}1+1" for before in HIDDEN for start in "=+-@＝＋－＠"]


@pytest.fixture
def saved(tmp_path):
    def saved(notes):
        box = autotelic.Box([0], [1])
        explorer = autotelic.Explorer(box, box, method="actuator-random")
        trials = explorer.ask(len(notes))
        explorer.tell(trials, trials.actions, metadata=notes)
        explorer.save(tmp_path)
        return tmp_path

    return saved


def exported(folder):
    text = io.StringIO()
    export(autotelic.load(folder), text)
    return text.getvalue()


def read_back(text):
    """Return the rows, on which csv and pandas must agree."""
    rows = list(csv.reader(io.StringIO(text, newline="")))
    table = pd.read_csv(io.BytesIO(text.encode()), header=None, dtype=str, keep_default_na=False)
    assert table.to_numpy().tolist() == rows
    return rows


@pytest.mark.skipif(sys.platform == "win32", reason="it prints each line feed as CR LF")
def test_a_text_is_one_cell(saved):
    command = [sys.executable, "-m", "autotelic", "export", saved([{"a": text} for text in TEXTS])]
    printed = subprocess.run(command, capture_output=True, check=True).stdout.decode()
    assert [row[-1] for row in read_back(printed)] == ["a", *TEXTS]


def test_a_title_is_one_cell(saved):
    header, _ = read_back(exported(saved([dict.fromkeys(TEXTS, 1)])))
    assert header[-len(TEXTS) :] == TEXTS


def test_a_reader_that_also_splits_at_semicolons_and_tabs_finds_quotes(saved):
    text = exported(saved([{"a": "x;=1+1", "b": "x\t=1+1"}]))
    assert text.endswith(',"x;=1+1","x\t=1+1"\n')


def test_no_cell_or_title_starts_a_formula(saved):
    header, row = read_back(exported(saved([{text: text for text in FORMULAS}])))
    assert header[-len(FORMULAS) :] == row[-len(FORMULAS) :] == [f"'{text}" for text in FORMULAS]


def test_a_null_cuts_no_text_short(saved):
    assert read_back(exported(saved([{"a": "x\0y", "b": -1.5}])))[1][-2:] == [r"x\x00y", "-1.5"]


def test_no_two_columns_share_a_title(saved):
    header, row = read_back(exported(saved([{"failed": "a", "metadata_failed": "b", "": "c"}])))
    assert header[-3:] == ["metadata_metadata_failed", "metadata_failed", "metadata_"]
    assert row[-3:] == ["a", "b", "c"]

from pathlib import Path

import pytest

from autotelic import InputError
from autotelic.config.documents import (
    Document,
    parse_setting,
    parse_value,
    read_document,
    with_settings,
)

TEXT = '# A comment\u2028with an odd break\nbudget = 1_000\n[environment]\nuse = "arm"\n'


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_a_config_means_the_same_however_it_was_saved(mark, ending, tmp_path):
    file = tmp_path / "run.toml"
    file.write_bytes((mark + TEXT.replace("\n", ending)).encode())
    assert read_document(file).table == {"budget": 1000, "environment": {"use": "arm"}}


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (b"seed = 1\nbudget = 10,000", "line 2.*budget = 10,000"),
        ("method = “hervouet”".encode(), r"u201c(.|\n)*straight quotes"),
        ("seed =\u00a01".encode(), "xa0"),
        (b"seed = 1\nseed = 2\n", "line 2"),
        (b"seed = " + b"9" * 5000, "not valid TOML"),
        (b"seed = " + b"[" * 30 + b"]" * 30, "nests more than 20"),
        (b"seed = " + b"[" * 5000, "nests more than 20"),
        (b"#" * 2_000_001, "limit of 2 MB"),
        ("seed = 1".encode("utf-16"), "not UTF-8"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_config_that_cannot_be_read_is_refused_with_the_cause(contents, message, tmp_path):
    (tmp_path / "run.toml").write_bytes(contents)
    with pytest.raises(InputError, match=rf"run\.toml.*{message}"):
        read_document(tmp_path / "run.toml")


def test_a_misspelt_file_or_example_gets_the_nearest(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.toml").touch()
    for typed, meant in [("mine.tmol", "mine.toml"), ("quikstart", "quickstart")]:
        with pytest.raises(InputError, match=f'Did you mean "{meant}"'):
            read_document(typed)


def test_paths_are_relative_to_a_file_but_for_an_example_to_the_working_folder(
    tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    Path("arm").mkdir()
    Path("arm/run.toml").touch()
    assert read_document("arm/run.toml").base == tmp_path / "arm"
    assert read_document("arm").base == tmp_path


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1_000", 1000),
        (".5", 0.5),
        ("True", True),
        ("uct", "uct"),
        ("[1, 2]", [1, 2]),
        ('"1"', "1"),
    ],
)
def test_a_typed_value_is_toml_or_else_text(text, value):
    assert parse_value(text) == value


@pytest.mark.parametrize("setting", ["budget", "budget=", "=5"])
def test_a_setting_needs_a_key_and_a_value(setting):
    with pytest.raises(InputError, match="KEY=VALUE"):
        parse_setting(setting)


@pytest.mark.parametrize(
    ("settings", "interest"),
    [
        ({"interest.window": 6}, {"use": "progress", "window": 6}),
        ({"interest": "progress"}, {"use": "progress", "window": 10}),
        ({"Interest": "uct"}, "uct"),
        ({"interest.c": 0.2, "interest": "uct"}, {"use": "uct", "c": 0.2}),
    ],
)
def test_settings_keep_options_unless_they_name_another_component(settings, interest):
    document = Document({"interest": {"use": "progress", "window": 10}}, Path(), "")
    assert with_settings(document, settings).table == {"interest": interest}
    assert document.table["interest"]["window"] == 10

import shlex
import tomllib

import pytest
from click.testing import CliRunner

from autotelic.cli import main
from autotelic.cli.scaffolding import new
from autotelic.host.hooks import KINDS

RESOLVE = """
import sys
from autotelic.config.documents import read_document
from autotelic.studies.config import resolve_study

for *_, config, _, _, _, varied in map(str.split, sys.argv[1:]):
    key, values = varied.split("=")
    print(len(resolve_study(read_document(config), {}, {key: values.split(",")}).variants))
"""


def create(folder, kind="interest"):
    return CliRunner().invoke(main, ["new", "--kind", kind, "--", str(folder)])


def test_every_kind_installs_and_passes_as_it_stands_with_a_study(new_sandbox, monkeypatch):
    sandbox = new_sandbox()
    monkeypatch.chdir(sandbox.work)
    advice = [create(f"my-{kind}", kind).stdout.splitlines()[3] for kind in KINDS]
    sandbox.install(*(f"./my-{kind}" for kind in KINDS))
    sandbox.module("ruff", "check", "--isolated", "--select", "E,F,B", "--line-length", "100", ".")
    tested = sandbox.module("pytest", "-v", "--import-mode=importlib").stdout
    assert "SKIPPED" not in tested
    variants = sandbox.run(sandbox.executable, "-c", RESOLVE, *advice).stdout.split()
    assert variants == ["2"] * len(KINDS)
    for kind in KINDS:
        assert f"{kind}-my-{kind}:my-{kind}-check_short_run] PASSED" in tested


ON_THE_CARD = """
import sys
from autotelic.config.documents import read_document
from autotelic.studies.environments import resolve_studies

for study in resolve_studies(read_document(sys.argv[1]), {}, {}).values():
    print(*(variant.name for variant in study.variants))
"""


def test_an_installed_measure_is_on_the_card_and_a_broken_one_is_left_out(new_sandbox, monkeypatch):
    sandbox = new_sandbox()
    monkeypatch.chdir(sandbox.work)
    command = create("my-idea").stdout.splitlines()[-1].strip()
    for file in ("README.md", "study.toml"):
        assert command in (sandbox.work / "my-idea" / file).read_text()
    create("broken")
    (sandbox.work / "broken" / "src" / "autotelic_broken" / "interest.py").write_text("1 / 0")
    sandbox.install("./my-idea", "./broken")
    done = sandbox.run(sandbox.executable, "-c", ON_THE_CARD, command.split()[2])
    worlds = [set(line.split()) for line in done.stdout.splitlines()]
    assert len(worlds) > 1
    for variants in worlds:
        assert {"interest=my-idea", "interest=uniform"} <= variants
        assert "interest=broken" not in variants
    assert done.stderr.count('leaves out the interest "broken"') == 1


def test_the_help_lists_every_kind():
    (option,) = (parameter for parameter in new.params if parameter.name == "kind")
    assert all(kind in option.help for kind in KINDS)


@pytest.mark.parametrize(
    ("folder", "distribution", "name"),
    [
        ("autotelic-idea", "autotelic-idea", "idea"),
        ("deep/er/My Idée_2", "my-idee-2", "my-idee-2"),
        ("a'; b={{ c }} $d", "a-b-c-d", "a-b-c-d"),
        ("class", "class", "class"),
        ("-e", "e", "e"),
    ],
)
def test_any_folder_gives_valid_names(tmp_path, monkeypatch, folder, distribution, name):
    monkeypatch.chdir(tmp_path)
    install = create(folder).stdout.splitlines()[1]
    assert (tmp_path / shlex.split(install)[-1]).samefile(folder)
    project = tomllib.loads((tmp_path / folder / "pyproject.toml").read_text())["project"]
    assert (project["name"], *project["entry-points"]["autotelic"]) == (distribution, name)
    for source in (tmp_path / folder).rglob("*.py"):
        compile(source.read_bytes(), source, "exec")


def test_an_empty_repository_may_be_the_working_folder(tmp_path, monkeypatch):
    (tmp_path / "idea" / ".git").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "idea")
    assert create(".").exit_code == 0
    assert (tmp_path / "idea" / "src" / "autotelic_idea" / "interest.py").exists()


@pytest.mark.parametrize(
    ("folder", "kind", "fix"),
    [
        ("idea", "intrest", 'Did you mean "interest"'),
        ("uct", "interest", "my-uct"),
        ("envs", "interest", "my-envs"),
        ("numpy", "interest", "my-numpy"),
        ("autotelic", "interest", "my-autotelic"),
        ("3d", "interest", "a letter first"),
        ("true", "interest", "such as my-idea"),
        ("好奇心", "interest", "such as my-idea"),
        ("used", "interest", "new or empty folder"),
        ("used/notes", "interest", "new or empty folder"),
        ("used/notes/idea", "interest", "Could not write"),
    ],
)
def test_bad_input_names_the_fix_and_writes_nothing(tmp_path, folder, kind, fix):
    (tmp_path / "used").mkdir()
    (tmp_path / "used" / "notes").write_text("mine")
    result = create(tmp_path / folder, kind)
    assert result.exit_code == 2
    assert fix in result.stderr
    assert [path.name for path in tmp_path.rglob("*")] == ["used", "notes"]

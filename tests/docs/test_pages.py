"""Runs the code in README.md and docs/, each page in a scratch environment of its own.

| Block | What the tests do |
|---|---|
| Any, with a first line such as `# robot.py` | Write it to that file. |
| `python` | Run it. A page's blocks share their variables. |
| `sh`, below the line `<!-- run -->` | Run it. |
| Any other `sh` | See that each `autotelic` command and its options exist. |
| `toml` | Parse it and, if it names an installed environment, resolve it as a config. |
| Any, below the line `<!-- skip: why -->` | Nothing. |
"""

import json
import re
import shlex
import shutil
import textwrap
import tomllib
from pathlib import Path
from typing import NamedTuple

import click
import pytest

from autotelic.cli import main
from autotelic.config.documents import read_document
from autotelic.host.parts import is_unpackaged, split_spec
from autotelic.studies.environments import resolve_studies

ROOT = Path(__file__).parents[2]
FENCE = re.compile(r"(?:<!-- (run|skip)\b[^\n]*-->\s*)?^ *```(\w*)[^\n]*\n(.*?)^ *```", re.M | re.S)
SHELLS = ("sh", "bash", "shell", "console")

RUNNER = """
import importlib, json, pathlib, site, subprocess, sys

COMMANDS = '''
autotelic() { python -P -m autotelic "$@"; }
pip() { python -P -m pip "$@"; }
pytest() { python -P -m pytest "$@"; }
'''
variables = {"__name__": "__main__"}
for place, language, file, code in json.loads(sys.argv[1]):
    if file:
        pathlib.Path(file).parent.mkdir(parents=True, exist_ok=True)
        pathlib.Path(file).write_text(code, "utf-8")
    elif language == "python":
        site.addsitedir(site.getsitepackages()[0])  # The page may have installed something.
        importlib.invalidate_caches()
        exec(compile(code, place, "exec"), variables)
    elif subprocess.run(["sh", "-ec", COMMANDS + code]).returncode:
        sys.exit(f"{place} failed.")
"""


class Block(NamedTuple):
    place: str
    mark: str | None
    language: str
    code: str

    @property
    def file(self):
        named = re.match(r"# ([\w/.-]+\.[a-z]+)\n", self.code)
        return named and named[1]

    @property
    def runs(self):
        return self.language == "python" or (self.language in SHELLS and self.mark == "run")


def blocks_of(page):
    text = page.read_text("utf-8")
    for match in FENCE.finditer(text):
        line = text.count("\n", 0, match.start(3))
        if match[1] != "skip":
            place = f"{page.relative_to(ROOT).as_posix()}:{line}"
            yield Block(place, match[1], match[2], textwrap.dedent(match[3]))


PAGES = {
    page.name: list(blocks_of(page))
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
}


def each(*languages):
    blocks = [block for page in PAGES.values() for block in page if block.language in languages]
    return pytest.mark.parametrize("block", blocks, ids=lambda block: block.place)


@pytest.mark.skipif(not shutil.which("sh"), reason="The docs' commands are for a POSIX shell.")
@pytest.mark.parametrize("page", [page for page in PAGES if any(b.runs for b in PAGES[page])])
def test_a_page_works_from_top_to_bottom(new_sandbox, page):
    sandbox = new_sandbox()
    shutil.copytree(ROOT / "examples", sandbox.work / "examples")
    steps = [(b.place, b.language, b.file, b.code) for b in PAGES[page] if b.runs or b.file]
    sandbox.run(sandbox.executable, "-c", RUNNER, json.dumps(steps))


@each(*SHELLS)
def test_commands_and_their_options_exist(block):
    lines = block.code.replace("\\\n", " ")
    for line in re.findall(r"^(?:\$ )?(?:\S*/|uv run )?autotelic ([a-z][^|>&;\n]*)", lines, re.M):
        name, *arguments = shlex.split(line, comments=True)
        command = main.commands[name]
        command.make_parser(click.Context(command)).parse_args(arguments)


@each("toml")
def test_configs_are_valid(block):
    table = tomllib.loads(block.code)
    use, _ = split_spec("environment", table.get("environment"))
    if "environments" in table or (use and not is_unpackaged("environment", use)):
        assert resolve_studies(read_document(table), {}, {})


def test_the_example_robot_is_driven_both_ways(new_sandbox):
    sandbox, example = new_sandbox(), ROOT / "examples" / "own-robot"
    sandbox.autotelic("run", example / "run.toml", "--out", "run", "--no-report")
    summary = json.loads((sandbox.work / "run" / "summary.json").read_text())
    assert summary["error"] < 0.25 * summary["standing_still_error"]
    missed = sandbox.run(sandbox.executable, example / "ask_tell.py").stdout.split()[-2]
    assert float(missed) < 0.1

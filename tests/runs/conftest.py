import io
import json
import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

import autotelic
from autotelic.host.registry import installed
from autotelic.runs.export import export

PARTS = Path(__file__).with_name("parts.py")
QUICK = {"frontier": {"forward": {"width": 8, "depth": 1, "steps": 0.1}}}


@pytest.fixture(params=[entry.name for entry in installed().of_kind("method")])
def method(request):
    return request.param


@pytest.fixture(scope="session")
def parts():
    """The classes of parts.py, and its path."""
    return SimpleNamespace(**runpy.run_path(str(PARTS)), file=PARTS)


@pytest.fixture
def config_with():
    """The config of a small run, with changes."""

    def config_with(method="sagg-riac", **changes):
        config = {"environment": f"{PARTS}:Worn", "method": method, "budget": 120, "batch": 8}
        return config | {"evaluation": {"count": 5, "every": 40}} | QUICK.get(method, {}) | changes

    return config_with


@pytest.fixture
def run(tmp_path, config_with):
    """Make or resume a small run, in a folder under tmp_path."""

    def run(name="run", callback=None, accept_changes=False, **changes):
        config = config_with(**changes)
        return autotelic.run(
            config,
            tmp_path / name,
            callback=callback,
            cores=1,
            report=False,
            accept_changes=accept_changes,
        )

    return run


@pytest.fixture
def rig(tmp_path, parts, monkeypatch):
    """A real robot's table for a config, and what has been done to it."""
    log = tmp_path / "rig.log"
    log.touch()
    monkeypatch.setenv("RIG_LOG", str(log))

    def events(kind):
        lines = map(json.loads, log.read_text().splitlines())
        return [detail for event, detail in lines if event == kind]

    return SimpleNamespace(
        use=f"{parts.file}:Rig",
        events=events,
        moves=lambda: [row for batch in events("rollout") for row in batch],
    )


@pytest.fixture
def results():
    """All that a run found, in a form that == compares."""

    def results(run):
        table = io.StringIO()
        export(run, table)
        summary = {key: value for key, value in run.summary.items() if key != "seconds"}
        return table.getvalue().splitlines(), [test.figures() for test in run.evaluations], summary

    return results


@pytest.fixture
def contents():
    """The bytes of every file in a folder."""
    return lambda folder: {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}

import shutil

import pytest

import autotelic

CONFIG = {
    "environment": {"use": "arm", "joints": 3},
    "method": "sagg-riac",
    "budget": 120,
    "batch": 8,
    "evaluation": {"count": 5, "every": 30},
}


@pytest.fixture(scope="session")
def config():
    return CONFIG


@pytest.fixture(scope="session")
def study_config():
    variants = {"a": {"method": "sagg-random"}, "b": {"method": "actuator-random"}}
    shared = {key: value for key, value in CONFIG.items() if key != "method"}
    return shared | {"seeds": 2, "variants": variants}


@pytest.fixture(scope="session")
def originals(tmp_path_factory, study_config):
    """Copies a finished run, one that had a pilot, or a study. Each is made when first wanted."""
    root = tmp_path_factory.mktemp("originals")

    def copy(name, target):
        if name == "study" and not (root / name).exists():
            autotelic.compare(study_config, root / name, jobs=1, report=False)
        elif not (root / name).exists():
            method = {"run": "sagg-riac", "piloted": "mcsagg-in-out"}[name]
            autotelic.run(CONFIG | {"method": method}, root / name, cores=1, report=False)
        return shutil.copytree(root / name, target)

    return copy


@pytest.fixture
def contents():
    """The names of all that a folder holds, and the bytes of its files."""
    return lambda folder: {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}

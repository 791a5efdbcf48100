"""One run of a study, in a form that another process can carry out."""

import contextlib
import pickle
import sys
import sysconfig
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import cloudpickle

from autotelic.config.run_config import resolve_run
from autotelic.errors import AutotelicError, InputError, describe
from autotelic.host.parts import Part
from autotelic.runs.goal_sets import GoalSet
from autotelic.runs.provenance import Code, code_of
from autotelic.runs.robot import Robot
from autotelic.runs.running import execute
from autotelic.studies.config import Variant


class Job(NamedTuple):
    """A run to start, resume or extend."""

    variant: str
    seed: int
    table: bytes
    """Its config, pickled, so that each run gets its own copy of any object."""
    code: Code
    """What the study found when it began. A class that travels in the table has another name."""
    base: Path
    horizon: int
    tests: GoalSet
    out: Path
    renamed: tuple[tuple[str, str], ...] = ()
    """Names of files in the config, each with the name that it has on this machine."""


def carry_out(job: Job, robot: Robot | None = None) -> str | None:
    """Do the run on one core or on a real robot, and return why it failed, if it did."""
    try:
        table = rename(pickle.loads(job.table), dict(job.renamed))
        table |= {"environment": robot.part} if robot else {}
        config = resolve_run({**table, "seed": job.seed}, job.base, job.horizon)
        expected, here = job.code["code"], code_of(config)["code"]
        files = [name for name in expected.keys() & here.keys() if name.endswith(".py")]
        if edited := sorted(name for name in files if expected[name] != here[name]):
            return f"{', '.join(edited)} is not as it was when the study began."
        execute(config, job.out, tests=job.tests, robot=robot, code=job.code, accept_changes=True)
    except (Exception, SystemExit) as error:  # As text: not every exception can be pickled.
        return str(error) if isinstance(error, AutotelicError) else describe(error)
    return None


def rename(value: Any, names: dict[str, str]) -> Any:
    """Return a table with these texts replaced, wherever one is a whole key or value."""
    if isinstance(value, dict):
        return {rename(key, names): rename(item, names) for key, item in value.items()}
    return names.get(str(value), value) if isinstance(value, str | Path) else value


def pickled(variant: Variant, *, real: bool) -> bytes:
    """Pickle a variant's table, with the code of those classes that a worker could not import.

    A real robot is left out, since it cannot be copied.
    """
    table = {key: value for key, value in variant.table.items() if key != "environment" or not real}
    modules = {module for part in variant.config.parts if (module := _own_module(part))}
    registered = cloudpickle.list_registry_pickle_by_value()
    with contextlib.ExitStack() as stack, contextlib.suppress(Exception):
        for module in modules:
            if module.__name__ not in registered:
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
        return cloudpickle.dumps(table)
    try:  # That code uses a global that cannot be copied, so workers must import it after all.
        return cloudpickle.dumps(table)
    except Exception as error:
        raise InputError(
            f"Each run gets a copy of the objects in the config, but one cannot be copied "
            f"({error}). Pass its class and options instead."
        ) from None


def _own_module(part: Part) -> ModuleType | None:
    """Return the module that defines a part, if it is the user's own and not an installed one."""
    module = sys.modules.get(getattr(part.target, "__module__", ""))
    file = getattr(module, "__file__", None)
    if part.entry or part.file or not module or not file or module.__name__.startswith("autotelic"):
        return None
    installed = (sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
    return None if any(map(Path(file).is_relative_to, installed)) else module

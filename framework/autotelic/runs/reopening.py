"""Builds the environment of a finished run again, to try what was learned."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from autotelic.config.documents import Document, with_settings
from autotelic.errors import InputError
from autotelic.host.parts import find_part
from autotelic.runs.robot import Robot
from autotelic.storage.files import reading
from autotelic.storage.folder import Folder
from autotelic.storage.trust import trusted_spec


def reopen_environment(
    path: Path, settings: Mapping[str, Any], trust: Iterable[str], cores: int = 1
) -> Robot | None:
    """Return the run's environment with the settings applied, or None if it has none."""
    folder = Folder(path)
    manifest = folder.read_manifest()
    if others := [key for key in settings if key.partition(".")[0] != "environment"]:
        raise InputError(f'Only the environment can be set here, not "{others[0]}".')
    named = settings.get("environment")
    with reading(folder.manifest):
        saved, seed = manifest["config"].get("environment"), int(manifest["config"].get("seed", 0))
        table, provider = {}, None
        if saved and not saved["use"].startswith("<") and named in (None, saved["use"]):
            asked_for = [*trust, named] if named else trust
            table = {"environment": trusted_spec("environment", saved, asked_for, folder)}
            provider = manifest["providers"].get("environment")
    if not table and not settings:
        return None
    spec = with_settings(Document(table, Path(), ""), settings).table["environment"]
    part = find_part("environment", spec, prefer=provider)
    robot = Robot.seeded(part, seed, cores)
    for role, space in manifest["spaces"].items():
        here = getattr(robot, role)
        if (here and here.dim) != (space and space.dim):
            robot.close()
            raise InputError(
                f"The {role} of the {part} has {here.dim if here else 0} dimensions, but the run's "
                f"has {space.dim if space else 0}. Choose an environment for the same robot."
            )
    robot.set_time(folder.committed())
    return robot

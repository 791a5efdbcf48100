"""Names a new plugin after its folder, and writes its files."""

import importlib.metadata
import re
import unicodedata
from pathlib import Path

import attrs
import jinja2

from autotelic.errors import InputError
from autotelic.host.hooks import KINDS, PROJECT
from autotelic.host.registry import canonical, installed, is_installed

# For each kind, a bundled method that uses it, or None for the default, and a component to beat.
_RIVALS = {
    "partitioner": ("sagg-riac", "tree"),
    "interest": (None, "uniform"),
    "maturation": ("mcsagg-out", "plateau"),
    "limits": ("mcsagg-out", "sphere"),
    "metric": ("frontier", "measured"),
    "inverse": ("sagg-riac", "local-linear"),
    "forward": ("actuator-riac", "local"),
    "selector": ("sagg-riac", "modes"),
    "variation": ("sagg-riac", "distance-noise"),
    "competence": ("sagg-riac", "relative"),
    "method": (None, "sagg-riac"),
}
SCORECARD = "autotelic compare interest-measures --out out/scorecard"
"""The command that ranks an installed interest measure among all the others."""
_FILES = {
    "pyproject.toml": "pyproject.toml",
    "README.md": "README.md",
    "study.toml": "study.toml",
    "src/{package}/__init__.py": "hooks.py",
    "src/{package}/{kind}.py": "kinds/{kind}.py",
    "tests/test_conformance.py": "test_conformance.py",
}


@attrs.frozen(kw_only=True)
class Project:
    """The names in a new plugin. Each has only ASCII letters, digits, - and _."""

    kind: str
    distribution: str

    @property
    def name(self) -> str:
        """The component's name in configs."""
        return self.distribution.removeprefix(f"{PROJECT}-")

    @property
    def package(self) -> str:
        """What Python imports. The prefix keeps a plugin called "random" from hiding anything."""
        return f"{PROJECT}_{self.name.replace('-', '_')}"

    @property
    def attribute(self) -> str:
        """The name of the class, or of the method's table."""
        if self.kind == "method":
            return "METHOD"
        return "".join(word.capitalize() for word in (*self.name.split("-"), self.kind))

    @property
    def source(self) -> str:
        """The file to edit."""
        return f"src/{self.package}/{self.kind}.py"

    @property
    def comparison(self) -> str:
        """The argument of --vary that shows what the plugin can do."""
        if self.kind == "environment":
            return "method=actuator-random,sagg-riac"
        return f"{self.kind}={_RIVALS[self.kind][1]},{self.name}"


def create(folder: Path, kind: str) -> Project:
    """Write a project into a new or empty folder."""
    project = Project(kind=kind, distribution=_distribution(folder))
    _refuse_clashes(project)
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
    )
    facts = {
        "project": project,
        "kind": KINDS[kind],
        "method": _RIVALS.get(kind, [None])[0],
        "scorecard": SCORECARD,
    }
    try:
        if folder.exists() and (not folder.is_dir() or {*folder.iterdir()} - {folder / ".git"}):
            raise InputError(f"{folder} is in use. Name a new or empty folder.")
        for target, template in _FILES.items():
            path = folder / target.format(package=project.package, kind=kind)
            path.parent.mkdir(parents=True, exist_ok=True)
            text = templates.get_template(f"{template.format(kind=kind)}.jinja").render(facts)
            path.write_text(text, "utf-8")
    except OSError as error:
        raise InputError(f"Could not write {folder}: {error.strerror}. Name another.") from error
    return project


def _distribution(folder: Path) -> str:
    given = folder.name if folder.name not in ("", "..") else folder.resolve().name
    letters = unicodedata.normalize("NFKD", given).encode("ascii", "ignore").decode()
    name = "-".join(re.findall(r"[a-z0-9]+", letters.lower()))
    # --vary and --set would read a name such as 3, true or nan as a value.
    if not re.fullmatch(r"(?!(true|false|nan|inf)$)[a-z].{0,49}", name.removeprefix(f"{PROJECT}-")):
        raise InputError(
            f'The plugin is named after its folder, and "{given}" gives no name. Use one such as '
            "my-idea: up to 50 letters, digits and hyphens, with a letter first."
        )
    return name


def _refuse_clashes(project: Project) -> None:
    """Installing it may replace an earlier try of the same name, but nothing else."""
    registry, name = installed(), project.distribution
    owners = {entry.distribution for entry in registry.matches(project.kind, project.name)}
    owners |= {
        canonical(point.dist.name)
        for point in importlib.metadata.entry_points(group=PROJECT)
        if point.dist and point.module.partition(".")[0] == project.package
    }
    if owners := owners - {name}:
        raise InputError(
            f'The name "{project.name}" is taken by {min(owners)}. '
            f"Try the folder my-{project.name}."
        )
    if name == PROJECT or (is_installed(name) and not registry.knows(name)):
        raise InputError(
            f'Installing a plugin called "{name}" would replace the package of that name. '
            f"Try the folder my-{name}."
        )

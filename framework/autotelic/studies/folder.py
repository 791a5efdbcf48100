"""The folder of a study.

    study.json              format version, seeds, each variant's resolved config, failures
    runs/VARIANT/SEED/      an ordinary run's folder
    runs/VARIANT/search-moves.jsonl   a real robot's moves in the search for test goals
    results.csv             a row for each test of each run
    report.html, figures/   the report, with each figure as SVG and each table as CSV

Only the runs hold results, so all but study.json can be made again from them.

A study across environments holds one such folder for each:

    study.json              format version, the names of the environments
    environments/NAME/      an ordinary study's folder
    results.csv, report.html, figures/   the scorecard
"""

import hashlib
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from autotelic.errors import InputError
from autotelic.storage.files import reading, write_json
from autotelic.storage.folder import Folder, read_versioned
from autotelic.storage.links import refuse_link, refuse_linked_folders
from autotelic.storage.migrations import FORMAT

# Lower case only, and none of Windows' device names, so that a study can move between systems.
_PORTABLE = re.compile(r"(?!(con|prn|aux|nul|com\d|lpt\d)(\.|$))[a-z0-9][a-z0-9_=.+-]{0,63}(?<!\.)")


class StudyFolder:
    """Says where a study's files are, and reads and writes its manifest."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self.manifest = self.path / "study.json"

    def variant(self, name: str) -> Path:
        """Return the folder of a variant's runs, whatever its name holds."""
        return self.path / "runs" / _portable(name)

    def run(self, variant: str, seed: int) -> Path:
        """Return the folder of one run."""
        return self.variant(variant) / f"{seed:d}"

    def kept(self, variant: str) -> list[Folder]:
        """Return a variant's runs, on any seed, that hold something worth keeping."""
        return [run for run in self._begun(variant) if run.has_successes()]

    def read_manifest(self) -> dict[str, Any]:
        """Return study.json. A study is refused if one of its runs has files missing."""
        if not self.manifest.exists():
            raise InputError(f"{self.path} is not a study: it has no study.json.")
        manifest = read_versioned(self.manifest)
        with reading(self.manifest):
            if "environments" in manifest:
                raise InputError(
                    f"{self.path} holds a study across environments, which autotelic.load opens. "
                    "For a study on one, choose another folder, or one under environments/."
                )
            for variant in manifest["variants"]:
                self._begun(variant)
        refuse_linked_folders(self.path / "figures")  # A report writes there without a claim.
        return manifest

    def write_manifest(self, manifest: Mapping[str, Any]) -> None:
        """Write study.json."""
        write_json(self.manifest, {"format": FORMAT, **manifest})

    def _begun(self, variant: str) -> list[Folder]:
        """Return a variant's runs, on any seed, unless one of them is damaged."""
        runs = map(Folder, sorted(self.variant(variant).glob("[0-9]*")))
        return [run for run in runs if run.has_begun() and run.read_manifest()]


class ScorecardFolder:
    """Says where the studies of a study across environments are."""

    def __init__(self, path: str | Path) -> None:
        self.path, self.manifest = Path(path), StudyFolder(path).manifest

    def environment(self, name: str) -> Path:
        """Return the folder of an environment's study, whatever its name holds."""
        return self.path / "environments" / _portable(name)

    def exists(self) -> bool:
        """Whether the folder holds a study across environments."""
        return self.manifest.exists() and "environments" in read_versioned(self.manifest)

    def read_environments(self) -> list[str]:
        """Return the names in study.json."""
        if not self.exists():
            raise InputError(f"{self.path} holds no study across environments.")
        with reading(self.manifest):
            names = read_versioned(self.manifest)["environments"]
            if not (names and isinstance(names, list)):
                raise ValueError("it lists no environments")
            self._refuse_links(names)
        return names

    def check_usable(self, names: Sequence[str]) -> None:
        """Refuse a folder that holds a study on one environment, or a link out of it."""
        if self.manifest.exists() and not self.exists():
            raise InputError(
                f"{self.path} holds a study on one environment. Choose another folder. To keep "
                "these runs, first move this one into it, as environments/NAME."
            )
        self._refuse_links(names)

    def write_environments(self, names: Sequence[str]) -> None:
        """Write study.json."""
        write_json(self.manifest, {"format": FORMAT, "environments": names})

    def _refuse_links(self, names: Sequence[str]) -> None:
        for folder in (self.path / "environments", *map(self.environment, names)):
            refuse_link(folder)
        refuse_linked_folders(self.path / "figures")


def _portable(name: str) -> str:
    if _PORTABLE.fullmatch(name):
        return name
    words = "_".join(re.findall(r"[a-z0-9=-]+", name.lower()))[:55]
    return f"{words}~{hashlib.sha256(name.encode()).hexdigest()[:8]}".lstrip("~-=")


def is_finished(summary: Mapping[str, Any], budget: int) -> bool:
    """Whether a run with this summary.json has spent the budget, and learned anything from it."""
    rollouts = summary.get("rollouts", 0)
    return rollouts >= budget and summary.get("failed", 0) < rollouts

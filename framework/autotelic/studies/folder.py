"""The folder of a study.

    study.json              format version, seeds, each variant's resolved config, failures
    runs/VARIANT/SEED/      an ordinary run's folder
    runs/VARIANT/search-moves.jsonl   a real robot's moves in the search for test goals
    results.csv             a row for each test of each run
    report.html, figures/   the report, with each figure as SVG and each table as CSV

Only the runs hold results, so all but study.json can be made again from them.
"""

import hashlib
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from autotelic.errors import InputError
from autotelic.storage.files import reading, write_json
from autotelic.storage.folder import Folder, read_versioned
from autotelic.storage.links import refuse_linked_folders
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
        if not _PORTABLE.fullmatch(name):
            words = "_".join(re.findall(r"[a-z0-9=-]+", name.lower()))[:55]
            name = f"{words}~{hashlib.sha256(name.encode()).hexdigest()[:8]}".lstrip("~-=")
        return self.path / "runs" / name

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


def is_finished(summary: Mapping[str, Any], budget: int) -> bool:
    """Whether a run with this summary.json has spent the budget, and learned anything from it."""
    rollouts = summary.get("rollouts", 0)
    return rollouts >= budget and summary.get("failed", 0) < rollouts

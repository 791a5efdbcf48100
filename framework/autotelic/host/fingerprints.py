"""Says which of the user's own code some parts run, so that a run can tell when it has changed."""

import collections
from collections.abc import Iterable
from pathlib import Path

from autotelic.host.definitions import Definitions
from autotelic.host.importing import local_modules
from autotelic.host.parts import Part
from autotelic.host.sources import Local, short_hash, with_imports


def fingerprints(parts: Iterable[Part]) -> dict[str, str]:
    """Return a digest of each piece of the user's code that the parts run.

    A key is a module's path from where it is imported, such as "lab/kinematics.py", or a definition
    that no file stands for, such as "__main__:Robot". Neither depends on where the project lies.
    A digest is of the code that this process runs, even if its file has been edited since.
    """
    modules, definitions = _code_of(parts)
    texts = collections.defaultdict(set, definitions.texts)
    for each in modules:
        texts[each.label].add(each.source.digest + each.source.departures)
    return {name: short_hash(repr(sorted(texts[name])).encode()) for name in sorted(texts)}


def local_files(parts: Iterable[Part]) -> list[Path]:
    """Return the user's files that the parts run or import, with links resolved."""
    return sorted({each.file.resolve() for each in _code_of(parts)[0]})


def edited_since_import(parts: Iterable[Part]) -> list[str]:
    """Return the modules of which another process would import other code than this one runs."""
    return sorted({each.label for each in _code_of(parts)[0] if each.source != each.on_disk})


def _code_of(parts: Iterable[Part]) -> tuple[list[Local], Definitions]:
    modules: list[Local] = []
    objects: list[object] = []
    for part in parts:
        objects += part.options.values()
        if part.file:
            modules += local_modules(part.file)
            continue
        objects.append(part.target)
        home, colon, _ = part.name.strip("<>").rpartition(":")
        # The module that a config names may have set it up, although another defines it.
        elsewhere = part.is_object or home != getattr(part.target, "__module__", None)
        if colon and elsewhere and not part.entry:
            modules += local_modules(home)
    definitions = Definitions(objects)
    return modules + with_imports(definitions.modules), definitions
